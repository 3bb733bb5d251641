/* global document, DataTransfer, ClipboardEvent, setInterval, clearInterval -- For the page. */
// In VS Code: the files that a model loads, and edits across them. Each test brings its own files.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { lacks, shows, Workbench } from "./support/workbench.mjs";
import { eventually } from "./support/workspace.mjs";

const workbench = new Workbench();
const { workspace } = workbench;
const main = ":- consult(rules).\n0.3::rain.\nquery(wet).\n";

before(() =>
  workbench.start({
    settings: {
      "problens.server.path": workspace.launcher,
      "problens.timeout": 3600,
      "diffEditor.useInlineViewWhenSpaceIsLimited": false,
    },
  }),
);
after(() => workbench.stop());

async function typeFirstLine(name, line) {
  const editor = await workbench.open(name);
  await workbench.press("Control+Home");
  await workbench.type(`${line}\n`);
  await shows(editor, line);
}

async function renameQuery(name) {
  await workbench.goTo(3, 8);
  await workbench.press("F2");
  await workbench.page.locator(".rename-input:visible").fill(name);
  await workbench.press("Enter");
}

const holds = (name, text) => eventually(() => assert.equal(workspace.read(name), text));

test("a rename follows a consulted file that is unsaved, switched back or closed", async () => {
  await workbench.useFiles({ "main.pl": main, "rules.pl": "wet :- rain.\n" });
  await typeFirstLine("rules.pl", "% Unsaved.");
  await shows(workbench.language, "Perl");
  await shows(await workbench.open("main.pl"), "= 0.3");
  await renameQuery("damp");
  await holds("rules.pl", "% Unsaved.\ndamp :- rain.\n");

  await workbench.open("rules.pl");
  await shows(workbench.language, "ProbLog");
  await workbench.language.click();
  await workbench.pick("Perl");
  await typeFirstLine("rules.pl", "0.5::damp.");
  await shows(await workbench.open("main.pl"), "= 0.65");
  await renameQuery("moist");
  await holds("rules.pl", "0.5::moist.\n% Unsaved.\nmoist :- rain.\n");

  await typeFirstLine("rules.pl", "moist.");
  await shows(workbench.language, "Perl");
  await workbench.run("View: Revert and Close Editor");
  await shows(await workbench.open("main.pl"), "= 0.65");
  await renameQuery("wet");
  await holds("rules.pl", "0.5::wet.\n% Unsaved.\nwet :- rain.\n");
});

test("a rename is refused if a file that the server read from disk has unsaved text", async () => {
  const files = {
    "model.pl": main,
    "rules.pl": "wet :- rain.\n",
    "other.pl": ":- consult(rules).\nslippery :- wet.\n",
  };
  await workbench.useFiles(files);
  await typeFirstLine("other.pl", "% Unsaved.");
  await shows(await workbench.open("model.pl"), "= 0.3");
  await renameQuery("damp");
  await shows(workbench.page.locator(".notifications-toasts"), "Nothing was edited: other.pl");
  for (const [name, text] of Object.entries(files)) assert.equal(workspace.read(name), text);
  await shows(await workbench.open("other.pl"), "slippery :- wet.");
  await workbench.run("Notifications: Clear All Notifications");
});

test("a consulted file opened after its model is claimed, and Write to file follows it", async () => {
  await workbench.useFiles({
    "asks.pl": ":- consult(first).\nquery(wet).\n",
    "first.pl": ":- consult(weights).\nwet :- rain.\n",
    "weights.pl": "0.3::rain.\n",
  });
  await shows(await workbench.open("asks.pl"), "= 0.3");
  await workbench.open("first.pl");
  await shows(workbench.language, "ProbLog");
  await workbench.open("weights.pl");
  await shows(workbench.language, "ProbLog");
  await workbench.language.click();
  await workbench.pick("Perl");
  await typeFirstLine("weights.pl", "% Unsaved.");

  const editor = await workbench.open("asks.pl");
  await workbench.explain(editor, "0.3");
  await workbench.panel.getByRole("slider").fill("0.6");
  await workbench.panel.getByRole("button", { name: "Write to file" }).click();
  await shows(editor, "= 0.6");
  await editor.click();
  await shows(await workbench.open("weights.pl"), "% Unsaved.\n0.6::rain.");
});

test("a quick fix applies", async () => {
  await workbench.useFiles({ "typo.pl": "0.5::sunny.\nquery(sunni).\n" });
  const editor = await workbench.open("typo.pl");
  await editor.locator('[class*="squiggly-"]').first().waitFor();
  await workbench.goTo(2, 8);
  await workbench.press("Control+.");
  await shows(workbench.page.locator(".action-widget"), "sunny");
  await workbench.press("Enter");
  await shows(editor, "query(sunny).");
});

for (const name of ["rows.csv", "rows.tsv", "rows.data"]) {
  test(`the table ${name} is followed on disk and in its buffer`, async () => {
    const rows = (weight) =>
      `name,weight\na,${weight}\n`.replaceAll(",", name === "rows.tsv" ? "\t" : ",");
    const model = `:- csv_load('${name}', row).\nP::on(X) :- row(X, P).\nquery(on(a)).\n`;
    await workbench.useFiles({ "table.pl": model, [name]: rows(0.1) });
    const editor = await workbench.open("table.pl");
    await shows(editor, "= 0.1");
    workspace.write(name, rows(0.2));
    await shows(editor, "= 0.2");
    await workbench.open(name);
    for (const key of ["Control+End", "ArrowLeft", "Backspace", "7"]) await workbench.press(key);
    await shows(await workbench.open("table.pl"), "= 0.7");
    await workbench.open(name);
    await workbench.run("View: Revert and Close Editor");
    await shows(editor, "= 0.2");
  });
}

test("a hint goes at once when a loaded file makes its model slow", async () => {
  await workbench.useFiles({ "slow.pl": main, "rules.pl": "wet :- rain.\n" });
  const editor = await workbench.open("slow.pl");
  await shows(editor, "= 0.3");
  workspace.write("rules.pl", "wet :- between(1, 100000, X), between(1, 100000, Y), X + Y < 0.\n");
  await lacks(editor, "= 0.3");
  workspace.write("rules.pl", "0.5::wet.\n");
  await shows(editor, "= 0.5");
});

test("the old hint does not outlast steady typing", async () => {
  await workbench.useFiles({ "typed.pl": "0.3::rain.\nquery(rain).\n% " });
  const editor = await workbench.open("typed.pl");
  await shows(editor, "= 0.3");
  await workbench.press("Control+End");
  // The page types by itself, since the test's own keys would come with pauses.
  const typing = await workbench.page.evaluateHandle(() => {
    const input = document.activeElement;
    const type = (text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    };
    type("\n0.5::rain.\n% ");
    return setInterval(() => type("x"), 10);
  });
  try {
    await shows(editor, "xxxxx");
    await lacks(editor, "= 0.3");
  } finally {
    await typing.evaluate((timer) => clearInterval(timer));
  }
  await workbench.press("Control+Home");
  await shows(editor, "= 0.65");
});

test("a shebang says whose file it is", async () => {
  await workbench.useFiles({
    "script.pl": "#!/usr/bin/perl\nprint <<END;\n0.5::heads.\nEND\n",
    runnable: "#!/usr/bin/env problog\n",
    "certain.pl": "#!/usr/bin/env problog\n",
  });
  await workbench.open("script.pl");
  for (const name of ["runnable", "certain.pl"]) {
    await workbench.open(name);
    await shows(workbench.language, "ProbLog");
  }
  await workbench.open("script.pl");
  await shows(workbench.language, "Perl");
});

test("the old side of a diff is not said to be computing", async () => {
  await workbench.useFiles({ "diff.problog": "0.3::rain.\nquery(rain).\n" });
  await typeFirstLine("diff.problog", "0.5::rain.");
  const status = workbench.page.locator('.statusbar-item[aria-label^="problens: "]');
  await workbench.run("File: Compare Active File with Saved");
  const side = (name) => workbench.page.locator(`.monaco-diff-editor .${name} .view-lines`).last();
  await shows(side("modified"), "= 0.65");
  await side("modified").click();
  await status.waitFor();
  await side("original").click();
  await status.waitFor({ state: "hidden" });
  await shows(workbench.language, "ProbLog");
});
