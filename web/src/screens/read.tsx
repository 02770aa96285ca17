// One entry of the read log: what a client was given, and what the owner can say of each memory.

import { useState } from "preact/hooks";

import { address, path, send } from "../lib/api.ts";
import { date, t } from "../lib/language.ts";
import { useAction, useGet } from "../lib/load.ts";
import { clientName, readKindName, scopeName } from "../lib/names.ts";
import { memoryLink } from "../lib/route.ts";
import type { Memory, Schemas } from "../lib/types.ts";
import { Button, Footer } from "../parts/controls.tsx";
import { isPrivate, isRetired, Marks } from "../parts/fields.tsx";
import { Page, Section, Sheet, Tag } from "../parts/layout.tsx";
import { Excerpt } from "../parts/markdown.tsx";
import { Await, Trouble } from "../parts/notices.tsx";
import { announce } from "../parts/toast.tsx";
import { Editor } from "./editor.tsx";
import { MakePrivate } from "./made-private.tsx";

type Entry = Schemas["ReadEntry"];
type Item = Entry["memories"][number];

export function AllowButton({ client, id }: { client: string; id: string }) {
  const action = useAction();
  const allow = async () => {
    await send("DELETE", address(path`/v1/clients/${client}/withheld`, { id }));
    announce(t(`${clientName(client)} may have it again`, `${clientName(client)} 又可以读到它了`));
  };
  return (
    <>
      <Trouble error={action.error} />
      <Button busy={action.busy} onClick={() => action.run(allow)}>
        {t("Allow again", "取消隐藏")}
      </Button>
    </>
  );
}

function Wrong({ memory, onClose }: { memory: Memory; onClose: () => void }) {
  const [isEditing, setEditing] = useState(false);
  const action = useAction();
  const archive = async () => {
    const fields = {
      expected_revision: memory.revision,
      reason: t("The owner marked it wrong.", "所有者标记为有误。"),
    };
    const { transaction_id } = await send("DELETE", address(path`/v1/memory/${memory.id}`, fields));
    announce(t("Archived", "已归档"), transaction_id);
    onClose();
  };
  if (isEditing) return <Editor memory={memory} onClose={onClose} />;
  return (
    <Sheet title={t("This memory is wrong", "这条记忆有误")} onClose={onClose}>
      <div class="quote">
        <Excerpt text={memory.content} />
      </div>
      <p>
        {t(
          "Correct it, or archive it so that no AI gets it again.",
          "可以改正它；或将它归档，之后任何 AI 都不会再读到。",
        )}
      </p>
      <Footer action={action}>
        <Button icon="archive" busy={action.busy} onClick={() => action.run(archive)}>
          {t("Archive", "归档")}
        </Button>
        <Button look="primary" icon="pencil" onClick={() => setEditing(true)}>
          {t("Correct it", "改正")}
        </Button>
      </Footer>
    </Sheet>
  );
}

/** An entry has only the start of a long memory, so its sheets read the whole. */
function Verdict({ id, Shown, onClose }: { id: string; Shown: typeof Wrong; onClose: () => void }) {
  return (
    <Await loaded={useGet<Memory>(path`/v1/memory/${id}`)}>
      {(memory) => <Shown memory={memory} onClose={onClose} />}
    </Await>
  );
}

function Given({
  item: { id, memory, withheld },
  client,
  canWithhold,
}: {
  item: Item;
  client: string;
  canWithhold: boolean;
}) {
  const [sheet, setSheet] = useState<"wrong" | "private">();
  const action = useAction();
  if (!memory) return <li class="row">{t("A memory that is no longer in the vault", "一条已不在记忆库里的记忆")}</li>;
  const withhold = async () => {
    await send("POST", path`/v1/clients/${client}/withheld`, { id });
    announce(t(`${clientName(client)} will not get it again`, `${clientName(client)} 以后不会再读到它`));
  };
  const isSaved = memory.status !== "pending";
  return (
    <li class="given">
      <a class="plain" href={memoryLink(id)}>
        {memory.title && <strong>{memory.title}</strong>}
        <Excerpt text={memory.content} />
      </a>
      <div class="meta">
        <Marks record={memory} />
        {withheld && <Tag tone="warn">{t("Kept from this client", "已对此客户端隐藏")}</Tag>}
      </div>
      <Footer action={action}>
        {isSaved && !isRetired(memory) && <Button onClick={() => setSheet("wrong")}>{t("Wrong", "有误")}</Button>}
        {isSaved && !isPrivate(memory) && (
          <Button onClick={() => setSheet("private")}>{t("Private", "设为私密")}</Button>
        )}
        {canWithhold && withheld && <AllowButton client={client} id={id} />}
        {canWithhold && !withheld && memory.status !== "superseded" && (
          <Button busy={action.busy} onClick={() => action.run(withhold)}>
            {t("Not wanted here", "不要给它")}
          </Button>
        )}
      </Footer>
      {sheet && <Verdict id={id} Shown={sheet === "wrong" ? Wrong : MakePrivate} onClose={() => setSheet(undefined)} />}
    </li>
  );
}

function Contents({ entry: { client, kind, scope, time, memories } }: { entry: Entry }) {
  const clients = useGet<Schemas["Clients"]>("/v1/clients").data?.clients ?? [];
  const canWithhold = client === "local" || clients.some(({ author, role }) => author === client && role !== "owner");
  const part = (title: string, items: Item[]) =>
    items.length > 0 && (
      <Section title={title}>
        <ul class="list">
          {items.map((item) => (
            <Given key={item.id} item={item} client={client} canWithhold={canWithhold} />
          ))}
        </ul>
      </Section>
    );
  return (
    <>
      <p class="meta lead">
        <a href={address("#/reads", { client })}>{clientName(client)}</a>
        <span>{readKindName(kind)}</span>
        {scope && <span>{scopeName(scope)}</span>}
        <time datetime={time}>{date(time)}</time>
      </p>
      {part(
        t("What it was given", "它读到的记忆"),
        memories.filter(({ by_profile }) => !by_profile),
      )}
      {part(
        t("With the profile", "随画像提供的"),
        memories.filter(({ by_profile }) => by_profile),
      )}
      <p class="aside">
        {t(
          "Each is shown as it is now. What a chat already has cannot be taken back.",
          "这里显示的是每条记忆现在的内容。对话已经拿到的内容无法收回。",
        )}
      </p>
    </>
  );
}

export function ReadPage({ number }: { number: string }) {
  return (
    <Page title={t("What was read", "读取记录")} back="#/reads">
      <Await loaded={useGet<Entry>(path`/v1/reads/${number}`)}>{(entry) => <Contents entry={entry} />}</Await>
    </Page>
  );
}
