import * as vscode from "vscode";

import { isLive } from "./dialect";
import type { Status } from "./protocol";

const icons = { computing: "$(loading~spin)", ready: "$(check)", error: "$(error)" };

/** The state of the active model, in the status bar. */
export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(
    "status",
    vscode.StatusBarAlignment.Right,
    101,
  );
  private readonly files = new Map<string, Status>();
  private serverFailure: string | undefined;
  private readonly subscriptions = vscode.Disposable.from(
    this.item,
    vscode.window.onDidChangeActiveTextEditor(() => this.draw()),
    vscode.workspace.onDidOpenTextDocument(() => this.draw()),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.files.delete(uri.toString())),
  );

  constructor() {
    this.item.name = "problens";
  }

  setFile(status: Status): void {
    this.files.set(status.uri, status);
    this.draw();
  }

  /** The server has started or failed, so what it said of the files no longer holds. */
  setServer(failure: string | undefined): void {
    this.serverFailure = failure;
    this.files.clear();
    this.draw();
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private draw(): void {
    const document = vscode.window.activeTextEditor?.document;
    if (!document || !isLive(document)) {
      this.item.hide();
      return;
    }
    const file = this.files.get(document.uri.toString());
    const state = this.serverFailure ? "error" : (file?.state ?? "computing");
    const message = this.serverFailure ?? file?.message;
    const description = `problens: ${state}${message ? `. ${message}` : ""}`;
    this.item.text = `${icons[state]} problens`;
    this.item.tooltip = description;
    this.item.accessibilityInformation = { label: description };
    this.item.command =
      file?.state === "error" ? "workbench.actions.view.problems" : "problens.showLog";
    this.item.backgroundColor = this.serverFailure
      ? new vscode.ThemeColor("statusBarItem.errorBackground")
      : undefined;
    this.item.show();
  }
}
