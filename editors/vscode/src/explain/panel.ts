import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";

import { isLive } from "../dialect";
import { applyEdit, pending } from "../edits";
import type { Change, ExplainParams, Explanation, WhatIf } from "../protocol";
import type { Server } from "../server";
import { ListOptions } from "./lists";
import type { FromPage, ToPage } from "./messages";
import { createPage } from "./page";
import { Highlighter, reveal } from "./source";

const typingPauseInMilliseconds = 80;

/** Keeps the page in step with the text: it asks the server, and the page only draws. */
export class ExplanationPanel {
  private readonly panel: vscode.WebviewPanel;
  private readonly highlighter = new Highlighter();
  private revision = 0;
  private readonly lists = new ListOptions();
  private request = new vscode.CancellationTokenSource();
  private timer: NodeJS.Timeout | undefined;
  /** "Save As" has no event of its own: it saves a copy of the model, and then closes the model. */
  private copyUri: string | undefined;

  constructor(
    extensionUri: vscode.Uri,
    private readonly server: Server,
    private subject: ExplainParams,
    onClose: () => void,
  ) {
    this.panel = createPage(extensionUri);
    const subscriptions = vscode.Disposable.from(
      this.highlighter,
      this.panel.webview.onDidReceiveMessage((message: FromPage) => this.receive(message)),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length > 0 && (isLive(document) || server.loaded.isFollowed(document)))
          this.refresh();
      }),
      vscode.workspace.onDidSaveTextDocument((document) => this.noteCopy(document)),
      vscode.workspace.onDidCloseTextDocument(({ uri, isClosed }) => {
        if (uri.toString() !== this.modelUri()) return;
        if (isClosed && this.copyUri) this.subject = { ...this.subject, uri: this.copyUri };
        this.refresh();
      }),
      vscode.workspace.onDidRenameFiles(({ files }) => {
        for (const { oldUri, newUri } of files)
          this.followRename(oldUri.toString(), newUri.toString());
      }),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration("problens")) this.refresh();
      }),
      // The model also changes with the files that it loads, which only the server knows.
      server.onStatus(({ uri }) => {
        if (uri === this.modelUri()) this.refresh();
      }),
    );
    this.panel.onDidDispose(() => {
      this.abandonRequest();
      subscriptions.dispose();
      onClose();
    });
  }

  show(subject: ExplainParams): void {
    this.subject = subject;
    this.copyUri = undefined;
    this.lists.reset();
    this.panel.reveal(undefined, true);
    this.refresh();
  }

  close(): void {
    this.panel.dispose();
  }

  private modelUri(): string {
    return vscode.Uri.parse(this.subject.uri).toString();
  }

  private noteCopy(saved: vscode.TextDocument): void {
    const model = vscode.workspace.textDocuments.find(
      (it) => it.uri.toString() === this.modelUri(),
    );
    const isCopy = saved !== model && saved.getText() === model?.getText();
    this.copyUri = isCopy ? saved.uri.toString() : undefined;
  }

  /** What was renamed may be the model, or a folder above it. */
  private followRename(from: string, to: string): void {
    const uri = this.modelUri();
    if (uri !== from && !uri.startsWith(`${from}/`)) return;
    this.subject = { ...this.subject, uri: to + uri.slice(from.length) };
    this.refresh();
  }

  private receive(message: FromPage): void {
    switch (message.kind) {
      case "loaded":
        this.refresh();
        break;
      case "more":
      case "order":
      case "observe":
        this.lists.apply(message);
        this.refresh();
        break;
      case "explain":
        this.show({ uri: this.subject.uri, atom: message.atom });
        break;
      case "highlight":
        this.highlighter.highlight(message.locations);
        break;
      case "reveal":
        void reveal(message.location, this.subject.uri);
        break;
      case "whatIf":
      case "write":
        if (message.revision !== this.revision) break;
        this.attempt((token) => this.tryChanges(message.changes, message.kind === "write", token));
    }
  }

  private refresh(): void {
    this.abandonRequest();
    this.highlighter.highlight([]);
    this.post({ kind: "stale" });
    this.timer = setTimeout(
      () => this.attempt((token) => this.explain(token)),
      typingPauseInMilliseconds,
    );
  }

  private abandonRequest(): void {
    clearTimeout(this.timer);
    this.request.cancel();
    this.request = new vscode.CancellationTokenSource();
    this.revision += 1;
  }

  private attempt(work: (token: vscode.CancellationToken) => Promise<void>): void {
    const { token } = this.request;
    work(token).catch((error: unknown) => {
      if (token.isCancellationRequested) return;
      if (error instanceof ResponseError && error.code === LSPErrorCodes.ContentModified)
        this.refresh();
      else
        this.post({
          kind: "failure",
          message: error instanceof Error ? error.message : String(error),
        });
    });
  }

  private async explain(token: vscode.CancellationToken): Promise<void> {
    const client = await this.server.running();
    const params = { ...this.subject, ...this.lists.request };
    const explanation = await client.sendRequest<Explanation | null>(
      "problens/explain",
      params,
      token,
    );
    if (token.isCancellationRequested) return;
    if (!explanation)
      throw new Error(
        this.subject.atom ? "The model is not open." : "There is no atom at the cursor.",
      );
    // Edits move a position, but the atom's name stays.
    this.subject = { uri: this.subject.uri, atom: explanation.atom };
    this.panel.title = `Explain ${explanation.atom}`;
    const { listing } = this.lists;
    this.post({ kind: "explanation", revision: this.revision, explanation, listing });
  }

  private async tryChanges(
    changes: Change[],
    write: boolean,
    token: vscode.CancellationToken,
  ): Promise<void> {
    const client = await this.server.running();
    const result = await client.sendRequest<WhatIf>(
      "problens/whatIf",
      { ...this.subject, changes },
      token,
    );
    if (token.isCancellationRequested) return;
    if (!write) this.post({ kind: "whatIf", revision: this.revision, result });
    else if (result.edit) await applyEdit(client, pending(result.edit));
    else void vscode.window.showErrorMessage(`Nothing was edited. ${result.edit_refusal ?? ""}.`);
  }

  private post(message: ToPage): void {
    void this.panel.webview.postMessage(message);
  }
}
