import { useEffect, useState } from "preact/hooks";

import { generation, send } from "../lib/api.ts";
import { ago, count, t } from "../lib/language.ts";
import { type Loaded, useAction, useLive, usePages } from "../lib/load.ts";
import type { Schemas } from "../lib/types.ts";
import { Button, Select } from "../parts/controls.tsx";
import { LinkRow, Page } from "../parts/layout.tsx";
import { Await, Empty, More, Notice, Sentence, Trouble } from "../parts/notices.tsx";
import { type Finding, FindingCard, type Kind, kindName } from "./finding.tsx";

type Report = Schemas["Findings"];

/** The server looks again only if the vault has changed, and asks no chat model. */
const useReport = () => useLive<Report>("/v1/tidy?limit=1&refresh=true");
const totalOf = (report?: Report) => Object.values(report?.counts ?? {}).reduce((sum, one) => sum + one, 0);
const suggestions = (number: number) => count(number, "suggestion", "suggestions", "条建议");

const looking = () => t("Looking through your memories…", "正在检查你的记忆…");

function summaryOf({ data, error }: Loaded<Report>): string {
  if (error) return t("The suggestions could not be loaded", "未能加载建议");
  if (!data || data.outdated) return looking();
  const total = totalOf(data);
  return total ? suggestions(total) : t("Look for repeats and stale facts", "查找重复和过时的记忆");
}

/** The way in, from the review screen. */
export function TidyLink() {
  const report = useReport();
  return (
    <div class="list">
      <LinkRow href="#/tidy" title={t("Tidy up", "整理")} detail={summaryOf(report)} />
    </div>
  );
}

export function Tidy() {
  const [chosen, setKind] = useState("");
  const [run, setRun] = useState<Report>();
  const { data: report, error } = useReport();
  // Once a kind has no finding left, the others are shown.
  const kind = report?.counts[chosen as Kind] ? chosen : "";
  const findings = usePages<Finding>("/v1/tidy", "findings", { kind, limit: 20 });
  const action = useAction();
  const look = (draft: boolean) =>
    action.run(async () => setRun(await send<Report>("POST", "/v1/tidy", { draft, limit: 1 })));
  // Merely opening the page sends nothing to a chat model.
  useEffect(() => look(false), []);
  // The list is read again whenever the server has found something else.
  const found = report && JSON.stringify([report.checked_at, report.counts]);
  useEffect(() => void (found && generation.value++), [found]);

  const present = Object.entries(report?.counts ?? {}).filter(([, number]) => number > 0);
  const options = present.map(([name, number]) => [name, `${kindName(name as Kind)} (${number})`] as const);
  const checked = report?.checked_at && ago(report.checked_at);
  const trouble = action.error ?? error;
  const isCurrent = !!checked && !action.busy && !report.outdated;
  const drafted = run?.proposals?.length;
  const tools = (
    <Button look="quiet" busy={action.busy} onClick={() => look(true)}>
      {t("Look again", "重新检查")}
    </Button>
  );
  return (
    <Page title={t("Tidy up", "整理")} back="#/review" tools={tools}>
      {!trouble && (
        <p class="lead" role="status">
          {isCurrent
            ? t(
                `Checked ${checked}. Nothing changes until you say so.`,
                `${checked}检查过。未经你同意，不会改动任何内容。`,
              )
            : looking()}
        </p>
      )}
      {!findings.error && <Trouble error={trouble} />}
      {run?.compared_by_meaning === false && (
        <Notice>
          {t(
            "Repeats in other words may have been missed: the search model is off, or still reading.",
            "换了说法的重复记忆可能没有查全：搜索模型未启用，或仍在读取。",
          )}
        </Notice>
      )}
      {run?.notes_keyed?.map((note, at) => (
        <Notice key={at}>
          {t("The chat model could not draft.", "对话模型未能起草。")}
          <small>
            <Sentence message={note} />
          </small>
        </Notice>
      ))}
      {!!drafted && <a href="#/review">{t(`Drafts to review: ${drafted}`, `有 ${drafted} 份草稿等你审核`)}</a>}
      {(options.length > 1 || kind) && (
        <div class="chips">
          <Select
            filter
            label={t("Kind", "类型")}
            value={kind}
            onChange={setKind}
            options={[["", suggestions(totalOf(report))], ...options]}
          />
        </div>
      )}
      <Await loaded={findings}>
        {(all) =>
          all.length > 0 ? (
            <div class="stack">
              {all.map((finding) => (
                <FindingCard key={finding.id} finding={finding} />
              ))}
              <More pages={findings} />
            </div>
          ) : (
            isCurrent &&
            totalOf(report) === 0 && <Empty icon="check" title={t("Nothing to tidy", "没有需要整理的内容")} />
          )
        }
      </Await>
    </Page>
  );
}
