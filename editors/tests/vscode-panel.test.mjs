// In VS Code: how the explanation panel holds up. Each test brings its own files.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { shows, Workbench } from "./support/workbench.mjs";
import { eventually } from "./support/workspace.mjs";

const workbench = new Workbench();
const coin = "0.3::rain.\nwet :- rain.\nquery(wet).\n";

before(() => workbench.start());
after(() => workbench.stop());

const counts = (locator, count) =>
  eventually(async () => assert.equal(await locator.count(), count));

test("a click keeps a previewed model open, and a closed one has no numbers", async () => {
  await workbench.useFiles({
    "main.pl": ":- consult(weights).\nquery(rain).\n",
    "weights.pl": "0.3::rain.\n",
  });
  const { panel, page } = workbench;
  await workbench.file("main.pl").click();
  await workbench.explain(workbench.editor("main.pl"), "0.3");
  await panel.locator(".witnesses").getByRole("button", { name: "rain" }).first().click();
  await workbench.editor("weights.pl").waitFor();
  await workbench.overtype(1, 3, "4");
  await shows(workbench.answer, "0.4");

  await page.locator(".tab", { hasText: "main.pl" }).click({ button: "middle" });
  await shows(panel.locator("main"), "The model is not open.");
  await workbench.open("main.pl");
  await shows(workbench.answer, "0.4");
});

test("the panel follows its model to a new name", async () => {
  await workbench.useFiles({ "old.pl": coin });
  await workbench.explain(await workbench.open("old.pl"), "0.3");
  await workbench.file("old.pl").click();
  await workbench.press("F2");
  await workbench.page.locator(".explorer-folders-view input").fill("new.pl");
  await workbench.press("Enter");
  await workbench.open("new.pl");
  await workbench.overtype(1, 3, "4");
  await shows(workbench.answer, "0.4");
});

test("sliders outlast other edits, and the focus outlasts Write to file", async () => {
  await workbench.useFiles({ "coin.pl": coin, "unrelated.pl": coin });
  const { panel } = workbench;
  await workbench.explain(await workbench.open("coin.pl"), "0.3");
  await panel.getByRole("slider").fill("0.6");
  await shows(panel.locator("output:not(.pending)"), "0.6");

  const drawn = await panel.locator("header").elementHandle();
  await workbench.editor("coin.pl").click();
  await workbench.open("unrelated.pl");
  await workbench.overtype(1, 3, "9");
  await eventually(async () => assert.ok(await drawn.evaluate((it) => !it.isConnected)));
  await shows(panel.locator("body:not(.stale) output:not(.pending)"), "0.6");

  await panel.getByRole("button", { name: "Write to file" }).press("Enter");
  await shows(workbench.answer, "0.6");
  await counts(panel.locator('input[type="range"]:focus'), 1);
  await counts(panel.locator(".outcome:visible"), 0);
});

test("Enter on a node of the graph goes to its source", async () => {
  await workbench.useFiles({ "graph.pl": `\n\n${coin}` });
  await workbench.explain(await workbench.open("graph.pl"), "0.3");
  await workbench.panel.locator(".node.fact").press("Enter");
  await shows(workbench.statusItem("status.editor.selection"), "Ln 3,");
});

test("long sets fold, long lists offer more, and names stay whole when narrow", async () => {
  const facts = Array.from({ length: 200 }, (_, index) => `0.01::pump_failure(${index}).\n`);
  await workbench.useFiles({
    "many.pl": `query(alarm).\nalarm :- pump_failure(_).\n${facts.join("")}`,
  });
  const { panel, page } = workbench;
  await workbench.explain(await workbench.open("many.pl"), "0.866");
  await counts(panel.locator(".cuts .chip:visible"), 12);
  await panel.getByRole("button", { name: "Show 188 more" }).click();
  await counts(panel.locator(".cuts .chip:visible"), 200);

  for (const list of ["witnesses", "influence", "what-if"]) {
    await shows(panel.locator(`.${list} .more`), "Only the first 8 are shown.");
  }
  await panel.locator(".influence").getByRole("button", { name: "Show more" }).click();
  await counts(panel.locator(".influence .bar"), 32);
  await counts(panel.getByRole("slider"), 32);

  await page.locator("iframe.webview").evaluate((frame) => (frame.style.width = "300px"));
  await eventually(async () => {
    const { width, lines } = await panel.locator("body").evaluate((body) => ({
      width: body.scrollWidth,
      lines: [...body.querySelectorAll(".table .code")].map((name) => name.offsetHeight / 20),
    }));
    assert.ok(width <= 300 && Math.max(...lines) < 1.5, `${width} px, ${Math.max(...lines)} lines`);
  });
});
