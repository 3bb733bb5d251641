import {
  chmodSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout } from "node:timers/promises";

export const editors = path.resolve(import.meta.dirname, "../..");

/** The longest wait for anything. A loaded machine can take a minute to start an editor. */
export const patience = Number(process.env.PROBLENS_PATIENCE ?? 120) * 1000;

/** A copy of the fixtures in an awkwardly named folder, and a home for the editor's own files. */
export class Workspace {
  home = mkdtempSync(path.join(tmpdir(), "problens-"));
  folder = path.join(this.home, "my [modèles] (1)");
  /** Runs the server under test, and notes its process id. */
  launcher = path.join(this.home, "bin", "problens");
  pidFile = path.join(this.home, "pid");
  env = {
    ...process.env,
    PATH: `${path.dirname(this.launcher)}${path.delimiter}${process.env.PATH}`,
    LC_ALL: "C.UTF-8",
    HOME: this.home,
    ...Object.fromEntries(
      ["CONFIG", "DATA", "STATE", "CACHE"].map((kind) => [
        `XDG_${kind}_HOME`,
        path.join(this.home, kind.toLowerCase()),
      ]),
    ),
    PROBLENS_PID_FILE: this.pidFile,
  };

  constructor() {
    cpSync(path.join(editors, "tests", "fixtures"), this.folder, { recursive: true });
    this.write(
      this.launcher,
      '#!/bin/sh\necho $$ >"$PROBLENS_PID_FILE"\nexec "$PROBLENS_SERVER" "$@"\n',
    );
    chmodSync(this.launcher, 0o755);
  }

  write(name, text) {
    const file = path.resolve(this.folder, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, text);
  }

  read(name) {
    return readFileSync(path.resolve(this.folder, name), "utf8");
  }

  empty() {
    for (const name of readdirSync(this.folder))
      rmSync(path.join(this.folder, name), { recursive: true });
  }

  /** Runs `action` while the server answers nothing, as in a long computation. */
  async withServerPaused(action) {
    const pid = Number(this.read(this.pidFile));
    process.kill(pid, "SIGSTOP");
    try {
      await action();
    } finally {
      process.kill(pid, "SIGCONT");
    }
  }

  remove() {
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** Repeats `assertion` until it stops throwing, and returns its result. */
export async function eventually(assertion) {
  const deadline = Date.now() + patience;
  for (;;) {
    try {
      return await assertion();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await setTimeout(100);
    }
  }
}
