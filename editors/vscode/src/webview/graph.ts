import type { Explanation } from "../protocol";
import { type Child, element, highlighting, section } from "./dom";
import { send } from "./host";

/** Below this share of its own size the picture's text cannot be read, so it scrolls instead. */
const smallestScale = 0.6;

/** The server's picture of the derivation, with its nodes tied to the source. */
export function graph({ svg, nodes }: Explanation): Child {
  if (!svg) return false;
  const picture = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
  if (!(picture instanceof SVGSVGElement)) return false;

  const { width } = picture.viewBox.baseVal;
  picture.removeAttribute("height");
  picture.style.width = `clamp(${smallestScale * width}px, 100%, ${width}px)`;
  for (const node of picture.querySelectorAll<SVGElement>("[data-node]")) {
    const location = nodes[Number(node.dataset.node)]?.location;
    if (!location) continue;
    node.classList.add("linked");
    node.tabIndex = 0;
    node.role = "link";
    const reveal = (): void => send({ kind: "reveal", location });
    highlighting(node, [{ location }]).addEventListener("click", reveal);
    node.addEventListener("keydown", ({ key }) => {
      if (key === "Enter") reveal();
    });
  }
  const caption = picture.querySelector(".witness") ? "the top witness is in colour" : "";
  return section("graph", "Derivation", caption, element("div", "picture", picture));
}

/** A wide picture starts with its goal in view. Call this once it is on the page. */
export function centreGoal(): void {
  const [frame, goal] = [".picture", '.picture [data-node="0"]'].map((it) =>
    document.querySelector(it),
  );
  if (!frame || !goal) return;
  const [outer, inner] = [frame.getBoundingClientRect(), goal.getBoundingClientRect()];
  frame.scrollLeft += inner.x + inner.width / 2 - (outer.x + outer.width / 2);
}
