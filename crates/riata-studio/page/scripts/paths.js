// The coefficient paths of the lasso, the elastic net and ridge, on one pair of axes.

import { chart, rangeOf } from "studio/chart.js";
import { bold, button, element, fill, find, isolated } from "studio/dom.js";
import { count, number, whole } from "studio/format.js";
import { addCursor, lambdaAxis, places } from "studio/lambda-axis.js";
import { COLOURED_TERMS, colourOf, isDashed, swatch, themed } from "studio/palette.js";
import { entryOf, penaltyName, report, valueAt } from "studio/report.js";
import { pick, state, watch } from "studio/state.js";

const lineCount = report.paths[0].effects.length;
const effectRange = (panels) => rangeOf([0, ...panels.flatMap((panel) => panel.effects.flat())]);
const span = ([low, high]) => high - low;

/** Ridge spreads its weight so thinly over wide data that the shared axis would show one flat line. */
const isMagnified = (panel) => span(effectRange([panel])) < 0.2 * span(effectRange(report.paths));

function line(panel, term) {
  const effects = panel.effects[term];
  const start = entryOf(effects) - 1;
  const selected = term === state.term;
  const coloured = term < COLOURED_TERMS;
  const color = themed(selected && !coloured ? "ink" : colourOf(term));
  // Only from where it leaves zero, or the pointer could not tell apart the lines that lie on the axis.
  const y = panel.kept.map((kept, stop) => (kept === null || stop < start ? null : valueAt(effects, stop)));
  const stroke = { color, width: selected ? 3.5 : 1 + coloured, dash: isDashed(term) ? "7px,3px" : "solid" };
  const path = { x: places, y, meta: term, hoverinfo: "none", line: stroke };
  if (places.length === 1) return [{ ...path, mode: "markers", marker: { color } }];
  const dot = { x: [places[start]], y: [0], mode: "markers", marker: { color, size: coloured || selected ? 7 : 4 } };
  return start < 0 || y[start] === null ? [path] : [path, dot];
}

function figure(panel) {
  const entering = [...panel.effects.keys()].filter((term) => entryOf(panel.effects[term]) >= 0);
  const backToFront = entering.reverse().sort((a, b) => (a === state.term) - (b === state.term));
  return {
    traces: backToFront.flatMap((term) => line(panel, term)),
    x: lambdaAxis(),
    y: { title: "Coefficient per std. dev.", range: effectRange(isMagnified(panel) ? [panel] : report.paths) },
    hovermode: "closest",
  };
}

function describe(panel, { data, pointIndex, y }) {
  const entry = entryOf(panel.effects[data.meta]);
  return [
    bold(report.terms[data.meta].name),
    `${number(y)} at λ = ${number(report.stops[pointIndex].lambda)}`,
    entry === 0 ? "In the model from the start" : `Enters at λ = ${number(report.stops[entry].lambda)}`,
  ];
}

function addPanel(panel) {
  const name = penaltyName(panel.l1Ratio);
  const caption = element("figcaption", "", bold(name));
  if (panel.l1Ratio % 1 !== 0) caption.append(element("span", "", `L1 ratio ${number(panel.l1Ratio)}`));
  if (panel.l1Ratio === report.l1Ratio) caption.append(element("span", "own", "your model"));
  if (isMagnified(panel)) caption.append(element("span", "", "on a magnified axis"));
  const kept = caption.appendChild(element("span", "count"));
  const host = element("div", "chart");
  host.role = "img";
  host.ariaLabel = `${name}: coefficients against lambda`;
  find("#paths .panels").append(element("figure", "", caption, host));

  const pointer = { describe: (point) => describe(panel, point), onClick: ({ data }) => pick("term", data.meta) };
  const redraw = chart(host, () => figure(panel), pointer);
  addCursor(host);
  watch(["term"], redraw);
  watch(["stop"], () => {
    const terms = panel.kept[state.stop];
    kept.textContent = terms === null ? "no converged fit" : count(terms, "term");
  });
}

function addLegend() {
  const legend = find("#path-legend");
  for (const [term, { name }] of report.terms.slice(0, COLOURED_TERMS).entries()) {
    const key = legend.appendChild(button(() => pick("term", term), swatch(term), isolated(name)));
    watch(["term"], () => key.setAttribute("aria-pressed", state.term === term));
  }
  if (lineCount > COLOURED_TERMS) {
    const picked = legend.appendChild(element("span", "picked"));
    watch(["term"], () => {
      picked.hidden = state.term < COLOURED_TERMS || state.term >= lineCount;
      picked.replaceChildren(element("i", "swatch"), isolated(report.terms[state.term].name));
    });
    legend.append(element("span", "", swatch(lineCount), "Others: point at a line"));
  }
}

export function showPaths() {
  for (const panel of report.paths) addPanel(panel);
  addLegend();
  const notes = [
    lineCount < report.columns &&
      `Lines are drawn for ${lineCount} of the ${whole(report.columns)} terms: the largest at the opening λ, and the ` +
        "first to enter. The counts cover all terms.",
    report.relax && "The paths show the coefficients before they are refitted.",
  ].filter(Boolean);
  fill("#paths-note", notes.join(" "));
  find("#paths-note").hidden = notes.length === 0;
}
