import { execFile } from "node:child_process";
import { statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";

/** Enough for a first start on a busy machine. */
const versionTimeoutInMilliseconds = 15_000;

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

/** Another program would be restarted again and again, or be waited for without end. */
export async function assertIsServer(executable: string): Promise<void> {
  const run = promisify(execFile)(executable, ["--version"], {
    timeout: versionTimeoutInMilliseconds,
  });
  run.child.stdin?.end();
  const problem = await run.then(
    ({ stdout }) => (stdout.startsWith("problens ") ? undefined : "is not the problens server"),
    (error: unknown) =>
      // The system's refusals have names, and a program's own exit statuses are numbers.
      error instanceof Error && "code" in error && typeof error.code === "string"
        ? `cannot be run (${error.code})`
        : "is not the problens server",
  );
  if (problem)
    throw new Error(
      `"${executable}" ${problem}. Name the problens program in the setting problens.server.path, or clear it to use the bundled server.`,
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
