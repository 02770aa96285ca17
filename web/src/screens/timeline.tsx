import { path } from "../lib/api.ts";
import { t } from "../lib/language.ts";
import { usePages } from "../lib/load.ts";
import { changeName, clientName } from "../lib/names.ts";
import type { Schemas } from "../lib/types.ts";
import { Difference } from "../parts/difference.tsx";
import { FieldChanges } from "../parts/fields.tsx";
import { Section, When } from "../parts/layout.tsx";
import { Excerpt } from "../parts/markdown.tsx";
import { More, Trouble } from "../parts/notices.tsx";

type Change = Schemas["Timeline"]["changes"][number];

function Entry({ change, isLatest }: { change: Change; isLatest: boolean }) {
  const { kind, time, client, approved_by, before, after } = change;
  const approver = approved_by && clientName(approved_by);
  return (
    <li>
      <div class="meta">
        <strong>{changeName(kind)}</strong>
        {client ? <span>{clientName(client)}</span> : (time ?? isLatest) && <span>{t("By hand", "手动")}</span>}
        {approver && <span>{t(`Approved by: ${approver}`, `批准人：${approver}`)}</span>}
        <When time={time} />
      </div>
      {after && !before && <Excerpt text={after.content} />}
      {before && after && (
        <>
          {before.content !== after.content && <Difference before={before.content} after={after.content} />}
          <FieldChanges before={before} after={after} />
        </>
      )}
    </li>
  );
}

export function Timeline({ id }: { id: string }) {
  const pages = usePages<Change>(path`/v1/memory/${id}/timeline`, "changes", { limit: 10 });
  if (!pages.error && !pages.data?.length) return null;
  return (
    <Section title={t("Timeline", "时间线")}>
      <Trouble error={pages.error} />
      {pages.data && (
        <ol class="card timeline">
          {pages.data.map((change, at) => (
            <Entry key={at} change={change} isLatest={at === 0} />
          ))}
        </ol>
      )}
      <More pages={pages} />
    </Section>
  );
}
