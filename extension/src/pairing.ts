import type { Status } from "../../web/src/lib/types.ts";
import { call } from "./server.ts";
import type { Pairing } from "./settings.ts";
import { Failure } from "./words.ts";

const host = String.raw`(?:\[[\da-f:]+\]|[\w-]+(?:\.[\w-]+)*)(?::\d+)?`;
const withScheme = new RegExp(`https?://${host}`, "i");
const beforeToken = new RegExp(`(${host})/*#/?token=`, "i");

function originIn(text: string): string | undefined {
  const bare = beforeToken.exec(text)?.[1];
  // A name with a domain is on the internet, where a token must not travel in the clear.
  const scheme = /\.[a-z]+(:\d+)?$/i.test(bare ?? "") ? "https" : "http";
  const address = withScheme.exec(text)?.[0] ?? (bare && `${scheme}://${bare}`);
  return address && URL.canParse(address) ? new URL(address).origin : undefined;
}

/** Finds `ORIGIN/#token=TOKEN`, whatever quotes, words, line breaks and full-width characters came with it. */
export function readPairing(pasted: string): Pairing {
  const text = pasted.normalize("NFKC").replace(/\p{Cf}|\\/gu, "");
  if (text.includes("#/sign-in")) throw new Failure("signInLink");
  // A token has a fixed length, so one that was wrapped can be joined without taking in the words after it.
  const token = /mmr_[\w-]{40}/.exec(text.replace(/\s/g, ""))?.[0] ?? /token=\s*([\w-]+)/.exec(text)?.[1];
  if (!token) throw new Failure("noToken");
  const origin = originIn(text);
  if (!origin) throw new Failure("noAddress");
  return { origin, token };
}

/** Keeps the pairing if the server accepts it. Otherwise any earlier one stays. */
export async function pair(pasted: string): Promise<void> {
  const pairing = readPairing(pasted);
  const status = await call<Partial<Status>>(pairing, "/v1/status");
  if (!status.client) throw new Failure("unreachable", pairing.origin);
  // Only an owner is told where the vault is.
  if ("vault" in status) throw new Failure("ownerToken");
  // This keeps the token even from the extension's own script in a page. Chromium has it from version 140.
  await chrome.storage.local.setAccessLevel({ accessLevel: "TRUSTED_CONTEXTS" }).catch(() => undefined);
  await chrome.storage.local.set({ pairing: { ...pairing, client: status.client } });
}
