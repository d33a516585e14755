// The solver's numbers, and the few ways in which the page looks them up.

export const report = JSON.parse(document.getElementById("report").textContent);

/** A series holds a value for each stop, or one for all. */
export const valueAt = (series, stop) => series[Math.min(stop, series.length - 1)];

/** The first stop at which a series is not zero, or -1. */
export const entryOf = (series) => series.findIndex((value) => value !== 0);

export function penaltyName(l1Ratio) {
  if (l1Ratio === 1) return "Lasso";
  return l1Ratio === 0 ? "Ridge" : "Elastic net";
}

export const outcomeName = report.logged ? `log(${report.target})` : report.target;

const deviance = report.family === "gaussian" ? ["MSE", "mean squared error"] : ["deviance", "mean deviance"];
const metrics = {
  deviance,
  mae: ["MAE", "mean absolute error"],
  auc: ["1 − AUC", "one minus the area under the ROC curve"],
  error: ["errors", "share of wrong classes"],
};
const [short, long] = metrics[report.cv?.metric ?? "deviance"];
export const lossName = { short, long };
