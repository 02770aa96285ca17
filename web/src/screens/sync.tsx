import { send } from "../lib/api.ts";
import { t } from "../lib/language.ts";
import { useAction } from "../lib/load.ts";
import type { Schemas, SyncStatus } from "../lib/types.ts";
import { Button, Footer } from "../parts/controls.tsx";
import { Facts, Section, Tag, When } from "../parts/layout.tsx";
import { Sentence } from "../parts/notices.tsx";
import { announce } from "../parts/toast.tsx";

/** What halts sync because it must stay out of Git, and the way on. */
function Flagged({ files, more_files }: SyncStatus) {
  return (
    <>
      <p>
        {t(
          "Sync is halted, since it would push what must stay out of Git:",
          "同步已暂停，因为推送会带上不应进入 Git 的内容：",
        )}
      </p>
      <ul class="list">
        {files.map(({ path, line, reason }) => (
          <li key={path} class="row">
            <code class="grow">{reason === "secret" ? `${path}:${line}` : path}</code>
            <Tag tone="bad">{reason === "secret" ? t("Secret", "密钥或密码") : t("Private", "私密")}</Tag>
          </li>
        ))}
        {more_files > 0 && <li class="row">{t(`And ${more_files} more`, `另有 ${more_files} 个`)}</li>}
      </ul>
      <p>
        {t(
          "To take that out of Git's history and keep your files on the disk, run ",
          "要从 Git 历史中清除这些内容并保留磁盘上的文件，请运行 ",
        )}
        <code>memoor purge --history</code>
      </p>
      {files.some(({ reason }) => reason === "secret") && (
        <p>
          {t("If a secret is a false alarm, run ", "如果是误报的密钥或密码，请运行 ")}
          <code>memoor sync --allow-secret {t("FILE", "文件名")}</code>
        </p>
      )}
    </>
  );
}

export function Sync({ sync }: { sync: SyncStatus }) {
  const action = useAction();
  const run = async () => {
    const { conflicts } = await send<Schemas["SyncReport"]>("POST", "/v1/sync");
    announce(conflicts ? t("Synced, with conflicts to review", "已同步，有冲突待审核") : t("Synced", "已同步"));
  };
  const [name, tone] = (
    {
      off: [t("Off", "未开启"), undefined],
      synced: [t("In sync", "已是最新"), "good"],
      pending: [t("Not pushed yet", "尚未推送"), "warn"],
      failed: [t("Failed", "失败"), "bad"],
      halted: [t("Halted", "已暂停"), "bad"],
    } as const
  )[sync.state];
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
        {sync.files.length > 0 ? (
          <Flagged {...sync} />
        ) : (
          sync.detail && (
            <p>
              <Sentence message={sync.detail_keyed} />
            </p>
          )
        )}
        {sync.forge_detail && (
          <p>
            <Sentence message={sync.forge_detail_keyed} />
          </p>
        )}
        <Facts
          facts={[
            [t("Remote", "远程仓库"), sync.remote],
            [t("Last synced", "上次同步"), sync.synced_at && <When time={sync.synced_at} />],
            [t("Pull requests", "拉取请求"), sync.pull_requests],
          ]}
        />
        {sync.state !== "off" && (
          <Footer action={action}>
            <Button busy={action.busy} onClick={() => action.run(run)}>
              {t("Sync now", "立即同步")}
            </Button>
          </Footer>
        )}
      </div>
    </Section>
  );
}
