// Texts that were shared with the app and are not yet saved. They outlast a sign-out and the closing of the app.

import { lasting, Store } from "./store.ts";

export interface Shared {
  key: string;
  text: string;
}

/** Newest first. */
export const shares = lasting<Shared[]>("shares", []);
export const isCollected = new Store(!isSecureContext);

/** Takes over what the service worker, which cannot reach `localStorage`, has left in the browser's cache storage. */
export async function collectShares(): Promise<void> {
  if (!isSecureContext) return;
  const cache = await caches.open("shares");
  for (const { url: key } of await cache.keys()) {
    const text = await (await cache.match(key))?.text();
    if (text && !shares.value.some((one) => one.key === key)) shares.value = [{ key, text }, ...shares.value];
    await cache.delete(key);
  }
  isCollected.value = true;
}

export function reviseShare(key: string, text: string): void {
  shares.value = shares.value.map((one) => (one.key === key ? { key, text } : one));
}

export function dropShare(key: string): void {
  shares.value = shares.value.filter((one) => one.key !== key);
}
