// What can be asked of the WebAssembly module, as `rust/requests.rs` answers it.

import type { Change, Explanation, Location, WhatIf } from "../../../vscode/src/protocol";

/** Its `uri` is the name of a file. */
export type { Location };
export type Range = Location["range"];
export type Caret = Range["start"];

export interface Queries {
  dialect: [object, "problog" | "probalog" | null];
  check: [object, Problem[]];
  tokens: [{ range: [Caret, Caret] }, Token[]];
  complete: [{ at: Caret }, { range: Range; items: Completion[] } | null];
  definitions: [{ at: Caret }, Location[]];
  atomAt: [{ at: Caret }, string | null];
  rename: [{ at: Caret; name: string }, Edit[]];
  format: [object, Edit[]];
  infer: [object, Inference];
  hints: [object, Hint[]];
  hover: [{ at: Caret }, { range: Range; text: string } | null];
  actions: [{ range: [Caret, Caret] }, Fix[]];
  explain: [
    { atom: string; request: { top: number; parts: string[]; by_size: boolean } },
    Explanation,
  ];
  whatIf: [{ atom: string; changes: Change[] }, Omit<WhatIf, "edit"> & { edit: Edit[] | null }];
  mpe: [object, Solution];
  map: [object, Solution];
  decide: [object, Solution];
  learn: [{ examples: string[] }, Learned];
}

export type Kind = keyof Queries;
export type Query<K extends Kind = Kind> = { kind: K } & Queries[K][0];
export type Reply<K extends Kind> = Queries[K][1];

export interface Request {
  /** The files that have changed since the last request. One with no text is gone. */
  changes: [name: string, text: string | null][];
  /** In seconds. */
  timeout: number;
  file: string;
  query: Query;
}

/** After a `crash` the module is of no more use. */
export type Message =
  { progress: Progress } | { result: unknown } | { error: string } | { crash: string };

export type Progress = Inference & { hints: Hint[] };

export interface Inference {
  answers: Answer[];
  withheld: number;
  is_undecided: boolean;
  printed: string;
  diagnostics: Problem[];
}

export type Answer = [
  atom: string,
  line: number | null,
  probability: number | null,
  exact: boolean,
  text: string,
];

export type Solution = { diagnostics: Problem[] } & (
  { refusal: string } | { text: string; exact: boolean; assignment: Assigned[]; answers?: Answer[] }
);

export interface Assigned {
  atom: string;
  line: number | null;
  holds: boolean;
  bindings?: string;
}

export interface Learned {
  log_likelihood: number | null;
  converged: boolean;
  examples: number;
  parameters: Parameter[];
  edits: Edit[];
  diagnostics: Problem[];
}

export interface Parameter {
  atom: string;
  key: Record<string, string>;
  line: number;
  value: number;
  text: string;
  fitted: boolean;
}

export interface Remark {
  location: Location;
  message: string;
}

export interface Problem extends Remark {
  code: string;
  severity: "error" | "warning" | "hint";
  related: Remark[];
  fixes: Fix[];
}

export interface Fix {
  title: string;
  edits: Edit[];
}

export interface Edit {
  location: Location;
  text: string;
}

export interface Hint {
  at: Caret;
  label: string;
  tooltip: string | null;
}

export interface Token {
  range: Range;
  kind: string;
  is_definition: boolean;
}

export interface Completion {
  kind: "predicate" | "keyword" | "constant" | "variable";
  label: string;
  detail: string;
  documentation: string;
  /** Every second one is for the user to fill in. */
  pieces: string[];
}
