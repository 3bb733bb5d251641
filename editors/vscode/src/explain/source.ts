// Pointing from the panel into the source.

import * as vscode from "vscode";

import type { Location } from "../protocol";

export class Highlighter implements vscode.Disposable {
  private readonly decoration = vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor("editor.findMatchHighlightBackground"),
    outline: "1px solid",
    outlineColor: new vscode.ThemeColor("editor.findMatchHighlightBorder"),
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.findMatchForeground"),
    borderRadius: "2px",
  });

  /** Replaces what was highlighted before. */
  highlight(locations: Location[]): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const here = locations.filter(({ uri }) => shows(editor, uri));
      editor.setDecorations(this.decoration, here.map(toRange));
    }
  }

  dispose(): void {
    this.decoration.dispose();
  }
}

/** Goes to `location`, in the column of its file or else of the model, so the panel stays in view. */
export async function reveal(location: Location, modelUri: string): Promise<void> {
  const editorOf = (uri: string): vscode.TextEditor | undefined =>
    vscode.window.visibleTextEditors.find((editor) => shows(editor, uri));
  await vscode.window.showTextDocument(vscode.Uri.parse(location.uri), {
    selection: toRange(location),
    // A preview would take the place of a model that is itself one, and so close it.
    preview: false,
    viewColumn: (editorOf(location.uri) ?? editorOf(modelUri))?.viewColumn ?? vscode.ViewColumn.One,
  });
}

/** The server and VS Code escape different characters of a URI. */
function shows(editor: vscode.TextEditor, uri: string): boolean {
  return editor.document.uri.toString() === vscode.Uri.parse(uri).toString();
}

function toRange({ range: { start, end } }: Location): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}
