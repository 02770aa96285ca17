import type { Refusal } from "../lib/api.ts";
import { count, t } from "../lib/language.ts";
import { useAction } from "../lib/load.ts";
import { memoryLink } from "../lib/route.ts";
import type { Schemas } from "../lib/types.ts";
import { Button, Footer } from "./controls.tsx";
import { Icon } from "./icon.tsx";
import { Sheet } from "./layout.tsx";
import { Notice, Trouble } from "./notices.tsx";

type Left = NonNullable<Schemas["Receipts"]["not_undone"]>[number];

/** What an undo has left. */
export interface Remainder {
  /** Those that are not wholly undone. */
  transactions: string[];
  /** How many records were put back. */
  undone: number;
  records: Left[];
  /** How many of the transactions were refused, and why the first was. */
  failed: number;
  refusal?: Refusal;
}

function LeftRow({ record: { id, title, content, cause }, onOpen }: { record: Left; onOpen: () => void }) {
  const causes = {
    changed: t("Changed since", "之后被改动过"),
    deleted: t("Deleted since", "之后已被删除"),
    linked: t("Goes with a memory that has changed, or is now private", "与被改动的记忆相关联，或已设为私密"),
  };
  const text = (
    <span class="grow">
      {title && <strong>{title}</strong>}
      <span class="clamp">{content}</span>
      <small>{causes[cause]}</small>
    </span>
  );
  if (!id || cause === "deleted") return <div class="row">{text}</div>;
  return (
    <a class="row" href={memoryLink(id)} onClick={onOpen}>
      {text}
      <Icon name="next" />
    </a>
  );
}

export function NotUndone(props: { rest: Remainder; onRetry: () => Promise<unknown>; onClose: () => void }) {
  const { rest, onRetry, onClose } = props;
  const action = useAction();
  const undone = count(rest.undone, "change was", "changes were", "项改动");
  return (
    <Sheet title={rest.undone ? t("Partly undone", "已撤销一部分") : t("Not undone", "未能撤销")} onClose={onClose}>
      {rest.undone > 0 && <p>{t(`${undone} undone.`, `已撤销 ${undone}。`)}</p>}
      {rest.records.length > 0 && (
        <>
          <p>
            {t(
              "These stay, so that no later change is lost. Archive them, or undo the later change and go on from Recent changes in Review.",
              "以下记忆保持原样，以免丢失之后的改动。你可以归档它们，或先撤销之后的改动，再到“审核”页的“最近的改动”里继续。",
            )}
          </p>
          <div class="list">
            {rest.records.map((record, at) => (
              <LeftRow key={at} record={record} onOpen={onClose} />
            ))}
          </div>
        </>
      )}
      {rest.failed > 0 && (
        <Notice>{t(`${count(rest.failed, "step", "steps", "")} failed.`, `有 ${rest.failed} 步未能完成。`)}</Notice>
      )}
      <Trouble error={rest.refusal} />
      <Footer action={action}>
        <Button icon="undo" busy={action.busy} onClick={() => action.run(onRetry)}>
          {t("Undo the rest", "撤销其余部分")}
        </Button>
      </Footer>
    </Sheet>
  );
}
