// What the reader has picked: a stop of the slider, and a term.

import { report } from "studio/report.js";

export const state = { stop: report.chosen, term: 0 };

const watchers = [];

/** Calls `show` now, and whenever one of these keys of the state changes. */
export function watch(keys, show) {
  watchers.push({ keys, show });
  show();
}

export function pick(key, value) {
  if (state[key] === value) return;
  state[key] = value;
  for (const { keys, show } of watchers) {
    if (keys.includes(key)) show();
  }
}
