// Facts by name, with where each is written.

import type { Coin, Fact, Step } from "../protocol";
import { type Child, element, highlighting, lineOf, sourceLink } from "./dom";

/** A fact in a set. A weight that is not written at its place is shown with it. */
export function chip(fact: Fact, hasWeight = fact.computed): HTMLElement {
  const denial = (text: string): Child => !fact.holds && element("span", "not", text);
  const weight =
    hasWeight && fact.holds && element("span", "muted number", ` (${fact.weight_text ?? ""})`);
  return fact.rule
    ? element("span", "chip", coin(fact), weight, denial(" does not fire"))
    : element("span", "chip", denial("not "), coin(fact), weight);
}

/** Rules for one atom differ only in their lines. */
export function coin(fact: Coin, hasLine = fact.rule): HTMLElement {
  return element(
    "span",
    "",
    fact.rule && "rule for ",
    sourceLink(fact.atom, fact),
    bindings(fact),
    hasLine && lineOf(fact),
  );
}

export function bindings({ bindings_text }: { bindings_text?: string }): Child {
  return bindings_text && element("span", "muted", ` [${bindings_text}]`);
}

export function steps(tree: Step[]): HTMLElement {
  const rows = tree.map((step) => {
    const row = element("li", "", sourceLink(step.text.trimStart(), step));
    row.style.setProperty("--depth", String(step.depth));
    return highlighting(row, [step]);
  });
  return element("ul", "steps", ...rows);
}
