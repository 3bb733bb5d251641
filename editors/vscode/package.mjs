// Builds the extension with the server inside:
//   node package.mjs [--server BINARY] [--target PLATFORM] [--out FILE.vsix]
import { execFileSync, execSync } from "node:child_process";
import { chmodSync, copyFileSync, existsSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";

import { notices } from "../notices.mjs";

const extension = import.meta.dirname;
const editors = path.dirname(extension);
const repository = path.dirname(editors);
const dist = path.join(extension, "dist");

const { values: options } = parseArgs({
  options: {
    server: { type: "string", default: process.env.PROBLENS_SERVER ?? "" },
    target: { type: "string", default: `${process.platform}-${process.arch}` },
    out: { type: "string", default: path.join(extension, "problens.vsix") },
  },
});

if (!existsSync(path.join(editors, "node_modules"))) {
  execSync("npm ci --ignore-scripts", { cwd: editors, stdio: "inherit" });
}
rmSync(dist, { recursive: true, force: true });
const bundles = await bundle();
addServer(options.server || buildServer());
copyFileSync(path.join(repository, "LICENSE"), path.join(extension, "LICENSE"));
writeFileSync(
  path.join(dist, "LICENSE-THIRD-PARTY"),
  notices("problens", rustTarget(), bundles, extension),
);

const { createVSIX } = await import("@vscode/vsce");
await createVSIX({
  cwd: extension,
  packagePath: path.resolve(options.out),
  target: options.target,
  dependencies: false,
  allowMissingRepository: true,
});

/** @returns {Promise<import("esbuild").Metafile[]>} */
async function bundle() {
  const { build } = await import("esbuild");
  const common = { absWorkingDir: extension, outdir: dist, bundle: true, minify: true };
  const main = await build({
    ...common,
    metafile: true,
    entryPoints: ["src/extension.ts"],
    platform: "node",
    external: ["vscode"],
  });
  const panel = await build({
    ...common,
    metafile: true,
    entryPoints: { panel: "src/webview/main.ts" },
  });
  return [main.metafile, panel.metafile];
}

/** @returns {string} Rust's name for the platform, which decides the crates in the server. */
function rustTarget() {
  const [system = "", processor] = options.target.split("-");
  /** @type {Record<string, string>} */
  const systems = { win32: "pc-windows-msvc", darwin: "apple-darwin" };
  return `${processor === "arm64" ? "aarch64" : "x86_64"}-${systems[system] ?? "unknown-linux-gnu"}`;
}

/** @param {string} binary */
function addServer(binary) {
  const bundled = path.join(dist, options.target.startsWith("win32") ? "problens.exe" : "problens");
  copyFileSync(binary, bundled);
  chmodSync(bundled, 0o755);
}

/** @returns {string} The path of a release build for this machine. */
function buildServer() {
  const target = path.resolve(process.env.CARGO_TARGET_DIR ?? path.join(repository, "target"));
  const command = ["build", "--release", "--locked", "-p", "problens", "--target-dir", target];
  execFileSync("cargo", command, { cwd: repository, stdio: "inherit" });
  return path.join(target, "release", process.platform === "win32" ? "problens.exe" : "problens");
}
