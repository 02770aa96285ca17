// Sends the owner's decisions on proposals, and tells apart those that came too late.

import { call, generation, get, path, receiptsOf, type Refusal, refusalOf } from "./api.ts";
import type { Result, Schemas, Transaction } from "./types.ts";

export type Verb = "approve" | "reject";

/** The body of each request, for a proposal as its card shows it. */
export interface Requests {
  /** Missing while the card cannot show all that an approval would save. */
  approve?: Schemas["Approval"];
  reject: Schemas["Decision"];
}

export type Fate = "applied" | "rejected" | "withdrawn";

export interface Outcome {
  /** The proposals that were decided as asked, and the transactions that undo this. */
  decided: string[];
  undoable: string[];
  /** What had become of those that no longer waited. */
  late: Fate[];
  /** The first refusal of one that still waits, and how many those are. */
  refusal?: Refusal;
  refused: number;
}

/** Nothing if it still waits, or if that cannot be found out. */
async function fateOf(id: string): Promise<Fate | undefined> {
  try {
    const { status } = await get<Transaction>(path`/v1/transactions/${id}`);
    return status === "applied" || status === "rejected" ? status : undefined;
  } catch (error) {
    return refusalOf(error).code === "not_found" ? "withdrawn" : undefined;
  }
}

/** Decides each in turn. One that is refused does not hold up the rest. */
export async function decide(verb: Verb, requests: [id: string, body: object][]): Promise<Outcome> {
  const outcome: Outcome = { decided: [], undoable: [], late: [], refused: 0 };
  for (const [id, body] of requests) {
    try {
      const receipts = receiptsOf(await call<Result>("POST", path`/v1/transactions/${id}/${verb}`, body));
      outcome.decided.push(id);
      outcome.undoable.push(...new Set(receipts.map(({ transaction_id }) => transaction_id)));
    } catch (error) {
      const fate = await fateOf(id);
      if (fate) outcome.late.push(fate);
      else if (outcome.refused++ === 0) outcome.refusal = refusalOf(error);
    }
  }
  generation.value++;
  return outcome;
}
