// Runs in the frame before the panel's own script, and stands in for VS Code.

import type { FromPage } from "../../../vscode/src/explain/messages";

const api = { postMessage: (message: FromPage) => parent.postMessage(message) };
Object.assign(window, { acquireVsCodeApi: () => api });

// Any page that has opened this one could send it messages.
addEventListener("message", (event) => {
  if (event.origin !== location.origin) event.stopImmediatePropagation();
});
