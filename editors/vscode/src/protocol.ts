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
  probability: number | null;
  probability_text: string | null;
  withheld: string | null;
  exact: boolean;
  prior_text: string | null;
  evidence: (Place & { atom: string; holds: boolean })[];
  evidence_count: number;
  by_size: boolean;
  instances: (Probable & { atom: string })[];
  witness_count_text: string;
  witnesses: FactSet[];
  witnesses_ranked: boolean;
  witness_sizes: SetSize[] | null;
  cut_count_text: string;
  cuts: FactSet[];
  cuts_ranked: boolean;
  cut_sizes: SetSize[] | null;
  influence: Influence[];
  importance: Influence[];
  weights: Weight[];
  sweep: Sweep | null;
  observations: Telling[] | null;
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
  line?: number;
  file_name?: string;
}

export interface Coin extends Place {
  atom: string;
  /** The coin of a probabilistic rule for `atom`, rather than a fact. */
  rule?: boolean;
  bindings_text?: string;
  /** Whether its weight is computed or read from a table. */
  computed?: boolean;
  weight_text?: string;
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

export interface SetSize {
  size: number;
  count_text: string;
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
  fussell_vesely: number | null;
  fussell_vesely_text: string;
  risk_achievement_text: string;
  risk_reduction_text: string;
}

export interface Telling {
  atom: string;
  bits: number;
  bits_text: string;
  if_true_text: string;
  if_false_text: string;
}

export interface Sweep extends Place {
  atom: string;
  value: number;
  value_text: string;
  coins: number;
  curve: (Probable & { value: number; value_text: string })[];
}

export interface Weight extends Sweep, Change {
  bindings_text?: string;
  posterior_text: string | null;
  derivative_text: string;
  writable: boolean;
  logarithmic: boolean;
}

export interface Change {
  id: string;
  value: number;
}

export interface WhatIf extends Probable {
  weights: Change[];
  edit: WorkspaceEdit | null;
  edit_refusal: string | null;
}
