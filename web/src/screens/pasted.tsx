// Pasted transactions, each tried as a dry run for as long as it waits.

import { call, receiptsOf, type Refusal, send } from "../lib/api.ts";
import type { Request } from "../lib/extract.ts";
import { t } from "../lib/language.ts";
import { useAction, useLoad } from "../lib/load.ts";
import { auditName } from "../lib/names.ts";
import { dropPaste, type Paste, pastes, revisePaste } from "../lib/pastes.ts";
import { useStore } from "../lib/store.ts";
import type { Memory, Receipt, Result } from "../lib/types.ts";
import { Change, Evidence } from "../parts/change.tsx";
import { Button, Footer, Select } from "../parts/controls.tsx";
import { useDomains } from "../parts/domains.ts";
import { Icon } from "../parts/icon.tsx";
import { Tag, When } from "../parts/layout.tsx";
import { Notice, Trouble } from "../parts/notices.tsx";
import { announce } from "../parts/toast.tsx";

function textOf(value: unknown): string | undefined {
  return typeof value === "string" || typeof value === "number" ? String(value) : undefined;
}

function lacksDomain(request: Request): boolean {
  return !request.domain && !request.target && !["session", "discard"].includes(textOf(request.disposition) ?? "");
}

function DomainQuestion({ paste }: { paste: Paste }) {
  return (
    <Select
      label={t("Which domain is this for?", "它属于哪个领域？")}
      value=""
      options={[["", t("Choose one", "请选择")], ...useDomains()]}
      onChange={(domain) => revisePaste(paste.key, (one) => (lacksDomain(one) ? { ...one, domain } : one))}
    />
  );
}

/** The chat wrote against an older version. Going on only leads to a fresh difference, still to be approved. */
function Overtaken({ paste, current }: { paste: Paste; current: Memory }) {
  // A pack gives a generated id by its handle.
  const names = [current.id, /^m-(\w{5})\w{7}$/.exec(current.id)?.[1] ?? current.id];
  const rebase = (one: Request) =>
    names.includes(textOf(one.record_id) ?? "") ? { ...one, expected_revision: current.revision } : one;
  return (
    <>
      <Notice>
        {t("The memory has changed since the chat saw it. It now says:", "对话看到这条记忆之后，它已被改动。现在是：")}
      </Notice>
      <p class="text quote">{current.content}</p>
      <Button onClick={() => revisePaste(paste.key, rebase)}>{t("Compare with this version", "与当前版本比较")}</Button>
    </>
  );
}

function Obstacle({ paste, error }: { paste: Paste; error: Refusal }) {
  if (error.code === "offline")
    return <Notice>{t("Kept on this device until Memoor is back.", "已留在本机，恢复连接后发送。")}</Notice>;
  return error.current ? <Overtaken paste={paste} current={error.current} /> : <Trouble error={error} />;
}

/** The change that a request would make, or until that is known, what it says. */
function Asked({ request, receipt }: { request: Request; receipt?: Receipt }) {
  const text = <p class="text difference">{textOf(request.content ?? request.new_value)}</p>;
  if (receipt) return <Change receipt={receipt}>{receipt.diff ? undefined : text}</Change>;
  return (
    <div class="change">
      <div class="meta">
        <Tag>{auditName(textOf(request.operation ?? request.disposition) ?? "")}</Tag>
        <span>{textOf(request.record_id)}</span>
      </div>
      {text}
    </div>
  );
}

function PasteCard({ paste }: { paste: Paste }) {
  const { key, requests } = paste;
  const isPlaced = !requests.some(lacksDomain);
  const body = requests.length === 1 ? requests[0] : { transactions: requests };
  const asked = JSON.stringify(body);
  const { data, error } = useLoad(asked, async () => ({
    asked,
    result: isPlaced ? await call<Result>("POST", "/v1/transactions", { ...body, dry_run: true }) : undefined,
  }));
  const receipts = data?.asked === asked && data.result ? receiptsOf(data.result) : undefined;
  const action = useAction();
  const approve = async () => {
    const { transaction_id } = await send("POST", "/v1/transactions", body, key);
    dropPaste(key);
    announce(t("Approved", "已批准"), transaction_id);
  };
  return (
    <article class="card" aria-label={t("Pasted change", "粘贴的改动")}>
      <div class="who">
        <span class="avatar">
          <Icon name="chat" />
        </span>
        <strong class="grow">{t("Pasted from a chat", "粘贴自对话")}</strong>
        <When time={paste.pasted_at} />
      </div>
      {requests.map((request, at) => (
        <div key={at} class="step">
          <Asked request={request} receipt={receipts?.[at]} />
          <Evidence reason={textOf(request.reason)} source={textOf(request.source)} />
        </div>
      ))}
      {!isPlaced && <DomainQuestion paste={paste} />}
      {error && <Obstacle paste={paste} error={error} />}
      <Footer action={action}>
        <Button onClick={() => dropPaste(key)}>{t("Discard", "丢弃")}</Button>
        {receipts?.some(({ diff }) => diff) && (
          <Button look="primary" icon="check" busy={action.busy} onClick={() => action.run(approve)}>
            {t("Approve", "批准")}
          </Button>
        )}
      </Footer>
    </article>
  );
}

export function Pasted() {
  const all = useStore(pastes);
  if (all.length === 0) return null;
  return (
    <div class="stack">
      {all.map((paste) => (
        <PasteCard key={paste.key} paste={paste} />
      ))}
    </div>
  );
}
