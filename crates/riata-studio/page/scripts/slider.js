// The slider, its shortcuts, and the figures of the model that it points at.

import { button, fill, find } from "studio/dom.js";
import { count, number, percent, whole } from "studio/format.js";
import { lossName, report } from "studio/report.js";
import { pick, state, watch } from "studio/state.js";

function addMarks() {
  const marks = new Map([
    ["1se", report.cv?.oneSe],
    ["min", report.cv?.min],
    [report.select ?? "given", report.chosen],
  ]);
  const present = [...marks].filter(([, stop]) => Number.isInteger(stop)).sort((a, b) => a[1] - b[1]);
  for (const [name, stop] of present) {
    const mark = button(() => pick("stop", stop), name);
    mark.className = "pill";
    mark.title = `Go to λ = ${number(report.stops[stop].lambda)}`;
    find("#marks").append(mark);
    watch(["stop"], () => mark.setAttribute("aria-pressed", state.stop === stop));
  }
}

function showWarning({ converged, gap }) {
  const warning = find("#unconverged");
  warning.hidden = converged && report.cv?.converged !== false;
  warning.textContent = converged
    ? "Some fits of the cross-validation did not converge. Do not rely on its curve, or on the λ that it chose."
    : `The fit at this λ did not converge, so no model is shown: its gap is ${number(gap, 2)}, and the tolerance ` +
      `${number(report.tol)}.`;
  document.body.classList.toggle("unconverged", !converged);
}

export function showSlider() {
  const slider = find("#slider");
  slider.max = report.stops.length - 1;
  slider.addEventListener("input", () => pick("stop", slider.valueAsNumber));
  addMarks();
  fill("#explained-name", report.family === "gaussian" ? "Training R²" : "Deviance expl.");
  fill("#loss-name", `Held-out ${lossName.short}`);

  watch(["stop"], () => {
    const stop = report.stops[state.stop];
    slider.value = state.stop;
    const outcome = stop.converged ? count(stop.kept, "term") : "not converged";
    slider.setAttribute("aria-valuetext", `lambda ${number(stop.lambda)}, ${outcome}`);
    fill("#lambda", number(stop.lambda));
    fill("#kept", whole(stop.kept));
    fill("#explained", percent(stop.explained, 1));
    fill("#loss", number(stop.loss?.[0]));
    showWarning(stop);
  });
}
