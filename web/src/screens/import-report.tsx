// What an import would do, or has done.

import type { ComponentChildren } from "preact";

import { Refusal } from "../lib/api.ts";
import { count, locale, t } from "../lib/language.ts";
import type { Action } from "../lib/load.ts";
import { say } from "../lib/messages/wording.ts";
import { formatName } from "../lib/names.ts";
import { type ImportOptions, pastedName, type Remark, type Report, save } from "../lib/transfer.ts";
import { Button, Footer } from "../parts/controls.tsx";
import { Section, Tag } from "../parts/layout.tsx";
import { Notice, Sentence, Trouble } from "../parts/notices.tsx";
import { undo } from "../parts/toast.tsx";
import { ImportDetails } from "./import-details.tsx";
import { ImportPreview } from "./import-preview.tsx";

const remarksShown = 50;

interface Props {
  report: Report;
  action: Action;
  opensPersonal: boolean;
  onOpenPersonal: (opens: boolean) => void;
  /** Runs the import again with these options changed, as a dry run or not. */
  onRun: (changes: Partial<ImportOptions>, isDry: boolean) => void;
  /** Unless all was saved, a pasted list stays in its box, to be mended. */
  onLeave: (isAllSaved?: boolean) => void;
  children: ComponentChildren;
}

/** A pasted list has no name worth showing. */
function placeOf(where: string): string {
  const [name, line] = where.split(":");
  return name === pastedName && line ? t(`Line ${line}`, `第 ${line} 行`) : where;
}

function Remarks({ title, remarks }: { title: string; remarks: Remark[] }) {
  if (remarks.length === 0) return null;
  const saveAll = () =>
    save(
      "import-report.txt",
      remarks.map(({ where, cause_keyed }) => `${placeOf(where)}: ${say(cause_keyed)}\n`).join(""),
    );
  return (
    <Section title={title} tools={<Tag tone="warn">{remarks.length.toLocaleString(locale())}</Tag>}>
      <ul class="list">
        {remarks.slice(0, remarksShown).map(({ where, cause_keyed }, at) => (
          <li key={at} class="row">
            <span class="grow">
              <strong>{placeOf(where)}</strong>
              <small>
                <Sentence message={cause_keyed} />
              </small>
            </span>
          </li>
        ))}
      </ul>
      {remarks.length > remarksShown && (
        <Button look="quiet" icon="download" onClick={saveAll}>
          {t("Download the whole list", "下载完整列表")}
        </Button>
      )}
    </Section>
  );
}

/** What the import leaves out or sets apart, each with the way to change that. */
function Offers({ report: { unread_conversations: unread, users }, onRun }: Pick<Props, "report" | "onRun">) {
  const names = users.join(t(", ", "、"));
  return (
    <>
      {unread > 0 && (
        <Notice>
          <p>{t(`Conversations left out: ${unread}.`, `有 ${unread} 段对话不会导入。`)}</p>
          <Button look="quiet" onClick={() => onRun({ conversations: true }, true)}>
            {t("Include them", "一并导入")}
          </Button>
        </Notice>
      )}
      {users.length > 0 && (
        <Notice>
          <p>
            {t(
              `Some belong to other users (${names}), so your own searches will not find them.`,
              `部分记忆属于其他用户（${names}），你自己的搜索不会找到它们。`,
            )}
          </p>
          <Button look="quiet" onClick={() => onRun({ user_id: "local-user" }, true)}>
            {t("Make them mine", "改为我的")}
          </Button>
        </Notice>
      )}
    </>
  );
}

/** What the file lacks, and what in it was not read. */
function Gaps({ report, onLeave }: Pick<Props, "report" | "onLeave">) {
  const { no_memories_keyed: lack, unread_files: unread = 0, unread_names: named = [] } = report;
  const names = [...named, ...(unread > named.length ? ["…"] : [])].join(t(", ", "、"));
  return (
    <>
      {lack && (
        <Notice>
          <p>
            <Sentence message={lack} />
          </p>
          {report.dry_run && (
            <Button look="quiet" onClick={() => onLeave()}>
              {t("Paste the list", "粘贴清单")}
            </Button>
          )}
        </Notice>
      )}
      {unread > 0 && (
        <Notice>
          <p>
            {t(
              `Files of other kinds, not read: ${unread} (${names}).`,
              `有 ${unread} 个其他类型的文件未读取（${names}）。`,
            )}
          </p>
        </Notice>
      )}
    </>
  );
}

export function ImportReport({ report, action, opensPersonal, onOpenPersonal, onRun, onLeave, children }: Props) {
  const { dry_run: isDry, added, remarks, transactions, turns } = report;
  const figures: [number, string][] = [
    turns
      ? [turns.added, t(`${turns.added === 1 ? "turn" : "turns"} of past work`, "轮过往对话")]
      : [added, isDry ? t("new", "条新记忆") : t("added", "条已导入")],
    [(turns ?? report).present, t("already here", "条已存在")],
    [report.skipped, t("skipped", "条已跳过")],
  ];
  const only = (kind: Remark["event"]) => remarks.filter(({ event }) => event === kind);
  const toAdd = turns ? count(turns.added, "turn", "turns", "轮对话") : count(added, "memory", "memories", "条记忆");
  return (
    <>
      <Section
        title={isDry ? t("Preview", "预览") : t("Imported", "已导入")}
        tools={<Tag tone="good">{formatName(report.format)}</Tag>}
      >
        <div class="card">
          <div class="figures" role="status">
            {figures.map(([number, name]) => (
              <p key={name} class="figure">
                <b>{number.toLocaleString(locale())}</b>
                {name}
              </p>
            ))}
          </div>
          <Trouble error={report.error && Refusal.from(report.error)} />
          <Gaps report={report} onLeave={onLeave} />
          {isDry && <Offers report={report} onRun={onRun} />}
          <ImportDetails details={report.details} areOpen={opensPersonal} onOpen={isDry ? onOpenPersonal : undefined} />
          {children}
          <Footer action={action}>
            {!isDry && transactions.length > 0 && (
              <Button
                icon="undo"
                busy={action.busy}
                onClick={() => action.run(() => undo(transactions).then((isAll) => isAll && onLeave()))}
              >
                {t("Undo", "撤销")}
              </Button>
            )}
            {!action.busy && (
              <Button
                look={isDry ? undefined : "primary"}
                onClick={() => onLeave(!isDry && report.skipped === 0 && !report.error)}
              >
                {isDry ? t("Cancel", "取消") : t("Done", "完成")}
              </Button>
            )}
            {isDry && (turns ?? report).added > 0 && (
              <Button look="primary" busy={action.busy} onClick={() => onRun({}, false)}>
                {t(`Import ${toAdd}`, `导入 ${toAdd}`)}
              </Button>
            )}
          </Footer>
        </div>
      </Section>
      <Remarks title={t("Skipped", "已跳过")} remarks={only("skipped")} />
      <Remarks title={t("Worth a look", "请留意")} remarks={only("warning")} />
      <ImportPreview memories={report.memories} opensPersonal={opensPersonal} />
    </>
  );
}
