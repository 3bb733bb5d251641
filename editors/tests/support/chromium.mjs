import { execFileSync } from "node:child_process";

import { chromium } from "playwright-core";

import { patience } from "./workspace.mjs";

export function launchChromium() {
  return chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    // Chromium refuses to start its sandbox as root.
    chromiumSandbox: process.getuid() !== 0,
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
    timeout: patience,
  });
}
