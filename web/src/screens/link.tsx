// Where a wiki link leads. If that is one memory, its page takes the place of this one.

import { useLayoutEffect } from "preact/hooks";

import { address, call } from "../lib/api.ts";
import { t } from "../lib/language.ts";
import { useLoad } from "../lib/load.ts";
import { memoryLink, replaceRoute } from "../lib/route.ts";
import type { Schemas } from "../lib/types.ts";
import { Page } from "../parts/layout.tsx";
import { Await, Empty } from "../parts/notices.tsx";
import { lastList, MemoryRows } from "./memories.tsx";

export function LinkPage({ fields }: { fields: URLSearchParams }) {
  const { name = "", from } = Object.fromEntries(fields);
  const loaded = useLoad(String(fields), () =>
    call<Schemas["LinkTargets"]>("POST", "/v1/links/resolve", { name, from }),
  );
  const [first, second] = loaded.data?.memories ?? [];
  const only = second ? undefined : first?.id;
  useLayoutEffect(() => {
    if (only) replaceRoute(memoryLink(only));
  }, [only]);
  return (
    <Page title={name} back={from ? memoryLink(from) : lastList}>
      <Await loaded={only ? {} : loaded}>
        {({ memories }) =>
          memories.length > 0 ? (
            <MemoryRows results={memories.map((memory) => ({ memory }))} />
          ) : (
            <Empty icon="search" title={t("No memory has this name", "没有叫这个名字的记忆")}>
              <a href={address("#/memories", { query: name })}>{t("Search for it", "搜索它")}</a>
            </Empty>
          )
        }
      </Await>
    </Page>
  );
}
