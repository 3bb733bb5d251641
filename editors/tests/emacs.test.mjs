import path from "node:path";
import { test } from "node:test";

import { hint, Terminal, witness } from "./support/terminal.mjs";
import { editors } from "./support/workspace.mjs";

test("Emacs draws hints, hovers and diagnostics", async (t) => {
  const terminal = new Terminal();
  const { workspace } = terminal;
  // Eglot in Emacs 30 drops the diagnostics of a path with accents, whatever the server.
  const model = path.join(workspace.home, "my models", "paths.problog");
  workspace.write(model, workspace.read("paths.pl"));
  start(terminal, t, model);
  await terminal.shows(hint("0.86"));

  terminal.press("C-n", "C-n", "C-f", "C-f", "C-d", "1");
  await terminal.shows(hint("0.748"));
  terminal.press("M->", "C-p", "M-f", "C-f", "C-f");
  await terminal.shows(/^path\(a, ?c\) +0\.748/m);
  terminal.press("C-h", ".");
  await terminal.shows(witness);
  terminal.press("M->", "evidence(edge(a, b)).");
  await terminal.shows(hint("0.82"));
  terminal.press("Enter", "evidence(edge(a, b), false).");
  // Both of the observations that clash are marked.
  await terminal.shows(/Flymake\[2 0\]/);
});

test("Emacs renews the hints after an edit out of sight", async (t) => {
  const terminal = new Terminal();
  const model = path.join(terminal.workspace.home, "long.problog");
  terminal.workspace.write(model, terminal.workspace.read("paths.pl") + "%\n".repeat(1000));
  start(terminal, t, model);
  await terminal.shows(hint("0.86"));

  const edit = '(save-excursion (goto-char (point-max)) (insert "evidence(edge(a, c), false)."))';
  terminal.press("M-:", edit, "Enter");
  await terminal.shows(hint("0.72"));
});

/**
 * @param {Terminal} terminal
 * @param {import("node:test").TestContext} t
 * @param {string} model
 */
function start(terminal, t, model) {
  terminal.start(t, "emacs", "-nw", "-Q", "-l", path.join(editors, "emacs", "problens.el"), model);
}
