import type { Token } from "marked";

import { isWebLink, lex, markersOf, type NoteToken, startsWithMarker } from "./lexer.ts";

function joined(tokens: Token[], separator = ""): string {
  return (tokens as NoteToken[]).map(textOf).join(separator);
}

function textOf(token: NoteToken): string {
  switch (token.type) {
    case "list": {
      const markers = markersOf(token);
      const items = token.items.map((item) => (startsWithMarker(item) ? item.text : joined(item.tokens, " ")));
      return markers ? items.map((item, at) => `${markers[at] ?? ""} ${item}`).join(" ") : items.join(" · ");
    }
    case "table":
      return [token.header, ...token.rows].map((row) => row.map((cell) => joined(cell.tokens)).join(" | ")).join(" · ");
    case "heading":
      return `${joined(token.tokens)} ·`;
    case "blockquote":
      return joined(token.tokens, " ");
    case "link":
    case "image":
      return isWebLink(token) && /^!?\[/.test(token.raw) ? joined(token.tokens) : token.raw;
    case "code":
      return /\s/.test(token.lang ?? "") ? token.raw : token.text;
    case "codespan":
    case "wiki":
      return token.text;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    default:
      return "tokens" in token && token.tokens ? joined(token.tokens) : token.raw;
  }
}

/** The words of a text on one line, without their markup. */
export function plainText(markdown: string): string {
  return joined(lex(markdown), " ").replace(/\s+/g, " ").trim();
}
