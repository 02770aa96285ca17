// What a transaction does to one record.

import type { ComponentChildren } from "preact";

import { percent, t } from "../lib/language.ts";
import { outcomeName } from "../lib/names.ts";
import { memoryLink } from "../lib/route.ts";
import type { Receipt } from "../lib/types.ts";
import { Difference } from "./difference.tsx";
import { FieldChanges, fieldText, Marks, Place } from "./fields.tsx";
import { Identity, Start } from "./identity.tsx";
import { Facts, Tag } from "./layout.tsx";
import { OldAndNew } from "./old-and-new.tsx";

/** What the owner may do about a similar memory. */
type RelatedTools = (related: Receipt["related"][number]) => ComponentChildren;

function Similar({ related, tools }: Pick<Receipt, "related"> & { tools?: RelatedTools }) {
  if (related.length === 0) return null;
  const clashes = related.some(({ conflict }) => conflict);
  return (
    <details class="similar" open={clashes}>
      <summary>
        {clashes
          ? t("May contradict what is saved", "可能与已有记忆矛盾")
          : t(`Similar memories (${related.length})`, `相似的记忆（${related.length}）`)}
      </summary>
      {related.map((one) => (
        <div key={one.id} class="related quote">
          {one.record && <Identity record={one.record} />}
          <a href={memoryLink(one.id)}>
            <span class="clamp grow">{one.content}</span>
            <Tag tone={one.conflict ? "warn" : undefined}>{percent(one.similarity)}</Tag>
          </a>
          {tools?.(one)}
        </div>
      ))}
    </details>
  );
}

interface Props {
  receipt: Receipt;
  relatedTools?: RelatedTools;
  /** They stand in for the text. */
  children?: ComponentChildren;
}

export function Change({ receipt, relatedTools, children }: Props) {
  const { id, before, after, outcome, successor } = receipt;
  if (before && successor && outcome === "archived" && !children) {
    return (
      <div class="change">
        <div class="meta">
          <Tag tone="good">{t("Replace the old fact", "取代旧记忆")}</Tag>
          <Place record={before} />
        </div>
        <OldAndNew older={before} newer={successor} />
      </div>
    );
  }
  const record = after ?? before;
  const leaves = !after || outcome === "archived";
  return (
    <div class="change">
      <div class="meta">
        <Tag tone={record ? (leaves ? "bad" : "good") : undefined}>{outcomeName(outcome)}</Tag>
        {record && <Place record={record} />}
        {before && <Marks record={before} />}
        {before && <Start record={before} />}
        {id && (before || !after) && <a href={memoryLink(id)}>{t("Open", "查看")}</a>}
      </div>
      {before?.title && <strong>{before.title}</strong>}
      {children ??
        (record &&
          (before ? (
            <Difference before={before.content} after={leaves ? "" : after.content} />
          ) : (
            <p class="text difference">{record.content}</p>
          )))}
      {!leaves && <FieldChanges before={before} after={after} />}
      <Similar related={receipt.related} tools={relatedTools} />
    </div>
  );
}

export function Evidence({ reason, source }: { reason?: string | null; source?: string | null }) {
  return (
    <Facts
      facts={[
        [t("Why", "理由"), reason],
        [t("Source", "来源"), fieldText("source", source)],
      ]}
    />
  );
}
