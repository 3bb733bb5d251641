// The editor behind the page. A page that stands alone has none.

import type { FromPage } from "../explain/messages";

let post: ((message: FromPage) => void) | undefined;

export function connect(host: (message: FromPage) => void): void {
  post = host;
}

/** Whether there is anyone to ask, and so whether controls that ask are drawn. */
export function isLive(): boolean {
  return post !== undefined;
}

export function send(message: FromPage): void {
  post?.(message);
}
