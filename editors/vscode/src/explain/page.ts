import { randomUUID } from "node:crypto";
import * as vscode from "vscode";

/** Opens the panel's empty page. No text of the user's passes through HTML: it comes by message. */
export function createPage(extensionUri: vscode.Uri): vscode.WebviewPanel {
  const script = vscode.Uri.joinPath(extensionUri, "dist", "panel.js");
  const style = vscode.Uri.joinPath(extensionUri, "media", "panel.css");
  const panel = vscode.window.createWebviewPanel(
    "problens.explanation",
    "Explain",
    { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
    {
      enableScripts: true,
      enableFindWidget: true,
      retainContextWhenHidden: true,
      localResourceRoots: [script, style].map((file) => vscode.Uri.joinPath(file, "..")),
    },
  );
  const nonce = randomUUID();
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; base-uri 'none'; form-action 'none'`;
  panel.webview.html = `<!DOCTYPE html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy" content="${policy}">
        <link nonce="${nonce}" rel="stylesheet" href="${panel.webview.asWebviewUri(style).toString()}">
        <title>Explanation</title>
      </head>
      <body><script nonce="${nonce}" src="${panel.webview.asWebviewUri(script).toString()}"></script></body>
    </html>`;
  return panel;
}
