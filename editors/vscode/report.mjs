// Bundles the panel's code into the page of `explain --format html`, which the server embeds.
//   node report.mjs [--check]
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";

import { buildSync } from "esbuild";

const target = path.join(import.meta.dirname, "../../server/src/cli/explain/page.html");
const { values: options } = parseArgs({ options: { check: { type: "boolean" } } });

const script = bundle("src/webview/report.ts");
const style = bundle("media/report.css");
const policy = `default-src 'none'; script-src ${hash(script)}; style-src ${hash(style)}; base-uri 'none'`;
const page = `<!DOCTYPE html>
<!-- Made by editors/vscode/report.mjs in problens. -->
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>Explanation</title>
<style>${style}</style>
</head>
<body>
<script id="report" type="application/json">{{report}}</script>
<noscript><pre>{{text}}</pre></noscript>
<script>${script}</script>
</body>
</html>
`;

if (!options.check) {
  writeFileSync(target, page);
} else if (readFileSync(target, "utf8") !== page) {
  console.error(
    "The page of `explain --format html` is out of date. Run: node editors/vscode/report.mjs",
  );
  process.exitCode = 1;
}

/** @param {string} entry */
function bundle(entry) {
  const settings = { absWorkingDir: import.meta.dirname, bundle: true, minify: true };
  const { outputFiles } = buildSync({ ...settings, entryPoints: [entry], write: false });
  return outputFiles.map(({ text }) => text.trim()).join("");
}

/** @param {string} text */
function hash(text) {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}
