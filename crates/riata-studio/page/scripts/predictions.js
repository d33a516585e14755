// Predicted against actual, for the sample of rows that the page holds.

import { chart, rangeOf } from "studio/chart.js";
import { fill, find, isolated } from "studio/dom.js";
import { count, whole } from "studio/format.js";
import { themed } from "studio/palette.js";
import { outcomeName, report } from "studio/report.js";
import { state, watch } from "studio/state.js";

const { actual, predicted, calibration } = report.sample;
const binary = report.event !== null;

// Two classes would fall on two lines, so their rows are spread evenly over two bands.
const GOLDEN_RATIO = 1.618034;
const heights = binary ? actual.map((value, row) => value + 0.09 * (((row * GOLDEN_RATIO) % 1) - 0.5)) : actual;

function calibrationTrace() {
  const bins = calibration[state.stop];
  const color = themed("series-3");
  const size = bins.map((bin) => 5 + 18 * Math.sqrt(bin.share));
  return {
    x: bins.map((bin) => bin.predicted),
    y: bins.map((bin) => bin.actual),
    mode: "lines+markers",
    line: { color, width: 1.5 },
    marker: { color, size, opacity: 1, line: { color: themed("card"), width: 1.5 } },
  };
}

function figure() {
  const x = predicted[state.stop];
  const range = binary ? [-0.07, 1.07] : rangeOf([...actual, ...x]);
  const rows = { x, y: heights, mode: "markers", marker: { color: themed("series-0"), size: 5, opacity: 0.5 } };
  const diagonal = { x: range, y: range, line: { color: themed("muted"), width: 1, dash: "2px,3px" } };
  return {
    traces: binary ? [diagonal, rows, calibrationTrace()] : [diagonal, rows],
    x: { title: binary ? "Predicted probability" : "Predicted", range: [...range], zeroline: false },
    y: { title: "Actual", range: [...range], zeroline: false },
  };
}

export function showPredictions() {
  const rows = count(report.rows, "training row");
  const which = actual.length < report.rows ? `a random ${whole(actual.length)} of the ${rows}` : `all ${rows}`;
  const reading = binary
    ? "The joined circles give the share of events among all rows with like predictions: ideally, on the diagonal."
    : "The nearer to the diagonal, the better. The model has seen these rows, so expect less of new ones.";
  const subject = binary
    ? ["Whether ", isolated(outcomeName), " is ", isolated(report.event)]
    : [isolated(outcomeName)];
  fill("#predictions .caption", ...subject, `, for ${which}. ${reading}`);
  watch(["stop"], chart(find("#predictions .chart"), figure));
}
