// From a file on the user's disk to its text.

import { isFileName, mostBytes, type WorkFile } from "./format";

const wideEncodings: Record<string, string> = { "255,254": "utf-16le", "254,255": "utf-16be" };

/** The text keeps its byte order mark, without which Excel would misread a download. */
export async function readFile(file: File): Promise<WorkFile> {
  const refusal = (reason: string): Error => new Error(`\`${file.name}\` ${reason}.`);
  if (!isFileName(file.name)) throw refusal("cannot be the name of a file here");
  if (file.size > mostBytes) throw refusal(`has over ${mostBytes / 1e6} MB: use the command line`);
  const bytes = await file.arrayBuffer().catch(() => {
    throw refusal("is a folder, or cannot be read");
  });
  const encoding = wideEncodings[new Uint8Array(bytes.slice(0, 2)).join()] ?? "utf-8";
  try {
    const text = new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes);
    if (!text.includes("\0")) return { name: file.name, text };
  } catch {
    // Guessing at another encoding could change a name, and with it an answer.
  }
  throw refusal("is not text in UTF-8. Save it as that, and try again");
}
