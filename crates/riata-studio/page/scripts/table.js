// The terms of the model on screen, with how often each is selected and what stands in for it.

import { arrange, bold, button, element, fill, find, isolated } from "studio/dom.js";
import { count, number, percent, whole } from "studio/format.js";
import { swatch } from "studio/palette.js";
import { entryOf, report, valueAt } from "studio/report.js";
import { pick, state, watch } from "studio/state.js";

const { stability } = report;
const isStable = (term) => stability !== null && term.frequency >= stability.cutoff;

function standInsCell({ standIns, size, frequency }) {
  const list = standIns.flatMap(({ name, term, correlation, replaces }, at) => [
    at === 0 ? "Replaced by " : ", ",
    term === null ? isolated(name) : button(() => pick("term", term), isolated(name)),
    ` in\u00a0${percent(replaces)} (r\u00a0=\u00a0${number(correlation, 2)})`,
  ]);
  const more = size > standIns.length ? ` and ${size - standIns.length} more` : "";
  return element("td", "stand-ins", ...list, `${more}. One of the group is selected in\u00a0${percent(frequency)}.`);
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
  const heading = element("th", "", name);
  heading.scope = "row";
  const [value, bar, entry] = [element("td", "coefficient"), swatch(index, "bar"), entryOf(term.coefficient)];
  const enters = element("td", "roomy", entry === 0 ? "at once" : number(report.stops[entry]?.lambda, 3));
  const row = element("tr", "term", heading, value, element("td", "roomy", bar), enters, frequencyCell(term));
  if (term.group !== null) row.append(standInsCell(term.group));
  row.addEventListener("click", select);
  return { term, row, name, value, bar, entry: entry < 0 ? report.stops.length : entry };
}

function fillRow({ value, bar, coefficient, effect }, largest) {
  if (coefficient === 0 && value.textContent === "0") return;
  const end = 0.5 + (0.5 * effect) / largest;
  value.textContent = number(coefficient);
  bar.title = number(effect);
  bar.style.setProperty("--from", percent(Math.min(end, 0.5), 1));
  bar.style.setProperty("--to", percent(Math.max(end, 0.5), 1));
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
    ` selected in at least ${percent(stability.cutoff)} of ${whole(stability.samples)} half-samples. Each selects `,
    `only its first ${count(stability.termsPerSample, "term")}, so a real but weaker one can score low. `,
  ];
  if (replaced > 0) {
    parts.push(`Correlated stand-ins replace ${count(replaced, "kept term")} in some samples`);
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
      `“Selected” does not depend on λ. Stable terms in all: ${stability.stable}. The expected number of false ones ` +
        `is at most ${number(stability.falseSelections, 2)}, if the noise terms are exchangeable and ` +
        "the lasso picks no worse than chance.",
  ]
    .filter(Boolean)
    .join(" ");
}

function showStop(rows) {
  const stop = report.stops[state.stop];
  const now = rows.map((row) => {
    const coefficient = valueAt(row.term.coefficient, state.stop);
    return { ...row, coefficient, effect: coefficient * row.term.scale };
  });
  const kept = now.filter((row) => row.coefficient !== 0).sort((a, b) => Math.abs(b.effect) - Math.abs(a.effect));
  const zero = now.filter((row) => row.coefficient === 0).sort((a, b) => a.entry - b.entry);
  for (const row of now) fillRow(row, Math.abs(kept[0]?.effect) || 1);

  const divider =
    zero.length > 0 ? [element("tr", "divider", element("th", "", "At zero, in the order in which they enter"))] : [];
  const level = element("td", "coefficient", number(stop.intercept));
  const intercept = element("tr", "intercept", element("th", "", "Intercept"), level);
  arrange("#kept-terms", [...kept.map(({ row }) => row), intercept]);
  arrange("#zero-terms", [...divider, ...zero.map(({ row }) => row)]);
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
