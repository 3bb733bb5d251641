// What the reader has asked of an explanation's lists, in VS Code and in the playground.

import type { FromPage, Listing } from "./messages";

/** Each "Show more" multiplies the length of the lists, while the server will send that many. */
const entriesPerList = { first: 8, growth: 4, most: 512 };
/** Ranking observations grounds the whole model, so that waits until it is asked for. */
const usualParts = ["proofs", "cuts", "influence", "importance", "curves", "why-not", "world"];

export class ListOptions {
  private entries = entriesPerList.first;
  private bySize = false;
  private ranksObservations = false;

  /** Another atom starts with short lists, but in the same order. */
  reset(): void {
    this.entries = entriesPerList.first;
    this.ranksObservations = false;
  }

  apply(message: FromPage): void {
    if (message.kind === "more") this.entries *= entriesPerList.growth;
    else if (message.kind === "order") this.bySize = message.bySize;
    else if (message.kind === "observe") this.ranksObservations = true;
  }

  get request(): { top: number; parts: string[]; by_size: boolean } {
    const parts = this.ranksObservations ? [...usualParts, "observations"] : usualParts;
    return { top: this.entries + 1, parts, by_size: this.bySize };
  }

  get listing(): Listing {
    return { entries: this.entries, canGrow: this.entries < entriesPerList.most };
  }
}
