// The parts of the VS Code extension that need no editor: detection and highlighting.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { test } from "node:test";

import { transformSync } from "esbuild";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

import { editors } from "./support/workspace.mjs";

const read = (file) => readFileSync(path.join(editors, file), "utf8");

test("only our content is claimed", async () => {
  const { code } = transformSync(read("vscode/src/dialect.ts"), { loader: "ts" });
  const { isProblog, isProbalog } = await import(
    `data:text/javascript,${encodeURIComponent(code)}`
  );
  const long = ["problog", "a.pl", `${"edge(a, b).\n".repeat(5000)}query(edge(a, b)).`];

  for (const [dialect, name, text] of [
    ...JSON.parse(read("tests/fixtures/detection.json")),
    long,
  ]) {
    const lines = text.split("\n");
    const document = { lineCount: lines.length, lineAt: (index) => ({ text: lines[index] }) };
    assert.equal((name.endsWith(".pl") ? isProblog : isProbalog)(document), dialect !== null, text);
  }
});

await oniguruma.loadWASM(
  readFileSync(createRequire(import.meta.url).resolve("vscode-oniguruma/release/onig.wasm")),
);
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async (scope) =>
    JSON.parse(read(`vscode/languages/${scope.split(".")[1]}.tmLanguage.json`)),
});

async function assertScopes(dialect, line, expected) {
  const { tokens } = (await registry.loadGrammar(`source.${dialect}`)).tokenizeLine(line, null);
  for (const [text, scope] of Object.entries(expected)) {
    const start = line.indexOf(text);
    const token = tokens.find(
      ({ startIndex, endIndex }) => startIndex <= start && start + text.length <= endIndex,
    );
    assert.match(token?.scopes.at(-1) ?? "split", new RegExp(`^${scope}`), text);
  }
}

test("ProbLog is highlighted", () =>
  assertScopes("problog", String.raw`1e-3::été(Day, x2, 'it\'s 5%') :- \+ dry. query(a). % Why`, {
    "1e-3": "constant.numeric",
    été: "entity.name.function",
    Day: "variable",
    x2: "constant.other",
    "5%": "string",
    "\\+": "keyword",
    query: "keyword",
    "% Why": "comment",
  }));

test("Probalog is highlighted", () =>
  assertScopes("probalog", String.raw`Été("C:\", day) :: 0.5. ! ~Dry(). % Why`, {
    Été: "entity.name.function",
    '"C:\\"': "string",
    day: "variable",
    0.5: "constant.numeric",
    "~": "keyword",
    "% Why": "comment",
  }));
