// A temporary folder with synthetic tables, in which the riata command is run.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";

/** Names that would do harm, or vanish, if anything took them for markup or a template. */
export const AWKWARD_NAMES = [
  "</script><img src=missing onerror=alert(1)>",
  "<b>bold</b> &amp; %{x} $y$ <!-- plotly -->",
  'größe "m²" \\ \'',
];

function normals(seed) {
  let state = seed;
  const uniform = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  return () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
}

/** Four real effects, a near twin of the first, and noise; `outcome` turns their sum and a normal draw into y. */
function table(outcome) {
  const normal = normals(20_240_607);
  const names = ["dose", "twin", ...AWKWARD_NAMES, ...Array.from({ length: 35 }, (_, at) => `noise${at}`)];
  const rows = Array.from({ length: 200 }, () => {
    const x = names.map(normal);
    x[1] = x[0] + 0.1 * x[1];
    return [...x, outcome(0.8 * x[0] + 0.7 * x[1] - 1.2 * x[2] + x[3] - 0.8 * x[4], normal())];
  });
  const header = [...names, "y"].map((name) => `"${name.replaceAll('"', '""')}"`);
  return [header, ...rows].map((row) => `${row.join(",")}\n`).join("");
}

export function openWorkshop() {
  const folder = mkdtempSync(join(tmpdir(), "riata-studio-"));
  symlinkSync(process.env.RIATA, join(folder, "riata"));
  const outcomes = {
    "numbers.csv": (signal, noise) => 10 + signal + 1.5 * noise,
    "classes.csv": (signal, noise) => (signal + 1.5 * noise > 0 ? "yes" : "no"),
    "counts.csv": (signal, noise) => Math.floor(Math.exp(1 + 0.3 * signal + 0.3 * noise)),
  };
  for (const [file, outcome] of Object.entries(outcomes)) writeFileSync(join(folder, file), table(outcome));

  const env = { ...process.env, PATH: folder + delimiter + process.env.PATH };
  const run = (command) => execFileSync("sh", ["-c", command], { cwd: folder, env, encoding: "utf8", stdio: "pipe" });
  let pages = 0;
  return {
    fit: (command) => JSON.parse(run(`${command} --json`)),
    studio(options) {
      const file = `page-${pages++}.html`;
      run(`riata studio ${options} -o ${file}`);
      return join(folder, file);
    },
    close: () => rmSync(folder, { recursive: true }),
  };
}
