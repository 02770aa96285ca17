import { useLayoutEffect } from "preact/hooks";

import { call, get, path, receiptsOf } from "../lib/api.ts";
import type { Requests, Verb } from "../lib/decisions.ts";
import { clearDraft, useDraft } from "../lib/drafts.ts";
import { count, t } from "../lib/language.ts";
import { useAction, useLoad } from "../lib/load.ts";
import type { Receipt, Result, Step, Transaction } from "../lib/types.ts";
import { Button, Footer, Input } from "../parts/controls.tsx";
import { Avatar, When } from "../parts/layout.tsx";
import { Notice, Trouble } from "../parts/notices.tsx";
import { type Choices, choicesKey, decideAndSay } from "./deciding.ts";
import { ProposalStep, proposedText } from "./proposal-step.tsx";

interface Shown {
  steps: Step[];
  /** For a stale proposal, what each step would do now. */
  rebased?: Receipt[];
  /** Names what is shown, for the approval. Missing until all of it is. */
  revision?: string | null;
}

/** Reads what the list leaves out: the folded steps, and what a stale proposal would do now. */
function useShown(listed: Transaction, isUnfolded: boolean, skip: string[]) {
  const { id, stale, more_results: isFolded } = listed;
  const asked = JSON.stringify([stale, Boolean(isFolded) && isUnfolded, skip]);
  const whole = useLoad(`${id} ${isUnfolded}`, async () =>
    isFolded && isUnfolded ? get<Transaction>(path`/v1/transactions/${id}`) : undefined,
  );
  const { results: steps, more_results: hidden = 0 } = whole.data ?? listed;
  const isEmpty = !hidden && steps.every((step) => !step.diff || skip.includes(step.id ?? ""));
  const dry = useLoad(asked, async () => {
    if (!stale || isEmpty) return undefined;
    return { asked, result: await call<Result>("POST", path`/v1/transactions/${id}/approve`, { dry_run: true, skip }) };
  });
  const preview = stale && dry.data?.asked === asked ? dry.data.result : undefined;
  const revision = stale ? preview?.revision : listed.revision;
  const shown: Shown = {
    steps,
    rebased: preview && receiptsOf(preview),
    revision: hidden || isEmpty ? undefined : revision,
  };
  return { ...shown, hidden, error: whole.error ?? dry.error };
}

/** Only the choices that the card shows count. */
function requestsFor({ steps, rebased, revision }: Shown, choices: Choices): Requests {
  const { texts = {}, skipped: skip = [], reason } = choices;
  const kept = steps.filter(
    (step, at) => !skip.includes(step.id ?? "") && proposedText(rebased?.[at] ?? step) !== undefined,
  );
  const edits = Object.entries(texts).flatMap(([id, content]) =>
    kept.some((step) => step.id === id) ? { id, content } : [],
  );
  const replacements = choices.replacements?.filter(({ old_id, new_id, expected_revision }) =>
    kept.some(
      ({ id, related }) =>
        id === new_id && related.some((one) => one.id === old_id && one.revision === expected_revision),
    ),
  );
  return {
    approve: revision ? { edits, skip, replacements, expected_revision: revision } : undefined,
    reject: { reason },
  };
}

interface Props {
  listed: Transaction;
  /** Set while several are being chosen. */
  selected?: boolean;
  onSelect: () => void;
  /** Is told what a decision on the card, as it is shown, would send. */
  onShow: (requests: Requests) => void;
}

export function Proposal({ listed, selected, onSelect, onShow }: Props) {
  const { id, client } = listed;
  const [choices, setChoices] = useDraft<Choices>(choicesKey(id), {});
  const choose = (more: Choices) => setChoices({ ...choices, ...more });
  const shown = useShown(listed, Boolean(choices.isUnfolded) || Boolean(selected), choices.skipped ?? []);
  const { steps, rebased, hidden, error } = shown;
  const requests = requestsFor(shown, choices);
  useLayoutEffect(() => onShow(requests));
  useLayoutEffect(() => {
    if (selected && hidden) choose({ isUnfolded: true });
  }, [selected]);

  const action = useAction();
  const decide = (verb: Verb, body: object) => () => action.run(() => decideAndSay(verb, [[id, body]]));
  const records = steps.map((step) => step.id);
  const Head = selected === undefined ? "div" : "label";
  return (
    <article class={`card ${selected ? "chosen" : ""}`} aria-label={t(`Proposal by ${client}`, `${client} 的提议`)}>
      <Head class="who">
        {selected === undefined ? (
          <Avatar name={client} />
        ) : (
          <input type="checkbox" checked={selected} onChange={onSelect} />
        )}
        <strong class="grow">{client}</strong>
        <When time={listed.created_at} />
      </Head>
      {steps.map((step, at) => (
        <ProposalStep key={at} {...{ step, records, client, choices }} rebased={rebased?.[at]} onChoose={choose} />
      ))}
      <Trouble error={error} />
      {hidden > 0 && (
        <Button look="primary" onClick={() => choose({ isUnfolded: true })}>
          {t(`Show ${count(hidden, "more change", "more changes", "")}`, `显示其余 ${hidden} 项改动`)}
        </Button>
      )}
      {(selected === undefined || choices.reason !== undefined) && (
        <RejectionReason value={choices.reason} onChange={(reason) => choose({ reason })} />
      )}
      {selected === undefined && (
        <Footer action={action}>
          <Button busy={action.busy} onClick={decide("reject", requests.reject)}>
            {t("Reject", "拒绝")}
          </Button>
          {(steps.length > 1 || steps.some(proposedText)) && (
            <Button onClick={() => choose({ texts: choices.texts ? undefined : {} })}>
              {choices.texts ? t("Cancel", "取消") : t("Edit", "编辑")}
            </Button>
          )}
          {requests.approve && (
            <Button look="primary" icon="check" busy={action.busy} onClick={decide("approve", requests.approve)}>
              {requests.approve.replacements?.length ? t("Approve and replace", "批准并取代") : t("Approve", "批准")}
            </Button>
          )}
        </Footer>
      )}
    </article>
  );
}

/** Until it is asked for, the field is only a small button. */
export function RejectionReason({ value, onChange }: { value?: string; onChange: (reason: string) => void }) {
  if (value === undefined) {
    return (
      <button class="button quiet slight" onClick={() => onChange("")}>
        {t("Give a reason for rejecting", "填写拒绝理由")}
      </button>
    );
  }
  return (
    <Input
      label={t("Reason for rejecting", "拒绝理由")}
      placeholder={t("Optional. The client can read it.", "可不填。客户端能看到。")}
      autofocus={value === ""}
      value={value}
      onChange={onChange}
    />
  );
}

/** Keeps what the owner had typed for a proposal that no longer waits, until they close it. */
export function LeftBehind({ id }: { id: string }) {
  const [{ texts = {} }] = useDraft<Choices>(choicesKey(id), {});
  if (Object.keys(texts).length === 0) return null;
  return (
    <div class="card">
      <Notice>
        {t(
          "The proposal that you were editing was decided elsewhere. Your text has not been saved:",
          "你正在编辑的提议已在别处被处理。你的文字没有保存：",
        )}
      </Notice>
      {Object.entries(texts).map(([record, text]) => (
        <p key={record} class="text quote">
          {text}
        </p>
      ))}
      <Button onClick={() => clearDraft(choicesKey(id))}>{t("Close", "关闭")}</Button>
    </div>
  );
}
