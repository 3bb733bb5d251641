// Long lists show their beginning, and say that there is more.

import type { Listing } from "../explain/messages";
import { button, type Child, element } from "./dom";
import { send } from "./host";

/** A set of facts up to this size is read at a glance. */
const factsBeforeFold = 12;

/** The line under a list that the listing cuts short. */
export function more(list: unknown[], { entries, canGrow }: Listing): Child {
  return (
    list.length > entries &&
    element(
      "p",
      "more muted",
      `Only the first ${entries} are shown. `,
      canGrow && button("link offer", "Show more", () => send({ kind: "more" })),
    )
  );
}

/** The first facts of a set, and a button that unfolds and folds the others. */
export function folded(facts: HTMLElement[]): Child[] {
  const rest = facts.slice(factsBeforeFold);
  if (rest.length === 0) return facts;
  const setFolded = (isFolded: boolean): void => {
    for (const fact of rest) fact.hidden = isFolded;
    toggle.textContent = isFolded ? `Show ${rest.length} more` : "Show fewer";
    toggle.ariaExpanded = String(!isFolded);
  };
  const toggle = button("link offer", "", () => setFolded(toggle.ariaExpanded === "true"));
  setFolded(true);
  return [...facts, toggle];
}
