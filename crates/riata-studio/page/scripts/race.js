// A replay of coordinate descent and subgradient descent at the opening lambda.

import { chart } from "studio/chart.js";
import { fill, find } from "studio/dom.js";
import { count, number, whole } from "studio/format.js";
import { themed } from "studio/palette.js";
import { report } from "studio/report.js";

const REPLAY_MILLISECONDS = 5000;
/** A gap of zero has no place on a logarithmic axis. */
const LEAST_GAP = 1e-16;
const METHODS = [
  { name: "subgradient", colour: "series-3", dash: "6px,4px" },
  { name: "coordinate", colour: "series-0", dash: "solid" },
];

const scrubber = find("#pass");
const lastPass = (course) => course.gap.length - 1;
const reached = (course) => Math.min(scrubber.valueAsNumber, lastPass(course));

function figure(valuesOf, y) {
  const traces = METHODS.flatMap(({ name, colour, dash }) => {
    const values = valuesOf(report.race[name]).slice(0, reached(report.race[name]) + 1);
    const [x, color] = [values.map((_, pass) => Math.log1p(pass)), themed(colour)];
    return [
      { x, y: values, line: { color, dash, width: 2 } },
      { x: x.slice(-1), y: values.slice(-1), mode: "markers", marker: { color, size: 8 } },
    ];
  });
  const ticks = [0, 1, 3, 10, 30, 100, 300];
  const range = [-0.1, Math.log1p(Number(scrubber.max)) + 0.15];
  const x = { title: "Passes over the columns", range, tickvals: ticks.map(Math.log1p), ticktext: ticks };
  return { traces, x: { ...x, zeroline: false }, y: { ...y, zeroline: false } };
}

function gapFigure() {
  const gaps = (course) => course.gap.map((gap) => Math.max(gap, LEAST_GAP));
  const powers = [report.tol, ...METHODS.flatMap(({ name }) => gaps(report.race[name]))].map(Math.log10);
  const range = [Math.min(...powers) - 0.6, Math.max(...powers) + 0.4];
  const dtick = Math.ceil((range[1] - range[0]) / 6);
  const line = { color: themed("muted"), width: 1, dash: "2px,3px" };
  return {
    ...figure(gaps, { type: "log", range, dtick, exponentformat: "power" }),
    shapes: [{ type: "line", xref: "paper", x0: 0, x1: 1, y0: report.tol, y1: report.tol, line }],
    annotations: [{ text: "tolerance", xref: "paper", x: 0, y: Math.log10(report.tol), yanchor: "bottom" }],
  };
}

function zerosFigure() {
  const y = { range: [-0.05 * report.columns, 1.05 * report.columns] };
  return figure((course) => course.zeros, report.columns < 6 ? { ...y, dtick: 1 } : y);
}

function standing(course) {
  const pass = reached(course);
  const figures = `gap ${number(course.gap[pass], 2)}, ${count(course.zeros[pass], "zero")}`;
  if (pass < lastPass(course)) return `Under way: ${figures}`;
  return `${course.converged ? "Converged in" : "Not converged after"} ${count(pass, "pass", "passes")}: ${figures}`;
}

/** Returns what stops it. Early passes get more of the time, as they do of the axis. */
function play(show) {
  const start = performance.now();
  let frame;
  const step = () => {
    const share = Math.min((performance.now() - start) / REPLAY_MILLISECONDS, 1);
    scrubber.value = Math.round(Math.expm1(share * Math.log1p(Number(scrubber.max))));
    show();
    if (share < 1) frame = requestAnimationFrame(step);
  };
  step();
  return () => cancelAnimationFrame(frame);
}

export function showRace() {
  find("#race").hidden = report.race === null;
  if (report.race === null) return;
  fill(
    "#race .caption",
    `Both methods were run from the empty model at the opening λ of ${number(report.stops[report.chosen].lambda)}. `,
    "Coordinate descent solves for one term at a time, and subgradient descent takes small steps in all at once.",
    report.race.subgradient.zeros.at(-1) < report.race.coordinate.zeros.at(-1)
      ? " The first lands on exact zeros, while the second steps across zero and back."
      : "",
  );
  scrubber.max = Math.max(...METHODS.map(({ name }) => lastPass(report.race[name])));
  scrubber.value = scrubber.max;

  const redraws = [chart(find("#race-gap"), gapFigure), chart(find("#race-zeros"), zerosFigure)];
  const show = () => {
    fill("#pass-count", `Pass ${whole(scrubber.valueAsNumber)}`);
    for (const { name } of METHODS) fill(`#${name}`, standing(report.race[name]));
    for (const redraw of redraws) redraw();
  };
  let stop;
  find("#play").addEventListener("click", () => {
    stop?.();
    stop = play(show);
  });
  scrubber.addEventListener("input", () => {
    stop?.();
    show();
  });
  show();
}
