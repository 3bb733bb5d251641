import { statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";

/** The server to run: the setting, else the bundled one, else PATH's. Throws what to do if none. */
export function findExecutable(extensionPath: string): string {
  // VS Code leaves out an untrusted workspace's value, since the manifest restricts this setting.
  const setting = vscode.workspace.getConfiguration("problens").get("server.path", "").trim();
  const candidates = setting
    ? placesFor(setting)
    : [path.join(extensionPath, "dist", "problens"), ...onPath("problens")];
  const found = candidates.flatMap(withSuffixes).find(isFile);
  if (found) return found;
  throw new Error(
    setting
      ? `There is no server at "${setting}". Correct the setting problens.server.path, or clear it to use the bundled server.`
      : "No problens server was found. Put problens on PATH, or name it in the setting problens.server.path.",
  );
}

function placesFor(setting: string): string[] {
  if (/^~[\\/]/.test(setting)) return [path.join(homedir(), setting.slice(2))];
  if (path.isAbsolute(setting)) return [setting];
  if (path.basename(setting) === setting) return onPath(setting);
  const folders = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
  return folders.map((folder) => path.join(folder.uri.fsPath, setting));
}

/** Unlike the system's own search, this never looks in the current folder. */
function onPath(name: string): string[] {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  return folders
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => path.join(folder, name));
}

function withSuffixes(file: string): string[] {
  return process.platform === "win32" ? [`${file}.exe`, file] : [file];
}

function isFile(file: string): boolean {
  try {
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
