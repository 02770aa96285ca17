// Calls to the user's Memoor. The server allows the extension's origin, so they need no host permission.

import "./no-storage.ts";

import { language } from "../../web/src/lib/language.ts";
import { say as word } from "../../web/src/lib/messages/wording.ts";
import type { Schemas } from "../../web/src/lib/types.ts";
import type { Pairing } from "./settings.ts";
import { Failure, type Phrase, say } from "./words.ts";

/** A service worker is stopped if a request takes 30 seconds. */
const patience = 20_000;

language.value = say("language") === "en" ? "en" : "zh";

/** Refusals that call for the extension's own advice. Any other is worded as in the web app. */
const phrases = new Map<string, Phrase>([
  ["unauthorized", "revoked"],
  ["forbidden", "forbidden"],
  ["writes_paused", "paused"],
]);

/** Posts `body`, or with none gets the route. */
export async function call<T>({ origin, token }: Pairing, route: string, body?: unknown): Promise<T> {
  let reply: Response, parsed: Partial<Schemas["Error"]>;
  try {
    reply = await fetch(origin + route, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
      body: body ? JSON.stringify(body) : null,
      credentials: "omit",
      redirect: "error",
      signal: AbortSignal.timeout(patience),
    });
    parsed = (await reply.json()) as typeof parsed;
  } catch {
    throw new Failure("unreachable", origin);
  }
  if (reply.ok) return parsed as T;
  // A proxy whose server is asleep answers in its own way.
  if (!parsed.error?.code) throw new Failure("unreachable", origin);
  const { code, message, message_keyed } = parsed.error;
  throw new Failure(phrases.get(code) ?? "refused", word(message_keyed) || message);
}
