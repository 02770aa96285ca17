// MCP on the wire: its revisions, bad messages, and the official conformance scenarios.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";

import { Api, Home } from "./helpers/home.js";
import { Pipes, initialize, request, toolCall } from "./helpers/mcp.js";

const stateless = "2026-07-28";
const initialized = { jsonrpc: "2.0", method: "notifications/initialized" };
const metaOf = (revision) => ({
  _meta: { "io.modelcontextprotocol/protocolVersion": revision, "io.modelcontextprotocol/clientCapabilities": {} },
});

test("each revision with a handshake is echoed, and any other gets the newest, on both transports", async (t) => {
  const home = await Home.serving(t);
  const pipes = new Pipes(home);
  for (const asked of ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", stateless, "1999-01-01"]) {
    const opening = initialize(asked, asked);
    opening.params.unknown = { extra: true };
    const reply = await pipes.ask(opening);
    const agreed = reply.result.protocolVersion;
    assert.equal(agreed, /^202[45]/.test(asked) ? asked : "2025-11-25");
    for (const route of ["/mcp", "/mcp/"]) {
      const sent = await home.owner.send("POST", route, opening);
      assert.deepEqual([sent.body, sent.headers.get("mcp-session-id")], [reply, null]);
      const headers = { "mcp-protocol-version": agreed };
      const { status, text } = await home.owner.send("POST", route, initialized, headers);
      assert.deepEqual([status, text], [202, ""]);
      assert.equal((await home.owner.post(route, request(1, "tools/list"), headers)).result.tools.length, 8);
    }
  }
});

test("a batch is answered as one, in the revision that has them", async (t) => {
  const home = await Home.serving(t);
  const saving = (id, content) => toolCall(id, "remember", { content });
  const batch = [saving(1, "The kiln is free"), initialized, saving("two", "Clay comes on Mondays"), 7];
  const pipes = new Pipes(home);
  pipes.send([initialized], batch);
  const [replies, ...more] = await pipes.end();
  const summary = (all) => all.map(({ id, result, error }) => [id, error?.code ?? Boolean(result.isError)]);
  const expected = [
    [1, false],
    ["two", false],
    [undefined, -32600],
  ];
  assert.deepEqual([summary(replies), more], [expected, []]);
  assert.equal((await home.owner.get("/v1/status")).records, 2);

  const post = (body, revision) => home.owner.send("POST", "/mcp", body, { "mcp-protocol-version": revision });
  assert.deepEqual(summary((await post(batch, "2025-03-26")).body), expected);
  assert.equal((await post(batch, "2025-06-18")).status, 400);
  assert.equal((await post([], "2025-03-26")).status, 400);
  assert.equal((await post(Array(101).fill(request(1, "ping")), "2025-03-26")).status, 400);
});

test("a bad message gets the same error on both transports, and the session goes on", async (t) => {
  const home = await Home.serving(t);
  const cases = [
    ["{", 400, undefined, -32700],
    ['{"jsonrpc": "2.0", "id": 11, "method": "ping",}', 400, 11, -32700],
    ['{"jsonrpc": "2.0", "params": {"id": 1, "a": NaN}, "id": "x\\"y"}', 400, 'x"y', -32700],
    ['{"method": "ping", "params": {"a": "5" nails"}, "jsonrpc": "2.0", "id": 12}', 400, 12, -32700],
    [request(13, "ping", { deep: JSON.parse("[".repeat(200) + "]".repeat(200)) }), 400, 13, -32700],
    [request(14, "ping", { long: "x".repeat(3 << 20) }), 413, 14, -32600],
    ['"ping"', 400, undefined, -32600],
    [{ id: 1, method: "ping" }, 400, 1, -32600],
    [request(null, "ping"), 400, undefined, -32600],
    [request(1.5, "ping"), 400, undefined, -32600],
    [request("2", 7), 400, "2", -32600],
    [request(3, "ping", [1]), 400, 3, -32600],
    [request(4, "memory/wipe"), 200, 4, -32601],
    [request(5, "tools/call"), 200, 5, -32602],
    [request(6, "tools/list", { cursor: "x" }), 200, 6, -32602],
    [request(7, "prompts/get", { name: { a: 1 } }), 200, 7, -32602],
    [request(8, "resources/read", { uri: 8 }), 200, 8, -32602],
    [request(9, "resources/read", { uri: "memoor://record/%ff" }), 200, 9, -32602],
    [request(10, "resources/read", { uri: "memoor://guide/../state/clients.db" }), 200, 10, -32002],
  ];
  const pipes = new Pipes(home);
  const expected = [];
  for (const [message, status, id, code] of cases) {
    const reply = await home.owner.send("POST", "/mcp", message);
    assert.deepEqual([reply.status, reply.body.id, reply.body.error.code], [status, id, code], reply.text);
    expected.push(reply.body);
    pipes.send(message);
    await pipes.ask(request(`after ${expected.length}`, "ping"));
  }
  const errors = (await pipes.end()).filter((message) => message.error);
  assert.deepEqual(new Set(errors), new Set(expected));
});

test("half an emoji in a call costs only itself, on both transports", async (t) => {
  const home = await Home.serving(t);
  const call = (id, content) => toolCall(id, "remember", { content: `${content} ${"🌊".slice(0, 1)}` });
  const replies = [await new Pipes(home).ask(call(1, "Swam")), await home.owner.post("/mcp", call(2, "Sailed"))];
  assert.deepEqual(
    replies.map(({ id, result }) => [id, Boolean(result.isError)]),
    [
      [1, false],
      [2, false],
    ],
  );
  assert.deepEqual((await home.owner.found("swam sailed")).sort(), ["Sailed \uFFFD", "Swam \uFFFD"]);
});

test("stdio takes any line ends, refuses what is too long, and answers all that came before its end", async (t) => {
  const home = await Home.serving(t);
  const pipes = new Pipes(home);
  const huge = (id, bytes) => toolCall(id, "remember", { content: "x".repeat(bytes) });
  pipes.send("", `\ufeff${JSON.stringify(request(1, "ping"))}\r`, { jsonrpc: "2.0", id: 9, result: {} });
  assert.deepEqual((await pipes.replyTo(1)).result, {});
  pipes.send(huge(2, 3 << 20), huge(3, 17 << 20));
  pipes.child.stdin.write(Buffer.from([0x22, 0xb1, 0xb8, 0x22, 0x0a]));
  pipes.child.stdin.write(JSON.stringify(request(4, "ping")));
  assert.deepEqual(
    (await pipes.end()).map(({ id, error }) => `${id} ${error?.code}`),
    ["1 undefined", "2 -32600", "3 -32600", "undefined -32700", "4 undefined"],
  );
});

test("stateless requests on stdio need no opening, and are checked", async (t) => {
  const home = await Home.serving(t);
  const pipes = new Pipes(home);
  const { result } = await pipes.ask(request(1, "server/discover", metaOf(stateless)));
  assert.deepEqual([result.supportedVersions, result.resultType], [[stateless], "complete"]);
  const { error } = await pipes.ask(request(2, "tools/list", metaOf("2031-01-01")));
  assert.deepEqual([error.code, error.data], [-32022, { supported: [stateless], requested: "2031-01-01" }]);
  assert.equal((await pipes.ask(request(3, "ping", metaOf(stateless)))).error.code, -32601);
  const name = "search\r\nX-Memoor-Scope: user";
  assert.match((await pipes.ask(request(4, "tools/call", { name, ...metaOf(stateless) }))).error.message, /no tool/);
  assert.equal((await pipes.ask(initialize(5))).result.protocolVersion, "2025-11-25");
});

test("HTTP wants a token, offers no stream, and lets in the hosted chats' pages", async (t) => {
  const home = await Home.serving(t);
  const ping = request(1, "ping");
  const stranger = await new Api(home).send("POST", "/mcp", ping);
  assert.deepEqual([stranger.status, stranger.headers.get("www-authenticate").split(" ")[0]], [401, "Bearer"]);
  for (const method of ["GET", "DELETE"]) assert.equal((await home.owner.send(method, "/mcp")).status, 405);
  const statusWith = async (headers) => (await home.owner.send("POST", "/mcp", ping, headers)).status;
  assert.equal(await statusWith({ origin: "https://claude.ai" }), 200);
  assert.equal(await statusWith({ origin: "https://claude.ai.example.com" }), 403);
  assert.equal(await statusWith({ "mcp-protocol-version": "1999-01-01" }), 400);
  assert.equal(await statusWith({ "x-memoor-scope": "lantern" }), 400);
});

test("a write that is sent again with its key lands once", async (t) => {
  const home = await Home.serving(t);
  const call = toolCall(1, "remember", { content: "The kiln is free" });
  const send = async () => (await home.owner.post("/mcp", call, { "idempotency-key": "once" })).result;
  const first = await send();
  assert.match(first.content[0].text, /"outcome":"added"/);
  assert.deepEqual(await send(), first);
});

test("the official conformance scenarios", { concurrency: 2 }, async (t) => {
  // The suite cannot send a token. Its other scenarios call tools of its own, or features that are not declared here.
  const home = await Home.serving(t, { args: ["--trust-local"] });
  await home.owner.add("The kiln is free");
  const both = ["tools-list", "resources-list", "prompts-list", "dns-rebinding-protection"];
  const scenarios = {
    "2025-11-25": [...both, "server-initialize", "ping"],
    [stateless]: [
      ...both,
      "server-stateless",
      "caching",
      "http-header-validation",
      "sep-2164-resource-not-found",
      "server-sse-multiple-streams",
    ],
  };
  const needItsOwnTools = [
    "server-rejects-undeclared-capability",
    "missing-capability-http-400",
    "http-server-no-independent-requests-on-stream",
    "server-no-log-without-loglevel",
  ];
  const baseline = path.join(home.folder, "expected-failures.yml");
  fs.writeFileSync(
    baseline,
    JSON.stringify({ server: needItsOwnTools.map((id) => `server-stateless:sep-2575-${id}`) }),
  );

  const suite = path.resolve(import.meta.dirname, "../../node_modules/.bin/conformance");
  const run = async (revision, scenario) => {
    const args = ["server", "--url", `${home.url}/mcp`, "--spec-version", revision, "--scenario", scenario];
    if (scenario === "server-stateless") args.push("--expected-failures", baseline);
    const { stdout } = await promisify(execFile)(process.execPath, [suite, ...args], { cwd: home.folder }).catch(
      (error) => assert.fail(error.stdout + error.stderr),
    );
    assert.match(stdout, /Passed: [1-9]/);
  };
  await Promise.all(
    Object.entries(scenarios).flatMap(([revision, names]) =>
      names.map((scenario) => t.test(`${revision} ${scenario}`, () => run(revision, scenario))),
    ),
  );
});
