// The explanation panel's page.

import type { FromPage, Listing, ToPage } from "../explain/messages";
import type { Explanation } from "../protocol";
import { element } from "./dom";
import { Focus } from "./focus";
import { centreGoal } from "./graph";
import { connect, send } from "./host";
import { page } from "./page";
import { Sliders } from "./sliders";

declare function acquireVsCodeApi(): { postMessage(message: FromPage): void };

const api = acquireVsCodeApi();
connect((message) => api.postMessage(message));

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
      sliders = new Sliders(message.explanation, message.listing, message.revision, sliders);
      draw(message.explanation, message.listing, sliders);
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

function draw(explanation: Explanation, listing: Listing, whatIf: Sliders): void {
  const unfolded = [...content.querySelectorAll("details")].map((details) => details.open);
  content.replaceChildren(...page(explanation, listing, whatIf.section));
  centreGoal();
  content.querySelectorAll("details").forEach((details, index) => {
    details.open = unfolded[index] ?? false;
  });
}
