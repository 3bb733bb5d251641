// Keeps what is known in step with the text.

import { Analyst, type Context, Outdated } from "./analysis/analyst";
import type { Edit, Hint, Inference, Problem } from "./analysis/protocol";
import type { Files, FilesChange } from "./editor/files";

/** Most edits are answered well within this, by a worker that remembers the last text. */
const graceInMilliseconds = 200;

/** Something new about the text. `outdated` comes first after every change. */
export type News =
  | { kind: "outdated"; change: FilesChange }
  | { kind: "model"; dialect: string | null }
  | { kind: "problems"; problems: Problem[] }
  | { kind: "hints"; hints: Hint[] }
  | { kind: "answers"; inference: Inference; isFinal: boolean }
  | { kind: "failure"; message: string };

export class Session {
  /** Never runs the program, so colours, completion and most mistakes never wait for that. */
  readonly reader: Analyst;
  /** Answers the queries, and what builds on them. */
  readonly solver: Analyst;
  /** Explains one atom at a time. */
  readonly explainer: Analyst;
  /** Finds likeliest states, strategies and weights. */
  readonly optimiser: Analyst;
  /** The seconds that each of them may spend on a question. */
  timeout = 10;
  /** The program that is run: the one shown, or while a table is shown the one before. */
  model: string | undefined;
  /** Counts the changes. */
  revision = 0;
  isSolved = false;
  private readonly listeners: ((news: News) => void)[] = [];

  constructor(
    module: Promise<WebAssembly.Module>,
    readonly files: Files,
  ) {
    const context = (): Context => ({ texts: files.texts(), timeout: this.timeout });
    this.reader = new Analyst(module, context);
    this.solver = new Analyst(module, context, graceInMilliseconds);
    this.explainer = new Analyst(module, context, graceInMilliseconds);
    this.optimiser = new Analyst(module, context, graceInMilliseconds);
    files.onChange((change) => this.refresh(change));
  }

  get showsModel(): boolean {
    return this.model === this.files.active;
  }

  onNews(listener: (news: News) => void): void {
    this.listeners.push(listener);
  }

  /** A way to make edits that does nothing once the text that they are for has changed. */
  applier(edits: Edit[]): () => void {
    const { revision } = this;
    return () => {
      if (revision === this.revision) this.files.apply(edits);
    };
  }

  refresh(change: FilesChange): void {
    this.revision += 1;
    this.isSolved = false;
    if (change === "load") this.model = undefined;
    for (const analyst of [this.reader, this.solver, this.explainer, this.optimiser])
      analyst.cancel();
    this.tell({ kind: "outdated", change });
    this.run().catch(onFailure((message) => this.tell({ kind: "failure", message })));
  }

  private async run(): Promise<void> {
    const model = await this.findModel();
    if (model === undefined) return;
    // Inference finds these mistakes too, and may be first.
    const check = this.reader.ask(model, { kind: "check" });
    let isInferred = false;
    check.then(
      (problems) => isInferred || this.tell({ kind: "problems", problems }),
      () => undefined,
    );
    const show = (inference: Inference): void => {
      isInferred = true;
      this.tell({ kind: "problems", problems: inference.diagnostics });
      this.tell({ kind: "answers", inference, isFinal: this.isSolved });
    };
    const inference = await this.solver.ask(model, { kind: "infer" }, (progress) => {
      show(progress);
      this.tell({ kind: "hints", hints: progress.hints });
    });
    this.isSolved = true;
    show(inference);
    this.tell({ kind: "hints", hints: await this.solver.ask(model, { kind: "hints" }) });
  }

  private async findModel(): Promise<string | undefined> {
    const { active, names } = this.files;
    const before = names.filter((name) => name === this.model);
    for (const name of new Set([active, ...before, ...names])) {
      const dialect = await this.reader.ask(name, { kind: "dialect" });
      if (dialect === null) continue;
      this.model = name;
      this.tell({ kind: "model", dialect });
      return name;
    }
    this.model = undefined;
    this.tell({ kind: "model", dialect: null });
    return undefined;
  }

  private tell(news: News): void {
    for (const listener of this.listeners) listener(news);
  }
}

/** A handler of errors that passes over outdated questions. */
export function onFailure(report: (message: string) => void): (error: unknown) => void {
  return (error) => {
    if (!(error instanceof Outdated)) report(reasonOf(error));
  };
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
