// Files on their way to the server and back.

import { address, exchange, generation, Refusal } from "./api.ts";

/** Well under the server's limit, and what a slow phone sends in a few seconds. */
const pieceSize = 4 << 20;

export interface ImportOptions {
  format: string;
  privacy: string;
  conversations: boolean;
  user_id: string;
  open_personal: boolean;
}

/** A health or money detail in a new memory. */
export interface Detail {
  event: "personal";
  where: string;
  topic: "health" | "money";
  excerpt: string;
  kept_private: boolean;
}

export interface Remark {
  event: "skipped" | "warning";
  where: string;
  cause: string;
}

export interface Report {
  format: string;
  dry_run: boolean;
  added: number;
  present: number;
  skipped: number;
  unread_conversations: number;
  users: string[];
  sample: string[];
  transactions: string[];
  remarks: Remark[];
  details: Detail[];
  /** Why it stopped early. */
  error?: Refusal;
}

type Event = Remark | Detail | { event: "progress"; done: number; total: number } | (Report & { event: "done" });

/** Takes a share, from 0 to 1. */
type OnProgress = (share: number) => void;

/** Sends a file in pieces, and gives the id under which the server holds it. */
export async function upload(file: Blob, onProgress: OnProgress): Promise<string> {
  let id = "";
  for (let offset = 0; offset === 0 || offset < file.size; offset += pieceSize) {
    onProgress(offset / (file.size || 1));
    const request = { method: "POST", body: await file.slice(offset, offset + pieceSize).arrayBuffer() };
    const route = address("/v1/import/uploads", { upload: id, offset });
    id = (await exchange(route, request, (reply) => reply.json() as Promise<{ upload: string }>)).upload;
  }
  return id;
}

async function readEvents(reply: Response, onProgress: OnProgress): Promise<Report> {
  const remarks: Remark[] = [];
  const details: Detail[] = [];
  const reader = reply.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) {
    const lines = (rest + piece.value).split("\n");
    rest = lines.pop() ?? "";
    for (const event of lines.map((line) => JSON.parse(line) as Event)) {
      if (event.event === "done") {
        const { error } = event;
        return { ...event, remarks, details, error: error && new Refusal(error.code, error.message, error.hint) };
      }
      if (event.event === "progress") onProgress(event.done / (event.total || 1));
      else if (event.event === "personal") details.push(event);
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
  const route = address("/v1/import/file", { ...fields });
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
