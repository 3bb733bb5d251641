// The other side of `rust/exports.rs`, and of the clock in `analysis/src/browser.rs`.

import type { Request } from "./protocol";

interface Exports {
  memory: WebAssembly.Memory;
  serve(length: number): void;
}

/**
 * Starts the module. The function returns when `post` has had the last `Message` of a request.
 * Messages stay JSON text, which leaves a worker far more quickly than many small objects do.
 */
export async function instantiate(
  module: WebAssembly.Module,
  post: (json: string) => void,
): Promise<(request: Request) => void> {
  let request = new Uint8Array();
  // An address beyond 2 GB arrives as a negative number.
  const bytes = (start: number, length: number): Uint8Array =>
    new Uint8Array(exports.memory.buffer, start >>> 0, length);
  const host = {
    milliseconds: () => performance.now(),
    receive: (start: number) => bytes(start, request.length).set(request),
    send: (start: number, length: number) => post(new TextDecoder().decode(bytes(start, length))),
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
