// Words the server's messages for a person, in the language of the app.

import { date, language, locale } from "../language.ts";
import { fieldName, formatName, namer, roleName, valueName } from "../names.ts";
import type { Message } from "../types.ts";
import type { Table } from "./table.ts";

const tables = import.meta.glob<Table>("./tables/*.ts", { eager: true, import: "default" });
const rows = new Map(Object.values(tables).flatMap((table) => Object.entries(table)));

/** The members of requests that are no field of a memory. */
const memberName = namer({
  content: ["Text", "内容"],
  new_value: ["Text", "内容"],
  old_value: ["Old text", "旧文字"],
  reason: ["Reason", "理由"],
  name: ["Name", "名称"],
  code: ["Link", "链接"],
  query: ["Search", "搜索"],
  ttl: ["Lifetime", "保留时长"],
  expires: ["Expires", "到期"],
  role: ["Rights", "权限"],
  scopes: ["Scopes", "范围"],
  domains: ["Domains", "领域"],
  default_scope: ["Default scope", "默认范围"],
  user: ["User", "用户"],
  target: ["Page", "页面"],
});

const namers: Record<string, (word: string) => string> = {
  value: valueName,
  field: (word) => memberName(fieldName(word)),
  state: namer({
    applied: ["already applied", "已生效"],
    pending: ["still waiting for review", "待审核"],
    rejected: ["already rejected", "已拒绝"],
  }),
  role: roleName,
  format: formatName,
  time: date,
};

export interface Piece {
  text: string;
  /** A command or a setting, to be typed as it is. */
  isCode: boolean;
}

/** A key that the tables lack, as from a newer server, keeps the server's English. */
function templateOf({ key, format }: Message): string {
  const row = rows.get(key);
  const [english, chinese] = typeof row === "string" ? [undefined, row] : (row ?? []);
  return (language.value === "zh" ? chinese : english) ?? format;
}

const token = /\{\{|\}\}|`|\{(~?)(\d*)(?::(\w+))?\}|[^{}`]+/g;

/** Only the template is read for marks, so an argument stays the text that it is. */
function fill(message: Message): Piece[] {
  let isCode = false;
  let next = 0;
  return [...templateOf(message).matchAll(token)].flatMap(([text, omitted, place, kind = ""]) => {
    if (text === "`") isCode = !isCode;
    if (text === "`" || omitted) return [];
    if (place === undefined) return { text: /^[{}]/.test(text) ? text.slice(1) : text, isCode };
    const value = message.args[place ? Number(place) : next++] ?? "";
    if (typeof value === "object") return fill(value);
    if (typeof value === "number") return { text: value.toLocaleString(locale()), isCode };
    return { text: namers[kind]?.(value) ?? value, isCode };
  });
}

/** Where Chinese meets Latin letters, digits or an English full stop. */
const seam = /^(?:\p{Script=Han}[A-Za-z\d]|[A-Za-z\d.]\p{Script=Han})$/u;

/** Chinese is set with a space at each seam, which a template cannot foresee next to an argument. */
export function piecesOf(message: Message): Piece[] {
  const pieces = fill(message).filter(({ text }) => text);
  return pieces.flatMap((piece, at) => {
    const ends = `${pieces[at - 1]?.text.at(-1) ?? ""}${piece.text.charAt(0)}`;
    return seam.test(ends) ? [{ text: " ", isCode: false }, piece] : piece;
  });
}

/** As plain text, for a toast or a file. On a screen, use `Sentence`. */
export function say(message: Message | null | undefined): string {
  const pieces = message ? piecesOf(message) : [];
  return pieces
    .map(({ text }) => text)
    .join("")
    .trim();
}
