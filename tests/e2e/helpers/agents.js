// Stand-ins for coding agents: they run the hooks that `memoor connect` has written, with each agent's own input.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { text } from "node:stream/consumers";

import { Person } from "./person.js";

const claudeEvents = { start: "SessionStart", prompt: "UserPromptSubmit", reply: "Stop" };
export const dialects = {
  "claude-code": { file: ".claude/settings.json", ...claudeEvents, replyField: "last_assistant_message" },
  codex: { file: ".codex/hooks.json", ...claudeEvents, replyField: "last_assistant_message" },
  "gemini-cli": {
    file: ".gemini/settings.json",
    start: "SessionStart",
    prompt: "BeforeAgent",
    reply: "AfterAgent",
    replyField: "prompt_response",
  },
  cursor: {
    file: ".cursor/hooks.json",
    start: "sessionStart",
    prompt: "beforeSubmitPrompt",
    reply: "afterAgentResponse",
    replyField: "text",
  },
};

/** Runs a line in a shell, and gives `{code, stdout, stderr}`. With no `input`, standard input stays open. */
export async function shell(person, line, input) {
  const child = spawn("sh", ["-c", line], { cwd: person.folder, env: person.env });
  child.stdin.on("error", () => {});
  if (input !== undefined) child.stdin.end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  child.stdin.destroy();
  return { code, stdout, stderr };
}

export class Session {
  id = randomUUID();

  constructor(person, agent, folder) {
    Object.assign(this, { person, agent, folder, dialect: dialects[agent] });
  }

  command(event) {
    const last = JSON.parse(this.person.read(this.dialect.file)).hooks[event].at(-1);
    return (last.hooks?.[0] ?? last).command;
  }

  input(event, fields) {
    const place =
      this.agent === "cursor"
        ? { conversation_id: this.id, workspace_roots: [this.folder], cursor_version: "3.20.17" }
        : { session_id: this.id, cwd: this.folder };
    return JSON.stringify({ hook_event_name: event, ...place, ...fields });
  }

  /**
   * Sends an event to the route that the hook calls, so that a busy machine cannot make it miss the hook's deadline.
   * Gives the notes for the model, and keeps the whole answer as `last`.
   */
  async send(event, fields) {
    const reply = await this.person.home.onSocket(
      `/v1/hooks/${this.agent}?as=${this.agent}`,
      this.input(event, fields),
    );
    assert.equal(reply.status, 200, reply.text);
    this.last = JSON.parse(reply.text);
    return this.last.hookSpecificOutput?.additionalContext ?? this.last.additional_context ?? "";
  }

  start = (source = "startup") => this.send(this.dialect.start, { source });
  prompt = (prompt, fields) => this.send(this.dialect.prompt, { prompt, ...fields });
  reply = (reply) => this.send(this.dialect.reply, { [this.dialect.replyField]: reply });

  async turn(prompt, reply) {
    const notes = await this.prompt(prompt);
    await this.reply(reply);
    return notes;
  }
}

/** A person with a server, these agents connected, and a checkout. `session(agent)` opens one there. */
export async function withAgents(t, agents = ["claude-code", "codex"], options = {}) {
  const person = new Person(t, options);
  await person.home.start();
  for (const agent of agents) await person.ok(["connect", agent, "--write", "--hook"]);
  const checkout = person.checkout("lantern");
  const session = (agent, folder = checkout) => new Session(person, agent, folder);
  return { person, owner: person.home.owner, checkout, session };
}
