// Why sync is halted, and the ways on. None of them can be undone, so each is confirmed in a sheet.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

import { call, send } from "../lib/api.ts";
import { count, t } from "../lib/language.ts";
import { useAction, useLoad } from "../lib/load.ts";
import type { Schemas, SyncStatus } from "../lib/types.ts";
import { Button, Footer } from "../parts/controls.tsx";
import { Sheet, Tag } from "../parts/layout.tsx";
import { Await } from "../parts/notices.tsx";

type Purge = Schemas["PurgeReport"];
type Flagged = SyncStatus["files"][number];

interface Props {
  sync: SyncStatus;
  /** Runs a sync, and says how it went. */
  onSync: (request: Schemas["SyncRequest"]) => Promise<void>;
}

interface Question {
  title: string;
  confirm: string;
  work: () => Promise<unknown>;
  onClose: () => void;
  children: ComponentChildren;
}

function Answers({ confirm, work, onClose }: Pick<Question, "confirm" | "work" | "onClose">) {
  const action = useAction();
  return (
    <Footer action={action}>
      <Button look="danger" busy={action.busy} onClick={() => action.run(() => work().then(onClose))}>
        {confirm}
      </Button>
      {/* Last, where the second of two taps would land. */}
      <Button onClick={onClose}>{t("Cancel", "取消")}</Button>
    </Footer>
  );
}

function Confirmation({ title, children, ...answers }: Question) {
  return (
    <Sheet title={title} onClose={answers.onClose}>
      {children}
      <Answers {...answers} />
    </Sheet>
  );
}

const fileName = (path: string) => (path.startsWith("commit:") ? t("A commit's message", "一条提交说明") : path);

function HistoryPurge({ onSync, onClose }: Pick<Props, "onSync"> & { onClose: () => void }) {
  const preview = useLoad("purge", () => call<Purge>("POST", "/v1/history/purge", { dry_run: true }));
  const work = () => send("POST", "/v1/history/purge", {}).then(() => onSync({}));
  return (
    <Sheet title={t("Take these out of Git?", "从 Git 中清除这些内容？")} onClose={onClose}>
      <Await loaded={preview}>
        {({ files, kept, commits, proposals }) => (
          <>
            <ul class="list">
              {files.map((path) => (
                <li key={path} class="row">
                  <code class="grow">{fileName(path)}</code>
                  {kept.includes(path) ? (
                    <Tag tone="good">{t("Stays on the disk", "保留在磁盘上")}</Tag>
                  ) : (
                    <Tag tone="bad">{t("Only in history", "只存在于历史中")}</Tag>
                  )}
                </li>
              ))}
            </ul>
            <p>
              {t(
                `Their private or secret versions leave Git's history for good, which rewrites ${count(commits, "commit", "commits", "")}. A backup plugin that commits every file would bring them back.`,
                `其中私密或含密钥的版本会从 Git 历史中永久清除，${commits} 个提交将被改写。如果备份插件会提交所有文件，它们还会再次进入 Git。`,
              )}
            </p>
            {proposals > 0 && (
              <p>{t(`Proposals that go with them: ${proposals}.`, `${proposals} 条提议会一并删除。`)}</p>
            )}
            <Answers confirm={t("Take them out", "确认清除")} work={work} onClose={onClose} />
          </>
        )}
      </Await>
    </Sheet>
  );
}

function FlaggedFiles({ sync: { files, more_files }, onSync }: Props) {
  const [asked, setAsked] = useState<Flagged | "purge">();
  const close = () => setAsked(undefined);
  const place = ({ path, line, reason }: Flagged) =>
    reason === "secret" && !path.startsWith("commit:") ? `${path}:${line}` : fileName(path);
  return (
    <>
      <p>
        {t(
          "Sync is halted, since it would push what must stay out of Git:",
          "同步已停止，因为推送会带上不应进入 Git 的内容：",
        )}
      </p>
      <ul class="list">
        {files.map((file) => (
          <li key={file.path} class="row">
            <code class="grow">{place(file)}</code>
            <Tag tone="bad">{file.reason === "secret" ? t("Secret", "密钥或密码") : t("Private", "私密")}</Tag>
            {file.reason === "secret" && (
              <Button look="quiet" onClick={() => setAsked(file)}>
                {t("Allow…", "放行…")}
              </Button>
            )}
          </li>
        ))}
        {more_files > 0 && <li class="row">{t(`And ${more_files} more`, `另有 ${more_files} 个`)}</li>}
      </ul>
      <Button onClick={() => setAsked("purge")}>{t("Take them out of Git…", "从 Git 中清除…")}</Button>
      {asked === "purge" && <HistoryPurge onSync={onSync} onClose={close} />}
      {typeof asked === "object" && (
        <Confirmation
          title={t("Is this a false alarm?", "这是误报吗？")}
          confirm={t("Allow and push", "放行并推送")}
          work={() => onSync({ allow_secret: asked.path })}
          onClose={close}
        >
          <code>{place(asked)}</code>
          <p>
            {t(
              "Every line of it that looks like a secret will be pushed, and whoever can read the remote can read it. A new secret halts sync again.",
              "其中所有像密钥或密码的行都会被推送，能访问远程仓库的人都能看到。以后出现新的密钥，同步仍会停止。",
            )}
          </p>
        </Confirmation>
      )}
    </>
  );
}

/** The halts that a sync with the flag of the same name ends. */
const waysOn = () => ({
  replace_remote: {
    cause: t(
      "Sync is halted, since the remote may still hold text that was deleted for good here.",
      "同步已停止，因为远程仓库里可能还有已在这里永久删除的内容。",
    ),
    name: t("Replace the remote's history", "替换远程仓库的历史"),
    effect: t(
      "Its history is replaced with this device's, without the deleted text. Other devices' work is kept, and each must then accept the deletion. The host may keep old commits even so: to be sure, delete the repository there and make it anew.",
      "远程仓库的历史会换成本设备的历史，其中不含已删除的内容。其他设备的改动会保留，之后每台设备都需要接受这次删除。托管平台仍可能保留旧的提交；要彻底清除，请在那里删除并重建仓库。",
    ),
    confirm: t("Replace it", "确认替换"),
  },
  accept_purge: {
    cause: t(
      "Sync is halted, since another device has deleted for good something that this one still holds.",
      "同步已停止，因为另一台设备永久删除了本设备仍保存着的内容。",
    ),
    name: t("Delete it here too", "在这里也删除"),
    effect: t(
      "The same memories and files are deleted here for good, with this device's later versions of them. Its other work and its private memories are kept, and you are told of any copy that stays.",
      "同样的记忆和文件会在这里永久删除，包括本设备之后对它们的修改。本设备的其他改动和私密记忆都会保留；如果还有副本留下，会告诉你。",
    ),
    confirm: t("Delete for good", "永久删除"),
  },
  allow_public: {
    cause: t(
      "Anyone can read the remote, so nothing was pushed. Make the repository private, and sync again.",
      "任何人都能读取这个远程仓库，所以没有推送。请把仓库设为私有，再重新同步。",
    ),
    name: t("Publish all the same", "仍然公开推送"),
    effect: t(
      "Every memory that is not private, with its history, becomes readable by anyone, now and at every later sync.",
      "所有非私密的记忆及其历史都将对任何人公开，以后每次同步也是如此。",
    ),
    confirm: t("Publish my memories", "公开我的记忆"),
  },
});

export function SyncHalt({ sync, onSync }: Props) {
  const [isAsking, setAsking] = useState(false);
  const { needs, remote } = sync;
  if (!needs) return null;
  if (needs === "purge_history") return <FlaggedFiles sync={sync} onSync={onSync} />;
  if (needs === "release") {
    return (
      <p>
        {t(
          "This vault was adopted, and nothing is synced until you release its own notes and history. To do that, write in POLICY.md: ",
          "这个记忆库是接管来的，在你放行它原有的笔记和历史之前不会同步。要放行，请在 POLICY.md 中写入：",
        )}
        <code>adopted: released</code>
      </p>
    );
  }
  const { cause, name, effect, confirm } = waysOn()[needs];
  return (
    <>
      <p>{cause}</p>
      <Button onClick={() => setAsking(true)}>{`${name}…`}</Button>
      {isAsking && (
        <Confirmation
          title={name}
          confirm={confirm}
          work={() => onSync({ [needs]: true })}
          onClose={() => setAsking(false)}
        >
          <code>{remote}</code>
          <p>{effect}</p>
        </Confirmation>
      )}
    </>
  );
}
