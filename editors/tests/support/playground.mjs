import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { gzipSync } from "node:zlib";

import { launchChromium } from "./chromium.mjs";
import { editors, eventually, patience } from "./workspace.mjs";

/** The playground as its one command builds and serves it, and a browser to visit it with. */
export class Site {
  folder = mkdtempSync(path.join(tmpdir(), "problens-web-"));
  #server;
  #browser;

  async start() {
    const command = [path.join(editors, "web", "build.mjs"), "--serve", "--port=0"];
    this.#server = spawn(process.execPath, [...command, `--out=${this.folder}`], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    for await (const line of createInterface(this.#server.stdout)) {
      this.address = /http:\S+/.exec(line)?.[0];
      if (this.address) break;
    }
    assert.ok(this.address, "the playground was not built");
    this.#browser = await launchChromium();
  }

  compressedBytes() {
    const files = readdirSync(this.folder).map((it) => readFileSync(path.join(this.folder, it)));
    return files.reduce((sum, file) => sum + gzipSync(file).length, 0);
  }

  async stop() {
    await this.#browser?.close();
    this.#server?.kill();
    rmSync(this.folder, { recursive: true, force: true });
  }

  /**
   * A new user's visit. It fails on any error in the page, and on any request to elsewhere.
   * The workers' clocks move by `tick` milliseconds at each look, unless that is "real", so a busy
   * machine reaches no time limit. A `script` runs before those of the page.
   */
  async visit(test, { fragment = "", tick = 0, script, ...screen } = {}) {
    const context = await this.#browser.newContext(screen);
    if (script) await context.addInitScript(script);
    if (tick !== "real") {
      const clock = `{ let now = 0; performance.now = () => (now += ${tick}); }`;
      const body = clock + readFileSync(path.join(this.folder, "worker.js"), "utf8");
      const contentType = "text/javascript";
      await context.route("**/worker.js", (route) => route.fulfill({ body, contentType }));
    }
    context.setDefaultTimeout(patience);
    const faults = [];
    context.on("weberror", (error) => faults.push(error.error().stack));
    context.on("console", (line) => line.type() === "error" && faults.push(line.text()));
    context.on("request", (request) => {
      if (!request.url().startsWith(this.address)) faults.push(request.url());
    });
    test.after(async () => {
      await context.close();
      assert.deepEqual(faults, []);
    });
    return Tab.open(context, this.address + fragment);
  }
}

export class Tab {
  static async open(context, address) {
    const page = await context.newPage();
    await page.goto(address);
    await page.locator("#tabs button").first().waitFor();
    return new Tab(page);
  }

  constructor(page) {
    this.page = page;
    this.keyboard = page.keyboard;
    this.editor = page.locator(".cm-content");
    this.panel = page.frameLocator("#explanation");
  }

  /** Another tab of the same browser. */
  another(address) {
    return Tab.open(this.page.context(), address);
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  /** Replaces the text that is shown, and leaves the cursor at its end. */
  async write(text) {
    await this.editor.focus();
    await this.keyboard.press("Control+a");
    await this.keyboard.insertText(text);
  }

  async choose(menu, item) {
    await this.button(menu).click();
    await this.page.getByRole("menuitem", { name: item }).click();
  }

  /** Drops files, given by their names with their texts or bytes, on the editor. */
  async drop(files) {
    const contents = Object.entries(files).map(([name, text]) => [name, [...Buffer.from(text)]]);
    const dataTransfer = await this.page.evaluateHandle((contents) => {
      const transfer = new DataTransfer();
      for (const [name, bytes] of contents)
        transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    }, contents);
    await this.editor.dispatchEvent("drop", { dataTransfer });
  }

  /** The name and the text of the file that is shown. */
  async download() {
    const started = this.page.waitForEvent("download");
    await this.choose("File", "Download");
    const file = await started;
    return [file.suggestedFilename(), readFileSync(await file.path(), "utf8")];
  }

  async share() {
    await this.button("Share").click();
    await this.page.locator("#sharing[open]").waitFor();
    const link = await this.page.locator("#link").inputValue();
    await this.keyboard.press("Escape");
    return link;
  }

  /** Waits until some part of the page has a text, or one that matches. */
  shows(part, expected) {
    const locator = typeof part === "string" ? this.page.locator(part) : part;
    return eventually(async () => {
      const text = (await locator.allTextContents()).join(" | ");
      (typeof expected === "string" ? assert.equal : assert.match)(text, expected);
    });
  }

  /** Waits for the answers to the text as it is now, such as `a 0.5, b 1`. */
  answers(expected) {
    return eventually(async () => {
      const rows = await this.page
        .locator('#results[aria-busy="false"] .rows li')
        .evaluateAll((rows) =>
          rows
            .map((it) => [it.firstChild, it.lastChild])
            .map((cells) => cells.map((it) => it.textContent).join(" ")),
        );
      assert.equal(rows.join(", "), expected);
    });
  }

  /** Waits for the browser's storage to have some work that matches. */
  isStored(expected) {
    const stored = () => this.page.evaluate(() => Object.values(localStorage).join());
    return eventually(async () => assert.match(await stored(), expected));
  }

  /** Waits for the editor to have a text, its hints aside. */
  holds(expected) {
    return eventually(async () => {
      const lines = await this.page.locator(".cm-line").evaluateAll((lines) =>
        lines.map((line) => {
          const copy = line.cloneNode(true);
          for (const hint of copy.querySelectorAll(".hint")) hint.remove();
          return copy.textContent;
        }),
      );
      (typeof expected === "string" ? assert.equal : assert.match)(lines.join("\n"), expected);
    });
  }
}
