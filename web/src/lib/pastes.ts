// Pasted transactions that await the owner's word. They stay in this browser, so none is lost while it is offline.

import { newKey } from "./api.ts";
import type { Mend, Request } from "./mend.ts";
import { lasting } from "./store.ts";

export interface Paste {
  /** Makes it harmless to send twice. */
  key: string;
  pasted_at: string;
  requests: Request[];
  mends?: Mend[];
}

export const pastes = lasting<Paste[]>("pastes", []);

/** `mends` has a list for each group. */
export function keepPastes(groups: Request[][], mends: Mend[][] = []): void {
  const fresh = groups.map((group, at) => ({
    key: newKey(),
    pasted_at: new Date().toISOString(),
    // A model makes its `id` up, and may make the same one up again. Whether this is a dry run is the owner's choice.
    requests: group.map((request) => ({ ...request, id: undefined, dry_run: undefined })),
    mends: mends[at],
  }));
  pastes.value = [...fresh, ...pastes.value];
}

export function revisePaste(key: string, revise: (request: Request, at: number) => Request): void {
  pastes.value = pastes.value.map((one) => (one.key === key ? { ...one, requests: one.requests.map(revise) } : one));
}

/** Drops a paste, or only its request at `only`. Gives a function that puts the paste back as it was. */
export function dropPaste(key: string, only?: number): () => void {
  const place = pastes.value.findIndex((one) => one.key === key);
  const dropped = pastes.value.filter((one) => one.key === key);
  const put = (some: Paste[]) => {
    pastes.value = pastes.value.filter((one) => one.key !== key).toSpliced(place, 0, ...some);
  };
  put(only === undefined ? [] : dropped.map((one) => ({ ...one, requests: one.requests.toSpliced(only, 1) })));
  return () => put(dropped);
}
