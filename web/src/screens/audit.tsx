import { t } from "../lib/language.ts";
import { usePages } from "../lib/load.ts";
import { auditName, clientName } from "../lib/names.ts";
import { memoryLink } from "../lib/route.ts";
import type { Attempt } from "../lib/types.ts";
import { Page, Tag, When } from "../parts/layout.tsx";
import { Await, Empty, More } from "../parts/notices.tsx";

const onRecords = ["ADD", "UPDATE", "SUPERSEDE", "ARCHIVE", "APPROVE"];
const ordinary = ["applied", "pending", "rejected", "preview", "duplicate", "discarded"];

/** A client by its name, and a memory as a link. Any other target is an id, which tells a person nothing. */
function Target({ operation, target, result }: Attempt) {
  if (/^(CLIENT|OAUTH)_/.test(operation)) return <>{target}</>;
  if (!target || target === "purged" || result !== "applied" || !onRecords.includes(operation)) return null;
  return <a href={memoryLink(target)}>{t("Open the memory", "查看记忆")}</a>;
}

function resultName(result: string): string {
  return auditName(result) === result ? t("Failed", "失败") : auditName(result);
}

export function Audit({ caller }: { caller: string }) {
  const pages = usePages<Attempt>("/v1/audit", "entries", { caller });
  return (
    <Page title={t("Audit log", "审计日志")} back="#/clients">
      {caller && <p class="lead">{clientName(caller)}</p>}
      <Await loaded={pages}>
        {(entries) =>
          entries.length === 0 ? (
            <Empty icon="clock" title={t("Nothing has happened yet", "还没有任何记录")} />
          ) : (
            <ul class="list">
              {entries.map((entry, at) => (
                <li key={at} class="row">
                  <span class="grow">
                    <span class="clamp short">
                      <b>{auditName(entry.operation)}</b> <Target {...entry} />
                    </span>
                    <span class="meta">
                      <span>{entry.caller ? clientName(entry.caller) : t("Unknown", "未知")}</span>
                      <When time={entry.time} />
                    </span>
                  </span>
                  <Tag tone={ordinary.includes(entry.result) ? undefined : "bad"}>{resultName(entry.result)}</Tag>
                </li>
              ))}
            </ul>
          )
        }
      </Await>
      <More pages={pages} />
    </Page>
  );
}
