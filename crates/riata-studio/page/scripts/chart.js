// The one place that calls plotly.js. It reads markup in its labels, so no user's text is ever handed to it.

import { element, find } from "studio/dom.js";
import { darkness, themed } from "studio/palette.js";

/** Fixed, so that the lambda cursor can be laid over a plot without redrawing it. */
export const MARGIN = { l: 64, r: 12, t: 10, b: 42 };

/** A plot that is out of view waits for the slider to rest this long. */
const REST_MILLISECONDS = 200;

const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false };

function axis({ title, ...rest }) {
  return {
    title: { text: title, standoff: 8, font: { size: 12 } },
    fixedrange: true,
    gridcolor: themed("grid"),
    zerolinecolor: themed("faint"),
    ticklabelstandoff: 4,
    tickangle: 0,
    minexponent: 5,
    nticks: 7,
    ...rest,
  };
}

function layout(host, { x, y, shapes = [], annotations = [], hovermode = false }) {
  return {
    width: Math.max(host.clientWidth, 120),
    height: Math.max(host.clientHeight, 120),
    margin: { ...MARGIN, autoexpand: false },
    font: { family: themed("sans"), size: 11, color: themed("muted") },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    showlegend: false,
    dragmode: false,
    xaxis: axis({ showspikes: false, ...x }),
    yaxis: axis(y),
    shapes,
    annotations: annotations.map((annotation) => ({ showarrow: false, ...annotation })),
    hovermode,
  };
}

const sizeOf = (host) => `${host.clientWidth} ${host.clientHeight}`;

function showTooltip(lines, { clientX, clientY }) {
  const tooltip = find("#tooltip");
  tooltip.replaceChildren(...lines.map((line) => element("div", "", line)));
  tooltip.hidden = false;
  const room = document.documentElement.clientWidth - tooltip.offsetWidth - 8;
  tooltip.style.left = `${Math.max(8, Math.min(clientX + 14, room))}px`;
  tooltip.style.top = `${Math.max(8, clientY - tooltip.offsetHeight - 12)}px`;
}

function hideTooltip() {
  find("#tooltip").hidden = true;
}

function listen(plot, { describe, onClick }) {
  if (!describe) return;
  plot.on("plotly_hover", ({ points, event }) => showTooltip(describe(points[0]), event));
  plot.on("plotly_unhover", hideTooltip);
  plot.on("plotly_click", ({ points }) => onClick(points[0]));
  addEventListener("scroll", hideTooltip, { passive: true });
}

/**
 * Keeps `host` showing what `figure()` returns, through changes of size and theme. The function returned asks for a
 * redraw; requests that pile up cost one.
 */
export function chart(host, figure, pointer = {}) {
  const plot = element("div", "plot");
  host.prepend(plot);
  let drawnSize;
  let inView = true;
  let timer;

  function draw() {
    const { traces, ...rest } = figure();
    const data = traces.map((trace) => ({ type: "scatter", mode: "lines", hoverinfo: "skip", ...trace }));
    window.Plotly.react(plot, data, layout(host, rest), CONFIG);
    if (drawnSize === undefined) listen(plot, pointer);
    drawnSize = sizeOf(host);
    host.ariaBusy = "false";
  }

  function redraw() {
    if (inView && host.ariaBusy === "true") return;
    host.ariaBusy = "true";
    clearTimeout(timer);
    timer = setTimeout(draw, inView ? 0 : REST_MILLISECONDS);
  }

  new IntersectionObserver((changes) => {
    inView = changes.at(-1).isIntersecting;
  }).observe(host);
  new ResizeObserver(() => sizeOf(host) !== drawnSize && redraw()).observe(host);
  darkness.addEventListener("change", redraw);
  redraw();
  return redraw;
}

/** A range that holds all these values, with a little air. */
export function rangeOf(values, air = 0.05) {
  const known = values.filter(Number.isFinite);
  if (known.length === 0) return [-1, 1];
  const low = known.reduce((a, b) => Math.min(a, b));
  const high = known.reduce((a, b) => Math.max(a, b));
  const margin = air * (high - low || Math.abs(high) || 1);
  return [low - margin, high + margin];
}
