// The place in the app, kept in the address's fragment, which no server or proxy ever logs.

import { Store } from "./store.ts";

export interface Route {
  screen: string;
  /** What follows the screen's name, such as a record's id. */
  id: string;
  fields: URLSearchParams;
}

/** What is remembered of one entry of the browser's history, so that Back finds the screen as it was left. */
export interface Visit {
  scroll: number;
  /** How many pages of each list were shown, by the address of its first page. */
  pages: Map<string, number>;
}

/** By their depth in the browser's history, which each entry has as its state. */
const visits = new Map<number, Visit>();
let depth = -1;

function read(): Route {
  const [, screen = "", id = "", query = ""] = /^#\/([^/?]*)\/?([^?]*)\??(.*)/.exec(location.hash) ?? [];
  return { screen, id: new URLSearchParams(`id=${id}`).get("id") ?? "", fields: new URLSearchParams(query) };
}

function arrive(): Route {
  if (typeof history.state === "number") {
    depth = history.state;
  } else {
    history.replaceState(++depth, "");
    visits.delete(depth);
  }
  return read();
}

export function visit(): Visit {
  const known = visits.get(depth) ?? { scroll: 0, pages: new Map() };
  visits.set(depth, known);
  return known;
}

history.scrollRestoration = "manual";
export const route = new Store(arrive());
addEventListener("hashchange", () => {
  visit().scroll = scrollY;
  route.value = arrive();
});

/** Moves without adding to the browser's history. */
export function replaceRoute(hash: string): void {
  history.replaceState(depth, "", hash);
  route.value = read();
}

/** For a link that leads back. If the owner came from another screen of the app, it returns there instead. */
export function goBack(event: Event): void {
  if (depth === 0) return;
  event.preventDefault();
  history.back();
}

/** Scrolls to where this screen was left, as its content arrives, unless the owner scrolls first. Gives a way to stop. */
export function restoreScroll(): () => void {
  const { scroll } = visit();
  scrollTo(0, scroll);
  const moved = new AbortController();
  const stop = () => {
    moved.abort();
    growth.disconnect();
  };
  const growth = new ResizeObserver(() => scrollTo(0, scroll));
  if (scroll > 0) growth.observe(document.body);
  for (const event of ["wheel", "pointerdown", "keydown"]) addEventListener(event, stop, { signal: moved.signal });
  return stop;
}

export function memoryLink(id: string): string {
  return `#/memory/${encodeURIComponent(id)}`;
}
