// Who was given which memories: the whole log, one client's part, and one memory's.

import { address, path } from "../lib/api.ts";
import { count, t } from "../lib/language.ts";
import { useGet, useLive, usePages } from "../lib/load.ts";
import { clientName, readKindName, scopeName } from "../lib/names.ts";
import { memoryLink } from "../lib/route.ts";
import type { Schemas } from "../lib/types.ts";
import { Icon } from "../parts/icon.tsx";
import { Page, Section, Tag, When } from "../parts/layout.tsx";
import { Excerpt } from "../parts/markdown.tsx";
import { Await, Empty, More } from "../parts/notices.tsx";
import { AllowButton } from "./read.tsx";

type Entry = Schemas["ReadEntry"];

function keptFor(seconds: number | null): string {
  if (seconds === null)
    return t("This log stays on this machine, and holds no text.", "记录只保存在本机，不含任何文字内容。");
  const days = count(Math.ceil(seconds / 86_400), "day", "days", "天");
  return t(
    `This log stays on this machine for ${days}, and holds no text.`,
    `记录只在本机保存 ${days}，不含任何文字内容。`,
  );
}

function Entries({ entries }: { entries: Entry[] }) {
  return (
    <div class="list">
      {entries.map(({ number, client, kind, scope, time, count: size, memories: [first] }) => (
        <a key={number} class="row" href={`#/reads/${number}`}>
          <span class="grow">
            <strong>{clientName(client)}</strong>
            {first?.memory && <Excerpt short text={first.memory.title ?? first.memory.content} />}
            <span class="meta">
              <span>{readKindName(kind)}</span>
              <span>{count(size, "memory", "memories", "条记忆")}</span>
              {scope && <span>{scopeName(scope)}</span>}
              <When time={time} />
            </span>
          </span>
          <Icon name="next" />
        </a>
      ))}
    </div>
  );
}

/** On a client's sheet. */
export function LatestReads({ client }: { client: string }) {
  const loaded = useLive<Schemas["ReadEntries"]>(address("/v1/reads", { client, limit: 2, max_memories: 1 }));
  return (
    <div class="field">
      <span>{t("Last read", "最近读过的")}</span>
      <Await loaded={loaded}>
        {({ entries }) =>
          entries.length > 0 ? <Entries entries={entries} /> : <p>{t("Nothing, lately.", "最近没有。")}</p>
        }
      </Await>
    </div>
  );
}

/** On a memory's screen. */
export function Readers({ id }: { id: string }) {
  const loaded = useLive<Schemas["Readers"]>(path`/v1/memory/${id}/readers`);
  return (
    <Section title={t("Who read it", "谁读过它")}>
      <Await loaded={loaded}>
        {({ readers, kept_seconds }) => (
          <>
            <ul class="list">
              {readers.length === 0 && <li class="row">{t("No client, lately.", "最近没有客户端读过它。")}</li>}
              {readers.map(({ client, times, last_at, withheld }) => (
                <li key={client} class="row">
                  <a class="grow plain" href={address("#/reads", { client, memory: id })}>
                    <strong>{clientName(client)}</strong>
                    <span class="meta">
                      {times > 0 && <span>{count(times, "time", "times", "次")}</span>}
                      <When time={last_at} />
                      {withheld && <Tag tone="warn">{t("Kept from it", "已对它隐藏")}</Tag>}
                    </span>
                  </a>
                  {withheld ? <AllowButton client={client} id={id} /> : <Icon name="next" />}
                </li>
              ))}
            </ul>
            <p class="aside">{keptFor(kept_seconds)}</p>
          </>
        )}
      </Await>
    </Section>
  );
}

function Withheld({ client }: { client: string }) {
  const memories = useGet<Schemas["Withheld"]>(path`/v1/clients/${client}/withheld`).data?.memories ?? [];
  if (memories.length === 0) return null;
  return (
    <Section title={t("Kept from it", "已对它隐藏")}>
      <ul class="list">
        {memories.map(({ id, content }) => (
          <li key={id} class="row">
            <a class="grow plain" href={memoryLink(id)}>
              <Excerpt text={content} />
            </a>
            <AllowButton client={client} id={id} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function ReadLog({ fields }: { fields: URLSearchParams }) {
  const filter = { client: fields.get("client") ?? "", memory: fields.get("memory") ?? "", max_memories: 1 };
  // Reads make no commit, so the newest entry tells when there are more.
  const newest = useLive<Schemas["ReadEntries"]>(address("/v1/reads", { ...filter, limit: 1 })).data;
  const pages = usePages<Entry>("/v1/reads", "entries", { ...filter, limit: 30 }, "GET", newest?.entries[0]?.number);
  return (
    <Page title={t("Who read what", "谁读过什么")} back="#/clients">
      {filter.client && <p class="lead">{clientName(filter.client)}</p>}
      {filter.client && !filter.memory && <Withheld client={filter.client} />}
      <Await loaded={pages}>
        {(entries) =>
          entries.length > 0 ? (
            <Entries entries={entries} />
          ) : (
            <Empty icon="clock" title={t("Nothing has been read lately", "最近没有任何读取")} />
          )
        }
      </Await>
      <More pages={pages} />
      {newest && <p class="aside">{keptFor(newest.kept_seconds)}</p>}
    </Page>
  );
}
