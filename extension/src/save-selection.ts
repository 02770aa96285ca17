import { extractTransactions, type Found, type Request } from "../../web/src/lib/extract.ts";
import type { Receipt, Result } from "../../web/src/lib/types.ts";
import { fence } from "./fence.ts";
import type { Notice, Quote } from "./page/notice.ts";
import { call } from "./server.ts";
import type { Pairing } from "./settings.ts";
import type { InPage } from "./tab.ts";
import { Failure, messageOf, say } from "./words.ts";

async function save(pairing: Pairing, content: string, source: string): Promise<Notice> {
  const { id, status, outcome } = await call<Receipt>(pairing, "/v1/memory", { content, source });
  const quotes = [{ text: content }];
  if (status === "pending") return { tone: "good", text: say("waiting"), quotes, link: linkTo(pairing, "review") };
  const link = linkTo(pairing, `memory/${encodeURIComponent(id ?? "")}`);
  return { tone: "good", text: say(outcome === "added" ? "saved" : "alreadySaved"), quotes, link };
}

function linkTo({ origin }: Pairing, screen: string): Notice["link"] {
  return { text: say("open"), url: `${origin}/#/${screen}` };
}

/** Gives whether the group now waits for approval. If not, it would change nothing. */
async function proposeGroup(pairing: Pairing, group: Request[]): Promise<boolean> {
  // A model makes its `id` up, and may make the same one up again.
  const transactions = group.map((request) => ({ ...request, id: undefined, dry_run: undefined }));
  return (await call<Result>(pairing, "/v1/proposals", { transactions })).status === "pending";
}

/** A model wrote these, so they wait for the owner whatever the client's role. */
async function propose(pairing: Pairing, { groups, mends, broken }: Found): Promise<Notice> {
  const refused: Quote[] = broken.map((text) => ({ caption: say("broken"), text }));
  let waiting = 0;
  let needless = 0;
  for (const group of groups) {
    try {
      if (await proposeGroup(pairing, group)) waiting += group.length;
      else needless += group.length;
    } catch (error) {
      const stopsAll = error instanceof Failure && ["unreachable", "revoked", "paused"].includes(error.phrase);
      if (stopsAll && waiting === 0) throw error;
      refused.push({ caption: messageOf(error), text: group.map((one) => JSON.stringify(one)).join("\n") });
    }
  }
  const sentences = [
    waiting > 0 && say("proposed", waiting),
    needless > 0 && say("needless", needless),
    mends.flat().length > 0 && say("mended"),
    say("onlyChanges"),
    refused.length > 0 && say("notProposed", refused.length),
  ];
  return {
    tone: refused.length > 0 ? "bad" : "good",
    text: sentences.filter(Boolean).join(" "),
    quotes: refused,
    link: linkTo(pairing, refused.length > 0 ? "chat" : "review"),
  };
}

/** Proposes the transactions in the selection, or if it has none, saves it as a memory. */
export async function saveSelection(inPage: InPage, pairing: Pairing): Promise<Notice> {
  const selection = await inPage("readSelection");
  if ("obstacle" in selection) throw new Failure(selection.obstacle);
  if (fence.test(selection.text)) throw new Failure("notesSelected");
  await inPage("showNotice", { tone: "busy", text: say("saving") });
  const source = selection.site || "browser";
  const found = extractTransactions(selection.text, source);
  if (found.groups.length + found.broken.length > 0) return propose(pairing, found);
  return save(pairing, selection.text, source);
}
