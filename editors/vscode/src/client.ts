import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  InlayHintRequest,
  LanguageClient,
  RevealOutputChannelOn,
  type StaticFeature,
} from "vscode-languageclient/node";

import { dialects } from "./dialect";
import { hideStaleHints } from "./hints";

export function createClient(executable: string, log: vscode.LogOutputChannel): LanguageClient {
  const client: LanguageClient = new LanguageClient(
    "problens",
    "problens",
    { command: executable, args: ["lsp"] },
    {
      documentSelector: dialects.flatMap((language) => [
        { language, scheme: "file" },
        { language, scheme: "untitled" },
      ]),
      initializationOptions: settings,
      outputChannel: log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      middleware: {
        provideInlayHints: hideStaleHints((document) => {
          client
            .getFeature(InlayHintRequest.method)
            .getProvider(document)
            ?.onDidChangeInlayHints.fire();
        }),
      },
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
    capabilities.experimental = { problensStatus: true, problensExplain: true };
  },
  initialize() {},
  getState: () => ({ kind: "static" }),
  clear() {},
};
