import { realpathSync } from "node:fs";
import * as vscode from "vscode";

/** The same string for every spelling of a file: through a link, or with other escapes. */
export function identity(uri: vscode.Uri | string): string {
  const parsed = typeof uri === "string" ? vscode.Uri.parse(uri) : uri;
  if (parsed.scheme !== "file") return parsed.toString();
  try {
    return vscode.Uri.file(realpathSync.native(parsed.fsPath)).toString();
  } catch {
    // The file has not been saved yet.
    return parsed.toString();
  }
}
