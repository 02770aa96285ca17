import { useState } from "preact/hooks";

import { address, path, send } from "../lib/api.ts";
import { useDraft } from "../lib/drafts.ts";
import { t } from "../lib/language.ts";
import { useAction, useGet } from "../lib/load.ts";
import { detailFields, fieldName } from "../lib/names.ts";
import { memoryLink, replaceRoute } from "../lib/route.ts";
import type { Memory } from "../lib/types.ts";
import { Button, Copyable, Footer } from "../parts/controls.tsx";
import { fieldText, isPrivate, isRetired, Marks, Place } from "../parts/fields.tsx";
import { Facts, Page, Section, When } from "../parts/layout.tsx";
import { Markdown } from "../parts/markdown.tsx";
import type { Passage } from "../parts/markdown-tokens.tsx";
import { MemoryName } from "../parts/memory-name.tsx";
import { Await, Notice } from "../parts/notices.tsx";
import { announce } from "../parts/toast.tsx";
import { draftKey, type Edit } from "./edit-draft.ts";
import { announceSaved, Editor } from "./editor.tsx";
import { Ties } from "./graph.tsx";
import { MakePrivate } from "./made-private.tsx";
import { lastList } from "./memories.tsx";
import { ProfileChoice } from "./profile.tsx";
import { DeleteForGood } from "./purge.tsx";
import { Readers } from "./reads.tsx";
import { Timeline } from "./timeline.tsx";

type SheetName = "edit" | "private" | "purge";

interface ToolProps {
  memory: Memory;
  open: (sheet: SheetName) => void;
}

function Tools({ memory, open }: ToolProps) {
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
  if (isRetired(memory)) {
    return (
      <Footer action={action}>
        <Button icon="undo" busy={action.busy} onClick={patch({ status: "current" })}>
          {t("Restore", "恢复")}
        </Button>
      </Footer>
    );
  }
  return (
    <Footer action={action}>
      <Button icon="archive" busy={action.busy} onClick={() => action.run(archive)}>
        {t("Archive", "归档")}
      </Button>
      <Button icon="pin" busy={action.busy} onClick={patch({ pinned: !pinned })}>
        {pinned ? t("Unpin", "取消置顶") : t("Pin", "置顶")}
      </Button>
      <Button icon="pencil" onClick={() => open("edit")}>
        {t("Edit", "编辑")}
      </Button>
    </Footer>
  );
}

function Removal({ memory, open }: ToolProps) {
  return (
    <div class="actions">
      {memory.status !== "pending" && (
        <Button onClick={() => open("private")}>
          {isPrivate(memory) ? t("Check Git history", "检查 Git 历史") : t("Make private", "设为私密")}
        </Button>
      )}
      <Button look="danger" onClick={() => open("purge")}>
        {t("Delete for good", "永久删除")}
      </Button>
    </div>
  );
}

/** An edit that was left unsaved. If its memory has gone, the text can still be copied. */
function Unsaved({ id, isGone, onResume }: { id: string; isGone: boolean; onResume: () => void }) {
  const [edits, , discard] = useDraft<Edit[]>(draftKey(id), []);
  if (edits.length === 0) return null;
  return (
    <>
      <Notice>
        <p>{t("You have an edit that is not saved.", "你有一处修改还没有保存。")}</p>
        <Button look="quiet" onClick={isGone ? discard : onResume}>
          {isGone ? t("Discard", "放弃修改") : t("Go on editing", "继续编辑")}
        </Button>
      </Notice>
      {isGone && <Copyable label={t("Your edit", "你的修改")} text={edits.map(({ typed }) => typed).join("\n")} />}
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
            name === "source" && source ? <MemoryName id={source.id} /> : fieldText(name, memory[name]),
          ])}
        />
      </div>
    </Section>
  );
}

/** The passage that the address names. The server counts code points, and a string counts some of those twice. */
function passageIn(text: string, fields: URLSearchParams): Passage | undefined {
  if (!fields.has("start")) return undefined;
  const indexOf = (name: string) => {
    let index = 0;
    for (let left = Number(fields.get(name)); left > 0 && index < text.length; left--) {
      index += (text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1;
    }
    return index;
  };
  return [indexOf("start"), indexOf("end")];
}

export function MemoryPage({ id, fields }: { id: string; fields: URLSearchParams }) {
  const loaded = useGet<Memory>(path`/v1/memory/${id}`);
  const [sheet, open] = useState<SheetName>();
  const close = () => open(undefined);
  return (
    <Page title={t("Memory", "记忆")} back={lastList}>
      {(sheet !== "edit" || !loaded.data) && (
        <Unsaved id={loaded.data?.id ?? id} isGone={loaded.error?.code === "not_found"} onResume={() => open("edit")} />
      )}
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
              {memory.properties_text && <Markdown text={memory.properties_text} from={memory.id} />}
              <Markdown text={memory.content} from={memory.id} marked={passageIn(memory.content, fields)} />
              {memory.relative_dates && (
                <p class="aside">
                  {t("When this was said: ", "说这句话时：")}
                  {memory.relative_dates}
                </p>
              )}
              <Tools memory={memory} open={open} />
            </article>
            {memory.status !== "pending" && !isRetired(memory) && <ProfileChoice memory={memory} />}
            <Ties id={memory.id} />
            <Readers id={memory.id} />
            <Timeline id={memory.id} />
            <Details memory={memory} />
            <Removal memory={memory} open={open} />
            {sheet === "edit" && <Editor memory={memory} onClose={close} />}
          </>
        )}
      </Await>
      {sheet === "private" && <MakePrivate memory={{ id }} onClose={close} />}
      {sheet === "purge" && <DeleteForGood id={id} onClose={(isGone) => (isGone ? replaceRoute(lastList) : close())} />}
    </Page>
  );
}
