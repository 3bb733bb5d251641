// An edit is a list of positions, so it garbles any text but the one it was computed from.

import { readFileSync } from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import {
  type CodeAction,
  CodeActionRequest,
  type LanguageClient,
  type Middleware,
  type OptionalVersionedTextDocumentIdentifier,
  RenameRequest,
  TextDocumentEdit,
  type WorkspaceEdit,
} from "vscode-languageclient/node";

import { identity } from "./files";

export const applyEditCommand = "problens.applyEdit";

/** An edit, with the text on disk of each of its files that the server did not have open. */
export interface PendingEdit {
  edit: WorkspaceEdit;
  diskTexts: Record<string, string | undefined>;
}

/** Call this as soon as the edit arrives, since the disk has no versions. */
export function pending(edit: WorkspaceEdit): PendingEdit {
  const onDisk = targets(edit).filter(({ version }) => version === null);
  return { edit, diskTexts: Object.fromEntries(onDisk.map(({ uri }) => [uri, readDisk(uri)])) };
}

/** Applies all of the edit, or none of it and throws why. */
export async function applyEdit(client: LanguageClient, pendingEdit: PendingEdit): Promise<void> {
  const converted = await client.protocol2CodeConverter.asWorkspaceEdit(pendingEdit.edit);
  assertCurrent(pendingEdit);
  if (!(await vscode.workspace.applyEdit(converted)))
    throw new Error("The file could not be changed.");
}

/** VS Code applies renames and code actions by itself, whatever has become of their files. */
export const guardEdits: Middleware["sendRequest"] = async (type, params, token, next) => {
  const result = await next(type, params, token);
  if (result && type === RenameRequest.type) assertCurrent(pending(result));
  if (result && type === CodeActionRequest.type) (result as CodeAction[]).forEach(deferEdit);
  return result;
};

/** An action may be chosen long after it was offered, so it is checked only then. */
function deferEdit(action: CodeAction): void {
  if (!action.edit) return;
  const { title, edit } = action;
  action.command = { title, command: applyEditCommand, arguments: [pending(edit)] };
  delete action.edit;
}

function assertCurrent({ edit, diskTexts }: PendingEdit): void {
  for (const { uri, version } of targets(edit)) {
    const file = identity(uri);
    const buffers = vscode.workspace.textDocuments.filter((it) => identity(it.uri) === file);
    const name = path.posix.basename(vscode.Uri.parse(uri).path);
    const spelling = vscode.Uri.parse(uri).toString();
    const isUnchanged =
      version === null
        ? readDisk(uri) === diskTexts[uri]
        : buffers.some((it) => it.uri.toString() === spelling && it.version === version);
    if (!isUnchanged) throw new Error(`Nothing was edited: ${name} has changed. Try again.`);
    if (version === null && buffers.some((it) => normalize(it.getText()) !== diskTexts[uri]))
      throw new Error(`Nothing was edited: ${name} differs from the file on disk. Save it first.`);
  }
}

function targets({
  documentChanges = [],
}: WorkspaceEdit): OptionalVersionedTextDocumentIdentifier[] {
  return documentChanges.flatMap((it) => (TextDocumentEdit.is(it) ? it.textDocument : []));
}

function readDisk(uri: string): string | undefined {
  try {
    return normalize(readFileSync(vscode.Uri.parse(uri).fsPath, "utf8"));
  } catch {
    return undefined;
  }
}

/** A buffer has no byte order mark, and one kind of line end. */
function normalize(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}
