import * as vscode from "vscode";

import { claimModels } from "./claim";
import { applyEdit, applyEditCommand, type PendingEdit } from "./edits";
import { Explainer } from "./explain/explainer";
import { Server } from "./server";
import { StatusItem } from "./status";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("problens", { log: true });
  const status = new StatusItem();
  server = new Server(context.extensionPath, log, status);
  const explainer = new Explainer(context.extensionUri, server);

  context.subscriptions.push(
    log,
    status,
    server,
    explainer,
    claimModels(context.workspaceState, server.loaded),
    vscode.commands.registerCommand(applyEditCommand, async (edit: PendingEdit) => {
      if (server) await applyEdit(await server.running(), edit);
    }),
    vscode.commands.registerCommand("problens.explain", explainer.explain.bind(explainer)),
    vscode.commands.registerCommand("problens.restartServer", () => server?.restart()),
    vscode.commands.registerCommand("problens.showLog", () => log.show()),
  );
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
