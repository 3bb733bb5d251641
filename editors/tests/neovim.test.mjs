// Runs each script in neovim/ in a headless Neovim, the newest and the oldest that we support.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";

import { editors, patience, Workspace } from "./support/workspace.mjs";

for (const neovim of ["nvim", "nvim-oldest"]) {
  for (const script of [
    "detection",
    "live",
    "explain",
    "what_if",
    "health",
    "loaded",
    "edits",
    "names",
    "tasks",
    "lazy",
  ]) {
    test(`${neovim}: ${script}`, (t) => {
      const workspace = new Workspace();
      t.after(() => workspace.remove());
      const scripts = path.join(editors, "tests", "neovim");
      // One script installs the plugin itself.
      const install =
        script === "lazy" ? "" : `lua vim.opt.runtimepath:append([[${editors}/neovim]])`;
      const { status, stderr } = spawnSync(
        neovim,
        ["--clean", "-n", "--cmd", install, "-l", path.join(scripts, `${script}.lua`)],
        {
          cwd: workspace.folder,
          env: { ...workspace.env, LUA_PATH: `${scripts}/?.lua;;` },
          encoding: "utf8",
          timeout: 2 * patience,
        },
      );
      assert.equal(status, 0, stderr);
    });
  }
}
