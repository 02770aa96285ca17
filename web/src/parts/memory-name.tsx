import { path } from "../lib/api.ts";
import { t } from "../lib/language.ts";
import { useGet } from "../lib/load.ts";
import { memoryLink } from "../lib/route.ts";
import type { Memory } from "../lib/types.ts";
import { Excerpt } from "./markdown.tsx";

/** A link to a memory of which only the id is known, under its title or its first words. */
export function MemoryName({ id }: { id: string }) {
  const { data, error } = useGet<Memory>(path`/v1/memory/${id}`);
  if (error?.code === "not_found") return <span>{t("A memory that is not here", "一条不在这里的记忆")}</span>;
  return (
    <a href={memoryLink(id)}>
      {data ? <Excerpt short text={data.title ?? data.content} /> : t("Another memory", "另一条记忆")}
    </a>
  );
}
