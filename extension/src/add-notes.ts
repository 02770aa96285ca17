import type { Schemas } from "../../web/src/lib/types.ts";
import type { Notice } from "./page/notice.ts";
import { call } from "./server.ts";
import type { Pairing } from "./settings.ts";
import type { InPage } from "./tab.ts";
import { Failure, say } from "./words.ts";

/** Chats turn a much longer paste into an attachment, where the user would not see it. */
const noteTokens = 600;
const instructionTokens = 250;

/** Adds the notes that bear on the message in the focused box. */
export async function addNotes(inPage: InPage, pairing: Pairing, instructions = false): Promise<Notice> {
  const draft = await inPage("readDraft");
  if ("obstacle" in draft) throw new Failure(draft.obstacle);
  await inPage("showNotice", { tone: "busy", text: say("searching") });
  const pack = await call<Schemas["ContextPack"]>(pairing, "/v1/context", {
    query: draft.message,
    is_message: true,
    instructions,
    max_tokens: noteTokens + (instructions ? instructionTokens : 0),
  });
  if (pack.memories.length === 0) return { tone: "warn", text: say(draft.hasNotes ? "onlyOldNotes" : "noNotes") };
  const outcome = await inPage("putNotes", pack.text.trim());
  if (outcome !== "added" && outcome !== "alreadyAdded") throw new Failure(outcome);
  const omitted = pack.omitted > 0 ? say("omitted", pack.omitted) : "";
  return { tone: "good", text: `${say(outcome, pack.memories.length)} ${omitted}` };
}
