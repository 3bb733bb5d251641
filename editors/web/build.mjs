// Builds the playground as a static site, and with --serve also serves it on this machine:
//   [PROBLENS_WASM=MODULE] node editors/web/build.mjs [--serve] [--port NUMBER] [--out FOLDER]
import { execFileSync, execSync } from "node:child_process";
import { copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";

import { notices } from "../notices.mjs";

const web = import.meta.dirname;
const editors = path.dirname(web);

const { values: options } = parseArgs({
  options: {
    serve: { type: "boolean", default: false },
    port: { type: "string", default: "8000" },
    out: { type: "string", default: path.join(web, "dist") },
  },
});
const outdir = path.resolve(options.out);

const module =
  process.env.PROBLENS_WASM ??
  execFileSync("bash", [path.join(web, "module")], { stdio: ["ignore", "pipe", "inherit"] })
    .toString()
    .trim();
if (!existsSync(path.join(editors, "node_modules", "@codemirror"))) {
  execSync("npm ci --ignore-scripts", { cwd: editors, stdio: "inherit" });
}

const { build, context } = await import("esbuild");
const source = path.join(web, "src");
const { metafile } = await build({
  absWorkingDir: source,
  entryPoints: [
    "main.ts",
    "panel.ts",
    "analysis/worker.ts",
    "style/page.css",
    "style/panel.css",
    "index.html",
    "panel.html",
    "icon.svg",
  ],
  entryNames: "[name]",
  outdir,
  bundle: true,
  minify: true,
  metafile: true,
  loader: {
    ".html": "copy",
    ".svg": "copy",
    ...Object.fromEntries([".problog", ".probalog", ".csv", ".bif"].map((it) => [it, "text"])),
  },
});
copyFileSync(module, path.join(outdir, "problens.wasm"));
const ours = readFileSync(path.join(editors, "..", "LICENSE"), "utf8");
const theirs = notices("problens-web", "wasm32-unknown-unknown", [metafile], source);
writeFileSync(path.join(outdir, "licences.txt"), `${ours}\n${theirs}`);

if (options.serve) {
  const host = "127.0.0.1";
  const server = await context({});
  const { port } = await server.serve({ host, port: Number(options.port), servedir: outdir });
  console.log(`The playground is at http://${host}:${port}/`);
}
