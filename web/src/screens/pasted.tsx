// Pasted transactions, each tried as a dry run for as long as it waits.

import { call, get, path, receiptsOf, type Refusal, send } from "../lib/api.ts";
import { useDraft } from "../lib/drafts.ts";
import { t } from "../lib/language.ts";
import { useAction, useLoad } from "../lib/load.ts";
import { type Request, textOf } from "../lib/mend.ts";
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
import { announce, announceLocal } from "../parts/toast.tsx";
import { Mends, PasteEditor } from "./paste-editor.tsx";

function isChange(request: Request): boolean {
  return request.operation !== "ADD" && Boolean(request.record_id);
}

function lacksDomain(request: Request): boolean {
  return (
    !isChange(request) &&
    !request.domain &&
    !request.target &&
    !["session", "discard"].includes(textOf(request.disposition))
  );
}

/** The request to send. A change that does not say where its record is, or which version it means, gets today's. */
async function completed(typed: Request): Promise<Request> {
  const request = Object.fromEntries(Object.entries(typed).filter(([, value]) => value !== "" && value !== undefined));
  const hasRevision = /^[\da-f]{7,64}$/i.test(textOf(request.expected_revision));
  const isPlaced = Boolean(request.domain ?? request.target);
  if (isChange(request) && !(hasRevision && isPlaced)) {
    const { domain, revision } = await get<Memory>(path`/v1/memory/${textOf(request.record_id)}`);
    return { ...request, ...(!isPlaced && { domain }), ...(!hasRevision && { expected_revision: revision }) };
  }
  return hasRevision ? request : { ...request, expected_revision: undefined };
}

async function tryOut(requests: Request[]) {
  const transactions = await Promise.all(requests.map(completed));
  const body = transactions.length === 1 ? transactions[0] : { transactions };
  return { body, receipts: receiptsOf(await call<Result>("POST", "/v1/transactions", { ...body, dry_run: true })) };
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
    names.includes(textOf(one.record_id)) ? { ...one, expected_revision: current.revision } : one;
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
function Asked({
  request,
  receipt,
  onChange,
}: {
  request: Request;
  receipt?: Receipt;
  onChange: (request: Request) => void;
}) {
  const text = <p class="text difference">{textOf(request.content ?? request.new_value)}</p>;
  const replace = ({ id, revision }: Receipt["related"][number]) => {
    const fields = { operation: "SUPERSEDE", record_id: id, expected_revision: revision };
    const onClick = () => onChange({ ...request, ...fields, disposition: undefined, on_similar: undefined });
    return (
      receipt?.outcome === "added" && <Button onClick={onClick}>{t("Replace this memory", "取代这条记忆")}</Button>
    );
  };
  if (receipt)
    return (
      <Change receipt={receipt} relatedTools={replace}>
        {receipt.diff ? undefined : text}
      </Change>
    );
  return (
    <div class="change">
      <div class="meta">
        <Tag>{auditName(textOf(request.operation ?? request.disposition))}</Tag>
        <span>{textOf(request.record_id)}</span>
      </div>
      {text}
    </div>
  );
}

function PasteCard({ paste }: { paste: Paste }) {
  const { key, requests, mends = [] } = paste;
  const [isEditing, setEditing, stopEditing] = useDraft(`paste.${key}`, false);
  const isPlaced = !requests.some(lacksDomain);
  const asked = isEditing || !isPlaced ? "" : JSON.stringify(requests);
  const { data, error } = useLoad(asked, async () => (asked ? { asked, ...(await tryOut(requests)) } : undefined));
  const tried = data?.asked === asked ? data : undefined;
  const action = useAction();
  const approve = async () => {
    const { transaction_id } = await send("POST", "/v1/transactions", tried?.body, key);
    dropPaste(key);
    announce(t("Approved", "已批准"), transaction_id);
  };
  const discard = (only?: number) => announceLocal(t("Discarded", "已丢弃"), dropPaste(key, only));
  return (
    <article class="card" aria-label={t("Pasted change", "粘贴的改动")}>
      <div class="who">
        <span class="avatar">
          <Icon name="chat" />
        </span>
        <strong class="grow">{t("Pasted from a chat", "粘贴自对话")}</strong>
        <When time={paste.pasted_at} />
      </div>
      {requests.map((request, at) => {
        const revise = (revised: Request) => revisePaste(key, (one, place) => (place === at ? revised : one));
        return (
          <div key={at} class="step">
            {isEditing ? (
              <PasteEditor request={request} onChange={revise} />
            ) : (
              <>
                <Asked request={request} receipt={tried?.receipts[at]} onChange={revise} />
                <Evidence reason={textOf(request.reason)} source={textOf(request.source)} />
              </>
            )}
            {isEditing && requests.length > 1 && (
              <Button look="quiet" onClick={() => discard(at)}>
                {t("Leave this change out", "不采用这项改动")}
              </Button>
            )}
          </div>
        );
      })}
      <Mends mends={mends} />
      {!isPlaced && !isEditing && <DomainQuestion paste={paste} />}
      {error && asked && <Obstacle paste={paste} error={error} />}
      <Footer action={action}>
        <Button busy={action.busy} onClick={() => action.busy || discard()}>
          {t("Discard", "丢弃")}
        </Button>
        {isEditing ? (
          <Button look="primary" onClick={stopEditing}>
            {t("See the result", "查看结果")}
          </Button>
        ) : (
          <Button onClick={() => setEditing(true)}>{t("Edit", "编辑")}</Button>
        )}
        {tried?.receipts.some(({ diff }) => diff) && (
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
