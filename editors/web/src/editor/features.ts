// The editing that asks the module: colours, hints, mistakes, hovers and completion.

import {
  autocompletion,
  type Completion as Option,
  type CompletionContext,
  type CompletionResult,
  snippet,
} from "@codemirror/autocomplete";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import type { Extension, Text } from "@codemirror/state";
import { EditorView, hoverTooltip, type Tooltip } from "@codemirror/view";

import type { Completion, Problem } from "../analysis/protocol";
import type { News, Session } from "../session";
import { attempt, button, element, prose } from "../view/dom";
import { hints, tokens } from "./layers";
import { renderMarkdown } from "./markdown";
import { caretAt, extentOf } from "./places";

export class Features {
  readonly extension: Extension = [
    autocompletion({ override: [(context) => this.complete(context)], icons: false }),
    hoverTooltip((_, offset) => this.hover(offset), { hideOnChange: true }),
    EditorView.updateListener.of(({ viewportChanged, docChanged }) => {
      if (viewportChanged && !docChanged) this.colour();
    }),
  ];

  constructor(
    private readonly session: Session,
    private readonly explain: (atom: string) => void,
  ) {
    session.onNews((news) => this.receive(news));
  }

  private get view(): EditorView {
    return this.session.files.view;
  }

  private receive(news: News): void {
    const { files, showsModel } = this.session;
    switch (news.kind) {
      case "outdated":
        // Hints that an edit has outdated are dimmed, and those of another file's past are dropped.
        this.view.dom.parentElement?.classList.add("stale");
        if (news.change !== "edit") hints.show(this.view, []);
        break;
      case "model":
        if (showsModel) this.colour();
        else for (const layer of [tokens, hints]) layer.show(this.view, []);
        if (news.dialect === null) this.mark([]);
        break;
      case "problems":
        this.mark(news.problems.filter(({ location }) => location.uri === files.active));
        break;
      case "hints":
        hints.show(this.view, showsModel ? news.hints : []);
        this.view.dom.parentElement?.classList.remove("stale");
        break;
      case "failure":
        hints.show(this.view, []);
    }
  }

  private colour(): void {
    const { reader, files, showsModel } = this.session;
    const { state, viewport } = this.view;
    if (!showsModel) return;
    const [start, end] = [caretAt(state.doc, viewport.from), caretAt(state.doc, viewport.to)];
    attempt(async () => {
      const found = await reader.ask(files.active, { kind: "tokens", range: [start, end] });
      tokens.show(this.view, found);
    });
  }

  private mark(problems: Problem[]): void {
    const { state } = this.view;
    const diagnostics = problems.map((problem) => this.diagnostic(problem, state.doc));
    this.view.dispatch(setDiagnostics(state, diagnostics));
  }

  private diagnostic({ location, severity, message, fixes }: Problem, doc: Text): Diagnostic {
    return {
      ...extentOf(doc, location.range),
      severity,
      message,
      renderMessage: () => element("span", "", ...prose(message)),
      actions: fixes.map(({ title, edits }) => {
        const apply = this.session.applier(edits);
        return { name: title.replaceAll("`", ""), apply: () => attempt(apply) };
      }),
    };
  }

  private async hover(offset: number): Promise<Tooltip | null> {
    const { solver, explainer, reader, files, showsModel, isSolved } = this.session;
    if (!showsModel) return null;
    const { doc } = this.view.state;
    const at = caretAt(doc, offset);
    const [hover, atom] = await Promise.all([
      // It must not wait for a hard query elsewhere in the model.
      (isSolved ? solver : explainer).ask(files.active, { kind: "hover", at }),
      reader.ask(files.active, { kind: "atomAt", at }),
    ]).catch(() => []);
    if (!hover) return null;
    const { from, to } = extentOf(doc, hover.range);
    const dom = renderMarkdown(hover.text);
    if (atom) dom.append(button("link", "Explain", () => this.explain(atom)));
    return { pos: from, end: to, create: () => ({ dom }) };
  }

  private async complete(context: CompletionContext): Promise<CompletionResult | null> {
    const { reader, files, showsModel } = this.session;
    // After a number or a full stop, Enter must begin a line and not take a suggestion.
    const isInName = context.matchBefore(/[\p{L}_][\p{L}\p{N}_]*/u) !== null;
    if (!showsModel || !(context.explicit || isInName)) return null;
    // The question is then asked again, where it would have had no answer.
    context.addEventListener("abort", () => undefined, { onDocChange: true });
    const at = caretAt(context.state.doc, context.pos);
    const found = await reader.ask(files.active, { kind: "complete", at }).catch(() => null);
    if (!found) return null;
    const options = found.items.map(option);
    return { ...extentOf(context.state.doc, found.range), options, filter: false };
  }
}

function option({ label, detail, documentation, pieces }: Completion): Option {
  const escaped = pieces.map((piece) => piece.replace(/[{}]/g, "\\$&"));
  const template = escaped.map((piece, at) => (at % 2 ? `\${${at}:${piece}}` : piece)).join("");
  const apply = pieces.length > 1 ? snippet(template) : pieces.join("");
  return { label, detail, apply, ...(documentation && { info: documentation }) };
}
