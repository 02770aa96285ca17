// What a transaction does to one record.

import type { ComponentChildren } from "preact";

import { percent, t } from "../lib/language.ts";
import { outcomeName } from "../lib/names.ts";
import { memoryLink } from "../lib/route.ts";
import type { Receipt } from "../lib/types.ts";
import { Difference } from "./difference.tsx";
import { FieldChanges, Place } from "./fields.tsx";
import { Facts, Tag } from "./layout.tsx";
import { OldAndNew } from "./old-and-new.tsx";

function Similar({ related }: Pick<Receipt, "related">) {
  if (related.length === 0) return null;
  const clashes = related.some(({ conflict }) => conflict);
  return (
    <details class="similar" open={clashes}>
      <summary>
        {clashes
          ? t("May contradict what is saved", "可能与已有记忆矛盾")
          : t(`Similar memories (${related.length})`, `相似的记忆（${related.length}）`)}
      </summary>
      {related.map(({ id, content, similarity, conflict }) => (
        <a key={id} href={memoryLink(id)}>
          <span class="clamp grow">{content}</span>
          <Tag tone={conflict ? "warn" : undefined}>{percent(similarity)}</Tag>
        </a>
      ))}
    </details>
  );
}

/** `children` stand in for the text. */
export function Change({ receipt, children }: { receipt: Receipt; children?: ComponentChildren }) {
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
        {id && (before || !after) && <a href={memoryLink(id)}>{t("Open", "查看")}</a>}
      </div>
      {children ??
        (record &&
          (before ? (
            <Difference before={before.content} after={leaves ? "" : after.content} />
          ) : (
            <p class="text difference">{record.content}</p>
          )))}
      {!leaves && <FieldChanges before={before} after={after} />}
      <Similar related={receipt.related} />
    </div>
  );
}

export function Evidence({ reason, source }: { reason?: string | null; source?: string | null }) {
  return (
    <Facts
      facts={[
        [t("Why", "理由"), reason],
        [t("Source", "来源"), source],
      ]}
    />
  );
}
