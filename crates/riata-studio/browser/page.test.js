import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";
import { assertClose, assertShows, drawn, numberIn, parse, visit } from "./reader.js";
import { AWKWARD_NAMES, openWorkshop } from "./workshop.js";

const NUMBERS = "numbers.csv --target y";
const PHONE = { viewport: { width: 360, height: 740 }, colorScheme: "dark", hasTouch: true };

let browser;
let workshop;

before(async () => {
  workshop = openWorkshop();
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
});

after(async () => {
  await browser?.close();
  workshop?.close();
});

const reproduce = async (page) => workshop.fit(await page.locator("#command").textContent());
const rowOf = (page, name) =>
  page.locator(".term").filter({ has: page.locator("th > button").getByText(name, { exact: true }) });

async function slide(page, key, times = 1) {
  await page.locator("#slider").focus();
  for (let press = 0; press < times; press++) await page.keyboard.press(key);
  await drawn(page);
}

/** Clicks a term, and gives the numbers of its thresholding picture. */
async function explain(page, name) {
  await rowOf(page, name).locator(".coefficient").click();
  const [leastSquares, threshold] = (await page.locator("#threshold-story b").allTextContents()).map(parse);
  const [soft, hard, ridge] = await Promise.all(["#soft", "#hard", "#ridge"].map((at) => numberIn(page, at)));
  return { title: await page.locator("#threshold-title").textContent(), leastSquares, threshold, soft, hard, ridge };
}

test("a lasso page agrees with riata fit wherever the reader goes", async (t) => {
  const chosen = workshop.fit(`riata fit ${NUMBERS}`);
  await visit(browser, workshop.studio(NUMBERS), {}, async (page) => {
    await t.test("it opens at the chosen model", async () => {
      await assertShows(page, chosen);
      const loss = chosen.cv.mean_loss[chosen.cv.lambdas.indexOf(chosen.lambda)];
      assertClose(await numberIn(page, "#loss"), loss, "the held-out loss");
    });

    await t.test("names stay text", async () => {
      for (const name of AWKWARD_NAMES) assert.equal(await rowOf(page, name).count(), 1, name);
      assert.equal(await page.locator("img, bdi *").count(), 0);
    });

    await t.test("a real effect is stable, and a twin is named as a stand-in", async () => {
      assert.equal(await rowOf(page, AWKWARD_NAMES[0]).locator(".stable").count(), 1);
      assert.match((await page.locator(".stand-ins").allTextContents()).join(), /Replaced by (twin|dose)/);
    });

    await t.test("a clicked term is explained as the soft thresholding of its least-squares value", async () => {
      const name = AWKWARD_NAMES[1];
      const kept = await explain(page, name);
      assert.equal(kept.title, `Why ${name} is kept`);
      assertClose(kept.soft, chosen.coefficients[name], "the result");
      assertClose(kept.soft, kept.leastSquares - kept.threshold, "the thresholded value", 1e-3);
      assert.equal(kept.hard, kept.leastSquares);
      assert.ok(kept.ridge > 0 && kept.ridge < kept.leastSquares);

      const dropped = await explain(page, await page.locator("#zero-terms th > button").last().textContent());
      assert.match(dropped.title, /is zero$/);
      assert.ok(Math.abs(dropped.leastSquares) < dropped.threshold);
      assert.deepEqual([dropped.soft, dropped.hard, dropped.ridge !== 0], [0, 0, true]);
    });

    await t.test("the keyboard moves the slider, and every picture follows", async () => {
      const parts = ["#paths .panels", "#validation .chart", "#threshold .plot", "#predictions .plot"];
      const pictures = () => Promise.all(parts.map((part) => page.locator(part).innerHTML()));
      const earlier = await pictures();
      await slide(page, "ArrowRight", 12);
      for (const [at, picture] of (await pictures()).entries()) assert.notEqual(picture, earlier[at], parts[at]);
      const model = await reproduce(page);
      assert.equal(model.lambda, chosen.cv.lambdas[chosen.cv.lambdas.indexOf(chosen.lambda) + 12]);
      await assertShows(page, model);

      await slide(page, "Home");
      assert.equal(await page.locator("#kept-terms .term").count(), 0);
      await page.getByRole("button", { name: "min", exact: true }).click();
      await assertShows(page, workshop.fit(`riata fit ${NUMBERS} --select min`));
    });

    await t.test("pointing at a line names its term, and clicking explains it", async () => {
      const plot = page.locator("#paths .plot").first();
      await plot.evaluate((element) => element.scrollIntoView({ block: "center" }));
      // The largest negative effect ends lowest.
      const { x, y } = await plot.locator(".js-line").evaluateAll((lines) => {
        const end = (line) => line.getPointAtLength(line.getTotalLength() - 10).matrixTransform(line.getScreenCTM());
        return lines.map((line) => end(line)).reduce((low, { x, y }) => (y > low.y ? { x, y } : low), { y: 0 });
      });
      await page.mouse.move(x, y);
      await page.locator("#tooltip").getByText("Enters at λ").waitFor();
      assert.equal(await page.locator("#tooltip b").textContent(), AWKWARD_NAMES[0]);
      await page.mouse.click(x, y);
      await page.locator("#threshold-title").getByText(AWKWARD_NAMES[0]).waitFor();
    });

    await t.test("coordinate descent finds the zeros, and subgradient descent does not", async () => {
      const zeros = 40 - Object.keys(chosen.coefficients).length;
      assert.match(await page.locator("#coordinate").textContent(), new RegExp(`, ${zeros} zeros$`));
      assert.match(await page.locator("#subgradient").textContent(), /^Not converged.*, 0 zeros$/);
      await page.locator("#pass").press("Home");
      assert.match(await page.locator("#subgradient").textContent(), /^Under way.*, 40 zeros$/);
      await page.locator("#play").click();
      await page
        .locator("#coordinate")
        .getByText(/, \d+ zeros/)
        .waitFor();
      await page.waitForFunction(() => document.querySelector("#pass").valueAsNumber > 0);
    });
  });
});

for (const [options, title, replays] of [
  ["classes.csv --target y --family binomial", "Lasso for y = yes", false],
  ["counts.csv --target y --family poisson --l1-ratio 0.2,0.7", "Elastic net for y", false],
  [`${NUMBERS} --relax --drop twin --convention half-sse --lambda 30`, "Lasso for y", true],
]) {
  test(`${options}, on a phone in the dark`, async () => {
    await visit(browser, workshop.studio(options), PHONE, async (page) => {
      assert.equal(await page.locator("h1").textContent(), title);
      await assertShows(page, workshop.fit(`riata fit ${options}`));
      await slide(page, "ArrowLeft", 4);
      await assertShows(page, await reproduce(page));
      assert.equal(await page.locator("#race").isVisible(), replays);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
    });
  });
}

test("a fit that has not converged shows a warning and no model", async () => {
  const file = workshop.studio(NUMBERS);
  // The command saves no page whose path has not converged, but the library hands one out. This spoils the first stop.
  writeFileSync(file, readFileSync(file, "utf8").replace('"converged":true', '"converged":false'));
  await visit(browser, file, {}, async (page) => {
    const visible = () => Promise.all(["#unconverged", "table", "#command"].map((at) => page.locator(at).isVisible()));
    assert.deepEqual(await visible(), [false, true, true]);
    await slide(page, "Home");
    assert.deepEqual(await visible(), [true, false, false]);
  });
});
