// The licences of other people's code in what we ship, as one text. For a crate by itself:
//   node notices.mjs CRATE RUST_TARGET > FILE
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, realpathSync } from "node:fs";
import path from "node:path";

/** @typedef {{name: string, version: string, license: string, authors: string[], folder: string}} Package */

/**
 * @param {string} crate One of ours, which is built for `target`.
 * @param {string} target
 * @param {import("esbuild").Metafile[]} bundles Their inputs are relative to `folder`.
 * @returns {string}
 */
export function notices(crate, target, bundles = [], folder = ".") {
  const known = allCrates();
  /** @type {Map<string, string[]>} */
  const users = new Map();
  /** @type {(user: string, texts: string[]) => void} */
  const add = (user, texts) => {
    for (const text of new Set(texts)) users.set(text, [...(users.get(text) ?? []), user]);
  };

  // Not every Rust is installed with its licences, so their terms come from elsewhere.
  const ours = read(path.join(import.meta.dirname, "..", "LICENSE"));
  const mit = ours.slice(ours.indexOf("Permission"));
  const unicode = known.find((it) => it.name === "unicode-ident");
  if (!unicode) throw new Error("No crate has the text of the Unicode licence.");
  add("Rust's standard library (MIT AND Unicode-3.0), copyright The Rust Project Developers", [
    mit,
    read(path.join(unicode.folder, "LICENSE-UNICODE")),
  ]);
  for (const it of [...linked(known, crate, target), ...nodeModules(bundles, folder)]) {
    const [title, texts] = [`${it.name} ${it.version} (${it.license})`, licenceTexts(it.folder)];
    // Some are published with only the name of their licence.
    const offersMit = it.license?.split(/ OR |\//).includes("MIT");
    if (texts.length > 0) add(title, texts);
    else if (offersMit) add(`${title}, copyright ${it.authors.join(", ") || "its authors"}`, [mit]);
    else throw new Error(`${title} comes without the text of its licence.`);
  }
  const sections = [...users].map(([text, titles]) => `${titles.join("\n")}\n\n${text}\n`);
  return ["problens includes the following software.\n", ...sections].join(
    `\n${"=".repeat(80)}\n\n`,
  );
}

/** @returns {Package[]} Other people's crates in the lock file, for any platform. */
function allCrates() {
  /** @type {{packages: (Package & {source: string | null, manifest_path: string})[]}} */
  const { packages } = JSON.parse(cargo("metadata", "--format-version=1"));
  return packages
    .filter((it) => it.source)
    .map((it) => ({ ...it, folder: path.dirname(it.manifest_path) }));
}

/**
 * Those that are linked into `crate`, which leaves out macros and what only builds or tests.
 * @param {Package[]} known
 * @param {string} crate
 * @param {string} target
 * @returns {Package[]}
 */
function linked(known, crate, target) {
  const tree = ["--edges=normal,no-proc-macro", "--prefix=none", `--target=${target}`];
  const lines = cargo("tree", `--package=${crate}`, ...tree).split("\n");
  const names = new Set(lines.map((line) => line.trim().split(" ", 2).join(" ")));
  return known.filter((it) => names.has(`${it.name} v${it.version}`));
}

/**
 * @param {import("esbuild").Metafile[]} bundles
 * @param {string} base
 * @returns {Package[]}
 */
function nodeModules(bundles, base) {
  const inputs = bundles.flatMap((it) => Object.keys(it.inputs));
  const folders = inputs.flatMap((it) => it.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
  return [...new Set(folders)].sort().map((relative) => {
    const folder = path.resolve(base, relative);
    const { name, version, license, author } = JSON.parse(read(path.join(folder, "package.json")));
    return { name, version, license, authors: author ? [author.name ?? author] : [], folder };
  });
}

/**
 * Also those further down, as of the C library that a crate carries.
 * @param {string} folder
 * @returns {string[]}
 */
function licenceTexts(folder) {
  const isLicence = /^(licen[cs]e|copying|copyright|notice|third-?party)(?!.*\.(rs|[cm]?[jt]s)$)/i;
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const inner = path.join(folder, entry.name);
    if (entry.isDirectory()) return entry.name === "node_modules" ? [] : licenceTexts(inner);
    return isLicence.test(entry.name) ? [read(inner)] : [];
  });
}

/**
 * @param {string} file
 * @returns {string}
 */
function read(file) {
  return readFileSync(file, "utf8").replaceAll("\r\n", "\n").trim();
}

/**
 * @param {string[]} words
 * @returns {string}
 */
function cargo(...words) {
  const options = { cwd: import.meta.dirname, maxBuffer: Infinity };
  return execFileSync("cargo", [...words, "--locked"], options).toString();
}

const [, script, crate, target] = process.argv;
if (script && realpathSync(script) === import.meta.filename) {
  if (!crate || !target) throw new Error("Usage: node notices.mjs CRATE RUST_TARGET");
  process.stdout.write(notices(crate, target));
}
