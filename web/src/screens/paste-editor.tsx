// The fields of a pasted transaction, for the owner to put right.

import { t } from "../lib/language.ts";
import { type Mend, type Request, textOf } from "../lib/mend.ts";
import { auditName, fieldName, valueName } from "../lib/names.ts";
import { Input, type Options, optionsOf, Select, TextArea } from "../parts/controls.tsx";
import { useDomains } from "../parts/domains.ts";
import { fieldText } from "../parts/fields.tsx";

const choices = new Map([
  ["confidence", ["inferred", "stated", "verified"]],
  ["privacy", ["public", "internal", "sensitive", "no-upload"]],
  ["kind", ["fact", "preference"]],
  ["status", ["current", "proposed", "unverified", "executed"]],
]);

function labelOf(field: string): string {
  const labels = new Map([
    ["operation", t("Operation", "操作")],
    ["content", t("Text to save", "要保存的内容")],
    ["record_id", t("Memory to change", "要改动的记忆")],
    ["reason", t("Why", "理由")],
    ["old_value", t("Old words", "原文字")],
    ["new_value", t("New words", "新文字")],
    ["expected_revision", t("The version that the chat saw", "对话看到的版本")],
  ]);
  return labels.get(field) ?? fieldName(field);
}

function sentenceFor(mend: Mend): string {
  if (mend.kind === "syntax")
    return t("Its punctuation was put right, and any comments ignored.", "已修正标点，并忽略了注释。");
  const name = labelOf(mend.field);
  if (mend.kind === "filled") return t(`“${name}” was missing, and has been filled in.`, `缺少“${name}”，已补上。`);
  if (mend.kind === "changed") {
    const is = mend.field === "operation" ? auditName(mend.is) : fieldText(mend.field, mend.is);
    // A word in the screen's own language needs no explaining.
    if (is === mend.was) return "";
    return t(`${name}: “${mend.was}” was read as “${is}”.`, `${name}：“${mend.was}”按“${is}”处理。`);
  }
  return mend.kind === "renamed"
    ? t(`“${mend.was}” was read as “${name}”.`, `“${mend.was}”按“${name}”处理。`)
    : t(`“${name}” does not apply here, and was left out: ${mend.was}`, `“${name}”在这里用不上，已略去：${mend.was}`);
}

export function Mends({ mends }: { mends: Mend[] }) {
  const sentences = [...new Set(mends.map(sentenceFor))].filter(Boolean);
  if (sentences.length === 0) return null;
  return (
    <div class="mends quote">
      <strong>{t("Mended for you", "已为你修正")}</strong>
      <ul>
        {sentences.map((sentence) => (
          <li key={sentence}>{sentence}</li>
        ))}
      </ul>
    </div>
  );
}

/** A field that is emptied is left out of the request. */
export function PasteEditor({ request, onChange }: { request: Request; onChange: (request: Request) => void }) {
  const domains = useDomains();
  const optionsFor = (field: string): Options<string> | undefined => {
    if (field === "operation") return optionsOf(["ADD", "UPDATE", "SUPERSEDE", "ARCHIVE"], auditName);
    const values = choices.get(field);
    return field === "domain" ? domains : values && optionsOf(values, valueName);
  };
  const given = Object.keys(request).filter((field) => request[field] !== undefined && field !== "expected_revision");
  const fields = new Set([
    "operation",
    ...(request.operation === "ADD" ? [] : ["record_id"]),
    "content",
    "domain",
    ...given,
  ]);
  return (
    <>
      {Array.from(fields, (field) => {
        const options = optionsFor(field);
        const props = {
          label: labelOf(field),
          value: textOf(request[field]),
          onChange: (value: string) =>
            onChange({ ...request, [field]: value, ...(field === "record_id" && { expected_revision: undefined }) }),
        };
        if (options) return <Select key={field} {...props} options={[["", t("Not given", "不填")], ...options]} />;
        return field === "content" ? <TextArea key={field} {...props} /> : <Input key={field} {...props} />;
      })}
    </>
  );
}
