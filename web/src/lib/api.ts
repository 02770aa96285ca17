import { t } from "./language.ts";
import { lasting, Store } from "./store.ts";
import type { Memory, Message, Receipt, Result, Schemas } from "./types.ts";

/** What the last reply, or the lack of one, showed. */
export const reachable = new Store(true);
/** Remembered, so that the right screen shows before the server has answered, or when it cannot. */
export const signedOut = lasting("signed-out", true);

/** Rises whenever the vault may have changed, so that screens read it again. */
export const generation = new Store(0);

export class Refusal extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly hint = "",
    readonly current?: Memory,
    /** Set if the server refused. Otherwise the app did, and `message` and `hint` are in its language. */
    readonly keyed?: { message: Message; hint?: Message | null },
  ) {
    super(message);
  }

  static from({ code, message, hint, current, message_keyed, hint_keyed }: Schemas["Error"]["error"]): Refusal {
    return new Refusal(code, message, hint, current, message_keyed && { message: message_keyed, hint: hint_keyed });
  }
}

export function refusalOf(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  return new Refusal("internal", t("Something went wrong on this page.", "页面出错了。"), String(error));
}

export function address(path: string, fields: Record<string, unknown>): string {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}` : path;
}

/** A template for paths, which percent-encodes what is put into it. */
export function path(parts: TemplateStringsArray, ...names: string[]): string {
  return String.raw({ raw: parts }, ...names.map(encodeURIComponent));
}

/** Makes a request, and has `read` take the body of a success. */
export async function exchange<T>(route: string, request: RequestInit, read: (reply: Response) => Promise<T>) {
  const headers = new Headers(request.headers);
  headers.set("X-Memoor-Page", "1");
  let reply: Response, parsed: unknown;
  try {
    reply = await fetch(route, { ...request, headers });
    // A proxy whose server is asleep answers with a page of its own, which is as good as no answer.
    parsed = await (reply.ok ? read(reply) : reply.json());
  } catch {
    reachable.value = false;
    throw new Refusal("offline", t("Memoor cannot be reached.", "无法连接到 Memoor。"));
  }
  reachable.value = true;
  if (reply.ok) return parsed as T;
  // A spent sign-in link says nothing about the cookie.
  if (reply.status === 401 && `${request.method} ${route}` !== "POST /v1/sign-ins") signedOut.value = true;
  throw Refusal.from((parsed as Schemas["Error"]).error);
}

export function call<T>(method: string, route: string, body?: unknown, key?: string): Promise<T> {
  const request = {
    method,
    headers: { "Content-Type": "application/json", ...(key && { "Idempotency-Key": key }) },
    body: body === undefined ? null : JSON.stringify(body),
    signal: AbortSignal.timeout(method === "GET" ? 15_000 : 120_000),
  };
  return exchange(route, request, async (reply) => (reply.status === 204 ? {} : await reply.json()) as T);
}

export function get<T>(route: string): Promise<T> {
  return call("GET", route);
}

/** A call that changes something. Even a refusal may mean that the screen is out of date. */
export async function send<T = Result>(method: string, route: string, body?: unknown, key?: string): Promise<T> {
  try {
    return await call<T>(method, route, body, key);
  } finally {
    generation.value++;
  }
}

export function receiptsOf(result: Result): Receipt[] {
  return "results" in result ? result.results : [result];
}

export function newKey(): string {
  return `web-${crypto.getRandomValues(new BigUint64Array(1)).join("")}`;
}
