import { useEffect, useRef, useState } from "preact/hooks";

import { address, call, generation, get, type Refusal, refusalOf } from "./api.ts";
import { visit } from "./route.ts";
import { useStore } from "./store.ts";

/** How long until something is read again, if it failed or is live. */
const reloadTime = 3_000;

/** Whether the same request may well work later. */
function isPassing({ code }: Refusal): boolean {
  return ["offline", "unavailable", "writes_paused", "upstream_failed", "storage_failed", "internal"].includes(code);
}

export interface Loaded<T> {
  data?: T;
  error?: Refusal;
}

/**
 * Runs `load` when `key` or the vault changes, and again after a passing failure. The last answer stays until the next
 * comes, so nothing flickers. `isLive` is for what changes with no commit: it is read again every few seconds.
 */
export function useLoad<T>(key: string, load: () => Promise<T>, isLive = false): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  const seen = useStore(generation);
  useEffect(() => {
    let wanted = true;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const later = () => (timer = setTimeout(() => (document.hidden ? later() : run()), reloadTime));
    const run = () =>
      void load().then(
        (data) => {
          if (!wanted) return;
          setLoaded({ data });
          if (isLive) later();
        },
        (thrown: unknown) => {
          if (!wanted) return;
          const error = refusalOf(thrown);
          setLoaded(({ data }) => (data && error.code === "offline" ? { data } : { error }));
          if (isPassing(error)) later();
        },
      );
    run();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [key, seen]);
  return loaded;
}

export function useGet<T>(route: string): Loaded<T> {
  return useLoad(route, () => get<T>(route));
}

export function useLive<T>(route: string): Loaded<T> {
  return useLoad(route, () => get<T>(route), true);
}

export interface Pages<T> extends Loaded<T[]> {
  /** Set while there is another page. */
  more?: () => void;
}

type Page = Record<string, unknown>;

/**
 * The member `name` of a paged route. A reload reads every page that has been shown, and so does Back.
 * It also reloads when `version` changes, for a list that grows with no commit.
 */
export function usePages<T>(
  route: string,
  name: string,
  fields: Page,
  method: "GET" | "POST" = "GET",
  version = 0,
): Pages<T> {
  const first = `${route} ${JSON.stringify(fields)}`;
  const [, redraw] = useState({});
  const pages = visit().pages.get(first) ?? 1;
  const read = useRef(new Map<string, Page>());
  useEffect(() => generation.listen(() => (read.current = new Map())), []);
  const fetchPage = (cursor?: string) =>
    method === "GET"
      ? get<Page>(address(route, { ...fields, cursor }))
      : call<Page>(method, route, { ...fields, cursor });

  const { data, error } = useLoad(`${first} ${pages} ${version}`, async () => {
    const known = read.current;
    const items: T[] = [];
    let cursor: string | undefined;
    for (let page = 0; page < pages && (page === 0 || cursor); page++) {
      const at = `${first} ${cursor ?? version}`;
      const reply = known.get(at) ?? (await fetchPage(cursor));
      known.set(at, reply);
      items.push(...(reply[name] as T[]));
      cursor = (reply.next_cursor as string | null) ?? undefined;
    }
    return { items, cursor };
  });
  const more = () => {
    visit().pages.set(first, pages + 1);
    redraw({});
  };
  return { data: data?.items, error, more: data?.cursor ? more : undefined };
}

export interface Action {
  busy: boolean;
  error?: Refusal;
  run: (work: () => Promise<unknown>) => void;
}

/** Something that a button starts, one at a time. A passing error goes when the state of things changes. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ busy: false });
  const running = useRef(false);
  useEffect(
    () => generation.listen(() => setState((was) => (was.error && isPassing(was.error) ? { busy: false } : was))),
    [],
  );
  const run = (work: () => Promise<unknown>) => {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    void work()
      .then(() => undefined, refusalOf)
      .then((error) => {
        running.current = false;
        setState({ busy: false, error });
      });
  };
  return { ...state, run };
}
