// Files on their way to the server and back.

import { address, exchange, generation } from "./api.ts";
import type { Privacy, Schemas } from "./types.ts";

/** Well under the server's limit, and what a slow phone sends in a few seconds. */
const pieceSize = 4 << 20;

/** What a pasted list is called, in place of a file's name. */
export const pastedName = "list";

export type ImportOptions = Required<
  Pick<Schemas["FileImport"], "format" | "conversations" | "user_id" | "open_personal">
> & { privacy: Privacy | "" };

/** The schema lists the members of all events together. This picks those that one kind of event always has. */
type ImportEvent = Required<Schemas["ImportEvent"]>;
type EventOf<Kind extends ImportEvent["event"], Keys extends keyof ImportEvent> = { event: Kind } & Pick<
  ImportEvent,
  Keys
>;

/** A health or money detail in a new memory. */
export type Detail = EventOf<"personal", "where" | "topic" | "excerpt" | "kept_private">;
export type Remark = EventOf<"skipped" | "warning", "where" | "cause_keyed">;
export type NewMemory = ImportEvent["memory"];
type Done = EventOf<
  "done",
  "format" | "dry_run" | "added" | "present" | "skipped" | "unread_conversations" | "users" | "transactions"
> &
  Pick<Schemas["ImportEvent"], "turns" | "unread_files" | "unread_names" | "no_memories_keyed">;
type Event =
  | Remark
  | Detail
  | EventOf<"new", "memory">
  | EventOf<"progress", "done" | "total">
  | (Done & Partial<Schemas["Error"]>);

export interface Report extends Done {
  remarks: Remark[];
  details: Detail[];
  /** In a dry run. */
  memories: NewMemory[];
  /** Why it stopped early. */
  error?: Schemas["Error"]["error"];
}

/** Takes a share, from 0 to 1. */
type OnProgress = (share: number) => void;

/** Sends a file in pieces, and gives the id under which the server holds it. */
export async function upload(file: Blob, onProgress: OnProgress): Promise<string> {
  let id = "";
  for (let offset = 0; offset === 0 || offset < file.size; offset += pieceSize) {
    onProgress(offset / (file.size || 1));
    const request = { method: "POST", body: await file.slice(offset, offset + pieceSize).arrayBuffer() };
    const route = address("/v1/import/uploads", { upload: id, offset });
    id = (await exchange(route, request, (reply) => reply.json() as Promise<Schemas["Upload"]>)).upload;
  }
  return id;
}

async function readEvents(reply: Response, onProgress: OnProgress): Promise<Report> {
  const remarks: Remark[] = [];
  const details: Detail[] = [];
  const memories: NewMemory[] = [];
  const reader = reply.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) {
    const lines = (rest + piece.value).split("\n");
    rest = lines.pop() ?? "";
    for (const event of lines.map((line) => JSON.parse(line) as Event)) {
      if (event.event === "done") {
        return { ...event, remarks, details, memories };
      }
      if (event.event === "progress") onProgress(event.done / (event.total || 1));
      else if (event.event === "personal") details.push(event);
      else if (event.event === "new") memories.push(event.memory);
      else remarks.push(event);
    }
  }
  throw new Error("The reply was cut short.");
}

export async function importUpload(
  fields: ImportOptions & { upload: string; name: string; dry_run: boolean },
  onProgress: OnProgress,
): Promise<Report> {
  onProgress(0);
  const route = address("/v1/import/file", { ...fields, list_new: fields.dry_run });
  try {
    return await exchange(route, { method: "POST" }, (reply) => readEvents(reply, onProgress));
  } finally {
    if (!fields.dry_run) generation.value++;
  }
}

export function download(route: string): Promise<Blob> {
  return exchange(route, {}, (reply) => reply.blob());
}

/** Hands a file to the browser's downloads. */
export function save(name: string, content: Blob | string): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
