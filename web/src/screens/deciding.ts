// What a proposal's card and the bar for several proposals share.

import { decide, type Fate, type Verb } from "../lib/decisions.ts";
import { clearDraft } from "../lib/drafts.ts";
import { t } from "../lib/language.ts";
import { announce, warn } from "../parts/toast.tsx";

/** What the owner has done on a proposal's card. Each record is named by its id. */
export interface Choices {
  /** Set while the texts are being edited. */
  texts?: Record<string, string>;
  /** Set while a reason for rejecting is being given. */
  reason?: string;
  skipped?: string[];
  replacements?: { old_id: string; new_id: string; expected_revision: string }[];
  isUnfolded?: boolean;
}

export const choicesKey = (proposal: string) => `proposal.${proposal}`;

function tooLate(fate: Fate, number: number): string {
  const subject = number === 1 ? "One proposal" : `${number} proposals`;
  return {
    applied: t(`${subject} had already been approved elsewhere.`, `有 ${number} 项提议已在别处被批准。`),
    rejected: t(`${subject} had already been rejected elsewhere.`, `有 ${number} 项提议已在别处被拒绝。`),
    withdrawn: t(`${subject} had been withdrawn.`, `有 ${number} 项提议已被撤回。`),
  }[fate];
}

/** Decides, and says how it went. It throws if a proposal was refused and still waits. */
export async function decideAndSay(verb: Verb, requests: [id: string, body: object][]): Promise<void> {
  const { decided, undoable, late, refusal, refused } = await decide(verb, requests);
  for (const id of decided) clearDraft(choicesKey(id));
  const number = requests.length > 1 ? decided.length : undefined;
  const [done, none] =
    verb === "approve"
      ? [t("Approved", "已批准"), t("Your approval was not saved.", "你的批准没有生效。")]
      : [t("Rejected", "已拒绝"), t("Your rejection was not saved.", "你的拒绝没有生效。")];
  const summary = number ? t(`${done} ${number}`, `${done} ${number} 项`) : done;
  if (late.length + refused === 0) return announce(summary, ...undoable);
  if (late.length + decided.length > 0) {
    const sentences = [
      decided.length > 0 ? summary + t(".", "。") : none,
      ...Array.from(new Set(late), (fate) => tooLate(fate, late.filter((one) => one === fate).length)),
      ...(refused > 0 ? [t(`Still waiting: ${refused}.`, `还有 ${refused} 项仍在等待。`)] : []),
    ];
    warn(sentences.join(t(" ", "")), ...undoable);
  }
  if (refusal) throw refusal;
}
