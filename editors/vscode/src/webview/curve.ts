// The answer over the range of one weight, drawn above its slider and to the same scale.

import type { Weight } from "../protocol";

/** Where the values of a weight stand along its slider. */
export interface Scale {
  min: number;
  max: number;
  position(value: number): number;
  value(position: number): number;
}

/** A rare weight slides over this many powers of ten on either side, if it has no curve to follow. */
const decades = 3;
/** Below this, answers are drawn by their powers of ten. */
const rare = 0.01;
/** A smaller rise is rounding, and is drawn flat. */
const noise = 1e-12;

export function scaleOf({ logarithmic, value, curve }: Weight): Scale {
  if (!logarithmic) return { min: 0, max: 1, position: (it) => it, value: (it) => it };
  const power = Math.round(Math.log10(value));
  const [first, last] = [curve[0], curve.at(-1)];
  return {
    min: first ? Math.log10(first.value) : power - decades,
    max: last ? Math.log10(last.value) : Math.min(0, power + decades),
    position: (it) => Math.log10(it || Number.MIN_VALUE),
    value: (it) => Number((10 ** it).toPrecision(2)),
  };
}

/** The height of each answer on a curve, from 0 for its least to 1 for its greatest. */
function heights(answers: number[]): (answer: number) => number {
  const isRare = answers.every((it) => it > 0) && answers.some((it) => it < rare);
  const level = isRare ? Math.log10 : (it: number) => it;
  const [least, most] = [level(Math.min(...answers)), level(Math.max(...answers))];
  return (it) => (most - least > noise ? (level(it) - least) / (most - least) : 0.5);
}

export function curve(weight: Weight): SVGElement {
  const scale = scaleOf(weight);
  const x = (value: number): number =>
    (scale.position(value) - scale.min) / (scale.max - scale.min);
  const known = weight.curve.filter(({ probability }) => probability !== null);
  const height = heights(known.map(({ probability }) => probability ?? 0));
  const points = known.map(
    ({ value, probability }) => `${x(value)},${1 - height(probability ?? 0)}`,
  );
  const title = shape("title", {});
  title.textContent = weight.curve
    .map((it) => `${it.value_text}: ${it.probability_text}`)
    .join("\n");
  const now = String(x(weight.value));
  const picture = shape("svg", { class: "curve", viewBox: "0 0 1 1", preserveAspectRatio: "none" });
  if (points.length > 0) {
    const marker = shape("line", { x1: now, x2: now, y1: "0", y2: "1" });
    picture.append(title, marker, shape("polyline", { points: points.join(" ") }));
  }
  return picture;
}

function shape(tag: string, attributes: Record<string, string>): SVGElement {
  const result = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) result.setAttribute(name, value);
  return result;
}
