import { t } from "./language.ts";
import type { Receipt } from "./types.ts";

/** Adds to an announcement that a restored memory has lost its expiry, if one has. */
export function withExpiryNote(text: string, receipts: Pick<Receipt, "removed_expiry">[]): string {
  if (!receipts.some(({ removed_expiry }) => removed_expiry)) return text;
  return t(`${text}. The expiry had passed, and is removed.`, `${text}。到期日已过，已将其清除。`);
}
