import { useState } from "preact/hooks";

import { send } from "../lib/api.ts";
import { count, t } from "../lib/language.ts";
import { useAction, useGet } from "../lib/load.ts";
import { valueName } from "../lib/names.ts";
import type { Schemas } from "../lib/types.ts";
import { Button, Footer } from "../parts/controls.tsx";
import { Section, Sheet, Tag } from "../parts/layout.tsx";
import { announce } from "../parts/toast.tsx";

type ClosedPlace = Schemas["ClosedPlaces"]["places"][number];

function describe({ path, privacy, opens_to, records }: ClosedPlace): string {
  if (path === "POLICY.md")
    return t("commit_sensitive lets sensitive notes into Git", "commit_sensitive 会让敏感笔记进入 Git");
  return `${count(records, "note", "notes", "条笔记")} · ${valueName(privacy)} → ${valueName(opens_to)}`;
}

/** The question is asked in a sheet, so that a double tap cannot open the next place too. */
function Opening({ place, onClose }: { place: ClosedPlace; onClose: () => void }) {
  const action = useAction();
  const open = async () => {
    await send("POST", "/v1/closed/open", { paths: [place.path] });
    announce(t("Opened", "已开放"));
    onClose();
  };
  return (
    <Sheet title={t("Open these notes?", "开放这些笔记？")} onClose={onClose}>
      <div class="stack">
        <p>{describe(place)}</p>
        {place.pages.map((page) => (
          <code key={page}>{page}</code>
        ))}
        <p>
          {t(
            "AI clients may then read them, and they may be committed and pushed.",
            "之后 AI 客户端可能读到它们，它们也可能被提交和推送。",
          )}
        </p>
        <Footer action={action}>
          <Button look="danger" busy={action.busy} onClick={() => action.run(open)}>
            {t("Open them", "确认开放")}
          </Button>
          {/* Last, where the second of two taps would land. */}
          <Button onClick={onClose}>{t("Keep closed", "保持关闭")}</Button>
        </Footer>
      </div>
    </Sheet>
  );
}

/** What stays closed only because it was private before. */
export function Closed() {
  const places = useGet<Schemas["ClosedPlaces"]>("/v1/closed").data?.places ?? [];
  const [chosen, setChosen] = useState<ClosedPlace>();
  if (places.length === 0) return null;
  return (
    <Section title={t("Still private", "仍为私密")} tools={<Tag tone="warn">{places.length}</Tag>}>
      <p class="aside">
        {t(
          "These were private before a rename, a copy or a change of rules, or are named like a private folder. They stay closed until you open them, or give them a rule in POLICY.md.",
          "这些内容在改名、复制或规则变动之前是私密的，或者名字与某个私密文件夹相近。在你开放它们或在 POLICY.md 里为它们写上规则之前，它们会保持关闭。",
        )}
      </p>
      <ul class="list">
        {places.map((place) => (
          <li key={place.path} class="row">
            <span class="grow">
              <code>{place.path}</code>
              <small>{describe(place)}</small>
            </span>
            <Button onClick={() => setChosen(place)}>{t("Open…", "开放…")}</Button>
          </li>
        ))}
      </ul>
      {chosen && <Opening place={chosen} onClose={() => setChosen(undefined)} />}
    </Section>
  );
}
