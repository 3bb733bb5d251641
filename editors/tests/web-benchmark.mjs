// Measures the playground in Chromium, and some models in it beside the command line.
//   PROBLENS_SERVER=BINARY node editors/tests/web-benchmark.mjs [MODEL]...
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";

import { Site } from "./support/playground.mjs";

const site = new Site();
try {
  await site.start();
  const load = median(await fiveTimes(() => inNewBrowser(firstAnswer)));
  const key = median(await inNewBrowser(keystrokes));
  console.log(`\nThe site has ${site.compressedBytes()} bytes with gzip.`);
  console.log(`Its first answer takes ${shown(load)} ms, and a keystroke ${shown(key)} ms.`);
  console.log("\n| Workload | Native, ms | Browser, ms | Ratio | First run, ms | Keystroke, ms |");
  console.log("|---|--:|--:|--:|--:|--:|");
  for (const model of process.argv.slice(2))
    console.log(`| ${path.parse(model).name} | ${(await measure(model)).map(shown).join(" | ")} |`);
} finally {
  await site.stop();
}

async function measure(model) {
  const [name, text] = [path.basename(model), readFileSync(model, "utf8")];
  const run = (...options) =>
    execFileSync(process.env.PROBLENS_SERVER, ["run", ...options, model], { maxBuffer: Infinity });
  const expected = JSON.parse(run("--json")).answers.reduce((sum, it) => sum + it.probability, 0);
  const native = median(
    await fiveTimes(() => {
      const start = performance.now();
      run();
      return performance.now() - start;
    }),
  );
  return inNewBrowser(async (tab) => {
    const runs = await fiveTimes(async () => {
      const { time, total } = await tab.page.evaluate(infer, [name, text]);
      assert.ok(
        Math.abs(total - expected) <= 1e-9 * expected,
        `${name}: ${total}, not ${expected}`,
      );
      return time;
    });
    await tab.page.setInputFiles("#chooser", model);
    await tab.shows("#tabs button", name);
    await settled(tab);
    const key = text.startsWith("0.") ? median(await keystrokes(tab, 0)) : undefined;
    return [native, median(runs), median(runs) / native, runs[0], key];
  });
}

/** Runs in the page. A new worker remembers nothing, but the browser keeps what it has optimised. */
async function infer([file, text]) {
  globalThis.compiled ??= await WebAssembly.compileStreaming(fetch("problens.wasm"));
  const worker = new Worker("worker.js");
  const ask = (changes, kind) =>
    new Promise((resolve) => {
      worker.onmessage = ({ data }) => {
        const { progress, result } = JSON.parse(data);
        if (!progress) resolve(result);
      };
      worker.postMessage({ changes, timeout: 60, file, query: { kind } });
    });
  worker.postMessage(globalThis.compiled);
  await ask([[file, ""]], "dialect");
  const start = performance.now();
  const { answers } = await ask([[file, text]], "infer");
  const time = performance.now() - start;
  worker.terminate();
  return { time, total: answers.reduce((sum, [, , probability]) => sum + probability, 0) };
}

/** From the start of the navigation, with nothing in the browser's cache. */
function firstAnswer({ page }) {
  return page.evaluate(() => globalThis.hintsShownAt[0]);
}

/** From a key that changes the probability at the start of a line, until the new hints are drawn. */
async function keystrokes(tab, line = 1) {
  await tab.editor.press("Control+Home");
  for (const key of [...Array(line).fill("ArrowDown"), "ArrowRight", "ArrowRight"])
    await tab.keyboard.press(key);
  return fiveTimes(async () => {
    await tab.keyboard.press("7");
    await settled(tab);
    return tab.page.evaluate(() => globalThis.hintsShownAt.at(-1) - globalThis.pressedAt);
  });
}

/** Runs in the page, before its own scripts. */
function keepTimes() {
  globalThis.hintsShownAt = [];
  addEventListener("keydown", ({ timeStamp }) => (globalThis.pressedAt = timeStamp), true);
  new MutationObserver((changes) => {
    if (changes.some(({ target }) => target.matches("#editor:not(.stale)")))
      globalThis.hintsShownAt.push(performance.now());
  }).observe(document, { subtree: true, attributeFilter: ["class"] });
}

async function settled(tab) {
  await tab.page.locator("#editor:not(.stale)").waitFor();
  await tab.panel.locator("body:not(.stale) header").waitFor();
}

async function inNewBrowser(work) {
  let leave;
  const tab = await site.visit(
    { after: (it) => (leave = it) },
    { tick: "real", script: keepTimes },
  );
  await settled(tab);
  const result = await work(tab);
  await leave();
  return result;
}

async function fiveTimes(work) {
  const results = [];
  while (results.length < 5) results.push(await work());
  return results;
}

function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
}

function shown(number) {
  return number?.toFixed(number < 10 ? 1 : 0) ?? "";
}
