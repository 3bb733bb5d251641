import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";

import { launchChromium } from "./chromium.mjs";
import { editors, eventually, patience, Workspace } from "./workspace.mjs";

const quietSettings = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "security.workspace.trust.startupPrompt": "never",
  "security.workspace.trust.banner": "never",
  "telemetry.telemetryLevel": "off",
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "chat.disableAIFeatures": true,
  "files.autoSave": "off",
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": { other: "off" },
};

/** A view that is still settling can take the focus away, and then the step is repeated. */
const focusPatience = 5000;

/** VS Code with the packaged extension: code-server on loopback, driven through Chromium. */
export class Workbench {
  workspace = new Workspace();
  #data = path.join(this.workspace.home, "code");
  #server;
  #browser;

  async start({
    settings = {},
    flags = [],
    screen = { viewport: { width: 1400, height: 900 } },
  } = {}) {
    this.workspace.write(
      path.join(this.#data, "User", "settings.json"),
      JSON.stringify({ ...quietSettings, ...settings }),
    );
    const address = await this.#serve(flags);
    this.#browser = await launchChromium();
    this.page = await this.#browser.newPage(screen);
    this.page.setDefaultTimeout(patience);
    await this.page.goto(`${address}?folder=${encodeURIComponent(this.workspace.folder)}`);
  }

  async stop() {
    await this.#browser?.close();
    if (this.#server?.exitCode === null) {
      process.kill(-this.#server.pid, "SIGKILL");
      await once(this.#server, "exit");
    }
    this.workspace.remove();
  }

  /** A file in the explorer. */
  file(name) {
    return this.page.locator(`.explorer-folders-view .monaco-list-row[aria-label^="${name}"]`);
  }

  async open(name) {
    const focused = this.page.locator(`.monaco-editor.focused[data-uri$="/${name}"]`);
    await eventually(async () => {
      await this.file(name).dblclick();
      await focused.waitFor({ timeout: focusPatience });
    });
    return this.editor(name);
  }

  editor(name) {
    return this.page.locator(`.monaco-editor[data-uri$="/${name}"]`);
  }

  async run(command) {
    await eventually(async () => {
      await this.page.keyboard.press("F1");
      await this.page
        .locator(".quick-input-box input")
        .fill(`>${command}`, { timeout: focusPatience });
    });
    await this.pick(command, ">");
  }

  /** Chooses `label` in the quick pick that is opening. */
  async pick(label, prefix = "") {
    await this.page.locator(".quick-input-box input").fill(prefix + label);
    await this.page
      .locator(".quick-input-list .monaco-list-row", { hasText: label })
      .first()
      .click();
  }

  async goTo(line, column) {
    await this.page.keyboard.press("Control+G");
    await this.page.locator(".quick-input-box input").fill(`:${line}:${column}`);
    await this.page
      .locator(".quick-input-list .monaco-list-row", { hasText: `line ${line}` })
      .first()
      .click();
    await shows(this.statusItem("status.editor.selection"), `Ln ${line}, Col ${column}`);
  }

  async hover(line, column) {
    await this.goTo(line, column);
    await this.run("Show or Focus Hover");
    return this.page.locator(".monaco-hover:not(.hidden)").first();
  }

  type(text) {
    return this.page.keyboard.insertText(text);
  }

  press(key) {
    return this.page.keyboard.press(key);
  }

  /** Types `text` over the character at this place. */
  async overtype(line, column, text) {
    await this.goTo(line, column);
    await this.press("Shift+ArrowRight");
    await this.type(text);
  }

  /** Opens the panel from the first code lens of `editor`, and waits for `answer`. */
  async explain(editor, answer) {
    await editor.locator(".codelens-decoration a", { hasText: "Explain" }).first().click();
    await shows(this.answer, answer);
  }

  /** Starts afresh: no editor is open, and the folder has only these files. */
  async useFiles(files) {
    const explorer = this.page.locator(".explorer-folders-view");
    await explorer.waitFor();
    const tabs = this.page.locator(".tabs-container .tab");
    for (let count = await tabs.count(); count > 0; count -= 1) {
      await tabs.first().click();
      await this.run("View: Revert and Close Editor");
      await eventually(async () => assert.equal(await tabs.count(), count - 1));
    }
    this.workspace.empty();
    for (const [name, text] of Object.entries(files)) this.workspace.write(name, text);
    await explorer.hover();
    await this.page.getByRole("button", { name: "Refresh Explorer" }).click();
  }

  get language() {
    return this.statusItem("status.editor.mode");
  }

  /** The panel's answer, while it does not look stale. */
  get answer() {
    return this.panel.locator("body:not(.stale) header .answer");
  }

  statusItem(id) {
    return this.page.locator(`[id="${id}"]`);
  }

  get panel() {
    return this.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  async #serve(flags) {
    const { home } = this.workspace;
    const options = { env: { ...this.workspace.env, EXTENSIONS_GALLERY: "{}" }, stdio: "pipe" };
    const vsix = path.join(home, "problens.vsix");
    const folders = [
      "--user-data-dir",
      this.#data,
      "--extensions-dir",
      path.join(home, "extensions"),
    ];
    // In the real home folder, where cargo finds the crates.
    const packager = path.join(editors, "vscode", "package.mjs");
    execFileSync("node", [packager, "--out", vsix], { stdio: "pipe" });
    execFileSync("code-server", [...folders, "--install-extension", vsix], options);

    const disabled = ["telemetry", "update-check", "getting-started-override", "proxy"].map(
      (name) => `--disable-${name}`,
    );
    const parameters = [
      ...folders,
      "--bind-addr",
      "127.0.0.1:0",
      "--auth",
      "none",
      ...disabled,
      ...flags,
    ];
    this.#server = spawn("code-server", parameters, { ...options, detached: true });
    // It has a process group of its own, which an interrupt would not reach.
    for (const signal of ["SIGINT", "SIGTERM"]) {
      process.once(signal, () => this.stop().finally(() => process.exit(1)));
    }
    let log = "";
    for (const stream of [this.#server.stdout, this.#server.stderr]) {
      stream.on("data", (chunk) => (log += chunk));
    }
    return eventually(() => log.match(/http:\/\/127\.0\.0\.1:\d+\//)?.[0] ?? assert.fail(log));
  }
}

/** The editor draws spaces as non-breaking ones. */
async function textOf(locator) {
  return (await locator.allInnerTexts()).join("\n").replaceAll("\u00a0", " ");
}

export function shows(locator, expected) {
  return eventually(async () => {
    const text = await textOf(locator);
    assert.ok(text.includes(expected), `expected "${expected}" in:\n${text}`);
  });
}

export function lacks(locator, unwanted) {
  return eventually(async () => {
    const text = await textOf(locator);
    assert.ok(!text.includes(unwanted), `did not expect "${unwanted}" in:\n${text}`);
  });
}
