// The editing that needs no analysis.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";

import { highlights, hints, tokens } from "./layers";

/** Tab is not bound, so that it leaves the editor. */
export const plainEditing: Extension = [
  lineNumbers(),
  history(),
  drawSelection(),
  highlightActiveLine(),
  highlightSpecialChars(),
  highlightSelectionMatches(),
  bracketMatching(),
  closeBrackets(),
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({ "aria-label": "The text of the file" }),
  EditorState.allowMultipleSelections.of(true),
  EditorState.languageData.of(() => [
    { commentTokens: { line: "%" }, closeBrackets: { brackets: ["(", "["] } },
  ]),
  keymap.of([closeBracketsKeymap, defaultKeymap, searchKeymap, historyKeymap, lintKeymap].flat()),
  [tokens, hints, highlights].map((layer) => layer.extension),
];
