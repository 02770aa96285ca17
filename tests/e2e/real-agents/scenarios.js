// Real agents with scratch homes and a mock model. real-agents.test.js puts them on the path, and cuts off the network.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { binary, isRunning, until } from "../helpers/home.js";
import { Person } from "../helpers/person.js";
import { eventStream, MockUpstream } from "../helpers/upstream.js";

assert.deepEqual(Object.keys(os.networkInterfaces()), ["lo"]);

const repository = path.resolve(import.meta.dirname, "../../..");
const fact = "the staging database listens on port 6543";
const question = "Which port does the staging database use?";
const task = "Move the job queue from Redis to Postgres";
const progress = "The table is made. The worker is still to do.";
const count = (request, words) => request.text.split(words).length - 1;

/** Also speaks Gemini's API, and refuses Codex's WebSocket as the gateway does. */
async function startModel(t) {
  const model = await MockUpstream.start(t, { text: progress });
  model.answer = (request, response) => {
    if (request.headers.upgrade) return response.writeHead(426).end();
    if (!/generateContent/i.test(request.url)) return model.usual(request, response);
    const isSummary = JSON.stringify(request.body.systemInstruction ?? "").includes("state_snapshot");
    const parts = [{ text: isSummary ? "<state_snapshot>Some work.</state_snapshot>" : model.text }];
    const reply = JSON.stringify({
      candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }],
      usageMetadata: { promptTokenCount: 50_000 },
    });
    if (request.url.includes("stream")) return response.writeHead(200, eventStream).end(`data: ${reply}\n\n`);
    response.writeHead(200, { "content-type": "application/json" }).end(reply);
  };
  return model;
}

async function machine(t) {
  const person = new Person(t, { model: true });
  const model = await startModel(t);
  const checkout = person.checkout("shop", "git@example.com:acme/shop.git");
  const env = {
    ...person.env,
    PWD: checkout,
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: "key",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_TELEMETRY: "1",
    CODEX_API_KEY: "key",
    GEMINI_API_KEY: "key",
    GOOGLE_GEMINI_BASE_URL: model.url,
    GEMINI_CLI_TRUST_WORKSPACE: "true",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
  };
  person.write(".codex/config.toml", `openai_base_url = "${model.url}/v1"\n\n[analytics]\nenabled = false\n`);
  person.write(
    ".gemini/settings.json",
    JSON.stringify({
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
    }),
  );
  const provider = {
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: `${model.url}/v1`, apiKey: "key" },
    models: { m: {} },
  };
  person.write(
    ".config/opencode/opencode.json",
    JSON.stringify({ autoupdate: false, model: "mock/m", provider: { mock: provider } }),
  );

  /** Runs an agent to its end, and gives the requests that offered the model its tools. */
  async function run(program, ...args) {
    const start = model.requests.length;
    const child = spawn(program, args, { cwd: checkout, env, stdio: ["ignore", "pipe", "pipe"] });
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    assert.equal(code, 0, stdout + stderr);
    return model.requests.slice(start).filter((request) => request.text.includes('tools"'));
  }
  const agents = {
    claude: (prompt, ...more) => run("claude", "-p", ...more, prompt),
    codex: (prompt, ...more) => run("codex", "exec", "--dangerously-bypass-hook-trust", ...more, prompt),
    gemini: (prompt, ...more) => run("gemini", "-m", "gemini-2.5-flash", ...more, "-p", prompt),
    opencode: (prompt, ...more) => run("opencode", "run", "--standalone", ...more, prompt),
  };
  return { person, model, checkout, env, run, agents };
}

const resume = {
  claude: ["--continue"],
  codex: ["resume", "--last"],
  gemini: ["--resume", "latest"],
  opencode: ["--continue"],
};

for (const [first, second] of [
  ["claude", "codex"],
  ["codex", "claude"],
  ["gemini", "opencode"],
  ["opencode", "gemini"],
]) {
  test(`${first} is told a fact and stops mid-task, and ${second} goes on`, async (t) => {
    const { person, agents } = await machine(t);
    await person.ok(["setup", "--yes"]);
    await until(() => !isRunning(person.home.ownerProcess()), "no server to run");
    await agents[first](task);
    await agents[first](`Remember that ${fact}`, ...resume[first]);
    assert.equal((await person.json(["list", "--scope", "project:shop"])).memories.length, 1);

    const [opening] = await agents[second]("Go on");
    assert.deepEqual([count(opening, task), count(opening, progress) > 0], [1, true]);
    const later = await agents[second](question, ...resume[second]);
    assert.deepEqual([later.length, count(later[0], fact), count(later[0], task)], [1, 1, 1]);

    // A fact that is saved meanwhile can only come with the prompt that needs it.
    await person.ok(["add", "Invoices are exported by a nightly job called heron.", "--scope", "project:shop"]);
    assert.equal(count((await agents[second]("What exports the invoices?", ...resume[second]))[0], "called heron"), 1);
    assert.equal(count((await agents[second]("Run the invoice export now", ...resume[second]))[0], "called heron"), 1);
  });
}

test("their transcripts import, and add nothing that the hooks have kept", async (t) => {
  const { person, agents } = await machine(t);
  const names = ["claude", "codex", "gemini"];
  for (const name of names) await agents[name](`Before: ${task}`);
  assert.match((await person.ok(["setup", "--yes"])).stdout, /Imported 3 turns/);
  await person.home.start();
  for (const name of names) await agents[name](`After: ${task}`);
  await person.ok(["setup", "--yes"]);
  const { turns } = await person.json(["sessions", "--scope", "project:shop", "--limit", "20"]);
  const expected = ["After", "Before"].flatMap((when) => names.map(() => `User: ${when}: ${task}\nAgent: ${progress}`));
  assert.deepEqual(
    turns.map((turn) => turn.content),
    expected,
  );
});

test("the plugin gives Claude Code and Codex their hooks and tools", async (t) => {
  const { person, run, agents } = await machine(t);
  fs.mkdirSync(person.path(".local/bin"), { recursive: true });
  for (const end of ["", "-hook"]) fs.symlinkSync(binary + end, person.path(`.local/bin/memoor${end}`));
  // A plugin names no home, so this one stands in the usual place.
  fs.mkdirSync(person.path(".local/share"));
  fs.symlinkSync(person.home.folder, person.path(".local/share/memoor"));
  await person.home.start();
  await person.home.owner.add(fact, { scope: "project:shop" });
  await person.home.owner.fresh();
  await run("claude", "plugin", "marketplace", "add", repository);
  await run("claude", "plugin", "install", "memoor@memoor");
  await run("codex", "plugin", "marketplace", "add", repository);
  await run("codex", "plugin", "add", "memoor@memoor");
  for (const name of ["claude", "codex"]) {
    const [request] = await agents[name](question);
    assert.deepEqual([count(request, fact), /mcp__\w*memoor/.test(request.text)], [1, true], name);
  }
});

test("Codex gets memories through the gateway with `openai_base_url`, and once if it has hooks too", async (t) => {
  const { person, model, env, agents } = await machine(t);
  Object.assign(person.home.env, model.env);
  await person.home.start(["--gateway"]);
  await person.home.owner.add(fact);
  await person.home.owner.fresh();
  env.CODEX_API_KEY = (await person.home.client("gateway", "write")).token;
  person.write(".codex/config.toml", person.read(".codex/config.toml").replace(model.url, person.home.url));
  assert.equal(count((await agents.codex(question))[0], fact), 1);
  await person.ok(["connect", "codex", "--write", "--hook"]);
  assert.equal(count((await agents.codex(question))[0], fact), 1);
});

test("Gemini CLI gets its notes again after it has compacted its history", async (t) => {
  const { person, model, agents } = await machine(t);
  await person.ok(["connect", "gemini-cli", "--write", "--hook"]);
  await person.home.start();
  await person.home.owner.add(fact, { scope: "project:shop" });
  await person.home.owner.fresh();
  model.text = "A long answer. ".repeat(2000);
  await agents.gemini(question);
  await agents.gemini("Go on", ...resume.gemini);
  const settings = JSON.parse(person.read(".gemini/settings.json"));
  person.write(".gemini/settings.json", JSON.stringify({ ...settings, model: { compressionThreshold: 0.001 } }));
  assert.equal(count((await agents.gemini("And on", ...resume.gemini)).at(-1), fact), 0);
  person.write(".gemini/settings.json", JSON.stringify(settings));
  assert.equal(count((await agents.gemini(question, ...resume.gemini))[0], fact), 1);
});
