// In VS Code: how the explanation panel holds up. Each test brings its own files.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";

import { shows, Workbench } from "./support/workbench.mjs";
import { editors, eventually } from "./support/workspace.mjs";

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

test("the panel follows an unsaved model to the file that it is saved as", async () => {
  await workbench.useFiles({ "other.pl": "% No model.\n" });
  const { page } = workbench;
  await workbench.open("other.pl");
  await workbench.run("File: New Untitled Text File");
  const editor = page.locator('.monaco-editor[data-uri^="untitled:"]');
  await editor.click();
  await workbench.type(coin);
  await workbench.explain(editor, "0.3");
  await editor.click();
  await workbench.run("File: Save As...");
  // The dialog is ready once it proposes a name.
  const dialog = page.locator(".quick-input-box input");
  const file = await eventually(async () => {
    const proposed = await dialog.inputValue();
    assert.match(proposed, /\.problog$/);
    return proposed;
  });
  await eventually(async () => {
    if (await dialog.isVisible()) await dialog.press("Enter", { timeout: 5000 });
    assert.ok(existsSync(file));
  });
  await workbench.editor(path.basename(file)).click();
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

  await workbench.open("coin.pl");
  await workbench.goTo(1, 1);
  await workbench.type("0.5::wet.\n");
  await shows(workbench.answer, "0.65");
  await shows(panel.locator("body:not(.stale) output:not(.pending)"), "0.8");

  await panel.getByRole("button", { name: "Write to file" }).press("Enter");
  await shows(workbench.answer, "0.8");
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

test("a typed weight is the one that is counted and written, also at 0", async () => {
  await workbench.useFiles({ "w.pl": "0.2::w(rain); 0.3::w(snow).\nquery(w(rain)).\n" });
  const { panel } = workbench;
  const editor = await workbench.open("w.pl");
  await workbench.explain(editor, "0.2");
  const enter = async (name, value) => {
    await panel.getByRole("spinbutton", { name }).fill(value);
    await panel.getByRole("spinbutton", { name }).press("Enter");
  };
  await enter("w(snow)", "0");
  await enter("w(rain)", "0.85");
  await shows(panel.locator("output:not(.pending)"), "0.85");
  await panel.getByRole("button", { name: "Write to file" }).click();
  await shows(editor, "0.85::w(rain); 0::w(snow).");
  await shows(workbench.answer, "0.85");
  await counts(panel.getByRole("slider"), 2);
  await counts(panel.locator(".curve polyline"), 2);
});

test("a row leads to its line, its slider writes its cell, and hovers link to it", async () => {
  await workbench.useFiles({
    "net.pl":
      "query(ok).\n:- csv_load('links.csv', link).\nP::up(A) :- link(A, P).\nok :- up(a); up(b), up(c).\n",
    "links.csv": "name,p\na,0.001\nb,0.5\nc,0.5\n",
  });
  const { panel } = workbench;
  const editor = await workbench.open("net.pl");
  await workbench.explain(editor, "0.2508");
  await shows(panel.locator(".importance"), "up(b)");
  await panel.getByRole("button", { name: "Rank the observations" }).click();
  await shows(panel.locator(".observations"), "up(c)");

  await editor.click();
  const hover = await workbench.hover(1, 8);
  await hover.getByText("line 4").first().click();
  await workbench.editor("links.csv").waitFor();
  await shows(workbench.statusItem("status.editor.selection"), "Ln 4,");

  await panel.locator(".witnesses").getByRole("button", { name: "up(a)" }).first().click();
  await shows(workbench.statusItem("status.editor.selection"), "Ln 2,");
  // A rare weight slides by powers of ten.
  await panel.getByRole("slider", { name: "up(a)" }).fill("-1");
  await shows(panel.locator("output:not(.pending)"), "0.325");
  await panel.getByRole("button", { name: "Write to file" }).click();
  await shows(workbench.editor("links.csv"), "name,p\na,0.1\nb,0.5");
  await shows(workbench.answer, "0.325");
});

test("the page of `explain --format html` draws itself with no server", async () => {
  const model = path.join(editors, "..", "examples", "fault-tree", "plant.problog");
  const command = ["explain", model, "no_cooling", "--format", "html", "--timeout", "600"];
  const page = await workbench.page.context().browser().newPage();
  const problems = [];
  page.on("console", (message) => problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  await page.setContent(execFileSync(process.env.PROBLENS_SERVER, command, { encoding: "utf8" }));
  await shows(page.locator("header"), "8.399e-5");
  await shows(page.locator(".witnesses"), "15,625 of size 3");
  await counts(page.locator(".curve polyline"), 10);
  await counts(page.locator("input"), 0);
  await page.locator(".picture .node.witness").first().waitFor();
  assert.deepEqual(problems, []);
  await page.close();
});
