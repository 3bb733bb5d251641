// The sections that are tables of numbers. Each is absent when it has nothing to say.

import type { Listing } from "../explain/messages";
import type { Explanation, Influence } from "../protocol";
import { bar, button, type Child, element, highlighting, section } from "./dom";
import { coin } from "./facts";
import { isLive, send } from "./host";
import { more } from "./lists";

/** A name, a bar that is `length` long beside the others, and some numbers. */
interface Row {
  name: HTMLElement;
  length: number;
  numbers: string[];
  fact?: Influence;
}

export function instances({ instances }: Explanation, listing: Listing): Child {
  const rows = instances.map(({ atom, probability, probability_text }) => ({
    name: explainable(atom),
    length: probability ?? 0,
    numbers: [probability_text],
  }));
  const caption = isLive() ? "click one to explain it" : "";
  return table(["instances", "Instances", caption], [""], rows, listing, 1);
}

export function influence({ influence }: Explanation, listing: Listing): Child {
  const rows = influence.map((fact) => ({
    fact,
    name: named(fact),
    length: fact.derivative,
    numbers: [fact.derivative_text, fact.if_true_text, fact.if_false_text],
  }));
  const words = ["influence", "What matters", "how the answer moves with each fact"] as const;
  return table(words, ["slope", "if true", "if false"], rows, listing);
}

export function importance({ importance }: Explanation, listing: Listing): Child {
  const defined = importance.filter(({ fussell_vesely }) => fussell_vesely !== null);
  const rows = defined.map((fact) => ({
    fact,
    name: named(fact),
    length: fact.fussell_vesely ?? 0,
    numbers: [fact.fussell_vesely_text, fact.risk_achievement_text, fact.risk_reduction_text],
  }));
  const caption = "Fussell-Vesely, risk achievement worth and risk reduction worth";
  return table(["importance", "Importance", caption], ["FV", "RAW", "RRW"], rows, listing);
}

export function observations({ observations, exact }: Explanation, listing: Listing): Child {
  const words = ["observations", "What to observe", "the most telling first"] as const;
  if (!observations) {
    const ask = button("link offer", "Rank the observations", () => send({ kind: "observe" }));
    return isLive() && exact && section(words[0], words[1], "", element("p", "more", ask));
  }
  const rows = observations.map(({ atom, bits, bits_text, if_true_text, if_false_text }) => ({
    name: explainable(atom),
    length: bits,
    numbers: [bits_text, if_true_text, if_false_text],
  }));
  return (
    table(words, ["bits", "if true", "if false"], rows, listing) ||
    section(words[0], words[1], "no one observation would tell anything")
  );
}

export function sweep({ sweep }: Explanation): Child {
  if (!sweep) return false;
  const rows = sweep.curve.map(({ value_text, probability, probability_text }) => ({
    name: element("span", "number", value_text),
    length: probability ?? 0,
    numbers: [probability_text],
  }));
  const listing = { entries: rows.length, canGrow: false };
  const caption = `the answer by the weight of ${sweep.atom}, now ${sweep.value_text}`;
  return table(["sweep", "Sweep", caption], [""], rows, listing);
}

/** Without a link to follow, the line is spelt out. */
function named(fact: Influence): HTMLElement {
  return isLive() ? coin(fact) : coin(fact, true);
}

function explainable(atom: string): HTMLElement {
  if (!isLive()) return element("span", "code", atom);
  return button("code link", atom, () => send({ kind: "explain", atom }));
}

/** A bar is full at `longest`, or else at the longest of the rows. */
function table(
  [className, title, caption]: readonly [string, string, string],
  headings: string[],
  rows: Row[],
  listing: Listing,
  longest = rows.reduce((most, { length }) => Math.max(most, Math.abs(length)), 0),
): Child {
  const cells = (texts: string[], kind: string): Child[] =>
    texts.map((it) => element("span", kind, it));
  const items = rows.slice(0, listing.entries).map(({ name, length, numbers, fact }) => {
    const filled = bar(Math.abs(length) / longest || 0, length < 0 ? "lowers" : "raises");
    return highlighting(
      element("li", "", name, filled, ...cells(numbers, "number")),
      fact ? [fact] : [],
    );
  });
  const top =
    headings.some(Boolean) &&
    element("li", "headings", ...cells(["", "", ...headings], "number muted"));
  const list = element("ul", "table", top, ...items);
  list.style.setProperty("--numbers", String(headings.length));
  return items.length > 0 && section(className, title, caption, list, more(rows, listing));
}
