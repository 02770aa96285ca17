import { useState } from "preact/hooks";

import { address, path, send } from "../lib/api.ts";
import { t } from "../lib/language.ts";
import { useAction, useGet } from "../lib/load.ts";
import { detailFields, fieldName } from "../lib/names.ts";
import { memoryLink } from "../lib/route.ts";
import type { Memory, Schemas } from "../lib/types.ts";
import { Button, Footer } from "../parts/controls.tsx";
import { Difference } from "../parts/difference.tsx";
import { FieldChanges, fieldText, Marks, Place } from "../parts/fields.tsx";
import { Facts, Page, Section, When } from "../parts/layout.tsx";
import { Excerpt, Markdown } from "../parts/markdown.tsx";
import { Await, More } from "../parts/notices.tsx";
import { announce } from "../parts/toast.tsx";
import { announceSaved, Editor } from "./editor.tsx";
import { Ties } from "./graph.tsx";
import { lastList } from "./memories.tsx";
import { ProfileChoice } from "./profile.tsx";

function Tools({ memory }: { memory: Memory }) {
  const [isEditing, setEditing] = useState(false);
  const action = useAction();
  const { pinned, status, superseded_by, revision: expected_revision } = memory;
  const at = path`/v1/memory/${memory.id}`;
  const patch = (fields: object) => () =>
    action.run(() => send("PATCH", at, { ...fields, expected_revision }).then(announceSaved));
  const archive = async () => {
    const { transaction_id } = await send("DELETE", address(at, { expected_revision }));
    announce(t("Archived", "已归档"), transaction_id);
  };
  if (status === "pending") return <a href="#/review">{t("Waiting for your review", "等待你审核")}</a>;
  if (superseded_by) return <a href={memoryLink(superseded_by)}>{t("See what replaced it", "查看取代它的记忆")}</a>;
  return (
    <>
      <Footer action={action}>
        {status === "archived" ? (
          <Button icon="undo" busy={action.busy} onClick={patch({ status: "current" })}>
            {t("Restore", "恢复")}
          </Button>
        ) : (
          <>
            <Button icon="archive" busy={action.busy} onClick={() => action.run(archive)}>
              {t("Archive", "归档")}
            </Button>
            <Button icon="pin" busy={action.busy} onClick={patch({ pinned: !pinned })}>
              {pinned ? t("Unpin", "取消置顶") : t("Pin", "置顶")}
            </Button>
            <Button icon="pencil" onClick={() => setEditing(true)}>
              {t("Edit", "编辑")}
            </Button>
          </>
        )}
      </Footer>
      {isEditing && <Editor memory={memory} onClose={() => setEditing(false)} />}
    </>
  );
}

function Details({ memory }: { memory: Memory }) {
  const { source_record: source } = memory;
  return (
    <Section title={t("Details", "详情")}>
      <div class="card">
        <Facts
          facts={detailFields.map((name) => [
            fieldName(name),
            name === "source" && source ? (
              <a href={memoryLink(source.id)}>{source.id}</a>
            ) : (
              fieldText(name, memory[name])
            ),
          ])}
        />
      </div>
    </Section>
  );
}

function Timeline({ id }: { id: string }) {
  const versions = useGet<Schemas["Versions"]>(path`/v1/memory/${id}/history`).data?.versions;
  const [shown, setShown] = useState(10);
  if (!versions) return null;
  return (
    <Section title={t("Timeline", "时间线")}>
      <ol class="card timeline">
        {versions.slice(0, shown).map((version, at) => {
          const before = versions[at + 1];
          // History calls every earlier text superseded, which is no change of its own.
          const shared = {
            status: version.status === "archived" || before?.status === "archived" ? before?.status : version.status,
          };
          return (
            <li key={at}>
              <div class="meta">
                <When time={version.updated_at ?? version.recorded_at ?? version.created_at} />
                <span>{version.client}</span>
                <code>{version.revision.slice(0, 7)}</code>
              </div>
              {!before && <Excerpt text={version.content} />}
              {before && before.content !== version.content && (
                <Difference before={before.content} after={version.content} />
              )}
              {before && <FieldChanges before={{ ...before, ...shared } as Memory} after={version} />}
            </li>
          );
        })}
      </ol>
      <More pages={{ more: shown < versions.length ? () => setShown(shown + 20) : undefined }} />
    </Section>
  );
}

export function MemoryPage({ id }: { id: string }) {
  const loaded = useGet<Memory>(path`/v1/memory/${id}`);
  return (
    <Page title={t("Memory", "记忆")} back={lastList}>
      <Await loaded={loaded}>
        {(memory) => (
          <>
            <article class="card">
              <div class="meta">
                <Place record={memory} />
                <When time={memory.recorded_at ?? memory.created_at} />
                <Marks record={memory} />
              </div>
              {memory.title && <h2>{memory.title}</h2>}
              <Markdown text={memory.content} />
              {memory.relative_dates && (
                <p class="aside">
                  {t("When this was said: ", "说这句话时：")}
                  {memory.relative_dates}
                </p>
              )}
              <Tools memory={memory} />
            </article>
            {!["pending", "superseded", "archived"].includes(memory.status) && <ProfileChoice memory={memory} />}
            <Ties id={id} />
            <Timeline id={id} />
            <Details memory={memory} />
          </>
        )}
      </Await>
    </Page>
  );
}
