// The page of `explain --format html`, which has its explanation inside it.

import type { Explanation } from "../protocol";
import { element } from "./dom";
import { centreGoal } from "./graph";
import { page } from "./page";
import { curves } from "./weights";

interface Report {
  explanation: Explanation;
  entries: number;
  command: string;
}

const data = document.querySelector("#report")?.textContent ?? "";
const { explanation, entries, command } = JSON.parse(data) as Report;
const listing = { entries, canGrow: false };

document.title = `${explanation.atom}: ${explanation.probability_text ?? "no answer"}`;
document.body.append(
  element("main", "", ...page(explanation, listing, curves(explanation, listing))),
  element("footer", "muted code", command),
);
centreGoal();
// Paper cannot be unfolded, so it has the first proof.
window.addEventListener("beforeprint", () =>
  document.querySelector("details")?.toggleAttribute("open", true),
);
