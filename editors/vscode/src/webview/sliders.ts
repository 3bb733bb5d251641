import type { Limit } from "../explain/messages";
import type { Change, Explanation, Weight, WhatIf } from "../protocol";
import { button, type Child, element, highlighting, lineOf, section, sourceLink } from "./dom";
import { send } from "./host";
import { more } from "./lists";

interface Row {
  weight: Weight;
  slider: HTMLInputElement;
  field: HTMLInputElement;
  item: HTMLElement;
}

/** The section that tries other probabilities. */
export class Sliders {
  readonly section: Child;
  private readonly atom: string;
  private readonly rows: Row[];
  private readonly changes = new Map<string, number>();
  private readonly answer = element("output", "answer");
  private readonly outcome: HTMLElement;
  /** One request is out at a time. If a slider moves meanwhile, its answer is `outdated`. */
  private request: "none" | "current" | "outdated" = "none";

  constructor(
    { atom, weights, probability_text }: Explanation,
    limit: Limit,
    private readonly revision: number,
    previous: Sliders | undefined,
  ) {
    this.atom = atom;
    this.rows = weights.slice(0, limit.entries).map((weight) =>
      this.createRow(
        weight,
        weights.some((other) => other !== weight && other.atom === weight.atom),
      ),
    );
    this.outcome = element(
      "div",
      "outcome",
      element("span", "muted", `${probability_text ?? "?"} becomes`),
      this.answer,
      button("action", "Write to file", () => this.finish(() => this.post("write"))),
      button("action secondary", "Reset", () => this.finish(() => this.reset())),
    );
    const table = element("ul", "table", ...this.rows.map(({ item }) => item));
    this.section =
      weights.length > 0 &&
      section(
        "what-if",
        "What if",
        "try other probabilities",
        table,
        more(weights, limit),
        this.outcome,
      );
    this.reset();
    if (previous?.atom === atom) this.keepChanges(previous);
  }

  receive(revision: number, result: WhatIf): void {
    if (revision !== this.revision) return;
    const isOutdated = this.request === "outdated";
    this.request = "none";
    if (this.changes.size === 0) return;
    if (isOutdated) this.ask();
    else this.showValues(result.weights);
    // While a slider is dragged, the latest answer is shown as pending.
    this.answer.value = result.probability_text;
    this.answer.classList.toggle("pending", isOutdated);
  }

  private createRow(weight: Weight, hasNamesake: boolean): Row {
    const input = (type: string, step: string): HTMLInputElement =>
      Object.assign(element("input", ""), {
        type,
        step,
        min: "0",
        max: String(weight.max),
        ariaLabel: `Probability of ${weight.atom}`,
      });
    const slider = input("range", "0.01");
    const field = input("number", "any");
    slider.addEventListener("input", () => {
      field.value = slider.value;
      this.change(weight, slider.valueAsNumber);
    });
    field.addEventListener("change", () => {
      if (field.value && field.reportValidity()) this.change(weight, field.valueAsNumber);
    });
    const shared = weight.coins > 1 && element("span", "muted", ` ×${weight.coins}`);
    const item = element(
      "li",
      "",
      element("span", "", sourceLink(weight.atom, weight), hasNamesake && lineOf(weight), shared),
      slider,
      field,
    );
    return { weight, slider, field, item: highlighting(item, [weight]) };
  }

  /** A slider stays where it was put for as long as its written weight does. */
  private keepChanges(previous: Sliders): void {
    const name = ({ id, atom, value, location }: Weight): string =>
      JSON.stringify([id, atom, value, location?.uri]);
    const moved = new Map(
      previous.rows.map(({ weight }) => [name(weight), previous.changes.get(weight.id)]),
    );
    for (const { weight, slider, field } of this.rows) {
      const value = moved.get(name(weight));
      if (value === undefined) continue;
      slider.value = field.value = String(value);
      this.change(weight, value);
    }
  }

  /** The buttons are about to vanish, so the focus goes to a slider that was moved. */
  private finish(action: () => void): void {
    this.rows.find(({ weight }) => this.changes.has(weight.id))?.slider.focus();
    action();
  }

  private change({ id }: Weight, value: number): void {
    this.changes.set(id, value);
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
    this.showValues([]);
  }

  /** The server may have moved other heads of a disjunction, or lowered a value. */
  private showValues(used: Change[]): void {
    for (const { weight, slider, field, item } of this.rows) {
      const { value } = used.find(({ id }) => id === weight.id) ?? weight;
      slider.value = field.value = String(value);
      item.classList.toggle("changed", value !== weight.value);
    }
  }
}
