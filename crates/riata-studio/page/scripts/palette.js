// The theme's colours, for the plots, and the terms that have one of their own.

import { element } from "studio/dom.js";

export const COLOURED_TERMS = 6;

export const darkness = matchMedia("(prefers-color-scheme: dark)");

// Asking the browser makes it restyle the whole page, so each value is asked for once.
const known = new Map();

export function themed(name) {
  const key = `${darkness.matches} ${name}`;
  if (!known.has(key)) known.set(key, getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim());
  return known.get(key);
}

export const colourOf = (term) => (term < COLOURED_TERMS ? `series-${term}` : "faint");

/** Each of the later colours looks like an earlier one to some colour-blind people, so their lines are dashed. */
export const isDashed = (term) => term >= COLOURED_TERMS / 2 && term < COLOURED_TERMS;

/** An element whose --colour is this term's. */
export function swatch(term, className = isDashed(term) ? "swatch dashed" : "swatch") {
  const made = element("i", className);
  made.style.setProperty("--colour", `var(--${colourOf(term)})`);
  return made;
}
