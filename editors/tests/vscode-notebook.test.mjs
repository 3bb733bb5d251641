// In VS Code: models in the cells of a notebook, with no kernel.
import { after, before, test } from "node:test";

import { lacks, shows, Workbench } from "./support/workbench.mjs";
import { eventually } from "./support/workspace.mjs";

const workbench = new Workbench();
const { workspace } = workbench;

const cell = (text, metadata = {}) => ({
  cell_type: "code",
  source: text,
  metadata,
  outputs: [],
  execution_count: null,
});
const notebook = {
  nbformat: 4,
  nbformat_minor: 4,
  metadata: { language_info: { name: "python" } },
  cells: [
    cell("%%problog\n:- consult(weights).\nwet :- rain.\nquery(wet)."),
    cell("0.25::coin.\nquery(coin).", { vscode: { languageId: "problog" } }),
    cell("print('plain Python')"),
  ],
};
const openingPatience = 20_000;
const cells = () => workbench.page.locator('.monaco-editor[data-uri^="vscode-notebook-cell:"]');
const editorWith = (text) => cells().filter({ hasText: text });

async function typeAtTheEnd(editor, text) {
  await editor.locator(".view-line").first().click();
  await workbench.press("Control+End");
  await workbench.type(text);
}

before(async () => {
  workspace.write("weights.pl", "0.3::rain.\n");
  workspace.write("models.ipynb", JSON.stringify(notebook));
  await workbench.start({
    settings: { "problens.server.path": workspace.launcher },
    flags: ["--disable-workspace-trust"],
  });
  // Until VS Code has loaded its own extensions, it opens a notebook as text.
  await workbench.file("models.ipynb").waitFor();
  await eventually(async () => {
    await workbench.run("View: Close All Editors");
    await workbench.file("models.ipynb").dblclick();
    await cells().first().waitFor({ timeout: openingPatience });
  });
});
after(() => workbench.stop());

test("a magic cell loads the files beside its notebook, and follows typing", async () => {
  const editor = editorWith("wet");
  await shows(editor, "= 0.3");
  await typeAtTheEnd(editor, "\n0.5::wet.");
  await shows(editor, "= 0.65");
  await workbench.type("\n1.5::wet.");
  await editor.locator(".squiggly-error").first().waitFor();
});

test("a cell in the language itself is a model of its own", async () => {
  await shows(editorWith("coin"), "= 0.25");
});

test("a Python cell is a model only while it starts with the magic", async () => {
  await editorWith("plain").locator(".view-line").first().click();
  await workbench.press("Control+A");
  await workbench.type("%%problog\n0.125::plain.\nquery(plain).");
  await shows(editorWith("plain"), "= 0.125");
  await workbench.press("Control+Home");
  await workbench.type("#");
  await lacks(editorWith("plain"), "= 0.125");
});
