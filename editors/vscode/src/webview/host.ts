import type { FromPage } from "../explain/messages";

declare function acquireVsCodeApi(): { postMessage(message: FromPage): void };

const api = acquireVsCodeApi();

export function send(message: FromPage): void {
  api.postMessage(message);
}
