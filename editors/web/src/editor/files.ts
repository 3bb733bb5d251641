// The open files, of which one is in the view. Each keeps its own cursor and undo history.

import { isolateHistory } from "@codemirror/commands";
import { EditorState, type Extension, type Text } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

import type { Edit, Location } from "../analysis/protocol";
import type { Work, WorkFile } from "../work/format";
import { extentOf } from "./places";

interface OpenFile extends WorkFile {
  state: EditorState;
  /** The editor knows no byte order mark and only `\n`, so these are put back. */
  mark: string;
  lineEnd: string;
}

/** An `edit` changes a text or a name, and so makes the work the user's own. */
export type FilesChange = "edit" | "switch" | "load";

export class Files {
  readonly view: EditorView;
  private files: OpenFile[] = [];
  private shown: OpenFile | undefined;
  private readonly listeners: ((change: FilesChange) => void)[] = [];

  constructor(
    parent: HTMLElement,
    private readonly extensions: () => Extension,
  ) {
    this.view = new EditorView({
      parent,
      dispatchTransactions: (transactions, view) => {
        view.update(transactions);
        if (!this.shown) return;
        setState(this.shown, view.state);
        if (transactions.some(({ docChanged }) => docChanged)) this.announce("edit");
      },
    });
  }

  get active(): string {
    return this.shown?.name ?? "";
  }

  get names(): string[] {
    return this.files.map(({ name }) => name);
  }

  get work(): Work {
    const files = this.files.map(({ name, mark, text }) => ({ name, text: mark + text }));
    return { files, active: this.active };
  }

  texts(): Map<string, string> {
    return new Map(this.files.map(({ name, text }) => [name, text]));
  }

  doc(name: string): Text | undefined {
    return this.file(name)?.state.doc;
  }

  onChange(listener: (change: FilesChange) => void): void {
    this.listeners.push(listener);
  }

  load({ files, active }: Work): void {
    this.files = files.map((file) => this.open(file));
    this.present(this.file(active));
    this.announce("load");
  }

  show(name: string): void {
    if (name === this.active || !this.file(name)) return;
    this.present(this.file(name));
    this.announce("switch");
  }

  /** Adds files, in place of any with the same names, and shows the first. */
  add(files: WorkFile[]): void {
    const added = files.map((file) => this.open(file));
    this.files = [...new Map([...this.files, ...added].map((it) => [it.name, it])).values()];
    this.present(this.file(added[0]?.name ?? this.active));
    this.announce("edit");
  }

  renameActive(name: string): void {
    if (this.shown) this.shown.name = name;
    this.announce("edit");
  }

  removeActive(): void {
    this.files = this.files.filter((file) => file !== this.shown);
    this.present(this.files[0]);
    this.announce("edit");
  }

  /** The edits must be of the texts as they are now. */
  apply(edits: Edit[]): void {
    const byFile = Map.groupBy(edits, ({ location }) => this.file(location.uri));
    if (byFile.has(undefined)) throw new Error("Nothing was edited: a library cannot be changed.");
    for (const [file, own] of byFile) {
      if (!file) continue;
      const changes = own.map(({ location, text }) => ({
        ...extentOf(file.state.doc, location.range),
        insert: text,
      }));
      const transaction = file.state.update({ changes, annotations: isolateHistory.of("full") });
      if (file === this.shown) this.view.update([transaction]);
      setState(file, transaction.state);
    }
    if (edits.length > 0) this.announce("edit");
  }

  reveal({ uri, range }: Location): void {
    if (!this.file(uri)) return;
    this.show(uri);
    const { from, to } = extentOf(this.view.state.doc, range);
    this.view.dispatch({ selection: { anchor: to, head: from }, scrollIntoView: true });
    this.view.focus();
  }

  private file(name: string): OpenFile | undefined {
    return this.files.find((file) => file.name === name);
  }

  private open({ name, text: whole }: WorkFile): OpenFile {
    const mark = whole.startsWith("\uFEFF") ? "\uFEFF" : "";
    const text = whole.slice(mark.length);
    const state = EditorState.create({ doc: text, extensions: this.extensions() });
    return { name, text, state, mark, lineEnd: /\r\n?|\n/.exec(text)?.[0] ?? "\n" };
  }

  private present(file: OpenFile | undefined): void {
    this.shown = file;
    if (file) this.view.setState(file.state);
  }

  private announce(change: FilesChange): void {
    for (const listener of this.listeners) listener(change);
  }
}

function setState(file: OpenFile, state: EditorState): void {
  if (state.doc !== file.state.doc) file.text = state.doc.sliceString(0, undefined, file.lineEnd);
  file.state = state;
}
