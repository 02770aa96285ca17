// JSON as models and chat pages write it: with comments, other quotes and full-width punctuation.

import { jsonrepair } from "jsonrepair";

const comment = String.raw`\/\/.*|\/\*[^]*?\*\/|#.*`;
/** White space and comments. */
const gap = String.raw`(?:\s|(?:\/\/|#).*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*`;
const memberStart = String.raw`${gap}(?:["“”'‘]|\w+\s*[:：])`;

/** A quote ends its string only where a string can end, so that other quotes stay part of the text. */
function quoted(opening: string, closing: string, after: string): string {
  const follows = String.raw`\s*(?:[:：}\]｝］]|${after})|[ \t]*(?:\/[/*]|#|\r?\n)`;
  return String.raw`[${opening}](?:\\[^]|(?!\n\`{3})[^\\])*?[${closing}](?=${follows})`;
}

const nextMember = String.raw`[,，、](?:${memberStart}|${gap}[}\]｝］])`;
const strings = [quoted('"', '"', `,|${nextMember}`), quoted("“”", '”“"', nextMember), quoted("'‘", "'’", nextMember)];
const token = new RegExp(`(${strings.join("|")})|(${comment})|[[\\]{}［］｛｝，、：]|\`{3}`, "g");

/** The start of an object, or of a list of objects. */
export const opening = new RegExp(String.raw`(?:[[［]${gap})?[{｛]${memberStart}`, "g");

/** Where the brackets that open at `start` close, or else where their code fence or the text ends. */
export function extentOf(text: string, start: number): { end: number; isClosed: boolean } {
  let depth = 0;
  const tokens = new RegExp(token);
  tokens.lastIndex = start;
  for (const { 0: found, index } of text.matchAll(tokens)) {
    if (found === "```") return { end: index, isClosed: false };
    if ("{[｛［".includes(found)) depth++;
    if ("}]｝］".includes(found) && --depth === 0) return { end: index + 1, isClosed: true };
  }
  return { end: text.length, isClosed: false };
}

function toJsonString(quotedText: string): string {
  const text = quotedText.slice(1, -1);
  // If one backslash is no escape, as in `C:\Users\new`, none of them is meant as one.
  const hasEscapes = !text
    .replace(/\\(?:["'\\/bfnrt]|u[\da-f]{4})/gi, (one) => (/^\\[A-Z]/.test(one) ? one : ""))
    .includes("\\");
  const decode = (escape: string) => (escape === "\\'" ? "'" : (JSON.parse(`"${escape}"`) as string));
  return JSON.stringify(hasEscapes ? text.replace(/\\(?:u.{4}|.)/g, decode) : text);
}

/** Throws if the text is beyond repair. Give it only text whose brackets close, or a lost end would go unnoticed. */
export function parseLoosely(source: string): { value: unknown; isRepaired: boolean } {
  try {
    return { value: JSON.parse(source), isRepaired: false };
  } catch {
    const plain = source.replace(token, (found, string?: string, remark?: string) => {
      if (string) return toJsonString(string);
      return remark ? " " : found.replace("、", ",").normalize("NFKC");
    });
    return { value: JSON.parse(jsonrepair(plain)), isRepaired: true };
  }
}
