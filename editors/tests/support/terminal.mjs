import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";

import { eventually, Workspace } from "./workspace.mjs";

/** How the query of paths.pl and its likeliest witness look on a screen. */
export const hint = (number) => new RegExp(String.raw`query\(path\(a, c\)\)\. *= ${number}\b`);
export const witness = /0\.72.*edge\(a, ?b\).*edge\(b, ?c\)/;

/** An editor in a tmux server of its own, both of which end with the test. */
export class Terminal {
  workspace = new Workspace();

  start(test, ...command) {
    this.#tmux("-f", "/dev/null", "new-session", "-d", "-x", "150", "-y", "45", ...command);
    test.after(() => {
      this.#tmux("kill-server");
      // The editor may still be saving its state.
      return eventually(() => this.workspace.remove());
    });
  }

  press(...keys) {
    this.#tmux("send-keys", ...keys);
  }

  async shows(pattern) {
    await eventually(() =>
      assert.ok(pattern.test(this.screen()), `expected ${pattern} in:\n${this.screen()}`),
    );
  }

  async lacks(pattern) {
    await eventually(() =>
      assert.ok(!pattern.test(this.screen()), `did not expect ${pattern} in:\n${this.screen()}`),
    );
  }

  screen() {
    return this.#tmux("capture-pane", "-p");
  }

  #tmux(...parameters) {
    const { home, folder, env } = this.workspace;
    return execFileSync("tmux", ["-u", "-S", path.join(home, "tmux"), ...parameters], {
      cwd: folder,
      env,
      encoding: "utf8",
    });
  }
}
