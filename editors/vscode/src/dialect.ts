// Tells our files from Perl, Prolog and Racket. Neovim's detect.lua follows the same rules.

const dialects = ["problog", "probalog"] as const;
export type Dialect = (typeof dialects)[number];

export const pythonCells = { language: "python", scheme: "vscode-notebook-cell" };

/** Other schemes hold copies, such as the old side of a diff. */
const liveSchemes = ["file", "untitled", pythonCells.scheme];
export const documentSelector = dialects.flatMap((language) =>
  liveSchemes.map((scheme) => ({ language, scheme })),
);

export interface Lines {
  readonly lineCount: number;
  lineAt(index: number): { text: string };
}

type Document = Lines & { languageId: string; uri: { scheme: string } };

/** Weights tend to come first and queries last, so a long file is read at both ends. */
const linesAtEachEnd = 500;
const longestLine = 500;

const probalogHeader = /^#lang\s+(roulette\/example\/)?probalog(\s|$)/;
const problogShebang = /^#!.*[/ ](problog|problens)(\s|$)/;
const problogLines = [
  /^\s*\.?\d[\d.eE+*/ -]*::\s*([a-z']|\\\+)/, // 0.5::a    1/3::a
  /^\s*[A-Z]\w*\s*::\s*[a-z][^$]*(:-|\)\.\s*$)/, // P::a :- w(P).    But not Carp::croak($why);
  /^\s*(t\([\w.]*\)|\?)\s*::/, // t(_)::a    ?::a
  /^\s*query\(\s*[a-z]((?!:-).)*\)\s*\.\s*(%|$)/, // query(a).    But not a rule that defines query.
  /^\s*evidence\(.*,\s*(true|false)\s*\)\s*\./,
];

export function isModel(document: { languageId: string }): boolean {
  return dialects.some((dialect) => dialect === document.languageId);
}

/** Whether the server computes this document. */
export function isLive(document: Document): boolean {
  if (isModel(document)) return liveSchemes.includes(document.uri.scheme);
  return magicDialect(document) !== undefined;
}

/** The dialect of a notebook's Python cell that starts with `%%problog` or `%%probalog`. */
export function magicDialect(document: Document): Dialect | undefined {
  const { language, scheme } = pythonCells;
  if (document.languageId !== language || document.uri.scheme !== scheme) return undefined;
  const magic = /^%%(\w+)/.exec(document.lineAt(0).text)?.[1];
  return dialects.find((dialect) => dialect === magic);
}

export function isProbalog(lines: Lines): boolean {
  return probalogHeader.test(sample(lines).find((line) => !/^\s*(;|%|$)/.test(line)) ?? "");
}

/** A shebang has the last word. Otherwise a file that a model consults needs no telling line. */
export function isProblog(lines: Lines, isConsulted: boolean): boolean {
  const first = lines.lineAt(0).text.slice(0, longestLine);
  if (first.startsWith("#!")) return problogShebang.test(first);
  return (
    isConsulted || sample(lines).some((line) => problogLines.some((pattern) => pattern.test(line)))
  );
}

function sample(lines: Lines): string[] {
  const count = Math.min(lines.lineCount, 2 * linesAtEachEnd);
  return Array.from({ length: count }, (_, index) => {
    const line = index < linesAtEachEnd ? index : lines.lineCount - count + index;
    return lines.lineAt(line).text.slice(0, longestLine);
  });
}
