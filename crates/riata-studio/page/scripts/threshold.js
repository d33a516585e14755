// Why one coefficient is what it is: soft thresholding, beside hard thresholding and ridge.

import { chart } from "studio/chart.js";
import { bold, fill, find, isolated } from "studio/dom.js";
import { number } from "studio/format.js";
import { themed } from "studio/palette.js";
import { penaltyName, report, valueAt } from "studio/report.js";
import { state, watch } from "studio/state.js";

function current() {
  const term = report.terms[state.term];
  const at = (series) => valueAt(series, state.stop);
  const [lower, upper] = [term.bounds[0] ?? -Infinity, term.bounds[1] ?? Infinity];
  const clamp = (value) => Math.min(Math.max(value, lower), upper);
  const [leastSquares, threshold, soft] = [term.leastSquares, term.threshold, term.shrunk ?? term.coefficient].map(at);
  // The solver's zero settles a tie that rounding would leave open.
  const inside = Math.abs(leastSquares) <= threshold * (soft === 0 ? 1.0001 : 0.9999);
  return {
    term,
    clamp,
    leastSquares,
    threshold,
    inside,
    bounded: Math.abs(soft - lower) <= 1e-5 * Math.abs(soft) || Math.abs(soft - upper) <= 1e-5 * Math.abs(soft),
    soft,
    hard: clamp(inside ? 0 : leastSquares),
    ridge: at(term.ridge),
    coefficient: at(term.coefficient),
    shrinkage: at(term.shrinkage),
    ridgeShrinkage: at(term.ridgeShrinkage),
  };
}

function story({ term, leastSquares, threshold, inside, bounded, soft, shrinkage, coefficient }) {
  if (term.scale === 0) return ["This term is the same in every row, so there is nothing to estimate."];
  const given = report.family === "gaussian" ? "Given the other terms" : "Given the other terms and the final weights";
  const zone = bold(`±${number(threshold)}`);
  const parts = [`${given}, least squares would give it `, bold(number(leastSquares)), ". "];
  if (threshold === 0) parts.push("It has no dead zone");
  else if (inside) parts.push("That lies inside the dead zone of ", zone);
  else parts.push("That clears the dead zone of ", zone, " and is moved toward zero by as much");
  if (!inside && shrinkage < 1) parts.push(`, and the ridge penalty multiplies it by ${number(shrinkage)}`);
  const outcome = soft === 0 && inside ? ", so it is exactly " : ", so it ends at ";
  parts.push(bounded && !(inside && soft === 0) ? ", but its bound holds it at " : outcome, bold(number(soft)), ".");
  if (report.relax && soft !== 0) parts.push(" The refit then makes it ", bold(number(coefficient)), ".");
  return parts;
}

/** A rule's line between two least-squares values, finely enough to show where a bound bends it. */
function stretch(from, to, rule) {
  const x = Array.from({ length: 41 }, (_, step) => from + ((to - from) * step) / 40);
  return { x, y: x.map(rule) };
}

function figure() {
  const { clamp, leastSquares, threshold, shrinkage, ridgeShrinkage, soft, hard, ridge } = current();
  const reach = Math.max(1.25 * Math.abs(leastSquares), 2 * threshold, 1.25 * Math.abs(soft)) || 1;
  const pieces = (inside, outside, line) => [
    { ...stretch(-reach, -threshold, (z) => clamp(outside(z))), line },
    { ...stretch(-threshold, threshold, (z) => clamp(inside(z))), line },
    { ...stretch(threshold, reach, (z) => clamp(outside(z))), line },
  ];
  const [zero, same, scaled] = [() => 0, (z) => z, (z) => z * ridgeShrinkage];
  const moved = (z) => (z - Math.sign(z) * threshold) * shrinkage;
  const [blue, green, red] = ["series-0", "series-2", "series-3"].map(themed);
  const marker = {
    color: [red, green, blue],
    symbol: ["square", "diamond", "circle"],
    size: [9, 10, 13],
    opacity: 1,
    line: { color: themed("card"), width: 1.5 },
  };
  const fullHeight = { yref: "paper", y0: 0, y1: 1, layer: "below" };
  return {
    traces: [
      ...pieces(scaled, scaled, { color: green, width: 2, dash: "2px,3px" }),
      ...pieces(zero, same, { color: red, width: 1.75, dash: "6px,4px" }),
      ...pieces(zero, moved, { color: blue, width: 3 }),
      { x: Array(3).fill(leastSquares), y: [hard, ridge, soft], mode: "markers", marker },
    ],
    x: { title: "Least-squares value, given the others", range: [-reach, reach], nticks: 6, zeroline: false },
    y: { title: "Coefficient", range: [-reach, reach] },
    shapes: [
      { type: "rect", x0: -threshold, x1: threshold, ...fullHeight, fillcolor: themed("wash"), line: { width: 0 } },
      { type: "line", x0: leastSquares, x1: leastSquares, ...fullHeight, line: { color: themed("muted"), width: 1 } },
    ],
    annotations:
      threshold > 0 ? [{ text: "dead zone", x: 0, y: 1, yref: "paper", font: { color: themed("accent") } }] : [],
  };
}

export function showThreshold() {
  const redraw = chart(find("#threshold .chart"), figure);
  fill("#soft-name", report.l1Ratio === 0 ? "Your model" : penaltyName(report.l1Ratio));
  watch(["stop", "term"], () => {
    const now = current();
    const fate = now.soft === 0 ? " is zero" : " is kept";
    const title = report.stops[state.stop].converged ? ["Why ", isolated(now.term.name), fate] : ["No converged fit"];
    fill("#threshold-title", ...title);
    fill("#threshold-story", ...story(now));
    for (const rule of ["soft", "hard", "ridge"]) fill(`#${rule}`, number(now[rule]));
    redraw();
  });
}
