// VS Code shows the old hints until a request for new ones returns. This takes them down sooner.

import { setTimeout as delay } from "node:timers/promises";
import * as vscode from "vscode";
import { InlayHintRequest, type LanguageClient, type Middleware } from "vscode-languageclient/node";

import { documentSelector, isLive, pythonCells } from "./dialect";

/** Long enough that a quick answer replaces the old one without a flicker. */
const patienceInMilliseconds = 150;
/** Hints that an edit follows this closely may have been dropped on their way to the window. */
const transitInMilliseconds = 50;
/** Longer than the gap between two keys of steady typing. */
const pauseInMilliseconds = 300;

export class Hints implements vscode.Disposable {
  /** The version of each document whose late hints now exist, and are about to be asked for again. */
  private readonly awaited = new WeakMap<vscode.TextDocument, number>();
  /** When each document was first edited after it last got hints. */
  private readonly outdatedSince = new WeakMap<vscode.TextDocument, number>();
  private pause: NodeJS.Timeout | undefined;
  private readonly subscription = vscode.workspace.onDidChangeTextDocument((event) => {
    if (event.contentChanges.length > 0 && isLive(event.document)) this.onEdit(event.document);
  });

  constructor(private readonly client: () => LanguageClient | undefined) {}

  /**
   * The server holds a request until its numbers exist. So a slow request returns nothing at once,
   * and is repeated when they do. Only that repeat may wait: VS Code drops an answer that crosses
   * its next request, so the old hints may outlast one that was empty.
   */
  readonly provide: Middleware["provideInlayHints"] = async (document, range, token, next) => {
    const { version } = document;
    const request = Promise.resolve(next(document, range, token));
    const hints =
      this.awaited.get(document) === version
        ? await request
        : await Promise.race([request, delay(patienceInMilliseconds, "late" as const)]);
    // VS Code drops the result of a cancelled request, so what it shows has not changed.
    if (token.isCancellationRequested) return null;
    setTimeout(() => {
      if (document.version === version) this.outdatedSince.delete(document);
    }, transitInMilliseconds);
    if (hints !== "late") {
      this.awaited.delete(document);
      return hints;
    }
    const repeat = (): void => {
      this.awaited.set(document, version);
      this.feature()?.getProvider(document)?.onDidChangeInlayHints.fire();
    };
    request.then(repeat, repeat);
    return [];
  };

  dispose(): void {
    clearTimeout(this.pause);
    this.subscription.dispose();
  }

  /**
   * Each key puts off or cancels VS Code's request, so steady typing would keep the old hints for
   * good. The one other thing that removes them is to have no provider, until the typing pauses.
   */
  private onEdit(document: vscode.TextDocument): void {
    const since = this.outdatedSince.get(document) ?? performance.now();
    this.outdatedSince.set(document, since);
    if (performance.now() - since < pauseInMilliseconds) return;
    this.feature()?.clear();
    clearTimeout(this.pause);
    this.pause = setTimeout(() => {
      // A server that has restarted meanwhile has brought a provider of its own.
      this.feature()?.clear();
      const registerOptions = { documentSelector: [...documentSelector, pythonCells] };
      this.feature()?.register({ id: "hints", registerOptions });
    }, pauseInMilliseconds);
  }

  private feature() {
    return this.client()?.getFeature(InlayHintRequest.method);
  }
}
