// One session in VS Code. The tests run in order, and the workspace starts out untrusted.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";

import { lacks, shows, Workbench } from "./support/workbench.mjs";
import { eventually } from "./support/workspace.mjs";

const workbench = new Workbench();
const { workspace } = workbench;
const status = (state) =>
  workbench.page.locator(`.statusbar-item[aria-label^="problens: ${state}"]`).waitFor();
const configure = (settings) =>
  workspace.write(
    ".vscode/settings.json",
    JSON.stringify({ "problens.server.path": workspace.launcher, ...settings }),
  );

const setThirdWeight = (digit) => workbench.overtype(3, 3, digit);

before(async () => {
  for (const name of ["edit", "hints", "panel", "switch", "stale"]) {
    workspace.write(`${name}.pl`, workspace.read("paths.pl"));
  }
  workspace.write("perl.pl", "use strict;\nCarp::croak($why);\n");
  workspace.write("loads.pl", ":- consult('weights.pl').\nquery(rain).\n");
  workspace.write("weights.pl", "0.3::rain.\n");
  workspace.write("tosses.csv", "heads\ntrue\ntrue\ntrue\nfalse\n");
  workspace.write("coin.pl", ":- learn_from('tosses.csv').\nt(_)::heads.\n");
  workspace.write(
    "trip.pl",
    "0.3::rain.\n?::umbrella.\nwet :- rain, \\+ umbrella.\nutility(wet, -10).\nutility(umbrella, -2).\n",
  );
  workspace.write("cause.pl", "0.5::a.\n0.5::b :- a.\ndo(b).\nquery(a).\n");
  configure({});
  await workbench.start();
});
after(() => workbench.stop());

test("the extension carries the licences of its crates and scripts", () => {
  const extensions = path.join(workspace.home, "extensions");
  const installed = readdirSync(extensions).find((it) => it.includes("problens"));
  const text = readFileSync(path.join(extensions, installed, "dist/LICENSE-THIRD-PARTY"), "utf8");
  for (const expected of [/^tokio \d/m, /^vscode-languageclient \d/m, /Copyright.*Daan Leijen/])
    assert.match(text, expected);
});

test("hints, hovers and diagnostics follow typing", async () => {
  const editor = await workbench.open("edit.pl");
  await shows(editor, "= 0.86");
  await shows(workbench.language, "ProbLog");
  await status("ready");

  const hover = await workbench.hover(6, 8);
  await shows(hover, "0.72");
  await shows(hover, "edge(b,c)");
  await workbench.press("Escape");

  await setThirdWeight("1");
  await shows(editor, "= 0.748");

  await workbench.press("Control+End");
  await workbench.type("evidence(edge(a, c)).\nevidence(path(a, c), false).");
  await editor.locator(".squiggly-error").first().waitFor();
  await shows(await workbench.hover(8, 12), "contradictory-evidence");
  await workbench.press("Escape");
  await status("error");
});

test("weights are fitted, decisions taken and interventions shown while typing", async () => {
  const coin = await workbench.open("coin.pl");
  await shows(coin, "= 0.75");
  workspace.write("tosses.csv", "heads\ntrue\nfalse\nfalse\nfalse\n");
  await shows(coin, "= 0.25");

  const trip = await workbench.open("trip.pl");
  await shows(trip, "take");
  await shows(trip, "expected -2");
  await shows(await workbench.hover(2, 6), "leaving it would cost 1");
  await workbench.press("Escape");
  await workbench.overtype(1, 3, "1");
  await shows(trip, "leave");

  await shows(await workbench.open("cause.pl"), "= 0.5");
  await shows(await workbench.hover(4, 7), "If we see it instead: 1.");
  await workbench.press("Escape");
});

test("settings apply at once", async () => {
  const editor = await workbench.open("hints.pl");
  await workbench.goTo(3, 4);
  await workbench.type("55555");
  await shows(editor, "= 0.8756");
  configure({ "problens.digits": 7 });
  await shows(editor, "= 0.8755554");
  configure({ "problens.hints.queries": false });
  await lacks(editor, "= 0.87");
  configure({});
  await shows(editor, "= 0.8756");
});

test("other languages keep their files, and the user has the last word", async () => {
  await workbench.open("perl.pl");
  await shows(workbench.language, "Perl");

  const editor = await workbench.open("switch.pl");
  await shows(editor, "= 0.86");
  await workbench.language.click();
  await workbench.pick("Perl");
  await lacks(editor, "= 0.86");
  await workbench.run("View: Close Editor");
  await editor.waitFor({ state: "detached" });
  await workbench.open("switch.pl");
  // By the time that another file has its hint, this one would have been claimed.
  await shows(await workbench.open("paths.pl"), "= 0.86");
  await workbench.open("switch.pl");
  await shows(workbench.language, "Perl");
  await workbench.open("perl.pl");
  await shows(workbench.language, "Perl");
});

test("an unsaved buffer works, and its errors go with it", async () => {
  await workbench.run("File: New Untitled Text File");
  const editor = workbench.page.locator('.monaco-editor.focused[data-uri^="untitled"]');
  await editor.waitFor();
  await workbench.type("0.125::a.\nquery(a).");
  await shows(editor, "= 0.125");

  const problems = workbench.statusItem("status.problems");
  const errors = async () => parseInt(await problems.innerText());
  const before = await errors();
  await workbench.type("\nb :- .");
  await eventually(async () => assert.equal(await errors(), before + 1));
  await workbench.run("View: Revert and Close Editor");
  await eventually(async () => assert.equal(await errors(), before));
});

test("the panel explains, highlights, recounts, writes and follows edits", async () => {
  const editor = await workbench.open("panel.pl");
  const { panel } = workbench;
  await editor.locator(".codelens-decoration a", { hasText: "Explain" }).click();
  await shows(panel.locator("header .answer"), "0.86");
  await panel.locator("svg .node.witness").first().waitFor();
  assert.equal(await panel.locator(".influence .bar").count(), 3);

  const witness = panel.locator(".witnesses summary", { hasText: "0.72" });
  await witness.hover();
  await eventually(async () =>
    assert.equal(
      await editor.locator('.view-overlays [class*="TextEditorDecorationType"]').count(),
      2,
    ),
  );
  await witness.getByText("edge(b,c)").click();
  await shows(workbench.statusItem("status.editor.selection"), "Ln 2,");

  await panel.getByRole("slider", { name: "edge(a, c)" }).fill("0.1");
  await shows(panel.locator("output:not(.pending)"), "0.748");
  await shows(editor, "= 0.86");
  await panel.getByRole("button", { name: "Write to file" }).click();
  await shows(editor, "0.1::edge(a, c).");
  await shows(editor, "= 0.748");
  await shows(panel.locator("header .answer"), "0.748");

  await editor.click();
  await workbench.press("Control+Home");
  await workbench.type("edge(b, c).\n");
  await shows(panel.locator("header .answer"), "0.91");
});

test("the panel handles evidence, disjunctions, instances and impossible atoms", async () => {
  const editor = await workbench.open("weather.pl");
  const { panel } = workbench;
  const lenses = editor.locator(".codelens-decoration a", { hasText: "Explain" });
  await lenses.last().click();
  await shows(panel.locator(".why-not"), "sky(snow)");

  await lenses.nth(1).click();
  await panel.locator(".instances").getByText("sky(rain)").click();
  await shows(panel.locator("header .answer"), "0.7941");
  await shows(panel.locator("header"), "0.3 without");
  await shows(panel.locator(".world"), "rule for wet");

  // The other head takes what is left.
  const field = (name) => panel.getByRole("spinbutton", { name });
  await field("sky(rain)").fill("0.5");
  await field("sky(rain)").press("Enter");
  await shows(panel.locator("output:not(.pending)"), "0.9");
  assert.equal(await field("sky(clear)").inputValue(), "0.5");
  await panel.getByRole("button", { name: "Reset" }).click();
  assert.equal(await field("sky(clear)").inputValue(), "0.7");
  await editor.click();
});

test("the panel follows the theme", async () => {
  const ink = () =>
    workbench.panel
      .locator("svg text")
      .first()
      .evaluate((text) => text.computedStyleMap().get("fill").toString());
  configure({ "workbench.colorTheme": "Dark Modern" });
  await eventually(async () => assert.equal(await ink(), "rgb(204, 204, 204)"));
  configure({ "workbench.colorTheme": "Light Modern" });
  await eventually(async () => assert.equal(await ink(), "rgb(59, 59, 59)"));
});

test("markup in a constant stays text", async () => {
  const editor = await workbench.open("markup.rkt");
  await shows(editor, "= 0.25");
  await shows(workbench.language, "Probalog");
  const constants = '"<img src=x onerror=alert(1)>", "*a*|b"';
  const hover = await workbench.hover(4, 4);
  await shows(hover, constants);
  assert.equal(await hover.locator("img").count(), 0);
  await workbench.press("Escape");

  const { panel } = workbench;
  await workbench.run("problens: Explain the Atom at the Cursor");
  await shows(panel.locator("h1"), constants);
  await shows(panel.locator(".witnesses"), constants);
  assert.match(await panel.locator(".picture svg").textContent(), /<img src=x/);
  assert.equal(await panel.locator("img").count(), 0);
  const policy = await panel
    .locator('meta[http-equiv="Content-Security-Policy"]')
    .getAttribute("content");
  assert.match(policy, /^default-src 'none'/);
  assert.doesNotMatch(policy, /unsafe/);
});

test("hints and the panel follow a loaded file that changes on disk", async () => {
  const editor = await workbench.open("loads.pl");
  await editor.locator(".codelens-decoration a", { hasText: "Explain" }).click();
  await shows(workbench.panel.locator("header .answer"), "0.3");
  workspace.write("weights.pl", "0.7::rain.\n");
  await shows(editor, "= 0.7");
  await shows(workbench.panel.locator("header .answer"), "0.7");
});

test("a workspace chooses the server only once it is trusted", async () => {
  assert.ok(!existsSync(workspace.pidFile));
  await workbench.run("Workspaces: Manage Workspace Trust");
  await workbench.page
    .getByRole("button", { name: /^Trust/ })
    .first()
    .click();
  await eventually(() => assert.ok(existsSync(workspace.pidFile)));
  await workbench.page.getByRole("button", { name: "Close Modal Editor" }).click();
});

test("numbers of older text never look current", async () => {
  const editor = await workbench.open("stale.pl");
  const { panel } = workbench;
  await shows(editor, "= 0.86");
  await editor.locator(".codelens-decoration a", { hasText: "Explain" }).click();
  await shows(workbench.answer, "0.86");
  await workspace.withServerPaused(async () => {
    await setThirdWeight("1");
    await lacks(editor, "= 0.86");
    await panel.getByText("Computing…").waitFor();
  });
  await shows(editor, "= 0.748");
  await shows(workbench.answer, "0.748");
});

test("the server restarts, and a missing one gets advice", async () => {
  const first = workspace.read(workspace.pidFile);
  await workbench.run("problens: Restart Server");
  await eventually(() => assert.notEqual(workspace.read(workspace.pidFile), first));
  await status("ready");

  configure({ "problens.server.path": "no-such-server" });
  await shows(
    workbench.page.locator(".notifications-toasts"),
    'There is no server at "no-such-server"',
  );
  await status("error");
  await shows(workbench.panel.locator("main"), "not running");
  for (const [file, advice] of [
    ["/bin/true", "is not the problens server"],
    [path.join(workspace.folder, "paths.pl"), "cannot be run"],
  ]) {
    configure({ "problens.server.path": file });
    await shows(workbench.page.locator(".notifications-toasts"), advice);
  }
  configure({ "problens.server.path": "" });
  await status("ready");
  await shows(workbench.panel.locator("header .answer"), "0.748");

  await workbench.run("problens: Show Log");
  await shows(workbench.page.locator(".output-view"), "Starting");
});
