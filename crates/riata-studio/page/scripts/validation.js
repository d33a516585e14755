// The cross-validation curve, with its error band and the two usual choices.

import { chart } from "studio/chart.js";
import { bold, fill, find } from "studio/dom.js";
import { count, number } from "studio/format.js";
import { addCursor, lambdaAxis, places } from "studio/lambda-axis.js";
import { themed } from "studio/palette.js";
import { lossName, report } from "studio/report.js";
import { pick } from "studio/state.js";

const scored = [...report.stops.keys()].filter((stop) => report.stops[stop].loss !== null);

/** The loss at a stop, plus so many standard errors. */
const lossAt = (stop, errors = 0) => report.stops[stop].loss[0] + errors * report.stops[stop].loss[1];

function figure() {
  const { min, oneSe } = report.cv;
  const curve = (errors) => ({ x: scored.map((stop) => places[stop]), y: scored.map((stop) => lossAt(stop, errors)) });
  const label = (text, stop, ay) => ({
    text,
    x: places[stop],
    y: lossAt(stop),
    showarrow: true,
    arrowhead: 0,
    arrowwidth: 1,
    arrowcolor: themed("muted"),
    standoff: 6,
    ax: stop > 0.75 * report.stops.length ? -26 : 26,
    ay,
    font: { color: themed("ink"), size: 12 },
    bgcolor: themed("card"),
  });
  const limit = lossAt(min, 1);
  const marker = { color: themed("series-1"), size: 10, line: { color: themed("card"), width: 1.5 } };
  const dotted = { color: themed("muted"), width: 1, dash: "2px,3px" };
  return {
    traces: [
      { ...curve(-1), line: { width: 0 } },
      { ...curve(1), line: { width: 0 }, fill: "tonexty", fillcolor: themed("band") },
      { ...curve(0), line: { color: themed("series-0"), width: 2.5 }, hoverinfo: "none" },
      { x: [places[oneSe], places[min]], y: [lossAt(oneSe), lossAt(min)], mode: "markers", marker },
    ],
    x: lambdaAxis(),
    y: { title: `Held-out ${lossName.short}`, zeroline: false },
    shapes: [{ type: "line", xref: "paper", x0: 0, x1: 1, y0: limit, y1: limit, line: dotted, layer: "below" }],
    annotations: min === oneSe ? [label("1se = min", min, -44)] : [label("1se", oneSe, -60), label("min", min, -36)],
    hovermode: "x",
  };
}

function describe({ pointIndex }) {
  const { lambda, loss, kept } = report.stops[scored[pointIndex]];
  return [bold(`λ = ${number(lambda)}`), `${number(loss[0])} ± ${number(loss[1], 2)}`, count(kept, "term")];
}

export function showValidation() {
  const host = find("#validation .chart");
  if (report.cv === null) {
    fill("#validation .caption", "This data could not be cross-validated. The foot of the page says why.");
    host.hidden = true;
    return;
  }
  fill(
    "#validation .caption",
    `The ${lossName.long} on rows that the fit did not see, over ${report.cv.folds} folds, with a band of one `,
    "standard error. ",
    bold("min"),
    " predicts best; ",
    bold("1se"),
    " is the strongest penalty within one standard error of it.",
  );
  chart(host, figure, { describe, onClick: ({ pointIndex }) => pick("stop", scored[pointIndex]) });
  addCursor(host);
}
