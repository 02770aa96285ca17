import { useEffect, useRef } from "preact/hooks";

import { path, refusalOf, send } from "../lib/api.ts";
import { t } from "../lib/language.ts";
import { Store, useStore } from "../lib/store.ts";
import { Button } from "./controls.tsx";
import { headline } from "./notices.tsx";

const toast = new Store<{ text: string; undoable: string[] } | undefined>(undefined);

/** Says what has happened, and offers to undo these transactions. */
export function announce(text: string, ...undoable: string[]): void {
  toast.value = { text, undoable };
}

export async function undo(transactions: string[]): Promise<void> {
  for (const id of transactions.toReversed()) await send("POST", path`/v1/transactions/${id}/undo`, {});
  announce(t("Undone", "已撤销"));
}

export function Toast() {
  const shown = useStore(toast);
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // On a touch screen, what was last tapped counts as hovered for good.
    const held = matchMedia("(hover: hover)").matches ? ":hover, :focus-within" : ":focus-within";
    const leave = () => box.current?.matches(held) || (toast.value = undefined);
    const timer = setInterval(leave, shown?.undoable.length ? 8_000 : 4_000);
    return () => clearInterval(timer);
  }, [shown]);
  const takeBack = (transactions: string[]) => {
    toast.value = undefined;
    undo(transactions).catch((error: unknown) => announce(headline(refusalOf(error))));
  };
  return (
    <div role="status" ref={box}>
      {shown && (
        <div class="toast">
          <span class="grow">{shown.text}</span>
          {shown.undoable.length > 0 && <Button onClick={() => takeBack(shown.undoable)}>{t("Undo", "撤销")}</Button>}
        </div>
      )}
    </div>
  );
}
