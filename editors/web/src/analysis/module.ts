// The other side of `rust/exports.rs`, and of the clock in `analysis/src/browser.rs`.

import type { Message, Request } from "./protocol";

interface Exports {
  memory: WebAssembly.Memory;
  serve(length: number): void;
}

/** Starts the module. The function returns when `post` has had the last message of a request. */
export async function instantiate(
  module: WebAssembly.Module,
  post: (message: Message) => void,
): Promise<(request: Request) => void> {
  let request = new Uint8Array();
  // An address beyond 2 GB arrives as a negative number.
  const bytes = (start: number, length: number): Uint8Array =>
    new Uint8Array(exports.memory.buffer, start >>> 0, length);
  const host = {
    milliseconds: () => performance.now(),
    receive: (start: number) => bytes(start, request.length).set(request),
    send: (start: number, length: number) =>
      post(JSON.parse(new TextDecoder().decode(bytes(start, length))) as Message),
  };
  const exports = (await WebAssembly.instantiate(module, { host })).exports as unknown as Exports;
  return (next) => {
    // JSON may hold half a surrogate pair, and Rust may not. Its stand-in is as long.
    const whole = (_: string, it: unknown): unknown =>
      typeof it === "string" ? it.toWellFormed() : it;
    request = new TextEncoder().encode(JSON.stringify(next, whole));
    exports.serve(request.length);
  };
}
