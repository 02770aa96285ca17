// The memories that an import would add, as they would be saved.

import { useState } from "preact/hooks";

import { date, locale, t } from "../lib/language.ts";
import { scopeName, valueName } from "../lib/names.ts";
import type { NewMemory } from "../lib/transfer.ts";
import { Button } from "../parts/controls.tsx";
import { Section, Tag } from "../parts/layout.tsx";
import { More } from "../parts/notices.tsx";

const pageSize = 100;
/** A longer text is folded, so that one note does not hide the others. */
const foldedLength = 400;

function Row({ memory, opensPersonal }: { memory: NewMemory; opensPersonal: boolean }) {
  const { title, content, recorded_at, kind, scope, status, truncated } = memory;
  const [isFolded, setFolded] = useState(content.length > foldedLength);
  const privacy = memory.is_personal ? (opensPersonal ? "internal" : "sensitive") : memory.privacy;
  return (
    <li class="row">
      <div class="grow">
        {title && <strong>{title}</strong>}
        <p class={isFolded ? "text clamp" : "text"}>{content}</p>
        {isFolded && (
          <Button look="quiet" onClick={() => setFolded(false)}>
            {t("Read it all", "展开全文")}
          </Button>
        )}
        {truncated && !isFolded && (
          <small>{t("It goes on, and all of it will be saved.", "后面还有内容，会完整保存。")}</small>
        )}
        <div class="meta">
          {recorded_at && <time datetime={recorded_at}>{date(recorded_at)}</time>}
          {scope !== "global" && <span>{scopeName(scope)}</span>}
          {kind !== "fact" && <Tag>{valueName(kind)}</Tag>}
          {status !== "current" && <Tag>{valueName(status)}</Tag>}
          {["sensitive", "no-upload"].includes(privacy) && <Tag tone="warn">{valueName(privacy)}</Tag>}
        </div>
      </div>
    </li>
  );
}

export function ImportPreview({ memories, opensPersonal }: { memories: NewMemory[]; opensPersonal: boolean }) {
  const [shown, setShown] = useState(pageSize);
  if (memories.length === 0) return null;
  return (
    <Section title={t("New memories", "新的记忆")} tools={<Tag>{memories.length.toLocaleString(locale())}</Tag>}>
      <ul class="list">
        {memories.slice(0, shown).map((memory, at) => (
          <Row key={at} memory={memory} opensPersonal={opensPersonal} />
        ))}
      </ul>
      <More pages={{ more: shown < memories.length ? () => setShown(shown * 3) : undefined }} />
    </Section>
  );
}
