// Small parts of the page. A user's text only ever becomes a text node.

import { element } from "../../../vscode/src/webview/dom";
import { onFailure } from "../session";

export { button, type Child, element } from "../../../vscode/src/webview/dom";

/** An element of `index.html`. */
export function part<Part extends HTMLElement>(id: string, type: new () => Part): Part {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`The page has no ${id}.`);
  return found;
}

/** A message that has code between backticks. */
export function prose(text: string): (Node | string)[] {
  const pieces = text.split("`");
  if (pieces.length % 2 === 0) return [text];
  return pieces.map((piece, index) => (index % 2 ? element("code", "", piece) : piece));
}

/** Tells the user something, until that is dismissed or the next thing comes. */
export function notify(message: string): void {
  part("notice-text", HTMLElement).replaceChildren(...prose(message));
  part("notice", HTMLElement).hidden = message === "";
}

/** Runs what the user has asked for, and tells if it fails. */
export function attempt(command: () => unknown): void {
  new Promise((resolve) => resolve(command())).catch(onFailure(notify));
}
