// The processes behind `memoor mcp`: starting, sharing one vault, and leaving.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";

import { MockEmbedder } from "./helpers/embedder.js";
import { Home, binary, isRunning, long, until, untilTime } from "./helpers/home.js";
import { HubHome, MockHub } from "./helpers/hub.js";
import { Agent, Pipes, initialize, request, toolCall, unfenced } from "./helpers/mcp.js";
import { measuresMemory } from "./helpers/program.js";

const range = (length) => Array.from({ length }, (_, number) => number);
const resultOf = (reply) => JSON.parse(reply.result.content[0].text);

test("standard output carries only JSON-RPC, whatever is logged", async (t) => {
  const home = new Home(t, { env: { MEMOOR_SERVER_LOG_LEVEL: "debug" } });
  const pipes = new Pipes(home);
  await pipes.ask(initialize(1));
  fs.mkdirSync(path.join(home.vault, ".git/hooks"), { recursive: true });
  for (const hook of ["pre-commit", "post-commit"]) {
    fs.writeFileSync(path.join(home.vault, ".git/hooks", hook), "#!/bin/sh\necho hello\n", { mode: 0o755 });
  }
  pipes.send({ jsonrpc: "2.0", method: "notifications/initialized" });
  await pipes.ask(request(2, "ping"));
  pipes.send(toolCall(3, "remember", { content: "The spare kiln is called Heron" }));
  const messages = await pipes.end();
  assert.deepEqual(
    messages.map(({ jsonrpc, id }) => `${jsonrpc} ${id}`),
    ["2.0 1", "2.0 2", "2.0 3"],
  );
  assert.equal(resultOf(messages[2]).status, "applied");
  assert.match(pipes.stderr, /Created a vault/);
  assert.doesNotMatch(pipes.stderr + fs.readFileSync(path.join(home.folder, "state/run/owner.log")), /Heron/);
});

test("two stdio clients and one on HTTP lose none of each other's writes", async (t) => {
  const home = await Home.serving(t);
  const { token } = await home.client("web", "write");
  const agents = await Promise.all(
    [{}, { stateless: true }, { over: "http", token }].map((how) => Agent.connect(home, how)),
  );
  const saved = await Promise.all(
    agents.flatMap((agent, room) =>
      range(30).map((shelf) => agent.remember(`Shelf ${room * 30 + shelf} holds cups`, { domain: "operations" })),
    ),
  );
  assert.ok(saved.every(({ status, outcome }) => status === "applied" && outcome === "added"));
  assert.equal((await home.owner.get("/v1/memory?domain=operations&limit=1000")).memories.length, 90);

  const [{ id, revision }] = saved;
  const change = {
    operation: "SUPERSEDE",
    record_id: id,
    expected_revision: revision,
    source: "count",
    reason: "moved",
  };
  const results = await Promise.all(
    ["jugs", "bowls"].map((what, number) =>
      agents[number].sdk.callTool({ name: "change", arguments: { ...change, content: `Shelf 0 holds ${what}` } }),
    ),
  );
  const lost = results.filter((result) => result.isError).map((result) => resultOf({ result }));
  assert.deepEqual(
    lost.map(({ error, current }) => [error.code, unfenced(current.text)]),
    [["revision_conflict", (await home.owner.memory(id)).content]],
  );
  await home.stop();
  home.assertClean();
});

test("clients share one owner, and follow it to a server and back with no write lost or doubled", async (t) => {
  const home = new Home(t);
  const agents = await Promise.all(range(3).map(() => Agent.connect(home)));
  const background = home.ownerProcess();
  let count = 0;
  const writeDuring = async (event) => {
    let over = false;
    const writers = agents.map(async (agent) => {
      while (!over) assert.equal((await agent.remember(`Kiln ${count++} is free`)).outcome, "added");
    });
    await Promise.all([event().finally(() => (over = true)), ...writers]);
  };
  await writeDuring(() => until(() => count > 6));
  assert.equal(home.ownerProcess(), background);
  await writeDuring(() => home.start());
  await until(() => !isRunning(background), "the background owner to leave");
  await writeDuring(() => home.stop());
  const { domains } = await agents[0].call("list_domains");
  assert.equal(domains.find(({ name }) => name === "notes").records, count);
});

test("the handshake waits for no index and no embedder", async (t) => {
  const embedder = await MockEmbedder.start(t, { hanging: true });
  const home = new Home(t, { env: embedder.env });
  await home.ok("init");
  for (const page of range(long ? 200 : 10)) {
    const record = (line) => `---\nid: shelf-${page}-${line}\n---\n\nShelf ${page}-${line} holds cups.\n`;
    home.write(`domains/notes/page-${page}.md`, range(100).map(record).join("\n"));
  }
  fs.rmSync(path.join(home.folder, "index"), { recursive: true });

  const start = performance.now();
  const pipes = new Pipes(home);
  assert.equal((await pipes.ask(initialize(1))).result.serverInfo.name, "memoor");
  assert.equal((await pipes.ask(request(2, "tools/list"))).result.tools.length, 8);
  t.diagnostic(`handshake and tools: ${Math.round(performance.now() - start)} ms`);
  const { index } = resultOf(await pipes.ask(toolCall(3, "search", { query: "cups" })));
  t.diagnostic(`first search: ${Math.round(performance.now() - start)} ms, ${index}`);
  assert.match(index, /^(stale|degraded): \w/);
});

test("a missing model is fetched behind the session", async (t) => {
  const held = Promise.withResolvers();
  const hub = await MockHub.start(t, { send: (response, bytes) => held.promise.then(() => response.end(bytes)) });
  const agent = await Agent.connect(new HubHome(t, hub));
  await agent.remember("The kiln is free");
  await until(() => hub.downloads.length > 0, "the download to start");
  const search = () => agent.call("search", { query: "kiln" });
  const { results, index } = await search();
  assert.deepEqual([results.length, index.split(":")[0]], [1, "stale"]);
  held.resolve();
  await until(async () => !(await search()).index, "a fresh index");
});

test("a vault that cannot be opened is the handshake's error, and can be mended meanwhile", async (t) => {
  const home = new Home(t);
  fs.writeFileSync(home.vault, "");
  const pipes = new Pipes(home);
  assert.ok((await pipes.ask(initialize(1))).error.message.includes(home.vault));
  fs.rmSync(home.vault);
  assert.ok((await pipes.ask(initialize(2))).result);
});

test("--url relays to a remote server, and opens no vault here", async (t) => {
  const remote = await Home.serving(t);
  const { token } = await remote.client("laptop", "write");
  const home = new Home(t);
  const args = ["--url", `${remote.url}/mcp`, "--scope", "project:灯塔"];
  const agent = await Agent.connect(home, { token, args, stateless: true });
  const { client, scope } = await remote.owner.memory((await agent.remember("The kiln is free")).id);
  assert.deepEqual([client, scope, fs.readdirSync(home.folder)], ["laptop", "project:灯塔", []]);
  await remote.stop();
  await assert.rejects(agent.remember("Clay comes on Mondays"), /the server is running/);
});

/** A stand-in for a remote server, which answers `ping`, keeps `tools/call` waiting, and has no other route. */
async function slowServer(t) {
  const waiting = [];
  const server = http.createServer(async (incoming, response) => {
    const { id, method } = await json(incoming);
    if (method === "tools/call") return waiting.push(response);
    if (method !== "ping") return response.writeHead(404).end("<h1>Not found</h1>");
    response.end(JSON.stringify({ jsonrpc: "2.0", id, result: {} }, null, 2));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { waiting, args: ["--url", `http://127.0.0.1:${server.address().port}`] };
}

test("a slow call holds up no other, and can be cancelled", async (t) => {
  const { waiting, args } = await slowServer(t);
  const pipes = new Pipes(new Home(t), { args });
  pipes.send(toolCall(1, "search", { query: "kiln" }));
  await pipes.ask(request(2, "ping"));
  assert.match((await pipes.ask(request(3, "tools/list"))).error.message, /status 404/);
  await until(() => waiting.length > 0);
  pipes.send({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } });
  assert.deepEqual(
    (await pipes.end()).map(({ id }) => id),
    [2, 3],
  );
});

/** Starts a session under a shell and kills the shell, keeping both pipes open as a sibling that inherited them would. */
async function orphan(home, args, begin) {
  const script = '"$@" <&3 >&4 & echo $!; wait';
  const stdio = ["ignore", "pipe", "ignore", "pipe", "pipe"];
  const parent = spawn("sh", ["-c", script, "sh", binary, "mcp", ...args], { env: home.env, cwd: home.folder, stdio });
  const pid = Number(await once(parent.stdout, "data"));
  const [input, output] = parent.stdio.slice(3);
  await begin((message) => input.write(`${JSON.stringify(message)}\n`), output);
  assert.ok(isRunning(pid));
  parent.kill("SIGKILL");
  await until(() => !isRunning(pid), "the orphan to leave");
  input.destroy();
}

test("a session that is waiting for a reply leaves with its parent", async (t) => {
  const { waiting, args } = await slowServer(t);
  await orphan(new Home(t), args, (send) => {
    send(toolCall(1, "search", { query: "kiln" }));
    return until(() => waiting.length > 0);
  });
});

test("no process is left, whether input ends or the parent is killed", async (t) => {
  const home = new Home(t);
  const owners = new Set();
  for (const round of range(long ? 25 : 3)) {
    const pipes = new Pipes(home);
    await pipes.ask(initialize(round));
    await pipes.end();
    await orphan(home, [], (send, output) => send(initialize(round)) && once(output, "data"));
    owners.add(home.ownerProcess());
  }
  const start = performance.now();
  await until(() => ![...owners].some(isRunning), "the background owner to leave");
  t.diagnostic(`the owner left after ${Math.round(performance.now() - start)} ms`);
});

test("memory and open files level off over many searches", { skip: !measuresMemory }, async (t) => {
  const { env } = await MockEmbedder.start(t);
  const home = new Home(t, { env });
  const agent = await Agent.connect(home);
  await agent.remember("The spare kiln is called Heron");
  const usage = (pid) => ({
    files: fs.readdirSync(`/proc/${pid}/fd`).length,
    megabytes: /VmRSS:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024,
  });
  const after = async (searches) => {
    for (const number of range(searches))
      assert.equal((await agent.found(`spare kiln ${number}`, { min_score: 0 })).length, 1);
    return [agent.sdk.transport.pid, home.ownerProcess()].map(usage);
  };
  const early = await after(long ? 1000 : 50);
  const late = await after(long ? 9000 : 200);
  t.diagnostic(JSON.stringify({ early, late }));
  for (const [number, { files, megabytes }] of late.entries()) {
    assert.ok(files <= early[number].files + 20 && megabytes <= early[number].megabytes + 20);
  }
});

test("a quiet session keeps its owner, so the model stays loaded", { skip: !long }, async (t) => {
  const home = new Home(t);
  const agent = await Agent.connect(home);
  const owner = home.ownerProcess();
  // Longer than a server keeps a connection that says nothing.
  await untilTime(Date.now() + 135_000);
  await agent.call("list_domains");
  assert.equal(home.ownerProcess(), owner);
});
