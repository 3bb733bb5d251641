// The whole of an explanation, as the panel and the page of `explain --format html` both draw it.

import type { Listing } from "../explain/messages";
import type { Explanation } from "../protocol";
import { type Child, element } from "./dom";
import { graph } from "./graph";
import { importance, influence, instances, observations, sweep } from "./measures";
import { cuts, evidence, mostProbableWorld, whyNot, witnesses } from "./sets";

/** `weights` is the section on other probabilities, which has sliders only in the panel. */
export function page(explanation: Explanation, listing: Listing, weights: Child): HTMLElement[] {
  const draw = (...parts: ((explanation: Explanation, listing: Listing) => Child)[]): Child[] =>
    parts.map((part) => part(explanation, listing));
  const first = element(
    "div",
    "",
    explanation.withheld && element("p", "warning", explanation.withheld),
    ...explanation.notes.map((note) => element("p", "note", note)),
    ...draw(evidence, instances, whyNot, witnesses, influence),
    weights,
    sweep(explanation),
  );
  const last = element("div", "", ...draw(importance, observations, cuts, mostProbableWorld));
  return [header(explanation), element("div", "sections", first, graph(explanation), last)];
}

function header({ atom, withheld, exact, probability_text, prior_text }: Explanation): HTMLElement {
  return element(
    "header",
    "",
    element("h1", "code", atom),
    !withheld && element("span", exact ? "answer" : "answer inexact", probability_text),
    !withheld && !exact && element("span", "muted", "not exact"),
    prior_text && element("span", "muted", `given the evidence; ${prior_text} without`),
  );
}
