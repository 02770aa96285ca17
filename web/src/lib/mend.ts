// Mends the slips in a model's transaction whose meaning is plain. The server judges all the rest.

export type Request = Record<string, unknown>;

/** `syntax` is about the text as a whole. `was` is a field's name if it was renamed, and otherwise its value. */
export type Mend =
  | { kind: "syntax" }
  | { kind: "filled"; field: string }
  | { kind: "renamed" | "dropped"; field: string; was: string }
  | { kind: "changed"; field: string; was: string; is: string };

/** Finds the right word for each of those listed beside it, and for itself. */
function synonyms(table: Record<string, string>): Map<string, string> {
  const rows = Object.entries(table);
  return new Map(
    rows.flatMap(([right, others]) => [right, ...others.split(" ")].map((one) => [one.toLowerCase(), right])),
  );
}

const fieldNames = synonyms({
  operation: "op operation_type 操作",
  content: "text memory fact value new_content new_text 内容",
  record_id: "recordid memory_id target_id note_id",
  expected_revision: "revision rev",
  source: "evidence 来源",
  reason: "why rationale 理由 原因",
  domain: "category 领域",
  title: "标题",
  tags: "tag 标签",
  expire_at: "expires expires_at expiry",
});

const operations = synonyms({
  ADD: "create insert new save remember 新增 添加",
  UPDATE: "edit modify change correct 修改 更新",
  SUPERSEDE: "supercede replace 取代 替换",
  ARCHIVE: "delete remove forget 归档 删除",
});

/** A model's certainty is never taken for `verified`, which needs evidence. */
const values = new Map([
  ["operation", operations],
  [
    "confidence",
    synonyms({ verified: "verified", stated: "high certain confirmed 高", inferred: "medium low guess 中 低" }),
  ],
  [
    "privacy",
    synonyms({ public: "public", internal: "normal", sensitive: "private confidential", "no-upload": "no_upload" }),
  ],
  [
    "domain",
    synonyms({
      projects: "project 项目",
      people: "person 人物",
      preferences: "preference 偏好",
      operations: "运维",
      notes: "note 笔记",
      decisions: "decision 决策",
    }),
  ],
  ["importance", synonyms({ "0.8": "high 高", "0.5": "medium normal 中", "0.2": "low 低" })],
  ["status", synonyms({ current: "active" })],
]);
const inLowerCase = ["status", "kind", "disposition", "on_similar", "in_profile"];

export function textOf(value: unknown): string {
  if (value === undefined || value === null) return "";
  if (Array.isArray(value)) return value.map(textOf).join(", ");
  return typeof value === "string" ? value : JSON.stringify(value);
}

function rightName(name: string, value: unknown): string {
  const plain = name
    .trim()
    .replace(/(?<=[a-z])(?=[A-Z])|[- ]/g, "_")
    .toLowerCase();
  if (["action", "type"].includes(plain) && operations.has(textOf(value).toLowerCase())) return "operation";
  return fieldNames.get(plain) ?? plain;
}

function rightValue(field: string, value: unknown): unknown {
  const word = textOf(value).trim().toLowerCase();
  if (field === "confidence" && /^(0?\.\d+|[01](\.0)?)$/.test(word)) return Number(word) >= 0.8 ? "stated" : "inferred";
  if (typeof value !== "string") return value;
  return values.get(field)?.get(word) ?? (inLowerCase.includes(field) ? word : value);
}

export function isTransaction(object: Request): boolean {
  const names = Object.entries(object).map(([name, value]) => rightName(name, value));
  const has = (...some: string[]) => some.some((name) => names.includes(name));
  return has("operation", "disposition") || (has("content", "new_value") && has("domain", "reason", "record_id"));
}

/** `origin` stands in for a missing source or reason. Each mend is added to `mends`. */
export function mend(object: Request, origin: string, mends: Mend[]): Request {
  const fields = new Map<string, unknown>();
  for (const [name, value] of Object.entries(object)) {
    // Of two members with one meaning, the second keeps its name, so that the server asks about it.
    const right = rightName(name, value);
    const field = right !== name && (right in object || fields.has(right)) ? name : right;
    const is = rightValue(field, value);
    if (field !== name) mends.push({ kind: "renamed", field, was: name });
    if (is !== value) mends.push({ kind: "changed", field, was: textOf(value), is: textOf(is) });
    fields.set(field, is);
  }
  const lacks = (field: string) => textOf(fields.get(field)).trim() === "";
  const fill = (field: string, value: string) => {
    if (!lacks(field)) return;
    fields.set(field, value);
    mends.push({ kind: "filled", field });
  };
  if (["disposition", "record_id", "id", "expected_revision"].every(lacks)) fill("operation", "ADD");
  const operation = textOf(fields.get("operation"));
  if (["UPDATE", "SUPERSEDE", "ARCHIVE"].includes(operation) && lacks("record_id") && !lacks("id")) {
    fields.set("record_id", textOf(fields.get("id"))).delete("id");
    mends.push({ kind: "renamed", field: "record_id", was: "id" });
  }
  if (operation === "ARCHIVE" && fields.has("content")) {
    if (!lacks("content")) mends.push({ kind: "dropped", field: "content", was: textOf(fields.get("content")) });
    fields.delete("content");
  }
  for (const field of ["source", "reason"]) fill(field, origin);
  return Object.fromEntries(fields);
}
