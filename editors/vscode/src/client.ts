import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  LanguageClient,
  RevealOutputChannelOn,
  type StaticFeature,
} from "vscode-languageclient/node";

import { documentSelector } from "./dialect";
import { guardEdits } from "./edits";
import type { Hints } from "./hints";

export function createClient(
  executable: string,
  log: vscode.LogOutputChannel,
  hints: Hints,
): LanguageClient {
  const client = new LanguageClient(
    "problens",
    "problens",
    { command: executable, args: ["lsp"] },
    {
      documentSelector,
      initializationOptions: settings,
      outputChannel: log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      middleware: { provideInlayHints: hints.provide, sendRequest: guardEdits },
    },
  );
  client.registerFeature(problensCapabilities);
  return client;
}

export function sendSettings(client: LanguageClient): Promise<void> {
  return client.sendNotification(DidChangeConfigurationNotification.type, {
    settings: { problens: settings() },
  });
}

function settings(): unknown {
  return vscode.workspace.getConfiguration().get("problens");
}

const problensCapabilities: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = {
      problensStatus: true,
      problensExplain: true,
      loadedFiles: true,
      hoverLinks: true,
    };
  },
  initialize() {},
  getState: () => ({ kind: "static" }),
  clear() {},
};
