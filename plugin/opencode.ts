// Memoor's plugin for OpenCode 1 and 2, which `memoor connect opencode --hook --write` installs.
// OpenCode has no command hooks, so this runs Memoor's hook with the input that Claude Code would give it.

import { execFile } from "node:child_process";

const [program, ...words] = ["HOOK_COMMAND"];

interface Part {
  type: string;
  text?: string;
  synthetic?: boolean;
  ignored?: boolean;
}

const textOf = (parts: Part[]): string =>
  parts.flatMap((part) => (part.type === "text" && !part.synthetic && !part.ignored ? [part.text] : [])).join("\n\n");

/** `opencode run` puts a prompt in quotes, which would make it read as someone else's words. */
const unquoted = (prompt: string): string =>
  /^"((?:[^"\\]|\\.)*)"$/s.exec(prompt)?.[1].replaceAll('\\"', '"') ?? prompt;

/** Gives the notes for the model, or "" if there are none or anything fails. */
function runHook(event: string, session: string, cwd: string, fields: object = {}): Promise<string> {
  return new Promise((resolve) => {
    const child = execFile(program, words, { timeout: 5000 }, (error, output) => {
      const answer = JSON.parse(error ? "{}" : output) as { hookSpecificOutput?: { additionalContext: string } };
      resolve(answer.hookSpecificOutput?.additionalContext ?? "");
    });
    child.stdin?.on("error", () => undefined);
    child.stdin?.end(JSON.stringify({ hook_event_name: event, session_id: session, cwd, ...fields }));
  });
}

interface Host1 {
  directory: string;
  client: { session: { get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> } };
}

interface Message1 {
  message: { id: string };
  parts: Part[];
}

/** OpenCode 1. */
function server({ client, directory }: Host1): Promise<object> {
  /** The last text of each session that a person has prompted. */
  const replies = new Map<string, string>();
  return Promise.resolve({
    async "chat.message"({ sessionID }: { sessionID: string }, { message, parts }: Message1): Promise<void> {
      const isSubagent = (await client.session.get({ path: { id: sessionID } })).data?.parentID;
      if (isSubagent) return;
      replies.set(sessionID, "");
      const text = await runHook("UserPromptSubmit", sessionID, directory, { prompt: unquoted(textOf(parts)) });
      const ids = { id: `prt_z${message.id.replace(/^msg_/, "")}`, sessionID, messageID: message.id };
      if (text) parts.push({ type: "text", text, synthetic: true, ...ids });
    },
    "experimental.text.complete"({ sessionID }: { sessionID: string }, { text }: { text: string }): void {
      if (replies.has(sessionID)) replies.set(sessionID, text);
    },
    async event({ event }: { event: { type: string; properties: { sessionID?: string } } }): Promise<void> {
      const session = event.properties.sessionID ?? "";
      if (event.type === "session.compacted") await runHook("PostCompact", session, directory);
      const reply = replies.get(session);
      if (event.type !== "session.idle" || reply === undefined) return;
      replies.delete(session);
      await runHook("Stop", session, directory, { last_assistant_message: reply });
    },
  });
}

interface Hooks2 {
  prompt: { prompt: { text: string }; metadata?: object };
  context: { messages: { content: Part[]; metadata?: { memoor?: string } }[] };
  compaction: object;
  "experimental.idle": object;
}

interface Host2 {
  location: { directory: string };
  session: {
    hook<Name extends keyof Hooks2>(
      name: Name,
      handle: (input: Hooks2[Name] & { sessionID: string }) => Promise<unknown> | undefined,
    ): Promise<unknown>;
    get(request: { sessionID: string }): Promise<{ parentID?: string }>;
    context(request: { sessionID: string }): Promise<{ type: string; content?: Part[] }[]>;
  };
}

/** OpenCode 2. A prompt has no hidden parts, so its notes are stored as metadata and put into each request. */
async function setup({ location: { directory }, session }: Host2): Promise<void> {
  const run = async (event: string, sessionID: string, fields?: object): Promise<string> =>
    (await session.get({ sessionID })).parentID ? "" : runHook(event, sessionID, directory, fields);

  await session.hook("prompt", async (input) => {
    const memoor = await run("UserPromptSubmit", input.sessionID, { prompt: unquoted(input.prompt.text) });
    if (memoor) input.metadata = { ...input.metadata, memoor };
  });
  await session.hook("context", ({ messages }) => {
    for (const { content, metadata } of messages) {
      const text = `\n\n${metadata?.memoor ?? ""}`;
      if (metadata?.memoor && !content.some((part) => part.text === text)) content.push({ type: "text", text });
    }
    return undefined;
  });
  await session.hook("compaction", ({ sessionID }) => run("PostCompact", sessionID));
  await session.hook("experimental.idle", async ({ sessionID }) => {
    const reply = (await session.context({ sessionID })).findLast((message) => message.type === "assistant");
    await run("Stop", sessionID, { last_assistant_message: textOf(reply?.content ?? []) });
  });
}

export default { id: "memoor", server, setup };
