// What the owner has typed and not yet saved. It lasts as long as the tab, so no slip of a finger loses it.

import { Store, useStore } from "./store.ts";

const prefix = "memoor.draft.";
const drafts = new Map<string, Store<unknown>>();

function draftOf<T>(key: string): Store<T | undefined> {
  let draft = drafts.get(key);
  if (!draft) {
    const kept = sessionStorage.getItem(prefix + key);
    draft = new Store<unknown>(kept === null ? undefined : JSON.parse(kept));
    draft.listen((value) => {
      sessionStorage.removeItem(prefix + key);
      try {
        if (value !== undefined) sessionStorage.setItem(prefix + key, JSON.stringify(value));
      } catch {
        // A text that is too large for the storage lasts until the page is reloaded.
      }
    });
    drafts.set(key, draft);
  }
  return draft as Store<T | undefined>;
}

/** Like `useState`, but the value outlives the component until it is cleared. It must be fit for JSON. */
export function useDraft<T>(key: string, initial: T): [value: T, set: (value: T) => void, clear: () => void] {
  const draft = draftOf<T>(key);
  return [useStore(draft) ?? initial, (value) => (draft.value = value), () => clearDraft(key)];
}

export function clearDraft(key: string): void {
  draftOf(key).value = undefined;
}

export function clearAllDrafts(): void {
  for (const key of drafts.keys()) clearDraft(key);
  sessionStorage.clear();
}
