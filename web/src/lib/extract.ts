// Finds the transactions in a model's reply, whatever prose and code fences surround them. It needs no DOM.

import { extentOf, opening, parseLoosely } from "./loose-json.ts";
import { isTransaction, mend, type Mend, type Request, textOf } from "./mend.ts";

export type { Request };

export interface Found {
  /** Each lands whole or not at all. */
  groups: Request[][];
  /** For each group, what was mended in it. */
  mends: Mend[][];
  /** Text that looks like a transaction but cannot be read. */
  broken: string[];
}

const telltale =
  /(?:\b(?:op(?:eration)?|action|disposition|transactions|content|record_?id)|操作|内容)["”'’]?\s*[:：]/i;
/** The same outside braces, as in YAML or a table of fields. */
const bareTelltale = /(?:\b(?:op(?:eration)?|action)|操作)\W*[:：=|]\W*(?:add|update|supersede|archive)\b/i;

function isObject(value: unknown): value is Request {
  return typeof value === "object" && value !== null;
}

/** The transactions in a value, from inside any wrapper such as `{"changes": […]}`. Nothing unless all are such. */
function unwrap(value: unknown, mends: Mend[]): Request[] | undefined {
  if (Array.isArray(value))
    return value.every((one) => isObject(one) && isTransaction(one)) ? (value as Request[]) : undefined;
  if (!isObject(value)) return undefined;
  if (!("transactions" in value) && isTransaction(value)) return [value];
  const { source, reason, ...members } = value;
  const [inner, ...more] = Object.values(members).filter(isObject);
  if (!inner || more.length > 0) return undefined;
  for (const [field, member] of Object.entries(members)) {
    if (member !== inner && field !== "id") mends.push({ kind: "dropped", field, was: textOf(member) });
  }
  const shared = { ...(source !== undefined && { source }), ...(reason !== undefined && { reason }) };
  return unwrap(inner, mends)?.map((one) => ({ ...shared, ...one }));
}

function read(source: string, origin: string): { group: Request[]; mends: Mend[] } | undefined {
  try {
    const { value, isRepaired } = parseLoosely(source);
    const mends: Mend[] = isRepaired ? [{ kind: "syntax" }] : [];
    const group = unwrap(value, mends)?.map((one) => mend(one, origin, mends));
    return group && { group, mends };
  } catch {
    return undefined;
  }
}

/** `origin` stands in for a missing source or reason. */
export function extractTransactions(reply: string, origin = "Pasted from a chat"): Found {
  // Chat pages often indent code with no-break spaces.
  const text = reply.replace(/^[\t \u00a0]+/gm, (indent) => indent.replaceAll("\u00a0", " "));
  const found: Found = { groups: [], mends: [], broken: [] };
  const seen = new Set<string>();
  let position = 0;
  const passProse = (end: number) => {
    const blocks = text.slice(position, end).split(/```\w*/);
    found.broken.push(...blocks.filter((block) => bareTelltale.test(block)).map((block) => block.trim()));
  };
  for (const { index } of text.matchAll(opening)) {
    if (index < position) continue;
    passProse(index);
    const { end, isClosed } = extentOf(text, index);
    position = end;
    const source = text.slice(index, end).trim();
    const one = isClosed ? read(source, origin) : undefined;
    if (!one && telltale.test(source)) found.broken.push(source);
    if (!one?.group.length || seen.has(JSON.stringify(one.group))) continue;
    seen.add(JSON.stringify(one.group));
    found.groups.push(one.group);
    found.mends.push(one.mends);
  }
  passProse(text.length);
  return found;
}
