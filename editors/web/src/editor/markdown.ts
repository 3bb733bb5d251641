import { Lexer, type MarkedToken, type Token } from "marked";

import { type Child, element } from "../view/dom";

/** A hover, built from the lexer's tokens. HTML, links and images stay the text that they are. */
export function renderMarkdown(text: string): HTMLElement {
  return element("div", "hover", ...render(Lexer.lex(text, { gfm: false })));
}

function render(tokens: Token[]): Child[] {
  return (tokens as MarkedToken[]).flatMap((token) => {
    switch (token.type) {
      case "paragraph":
        return element("p", "", ...render(token.tokens));
      case "list":
        return element(token.ordered ? "ol" : "ul", "", ...render(token.items));
      case "list_item":
        return element("li", "", ...render(token.tokens));
      case "strong":
      case "em":
        return element(token.type, "", ...render(token.tokens));
      case "code":
        return element("pre", "", token.text);
      case "codespan":
        return element("code", "", token.text);
      case "hr":
      case "br":
        return element(token.type, "");
      case "text":
        return token.tokens ? render(token.tokens) : token.text;
      case "escape":
        return token.text;
      default:
        return token.raw;
    }
  });
}
