import { useEffect, useState } from "preact/hooks";

import { address } from "../lib/api.ts";
import { count, t } from "../lib/language.ts";
import { useGet, usePages } from "../lib/load.ts";
import { clientName, fieldName, scopeName, valueName } from "../lib/names.ts";
import { memoryLink, replaceRoute } from "../lib/route.ts";
import { status } from "../lib/status.ts";
import { useStore } from "../lib/store.ts";
import type { Memory, Schemas } from "../lib/types.ts";
import { Button, type Options, optionsOf, Select } from "../parts/controls.tsx";
import { useDomains } from "../parts/domains.ts";
import { Marks, Place } from "../parts/fields.tsx";
import { Icon } from "../parts/icon.tsx";
import { Page, Section, When } from "../parts/layout.tsx";
import { Excerpt } from "../parts/markdown.tsx";
import { Await, Empty, More } from "../parts/notices.tsx";
import { Editor } from "./editor.tsx";
import { Explanation } from "./explanation.tsx";
import { DocumentLinks } from "./project.tsx";

type Filters = Partial<Record<"query" | "domain" | "scope" | "status" | "client", string>>;

/** The list as it was last filtered, for the way back from a memory. */
export let lastList = "#/memories";

type Result = Schemas["SearchResults"]["results"][number];

/** A result with a passage opens its memory there. */
export function MemoryRows({
  results,
  query,
}: {
  results: (Pick<Result, "memory"> & Partial<Result>)[];
  query?: string;
}) {
  if (results.length === 0) return null;
  return (
    <ul class="list">
      {results.map(({ memory, passage, sure }) => (
        <li key={memory.id}>
          <a class="row" href={address(memoryLink(memory.id), passage ?? {})}>
            <span class="grow">
              {memory.title && <strong>{memory.title}</strong>}
              <Excerpt text={memory.content} query={query} />
              <span class="meta">
                <Place record={memory} />
                <When time={memory.recorded_at ?? memory.created_at} />
                <Marks record={memory} />
              </span>
            </span>
          </a>
          <Explanation memory={memory} isSure={sure} />
        </li>
      ))}
    </ul>
  );
}

function NothingMatches() {
  return <Empty icon="search" title={t("Nothing matches", "没有找到")} />;
}

function NoMemories() {
  return (
    <Empty icon="book" title={t("No memories yet", "还没有记忆")}>
      <p>
        {t("Add one, or connect a client and tell it what to remember.", "添加一条，或连接客户端后告诉它要记住什么。")}
      </p>
      <a href="#/start">{t("Get started", "开始使用")}</a>
      <a href="#/import">{t("Import from another tool", "从其他工具导入")}</a>
    </Empty>
  );
}

function Listing({ filters }: { filters: Filters }) {
  const pages = usePages<Memory>("/v1/memory", "memories", { ...filters, limit: 30 });
  const empty = Object.values(filters).some(Boolean) ? <NothingMatches /> : <NoMemories />;
  return (
    <>
      <Await loaded={pages}>
        {(memories) => (memories.length > 0 ? <MemoryRows results={memories.map((memory) => ({ memory }))} /> : empty)}
      </Await>
      <More pages={pages} />
    </>
  );
}

function Results({ results, query }: { results: Result[]; query?: string }) {
  const [sure, near] = [results.filter((one) => one.sure), results.filter((one) => !one.sure)];
  if (results.length === 0) return <NothingMatches />;
  return (
    <>
      <MemoryRows results={sure} query={query} />
      {near.length > 0 && (
        <Section
          title={
            sure.length > 0
              ? t("Also near", "其他相近的")
              : t("No sure match. The nearest:", "没有确切的结果，最相近的是：")
          }
        >
          <MemoryRows results={near} query={query} />
        </Section>
      )}
    </>
  );
}

function Hits({ filters }: { filters: Filters }) {
  const pages = usePages<Result>("/v1/search", "results", { ...filters, limit: 30 }, "POST");
  const index = useStore(status)?.index.state;
  return (
    <>
      <p class="unseen" role="status">
        {pages.data && count(pages.data.length, "result", "results", "条结果")}
      </p>
      <Await loaded={pages}>{(results) => <Results results={results} query={filters.query} />}</Await>
      <More pages={pages} />
      {index && index !== "fresh" && (
        <a class="aside" href="#/status">
          {t("For now, a search may find only the very words.", "目前搜索可能只能按字面查找。")}
        </a>
      )}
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
  const { clients = [], scopes = [] } = useGet<Schemas["Facets"]>("/v1/facets").data ?? {};
  const statuses = optionsOf(["current", "proposed", "unverified", "executed", "superseded", "archived"], valueName);
  const choices: [keyof typeof filters, string, Options<string>][] = [
    ["domain", fieldName("domain"), useDomains()],
    ["scope", fieldName("scope"), optionsOf(scopes, scopeName)],
    ["status", fieldName("status"), [...statuses, ["all", t("Old ones too", "含历史")]]],
    ["client", t("Client", "客户端"), optionsOf(clients, clientName)],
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
        {!query && <DocumentLinks />}
        {query ? <Hits filters={{ query, ...filters }} /> : <Listing filters={filters} />}
      </div>
      {isAdding && <Editor onClose={() => setAdding(false)} />}
    </Page>
  );
}
