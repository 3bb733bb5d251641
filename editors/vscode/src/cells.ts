// A notebook's `%%problog` cell stays Python, or no kernel would run it. So the language client
// knows nothing of it, and these features are offered in every Python cell. The server answers
// only for those whose text it was sent.

import {
  CodeLensRequest,
  CompletionRequest,
  DefinitionRequest,
  HoverRequest,
  InlayHintRequest,
  type LanguageClient,
} from "vscode-languageclient/node";

import { pythonCells } from "./dialect";

export function serveMagicCells(client: LanguageClient): void {
  const registration = { id: "cells", registerOptions: { documentSelector: [pythonCells] } };
  client.getFeature(CodeLensRequest.method).register(registration);
  client.getFeature(CompletionRequest.method).register(registration);
  client.getFeature(DefinitionRequest.method).register(registration);
  client.getFeature(HoverRequest.method).register(registration);
  client.getFeature(InlayHintRequest.method).register(registration);
}
