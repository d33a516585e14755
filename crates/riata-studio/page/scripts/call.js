// The command that reproduces the model on screen.

import { element, fill, find } from "studio/dom.js";
import { number } from "studio/format.js";
import { report } from "studio/report.js";
import { state, watch } from "studio/state.js";

async function copy() {
  const command = find("#command");
  try {
    await navigator.clipboard.writeText(command.textContent);
    fill("#copy", "Copied");
  } catch {
    // A notebook's frame may be refused the clipboard.
    getSelection().selectAllChildren(command);
    fill("#copy", "Selected");
  }
}

/** Each word is a box of its own, or a line could break after the dashes of an option. */
const words = (text) => text.split(/( )/).map((word) => (word === " " ? word : element("span", "", word)));

export function showCall() {
  find("#copy").addEventListener("click", copy);
  watch(["stop"], () => {
    const { converged, callEnding, gap } = report.stops[state.stop];
    fill("#command", ...(converged ? words(report.call + callEnding) : []));
    fill("#copy", "Copy");
    fill(
      "#certificate",
      `This fit has converged: its relative duality gap is ${number(gap, 2)}, within the tolerance of `,
      `${number(report.tol)}.`,
    );
  });
}
