// One step of a proposal, with what the owner may change about it.

import { t } from "../lib/language.ts";
import type { MemoryRecord, Receipt, Step } from "../lib/types.ts";
import { Change, Evidence } from "../parts/change.tsx";
import { TextArea } from "../parts/controls.tsx";
import { Difference } from "../parts/difference.tsx";
import { FieldChanges } from "../parts/fields.tsx";
import { Notice } from "../parts/notices.tsx";
import type { Choices } from "./deciding.ts";

export function isRetired(record?: MemoryRecord | null): boolean {
  return record?.status === "archived" || record?.status === "superseded";
}

export function proposedText({ after }: Receipt): string | undefined {
  return isRetired(after) ? undefined : after?.content;
}

function whatHappened({ before, after, current }: Step): string {
  const comesBack = isRetired(after) ? "" : t(" Approving brings it back.", "批准后它会恢复。");
  if (!before)
    return t(
      "Another memory has taken its name since. Approving keeps both.",
      "提议之后，另一条记忆用了同一个名称。批准后两条都会保留。",
    );
  if (!current)
    return t("The memory has been deleted since this was proposed.", "提议之后，这条记忆已被删除。") + comesBack;
  if (!isRetired(current) || isRetired(before))
    return t("The memory has changed since this was proposed.", "提议之后，这条记忆已被改动。");
  return current.superseded_by
    ? t("The memory has been replaced by another since this was proposed.", "提议之后，这条记忆已被另一条取代。") +
        comesBack
    : t("The memory has been archived since this was proposed.", "提议之后，这条记忆已被归档。") + comesBack;
}

/** What happened to a record while the proposal waited. */
function Meanwhile({ step }: { step: Step }) {
  const { before, current } = step;
  return (
    <div class="change">
      <Notice>{whatHappened(step)}</Notice>
      {before && current && (
        <div class="change quote">
          <p class="caption">{t("Changed meanwhile", "期间的改动")}</p>
          {before.content !== current.content && <Difference before={before.content} after={current.content} />}
          <FieldChanges before={before} after={current} />
        </div>
      )}
      {!(before && current) && <p class="text quote">{(before ?? current)?.content}</p>}
    </div>
  );
}

function Tick({ label, value, onChange }: { label: string; value: boolean; onChange: () => void }) {
  return (
    <label class="tick">
      <input type="checkbox" checked={value} onChange={onChange} />
      {label}
    </label>
  );
}

interface Props {
  /** As it was proposed. */
  step: Step;
  /** In a stale proposal, what it would do now, once that is known. */
  rebased?: Receipt;
  /** The ids of all the proposal's records. */
  records: (string | null)[];
  client: string;
  choices: Choices;
  onChoose: (choices: Choices) => void;
}

export function ProposalStep({ step, rebased, records, client, choices, onChoose }: Props) {
  const { texts, skipped = [], replacements = [] } = choices;
  const id = step.id ?? "";
  const isStale = step.current !== undefined;
  const isSkipped = skipped.includes(id);
  const shown = isSkipped ? step : (rebased ?? step);
  const text = proposedText(shown);
  const replaceTick = ({ id: old_id, revision }: Receipt["related"][number]) => {
    if (text === undefined || isSkipped || records.includes(old_id)) return null;
    const isChosen = replacements.some(
      (one) => one.old_id === old_id && one.new_id === id && one.expected_revision === revision,
    );
    const others = replacements.filter((one) => one.old_id !== old_id);
    const chosen = isChosen ? others : [...others, { old_id, new_id: id, expected_revision: revision }];
    return (
      <Tick
        label={t("Replace this memory", "取代这条记忆")}
        value={isChosen}
        onChange={() => onChoose({ replacements: chosen })}
      />
    );
  };
  return (
    <div class={`step ${isSkipped ? "skipped" : ""}`}>
      {isStale && <Meanwhile step={step} />}
      {isStale && rebased && !isSkipped && (
        <p class="caption">{t("What approving saves now", "现在批准会保存的内容")}</p>
      )}
      <Change receipt={shown} relatedTools={replaceTick}>
        {texts && text !== undefined && !isSkipped ? (
          <TextArea
            label={t("Text to save", "要保存的内容")}
            value={texts[id] ?? text}
            onChange={(content) => onChoose({ texts: { ...texts, [id]: content } })}
          />
        ) : undefined}
      </Change>
      <Evidence reason={step.reason} source={step.source === client ? null : step.source} />
      {new Set(records).size > 1 && step.diff && (isStale || isSkipped || texts) && (
        <Tick
          label={t("Leave this change out", "不采用这项改动")}
          value={isSkipped}
          onChange={() => onChoose({ skipped: isSkipped ? skipped.filter((one) => one !== id) : [...skipped, id] })}
        />
      )}
    </div>
  );
}
