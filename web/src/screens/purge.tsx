// Deleting a memory for good: what would go, and afterwards what is left to do.

import { useState } from "preact/hooks";

import { call, path, send } from "../lib/api.ts";
import { clearDraft } from "../lib/drafts.ts";
import { count, t } from "../lib/language.ts";
import { useAction, useLoad } from "../lib/load.ts";
import { status } from "../lib/status.ts";
import { useStore } from "../lib/store.ts";
import type { Schemas } from "../lib/types.ts";
import { Button, Footer, Switch } from "../parts/controls.tsx";
import { Facts, Sheet } from "../parts/layout.tsx";
import { MemoryName } from "../parts/memory-name.tsx";
import { Await, Notice, Sentence } from "../parts/notices.tsx";
import { draftKey } from "./edit-draft.ts";

export type PurgeReport = Schemas["PurgeReport"];

export function previewPurge(id: string, options: Schemas["Purge"]): Promise<PurgeReport> {
  return call("POST", path`/v1/memory/${id}/purge`, { ...options, dry_run: true });
}

export function purge(id: string, options: Schemas["Purge"]): Promise<PurgeReport> {
  return send("POST", path`/v1/memory/${id}/purge`, options);
}

function Quoting({ ids }: { ids: string[] }) {
  if (ids.length === 0) return null;
  return (
    <>
      <h3 class="caption">{t("Other memories that have the text", "含有这段文字的其他记忆")}</h3>
      <ul class="list texts">
        {ids.map((id) => (
          <li key={id} class="row">
            <MemoryName id={id} />
          </li>
        ))}
      </ul>
    </>
  );
}

function Remains({ report }: { report: PurgeReport }) {
  return (
    <>
      <h3 class="caption">{t("Left for you to do", "还需要你处理")}</h3>
      <ul class="ways">
        {report.remains_keyed.map((message) => (
          <li>
            <Sentence message={message} />
          </li>
        ))}
      </ul>
    </>
  );
}

export function Purged({ report, onClose, children }: { report: PurgeReport; onClose: () => void; children: string }) {
  const isSynced = (useStore(status)?.sync?.state ?? "off") !== "off";
  return (
    <>
      <p role="status">{children}</p>
      {isSynced && (
        <Notice>
          <a href="#/status">{t("Go to Status to replace the remote", "前往状态页替换远程仓库")}</a>
        </Notice>
      )}
      <Quoting ids={report.also_in} />
      <Remains report={report} />
      <Button onClick={onClose}>{t("Done", "完成")}</Button>
    </>
  );
}

function Losses({ report }: { report: PurgeReport }) {
  const texts = [...new Set(report.versions.map(({ content }) => content))];
  const amount = (number: number) => number > 0 && number.toLocaleString();
  return (
    <>
      <h3 class="caption">{count(texts.length, "text goes", "texts go", "段文字将被删除")}</h3>
      <ul class="list texts" tabindex={0}>
        {texts.map((text) => (
          <li class="row text">{text}</li>
        ))}
      </ul>
      <Facts
        facts={[
          [t("Files changed or removed", "改动或删除的文件"), amount(report.files.length)],
          [t("Proposals removed", "删除的提议"), amount(report.proposals)],
          [t("Coding agents' turns removed", "删除的编程助手对话"), amount(report.turns)],
        ]}
      />
    </>
  );
}

function Confirmation({ id, onPurged }: { id: string; onPurged: (report: PurgeReport) => void }) {
  const [quotes, setQuotes] = useState(false);
  const [isSure, setSure] = useState(false);
  const action = useAction();
  const preview = useLoad(`${id} ${quotes}`, async () => {
    const sparing = await previewPurge(id, {});
    return { quotes, quoting: sparing.also_in, report: quotes ? await previewPurge(id, { quotes }) : sparing };
  });
  const run = async () => {
    const report = await purge(id, { quotes });
    for (const gone of report.ids) clearDraft(draftKey(gone));
    onPurged(report);
  };
  // The preview of a memory that has just gone would be an error.
  if (action.busy) return <p role="status">{t("Deleting… This can take a while.", "正在删除……可能需要一些时间。")}</p>;
  return (
    <Await loaded={preview}>
      {({ report, quoting, quotes: previewed }) => (
        <>
          <p>
            {t(
              "This deletes the memory with all its versions, earlier and later, from the files and from Git history.",
              "这会从文件和 Git 历史中删除这条记忆，连同它之前和之后的所有版本。",
            )}
          </p>
          <Losses report={report} />
          <Quoting ids={quoting} />
          {(quoting.length > 0 || quotes) && (
            <div class="list">
              <Switch
                label={t("Cut the text out of them too", "也从这些记忆中删去")}
                detail={t(
                  "An exact copy is deleted whole. Otherwise they keep it.",
                  "完全相同的副本会整条删除。不选则它们会保留这段文字。",
                )}
                value={quotes}
                onChange={setQuotes}
              />
            </div>
          )}
          <Remains report={report} />
          <div class="list">
            <Switch
              label={t("I am sure", "我确定")}
              detail={t("This cannot be undone.", "此操作无法撤销。")}
              value={isSure}
              onChange={setSure}
            />
          </div>
          <Footer action={action}>
            <Button
              look="danger"
              busy={!isSure || previewed !== quotes}
              onClick={() => isSure && previewed === quotes && action.run(run)}
            >
              {t("Delete for good", "永久删除")}
            </Button>
          </Footer>
        </>
      )}
    </Await>
  );
}

/** `onClose` is told whether the memory has gone. */
export function DeleteForGood({ id, onClose }: { id: string; onClose: (isGone: boolean) => void }) {
  const [report, setReport] = useState<PurgeReport>();
  const close = () => onClose(report !== undefined);
  return (
    <Sheet title={t("Delete for good", "永久删除")} onClose={close}>
      {report ? (
        <Purged report={report} onClose={close}>
          {t("It is gone from the computer where Memoor runs.", "它已从运行 Memoor 的电脑上删除。")}
        </Purged>
      ) : (
        <Confirmation id={id} onPurged={setReport} />
      )}
    </Sheet>
  );
}
