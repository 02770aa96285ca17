import { date, t } from "../lib/language.ts";
import { scopeName } from "../lib/names.ts";
import type { MemoryRecord } from "../lib/types.ts";
import { Marks } from "./fields.tsx";

/** What tells a record from another with like words: its title, scope, pin and other marks, and when it starts. */
export function Identity({ record }: { record: MemoryRecord }) {
  return (
    <>
      {record.title && <strong>{record.title}</strong>}
      <div class="meta">
        <span>{scopeName(record.scope)}</span>
        <Marks record={record} />
        <Start record={record} />
      </div>
    </>
  );
}

export function Start({ record: { effective_at } }: { record: MemoryRecord }) {
  return effective_at ? <span>{t(`From ${date(effective_at)}`, `自 ${date(effective_at)} 起`)}</span> : null;
}
