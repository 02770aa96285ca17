// Markdown becomes elements by way of its tokens, never by way of HTML. Tags stay text, and no image is fetched.

import type { Token, Tokens } from "marked";
import type { ComponentChildren } from "preact";

import { address } from "../lib/api.ts";
import { isWebLink, lex, markersOf, type NoteToken, startsWithMarker } from "../lib/markdown/lexer.ts";

/** A stretch of a text, by the indexes of a string. */
export type Passage = [start: number, end: number];

/** Renders one text, once. */
export class Rendering {
  /** How much of the source has been shown. */
  #shown = 0;

  constructor(
    private readonly source: string,
    /** The id of the memory that has this text. It decides between notes of one name. */
    private readonly from?: string,
    private readonly marked?: Passage,
  ) {}

  render(): ComponentChildren {
    return this.#all(lex(this.source));
  }

  /** Tokens have no positions, but their lines come as typed and in order, so each is looked up in the source. */
  #text(text: string): ComponentChildren {
    if (!this.marked) return text;
    const [start, end] = this.marked;
    return text.split(/(?<=\n)/).map((line) => {
      const found = this.source.indexOf(line, this.#shown);
      const at = found < 0 ? this.#shown : found;
      if (found >= 0) this.#shown = at + line.length;
      const [first, last] = [Math.max(0, start - at), Math.max(0, end - at)];
      const inside = line.slice(first, last);
      return inside.trim() ? [line.slice(0, first), <mark>{inside}</mark>, line.slice(last)] : line;
    });
  }

  #all(tokens: Token[]): ComponentChildren {
    return tokens.map((token) => this.#one(token as NoteToken));
  }

  #link(token: Tokens.Link | Tokens.Image): ComponentChildren {
    if (!isWebLink(token)) return this.#text(token.raw);
    return (
      <a href={token.href} title={token.title ?? token.href} target="_blank" rel="noopener noreferrer">
        {/^!?\[/.test(token.raw) ? this.#all(token.tokens) : this.#text(token.raw)}
      </a>
    );
  }

  #list(list: Tokens.List): ComponentChildren {
    const markers = markersOf(list);
    const List = list.ordered ? "ol" : "ul";
    return (
      <List class={markers && "typed"}>
        {list.items.map((item, at) => (
          <li>
            {markers && this.#text(`${markers[at] ?? ""} `)}
            {startsWithMarker(item) ? <span class="text">{this.#text(item.text)}</span> : this.#all(item.tokens)}
          </li>
        ))}
      </List>
    );
  }

  #table({ header, rows }: Tokens.Table): ComponentChildren {
    // A box that scrolls must take the focus, or a keyboard could not scroll it.
    return (
      <div class="scrolls" tabindex={0}>
        <table>
          <thead>
            <tr>{header.map((cell) => (cell.text ? <th>{this.#all(cell.tokens)}</th> : <td />))}</tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr>
                {row.map((cell) => (
                  <td>{this.#all(cell.tokens)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    );
  }

  #one(token: NoteToken): ComponentChildren {
    switch (token.type) {
      case "paragraph":
        return <p>{this.#all(token.tokens)}</p>;
      case "heading":
        return token.depth <= 2 ? <h2>{this.#all(token.tokens)}</h2> : <p class="subhead">{this.#all(token.tokens)}</p>;
      case "blockquote":
        return <blockquote>{this.#all(token.tokens)}</blockquote>;
      case "list":
        return this.#list(token);
      case "table":
        return this.#table(token);
      case "code":
        return (
          <pre>
            {token.lang && <small>{token.lang}</small>}
            {this.#text(token.text)}
          </pre>
        );
      case "codespan":
        return <code>{this.#text(token.text)}</code>;
      case "strong":
        return <strong>{this.#all(token.tokens)}</strong>;
      case "em":
        return <em>{this.#all(token.tokens)}</em>;
      case "del":
        return <s>{this.#all(token.tokens)}</s>;
      case "link":
      case "image":
        return this.#link(token);
      case "wiki":
        return <a href={address("#/link", { name: token.name, from: this.from })}>{this.#text(token.text)}</a>;
      case "checkbox":
        return token.checked ? "☑ " : "☐ ";
      case "hr":
        return <hr />;
      case "br":
        // A line may end in the backslash of a path.
        return [token.raw.trim(), <br />];
      case "space":
        return null;
      case "text":
        return token.tokens ? this.#all(token.tokens) : this.#text(token.raw);
      default:
        return this.#text(token.raw);
    }
  }
}
