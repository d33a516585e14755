// The terms of the model on screen, with how often each is selected and what stands in for it.

import { bold, button, element, fill, find, isolated } from "studio/dom.js";
import { count, number, percent, whole } from "studio/format.js";
import { swatch } from "studio/palette.js";
import { entryOf, report, valueAt } from "studio/report.js";
import { pick, state, watch } from "studio/state.js";

const { stability } = report;
const isStable = (term) => stability !== null && term.frequency >= stability.cutoff;

function standIns({ standIns: others, size, frequency }) {
  const list = others.flatMap(({ name, term, correlation, replaces }) => [
    term === null ? isolated(name) : button(() => pick("term", term), isolated(name)),
    ` (r\u00a0${number(correlation, 2)}) in\u00a0${percent(replaces)}, `,
  ]);
  const more = size > others.length ? `and ${size - others.length} more; ` : "";
  return element("div", "stand-ins", "Replaced by ", ...list, `${more}as a group\u00a0${percent(frequency)}`);
}

function frequencyCell(term) {
  if (stability === null) return element("td", "resampled");
  const bar = element("i", "bar");
  bar.style.setProperty("--to", percent(term.frequency));
  const meter = element("div", "frequency", bar, element("span", "", percent(term.frequency)));
  meter.classList.toggle("stable", isStable(term));
  return element("td", "resampled", meter);
}

function makeRow(term, index) {
  const select = () => pick("term", index);
  const name = button(select, swatch(index), isolated(term.name));
  const heading = element("th", "", name, term.group ? standIns(term.group) : "");
  heading.scope = "row";
  const [value, bar, entry] = [element("td", "coefficient"), swatch(index, "bar"), entryOf(term.coefficient)];
  const enters = element("td", "roomy", entry === 0 ? "always in" : number(report.stops[entry]?.lambda, 3));
  const row = element("tr", "term", heading, value, element("td", "roomy", bar), enters, frequencyCell(term));
  row.addEventListener("click", select);
  return { term, row, name, value, bar };
}

function fillRow({ value, bar, coefficient, effect }, largest) {
  const end = 0.5 + (0.5 * effect) / largest;
  value.textContent = number(coefficient);
  bar.title = number(effect);
  bar.style.setProperty("--from", percent(Math.min(end, 0.5), 1));
  bar.style.setProperty("--to", percent(Math.max(end, 0.5), 1));
}

function plainRow(className, label, value = "") {
  const blanks = ["roomy", "roomy", "resampled"].map((cell) => element("td", cell));
  return element("tr", className, element("th", "", label), element("td", "coefficient", value), ...blanks);
}

function verdict(kept, all) {
  if (report.l1Ratio === 0) return ["Ridge keeps every term, so there is no selection to doubt."];
  if (all === 0) return [bold("No term is kept at this λ."), " Move the slider to the right to let some in."];
  if (stability === null) return ["Click a term to see why it is kept or dropped."];
  const stable = kept.filter(isStable).length;
  const replaced = kept.filter((term) => term.group !== null).length;
  const subject = `${count(kept.length, "kept term")}${kept.length < all ? " listed here" : ""}`;
  const parts = [
    bold(`${stable} of the ${subject} ${stable === 1 ? "is" : "are"} stable:`),
    ` among the first ${stability.termsPerSample} to enter in at least ${percent(stability.cutoff)} of `,
    `${whole(stability.samples)} half-samples. `,
  ];
  if (replaced > 0) {
    parts.push(`${replaced} ${replaced === 1 ? "has" : "have"} correlated stand-ins, which other samples keep instead`);
    parts.push(report.l1Ratio === 1 ? "; the elastic net tends to keep such terms together." : ".");
  }
  return parts;
}

function footnote(listed, all) {
  return [
    listed < all && `Listed are ${listed} of the ${whole(all)} kept terms.`,
    report.terms.length < report.columns &&
      `The page holds the ${report.terms.length} terms that matter most, of ${whole(report.columns)}.`,
    stability !== null &&
      `“Selected” does not depend on λ. Of the ${count(stability.stable, "stable term")} in all, at most ` +
        `${number(stability.falseSelections, 2)} are expected to be false, if the noise terms are exchangeable and ` +
        "the lasso picks no worse than chance. The test is strict: a real but weak term can fail it.",
  ]
    .filter(Boolean)
    .join(" ");
}

function showStop(rows) {
  const stop = report.stops[state.stop];
  const now = rows.map((row) => {
    const coefficient = valueAt(row.term.coefficient, state.stop);
    const pull = valueAt(row.term.leastSquares, state.stop) / valueAt(row.term.threshold, state.stop);
    return { ...row, coefficient, effect: coefficient * row.term.scale, pull: Math.abs(pull) || 0 };
  });
  const kept = now.filter((row) => row.coefficient !== 0).sort((a, b) => Math.abs(b.effect) - Math.abs(a.effect));
  const zero = now.filter((row) => row.coefficient === 0).sort((a, b) => b.pull - a.pull);
  for (const row of now) fillRow(row, Math.abs(kept[0]?.effect) || 1);

  const divider = zero.length > 0 ? [plainRow("divider", "At zero, nearest to entering first")] : [];
  fill("#kept-terms", ...kept.map(({ row }) => row), plainRow("intercept", "Intercept", number(stop.intercept)));
  fill("#zero-terms", ...divider, ...zero.map(({ row }) => row));
  const keptTerms = kept.map(({ term }) => term);
  fill("#verdict", ...(stop.converged ? verdict(keptTerms, stop.kept) : ["There is no converged fit at this λ."]));
  fill("#terms-note", stop.converged ? footnote(kept.length, stop.kept) : "");
}

export function showTable() {
  const rows = report.terms.map(makeRow);
  find("#terms").classList.toggle("unresampled", stability === null);
  watch(["stop"], () => showStop(rows));
  watch(["term"], () => {
    for (const [index, { row, name }] of rows.entries()) {
      row.classList.toggle("selected", index === state.term);
      name.setAttribute("aria-pressed", index === state.term);
    }
  });
}
