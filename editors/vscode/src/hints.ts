import { setTimeout } from "node:timers/promises";
import type * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient";

/** Long enough that a quick answer replaces the old one without a flicker. */
const patienceInMilliseconds = 150;

/**
 * VS Code shows the old hints until a request returns, and the server holds a request until its
 * numbers exist. So a slow request returns nothing at once, and is repeated when they do.
 */
export function hideStaleHints(
  askAgain: (document: vscode.TextDocument) => void,
): Middleware["provideInlayHints"] {
  const blanked = new WeakSet<vscode.TextDocument>();

  return async (document, range, token, next) => {
    const request = Promise.resolve(next(document, range, token));
    const hints = blanked.has(document)
      ? await request
      : await Promise.race([request, setTimeout(patienceInMilliseconds, "late" as const)]);
    // VS Code drops the result of a cancelled request, so what it shows has not changed.
    if (token.isCancellationRequested) return null;
    if (hints !== "late") {
      blanked.delete(document);
      return hints;
    }
    blanked.add(document);
    const repeat = (): void => askAgain(document);
    request.then(repeat, repeat);
    return [];
  };
}
