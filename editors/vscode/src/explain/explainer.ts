import * as vscode from "vscode";

import { isLive } from "../dialect";
import type { ExplainParams } from "../protocol";
import type { Server } from "../server";
import { ExplanationPanel } from "./panel";

/** The command `problens.explain`, and the one panel that it opens. */
export class Explainer implements vscode.Disposable {
  private panel: ExplanationPanel | undefined;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly server: Server,
  ) {}

  /** A code lens or action passes what to explain, a menu the file, and the palette nothing. */
  explain(argument?: ExplainParams | vscode.Uri): void {
    const subject = argument && !(argument instanceof vscode.Uri) ? argument : subjectAtCursor();
    if (!subject) return;
    this.panel ??= new ExplanationPanel(this.extensionUri, this.server, subject, () => {
      this.panel = undefined;
    });
    this.panel.show(subject);
  }

  dispose(): void {
    this.panel?.close();
  }
}

function subjectAtCursor(): ExplainParams | undefined {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !isLive(editor.document)) return undefined;
  const { line, character } = editor.selection.active;
  return { uri: editor.document.uri.toString(), position: { line, character } };
}
