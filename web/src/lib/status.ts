// Follows the vault while the page is visible.

import { generation, get, reachable, signedOut } from "./api.ts";
import { pastes } from "./pastes.ts";
import { Store, useStore } from "./store.ts";
import type { Schemas, Status } from "./types.ts";
import { zoneName } from "./zone.ts";

const interval = 3_000;

export const status = new Store<Status | undefined>(undefined);

/** How many conflicts wait for the owner, up to 100. */
export const conflicts = new Store(0);

let isCounting = false;

/** A conflict may be found some time after the commit that made it. */
async function countConflicts(): Promise<void> {
  if (isCounting) return;
  isCounting = true;
  // The Review screen reports a failure, when it reads the conflicts themselves.
  const reply = await get<Schemas["ConflictCount"]>("/v1/conflicts/count").catch(() => undefined);
  isCounting = false;
  if (!reply || reply.count === conflicts.value) return;
  conflicts.value = reply.count;
  generation.value++;
}

/** Changes with any commit or pause, and with any new proposal even if another was decided meanwhile. */
let mark: string | undefined;
let turn = 0;

async function look(isNews: boolean): Promise<void> {
  if (document.hidden && status.value) return;
  const mine = ++turn;
  try {
    const now = await get<Status>("/v1/status");
    const newest = now.pending_transactions
      ? await get<Schemas["Transactions"]>("/v1/transactions?status=pending&limit=1&max_results=1")
      : undefined;
    if (mine !== turn) return;
    signedOut.value = false;
    void countConflicts();
    zoneName.value = now.timezone;
    if (JSON.stringify(now) !== JSON.stringify(status.value)) status.value = now;
    const before = mark;
    if (!isNews && before === "") return;
    mark = [now.revision, now.records, now.writes_paused, now.pending_transactions, newest?.transactions[0]?.id].join();
    if (isNews && before !== undefined && before !== mark) generation.value++;
  } catch {
    // `reachable` and `signedOut` tell the page what went wrong.
  }
}

export function followStatus(): void {
  const poll = () => void look(true);
  generation.listen(() => void look(false));
  // Screens may have missed answers, so the next poll that gets through counts as news.
  reachable.listen((isBack) => isBack || (mark = ""));
  signedOut.listen((isOut) => isOut && (status.value = undefined));
  for (const event of ["visibilitychange", "online"]) addEventListener(event, poll);
  setInterval(() => signedOut.value || poll(), interval);
  poll();
}

/** How many proposals, conflicts and pasted changes wait for the owner. */
export function useWaiting(): number {
  return (useStore(status)?.pending_transactions ?? 0) + useStore(conflicts) + useStore(pastes).length;
}
