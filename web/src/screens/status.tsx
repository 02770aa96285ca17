import { send } from "../lib/api.ts";
import { count, language, locale, t } from "../lib/language.ts";
import { useAction, useLive } from "../lib/load.ts";
import { status, useWaiting } from "../lib/status.ts";
import { useStore } from "../lib/store.ts";
import { theme } from "../lib/theme.ts";
import type { Status } from "../lib/types.ts";
import { Button, Footer, Select } from "../parts/controls.tsx";
import { Facts, LinkRow, Page, Section, Tag } from "../parts/layout.tsx";
import { Sentence, Trouble } from "../parts/notices.tsx";
import { announce } from "../parts/toast.tsx";
import { Closed } from "./closed.tsx";
import { Sync } from "./sync.tsx";

function Index({ index: { state, pending, detail_keyed } }: Pick<Status, "index">) {
  const action = useAction();
  const rebuild = () =>
    send("POST", "/v1/reindex").then(() => announce(t("Every file was read again", "已重新读取所有文件")));
  const name = {
    fresh: t("Up to date", "已是最新"),
    stale: t("Catching up", "更新中"),
    degraded: t("Working in part", "部分可用"),
  }[state];
  return (
    <Section title={t("Search index", "搜索索引")} tools={<Tag tone={state === "fresh" ? "good" : "warn"}>{name}</Tag>}>
      <div class="card">
        {state === "fresh" && (
          <p>{t("Every memory can be found by its words and its meaning.", "每条记忆都能按字词和语义搜到。")}</p>
        )}
        {detail_keyed && (
          <p>
            <Sentence message={detail_keyed} />
          </p>
        )}
        {pending > 0 && <p class="aside">{count(pending, "memory to go", "memories to go", "条记忆待处理")}</p>}
        <Footer action={action}>
          <Button busy={action.busy} onClick={() => action.run(rebuild)}>
            {t("Read the vault again", "重新读取记忆库")}
          </Button>
        </Footer>
      </div>
    </Section>
  );
}

function Problems({ problems }: Pick<Status, "problems">) {
  const tally = <Tag tone={problems.length ? "bad" : "good"}>{problems.length || t("None", "无")}</Tag>;
  return (
    <Section title={t("Problem files", "有问题的文件")} tools={tally}>
      {problems.length > 0 && (
        <ul class="list">
          {problems.map(({ path, line, message_keyed }, at) => (
            <li key={at} class="row">
              <span class="grow">
                <code>{line ? `${path}:${line}` : path}</code>
                <small>
                  <Sentence message={message_keyed} />
                </small>
              </span>
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}

function Preferences() {
  return (
    <Section title={t("This device", "本设备")}>
      <div class="card pair">
        <Select
          label={t("Language", "语言")}
          value={language.value}
          options={[
            ["en", "English"],
            ["zh", "中文"],
          ]}
          onChange={(chosen) => (language.value = chosen)}
        />
        <Select
          label={t("Appearance", "外观")}
          value={useStore(theme)}
          options={[
            ["system", t("Automatic", "跟随系统")],
            ["light", t("Light", "浅色")],
            ["dark", t("Dark", "深色")],
          ]}
          onChange={(chosen) => (theme.value = chosen)}
        />
      </div>
    </Section>
  );
}

export function StatusPage() {
  const known = useStore(status);
  const waiting = useWaiting();
  const { data, error } = useLive<Status>("/v1/status");
  // What was known before would say that all is well. The shell has its own notice for being offline.
  const refusal = error?.code === "offline" ? undefined : error;
  const now = refusal ? undefined : (data ?? known);
  return (
    <Page title={t("Status", "状态")}>
      <Trouble error={refusal} />
      {now && (
        <>
          <div class="card">
            <div class="pair">
              <a class="figure" href="#/memories">
                <b>{now.records.toLocaleString(locale())}</b>
                {t(now.records === 1 ? "memory" : "memories", "条记忆")}
              </a>
              <a class="figure" href="#/review">
                <b>{waiting.toLocaleString(locale())}</b>
                {t("to review", "项待审核")}
              </a>
            </div>
            <Facts
              facts={[
                [t("Vault", "记忆库"), now.vault],
                [
                  t("Signing", "签名"),
                  now.unsigned_commits &&
                    t(
                      "Git is set to sign commits, but Memoor's own are not signed.",
                      "Git 已设置为给提交签名，但 Memoor 自己的提交不会签名。",
                    ),
                ],
                [t("Time zone", "时区"), now.timezone],
                ["Memoor", now.version],
              ]}
            />
          </div>
          <Closed />
          {now.sync && <Sync sync={now.sync} />}
          <div class="list">
            <LinkRow
              href="#/import"
              title={t("Import", "导入")}
              detail={t("From ChatGPT, Claude, mem0 and more.", "来自 ChatGPT、Claude、mem0 等。")}
            />
            <LinkRow
              href="#/export"
              title={t("Export", "导出")}
              detail={t("Everything, or pages to upload to a chat.", "全部记忆，或可上传到对话的页面。")}
            />
          </div>
          <Index index={now.index} />
          <Problems problems={now.problems} />
        </>
      )}
      <Preferences />
    </Page>
  );
}
