import { useRef, useState } from "preact/hooks";

import type { Requests, Verb } from "../lib/decisions.ts";
import { useDraft } from "../lib/drafts.ts";
import { count, t } from "../lib/language.ts";
import { useAction, usePages } from "../lib/load.ts";
import { pastes } from "../lib/pastes.ts";
import { useStore } from "../lib/store.ts";
import type { Conflict, Transaction } from "../lib/types.ts";
import { Button, Footer } from "../parts/controls.tsx";
import { Page } from "../parts/layout.tsx";
import { Listed } from "../parts/listed.tsx";
import { Await, Empty, More, Notice } from "../parts/notices.tsx";
import { ConflictCard } from "./conflict.tsx";
import { decideAndSay } from "./deciding.ts";
import { Pasted } from "./pasted.tsx";
import { LeftBehind, Proposal, RejectionReason } from "./proposal.tsx";
import { Recent } from "./recent.tsx";
import { TidyLink } from "./tidy.tsx";

interface SelectionProps {
  /** Each with what its own card would send. */
  chosen: [id: string, requests?: Requests][];
  selectAll: () => void;
  onDone: (decided: string[]) => void;
}

function Selection({ chosen, selectAll, onDone }: SelectionProps) {
  const action = useAction();
  const [reason, setReason, clearReason] = useDraft<string | undefined>("rejection", undefined);
  const approvals = chosen.flatMap<[string, object]>(([id, card]) => (card?.approve ? [[id, card.approve]] : []));
  const rejections = chosen.map<[string, object]>(([id, card]) => [id, card?.reject.reason ? card.reject : { reason }]);
  const unready = chosen.length - approvals.length;
  const button = (verb: Verb, label: string, requests: [string, object][]) => {
    const run = async () => {
      await decideAndSay(verb, requests);
      if (verb === "reject") clearReason();
      onDone(requests.map(([id]) => id));
    };
    const busy = action.busy || requests.length === 0;
    return (
      <Button look={verb === "approve" ? "primary" : undefined} busy={busy} onClick={() => busy || action.run(run)}>
        {label} {requests.length}
      </Button>
    );
  };
  return (
    <div class="card selection">
      {unready > 0 && (
        <Notice>
          {t(
            `Not ready to approve: ${unready}. Each card shows why.`,
            `有 ${unready} 项还不能批准，原因见各自的卡片。`,
          )}
        </Notice>
      )}
      <RejectionReason value={reason} onChange={setReason} />
      <Footer action={action}>
        <Button look="quiet" onClick={selectAll}>
          {t("All", "全选")}
        </Button>
        {button("reject", t("Reject", "拒绝"), rejections)}
        {button("approve", t("Approve", "批准"), approvals)}
      </Footer>
    </div>
  );
}

/** What arrives joins the end, so that no card moves under a finger that is about to approve it. */
function useSteadyOrder(listed?: Transaction[]): { proposals: Transaction[]; gone: string[] } {
  const places = useRef(new Map<string, number>()).current;
  if (!listed) return { proposals: [], gone: [] };
  for (const { id } of listed) if (!places.has(id)) places.set(id, places.size);
  return {
    proposals: listed.toSorted((one, other) => (places.get(one.id) ?? 0) - (places.get(other.id) ?? 0)),
    gone: [...places.keys()].filter((id) => !listed.some((one) => one.id === id)),
  };
}

export function Review() {
  const pending = usePages<Transaction>("/v1/transactions", "transactions", {
    status: "pending",
    limit: 25,
    max_results: 10,
  });
  const conflicts = usePages<Conflict>("/v1/conflicts", "conflicts", { limit: 5 });
  const { proposals, gone } = useSteadyOrder(pending.data);
  const kept = useStore(pastes);
  const [selected, setSelected] = useState<string[]>();
  const [cards, setCards] = useState(new Map<string, Requests>());
  const show = (id: string, requests: Requests) =>
    setCards((all) =>
      JSON.stringify(all.get(id)) === JSON.stringify(requests) ? all : new Map(all).set(id, requests),
    );

  const ids = pending.data?.map(({ id }) => id) ?? [];
  const chosen = ids.length > 0 ? selected && ids.filter((id) => selected.includes(id)).reverse() : undefined;
  const toggle = (id: string) =>
    setSelected(chosen?.includes(id) ? chosen.filter((one) => one !== id) : [...(chosen ?? []), id]);
  const deselect = (decided: string[]) => {
    const rest = chosen?.filter((id) => !decided.includes(id));
    setSelected(rest?.length ? rest : undefined);
  };
  const isEmpty = pending.data?.length === 0 && conflicts.data?.length === 0 && kept.length === 0;
  const tools = (chosen ?? ids.length > 1) && (
    <Button look="quiet" onClick={() => setSelected(chosen ? undefined : [])}>
      {chosen ? t("Cancel", "取消") : t("Select", "多选")}
    </Button>
  );
  return (
    <Page title={t("Review", "审核")} tools={tools}>
      <p class="unseen" role="status">
        {pending.data && count(ids.length, "proposal", "proposals", "项提议")}
      </p>
      <Pasted />
      {gone.map((id) => (
        <LeftBehind key={id} id={id} />
      ))}
      {isEmpty && (
        <Empty icon="check" title={t("Nothing to review", "没有待审核的内容")}>
          <p>{t("When an AI wants to change your memory, it asks here.", "AI 想改动你的记忆时，会先来这里问你。")}</p>
        </Empty>
      )}
      <Await loaded={pending}>
        {() =>
          proposals.length > 0 && (
            <div class="stack">
              {proposals.map((one) => (
                <Proposal
                  key={one.id}
                  listed={one}
                  selected={chosen?.includes(one.id)}
                  onSelect={() => toggle(one.id)}
                  onShow={(requests) => show(one.id, requests)}
                />
              ))}
              <More pages={pending} />
              {chosen && (
                <Selection
                  chosen={chosen.map((id) => [id, cards.get(id)])}
                  selectAll={() => setSelected(ids)}
                  onDone={deselect}
                />
              )}
            </div>
          )
        }
      </Await>
      <Listed
        title={t("These seem to disagree", "这些记忆似乎互相矛盾")}
        failure={t("Conflicts could not be loaded", "未能加载冲突")}
        pages={conflicts}
      >
        {(all) => all.map((conflict) => <ConflictCard key={conflict.ids.toSorted().join()} conflict={conflict} />)}
      </Listed>
      <TidyLink />
      <Recent />
    </Page>
  );
}
