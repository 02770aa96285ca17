import { date, t } from "../lib/language.ts";
import { memoryLink } from "../lib/route.ts";
import type { MemoryRecord } from "../lib/types.ts";
import { Difference } from "./difference.tsx";
import { fieldText } from "./fields.tsx";
import { Identity } from "./identity.tsx";

/** An old fact beside the one that may replace it, each with its dates and what else tells them apart. */
export function OldAndNew({ older, newer }: { older: MemoryRecord; newer: MemoryRecord }) {
  return (
    <div class="sides">
      {[older, newer].map((record) => (
        <div key={record.id} class="side">
          <div class="meta">
            <a href={memoryLink(record.id)}>{record === older ? t("Old", "旧") : t("New", "新")}</a>
            {record.recorded_at && <time datetime={record.recorded_at}>{date(record.recorded_at)}</time>}
            {record.updated_at && (
              <span>
                {t("Edited: ", "修改：")}
                <time datetime={record.updated_at}>{date(record.updated_at)}</time>
              </span>
            )}
          </div>
          <Identity record={record} />
          <Difference before={older.content} after={newer.content} only={record === older ? "before" : "after"} />
          <small>{fieldText("source", record.source)}</small>
        </div>
      ))}
    </div>
  );
}
