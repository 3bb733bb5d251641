// What can be done at the cursor. Each command has a key, and a place in the menu.

import { activateHover } from "@codemirror/view";

import type { Caret } from "../analysis/protocol";
import type { Session } from "../session";
import { type Command, showMenu } from "../view/menu";
import { notify } from "../view/dom";
import { caretAt } from "./places";

export function editingCommands(session: Session, explain: (atom: string) => void): Command[] {
  const { files, reader, solver } = session;
  const { view } = files;
  const caret = (offset = view.state.selection.main.head): Caret => caretAt(view.state.doc, offset);

  const explainAtCursor = async (): Promise<void> => {
    const atom = await reader.ask(files.active, { kind: "atomAt", at: caret() });
    if (atom === null) notify("There is no atom at the cursor.");
    else explain(atom);
  };
  const offerActions = async (): Promise<void> => {
    const { from, to, head } = view.state.selection.main;
    const range: [Caret, Caret] = [caret(from), caret(to)];
    const analyst = session.isSolved ? solver : reader;
    const fixes = await analyst.ask(files.active, { kind: "actions", range });
    if (fixes.length === 0) throw new Error("There is nothing to fix or rewrite at the cursor.");
    const offers = fixes.map(({ title, edits }) => ({ title, run: session.applier(edits) }));
    showMenu(offers, view.coordsAtPos(head) ?? view.dom.getBoundingClientRect());
  };
  const goToDefinition = async (): Promise<void> => {
    const [first] = await reader.ask(files.active, { kind: "definitions", at: caret() });
    if (first) files.reveal(first);
  };
  const rename = async (): Promise<void> => {
    const word = view.state.wordAt(view.state.selection.main.head);
    const name = prompt("The new name:", word ? view.state.sliceDoc(word.from, word.to) : "");
    if (name) files.apply(await reader.ask(files.active, { kind: "rename", at: caret(), name }));
  };
  const format = async (): Promise<void> =>
    files.apply(await reader.ask(files.active, { kind: "format" }));
  const describe = (): void => activateHover(view, view.state.selection.main.head, 1);

  const commands: Command[] = [
    { title: "Explain", key: "Mod-Enter", run: explainAtCursor },
    { title: "Describe", key: "Mod-i", run: describe },
    { title: "Fix or rewrite…", key: "Mod-.", run: offerActions },
    { title: "Go to the definition", key: "F12", run: goToDefinition },
    { title: "Rename…", key: "F2", run: rename },
    { title: "Format", key: "Mod-Shift-f", run: format },
  ];
  return commands.map(({ run, ...command }) => ({
    ...command,
    run: () => {
      view.focus();
      if (!session.showsModel) throw new Error(`\`${files.active}\` is not a model.`);
      return run();
    },
  }));
}
