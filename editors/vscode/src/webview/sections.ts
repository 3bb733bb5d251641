// The lists of an explanation. Each is absent when it has nothing to say.

import type { Limit } from "../explain/messages";
import type { Coin, Explanation, Fact, FactSet, Step } from "../protocol";
import { bar, button, type Child, element, highlighting, lineOf, section, sourceLink } from "./dom";
import { send } from "./host";
import { folded, more } from "./lists";

export function instances({ instances }: Explanation, limit: Limit): Child {
  const rows = instances.slice(0, limit.entries).map(({ atom, probability, probability_text }) =>
    element(
      "li",
      "",
      button("code link", atom, () => send({ kind: "explain", atom })),
      bar(probability ?? 0),
      element("span", "number", probability_text),
    ),
  );
  return (
    rows.length > 0 &&
    section(
      "instances",
      "Instances",
      "click one to explain it",
      element("ul", "table", ...rows),
      more(instances, limit),
    )
  );
}

export function whyNot({ why_not }: Explanation): Child {
  return (
    why_not.length > 0 && section("why-not", "Why not", "where each proof stops", steps(why_not))
  );
}

export function witnesses(
  { witnesses, witness_count_text, witnesses_ranked, prior_text }: Explanation,
  limit: Limit,
): Child {
  const sets = witnesses.slice(0, limit.entries);
  const caption = `it holds if any one set does${shown(sets, witness_count_text, witnesses_ranked)}${priors(prior_text)}`;
  return (
    sets.length > 0 &&
    section("witnesses", "Why", caption, ...sets.map(witness), more(witnesses, limit))
  );
}

export function cuts(
  { cuts, cut_count_text, cuts_ranked, prior_text }: Explanation,
  limit: Limit,
): Child {
  const sets = cuts.slice(0, limit.entries);
  const caption = `it fails if any one set holds${shown(sets, cut_count_text, cuts_ranked)}${priors(prior_text)}`;
  const rows = sets.filter(({ facts }) => facts.length > 0).map((cut) => factSet("div", cut));
  return (
    rows.length > 0 && section("cuts", "How it could fail", caption, ...rows, more(cuts, limit))
  );
}

export function mostProbableWorld({ most_probable_world: world }: Explanation): Child {
  return (
    world && section("world", "Most probable world", "given the evidence", factSet("div", world))
  );
}

export function influence({ influence }: Explanation, limit: Limit): Child {
  const largest = Math.max(...influence.map(({ derivative }) => Math.abs(derivative)));
  const headings = ["", "", "slope", "if true", "if false"].map((text) =>
    element("span", "number muted", text),
  );
  const rows = influence.slice(0, limit.entries).map((fact) => {
    const row = element(
      "li",
      "",
      coin(fact),
      bar(Math.abs(fact.derivative) / largest || 0, fact.derivative < 0 ? "lowers" : "raises"),
      ...[fact.derivative_text, fact.if_true_text, fact.if_false_text].map((text) =>
        element("span", "number", text),
      ),
    );
    return highlighting(row, [fact]);
  });
  const table = element("ul", "table", element("li", "headings", ...headings), ...rows);
  return (
    rows.length > 0 &&
    section(
      "influence",
      "What matters",
      "how the answer moves with each fact",
      table,
      more(influence, limit),
    )
  );
}

function shown(sets: FactSet[], total: string, isRanked: boolean): string {
  if (String(sets.length) === total) return "";
  return `; ${isRanked ? "the likeliest " : ""}${sets.length} of ${total}`;
}

function priors(prior: string | null): string {
  return prior === null ? "" : "; probabilities without the evidence";
}

function witness(set: FactSet): HTMLElement {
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
    ...folded(facts.map(chip)),
    size === 0 && element("span", "muted", "no uncertain fact is needed"),
    size > facts.length && element("span", "muted", `and ${size - facts.length} more`),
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

function chip(fact: Fact): HTMLElement {
  const denial = (text: string): Child => !fact.holds && element("span", "not", text);
  return fact.rule
    ? element("span", "chip", coin(fact), denial(" does not fire"))
    : element("span", "chip", denial("not "), coin(fact));
}

function coin(fact: Coin): HTMLElement {
  const bindings = fact.bindings && element("span", "muted", ` [${fact.bindings}]`);
  return element(
    "span",
    "",
    fact.rule && "rule for ",
    sourceLink(fact.atom, fact),
    fact.rule && lineOf(fact),
    bindings,
  );
}

function steps(tree: Step[]): HTMLElement {
  const rows = tree.map((step) => {
    const row = element("li", "", sourceLink(step.text.trimStart(), step));
    row.style.setProperty("--depth", String(step.depth));
    return highlighting(row, [step]);
  });
  return element("ul", "steps", ...rows);
}
