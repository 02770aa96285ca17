import { useRef, useState } from "preact/hooks";

import { call, generation, path, type Refusal, refusalOf } from "../lib/api.ts";
import { count, t } from "../lib/language.ts";
import { useAction, usePages } from "../lib/load.ts";
import { pastes } from "../lib/pastes.ts";
import { useStore } from "../lib/store.ts";
import type { Conflict, Transaction } from "../lib/types.ts";
import { Button } from "../parts/controls.tsx";
import { Page, Section } from "../parts/layout.tsx";
import { Await, Empty, More, Trouble } from "../parts/notices.tsx";
import { announce } from "../parts/toast.tsx";
import { ConflictCard } from "./conflict.tsx";
import { Pasted } from "./pasted.tsx";
import { Proposal } from "./proposal.tsx";
import { Recent } from "./recent.tsx";
import { TidyLink } from "./tidy.tsx";

/** Decides each in turn. One that is refused does not hold up the rest. */
async function decideAll(verb: "approve" | "reject", ids: string[]): Promise<void> {
  const done: string[] = [];
  let refusal: Refusal | undefined;
  for (const id of ids) {
    await call("POST", path`/v1/transactions/${id}/${verb}`, {}).then(
      () => done.push(id),
      (error: unknown) => (refusal ??= refusalOf(error)),
    );
  }
  generation.value++;
  const number = done.length;
  if (number && verb === "approve") announce(t(`Approved ${number}`, `已批准 ${number} 项`), ...done);
  if (number && verb === "reject") announce(t(`Rejected ${number}`, `已拒绝 ${number} 项`));
  if (refusal) throw refusal;
}

function Selection({ chosen, selectAll, onDone }: { chosen: string[]; selectAll: () => void; onDone: () => void }) {
  const action = useAction();
  const busy = action.busy || chosen.length === 0;
  const decide = (verb: "approve" | "reject") => () => busy || action.run(() => decideAll(verb, chosen).then(onDone));
  return (
    <div class="card selection">
      <Trouble error={action.error} />
      <div class="actions">
        <Button look="quiet" onClick={selectAll}>
          {t("All", "全选")}
        </Button>
        <Button busy={busy} onClick={decide("reject")}>
          {t("Reject", "拒绝")} {chosen.length}
        </Button>
        <Button look="primary" busy={busy} onClick={decide("approve")}>
          {t("Approve", "批准")} {chosen.length}
        </Button>
      </div>
    </div>
  );
}

/** What arrives joins the end, so that no card moves under a finger that is about to approve it. */
function useSteadyOrder(proposals: Transaction[] = []): Transaction[] {
  const places = useRef(new Map<string, number>()).current;
  for (const { id } of proposals) if (!places.has(id)) places.set(id, places.size);
  return proposals.toSorted((one, other) => (places.get(one.id) ?? 0) - (places.get(other.id) ?? 0));
}

export function Review() {
  const pending = usePages<Transaction>("/v1/transactions", "transactions", {
    status: "pending",
    limit: 25,
    max_results: 10,
  });
  const conflicts = usePages<Conflict>("/v1/conflicts", "conflicts", { limit: 5 });
  const proposals = useSteadyOrder(pending.data);
  const kept = useStore(pastes);
  const [selected, setSelected] = useState<string[]>();

  const ids = pending.data?.map(({ id }) => id) ?? [];
  const chosen = ids.length > 0 ? selected && ids.filter((id) => selected.includes(id)).reverse() : undefined;
  const toggle = (id: string) =>
    setSelected(chosen?.includes(id) ? chosen.filter((one) => one !== id) : [...(chosen ?? []), id]);
  const tools = (chosen ?? ids.length > 1) && (
    <Button look="quiet" onClick={() => setSelected(chosen ? undefined : [])}>
      {chosen ? t("Cancel", "取消") : t("Select", "多选")}
    </Button>
  );
  return (
    <Page title={t("Review", "审核")} tools={tools}>
      <p class="unseen" role="status">
        {pending.data && count(ids.length, "proposal", "proposals", "项待审核")}
      </p>
      <Pasted />
      <Await loaded={pending}>
        {() => (
          <>
            {proposals.length + kept.length === 0 && !conflicts.data?.length && (
              <Empty icon="check" title={t("Nothing to review", "没有待审核的内容")}>
                <p>
                  {t("When an AI wants to change your memory, it asks here.", "AI 想改动你的记忆时，会先来这里问你。")}
                </p>
              </Empty>
            )}
            {proposals.length > 0 && (
              <div class="stack">
                {proposals.map((one) => (
                  <Proposal
                    key={one.id}
                    listed={one}
                    selected={chosen?.includes(one.id)}
                    onSelect={() => toggle(one.id)}
                  />
                ))}
                <More pages={pending} />
                {chosen && (
                  <Selection chosen={chosen} selectAll={() => setSelected(ids)} onDone={() => setSelected(undefined)} />
                )}
              </div>
            )}
            {!!conflicts.data?.length && (
              <Section title={t("These seem to disagree", "这些记忆似乎互相矛盾")}>
                {conflicts.data.map((conflict) => (
                  <ConflictCard key={conflict.ids.toSorted().join()} conflict={conflict} />
                ))}
                <More pages={conflicts} />
              </Section>
            )}
            <TidyLink />
            <Recent />
          </>
        )}
      </Await>
    </Page>
  );
}
