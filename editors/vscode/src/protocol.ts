// The parts of docs/protocol.md that this extension reads.

import type { Location, Position, WorkspaceEdit } from "vscode-languageclient";

export type { Location };

export interface Status {
  uri: string;
  state: "computing" | "ready" | "error";
  message?: string;
}

export interface Loaded {
  programs: string[];
  tables: string[];
}

export interface ExplainParams {
  uri: string;
  atom?: string;
  position?: Position;
}

export interface Explanation {
  atom: string;
  probability_text: string | null;
  withheld: string | null;
  exact: boolean;
  prior_text: string | null;
  instances: (Probable & { atom: string })[];
  witness_count_text: string;
  witnesses: FactSet[];
  witnesses_ranked: boolean;
  cut_count_text: string;
  cuts: FactSet[];
  cuts_ranked: boolean;
  influence: Influence[];
  weights: Weight[];
  why_not: Step[];
  most_probable_world: FactSet | null;
  notes: string[];
  svg: string | null;
  nodes: Place[];
}

export interface Probable {
  probability: number | null;
  probability_text: string;
}

export interface Place {
  location?: Location;
}

export interface Coin extends Place {
  atom: string;
  /** The coin of a probabilistic rule for `atom`, rather than a fact. */
  rule?: boolean;
  bindings?: string;
}

export interface Fact extends Coin {
  holds: boolean;
}

export interface FactSet extends Probable {
  facts: Fact[];
  size: number;
  ruled_out: boolean;
  proof?: Step[];
}

export interface Step extends Place {
  depth: number;
  text: string;
}

export interface Influence extends Coin {
  derivative: number;
  derivative_text: string;
  if_true_text: string;
  if_false_text: string;
}

export interface Weight extends Place, Change {
  atom: string;
  max: number;
  coins: number;
}

export interface Change {
  id: string;
  value: number;
}

export interface WhatIf extends Probable {
  weights: Change[];
  edit: WorkspaceEdit | null;
}
