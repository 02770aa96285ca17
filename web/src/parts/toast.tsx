// The bar that says what has just happened, and offers to undo it.

import { useEffect, useLayoutEffect, useRef } from "preact/hooks";

import { call, generation, path, receiptsOf, type Refusal, refusalOf } from "../lib/api.ts";
import { withExpiryNote } from "../lib/expiry.ts";
import { t } from "../lib/language.ts";
import { Store, useStore } from "../lib/store.ts";
import type { Receipt, Result, Schemas } from "../lib/types.ts";
import { Button } from "./controls.tsx";
import { Icon } from "./icon.tsx";
import { NotUndone, type Remainder } from "./not-undone.tsx";
import { headline } from "./notices.tsx";

interface Message {
  text: string;
  /** A warning stays until it is closed, or the next message comes. */
  isWarning?: boolean;
  button?: [label: string, onPress: () => void];
}

const toast = new Store<Message | undefined>(undefined);
const remainder = new Store<Remainder | undefined>(undefined);

function undoButton(transactions: string[], label = t("Undo", "撤销")): Message["button"] {
  const retry = (error: unknown) => {
    const button = undoButton(transactions, t("Try again", "重试"));
    toast.value = { text: headline(refusalOf(error)), isWarning: true, button };
  };
  return transactions.length > 0 ? [label, () => void undo(transactions).catch(retry)] : undefined;
}

/** Says what has happened, and offers to undo these transactions. */
export function announce(text: string, ...undoable: string[]): void {
  toast.value = { text, button: undoButton(undoable) };
}

/** The same for something that did not go as asked. */
export function warn(text: string, ...undoable: string[]): void {
  toast.value = { text, isWarning: true, button: undoButton(undoable) };
}

/** The same for a change that is no transaction. */
export function announceLocal(text: string, takeBack: () => void): void {
  toast.value = { text, button: [t("Undo", "撤销"), takeBack] };
}

/**
 * Undoes all that can be undone, the last first, and shows what is left. Gives whether that was all. It throws only if
 * it got nowhere.
 */
export async function undo(transactions: string[]): Promise<boolean> {
  const rest: Remainder = { transactions: [], undone: 0, records: [], failed: 0 };
  let refusal: Refusal | undefined;
  let receipts: Receipt[] = [];
  for (const id of transactions.toReversed()) {
    try {
      const reply = await call<Partial<Schemas["Receipts"]>>("POST", path`/v1/transactions/${id}/undo`, {
        partial: true,
      });
      receipts = receipts.concat(receiptsOf(reply as Result));
      rest.undone += reply.count ?? 1;
      rest.records.push(...(reply.not_undone ?? []));
      if (reply.not_undone?.length) rest.transactions.unshift(id);
    } catch (error) {
      refusal ??= refusalOf(error);
      rest.failed++;
      rest.transactions.unshift(id);
    }
  }
  generation.value++;
  if (refusal && rest.failed === transactions.length) throw refusal;
  remainder.value = rest.transactions.length > 0 ? { ...rest, refusal } : undefined;
  if (!remainder.value) announce(withExpiryNote(t("Undone", "已撤销"), receipts));
  return !remainder.value;
}

/** The sheet is put away, but the way back to it stays. */
function putAway(rest: Remainder): void {
  if (remainder.value !== rest) return;
  remainder.value = undefined;
  const button: Message["button"] = [t("Show", "查看"), () => (remainder.value = rest)];
  toast.value = { text: t("Not all was undone", "还有未撤销的内容"), isWarning: true, button };
}

export function Toast() {
  const shown = useStore(toast);
  const rest = useStore(remainder);
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!shown || shown.isWarning) return;
    // On a touch screen, what was last tapped counts as hovered for good.
    const held = matchMedia("(hover: hover)").matches ? ":hover, :focus-within" : ":focus-within";
    const leave = () => box.current?.matches(held) || (toast.value = undefined);
    const timer = setInterval(leave, shown.button ? 8_000 : 4_000);
    return () => clearInterval(timer);
  }, [shown]);
  // The page makes room for the bar. See `--toast` in review.css.
  useLayoutEffect(
    () => document.documentElement.style.setProperty("--toast", `${box.current?.offsetHeight ?? 0}px`),
    [shown],
  );
  // They hold the texts of memories, which must not outlast a sign-out.
  useEffect(() => () => void (toast.value = remainder.value = undefined), []);
  const close = () => (toast.value = undefined);
  const press = () => {
    close();
    shown?.button?.[1]();
  };
  return (
    <>
      <div class="toast-bar" role="status" ref={box}>
        {shown && (
          <div class={`toast ${shown.isWarning ? "warning" : ""}`}>
            {shown.isWarning && <Icon name="alert" />}
            <span class="grow">{shown.text}</span>
            {shown.button && <Button onClick={press}>{shown.button[0]}</Button>}
            {shown.isWarning && (
              <button class="round" aria-label={t("Dismiss", "知道了")} onClick={close}>
                <Icon name="close" />
              </button>
            )}
          </div>
        )}
      </div>
      {rest && <NotUndone rest={rest} onRetry={() => undo(rest.transactions)} onClose={() => putAway(rest)} />}
    </>
  );
}
