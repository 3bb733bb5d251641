// The explanation panel's page.

import type { Limit, ToPage } from "../explain/messages";
import type { Explanation } from "../protocol";
import { element } from "./dom";
import { Focus } from "./focus";
import { graph } from "./graph";
import { send } from "./host";
import { cuts, influence, instances, mostProbableWorld, whyNot, witnesses } from "./sections";
import { Sliders } from "./sliders";

const content = element("main", "");
const progress = element("p", "progress", "Computing…");
progress.role = "status";
document.body.append(progress, content);

const focus = new Focus(content);
let sliders: Sliders | undefined;

window.addEventListener("message", ({ data: message }: MessageEvent<ToPage>) => {
  switch (message.kind) {
    case "stale":
      setStale(true);
      break;
    case "explanation":
      sliders = new Sliders(message.explanation, message.limit, message.revision, sliders);
      draw(message.explanation, message.limit, sliders);
      setStale(false);
      break;
    case "failure":
      content.replaceChildren(element("p", "warning", message.message));
      setStale(false);
      break;
    case "whatIf":
      sliders?.receive(message.revision, message.result);
  }
});
send({ kind: "loaded" });

/** Numbers of older text are dimmed, and their links and buttons are dead. */
function setStale(isStale: boolean): void {
  document.body.classList.toggle("stale", isStale);
  if (isStale) focus.save();
  content.inert = isStale;
  if (!isStale) focus.restore();
}

function draw(explanation: Explanation, limit: Limit, whatIf: Sliders): void {
  const unfolded = [...content.querySelectorAll("details")].map((details) => details.open);
  const lists = [instances, whyNot, witnesses, influence].map((part) => part(explanation, limit));
  content.replaceChildren(
    header(explanation),
    element(
      "div",
      "sections",
      element(
        "div",
        "",
        explanation.withheld && element("p", "warning", explanation.withheld),
        ...explanation.notes.map((note) => element("p", "note", note)),
        ...lists,
        whatIf.section,
      ),
      graph(explanation),
      element("div", "", cuts(explanation, limit), mostProbableWorld(explanation)),
    ),
  );
  content.querySelectorAll("details").forEach((details, index) => {
    details.open = unfolded[index] ?? false;
  });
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
