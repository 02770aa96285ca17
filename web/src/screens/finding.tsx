import { address, path, refusalOf, send } from "../lib/api.ts";
import { date, t } from "../lib/language.ts";
import { useAction } from "../lib/load.ts";
import { memoryLink } from "../lib/route.ts";
import type { Schemas } from "../lib/types.ts";
import { Change } from "../parts/change.tsx";
import { Button, Footer } from "../parts/controls.tsx";
import { Difference } from "../parts/difference.tsx";
import { Marks, Place } from "../parts/fields.tsx";
import { Tag, When } from "../parts/layout.tsx";
import { Excerpt, Markdown } from "../parts/markdown.tsx";
import { headline } from "../parts/notices.tsx";
import { announce, announceLocal, warn } from "../parts/toast.tsx";

/** For each kind: what it is called, and what its button does. */
const kinds = () =>
  ({
    old_proposal: [t("Old proposal", "搁置的提议"), t("Reject", "拒绝")],
    duplicate: [t("Duplicate", "重复"), t("Merge", "合并")],
    contradiction: [t("Contradiction", "矛盾"), t("Keep the first", "保留第一条")],
    expired: [t("Expired", "已过期"), t("Archive", "归档")],
    changed_dependency: [t("Basis has changed", "依据已变化"), t("Mark as checked", "标为已核对")],
    broken_link: [t("Broken link", "失效链接"), t("Remove the link", "去掉链接")],
    unconfirmed: [t("Long unconfirmed", "久未确认"), t("Mark unverified", "标为未核实")],
    no_source: [t("No source", "没有来源"), t("Mark as hand-written", "标为手写")],
    fragments: [t("Fragments", "零散记录"), t("Make one note", "合成一篇")],
  }) as const;

export type Kind = Finding["kind"];

export const kindName = (kind: Kind) => kinds()[kind][0];

export type Finding = Schemas["Finding"];

function applyLabel({ kind, transactions: [first] }: Finding): string {
  if (first?.status === "unverified") return kinds().unconfirmed[1];
  return kind === "changed_dependency" && first?.depends_on ? t("Update the link", "更新依赖") : kinds()[kind][1];
}

function Subject({ finding: { kind, memories }, at }: { finding: Finding; at: number }) {
  const [memory, rival] = [memories[at], memories[1 - at]];
  if (!memory) return null;
  const isMerge = kind === "duplicate" || kind === "contradiction";
  return (
    <div class="change quote">
      <div class="meta">
        {isMerge &&
          (at === 0 ? <Tag tone="good">{t("Stays", "保留")}</Tag> : <Tag tone="bad">{t("Goes", "归档")}</Tag>)}
        <Place record={memory} />
        <When time={memory.updated_at ?? memory.recorded_at} />
        <Marks record={memory} />
        <a href={memoryLink(memory.id)}>{t("Open", "查看")}</a>
      </div>
      {isMerge && memory.title && <strong>{memory.title}</strong>}
      {kind === "contradiction" && rival ? (
        <Difference before={memory.content} after={rival.content} only="before" />
      ) : (
        <Excerpt text={memory.content} />
      )}
    </div>
  );
}

function Evidence({ finding }: { finding: Finding }) {
  const { kind, memories, proposal, links, changes, transactions } = finding;
  if (kind === "fragments") {
    const citation = / \(\[\[[^\]]*\]\], ([\d-]+)\)$/gm;
    const text = transactions[0]?.content?.replace(citation, (_, day: string) => ` · ${date(day)}`);
    return (
      <>
        <p class="aside">
          {t(
            "These are often recalled together. One note would keep their words and link to them, and they would be archived.",
            "这些记录经常一起被想起。合成的笔记保留原话并链接到原记录，原记录随后归档。",
          )}
        </p>
        <div class="change quote">
          <strong>{transactions[0]?.title}</strong>
          <Markdown text={text ?? ""} />
        </div>
      </>
    );
  }
  return (
    <>
      {proposal?.results.map((step, at) => (
        <Change key={at} receipt={step} />
      ))}
      {memories.map(({ id }, at) => (
        <Subject key={id} finding={finding} at={at} />
      ))}
      {changes?.map(({ id, before, after }) => (
        <div key={id} class="change">
          <div class="meta">
            <span>
              {after
                ? t("It rests on this, which has changed", "它依据的内容已改为")
                : t("It rests on this, which is retired", "它依据的内容已不再有效")}
            </span>
            <a href={memoryLink(id)}>{t("Open", "查看")}</a>
          </div>
          <Difference before={before} after={after ?? ""} />
        </div>
      ))}
      {links && <p class="aside">{t(`Not in the vault: ${links.join(", ")}`, `记忆库里没有：${links.join("、")}`)}</p>}
    </>
  );
}

/** What else the owner may well want, as a label and a request. */
function alternatives({ kind, memories, transactions }: Finding): [string, Parameters<typeof send>][] {
  const [first, second] = memories;
  if (kind === "contradiction" && second) {
    const request = {
      ids: memories.map(({ id }) => id),
      keep: second.id,
      expected_revisions: memories.map(({ revision }) => revision),
    };
    return [[t("Keep the second", "保留第二条"), ["POST", "/v1/conflicts/resolve", request]]];
  }
  if (!first || transactions[0]?.status !== "unverified") return [];
  const [at, expected_revision] = [path`/v1/memory/${first.id}`, first.revision];
  const { depends_on } = transactions[0];
  return [
    [t("Archive", "归档"), ["DELETE", address(at, { expected_revision })]],
    [
      t("Still true", "仍然成立"),
      ["PATCH", at, { expected_revision, depends_on, updated_at: new Date().toISOString() }],
    ],
  ];
}

export function FindingCard({ finding }: { finding: Finding }) {
  const { id, kind, proposal } = finding;
  const action = useAction();
  const settle = (request: Parameters<typeof send>) => () =>
    action.run(async () => {
      const { transaction_id } = await send(...request);
      announce(proposal ? t("Rejected", "已拒绝") : t("Tidied", "已整理"), transaction_id);
    });
  const dismissal = path`/v1/tidy/${id}/dismiss`;
  const takeBack = () =>
    void send("DELETE", dismissal).then(
      () => announce(t("Undone", "已撤销")),
      (error: unknown) => warn(headline(refusalOf(error))),
    );
  const dismiss = () =>
    action.run(async () => {
      await send("POST", dismissal);
      announceLocal(t("It will not come up again", "以后不再提示"), takeBack);
    });
  return (
    <article class="card" aria-label={kindName(kind)}>
      <div class="meta">
        <Tag tone="warn">{kindName(kind)}</Tag>
        {proposal && (
          <>
            <span>{proposal.client}</span>
            <When time={proposal.created_at} />
            <a href="#/review">{t("Review it", "去审核")}</a>
          </>
        )}
      </div>
      <Evidence finding={finding} />
      <Footer action={action}>
        <Button look="quiet" busy={action.busy} onClick={dismiss}>
          {t("Dismiss", "忽略")}
        </Button>
        {alternatives(finding).map(([label, request]) => (
          <Button key={label} busy={action.busy} onClick={settle(request)}>
            {label}
          </Button>
        ))}
        <Button look="primary" busy={action.busy} onClick={settle(["POST", path`/v1/tidy/${id}/apply`, {}])}>
          {applyLabel(finding)}
        </Button>
      </Footer>
    </article>
  );
}
