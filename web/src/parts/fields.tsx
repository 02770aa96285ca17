// A record's fields, in words.

import { date, percent, t } from "../lib/language.ts";
import { clientName, domainName, fieldName, formatName, scopeName, valueName } from "../lib/names.ts";
import type { MemoryRecord } from "../lib/types.ts";
import { Icon } from "./icon.tsx";
import { Facts, Tag } from "./layout.tsx";
import { MemoryName } from "./memory-name.tsx";

export const isPrivate = ({ privacy }: MemoryRecord) => ["sensitive", "no-upload"].includes(privacy);
export const isRetired = ({ status }: MemoryRecord) => ["superseded", "archived"].includes(status);

export function fieldText(name: string, value: unknown): string {
  if (Array.isArray(value)) return value.join(t(", ", "、"));
  if (typeof value === "boolean") return value ? t("Yes", "是") : t("No", "否");
  if (typeof value === "number" && name === "importance") return percent(value);
  if (typeof value !== "string") return value === null || value === undefined ? "" : JSON.stringify(value);
  if (name.endsWith("_at")) return date(value);
  if (name === "domain") return domainName(value);
  if (name === "source" && value.startsWith("import:"))
    return t("Imported: ", "导入：") + formatName(value.slice("import:".length));
  if (name === "client" || name === "source") return clientName(value);
  if (name === "scope") return scopeName(value);
  return ["status", "confidence", "privacy", "kind", "in_profile"].includes(name) ? valueName(value) : value;
}

/** What a record has unless it says otherwise, and so is not worth a line. */
const usual: Partial<MemoryRecord> = {
  scope: "global",
  status: "current",
  confidence: "stated",
  privacy: "internal",
  kind: "fact",
  importance: 0.5,
  pinned: false,
  in_profile: "auto",
  user_id: "local-user",
};

/** Shown elsewhere, or internal metadata. */
const unlisted = ["id", "content", "client", "source", "recorded_at", "updated_at", "supersedes", "superseded_at"];
const replyOnlyKeys = ["path", "revision", "created_at", "replaced", "source_record", "pending", "transaction_id"];

/** Each field in which a record differs from an earlier version, or from the usual. */
export function changedFields(before: Partial<MemoryRecord> | null | undefined, after: MemoryRecord) {
  return Object.keys(after)
    .filter((name) => !unlisted.includes(name) && !replyOnlyKeys.includes(name))
    .map((name) => ({ name, was: fieldText(name, (before ?? usual)[name]), is: fieldText(name, after[name]) }))
    .filter(({ was, is }) => was !== is);
}

/** The fields that hold ids, which are shown as the memories that they name. */
const linkFields = ["depends_on", "distinct_from", "superseded_by"];

export function FieldChanges({ before, after }: { before?: MemoryRecord | null; after: MemoryRecord }) {
  // `Place` gives a new record's domain and scope.
  const changes = changedFields(before, after).filter(({ name }) => before || !["domain", "scope"].includes(name));
  const none = t("none", "无");
  const show = ({ name, was, is }: (typeof changes)[number]) => {
    if (!linkFields.includes(name)) return before ? `${was || none} → ${is || none}` : is;
    return is ? [after[name] as string | string[]].flat().map((id) => <MemoryName key={id} id={id} />) : none;
  };
  return <Facts facts={changes.map((change) => [fieldName(change.name), show(change)])} />;
}

export function Place({ record }: { record: MemoryRecord }) {
  return (
    <>
      <span>{domainName(record.domain)}</span>
      {record.scope !== usual.scope && <span>{scopeName(record.scope)}</span>}
    </>
  );
}

/** What is out of the ordinary about a record. */
export function Marks({ record }: { record: MemoryRecord }) {
  return (
    <>
      {record.pinned && (
        <Tag tone="good">
          <Icon name="pin" />
          {t("Pinned", "已置顶")}
        </Tag>
      )}
      {record.status !== usual.status && <Tag>{valueName(record.status)}</Tag>}
      {isPrivate(record) && <Tag tone="warn">{valueName(record.privacy)}</Tag>}
      {record.expire_at && (
        <Tag>
          <Icon name="clock" />
          <span class="unseen">{fieldName("expire_at")}</span>
          {date(record.expire_at)}
        </Tag>
      )}
    </>
  );
}
