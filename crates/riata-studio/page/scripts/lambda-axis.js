// The axis that the paths and cross-validation share. It runs as the slider does, from the largest lambda down.

import { MARGIN, rangeOf } from "studio/chart.js";
import { element } from "studio/dom.js";
import { number } from "studio/format.js";
import { report } from "studio/report.js";
import { state, watch } from "studio/state.js";

const MAX_TICKS = 5;

const positive = report.stops.map((stop) => stop.lambda).filter((lambda) => lambda > 0);
const [first, last] = positive.length > 0 ? [positive[0], positive.at(-1)] : [1, 1];

// Zero has no logarithm, so it stands a little way past the end.
const zeroPlace = -Math.log10(last) + 0.15 * (Math.log10(first / last) || 1);
const placeOf = (lambda) => (lambda > 0 ? -Math.log10(lambda) : zeroPlace);

export const places = report.stops.map((stop) => placeOf(stop.lambda));
const range = rangeOf(places, 0.025);

function tickLambdas() {
  const decades = [];
  for (let power = Math.ceil(Math.log10(first)); power >= Math.floor(Math.log10(last)); power--) decades.push(power);
  const within = (digits) =>
    decades
      .flatMap((power) => digits.map((digit) => Number(`${digit}e${power}`)))
      .filter((lambda) => lambda <= first && lambda >= last);
  const round = [[1], [3, 1], [5, 2, 1]].map(within).find((ticks) => ticks.length >= 3) ?? [first, last];
  const ticks = round.filter((_, at) => at % Math.ceil(round.length / MAX_TICKS) === 0);
  return report.stops.at(-1).lambda === 0 ? [...ticks, 0] : ticks;
}

const ticks = tickLambdas();

export const lambdaAxis = () => ({
  title: "λ, from strong to weak",
  range: [...range],
  zeroline: false,
  tickvals: ticks.map(placeOf),
  ticktext: ticks.map((lambda) => number(lambda, 3)),
});

/** Lays a line over a chart that follows the slider. */
export function addCursor(host) {
  const cursor = element("div", "cursor");
  cursor.style.top = `${MARGIN.t}px`;
  cursor.style.bottom = `${MARGIN.b}px`;
  host.append(cursor);
  watch(["stop"], () => {
    const share = (places[state.stop] - range[0]) / (range[1] - range[0]);
    cursor.style.left = `calc(${MARGIN.l}px + (100% - ${MARGIN.l + MARGIN.r}px) * ${share.toFixed(5)})`;
  });
}
