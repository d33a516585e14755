// Opens a page, and reads from it what a person would.

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";

/** Shows a file to `read`, and fails if the page logs an error, opens a dialog or asks for anything else. */
export async function visit(browser, file, settings, read) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, offline: true, ...settings });
  const [page, address, trouble] = [await context.newPage(), pathToFileURL(file).href, []];
  page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
  page.on("pageerror", (error) => trouble.push(error.stack));
  page.on("dialog", (dialog) => trouble.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => {
    if (request.url() !== address && !request.url().startsWith("data:")) trouble.push(`request: ${request.url()}`);
  });
  try {
    await page.goto(address);
    assert.deepEqual(trouble, []);
    await drawn(page);
    await read(page);
    await drawn(page);
    assert.deepEqual(trouble, []);
  } finally {
    await context.close();
  }
}

export const drawn = (page) =>
  page.waitForFunction(() => document.querySelector(".plot svg") && !document.querySelector("[aria-busy=true]"));

export const parse = (text) => Number(text.replaceAll("−", "-").replaceAll(/[,±]/g, ""));

export const numberIn = async (page, selector) => parse(await page.locator(selector).textContent());

/** Equal to the four digits that the page shows, give or take `slack`. */
export function assertClose(shown, expected, what, slack = 0) {
  const near = Math.abs(shown - expected) <= 6e-4 * Math.abs(expected) + slack;
  assert.ok(near, `${what}: the page shows ${shown}, and should show ${expected}`);
}

/** Checks the table against the output of `riata fit --json`. */
export async function assertShows(page, model) {
  const rows = await page
    .locator("#kept-terms .term")
    .evaluateAll((all) => all.map((row) => ["button", ".coefficient"].map((at) => row.querySelector(at).textContent)));
  assert.deepEqual(rows.map(([name]) => name).sort(), Object.keys(model.coefficients).sort());
  // Two fits that both meet the tolerance can share out the weight of near twins a little differently.
  const slack = 2e-3;
  for (const [name, value] of rows) assertClose(parse(value), model.coefficients[name], name, slack);
  assertClose(await numberIn(page, ".intercept .coefficient"), model.intercept, "the intercept", slack);
  assertClose(await numberIn(page, "#lambda"), model.lambda, "lambda");
}
