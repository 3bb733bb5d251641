// Small parts of the page. Strings become text nodes, so nothing a user wrote is ever parsed.

import type { Place } from "../protocol";
import { send } from "./host";

export type Child = Node | string | false | null | undefined;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const result = document.createElement(tag);
  result.className = className;
  result.append(...children.filter((child): child is Node | string => Boolean(child)));
  return result;
}

export function section(
  className: string,
  title: string,
  caption: string,
  ...children: Child[]
): HTMLElement {
  return element(
    "section",
    className,
    element("h2", "", title, " ", element("small", "", caption)),
    ...children,
  );
}

export function button(className: string, label: Child, onClick: () => void): HTMLButtonElement {
  const result = element("button", className, label);
  result.addEventListener("click", (event) => {
    // Inside a <summary>, a click would also fold or unfold it.
    event.preventDefault();
    onClick();
  });
  return result;
}

/** Code that leads to its place in the source, if it has one. */
export function sourceLink(text: string, place: Place): HTMLElement {
  const { location } = place;
  const link = location
    ? button("code link", text, () => send({ kind: "reveal", location }))
    : element("span", "code", text);
  if (place.line) link.title = location ? `Go to ${placeName(place)}` : placeName(place);
  return link;
}

/** Tells apart statements that have the same head. */
export function lineOf(place: Place): Child {
  return place.line !== undefined && element("span", "muted", ` ${placeName(place)}`);
}

function placeName({ file_name, line }: Place): string {
  return `${file_name ?? ""} line ${line ?? "?"}`.trimStart();
}

/** Highlights `places` in the source while `target` has the pointer or the focus. */
export function highlighting<Target extends Element>(target: Target, places: Place[]): Target {
  const locations = places.flatMap(({ location }) => location ?? []);
  for (const event of ["mouseenter", "focusin"]) {
    target.addEventListener(event, () => send({ kind: "highlight", locations }));
  }
  for (const event of ["mouseleave", "focusout"]) {
    target.addEventListener(event, () => send({ kind: "highlight", locations: [] }));
  }
  return target;
}

/** A bar filled to `fraction`, from 0 to 1. The number beside it says the same in words. */
export function bar(fraction: number, className = ""): HTMLElement {
  const fill = element("span", "fill");
  fill.style.width = `${100 * fraction}%`;
  const track = element("span", `bar ${className}`, fill);
  track.ariaHidden = "true";
  return track;
}
