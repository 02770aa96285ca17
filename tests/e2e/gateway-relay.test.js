// What passes through the gateway, in both directions, and to which upstream.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { test } from "node:test";

import { Api, Home, long, pace, until } from "./helpers/home.js";
import { needsProc } from "./helpers/program.js";
import { anthropic, Chat, eventStream, gateway, MockUpstream, openai, user } from "./helpers/upstream.js";

const request = { model: "mock", messages: [user("Hello")] };

/** Opens a streamed chat, and gives the raw reply. */
async function open({ home, token }) {
  const headers = { authorization: `Bearer ${token}` };
  const sent = http.request(`${home.url}/v1/chat/completions`, { method: "POST", headers, agent: false });
  return (await once(sent.end(JSON.stringify({ ...request, stream: true })), "response"))[0];
}

async function servingWith(t, config, options) {
  const home = new Home(t, options);
  fs.writeFileSync(path.join(home.folder, "config.toml"), config);
  return home.start(["--gateway"]);
}

test("each event is forwarded whole as soon as it is complete", async (t) => {
  const { upstream, owner } = await gateway(t);
  const events = [
    'data: {"choices":[{"delta":{"content":"灯塔🌊"}}]}\r\n\r\n',
    ": still thinking\r\n",
    'data: {"choices":[],"usage":{"total_tokens":3}}\r\n\r\n',
    "data: [DONE]\r\n\r\n",
  ];
  const received = [];
  upstream.answer = async (_, response) => {
    response.writeHead(200, eventStream);
    for (const [at, event] of events.entries()) {
      for (const byte of Buffer.from(event)) {
        response.write(Buffer.of(byte));
        await pace(1);
      }
      await until(() => received.length > at);
    }
    response.end();
  };
  const reply = await open(owner);
  await once(
    reply.on("data", (piece) => received.push(piece.toString())),
    "end",
  );
  assert.deepEqual(received, events);
});

test("interleaved tool calls pass unchanged", async (t) => {
  const { upstream, owner } = await gateway(t);
  const start = (index) => ({ index, id: `call-${index}`, type: "function", function: { name: "f", arguments: "" } });
  const piece = (index, text) => ({ index, function: { arguments: text } });
  const calls = [start(0), start(1), piece(1, '{"b":'), piece(0, '{"a":'), piece(0, "1}"), piece(1, '"窑"}')];
  const choices = calls.map((call) => ({ index: 0, delta: { role: "assistant", tool_calls: [call] } }));
  choices.push({ index: 0, delta: {}, finish_reason: "tool_calls" });
  const events = choices.map((choice) => `data: ${JSON.stringify({ id: "a", choices: [choice] })}\n\n`);
  upstream.answer = (_, response) => response.writeHead(200, eventStream).end(`${events.join("")}data: [DONE]`);
  const [choice] = (await openai(owner).chat.completions.stream(request).finalChatCompletion()).choices;
  assert.equal(choice.finish_reason, "tool_calls");
  assert.deepEqual(
    choice.message.tool_calls.map((call) => `${call.id} ${call.function.arguments}`),
    ['call-0 {"a":1}', 'call-1 {"b":"窑"}'],
  );
  assert.equal((await owner.send("POST", "/v1/chat/completions", request)).text, `${events.join("")}data: [DONE]`);
});

test("the upstream closes when the client leaves, with no retry and no thread left", needsProc, async (t) => {
  const { home, upstream, owner } = await gateway(t);
  const threads = () => fs.readdirSync(`/proc/${home.server.pid}/task`).length;
  const before = threads();
  const rounds = long ? 1000 : 100;
  let closed = 0;
  upstream.answer = ({ body }, response) => {
    response.on("close", () => ++closed);
    if (body.stream) response.writeHead(200, eventStream).write("data: {}\n\n");
  };
  for (let round = 0; round < rounds; ++round) {
    const reply = await open(owner);
    await once(reply, "data");
    reply.destroy();
  }
  const leave = new AbortController();
  const waiting = openai(owner).chat.completions.create(request, { signal: leave.signal });
  await until(() => upstream.requests.length > rounds);
  leave.abort();
  await assert.rejects(waiting);
  await until(() => closed === rounds + 1);
  assert.equal(upstream.requests.length, rounds + 1);
  await until(() => threads() <= before + (long ? 0 : 10));
});

test("a broken upstream is not dressed up as a clean finish", async (t) => {
  const { upstream, owner } = await gateway(t);
  upstream.answer = ({ body }, response) => {
    response.writeHead(200, body.stream ? eventStream : { "content-type": "application/json" });
    response.write(body.stream ? 'data: {"choices":[]}\n\ndata: {"cho' : '{"cho', () => response.destroy());
  };
  const { completions } = openai(owner).chat;
  const chunks = [];
  await assert.rejects(async () => {
    for await (const chunk of await completions.create({ ...request, stream: true })) chunks.push(chunk);
  }, /terminated/);
  await assert.rejects(completions.create(request), { status: 502, code: "upstream_failed" });
  upstream.stop();
  await assert.rejects(completions.create(request), { status: 502, message: /127\.0\.0\.1.*refused/ });
});

test("statuses, error bodies and their headers pass unchanged, but a redirect does not", async (t) => {
  const { upstream, owner } = await gateway(t);
  const body = '{ "error": {"message": "Slow down", "n": 1.10} }';
  const headers = { "retry-after": "7", "x-request-id": "r1", "x-ratelimit-limit-tokens": "9", "set-cookie": "a=b" };
  for (const status of [400, 401, 429, 500, 529]) {
    upstream.answer = (_, response) => response.writeHead(status, headers).end(body);
    const reply = await owner.send("POST", "/v1/messages", { ...request, stream: true });
    assert.deepEqual([reply.status, reply.text], [status, body]);
    assert.deepEqual(
      Object.keys(headers).map((name) => reply.headers.get(name)),
      ["7", "r1", "9", null],
    );
  }
  upstream.answer = (_, response) => response.writeHead(307, { location: `${upstream.url}/moved` }).end();
  await owner.refused("upstream_failed", "POST", "/v1/messages", request);
  assert.equal(upstream.requests.length, 6);
});

test("the Memoor token is never forwarded, and the upstream's key takes its place", async (t) => {
  const { home, upstream, owner } = await gateway(t);
  const defaultHeaders = { cookie: "a=b", "x-own": owner.token, "x-memoor-scope": "user", "x-title": "My app" };
  await openai(owner, {
    defaultHeaders,
    organization: "org",
    defaultQuery: { key: owner.token },
  }).chat.completions.create(request);
  const { headers, url } = upstream.last;
  assert.deepEqual(
    [url, headers.authorization, headers["openai-organization"], headers["x-title"], headers.host],
    ["/v1/chat/completions", "Bearer upstream-key", "org", "My app", new URL(upstream.url).host],
  );
  await anthropic(owner, {
    defaultHeaders: { authorization: `Bearer ${owner.token}`, "anthropic-version": "2023-06-01" },
    defaultQuery: { beta: "true" },
  }).beta.messages.create({
    ...request,
    max_tokens: 9,
    betas: ["b"],
  });
  assert.deepEqual(
    [
      upstream.last.url,
      ...["x-api-key", "anthropic-version", "anthropic-beta"].map((name) => upstream.last.headers[name]),
    ],
    ["/v1/messages?beta=true", "upstream-key", "2023-06-01", "b"],
  );
  assert.doesNotMatch(JSON.stringify(upstream.requests), /mmr_|cookie|x-memoor/);

  const stranger = new Api(home, "sk-1");
  await assert.rejects(openai(stranger).chat.completions.create(request), { status: 401, message: /Memoor: / });
  const error = await anthropic(stranger)
    .messages.create({ ...request, max_tokens: 9 })
    .catch((thrown) => thrown);
  assert.deepEqual([error.status, error.error.type, error.error.error.type], [401, "error", "authentication_error"]);
  assert.equal(upstream.requests.length, 2);
});

for (const ending of ["", "/v1/"]) {
  test(`the other model routes pass through to a base that ends in "${ending}"`, async (t) => {
    const upstream = await MockUpstream.start(t);
    const { owner } = await Home.serving(t, {
      args: ["--gateway"],
      env: { MEMOOR_BACKEND_BASE: upstream.url + ending },
    });
    await owner.add("The kiln fires at 1240 degrees.", { kind: "preference", pinned: true });
    assert.deepEqual((await openai(owner).models.list()).data, [{ id: "mock" }]);
    assert.equal(upstream.last.headers.authorization, undefined);
    const body = '{"model": "mock", "prompt": "kiln", "input": "kiln"}';
    for (const route of ["/v1/completions", "/v1/embeddings", "/v1/responses/resp_1/cancel"]) {
      const reply = await owner.send("POST", route, body);
      assert.deepEqual(
        [reply.body, reply.headers.get("x-memoor-status"), upstream.last.text],
        [{ route }, "off", body],
      );
    }
    for (const route of ["/v1/v1/chat/completions", "/s/user/chat/completions/"]) {
      await owner.post(route, request);
      assert.deepEqual([upstream.last.url, upstream.last.text.includes("1240")], ["/v1/chat/completions", true]);
    }
  });
}

test("bad requests are refused with their cause, and reach no upstream", async (t) => {
  const { upstream, owner } = await gateway(t);
  const refused = async (...call) => (await owner.refused(...call)).message;
  assert.match(await refused("invalid_request", "POST", "/v1/messages", '{"model": "a",}'), /byte 15/);
  assert.match(await refused("too_large", "POST", "/v1/messages", `{"a":${"[".repeat(9999)}`), /500 levels/);
  for (const call of ["GET /v1/files", "DELETE /v1/models/tuned", "GET /v1/models/a%2F..%2F..%2Ffiles"]) {
    assert.match(await refused("not_found", ...call.split(" ")), /no route/);
  }
  assert.deepEqual(upstream.requests, []);
  for (const odd of [{}, { messages: "hi" }, { messages: [1, null, { role: "user" }, user([2]), user([])] }]) {
    await owner.post("/v1/chat/completions", odd);
    assert.deepEqual(upstream.last.body, odd);
  }
});

test("the model chooses the upstream, and each has its own ceiling", async (t) => {
  const hosted = await MockUpstream.start(t, { models: ["gpt", "qwen-cloud"] });
  const local = await MockUpstream.start(t, { models: ["qwen3", "other"] });
  const config = `
    [upstreams.hosted]
    base = "${hosted.url}"
    models = ["gpt", "qwen-cloud"]
    [upstreams.local]
    base = "${local.url}"
    models = ["qwen*"]
    privacy = "no-upload"`;
  const home = await servingWith(t, config, { env: { MEMOOR_UPSTREAMS_HOSTED_KEY: "hosted-key" } });
  const { owner } = home;
  for (const privacy of ["internal", "sensitive", "no-upload"]) await owner.add(`kiln: LEVEL-${privacy}`, { privacy });
  await owner.add("LEVEL-pinned", { privacy: "sensitive", kind: "preference", pinned: true });
  const levels = async (chat) => (await chat.say("kiln")).text.match(/(?<=LEVEL-)[\w-]+/g).sort();

  const chat = new Chat(owner, local, { model: "qwen3" });
  assert.deepEqual(await levels(chat), ["internal", "no-upload", "pinned", "sensitive"]);
  assert.deepEqual(await levels(Object.assign(chat, { model: "qwen-cloud", upstream: hosted })), ["internal"]);
  assert.deepEqual(await levels(new Chat(await home.client("app", "read"), local, { model: "qwen3" })), ["internal"]);
  assert.deepEqual(
    [hosted.last.headers.authorization, local.last.headers.authorization],
    ["Bearer hosted-key", undefined],
  );

  await openai(owner).audio.transcriptions.create({ model: "qwen-asr", file: new File([Buffer.of(255)], "a.wav") });
  assert.equal(local.last.url, "/v1/audio/transcriptions");
  await assert.rejects(new Chat(owner, local, { model: "qwn" }).say("Hello"), { status: 404, message: /qwen\*/ });
  const listed = async (client) => (await client.models.list()).data.map(({ id }) => id);
  assert.deepEqual(await listed(anthropic(owner)), ["gpt", "qwen-cloud", "qwen3"]);
  hosted.answer = ({ url }, response) => {
    const [id, has_more] = url.includes("after_id=gpt") ? ["qwen-cloud", false] : ["gpt", true];
    response.end(JSON.stringify({ data: [{ id }], has_more, last_id: id }));
  };
  assert.deepEqual(await listed(anthropic(owner)), ["gpt", "qwen-cloud", "qwen3"]);
  hosted.stop();
  assert.deepEqual(await listed(openai(owner)), ["qwen3"]);
});

test("an HTTPS upstream must have a trusted certificate", async (t) => {
  const home = new Home(t);
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => path.join(home.folder, name));
  const options = "req -x509 -newkey ed25519 -nodes -subj /CN=mock -addext subjectAltName=IP:127.0.0.1".split(" ");
  execFileSync("openssl", [...options, "-keyout", key, "-out", cert], { stdio: "pipe" });
  const upstream = await MockUpstream.start(t, { tls: { key: fs.readFileSync(key), cert: fs.readFileSync(cert) } });
  Object.assign(home.env, upstream.env);
  await home.start(["--gateway"]);
  await assert.rejects(new Chat(home.owner, upstream).say("Hello"), { status: 502, message: /certificate/ });
  home.env.SSL_CERT_FILE = cert;
  await home.restart(["--gateway"]);
  assert.deepEqual((await new Chat(home.owner, upstream).say("Hello")).body, request);
});

test("a gateway that is incomplete or unsafe does not start, and none runs unasked", async (t) => {
  const home = new Home(t);
  for (const [env, cause] of [
    [{}, /MEMOOR_BACKEND_BASE/],
    [{ MEMOOR_BACKEND_KEY: "key" }, /\[backend\] needs a `base`/],
    [{ MEMOOR_BACKEND_BASE: "https://example.invalid", MEMOOR_BACKEND_PRIVACY: "no-upload" }, /not on this machine/],
  ]) {
    const { code, stderr } = await home.run(["serve", "--port", "0", "--gateway"], { env });
    assert.notEqual(code, 0);
    assert.match(stderr, cause);
  }
  Object.assign(home.env, (await MockUpstream.start(t)).env);
  await (await home.start()).owner.refused("not_found", "POST", "/v1/chat/completions", request);
});
