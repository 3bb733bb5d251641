// What Neovim and Helix really draw.
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { hint, Terminal, witness } from "./support/terminal.mjs";
import { editors } from "./support/workspace.mjs";

/** Links the plugin from a clone with a release build, which it must find without PATH. */
function installAsDocumented({ home, launcher, env }) {
  const plugin = path.join(home, "clone", "editors", "neovim");
  const packages = path.join(env.XDG_CONFIG_HOME, "nvim", "pack", "local", "start");
  cpSync(path.join(editors, "neovim"), plugin, { recursive: true });
  cpSync(launcher, path.join(home, "clone", "target", "release", "problens"));
  mkdirSync(packages, { recursive: true });
  symlinkSync(plugin, path.join(packages, "problens"));
}

for (const neovim of ["nvim", "nvim-oldest"]) {
  test(`${neovim} draws hints, hovers and explanations, and wipes stale numbers`, async (t) => {
    const terminal = new Terminal();
    const { workspace } = terminal;
    installAsDocumented(workspace);
    terminal.start(t, neovim, "-n", "--cmd", "let $PATH = '/usr/bin:/bin'", "paths.pl");
    await terminal.shows(hint("0.86"));

    terminal.press("6G", "fp", "K");
    await terminal.shows(witness);
    terminal.press("gg");
    await terminal.lacks(witness);

    terminal.press(
      ":lua vim.lsp.get_clients()[1]:notify('workspace/didChangeConfiguration', { settings = { problens = { hints = { queries = false } } } })",
      "Enter",
    );
    await terminal.lacks(hint("0.86"));
    terminal.press(
      ":lua vim.lsp.get_clients()[1]:notify('workspace/didChangeConfiguration', { settings = { problens = { digits = 4 } } })",
      "Enter",
    );
    await terminal.shows(hint("0.86"));

    terminal.press(":ProblensExplain path(a,c)", "Enter");
    await terminal.shows(/0\.72/);
    await workspace.withServerPaused(async () => {
      terminal.press("C-w", "p", "3G", "0ll", "r1");
      await terminal.lacks(hint("0.86"));
      await terminal.shows(/computing…/);
    });
    await terminal.shows(hint("0.748"));
    await terminal.lacks(/computing…|0\.86/);
  });
}

test("Helix draws hints, hovers and diagnostics", async (t) => {
  const terminal = new Terminal();
  const { workspace } = terminal;
  cpSync(path.join(editors, "helix"), path.join(workspace.env.XDG_CONFIG_HOME, "helix"), {
    recursive: true,
  });
  workspace.write("paths.problog", workspace.read("paths.pl"));
  terminal.start(t, "hx", "paths.problog");
  await terminal.shows(hint("0.86"));

  terminal.press("3gg", "ll", "r1");
  await terminal.shows(hint("0.748"));
  terminal.press("6gg", "fp", "Space", "k");
  await terminal.shows(witness);
  terminal.press("gl", "o", "evidence(edge(a, b)). evidence(edge(a, b), false).");
  await terminal.shows(/● 2/);
});
