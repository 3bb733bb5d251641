// The WebAssembly module behind `problens run|learn|decide|mpe|map --json FILE [EXAMPLES]...`, so
// that what checks the binary can check it too. It needs bundling, and PROBLENS_WASM.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";

import { instantiate } from "../web/src/analysis/module.ts";

const [command, program, ...examples] = process.argv.slice(2).filter((it) => it !== "--json");
const folder = path.dirname(program);
const changes = readdirSync(folder, { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile())
  .map((entry) => path.join(entry.parentPath, entry.name))
  .map((file) => [path.relative(folder, file), new TextDecoder().decode(readFileSync(file))]);

const module = await WebAssembly.compile(readFileSync(process.env.PROBLENS_WASM));
const serve = await instantiate(module, (json) => {
  const { progress, result, error, crash } = JSON.parse(json);
  if (progress) return;
  if (!result) throw new Error(error ?? crash);
  for (const it of result.diagnostics) it.line = it.location.range.start.line + 1;
  result.answers &&= result.answers.map(([atom, line, probability, exact]) => ({
    atom,
    line,
    probability,
    exact,
  }));
  console.log(JSON.stringify(result));
  process.exitCode = Number(result.diagnostics.some(({ severity }) => severity === "error"));
});
const kind = command === "run" ? "infer" : command;
const query = { kind, examples: examples.map((file) => path.relative(folder, file)) };
serve({ changes, timeout: 10, file: path.basename(program), query });
