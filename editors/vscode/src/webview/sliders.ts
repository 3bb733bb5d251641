import type { Listing } from "../explain/messages";
import type { Explanation, Weight, WhatIf } from "../protocol";
import { type Scale, scaleOf } from "./curve";
import { button, type Child, element, section } from "./dom";
import { send } from "./host";
import { more } from "./lists";
import { type WeightRow, weightRows } from "./weights";

interface SliderRow extends WeightRow {
  scale: Scale;
  slider: HTMLInputElement;
  field: HTMLInputElement;
  /** Whether the field holds something that is not entered yet, which no answer may overwrite. */
  isTyping: boolean;
}

/** The section that tries other probabilities. */
export class Sliders {
  readonly section: Child;
  private readonly atom: string;
  private readonly rows: SliderRow[];
  /** The one that was moved last comes last, and wins where the heads of a disjunction compete. */
  private readonly changes = new Map<string, number>();
  private readonly answer = element("output", "answer");
  private readonly write = button("action", "Write to file", () =>
    this.finish(() => this.post("write")),
  );
  private readonly refusal = element("small", "refusal muted");
  private readonly outcome: HTMLElement;
  /** One request is out at a time. If a slider moves meanwhile, its answer is `outdated`. */
  private request: "none" | "current" | "outdated" = "none";

  constructor(
    explanation: Explanation,
    listing: Listing,
    private readonly revision: number,
    previous: Sliders | undefined,
  ) {
    const { atom, weights, probability_text } = explanation;
    this.atom = atom;
    this.rows = weightRows(explanation, listing).map((row) => this.addControls(row));
    this.outcome = element(
      "div",
      "outcome",
      element("span", "muted", `${probability_text ?? "?"} becomes`),
      this.answer,
      this.write,
      button("action secondary", "Reset", () => this.finish(() => this.reset())),
      this.refusal,
    );
    const table = element("ul", "table", ...this.rows.map(({ item }) => item));
    const caption = "try other probabilities; each curve is the answer with the others as written";
    this.section =
      weights.length > 0 &&
      section("what-if", "What if", caption, table, more(weights, listing), this.outcome);
    this.reset();
    if (previous?.atom === atom) this.keepChanges(previous);
  }

  receive(revision: number, result: WhatIf): void {
    if (revision !== this.revision) return;
    const isOutdated = this.request === "outdated";
    this.request = "none";
    if (this.changes.size === 0) return;
    if (isOutdated) this.ask();
    else this.settle(result);
    // While a slider is dragged, the latest answer is shown as pending.
    this.answer.value = result.probability_text;
    this.answer.classList.toggle("pending", isOutdated);
  }

  private addControls(plain: WeightRow): SliderRow {
    const { weight, item, track } = plain;
    const input = (
      type: string,
      step: string,
      { min, max }: { min: number; max: number },
    ): HTMLInputElement =>
      Object.assign(element("input", ""), {
        type,
        step,
        min: String(min),
        max: String(max),
        ariaLabel: `Probability of ${weight.atom} ${weight.bindings_text ?? ""}`.trimEnd(),
      });
    const scale = scaleOf(weight);
    const [slider, field] = [
      input("range", "0.01", scale),
      input("number", "any", { min: 0, max: 1 }),
    ];
    const row = { ...plain, scale, slider, field, isTyping: false };
    slider.addEventListener("input", () => this.change(row, scale.value(slider.valueAsNumber)));
    field.addEventListener("input", () => (row.isTyping = true));
    field.addEventListener("change", () => {
      if (field.value && field.reportValidity()) this.change(row, field.valueAsNumber);
    });
    // What could not be entered must not stay on show beside an answer that ignores it.
    field.addEventListener("blur", () => {
      if (row.isTyping) show(row, this.changes.get(weight.id) ?? weight.value);
    });
    track.firstElementChild?.after(slider);
    item.append(field);
    return row;
  }

  /** A slider stays where it was put for as long as its written weight does. */
  private keepChanges(previous: Sliders): void {
    for (const [id, value] of previous.changes) {
      const old = previous.rows.find(({ weight }) => weight.id === id);
      if (!old) continue;
      // An edit of the model gives new ids, so they only choose among weights that read alike.
      const isAlike = ({ weight }: SliderRow): boolean => nameOf(weight) === nameOf(old.weight);
      const alike = this.rows.filter(isAlike);
      const isOnly = alike.length === 1 && previous.rows.filter(isAlike).length === 1;
      const row = alike.find(({ weight }) => isOnly || weight.id === id);
      if (row) this.change(row, value);
    }
  }

  /** The buttons are about to vanish, so the focus goes to a slider that was moved. */
  private finish(action: () => void): void {
    this.rows.find(({ weight }) => this.changes.has(weight.id))?.slider.focus();
    action();
  }

  private change(row: SliderRow, value: number): void {
    show(row, value);
    this.changes.delete(row.weight.id);
    this.changes.set(row.weight.id, value);
    this.outcome.hidden = false;
    this.answer.classList.add("pending");
    if (this.request === "none") this.ask();
    else this.request = "outdated";
  }

  private ask(): void {
    this.request = "current";
    this.post("whatIf");
  }

  private post(kind: "whatIf" | "write"): void {
    send({
      kind,
      revision: this.revision,
      changes: [...this.changes].map(([id, value]) => ({ id, value })),
    });
  }

  private reset(): void {
    this.changes.clear();
    this.outcome.hidden = true;
    this.answer.value = "…";
    for (const row of this.rows) show(row, row.weight.value);
  }

  /** The server may have moved other heads of a disjunction, or lowered a value. */
  private settle({ weights, edit_refusal }: WhatIf): void {
    const used = new Map(weights.map(({ id, value }) => [id, value]));
    for (const [id, value] of this.changes) this.changes.set(id, used.get(id) ?? value);
    for (const row of this.rows.filter(({ isTyping }) => !isTyping))
      show(row, used.get(row.weight.id) ?? row.weight.value);
    this.write.disabled = edit_refusal !== null;
    this.refusal.textContent = edit_refusal;
  }
}

function nameOf({ atom, bindings_text, value, location }: Weight): string {
  return JSON.stringify([atom, bindings_text, value, location?.uri]);
}

function show(row: SliderRow, value: number): void {
  const { weight, scale, slider, field, item } = row;
  // A slider that is being dragged already stands for the value, and must not jump.
  if (scale.value(slider.valueAsNumber) !== value) slider.value = String(scale.position(value));
  field.value =
    value === weight.value && !weight.writable
      ? String(Number(value.toPrecision(4)))
      : String(value);
  slider.ariaValueText = field.value;
  row.isTyping = false;
  item.classList.toggle("changed", value !== weight.value);
}
