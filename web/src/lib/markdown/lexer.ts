// Reads Markdown more strictly than CommonMark, since most memories are plain text: paths, sums and names from code.
// Marks count as markup only where they can hardly be anything else, so in doubt every character is shown.

import { Lexer, type MarkedToken, type Token, Tokenizer, type TokenizerThis, type Tokens } from "marked";

export interface WikiLink {
  type: "wiki";
  raw: string;
  /** The note's name, without any heading. */
  name: string;
  text: string;
}

export type NoteToken = MarkedToken | WikiLink;

/** A pair of marks around text, and where it counts. `before` and `after` are the text on each side. */
interface Emphasis {
  types: ("strong" | "em" | "del")[];
  pattern: RegExp;
  counts: (before: string, text: string, after: string) => boolean;
}

const standsApart = (before: string, after: string) =>
  /(^|[\s(["“‘*_~（「，。：；！？、])$/.test(before) &&
  /^($|[\s，。：；！？、）」]|[.,:;!?)\]"”’*_~]+(\s|$))/.test(after);
const isProse = (text: string) => /^[\p{L}\p{N}"“[`*]/u.test(text) && /[\p{L}\p{N}.!?)\]"”`*。！？）]$/u.test(text);

/** Not a power or a glob. Chinese has no spaces, so there the marks may touch the words around them. */
const isBold = (before: string, text: string, after: string) =>
  !/[*/]$/.test(before) &&
  !/^[/.]|\/$/.test(text) &&
  !(/[\w)\]]$/.test(before) && /^[!-~]/.test(text)) &&
  !(/[!-9;-~]$/.test(text) && /^\w/.test(after));

const isItalic = (before: string, text: string, after: string) => standsApart(before, after) && isProse(text);

const emphases: Emphasis[] = [
  { types: ["strong", "em"], pattern: /^\*{3}([^\s*](?:[^*]*[^\s*])?)\*{3}(?!\*)/, counts: isBold },
  { types: ["strong"], pattern: /^\*\*(?![\s*])((?:`[^`]*`|\*(?!\*[^*])|[^*`])+?)(?<!\s)\*\*(?!\*)/, counts: isBold },
  { types: ["em"], pattern: /^\*((?:`[^`]*`|\*\*[^*`]+\*\*|[^*`])+?)\*(?!\*)/, counts: isItalic },
  // `__init__` and `_WIN32_` are names.
  { types: ["strong"], pattern: /^__([^_\s]+ [^_]+)__(?!_)/, counts: isItalic },
  {
    types: ["em"],
    pattern: /^_(?![A-Z\d]+_)([^_]+)_(?!_)/,
    counts: (...at) => !at[0].endsWith("_") && isItalic(...at),
  },
  { types: ["del"], pattern: /^~~([^~]+)~~(?!~)/, counts: (before, text) => isItalic(before, text, "") },
];

const lastCharacter = (tokens: Token[]) => tokens.at(-1)?.raw.slice(-1) ?? "";

/** So that a paragraph full of unpaired marks takes linear time. */
const maxEmphasis = 1_000;

function emphasis(this: TokenizerThis, source: string, earlier: Token[]): Token | undefined {
  if (!/^[*_~]/.test(source)) return undefined;
  const before = lastCharacter(earlier);
  for (const { types, pattern, counts } of emphases) {
    const [raw, text] = pattern.exec(source.slice(0, maxEmphasis)) ?? [];
    if (!raw || !text || !counts(before, text, source.slice(raw.length, raw.length + 8))) continue;
    return types.reduceRight<Token[]>((tokens, type) => [{ type, raw, tokens }], this.lexer.inlineTokens(text))[0];
  }
  return undefined;
}

/** Not an index such as `table[["a"]]`, a shell's `[[ -f file ]]` or an embed. */
function wikiLink(source: string, earlier: Token[]): WikiLink | undefined {
  const [raw, inside] = /^\[\[([^\s[\]"'#|](?:[^[\]\n]*[^\s[\]])?)\]\]/.exec(source) ?? [];
  if (!raw || !inside || /^[\d\s,.]+$/.test(inside) || /[\w!]$/.test(lastCharacter(earlier))) {
    return undefined;
  }
  const name = inside.replace(/[#|\\].*/, "").trim();
  return { type: "wiki", raw, name, text: inside.slice(inside.indexOf("|") + 1) || name };
}

/** Some people type an apostrophe as a backtick. */
function apostrophe(source: string, earlier: Token[]): Token | undefined {
  return /^`\w/.test(source) && /\w/.test(lastCharacter(earlier)) ? { type: "text", raw: "`", text: "`" } : undefined;
}

const nothing = () => undefined;

class StrictTokenizer extends Tokenizer {
  // Tags and link definitions stay text, and `emphasis` takes the place of the last two.
  override html = nothing;
  override tag = nothing;
  override def = nothing;
  override emStrong = nothing;
  override del = nothing;

  /** `> 5 kg` and `>= 3` are comparisons. */
  override blockquote(source: string) {
    return /^ *(> *(\n|$)|>+ +[^\d\s=$€£¥]|> ?[^\s!-@])/.test(source) ? super.blockquote(source) : undefined;
  }

  /** `# of guests` is a number. */
  override heading(source: string) {
    return source.startsWith("# of ") ? undefined : super.heading(source);
  }

  /** A row of tildes with nothing under it is a flourish. */
  override fences(source: string) {
    const code = super.fences(source);
    return code?.text ? code : undefined;
  }

  /** A lone `-` or `=` under a line is no underline. */
  override lheading(source: string) {
    const heading = super.lheading(source);
    return heading && /[-=]{3}\s*$/.test(heading.raw) ? heading : undefined;
  }

  /** Keeps the cells that a row has beyond the header's, and does not split a wiki link or code at its bar. */
  override table(source: string) {
    const table = super.table(source);
    const cellsOf = (line: string) =>
      Array.from(
        line.replace(/^\s*\||\s+$/g, "").matchAll(/(?!$)((?:\\.|`[^`]*`|\[\[[^[\]]*\]\]|[^|])*)\|?/g),
        (cell) => {
          const text = (cell[1] ?? "").trim().replaceAll("\\|", "|");
          return { text, tokens: this.lexer.inline(text), header: false, align: null };
        },
      );
    return table && { ...table, rows: table.raw.split("\n").slice(2).map(cellsOf) };
  }
}

/** Nesting this deep would take the lexer too long. */
const tooDeep = /^(?:[ \t]{0,8}(?:>|[-*+] |\d+[.)] )){20}/m;

export function lex(text: string): Token[] {
  if (tooDeep.test(text)) return [{ type: "code", raw: text, text }];
  const extensions = { inline: [emphasis, wikiLink, apostrophe], renderers: {}, childTokens: {} };
  return new Lexer({ gfm: true, breaks: true, tokenizer: new StrictTokenizer(), extensions }).lex(text);
}

/** Any other target cannot be followed, so the link is shown as typed. */
export function isWebLink({ href, text }: Tokens.Link | Tokens.Image): boolean {
  return /^(https?:\/\/|mailto:)/i.test(href) && text !== "";
}

/** What each item starts with, unless those are plain bullets. A number may be a date, and a dash a minus sign. */
export function markersOf({ ordered, items }: Tokens.List): string[] | undefined {
  if (!ordered && !items.some(({ text }) => /^[\d$€£¥]/.test(text))) return undefined;
  return items.map(({ raw }) => /\S+/.exec(raw)?.[0] ?? "");
}

/** Whether the item starts like a list of its own, as the date `1. 5. 2026` does. It is then shown as typed. */
export function startsWithMarker(item: Tokens.ListItem): boolean {
  return item.tokens[0]?.type === "list";
}
