// The REST front end, on the real program. rights.test.js covers who may do what.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { text as readText } from "node:stream/consumers";
import { test } from "node:test";
import { promisify } from "node:util";
import { Validator } from "@seriousme/openapi-schema-validator";

import { bareRemote } from "./helpers/devices.js";
import { Api, Home, until } from "./helpers/home.js";
import { App } from "./helpers/oauth.js";
import { Contract, jsonLines } from "./helpers/openapi.js";
import { codeOf } from "./helpers/sign-in.js";

const bearer = (token) => ({ authorization: `Bearer ${token}` });
const at = (id) => `/v1/memory/${encodeURIComponent(id)}`;

/** Sends the headers that `fetch` keeps to itself, on the port or, with `socketPath`, on the private socket. */
async function raw(home, route, { body, ...options } = {}) {
  const request = http.request(home.url + route, { agent: false, ...options });
  request.end(body && JSON.stringify(body));
  const [reply] = await once(request, "response");
  const text = await readText(reply);
  return { status: reply.statusCode, headers: reply.headers, body: text && JSON.parse(text) };
}

function privateSocket(home) {
  const folder = path.join(home.folder, "state/run");
  const name = fs.readdirSync(folder).find((file) => file.endsWith(".sock"));
  return path.join(folder, name);
}

test("the OpenAPI document is valid, and every route keeps to it", async (t) => {
  const home = await Home.serving(t, { env: bareRemote(t).env });
  const document = await new Api(home).get("/openapi.json");
  const validator = new Validator();
  assert.deepEqual(await validator.validate(structuredClone(document)), { valid: true });
  assert.equal(validator.version, "3.1");

  const contract = new Contract(document);
  const owner = contract.binding(home.owner);
  const writer = contract.binding(await home.client("writer", "write"));
  const proposer = contract.binding(await home.client("proposer", "propose"));
  const evidence = { source: "kiln log", reason: "checked again" };

  await t.test("memories", async () => {
    await owner.add("The kiln log is the green binder.", { id: "kiln-log", domain: "sources" });
    const fields = { title: "Cone", tags: ["kiln"], aliases: ["窑"], importance: 0.8, source: "kiln-log" };
    const added = await owner.send("POST", "/v1/memory", { content: "Glaze fires at cone 6.", ttl: "30d", ...fields });
    assert.equal(added.status, 201);
    const { id, revision } = added.body;
    assert.equal(revision, home.git("rev-parse", "HEAD"));
    const memory = await owner.memory(id);
    assert.partialDeepStrictEqual(memory, { ...fields, client: "tester", source_record: { id: "kiln-log" } });

    await owner.call("PATCH", at(id), { new_value: "7", expected_revision: revision });
    const stale = await owner.refused("revision_conflict", "PATCH", at(id), {
      content: "x",
      expected_revision: revision,
    });
    assert.equal(stale.current.content, "Glaze fires at cone 7.");
    const change = { operation: "SUPERSEDE", domain: "notes", record_id: id, new_value: "8", ...evidence };
    await owner.post("/v1/transactions", { ...change, expected_revision: stale.current.revision });
    const waiting = await writer.post("/v1/proposals", {
      operation: "ADD",
      domain: "notes",
      content: "Oil",
      ...evidence,
    });
    await owner.post(`/v1/transactions/${waiting.transaction_id}/reject`);
    await writer.post("/v1/proposals", {
      operation: "ADD",
      domain: "notes",
      content: "Wax",
      ...evidence,
      dry_run: true,
    });
    const [hit] = (await owner.recall("glaze cone", { limit: 3, max_tokens: 500 })).memories;
    assert.ok(hit.content.endsWith("cone 8.") && hit.replaced && hit.score > 0);
    const pack = await owner.post("/v1/context", { query: "glaze cone", max_tokens: 500, instructions: true });
    assert.ok(pack.text.includes(hit.content));
    assert.equal((await owner.get("/v1/profile?scope=project:kiln")).scope, "project:kiln");
    const { versions } = await owner.get(`${at(id)}/history`);
    assert.deepEqual([versions[0].content, versions.at(-1).content], [hit.content, memory.content]);

    const preview = await owner.call("DELETE", `${at(id)}?dry_run=true`);
    assert.equal(preview.status, "preview");
    const archived = await owner.call("DELETE", `${at(id)}?reason=gone`);
    assert.equal((await owner.get("/v1/memory?status=archived&limit=5")).memories.length, 1);
    assert.equal((await owner.post(`/v1/transactions/${archived.transaction_id}/undo`)).outcome, "undone");
    assert.equal((await owner.memory(id)).status, "current");

    const memories = [{ content: "Clay comes on Mondays." }, { content: "釉料放在二楼。" }];
    assert.equal((await owner.post("/v1/memory/batch", { memories, dry_run: true })).status, "preview");
    assert.equal((await owner.add(memories[0].content, { dry_run: true })).status, "preview");
    const batch = await owner.post("/v1/memory/batch", { memories, on_similar: "keep" });
    assert.equal((await owner.memory(batch.results[1].id)).content, memories[1].content);
  });

  await t.test("proposals", async () => {
    const { id, revision } = await owner.add("Slip dries in 2 hours.");
    const addition = { operation: "ADD", domain: "notes", content: "Wax resist is flammable.", ...evidence };
    const proposals = [
      await proposer.add("Aprons hang by the door."),
      await proposer.post("/v1/memory/batch", { memories: [{ content: "Sponges are in the blue tub." }] }),
      await proposer.post("/v1/transactions", { id: "wax", transactions: [addition] }),
      await proposer.call("PATCH", at(id), { new_value: "3", expected_revision: revision }),
      await proposer.call("DELETE", at(id)),
    ];
    assert.equal((await proposer.memory(proposals[0].id)).pending, true);
    const { transactions } = await owner.get("/v1/transactions?status=pending");
    assert.equal(transactions.length, proposals.length);
    for (const [place, { transaction_id }] of proposals.entries()) {
      const [verb, status] = place % 2 ? ["approve", "applied"] : ["reject", "rejected"];
      await owner.post(`/v1/transactions/${transaction_id}/${verb}`, { reason: "read it" });
      assert.equal((await proposer.get(`/v1/transactions/${transaction_id}`)).status, status);
    }
    assert.equal((await owner.memory(id)).content, "Slip dries in 3 hours.");
  });

  await t.test("closed notes and repair", async () => {
    for (const header of ["---\nprivate: true\n---\n", ""]) {
      home.write("diary.md", `${header}A quiet day.\n`);
      await owner.post("/v1/reindex");
    }
    const closed = await owner.get("/v1/closed");
    assert.deepEqual(
      closed.places.map((place) => place.path),
      ["diary.md"],
    );
    assert.deepEqual(await owner.post("/v1/closed/open", { paths: ["diary.md"] }), closed);
    await owner.refused("invalid_request", "POST", "/v1/closed/open", { paths: [], dry_run: true });
    assert.equal((await owner.get("/v1/audit?limit=1")).entries[0].operation, "OPEN_PREVIEW");
    fs.rmSync(`${home.vault}/diary.md`);
    assert.equal((await owner.post("/v1/repair")).restored, 0);
  });

  await t.test("the starts of ids", async () => {
    const { id, transaction_id } = await owner.add("The wheel needs a new belt.");
    assert.deepEqual(await owner.get(`/v1/ids/memory/${id.slice(2, 9)}`), { id });
    assert.deepEqual(await owner.get(`/v1/ids/transaction/${transaction_id.slice(0, -2)}`), { id: transaction_id });
  });

  await t.test("conflicts and bulk work", async () => {
    const shared = { domain: "decisions", scope: "project:fair" };
    const first = await owner.add("The fair opens on 2031-03-04.", shared);
    const second = await owner.add("The fair opens on 2031-03-18.", shared);
    assert.partialDeepStrictEqual(second.related, [{ id: first.id, conflict: true }]);
    const [{ ids }] = (await owner.get("/v1/conflicts?limit=10")).conflicts;
    assert.deepEqual(ids.toSorted(), [first.id, second.id].sort());
    assert.equal((await owner.get("/v1/conflicts/count")).count, 1);
    assert.equal((await owner.recall("When does the fair open?")).conflicts.length, 1);
    for (const [route, body] of [
      ["/v1/conflicts/resolve", { ids, keep: second.id }],
      ["/v1/bulk/merge-scopes", { from: "project:fair", into: "project:market" }],
      ["/v1/bulk/archive", { scope: "project:market" }],
    ]) {
      // Decisions wait for approval, unless the owner makes them.
      assert.equal((await writer.post(route, body)).status, "pending");
      assert.equal((await owner.post(route, body)).status, "applied");
    }
    assert.deepEqual(await owner.found("When does the fair open?"), []);
  });

  await t.test("clients and upkeep", async () => {
    const limits = { user: "ann", domains: ["notes"], scopes: ["user"], default_scope: "user", privacy: "public" };
    const name = "笔记 app";
    const route = `/v1/clients/${encodeURIComponent(name)}`;
    const grant = await owner.post("/v1/clients", { name, expires: "30d", ...limits });
    assert.partialDeepStrictEqual(grant, { name, role: "propose", ...limits });
    assert.equal((await owner.call("PATCH", route, { role: "read", user: null })).user, null);
    assert.notEqual((await owner.post(`${route}/rotate`)).token, grant.token);
    assert.ok((await owner.call("DELETE", route)).revoked_at);
    assert.equal((await owner.get("/v1/clients")).clients.length, 4);
    assert.equal((await owner.get(`/v1/audit?target=${encodeURIComponent(name)}&limit=3`)).entries.length, 3);

    assert.equal((await owner.post("/v1/pause")).writes_paused, true);
    assert.equal((await owner.post("/v1/resume")).writes_paused, false);
    home.write("broken.md", Buffer.from([0xb1, 0xb8, 0xb7, 0xdd]));
    assert.equal((await owner.post("/v1/reindex")).problems[0].path, "broken.md");
    for (const read of ["status", "domains", "scopes", "export", "audit", "transactions"])
      await owner.get(`/v1/${read}`);
    for (const read of ["/healthz", "/metrics", "/openapi.json"]) await owner.get(read);
  });

  await t.test("the read log", async () => {
    const { id } = await owner.add("The ladder is in the shed.");
    await (await home.client("looker", "read")).memory(id);
    const [{ number }] = (await owner.get("/v1/reads?client=looker")).entries;
    assert.equal((await owner.get(`/v1/reads/${number}`)).memories[0].id, id);
    await owner.post("/v1/clients/looker/withheld", { id });
    assert.equal((await owner.get("/v1/clients/looker/withheld")).memories.length, 1);
    assert.equal((await owner.get(`/v1/memory/${id}/readers`)).readers.at(-1).withheld, true);
    assert.deepEqual(await owner.call("DELETE", `/v1/clients/looker/withheld?id=${id}`), { memories: [] });
    assert.match((await owner.get("/v1/setup?language=zh")).routing_note, /记忆/);
  });

  await t.test("import and export", async () => {
    const memories = [{ content: "Kiln shelves need a wash." }, { title: "No text" }];
    assert.equal((await proposer.post("/v1/import", { memories })).results[0].outcome, "pending");
    assert.equal((await owner.post("/v1/import", { memories })).results[1].outcome, "skipped");
    const { upload } = await owner.post("/v1/import/uploads", "[01/02/2026] - Ambiguous.\nTongs are by the sink.");
    await owner.post(`/v1/import/file?upload=${upload}&name=list.txt`, "");
    assert.match((await owner.send("GET", "/v1/export/markdown?domain=notes")).text, /Tongs/);
  });

  await t.test("purging", async () => {
    const { id } = await owner.add("The spare key is under the third pot.", { privacy: "sensitive" });
    assert.equal((await owner.post(`${at(id)}/purge`, { dry_run: true })).versions.length, 1);
    assert.deepEqual((await owner.post(`${at(id)}/purge`)).ids, [id]);
    assert.deepEqual((await owner.post("/v1/history/purge", { dry_run: true })).kept, []);
  });

  await t.test("tidying and the graph", async () => {
    for (const id of ["lost", "strayed"]) await owner.add(`See [[${id} page]].`, { id });
    assert.equal((await owner.get("/v1/memory/lost/graph?depth=2")).nodes.length, 1);
    assert.equal((await owner.post("/v1/links/resolve", { name: "Lost" })).memories[0].id, "lost");
    assert.equal((await owner.post("/v1/search", { query: "strayed" })).results[0].memory.id, "strayed");
    assert.equal((await owner.get("/v1/memory/lost/timeline")).changes[0].kind, "added");
    assert.ok((await owner.get("/v1/facets")).clients.includes("tester"));
    await owner.post("/v1/tidy", { draft: false });
    const [first, second] = (await owner.get("/v1/tidy?kind=broken_link")).findings;
    await owner.post(`/v1/tidy/${first.id}/apply`);
    await owner.post(`/v1/tidy/${second.id}/dismiss`);
    await owner.call("DELETE", `/v1/tidy/${second.id}/dismiss`);
  });

  await t.test("coding agents", async () => {
    const checkout = { "x-memoor-checkout": "folder=/code/kiln" };
    await owner.post("/v1/project", { scope: "project:pottery" }, checkout);
    assert.equal((await writer.call("GET", "/v1/project", undefined, checkout)).scope, "project:pottery");
    assert.equal((await owner.get("/v1/projects")).checkouts[0].folder, "/code/kiln");
    await writer.post("/v1/hooks/codex", { hook_event_name: "SessionStart", session_id: "a", cwd: "/" });
    const turns = [{ time: new Date().toISOString(), prompt: "Why did the glaze crawl?", reply: "It was too thick." }];
    assert.equal((await owner.post("/v1/sessions/import", { agent: "codex", session: "b", turns })).added, 1);
    const [{ id }] = (await owner.post("/v1/sessions/search", { query: "glaze" })).turns;
    assert.match((await owner.get(`/v1/sessions/turns/${id}`)).content, /too thick/);
    assert.equal((await owner.post("/v1/sessions/forget", { id })).deleted, 1);
    await owner.post("/v1/sessions/keeping", { keep: false });
    assert.equal((await owner.get("/v1/sessions/keeping")).keep, false);
  });

  await t.test("sync", async () => assert.equal((await owner.post("/v1/sync")).state, "synced"));

  await t.test("sign-ins", async () => {
    const code = codeOf((await owner.post("/v1/sign-in-links")).url);
    const { id } = await owner.post("/v1/sign-ins", { code, name: "phone" });
    assert.equal((await owner.get("/v1/sign-ins")).sign_ins[0].id, id);
    await owner.call("DELETE", `/v1/sign-ins/${id}`);
  });

  await t.test("consent", async () => {
    const app = await App.registered(home);
    const route = `/v1/authorizations/${await app.ask()}`;
    await owner.post(`${route}/approve`, { name: (await owner.get(route)).suggested_name, role: "add" });
    await owner.post(`/v1/authorizations/${await app.ask()}/deny`);
    assert.equal((await owner.get("/v1/connections")).connections[0].last_step, "denied");
  });

  assert.deepEqual([...contract.unseen], []);
});

test("the first two curl commands work with no token, in either language", async (t) => {
  const home = await Home.serving(t, { model: true, args: ["--trust-local"] });
  const curl = async (route, body) => {
    const sent = ["-X", "POST", home.url + route, "-H", "Content-Type: application/json", "-d", JSON.stringify(body)];
    return JSON.parse((await promisify(execFile)("curl", ["--noproxy", "*", ...sent])).stdout);
  };
  const others = ["周五下午不安排会议。", "The printer is on the second floor.", "咖啡只喝浅烘的。"];
  await home.owner.post("/v1/memory/batch", { memories: others.map((content) => ({ content })) });
  await home.owner.fresh();

  const where = { user_id: "local-user", scope: "project:website-refactor" };
  const content = "网站重构项目里，所有组件必须带类型注释，保留原有路由结构，不要引入新的状态管理库。";
  const receipt = await curl("/v1/memory", { ...where, content, source_client: "manual", importance: 0.9 });
  assert.partialDeepStrictEqual(receipt, { status: "applied", outcome: "added" });
  for (const query of ["这个项目做组件时有什么要求？", "What are the requirements for components in this project?"]) {
    for (const scope of [where.scope, undefined]) {
      const [top] = (await curl("/v1/remember", { ...where, scope, query })).memories;
      assert.partialDeepStrictEqual(top, { id: receipt.id, content, client: "local", source_client: "manual" });
      assert.ok(top.score > 0);
    }
  }
});

test("bad input is refused with its cause, and changes nothing", async (t) => {
  const home = await Home.serving(t);
  const { id, revision } = await home.owner.add("The sieve is 80 mesh.");
  const add = { operation: "ADD", domain: "notes", content: "x", source: "s", reason: "r" };
  const update = { ...add, operation: "UPDATE", record_id: id };
  const gbk = Buffer.concat([Buffer.from('{"content":"'), Buffer.from([0xb1, 0xb8]), Buffer.from('"}')]);
  const many = { memories: Array(1001).fill({ content: "x" }) };
  const cases = [
    ["POST /v1/memory", '{"content":', 400, "invalid_request", /JSON/],
    ["POST /v1/memory", "content=hello", 400, "invalid_request", /JSON/],
    ["POST /v1/memory", gbk, 400, "invalid_request", /UTF-8/],
    ["POST /v1/memory", "[".repeat(100_000), 413, "too_large", /nests deeper/],
    ["POST /v1/memory", "", 400, "invalid_request", /`content`/],
    ["POST /v1/memory", [], 400, "invalid_request", /object/],
    ["POST /v1/memory", { contnet: "x" }, 400, "invalid_request", /mean `content`/],
    ["POST /v1/memory", { content: "x", importance: 2 }, 400, "invalid_request", /0 to 1/],
    ["POST /v1/memory", { content: "x".repeat(300_000) }, 413, "too_large", /limit/],
    ["POST /v1/memory", "x".repeat(3_000_000), 413, "too_large", /2097152 bytes/],
    ["POST /v1/memory", { content: "card 4111 1111 1111 1111" }, 422, "secret_detected", /pointer/],
    ["POST /v1/memory?dry_run=", { content: "x" }, 400, "invalid_request", /`dry_run`/],
    ["POST /v1/memory?content=y", { content: "x" }, 400, "invalid_request", /once/],
    ["POST /v1/memory/batch", many, 413, "too_large", /1000/],
    ["POST /v1/memory/batch", { memories: [{ content: "x" }, {}] }, 400, "invalid_request", /Item 2/],
    ["POST /v1/remember", {}, 400, "invalid_request", /`query`/],
    ["POST /v1/remember", { query: "x", limt: 3 }, 400, "invalid_request", /mean `limit`/],
    ["POST /v1/transactions", { ...add, operation: "DROP" }, 422, "unknown_operation", /SUPERSEDE/],
    ["POST /v1/transactions", { ...add, target: "../out.md" }, 422, "path_outside_vault", /out\.md/],
    ["POST /v1/transactions", { ...add, source: "" }, 422, "source_required", /`source`/],
    ["POST /v1/transactions", update, 422, "revision_required", /`expected_revision`/],
    ["POST /v1/transactions/none/approve", {}, 404, "not_found", /transaction/],
    ["POST /v1/bulk/archive", {}, 400, "invalid_request", /scope/],
    ["POST /v1/bulk/archive", { scop: "global" }, 400, "invalid_request", /mean `scope`/],
    ["POST /v1/bulk/archive?scope=", { domain: "notes" }, 400, "invalid_request", /scope/],
    ["POST /v1/clients", { name: "x", role: "admin" }, 400, "invalid_request", /propose/],
    ["POST /v1/pause", { for: "1h" }, 400, "invalid_request", /no fields/],
    ["GET /v1/memory?limit=many", undefined, 400, "invalid_request", /`limit`/],
    ["GET /v1/memory?cursor=what", undefined, 400, "invalid_request", /`cursor`/],
    ["GET /v1/export?limit=5", undefined, 400, "invalid_request", /limit/],
    ["GET /v1/export?status=gone", undefined, 400, "invalid_request", /`status`/],
    ["GET /v1/memory/100%", undefined, 400, "invalid_request", /%25/],
    ["GET /v1/memory/%B1%B8", undefined, 400, "invalid_request", /UTF-8/],
    ["GET /v1/memory/..%2Fconfig.toml", undefined, 404, "not_found", /config/],
    ["GET /v1/statsu", undefined, 404, "not_found", /mean `\/v1\/status`/],
    ["PUT /v1/memory", {}, 405, "method_not_allowed", /GET, HEAD, POST/],
  ];
  for (const [request, body, status, code, cause] of cases) {
    await t.test(`${request}: ${cause}`, async () => {
      const error = await home.owner.refused(code, ...request.split(" "), body);
      assert.equal(error.status, status);
      assert.match(`${error.message} ${error.hint}`, cause);
    });
  }
  assert.equal(home.git("rev-parse", "HEAD"), revision);
  home.assertClean();
});

test("requests may come as people and programs really send them", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const form = { "content-type": "application/x-www-form-urlencoded", authorization: `bearer  ${owner.token}` };
  const saved = await owner.post("/v1/memory/", '\uFEFF{\r\n"content": "Saved with a BOM."\r\n}\r\n', form);
  assert.equal((await owner.get("/v1/memory?scope=&cursor=")).memories[0].id, saved.id);
  assert.equal((await owner.post("/v1/memory?dry_run", { content: "Only looking." })).status, "preview");
  const head = await raw(home, "/v1/status", { method: "HEAD", headers: bearer(owner.token) });
  assert.partialDeepStrictEqual(head, { status: 200, body: "", headers: { "cache-control": "no-store" } });

  await home.commit({ "工作/C++ 100% #1?.md": "Built with one flag.\n", "plain/note.md": "Kept by hand.\n" });
  const { memories } = await owner.get("/v1/memory");
  assert.equal(memories.length, 3);
  for (const { id, content } of memories) {
    assert.equal((await owner.memory(id)).content, content);
    assert.equal((await owner.get(`${at(id)}/history`)).versions[0].content, content);
  }
  // Some proxies decode a slash before they pass it on.
  const plain = memories.find((memory) => memory.path === "plain/note.md");
  assert.equal((await owner.get(`/v1/memory/${plain.id}`)).content, "Kept by hand.");

  const send = (content) => owner.send("POST", "/v1/memory", { content }, { "idempotency-key": "once" });
  const [first, again] = [await send("Sent twice."), await send("Sent twice.")];
  assert.deepEqual([again.status, again.body], [first.status, first.body]);
  assert.equal((await send("Something else.")).body.error.code, "idempotency_conflict");
});

test("pages and the export give every record once", async (t) => {
  const { owner } = await Home.serving(t);
  assert.equal((await owner.send("GET", "/v1/export")).text, "");
  const memories = Array.from({ length: 520 }, (_, n) => ({ content: `第 ${n} 号\n"shelf" 🌊`, on_similar: "keep" }));
  const ids = (await owner.post("/v1/memory/batch", { memories })).results.map(({ id }) => id);
  await owner.call("DELETE", at(ids[0]));

  const listed = [];
  for (let cursor = ""; cursor !== null;) {
    const page = await owner.get(`/v1/memory?limit=200&cursor=${encodeURIComponent(cursor)}`);
    listed.push(...page.memories.map(({ id }) => id));
    cursor = page.next_cursor;
  }
  assert.deepEqual(listed.sort(), ids.slice(1).sort());
  const exported = async (query) => jsonLines((await owner.send("GET", `/v1/export${query}`)).text);
  const contents = (list) => list.map(({ content }) => content).sort();
  assert.deepEqual(contents(await exported("")), contents(memories));
  assert.deepEqual(contents(await exported("?status=archived")), [memories[0].content]);
});

test("only our own hosts and origins are served", async (t) => {
  const home = await Home.serving(t, { args: ["--public-url", "https://memory.example.com/"] });
  const ask = (headers, method) => raw(home, "/v1/status", { method, headers });
  for (const [headers, status] of [
    [{ host: "localhost:8001" }, 200],
    [{ host: "[::1]" }, 200],
    [{ host: "Memory.Example.com", origin: "https://memory.example.com", "x-forwarded-proto": "https" }, 200],
    [{ origin: "http://localhost:5173" }, 200],
    [{ host: "other.example.com" }, 403],
    [{ host: "127.0.0.1.example.com" }, 403],
    [{ host: "other.example.com@localhost" }, 403],
    [{ origin: "https://other.example.com" }, 403],
    [{ origin: "http://memory.example.com" }, 403],
    [{ origin: "null" }, 403],
    [{ authorization: [`Bearer ${home.owner.token}`, "Bearer other"] }, 400],
  ]) {
    const reply = await ask({ ...bearer(home.owner.token), ...headers });
    assert.equal(reply.status, status, JSON.stringify(headers));
    assert.equal(reply.headers["access-control-allow-origin"], status === 200 ? headers.origin : undefined);
  }
  const preflight = (origin) => ask({ origin, "access-control-request-method": "GET" }, "OPTIONS");
  assert.equal((await preflight("http://localhost:5173")).status, 204);
  assert.equal((await preflight("https://other.example.com")).status, 403);
  assert.partialDeepStrictEqual(await ask(bearer("sk-placeholder")), {
    status: 401,
    headers: { "www-authenticate": 'Bearer realm="memoor"' },
  });
  assert.equal((await home.owner.get("/openapi.json")).servers[0].url, "https://memory.example.com");
});

test("--trust-local covers direct callers with no token of ours, and nobody else", async (t) => {
  const home = await Home.serving(t, { args: ["--trust-local"] });
  assert.match(home.log, /cannot be detected/);
  const reader = await home.client("reader", "read");
  for (const [headers, status] of [
    [{}, 200],
    [bearer("sk-placeholder"), 200],
    [{ origin: home.url, "sec-fetch-site": "same-origin" }, 200],
    [bearer(reader.token), 403],
    [bearer("mmr_wrong"), 401],
    [{ authorization: reader.token }, 401],
    [{ "x-api-key": reader.token }, 401],
    [{ forwarded: "for=192.0.2.1" }, 401],
    [{ "X-Forwarded-For": "192.0.2.1", ...bearer("sk-placeholder") }, 401],
    [{ via: "1.1 proxy" }, 401],
    [{ origin: "http://localhost:5173" }, 401],
    [{ "sec-fetch-site": "cross-site" }, 401],
    [{ origin: "https://other.example.com" }, 403],
    [{ host: "other.example.com" }, 403],
  ]) {
    const reply = await raw(home, "/v1/memory", { method: "POST", headers, body: { content: "x", dry_run: true } });
    assert.equal(reply.status, status, JSON.stringify(headers));
  }
  for (const exposure of ["--host=0.0.0.0", "--public-url=https://memory.example.com"]) {
    const { code, stderr } = await home.run(["serve", "--port", "0", "--trust-local", exposure]);
    assert.notEqual(code, 0);
    assert.match(stderr, /--trust-local cannot be combined/);
  }
});

test("the private socket is the owner's, unless the caller asks for less", async (t) => {
  const home = await Home.serving(t);
  const socketPath = privateSocket(home);
  assert.equal(fs.statSync(socketPath).mode & 0o777, 0o600);
  const reader = await home.client("reader", "read");
  const local = { "x-memoor-local": "client" };
  const callers = [{}, local, bearer(reader.token), bearer("sk-placeholder"), { via: "1.1 proxy" }];
  const replies = await Promise.all(callers.map((headers) => raw(home, "/v1/clients", { socketPath, headers })));
  assert.equal(replies.map(({ status }) => status).join(), "200,403,403,401,401");
  const saved = await raw(home, "/v1/memory", { socketPath, method: "POST", headers: local, body: { content: "Hi." } });
  assert.equal((await home.owner.memory(saved.body.id)).client, "local");
  assert.equal((await raw(home, "/v1/status", { headers: local })).status, 401);
});

test("a server that a command started leaves when its owner asks on the private socket", async (t) => {
  const home = new Home(t);
  await home.ok("status");
  home.url = "http://localhost";
  const request = { method: "POST", socketPath: privateSocket(home) };
  const asClient = { ...request, headers: { "x-memoor-local": "client", "content-type": "application/json" } };
  assert.equal((await raw(home, "/local/follow", { ...asClient, body: { file: home.folder } })).status, 403);
  assert.equal((await raw(home, "/local/yield", asClient)).status, 403);
  assert.equal((await raw(home, "/local/yield", request)).status, 200);
  await until(() => !fs.existsSync(request.socketPath));
  await home.start();
  for (const route of ["/local/yield", "/local/follow"]) await home.owner.refused("not_found", "POST", route);
});

test("a token that is revoked during an upload saves nothing", async (t) => {
  const home = await Home.serving(t);
  const writer = await home.client("writer", "write");
  const headers = { ...bearer(writer.token), expect: "100-continue" };
  const upload = http.request(`${home.url}/v1/memory`, { method: "POST", headers, agent: false });
  await once(upload, "continue");
  await home.owner.call("DELETE", "/v1/clients/writer");
  const [reply] = await once(upload.end('{"content": "Too late."}'), "response");
  assert.equal(reply.resume().statusCode, 401);
  assert.equal((await home.owner.get("/v1/status")).records, 0);
});

test("health names a lasting Git lock, and neither it, the metrics nor the log holds anything private", async (t) => {
  const home = await Home.serving(t);
  const { id } = await home.owner.add("Heron is the spare kiln.");
  await home.owner.recall("heron");
  await home.owner.memory(id);
  await home.owner.refused("not_found", "GET", "/heron");
  const metrics = (await home.owner.send("GET", "/metrics")).text;
  assert.match(metrics, /^memoor_records 1$/m);
  assert.match(metrics, /^memoor_http_requests_total\{method="GET",route="\/v1\/memory\/\{id\}",status="200"\} 1$/m);

  const health = () => new Api(home).get("/healthz");
  assert.equal((await health()).status, "ok");
  home.write(".git/index.lock", "");
  await home.owner.refused("unavailable", "POST", "/v1/memory", { content: "Heron needs a new lid." });
  const held = await health();
  assert.equal(held.status, "degraded");
  assert.match(held.cause, /\.git\/index\.lock/);
  fs.rmSync(path.join(home.vault, ".git/index.lock"));
  await until(async () => (await health()).status === "ok");
  assert.doesNotMatch(metrics + JSON.stringify(held) + home.log, /heron|mmr_/i);
});
