// The lists of an explanation. Each is absent when it has nothing to say.

import type { Explanation, Fact, FactSet, Step, Witness } from "../protocol";
import { bar, button, type Child, element, highlighting, section, sourceLink } from "./dom";
import { send } from "./host";

export function instances({ instances }: Explanation): Child {
  const rows = instances.map(({ atom, probability, probability_text }) =>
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
    section("instances", "Instances", "click one to explain it", element("ul", "table", ...rows))
  );
}

export function whyNot({ why_not }: Explanation): Child {
  return (
    why_not.length > 0 && section("why-not", "Why not", "where each proof stops", steps(why_not))
  );
}

export function witnesses({ witnesses, witness_count_text }: Explanation): Child {
  const caption = `it holds if any one set does${shown(witnesses, witness_count_text)}`;
  return witnesses.length > 0 && section("witnesses", "Why", caption, ...witnesses.map(witness));
}

export function cuts({ cuts, cut_count_text }: Explanation): Child {
  const caption = `it fails if any one set holds${shown(cuts, cut_count_text)}`;
  const rows = cuts.filter(({ facts }) => facts.length > 0).map((cut) => factSet("div", cut));
  return rows.length > 0 && section("cuts", "How it could fail", caption, ...rows);
}

export function mostProbableWorld({ most_probable_world: world }: Explanation): Child {
  return (
    world && section("world", "Most probable world", "given the evidence", factSet("div", world))
  );
}

export function influence({ influence }: Explanation): Child {
  const largest = Math.max(...influence.map(({ derivative }) => Math.abs(derivative)));
  const headings = ["", "", "slope", "if true", "if false"].map((text) =>
    element("span", "number muted", text),
  );
  const rows = influence.map((fact) => {
    const row = element(
      "li",
      "",
      sourceLink(fact.atom, fact),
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
    section("influence", "What matters", "how the answer moves with each fact", table)
  );
}

function shown(sets: FactSet[], total: string): string {
  return String(sets.length) === total ? "" : `; the likeliest ${sets.length} of ${total}`;
}

function witness(set: Witness): HTMLElement {
  const summary = factSet("summary", set, set.ruled_out && "ruled out by the evidence");
  summary.title = "Show the proof";
  return element("details", set.ruled_out ? "ruled-out" : "", summary, steps(set.proof));
}

function factSet(
  tag: "div" | "summary",
  { probability_text, facts }: FactSet,
  remark?: string | false,
): HTMLElement {
  const list = element(
    "span",
    "facts",
    ...facts.map(chip),
    facts.length === 0 && element("span", "muted", "no uncertain fact is needed"),
    remark && element("em", "muted", remark),
  );
  return highlighting(
    element(tag, "set", element("span", "number", probability_text), list),
    facts,
  );
}

function chip(fact: Fact): HTMLElement {
  return element(
    "span",
    "chip",
    !fact.holds && element("span", "not", "not "),
    sourceLink(fact.atom, fact),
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
