// Does for the panel's page, which is in a frame, what the VS Code extension does for it.

import { ListOptions } from "../../../vscode/src/explain/lists";
import type { FromPage, ToPage } from "../../../vscode/src/explain/messages";
import type { Change } from "../../../vscode/src/protocol";
import type { Inference } from "../analysis/protocol";
import { highlights } from "../editor/layers";
import { type News, onFailure, type Session } from "../session";
import { notify, part } from "./dom";

interface Choice {
  atom: string;
  model: string | undefined;
  /** The session's revision when it was made. */
  revision: number;
  /** Whether the text as it is now gives the atom no probability. */
  isRefused?: boolean;
}

export class ExplanationView {
  private readonly frame = part("explanation", HTMLIFrameElement);
  /** What the user has asked about, and in which model. Otherwise the first answer is explained. */
  private chosen: Choice | undefined;
  /** Of the text as it is now, once it is final. */
  private inference: Inference | undefined;
  private revision = 0;
  private readonly lists = new ListOptions();

  constructor(private readonly session: Session) {
    session.onNews((news) => this.follow(news));
    addEventListener("message", ({ source, data }: MessageEvent<FromPage>) => {
      if (source === this.frame.contentWindow) this.receive(data);
    });
    this.frame.src = "panel.html";
  }

  show(atom: string): void {
    const { model, revision, explainer } = this.session;
    explainer.cancel();
    this.chosen = { atom, model, revision };
    this.lists.reset();
    this.refresh();
    this.frame.scrollIntoView({ block: "nearest" });
  }

  /** An answer that ran into a limit would only do so again. */
  private get atom(): string | undefined {
    return this.chosen?.atom ?? this.inference?.answers.find(([, , , exact]) => exact)?.[0];
  }

  private follow(news: News): void {
    if (news.kind === "outdated") {
      if (news.change === "load") [this.chosen, this.frame.hidden] = [undefined, true];
      if (this.chosen) this.chosen.isRefused = false;
      this.inference = undefined;
      this.outdate();
    } else if (news.kind === "model") {
      if (this.chosen?.model !== this.session.model) this.chosen = undefined;
      if (this.chosen || news.dialect === null) this.refresh();
    } else if (news.kind === "answers" && news.isFinal) {
      this.inference = news.inference;
      if (this.chosen) this.dropLostChoice();
      else this.refresh();
    } else if (news.kind === "failure" && !this.chosen) this.refresh();
  }

  /** A choice outlasts the mistakes of typing, but not a sound model that has lost its atom. */
  private dropLostChoice(): void {
    const { chosen, inference, session } = this;
    if (!chosen?.isRefused || chosen.revision === session.revision || !inference) return;
    if (inference.diagnostics.some(({ severity }) => severity === "error")) return;
    if (inference.answers.some(([atom]) => atom === chosen.atom)) return;
    this.chosen = undefined;
    this.refresh();
  }

  private receive(message: FromPage): void {
    const { files } = this.session;
    switch (message.kind) {
      case "more":
      case "order":
      case "observe":
        this.lists.apply(message);
        this.refresh();
        break;
      case "loaded":
        this.refresh();
        break;
      case "explain":
        this.show(message.atom);
        break;
      case "highlight": {
        const shown = message.locations.filter(({ uri }) => uri === files.active);
        const ranges = shown.map(({ range }) => range);
        highlights.show(files.view, ranges);
        break;
      }
      case "reveal":
        files.reveal(message.location);
        break;
      case "whatIf":
      case "write":
        if (message.revision === this.revision)
          this.attempt(this.tryChanges(message.changes, message.kind === "write"));
    }
  }

  private outdate(): void {
    this.revision += 1;
    highlights.show(this.session.files.view, []);
    this.post({ kind: "stale" });
  }

  private refresh(): void {
    this.outdate();
    const { atom } = this;
    const { model } = this.session;
    this.frame.hidden = atom === undefined || model === undefined;
    if (atom !== undefined && model !== undefined) this.attempt(this.explain(model, atom));
  }

  private attempt(work: Promise<void>): void {
    const { revision } = this;
    work.catch(
      onFailure((message) => {
        if (revision === this.revision) this.post({ kind: "failure", message });
      }),
    );
  }

  private async explain(model: string, atom: string): Promise<void> {
    const { revision } = this;
    const { request, listing } = this.lists;
    const explanation = await this.session.explainer.ask(model, { kind: "explain", atom, request });
    if (revision !== this.revision) return;
    this.post({ kind: "explanation", revision, explanation, listing });
    if (this.chosen) this.chosen.isRefused = explanation.withheld !== null;
    this.dropLostChoice();
  }

  private async tryChanges(changes: Change[], write: boolean): Promise<void> {
    const { revision, atom = "" } = this;
    const { explainer, model = "", files } = this.session;
    const result = await explainer.ask(model, { kind: "whatIf", atom, changes });
    if (revision !== this.revision) return;
    if (!write) this.post({ kind: "whatIf", revision, result: { ...result, edit: null } });
    else if (result.edit) files.apply(result.edit);
    else notify(`Nothing was edited. ${result.edit_refusal ?? ""}.`);
  }

  private post(message: ToPage): void {
    this.frame.contentWindow?.postMessage(message);
  }
}
