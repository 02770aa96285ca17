import { useState } from "preact/hooks";

import { address } from "../lib/api.ts";
import { t } from "../lib/language.ts";
import { useAction, useLoad } from "../lib/load.ts";
import { ceilingName, domainName } from "../lib/names.ts";
import { download, save } from "../lib/transfer.ts";
import type { Privacy } from "../lib/types.ts";
import { dayOf } from "../lib/zone.ts";
import { Button, Footer, optionsOf, Select } from "../parts/controls.tsx";
import { Icon } from "../parts/icon.tsx";
import { Page, Section } from "../parts/layout.tsx";
import { Await } from "../parts/notices.tsx";

interface ExportedPage {
  domain: string;
  text: string;
}

/** Notes are quoted, so only a page's own first line can start as a title does. */
async function readPages(privacy: Privacy): Promise<ExportedPage[]> {
  const whole = await (await download(address("/v1/export/markdown", { privacy }))).text();
  return whole
    .split(/^(?=# Memory: )/m)
    .filter(Boolean)
    .map((text) => ({ domain: text.slice("# Memory: ".length, text.indexOf("\n")), text }));
}

function Everything() {
  const action = useAction();
  const name = `memoor-${dayOf(new Date().toISOString())}.jsonl`;
  const saveAll = async () => save(name, await download("/v1/export"));
  return (
    <div class="card">
      <p>
        {t(
          "Every memory with all its fields and earlier versions, private and archived ones too. Importing the file gives them back.",
          "每条记忆及其全部字段和历史版本，包括私密和已归档的。导入这个文件即可恢复它们。",
        )}
      </p>
      <p class="aside">
        {t(
          "It is not a full backup. It leaves out deleted memories, proposals, the reasons given for changes, clients, settings and privacy rules, logs, agents' past work, and whatever in the vault is not a memory, such as attachments.",
          "这不是完整备份，不包含：已删除的记忆、提议、每次修改的理由、客户端、设置和隐私规则、日志、编程助手的过往对话，以及记忆库中不属于记忆的内容（如附件）。",
        )}
      </p>
      <Footer action={action}>
        <Button look="primary" icon="download" busy={action.busy} onClick={() => action.run(saveAll)}>
          {t("Download JSONL", "下载 JSONL")}
        </Button>
      </Footer>
    </div>
  );
}

function PageRows({ pages }: { pages: ExportedPage[] }) {
  if (pages.length === 0) return <p class="aside">{t("No memory matches.", "没有符合条件的记忆。")}</p>;
  const row = (title: string, name: string, text: string) => (
    <button key={name} class="row" onClick={() => save(name, text)}>
      <span class="grow">
        <strong>{title}</strong>
        <small>{`${name} · ${Math.ceil(new Blob([text]).size / 1000)} KB`}</small>
      </span>
      <Icon name="download" />
    </button>
  );
  return (
    <div class="list">
      {pages.map(({ domain, text }) => row(domainName(domain), `${domain}.md`, text))}
      {pages.length > 1 &&
        row(t("All in one file", "合成一个文件"), "memoor.md", pages.map(({ text }) => text).join(""))}
    </div>
  );
}

function Pages() {
  const [privacy, setPrivacy] = useState<Privacy>("internal");
  const loaded = useLoad(privacy, async () => ({ privacy, pages: await readPages(privacy) }));
  // Pages of a wider ceiling must not stay on offer while those of a narrower one are on their way.
  const current = loaded.data?.privacy === privacy ? loaded : { error: loaded.error };
  return (
    <div class="card">
      <p>
        {t(
          "One Markdown page for each domain, for a chat that only takes uploads.",
          "每个领域一个 Markdown 页面，供只能上传文件的对话使用。",
        )}
      </p>
      <Select
        label={t("What they may hold", "可以包含")}
        value={privacy}
        options={optionsOf<Privacy>(["public", "internal", "sensitive"], ceilingName)}
        onChange={setPrivacy}
      />
      <Await loaded={current}>{({ pages }) => <PageRows pages={pages} />}</Await>
    </div>
  );
}

export function Export() {
  return (
    <Page title={t("Export", "导出")} back="#/status">
      <Section title={t("All memories", "全部记忆")}>
        <Everything />
      </Section>
      <Section title={t("Pages for a chat", "给对话用的页面")}>
        <Pages />
      </Section>
    </Page>
  );
}
