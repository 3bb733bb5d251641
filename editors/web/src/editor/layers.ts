// What is drawn over the text. Each layer moves with edits until it is replaced.

import { type Extension, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";

import { element } from "../../../vscode/src/webview/dom";
import type { Hint, Range, Token } from "../analysis/protocol";
import { extentOf, offsetOf } from "./places";

class Layer<Item> {
  private readonly replace = StateEffect.define<Item[]>();
  readonly extension: Extension;

  constructor(decorate: (item: Item, doc: Text) => [Decoration, { from: number; to: number }]) {
    const draw = (items: Item[], doc: Text): DecorationSet => {
      const ranges = items
        .map((item) => decorate(item, doc))
        .filter(([decoration, { from, to }]) => decoration.point || from < to)
        .map(([decoration, { from, to }]) => decoration.range(from, to));
      return Decoration.set(ranges, true);
    };
    this.extension = StateField.define<DecorationSet>({
      create: () => Decoration.none,
      update: (drawn, { effects, changes, newDoc }) => {
        const items = effects.findLast((effect) => effect.is(this.replace))?.value;
        return items ? draw(items, newDoc) : drawn.map(changes);
      },
      provide: (field) => EditorView.decorations.from(field),
    });
  }

  show(view: EditorView, items: Item[]): void {
    view.dispatch({ effects: this.replace.of(items) });
  }
}

class HintWidget extends WidgetType {
  constructor(private readonly hint: Hint) {
    super();
  }

  override eq({ hint }: HintWidget): boolean {
    return hint.label === this.hint.label && hint.tooltip === this.hint.tooltip;
  }

  override toDOM(): HTMLElement {
    const label = element("span", "hint", this.hint.label);
    label.title = this.hint.tooltip ?? "";
    return label;
  }

  /** A click on a hint puts the cursor beside it. */
  override ignoreEvent(): boolean {
    return false;
  }
}

export const hints = new Layer<Hint>((hint, doc) => {
  const at = offsetOf(doc, hint.at);
  return [Decoration.widget({ widget: new HintWidget(hint), side: 1 }), { from: at, to: at }];
});

export const tokens = new Layer<Token>(({ kind, is_definition, range }, doc) => [
  Decoration.mark({ class: `token-${kind}${is_definition ? " token-definition" : ""}` }),
  extentOf(doc, range),
]);

/** The places of what is pointed at in the explanation. */
export const highlights = new Layer<Range>((range, doc) => [
  Decoration.mark({ class: "highlight" }),
  extentOf(doc, range),
]);
