// A row for each weight, with its curve. The panel adds a slider to each.

import type { Listing } from "../explain/messages";
import type { Explanation, Weight } from "../protocol";
import { curve } from "./curve";
import { type Child, element, highlighting, lineOf, section, sourceLink } from "./dom";
import { bindings } from "./facts";
import { more } from "./lists";

/** A weight's row, whose `track` holds its curve. What shows its value is still to be added. */
export interface WeightRow {
  weight: Weight;
  item: HTMLElement;
  track: HTMLElement;
}

export function weightRows({ weights }: Explanation, { entries }: Listing): WeightRow[] {
  return weights.slice(0, entries).map((weight) => {
    const hasNamesake = weights.some((other) => other !== weight && other.atom === weight.atom);
    const name = element(
      "span",
      "",
      sourceLink(weight.atom, weight),
      bindings(weight),
      hasNamesake && lineOf(weight),
      weight.coins > 1 && element("span", "muted", ` ×${weight.coins}`),
      element("small", "muted", `slope ${weight.derivative_text}`, posterior(weight)),
    );
    const track = element("span", "track", curve(weight), ends(weight));
    return { weight, track, item: highlighting(element("li", "", name, track), [weight]) };
  });
}

/** The section without sliders. */
export function curves(explanation: Explanation, listing: Listing): Child {
  const items = weightRows(explanation, listing).map(({ weight, item }) => {
    item.append(element("span", "number", weight.value_text));
    return item;
  });
  const [caption, list] = [
    "the answer over a range of each weight",
    element("ul", "table", ...items),
  ];
  return (
    items.length > 0 &&
    section("what-if", "What if", caption, list, more(explanation.weights, listing))
  );
}

function posterior({ posterior_text }: Weight): Child {
  return posterior_text && `, posterior ${posterior_text}`;
}

/** The answer at each end of a curve, which stands in for its axes. */
function ends({ curve }: Weight): Child {
  const known = curve.filter(({ probability }) => probability !== null);
  const labels = [known[0], known.at(-1)].map(
    (point) =>
      point && element("span", "number", `${point.probability_text} at ${point.value_text}`),
  );
  return known.length > 1 && element("small", "ends muted", ...labels);
}
