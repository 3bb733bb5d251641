// The sections that list sets of facts or lines of a proof. Each is absent when it has nothing to say.

import type { Listing } from "../explain/messages";
import type { Explanation, FactSet, SetSize } from "../protocol";
import { button, type Child, element, highlighting, section } from "./dom";
import { chip, steps } from "./facts";
import { isLive, send } from "./host";
import { folded, more } from "./lists";

interface Sets {
  sets: FactSet[];
  total: string;
  isRanked: boolean;
  sizes: SetSize[] | null;
}

export function evidence({ evidence, evidence_count }: Explanation): Child {
  const chips = evidence.map((fact) => highlighting(chip(fact), [fact]));
  const list = element("p", "facts", ...folded(chips), others(evidence_count - chips.length));
  return chips.length > 0 && section("evidence", "Given", "", list);
}

export function whyNot({ why_not }: Explanation): Child {
  return (
    why_not.length > 0 && section("why-not", "Why not", "where each proof stops", steps(why_not))
  );
}

export function witnesses(it: Explanation, listing: Listing): Child {
  const [sets, total, isRanked] = [it.witnesses, it.witness_count_text, it.witnesses_ranked];
  // A report is often for a reliability engineer, who looks for the sets under this name.
  const meaning = `it holds if any one set does${isLive() ? "" : " (in a fault tree, the minimal cut sets)"}`;
  const words = ["witnesses", "Why", meaning] as const;
  return setList(words, { sets, total, isRanked, sizes: it.witness_sizes }, it, listing);
}

export function cuts(it: Explanation, listing: Listing): Child {
  const [total, isRanked] = [it.cut_count_text, it.cuts_ranked];
  const sets = it.cuts.filter(({ facts }) => facts.length > 0);
  const words = ["cuts", "What would make it false", "it is false if any one set holds"] as const;
  return setList(words, { sets, total, isRanked, sizes: it.cut_sizes }, it, listing);
}

export function mostProbableWorld({ most_probable_world: world }: Explanation): Child {
  return (
    world && section("world", "Most probable world", "given the evidence", factSet("div", world))
  );
}

function setList(
  [className, title, meaning]: readonly [string, string, string],
  { sets, total, isRanked, sizes }: Sets,
  { prior_text, by_size }: Explanation,
  listing: Listing,
): Child {
  const shown = sets.slice(0, listing.entries);
  const isWhole = String(shown.length) === total;
  const first = isRanked ? `the ${by_size ? "smallest" : "likeliest"} ` : "";
  const caption = [
    meaning,
    !isWhole && `${first}${shown.length} of ${total}`,
    prior_text !== null && "probabilities without the evidence",
  ];
  return (
    shown.length > 0 &&
    section(
      className,
      title,
      caption.filter(Boolean).join("; "),
      (!isWhole || by_size) && bySize(sizes, by_size),
      ...shown.map(withProof),
      more(sets, listing),
    )
  );
}

/** How many sets there are of each size, and the switch between the two orders. */
function bySize(sizes: SetSize[] | null, isBySize: boolean): Child {
  const counts = (sizes ?? []).map(({ size, count_text }) =>
    element("span", "number", `${count_text} of size ${size}`),
  );
  const label = isBySize ? "Likeliest first" : "Smallest first";
  const order = button("link offer", label, () => send({ kind: "order", bySize: !isBySize }));
  return element("p", "sizes muted", ...folded(counts), isLive() && order);
}

function withProof(set: FactSet): HTMLElement {
  if (!set.proof?.length) return factSet("div", set);
  return element("details", "", factSet("summary", set), steps(set.proof));
}

function factSet(
  tag: "div" | "summary",
  { probability_text, facts, size, ruled_out }: FactSet,
): HTMLElement {
  const list = element(
    "span",
    "facts",
    // The probability of a set of one is that fact's weight.
    ...folded(facts.map((fact) => chip(fact, fact.computed === true && size > 1))),
    size === 0 && element("span", "muted", "no uncertain fact is needed"),
    others(size - facts.length),
    ruled_out && element("em", "muted", "ruled out by the evidence"),
  );
  const row = element(
    tag,
    ruled_out ? "set ruled-out" : "set",
    element("span", "number", probability_text),
    list,
  );
  return highlighting(row, facts);
}

function others(count: number): Child {
  return count > 0 && element("span", "muted", `and ${count} more`);
}
