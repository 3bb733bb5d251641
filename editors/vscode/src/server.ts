import * as vscode from "vscode";
import { type LanguageClient, State } from "vscode-languageclient/node";

import { serveMagicCells } from "./cells";
import { createClient, sendSettings } from "./client";
import { isLive } from "./dialect";
import { assertIsServer, findExecutable } from "./executable";
import { Hints } from "./hints";
import { LoadedFiles } from "./loaded";
import type { Loaded, Status } from "./protocol";
import type { StatusItem } from "./status";

/** The life of the server process. It starts with the first model, not with every Perl file. */
export class Server implements vscode.Disposable {
  private client: LanguageClient | undefined;
  /** Starts and stops run one after another. Undefined until a server is wanted. */
  private transition: Promise<void> | undefined;
  private readonly statusEmitter = new vscode.EventEmitter<Status>();
  private readonly hints = new Hints(() => (this.client?.isRunning() ? this.client : undefined));
  private readonly subscriptions: vscode.Disposable;

  readonly loaded = new LoadedFiles();
  readonly onStatus = this.statusEmitter.event;

  constructor(
    private readonly extensionPath: string,
    private readonly log: vscode.LogOutputChannel,
    private readonly status: StatusItem,
  ) {
    this.subscriptions = vscode.Disposable.from(
      this.statusEmitter,
      this.hints,
      this.loaded,
      this.onStatus((report) => status.setFile(report)),
      vscode.workspace.onDidOpenTextDocument((document) => this.startFor(document)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.startFor(document)),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (this.transition && event.affectsConfiguration("problens.server")) void this.restart();
        else if (this.client?.isRunning() && event.affectsConfiguration("problens"))
          void sendSettings(this.client);
      }),
    );
    vscode.workspace.textDocuments.forEach((document) => this.startFor(document));
  }

  /** The client, once any start under way has finished. */
  async running(): Promise<LanguageClient> {
    await this.transition;
    if (!this.client?.isRunning()) throw new Error("The problens server is not running.");
    return this.client;
  }

  restart(): Promise<void> {
    this.transition = this.stop().then(() =>
      this.start().catch((error: unknown) => this.fail(error)),
    );
    return this.transition;
  }

  async stop(): Promise<void> {
    await this.transition;
    const client = this.client;
    this.client = undefined;
    this.loaded.forget();
    // A server that does not stop when asked is killed, which is as good.
    await client?.dispose().catch((error: unknown) => this.log.warn(String(error)));
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private startFor(document: vscode.TextDocument): void {
    if (!this.transition && isLive(document)) void this.restart();
  }

  private async start(): Promise<void> {
    const executable = findExecutable(this.extensionPath);
    this.log.info(`Starting ${executable}`);
    await assertIsServer(executable);
    const client = createClient(executable, this.log, this.hints);
    this.client = client;
    client.onNotification("problens/status", (report: Status) => {
      this.statusEmitter.fire({ ...report, uri: vscode.Uri.parse(report.uri).toString() });
    });
    client.onNotification("problens/loadedFiles", (files: Loaded) => {
      if (this.client === client) this.loaded.update(client, files);
    });
    client.onDidChangeState(({ newState }) => {
      if (this.client !== client) return;
      if (newState === State.Stopped) this.loaded.forget();
      if (newState === State.Running) {
        this.loaded.update(client, { programs: [], tables: [] });
        serveMagicCells(client);
      }
      this.status.setServer(newState === State.Stopped ? "The server has stopped." : undefined);
    });
    await client.start();
  }

  private fail(error: unknown): void {
    const message = error instanceof Error ? error.message : String(error);
    this.log.error(message);
    this.status.setServer(message);
    void vscode.window.showErrorMessage(message, "Open Settings").then((choice) => {
      if (choice)
        void vscode.commands.executeCommand(
          "workbench.action.openSettings",
          "problens.server.path",
        );
    });
  }
}
