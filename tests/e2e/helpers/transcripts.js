// Transcripts in the shapes that Claude Code, Codex and Gemini CLI write. real-agents.test.js reads real ones.

export const jsonLines = (lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join("");

let minutes = 0;
/** Each call gives a later time, of that many days ago. */
export const daysAgo = (days) => new Date(Date.now() - days * 86_400_000 + ++minutes * 60_000).toISOString();

export function claudeCode(sessionId, cwd, turns, days = 3) {
  const line = (type, content, more) => ({
    type,
    sessionId,
    cwd,
    timestamp: daysAgo(days),
    message: { content },
    ...more,
  });
  const text = (words) => [{ type: "text", text: words }];
  return jsonLines([
    { type: "queue-operation", operation: "enqueue", sessionId },
    line("user", "Caveat: noise", { isMeta: true }),
    line("user", "<command-name>/model</command-name>\n<command-args>noise</command-args>"),
    ...turns.flatMap(([prompt, reply]) => [
      line("user", prompt),
      line("assistant", [{ type: "thinking", thinking: "noise" }, ...text("Let me look at the noise.")]),
      line("user", [{ type: "tool_result", content: "noise" }]),
      line("user", "A subagent's noise", { isSidechain: true }),
      line("assistant", text(reply)),
    ]),
    line("user", "A summary of noise", { isCompactSummary: true }),
  ]);
}

export function codex(id, cwd, turns, { old = false, remote } = {}) {
  const line = (type, payload) => ({ timestamp: daysAgo(3), type, payload });
  const said = (who, text) =>
    old
      ? { type: `${who.toLowerCase()}_message`, message: text }
      : { type: "item_completed", item: { type: `${who}Message`, content: [{ type: "text", text }] } };
  return jsonLines([
    line("session_meta", { id, cwd, git: { repository_url: remote } }),
    line("response_item", {
      type: "message",
      role: "user",
      content: [{ type: "input_text", text: "AGENTS.md noise" }],
    }),
    ...turns.flatMap(([prompt, reply]) => [
      line("event_msg", said("User", prompt)),
      line("event_msg", said("Agent", reply)),
    ]),
  ]);
}

export function geminiCli(sessionId, turns) {
  const message = (id, type, text) => ({
    id,
    timestamp: daysAgo(3),
    type,
    content: type === "user" ? [{ text }] : text,
  });
  return [
    { sessionId, projectHash: "0eca", kind: "main" },
    message("c", "user", "<session_context>\nnoise\n</session_context>"),
    ...turns.flatMap(([prompt, reply], at) => [
      message(`u${at}`, "user", prompt),
      message(`g${at}`, "gemini", "noise"),
      message(`g${at}`, "gemini", reply),
    ]),
  ];
}
