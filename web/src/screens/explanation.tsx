import { percent, t } from "../lib/language.ts";
import { valueName } from "../lib/names.ts";
import type { Memory } from "../lib/types.ts";
import { Facts } from "../parts/layout.tsx";

function Gauge({ share }: { share: number }) {
  return (
    <span class="gauge">
      <span style={{ "--share": percent(share).replace(/\s/g, "") }} />
      {percent(share)}
    </span>
  );
}

/** Why a hit ranked where it did. */
export function Explanation({ memory, isSure }: { memory: Memory; isSure?: boolean }) {
  const { explain, similarity, importance, status } = memory;
  if (!explain) return null;
  return (
    <details class="explanation">
      <summary>{isSure ? t("A match. Why?", "为什么找到它？") : t("Only near. Why?", "只是相近，为什么？")}</summary>
      <Facts
        facts={[
          [t("Your words in it", "关键词覆盖"), <Gauge share={explain.words} />],
          [
            t("Close in meaning", "语义相近"),
            typeof similarity === "number" && <Gauge share={Math.max(0, similarity)} />,
          ],
          [t("Near the time named", "时间吻合"), explain.time > 0 && <Gauge share={explain.time} />],
          [t("Importance", "重要度"), <Gauge share={importance} />],
          [t("Ranked lower", "排名靠后的原因"), ["proposed", "unverified"].includes(status) && valueName(status)],
        ]}
      />
    </details>
  );
}
