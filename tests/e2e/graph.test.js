import assert from "node:assert/strict";
import { test } from "node:test";

import { Agent, unfenced } from "./helpers/mcp.js";
import { Contract } from "./helpers/openapi.js";
import { blocksIn, Chat, gateway } from "./helpers/upstream.js";

const edgesOf = ({ edges }) =>
  edges.map(({ from, relation, to, changed }) => `${from} ${relation} ${to}${changed ? " changed" : ""}`).sort();
const reasonsOf = ({ memories: [{ reasons }] }) => reasons.map(({ id, reason_for }) => `${reason_for} ${id}`);

test("the graph", async (t) => {
  const { home, upstream } = await gateway(t);
  const owner = new Contract(await home.owner.get("/openapi.json")).binding(home.owner);
  const reader = await home.client("reader", "read", { user: "local-user" });
  const decision = "We chose SQLite for storage.";
  const depends_on = ["offline", "salary", "bobs", "elsewhere", "missing"];
  await owner.post("/v1/memory/batch", {
    on_similar: "keep",
    memories: [
      { id: "survey", domain: "sources", content: "Field interviews, in the blue folder.", recorded_at: "2020-01-01" },
      {
        id: "offline",
        content: "Rangers are offline for 3 days at a time.",
        source: "survey",
        recorded_at: "2020-01-01",
      },
      { id: "bobs", content: "Bob dislikes servers.", user_id: "bob" },
      { id: "elsewhere", content: "The tablets are old.", scope: "project:tablets" },
      { id: "choice", content: decision, scope: "project:app", depends_on, recorded_at: "2020-02-01" },
      { id: "howto", title: "Backup guide", content: "Copy one file, as [[Choice|decided]].", depends_on: ["loop"] },
      { id: "loop", content: "See [[backup guide]].", depends_on: ["howto"] },
    ],
  });
  await owner.add("The admin earns little.", { id: "salary", privacy: "sensitive" });
  await owner.add("A private remark on [[choice]].", { id: "remark", privacy: "sensitive", depends_on: ["choice"] });
  const graph = (api, id, query = "") => api.get(`/v1/memory/${id}/graph${query}`);
  const ask = (api, fields) => api.recall("SQLite storage", { scope: "project:app", reasons: true, ...fields });

  await t.test("has every kind of tie, in both directions, and only what the caller may see", async () => {
    const seen = ["choice depends_on elsewhere", "choice depends_on offline", "howto link choice"];
    const hidden = [
      "choice depends_on bobs",
      "choice depends_on salary",
      "remark depends_on choice",
      "remark link choice",
    ];
    assert.deepEqual(edgesOf(await graph(owner, "choice")), [...seen, ...hidden].sort());
    const own = await graph(reader, "choice", "?limit=3");
    assert.deepEqual([edgesOf(own), own.truncated], [seen, false]);
    assert.partialDeepStrictEqual(await graph(owner, "choice", "?limit=3"), {
      truncated: true,
      nodes: [{ id: "choice" }],
    });
    assert.deepEqual(
      edgesOf(await graph(reader, "choice", "?depth=3")),
      [...seen, "howto depends_on loop", "loop depends_on howto", "loop link howto", "offline source survey"].sort(),
    );
    await reader.refused("not_found", "GET", "/v1/memory/salary/graph");
    await reader.refused("invalid_request", "GET", "/v1/memory/choice/graph?depth=4");
  });

  await t.test("recall brings reasons on request, within its filters and its budget", async () => {
    assert.equal((await ask(owner, { reasons: false })).memories[0].reasons, undefined);
    assert.deepEqual(reasonsOf(await ask(owner)), ["choice offline", "choice salary", "offline survey"]);
    for (const recall of [await ask(reader), await ask(owner, { privacy: "internal" })]) {
      assert.deepEqual(reasonsOf(recall), ["choice offline", "offline survey"]);
    }
    assert.ok(reasonsOf(await ask(reader, { cross_scope: true })).includes("choice elsewhere"));
    assert.deepEqual(reasonsOf(await ask(reader, { max_tokens: 20 })), ["choice offline"]);
    assert.deepEqual(reasonsOf(await ask(reader, { max_tokens: 8 })), []);
    const circle = await reader.recall("copy one file", { reasons: true, limit: 1 });
    assert.deepEqual(reasonsOf(circle), ["howto loop"]);
    assert.match(await home.ok("search", "SQLite", "--reasons"), /rests on offline\n +Rangers/);
  });

  await t.test("superseding a fact flags what rested on it, until that is looked at", async () => {
    const patch = async (id, fields) =>
      owner.call("PATCH", `/v1/memory/${id}`, { expected_revision: (await owner.memory(id)).revision, ...fields });
    await patch("offline", { tags: ["field"] });
    assert.ok(edgesOf(await graph(reader, "offline")).includes("choice depends_on offline"));
    const { revision: expected_revision } = await owner.memory("offline");
    const change = { operation: "SUPERSEDE", record_id: "offline", domain: "notes", source: "survey", reason: "masts" };
    await owner.post("/v1/transactions", { ...change, expected_revision, content: "Rangers are always online." });
    assert.deepEqual(edgesOf(await graph(reader, "offline")), [
      "choice depends_on offline changed",
      "offline source survey",
      "offline supersedes offline-2020-01-01",
    ]);
    const first = async (fields) => (await ask(reader, fields)).memories[0].reasons[0];
    assert.partialDeepStrictEqual(await first(), { content: "Rangers are always online.", changed: true });
    assert.partialDeepStrictEqual(await first({ as_of: "2020-06-01" }), { id: "offline-2020-01-01", changed: false });

    const agent = await Agent.connect(home, { over: "http", token: reader.token });
    const call = async (name, args) => (await agent.sdk.callTool({ name, arguments: args })).structuredContent;
    const [fetched, searched] = [await call("fetch", { id: "choice" }), await call("search", { query: "SQLite" })];
    assert.deepEqual(
      fetched.metadata.links.map(({ relation, id, changed }) => [relation, id, changed]),
      [
        ["depends_on", "offline", true],
        ["depends_on", "elsewhere", undefined],
        ["linked_from", "howto", undefined],
      ],
    );
    assert.equal(unfenced(searched.results[0].reasons[0].text), "Rangers are always online.");
    for (const result of [fetched, searched]) assert.match(result.next, /has changed since/);
    await agent.sdk.close();

    await patch("choice", { updated_at: new Date().toISOString() });
    assert.equal((await first()).changed, false);
  });

  await t.test("the gateway and context packs give a hit's reasons after it", async () => {
    await home.ok("profile", "remove", "offline");
    const { body } = await new Chat(reader, upstream).say("Why SQLite for storage?");
    const { text } = await reader.post("/v1/context", { query: "SQLite storage" });
    for (const given of [blocksIn(body)[0], text]) {
      assert.match(given, /We chose SQLite.*always online/s);
      assert.doesNotMatch(given, /earns little|dislikes/);
    }
  });
});
