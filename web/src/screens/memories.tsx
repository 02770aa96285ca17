import { useEffect, useState } from "preact/hooks";

import { address, call } from "../lib/api.ts";
import { count, t } from "../lib/language.ts";
import { useGet, useLoad, usePages } from "../lib/load.ts";
import { fieldName, scopeName, valueName } from "../lib/names.ts";
import { memoryLink, replaceRoute } from "../lib/route.ts";
import { status } from "../lib/status.ts";
import { useStore } from "../lib/store.ts";
import type { Memory, Schemas } from "../lib/types.ts";
import { Button, type Options, optionsOf, Select } from "../parts/controls.tsx";
import { useDomains, useScopes } from "../parts/domains.ts";
import { Marks, Place } from "../parts/fields.tsx";
import { Icon } from "../parts/icon.tsx";
import { LinkRow, Page, When } from "../parts/layout.tsx";
import { Excerpt } from "../parts/markdown.tsx";
import { Await, Empty, More } from "../parts/notices.tsx";
import { Editor } from "./editor.tsx";
import { Explanation } from "./explanation.tsx";

type Filters = Partial<Record<"query" | "domain" | "scope" | "status" | "client", string>>;

/** The list as it was last filtered, for the way back from a memory. */
export let lastList = "#/memories";

function Rows({ memories, isFiltered }: { memories: Memory[]; isFiltered: boolean }) {
  if (memories.length === 0 && isFiltered) return <Empty icon="search" title={t("Nothing matches", "没有找到")} />;
  if (memories.length === 0) {
    return (
      <Empty icon="book" title={t("No memories yet", "还没有记忆")}>
        <p>
          {t(
            "Add one, or connect a client and tell it what to remember.",
            "添加一条，或连接客户端后告诉它要记住什么。",
          )}
        </p>
        <a href="#/import">{t("Import from another tool", "从其他工具导入")}</a>
      </Empty>
    );
  }
  return (
    <ul class="list">
      {memories.map((memory) => (
        <li key={memory.id}>
          <a class="row" href={memoryLink(memory.id)}>
            <span class="grow">
              {memory.title && <strong>{memory.title}</strong>}
              <Excerpt text={memory.content} />
              <span class="meta">
                <Place record={memory} />
                <When time={memory.recorded_at ?? memory.created_at} />
                <Marks record={memory} />
              </span>
            </span>
          </a>
          <Explanation memory={memory} />
        </li>
      ))}
    </ul>
  );
}

function Listing({ filters }: { filters: Filters }) {
  const pages = usePages<Memory>("/v1/memory", "memories", { ...filters, limit: 30 });
  return (
    <>
      <Await loaded={pages}>
        {(memories) => <Rows memories={memories} isFiltered={Object.values(filters).some(Boolean)} />}
      </Await>
      <More pages={pages} />
    </>
  );
}

/** Recall takes no status or client, and adds the shared scopes to the one named, so its hits are narrowed here. */
async function search({ query, domain, ...exact }: Filters): Promise<Memory[]> {
  const wanted = Object.entries(exact).filter(([, value]) => value && value !== "all");
  const { memories } = await call<Schemas["Recall"]>("POST", "/v1/remember", {
    query,
    domains: domain ? [domain] : [],
    scope: exact.scope,
    include_history: Boolean(exact.status),
    limit: wanted.length > 0 ? 100 : 30,
    explain: true,
  });
  return memories.filter((memory: Memory) => wanted.every(([name, value]) => memory[name] === value));
}

function Hits({ filters }: { filters: Filters }) {
  const hits = useLoad(JSON.stringify(filters), () => search(filters));
  return (
    <>
      <p class="unseen" role="status">
        {hits.data && count(hits.data.length, "result", "results", "条结果")}
      </p>
      <Await loaded={hits}>{(memories) => <Rows memories={memories} isFiltered />}</Await>
    </>
  );
}

function SearchBox({ query, onSearch }: { query: string; onSearch: (query: string) => void }) {
  const [typed, setTyped] = useState(query);
  const [isComposing, setComposing] = useState(false);
  const records = useStore(status)?.records ?? 0;
  useEffect(() => setTyped((text) => (text.trim() === query ? text : query)), [query]);
  useEffect(() => {
    const timer = setTimeout(() => isComposing || typed.trim() === query || onSearch(typed.trim()), 200);
    return () => clearTimeout(timer);
  }, [typed, isComposing, onSearch]);
  return (
    <div class="search" role="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label={t("Search", "搜索")}
        placeholder={`${t("Search", "搜索")} ${records > 1 ? count(records, "memory", "memories", "条记忆") : ""}`}
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
        onCompositionStart={() => setComposing(true)}
        onCompositionEnd={() => setComposing(false)}
      />
    </div>
  );
}

export function Memories({ fields }: { fields: URLSearchParams }) {
  const { query = "", domain, scope, status: shelf, client }: Filters = Object.fromEntries(fields);
  const filters = { domain, scope, status: shelf, client };
  const change = (changes: Filters) => replaceRoute(address("#/memories", { query, ...filters, ...changes }));
  lastList = address("#/memories", { query, ...filters });
  const [isAdding, setAdding] = useState(false);
  const clients = useGet<Schemas["Clients"]>("/v1/clients").data?.clients.map(({ name }) => name) ?? [];
  const statuses = optionsOf(["current", "proposed", "unverified", "executed", "superseded", "archived"], valueName);
  const choices: [keyof typeof filters, string, Options<string>][] = [
    ["domain", fieldName("domain"), useDomains()],
    ["scope", fieldName("scope"), optionsOf(useScopes(), scopeName)],
    ["status", fieldName("status"), [...statuses, ["all", t("Old ones too", "含历史")]]],
    ["client", t("Client", "客户端"), optionsOf(["owner", "local", ...clients], String)],
  ];
  const add = (
    <Button look="primary" icon="plus" onClick={() => setAdding(true)}>
      {t("Add", "添加")}
    </Button>
  );
  return (
    <Page title={t("Memories", "记忆")} tools={add}>
      <div class="stack">
        <SearchBox query={query} onSearch={(text) => change({ query: text })} />
        <div class="chips">
          {choices.map(([name, label, options]) => (
            <Select
              key={name}
              filter
              label={label}
              value={filters[name] ?? ""}
              options={[["", filters[name] ? t("Any", "不限") : label], ...options]}
              onChange={(value) => change({ [name]: value })}
            />
          ))}
        </div>
        {!query && (
          <div class="list">
            <LinkRow
              href="#/profile"
              title={t("Profile", "画像")}
              detail={t("What every chat starts with", "每次对话开始时带上的记忆")}
            />
          </div>
        )}
        {query ? <Hits filters={{ query, ...filters }} /> : <Listing filters={filters} />}
      </div>
      {isAdding && <Editor onClose={() => setAdding(false)} />}
    </Page>
  );
}
