// A share link ends in `#v1=` and the work, deflated and in URL-safe Base64.
// Browsers send no fragment to a server.

import { damaged, mostBytes, parse, serialise, tooNew, type Work } from "./format";

/** Chromium opens no address of over 2 MiB, and Base64 makes four characters of three bytes. */
const mostDeflatedBytes = 1_500_000;

export function isShared(fragment: string): boolean {
  return /^#v\d+=/.test(fragment);
}

export async function toFragment(work: Work): Promise<string> {
  const text = new Blob([serialise(work)]);
  const deflated = text.stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(deflated).arrayBuffer());
  if (text.size > mostBytes || bytes.length > mostDeflatedBytes)
    throw new Error("These files are too large for a link. Download them instead.");
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `#v1=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

export async function fromFragment(fragment: string): Promise<Work> {
  if (!fragment.startsWith("#v1=")) throw tooNew();
  const json = await inflate(fragment.slice("#v1=".length)).catch(() => {
    throw damaged();
  });
  return parse(json);
}

/** A few bytes can stand for very many, so this counts them as they come. */
async function inflate(base64: string): Promise<string> {
  const binary = atob(base64.replaceAll("-", "+").replaceAll("_", "/"));
  const deflated = new Blob([Uint8Array.from(binary, (byte) => byte.charCodeAt(0))]);
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > mostBytes) throw damaged();
      controller.enqueue(chunk);
    },
  });
  const inflated = deflated.stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(inflated.pipeThrough(limit)).text();
}
