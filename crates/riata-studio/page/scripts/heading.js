// What was fitted to what, and what the page had to leave out.

import { element, fill, isolated } from "studio/dom.js";
import { count, number, whole } from "studio/format.js";
import { outcomeName, penaltyName, report } from "studio/report.js";

const LOSSES = { gaussian: "squared error", binomial: "logistic regression", poisson: "Poisson regression" };
const RULES = {
  "1se": "λ chosen by cross-validation (1se)",
  min: "λ chosen by cross-validation (min)",
  aic: "λ chosen by AIC",
  bic: "λ chosen by BIC",
};

function facts() {
  const { l1Ratio, cv } = report;
  const tried = cv?.mixes.length > 1 ? `, the best of ${cv.mixes.map((mix) => number(mix)).join(", ")}` : "";
  return [
    count(report.rows, "row"),
    count(report.columns, "candidate term"),
    LOSSES[report.family],
    (tried || (l1Ratio > 0 && l1Ratio < 1)) && `L1\u00a0ratio\u00a0${number(l1Ratio)}${tried}`,
    report.relax && "refitted without shrinkage",
    RULES[report.select] ?? "λ given",
    report.convention !== "half-mse" && `λ in the ${report.convention} convention`,
  ].filter(Boolean);
}

export function showHeading() {
  const outcome = report.event === null ? outcomeName : `${outcomeName} = ${report.event}`;
  document.title = `${outcome} · riata studio`;
  fill("#title", `${penaltyName(report.l1Ratio)} for `, isolated(outcome));
  fill("#facts", facts().join(" · ").replaceAll("λ ", "λ\u00a0"));
  fill("#version", report.version);

  const notes = [...report.notes];
  if (report.solved > report.stops.length) {
    notes.push(`The slider stops at ${report.stops.length} of the ${whole(report.solved)} lambdas that were solved.`);
  }
  fill("#notes", ...notes.map((note) => element("li", "", note)));
}
