// What the extension and the panel's page say to each other.

import type { Change, Explanation, Location, WhatIf } from "../protocol";

/** How many entries of a list to show. The explanation has one more if there are more. */
export interface Listing {
  entries: number;
  canGrow: boolean;
}

/** `revision` counts edits, so that nothing meant for older text is applied to newer. */
export type ToPage =
  | { kind: "stale" }
  | { kind: "explanation"; revision: number; explanation: Explanation; listing: Listing }
  | { kind: "failure"; message: string }
  | { kind: "whatIf"; revision: number; result: WhatIf };

export type FromPage =
  | { kind: "loaded" | "more" | "observe" }
  | { kind: "order"; bySize: boolean }
  | { kind: "explain"; atom: string }
  | { kind: "highlight"; locations: Location[] }
  | { kind: "reveal"; location: Location }
  | { kind: "whatIf" | "write"; revision: number; changes: Change[] };
