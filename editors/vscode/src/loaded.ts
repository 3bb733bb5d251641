// The files that open models load, and the models in Python cells of notebooks.

import * as vscode from "vscode";
import {
  DidChangeTextDocumentNotification,
  DidCloseTextDocumentNotification,
  DidOpenTextDocumentNotification,
  type LanguageClient,
} from "vscode-languageclient/node";

import { isModel, magicDialect, pythonCells } from "./dialect";
import { identity } from "./files";
import type { Loaded } from "./protocol";

/** The language client sends the text of models. This sends that of the rest. */
export class LoadedFiles implements vscode.Disposable {
  private client: LanguageClient | undefined;
  private programs = new Set<string>();
  private tables = new Set<string>();
  /** Each with the language that it was sent as. */
  private readonly followed = new Map<vscode.TextDocument, string>();
  private readonly emitter = new vscode.EventEmitter<void>();
  private readonly subscriptions = vscode.Disposable.from(
    this.emitter,
    vscode.workspace.onDidOpenTextDocument((document) => this.reconcile(document)),
    vscode.workspace.onDidChangeTextDocument((event) => {
      this.sendChange(event);
      if (event.document.uri.scheme === pythonCells.scheme) this.reconcile(event.document);
    }),
    vscode.workspace.onDidCloseTextDocument((document) => this.unfollow(document)),
  );

  readonly onChange = this.emitter.event;

  update(client: LanguageClient, { programs, tables }: Loaded): void {
    this.client = client;
    this.programs = new Set(programs.map(identity));
    this.tables = new Set(tables.map(identity));
    vscode.workspace.textDocuments.forEach((document) => this.reconcile(document));
    this.emitter.fire();
  }

  /** The server has stopped, and the next one will have none of the texts. */
  forget(): void {
    this.client = undefined;
    for (const set of [this.programs, this.tables, this.followed]) set.clear();
  }

  isConsulted(document: vscode.TextDocument): boolean {
    return this.programs.size > 0 && this.programs.has(identity(document.uri));
  }

  isFollowed(document: vscode.TextDocument): boolean {
    return this.followed.has(document);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private reconcile(document: vscode.TextDocument): void {
    if (!this.client || isModel(document)) return;
    const file = identity(document.uri);
    const isLoaded = this.programs.has(file) || this.tables.has(file);
    const languageId = magicDialect(document) ?? (isLoaded ? document.languageId : undefined);
    if (languageId === this.followed.get(document)) return;
    this.unfollow(document);
    if (languageId === undefined) return;
    this.followed.set(document, languageId);
    const { textDocument } = this.client.code2ProtocolConverter.asOpenTextDocumentParams(document);
    void this.client.sendNotification(DidOpenTextDocumentNotification.type, {
      textDocument: { ...textDocument, languageId },
    });
  }

  private sendChange(event: vscode.TextDocumentChangeEvent): void {
    const { document, contentChanges } = event;
    if (!this.followed.has(document) || contentChanges.length === 0) return;
    void this.client?.sendNotification(
      DidChangeTextDocumentNotification.type,
      this.client.code2ProtocolConverter.asChangeTextDocumentParams(
        event,
        document.uri,
        document.version,
      ),
    );
  }

  private unfollow(document: vscode.TextDocument): void {
    if (!this.followed.delete(document)) return;
    void this.client?.sendNotification(
      DidCloseTextDocumentNotification.type,
      this.client.code2ProtocolConverter.asCloseTextDocumentParams(document),
    );
  }
}
