import { useState } from "preact/hooks";

import { count, t } from "../lib/language.ts";
import { useAction, usePages } from "../lib/load.ts";
import { clientName, outcomeName } from "../lib/names.ts";
import type { Transaction } from "../lib/types.ts";
import { Change, Evidence } from "../parts/change.tsx";
import { Button, Footer } from "../parts/controls.tsx";
import { Icon } from "../parts/icon.tsx";
import { Facts, Sheet, Tag, When } from "../parts/layout.tsx";
import { Listed } from "../parts/listed.tsx";
import { Excerpt } from "../parts/markdown.tsx";
import { undo } from "../parts/toast.tsx";

function Details({ transaction, onClose }: { transaction: Transaction; onClose: () => void }) {
  const action = useAction();
  const { more_results: more, status } = transaction;
  const client = clientName(transaction.client);
  const isRejected = status === "rejected";
  const label = transaction.partly_undone ? t("Undo the rest", "撤销其余部分") : t("Undo", "撤销");
  return (
    <Sheet
      title={isRejected ? t(`Proposal by ${client}`, `${client} 的提议`) : t(`Change by ${client}`, `${client} 的改动`)}
      onClose={onClose}
    >
      {transaction.results.map((step, at) => (
        <Change key={at} receipt={step} />
      ))}
      {more && <p class="aside">{t(`And ${more} more.`, `另有 ${more} 项。`)}</p>}
      <Evidence reason={transaction.reason} source={transaction.source} />
      <Facts facts={[[t("Reason for rejecting", "拒绝理由"), transaction.decision_reason]]} />
      {!transaction.undone_by && (
        <Footer action={action}>
          <Button icon="undo" busy={action.busy} onClick={() => action.run(() => undo([transaction.id]).then(onClose))}>
            {isRejected ? t("Review it again", "重新审核") : label}
          </Button>
        </Footer>
      )}
    </Sheet>
  );
}

function Row({ transaction, onOpen }: { transaction: Transaction; onOpen: () => void }) {
  const [first] = transaction.results;
  const steps = transaction.results.length + (transaction.more_results ?? 0);
  return (
    <button class="row" onClick={onOpen}>
      <span class="grow">
        <Excerpt
          short
          text={transaction.results.map((step) => (step.after ?? step.before)?.content).find(Boolean) ?? ""}
        />
        <span class="meta">
          <span>{steps > 1 ? count(steps, "change", "changes", "项改动") : outcomeName(first?.outcome ?? "")}</span>
          <span>{clientName(transaction.client)}</span>
          <When time={transaction.created_at} />
          {transaction.undone_by && <Tag>{t("Taken back", "已被撤销")}</Tag>}
          {transaction.partly_undone && <Tag tone="warn">{t("Partly taken back", "部分已撤销")}</Tag>}
        </span>
      </span>
      <Icon name="next" />
    </button>
  );
}

/** Making a memory private also removes it from the vault's Git, which is no change of its own. */
const isOwnChange = ({ operation }: Transaction) => operation !== "WITHDRAW";

function Decided({ status, limit, title, failure }: { status: string; limit: number; title: string; failure: string }) {
  const pages = usePages<Transaction>("/v1/transactions", "transactions", { status, limit, max_results: 5 });
  const [open, setOpen] = useState<Transaction>();
  return (
    <>
      <Listed title={title} failure={failure} pages={pages}>
        {(all) => (
          <div class="list">
            {all.filter(isOwnChange).map((one) => (
              <Row key={one.id} transaction={one} onOpen={() => setOpen(one)} />
            ))}
          </div>
        )}
      </Listed>
      {open && <Details transaction={open} onClose={() => setOpen(undefined)} />}
    </>
  );
}

/** What has landed lately, from any client, and what was rejected, so that either can be undone. */
export function Recent() {
  return (
    <>
      <Decided
        status="applied"
        limit={5}
        title={t("Recent changes", "最近的改动")}
        failure={t("Recent changes could not be loaded", "未能加载最近的改动")}
      />
      <Decided
        status="rejected"
        limit={3}
        title={t("Turned down", "拒绝过的提议")}
        failure={t("What was turned down could not be loaded", "未能加载拒绝过的提议")}
      />
    </>
  );
}
