// CodeMirror counts offsets, and the module lines and columns.

import type { Text } from "@codemirror/state";

import type { Caret, Range } from "../analysis/protocol";

export function caretAt(doc: Text, offset: number): Caret {
  const { number, from } = doc.lineAt(offset);
  return { line: number - 1, character: offset - from };
}

export function offsetOf(doc: Text, { line, character }: Caret): number {
  if (line >= doc.lines) return doc.length;
  const { from, to } = doc.line(line + 1);
  return Math.min(from + character, to);
}

export function extentOf(doc: Text, { start, end }: Range): { from: number; to: number } {
  return { from: offsetOf(doc, start), to: offsetOf(doc, end) };
}
