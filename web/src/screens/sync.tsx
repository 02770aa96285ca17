import { refusalOf, send } from "../lib/api.ts";
import { useDraft } from "../lib/drafts.ts";
import { t } from "../lib/language.ts";
import { useAction } from "../lib/load.ts";
import type { Schemas, SyncStatus } from "../lib/types.ts";
import { Button, Footer } from "../parts/controls.tsx";
import { Facts, Section, Tag, When } from "../parts/layout.tsx";
import { headline, Notice, Sentence } from "../parts/notices.tsx";
import { announce } from "../parts/toast.tsx";
import { SyncHalt } from "./sync-halt.tsx";

type Report = Schemas["SyncReport"];

function outcomeOf({ received, sent, conflicts, state, forge_detail }: Report): string {
  if (conflicts) return t("Synced, with conflicts to review", "已同步，有冲突待审核");
  if (forge_detail) return t("Synced, but pull requests are behind", "已同步，但拉取请求未能更新");
  if (state === "failed") return t("Synced, but some files lack their content", "已同步，但有些文件还缺少内容");
  if (state !== "synced") return t("Synced, but some changes are not pushed yet", "已同步，但还有改动尚未推送");
  if (received && sent) return t("Changes sent and received", "已推送改动，并收到新的改动");
  if (received) return t("Changes received", "已收到新的改动");
  return sent ? t("Changes sent", "已推送改动") : t("Nothing new on either side", "两边都没有新的改动");
}

function labelOf({ state, forge_detail }: SyncStatus) {
  if (state === "pending" && forge_detail) return [t("Partly synced", "部分同步"), "warn"] as const;
  return (
    {
      off: [t("Off", "未开启"), undefined],
      synced: [t("In sync", "已是最新"), "good"],
      pending: [t("Not pushed yet", "尚未推送"), "warn"],
      paused: [t("Paused", "已暂停"), "warn"],
      failed: [t("Failed", "失败"), "bad"],
      halted: [t("Halted", "已停止"), "bad"],
    } as const
  )[state];
}

export function Sync({ sync }: { sync: SyncStatus }) {
  const action = useAction();
  // These name what still holds deleted text, so they stay until the owner has read them.
  const [notes, setNotes, clearNotes] = useDraft<Report["notes_keyed"]>("sync.notes", []);
  // A failure is only announced, since the state on the card shows its cause for just as long as that holds.
  const run = async (request: Schemas["SyncRequest"]) => {
    try {
      const report = await send<Report>("POST", "/v1/sync", request);
      if (report.notes.length > 0) setNotes(report.notes_keyed);
      announce(outcomeOf(report));
    } catch (error) {
      announce(t("Not synced. ", "未能同步。") + headline(refusalOf(error)));
    }
  };
  const [name, tone] = labelOf(sync);
  return (
    <Section title={t("Sync", "同步")} tools={<Tag tone={tone}>{name}</Tag>}>
      <div class="card">
        {sync.state === "off" && (
          <p>
            {t(
              "Nothing is pushed until config.toml names a remote under [sync].",
              "在 config.toml 的 [sync] 下设置 remote 之前，不会推送任何内容。",
            )}
          </p>
        )}
        <SyncHalt key={sync.needs} sync={sync} onSync={run} />
        {!sync.needs && sync.detail_keyed && (
          <p>
            <Sentence message={sync.detail_keyed} />
          </p>
        )}
        {sync.forge_detail_keyed && (
          <p>
            <Sentence message={sync.forge_detail_keyed} />
          </p>
        )}
        {notes.length > 0 && (
          <Notice>
            {notes.map((note, at) => (
              <p key={at}>
                <Sentence message={note} />
              </p>
            ))}
            <Button look="quiet" onClick={clearNotes}>
              {t("Got it", "知道了")}
            </Button>
          </Notice>
        )}
        <Facts
          facts={[
            [t("Remote", "远程仓库"), sync.remote],
            [t("Last synced", "上次同步"), sync.synced_at && <When time={sync.synced_at} />],
            [t("Pull requests", "拉取请求"), sync.pull_requests],
          ]}
        />
        {sync.state !== "off" && sync.state !== "paused" && (
          <Footer action={action}>
            <Button busy={action.busy} onClick={() => action.run(() => run({}))}>
              {action.busy ? t("Syncing…", "正在同步…") : t("Sync now", "立即同步")}
            </Button>
          </Footer>
        )}
      </div>
    </Section>
  );
}
