// `.pl` and `.rkt` belong to other languages too, so such a file is claimed by its content,
// or because a model consults it.

import * as vscode from "vscode";

import { type Dialect, isModel, isProbalog, isProblog } from "./dialect";
import type { LoadedFiles } from "./loaded";

const otherLanguages = ["perl", "plaintext", "prolog", "racket"];

/** Claims files as they are opened or typed. `memory` keeps those that the user switched back. */
export function claimModels(memory: vscode.Memento, loaded: LoadedFiles): vscode.Disposable {
  // A change of language reopens the same object, whereas closing a file discards it.
  const wereModels = new WeakSet<vscode.TextDocument>();

  function inspect(document: vscode.TextDocument): void {
    const key = `switchedBack:${document.uri.toString()}`;
    const isSwitchedBack = memory.get(key) === true;
    if (isModel(document)) {
      wereModels.add(document);
      if (isSwitchedBack) void memory.update(key, undefined);
    } else if (wereModels.has(document)) {
      // The name of an unsaved buffer will be used again for other text.
      if (!isSwitchedBack && !document.isUntitled) void memory.update(key, true);
    } else if (!isSwitchedBack) {
      const dialect = detect(document, loaded);
      if (dialect) void vscode.languages.setTextDocumentLanguage(document, dialect);
    }
  }

  vscode.workspace.textDocuments.forEach(inspect);
  return vscode.Disposable.from(
    loaded.onChange(() => vscode.workspace.textDocuments.forEach(inspect)),
    vscode.workspace.onDidOpenTextDocument(inspect),
    vscode.workspace.onDidChangeTextDocument(({ document }) => inspect(document)),
  );
}

function detect(document: vscode.TextDocument, loaded: LoadedFiles): Dialect | undefined {
  const isCandidate = (extension: string): boolean =>
    (document.isUntitled || document.uri.path.endsWith(extension)) &&
    otherLanguages.includes(document.languageId) &&
    vscode.workspace.getConfiguration("problens").get("detectByContent", true);

  if (isCandidate(".rkt") && isProbalog(document)) return "probalog";
  if (isCandidate(".pl") && isProblog(document, loaded.isConsulted(document))) return "problog";
  return undefined;
}
