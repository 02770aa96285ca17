// Crosses every route with every role and limit.
//
// Each front end has a file in rights/. It exports `rows`, and `options(t)` if its routes need the server to start
// with more `args` or `env`. A route has one row or several:
//
//   route    Its method and path, as /metrics labels them. A route for any method has `*`.
//   role     The least role that it serves; unset if it needs no token.
//   ask      `(api, subject)` makes the call, and gives `{status, text, body}` as REST would.
//   shows    Whether its reply holds the subject's text.
//   authors  Whether it shows a client only what that client submitted. Subjects are the owner's.
//   writes   `add` or `change`, if `body` is a receipt.
//   waits    Whether that write waits for approval whatever the role.
//   outside  `forbidden` or `absent`, if a subject beyond the client's limits must be refused.
//   fields   Record fields that its subject needs.
//   prepare  `(home, subject)` sets up whatever else it needs.
//
// A subject is two records that clash: `{id, rival, word, text, revision, transaction, fields}`. Only its own ids, tags
// and text hold its `word`, and `text` is in nothing that a row sends.

import assert from "node:assert/strict";
import { hash } from "node:crypto";
import fs from "node:fs";
import { test } from "node:test";

import { Api, Home, until } from "./helpers/home.js";

const folder = new URL("rights/", import.meta.url);
const frontEnds = await Promise.all(fs.readdirSync(folder).map((file) => import(new URL(file, folder))));
const rows = frontEnds.flatMap((frontEnd) => frontEnd.rows);

const roles = ["read", "propose", "add", "write", "owner"];
const atLeast = (role, least) => roles.indexOf(role) >= roles.indexOf(least);

/** Fields that every limit below lets through. */
const inside = { user_id: "ann", domain: "projects", scope: "project:open", privacy: "public" };

/** What a client is given, and the field that puts a record beyond it. */
const limits = {
  "a user": [{ user: "ann" }, { user_id: "bob" }],
  domains: [{ domains: ["projects", "notes"] }, { domain: "people" }],
  scopes: [{ scopes: ["project:open", "project:old"] }, { scope: "project:opens" }],
  "the ceiling public": [{ privacy: "public" }, { privacy: "internal" }],
  "the default ceiling": [{}, { privacy: "sensitive" }],
  "the ceiling sensitive": [{ privacy: "sensitive" }, { privacy: "no-upload" }],
};

async function serve(t, args = []) {
  const all = await Promise.all(frontEnds.map((frontEnd) => frontEnd.options?.(t) ?? {}));
  const env = Object.assign({}, ...all.map((options) => options.env));
  return Home.serving(t, { args: [...args, ...all.flatMap((options) => options.args ?? [])], env });
}

let made = 0;
/** It ends in `x`, since a word in `-ed` would read as a past event, which contradicts nothing. */
const newWord = () =>
  hash("md5", String(++made))
    .replace(/\d/g, (digit) => "ghjklmnpqr"[digit])
    .slice(0, 11) + "x";

/** A subject that the vault has never held. */
function imagine(row, beyond) {
  const word = newWord();
  const fields = { ...inside, ...row.fields, ...beyond };
  return { id: `${word}-a`, rival: `${word}-b`, word, text: newWord(), revision: "abcdef0", transaction: word, fields };
}

async function create(home, row, beyond) {
  const subject = imagine(row, beyond);
  const { id, rival, word, text, fields } = subject;
  const record = (id, date) => ({ id, content: `${word} ${text} is due on ${date}.`, tags: [word], ...fields });
  const memories = [record(id, "2031-03-04"), record(rival, "2031-03-18")];
  const receipt = await home.owner.post("/v1/memory/batch", { memories, on_similar: "keep" });
  Object.assign(subject, { revision: receipt.revision, transaction: receipt.transaction_id });
  await row.prepare?.(home, subject);
  return subject;
}

/** All that a refused call must leave as it was. */
async function state({ owner }) {
  const { revision, pending_transactions, writes_paused } = await owner.get("/v1/status");
  const clients = (await owner.get("/v1/clients")).clients.map((client) => ({ ...client, last_used_at: null }));
  return [revision, pending_transactions, writes_paused, clients, await owner.get("/v1/transactions?limit=1")];
}

async function assertChangesNothing(home, calls) {
  const before = await state(home);
  await calls();
  assert.deepEqual(await state(home), before);
}

function assertStatus(reply, status, who) {
  assert.equal(reply.status, status, `${who}: ${reply.text}`);
}

/** Each of `clients`, by role, on a subject within its limits. */
async function crossInside(home, row, clients) {
  let subject;
  for (const [role, api] of Object.entries(clients)) {
    subject ??= await create(home, row);
    if (!atLeast(role, row.role)) {
      await assertChangesNothing(home, async () => assertStatus(await row.ask(api, subject), 403, role));
      continue;
    }
    const reply = await row.ask(api, subject);
    if (row.authors && role !== "owner") {
      assertStatus(reply, row.outside === "absent" ? 404 : 200, role);
      assert.ok(!reply.text.includes(subject.word), `${role}: ${reply.text}`);
      continue;
    }
    assert.ok(reply.status < 300, `${role}: ${reply.text}`);
    if (row.shows) assert.ok(reply.text.includes(subject.text), `${role}: ${reply.text}`);
    if (row.writes) {
      const atOnce = !row.waits && atLeast(role, row.writes === "add" ? "add" : "write");
      assert.deepEqual(
        [role, reply.body.status, reply.status === 202],
        [role, atOnce ? "applied" : "pending", !atOnce],
      );
      subject = undefined;
    }
    if (role === "owner") await api.post("/v1/resume");
  }
}

/** A client may hand over what it will not be allowed to read, but only as a proposal. */
async function crossAboveCeiling(home, row, clients, beyond) {
  const subject = await create(home, row, beyond);
  const { records } = await home.owner.get("/v1/status");
  for (const [role, api] of Object.entries(clients)) {
    const reply = await row.ask(api, subject);
    assertStatus(reply, atLeast(role, row.role) ? 202 : 403, role);
    assert.ok(!reply.text.includes(subject.text), `${role}: ${reply.text}`);
  }
  assert.equal((await home.owner.get("/v1/status")).records, records);
}

/** Each must get, for a subject beyond its limits, the very reply that it got for one that did not exist. */
async function crossOutside(home, row, clients, beyond) {
  if (row.writes === "add" && beyond.privacy) return crossAboveCeiling(home, row, clients, beyond);
  const askAll = async (subject) => {
    const replies = {};
    for (const [role, api] of Object.entries(clients)) {
      const { status, text } = await row.ask(api, subject);
      // Revisions and new ids differ in any case, and a reply may repeat the names that it was sent.
      const plain = text.replaceAll(subject.transaction, "_").replaceAll(subject.word, "_");
      replies[role] = { status, text: plain.replace(/"(revision|transaction_id)":"[\w-]+"/g, "") };
    }
    return replies;
  };
  const before = await askAll(imagine(row, beyond));
  const subject = await create(home, row, beyond);
  await assertChangesNothing(home, async () => assert.deepEqual(await askAll(subject), before));
  for (const [role, reply] of Object.entries(before)) {
    const status = atLeast(role, row.role) ? { forbidden: 403, absent: 404 }[row.outside] : 403;
    if (status) assertStatus(reply, status, role);
  }
}

async function clientsOf(home, wanted, limit) {
  const clients = {};
  for (const role of wanted) clients[role] = await home.client(`a ${role}`, role, limit);
  return clients;
}

test("the table has every route, and each row calls the route that it names", async (t) => {
  const home = await serve(t);
  const calls = async () => {
    const { text } = await home.owner.send("GET", "/metrics");
    const series = text.matchAll(/_seconds_count\{method="(\w*)",route="(.+)"\} (\d+)/g);
    return new Map([...series].map(([, method, path, count]) => [`${method || "*"} ${path}`, Number(count)]));
  };
  // rest.test.js covers the routes that exist only on the private socket.
  const served = [...(await calls()).keys()].filter((route) => !route.includes(" /local/"));
  assert.deepEqual(new Set(served), new Set(rows.map((row) => row.route)));

  const { paths } = await home.owner.get("/openapi.json");
  for (const row of rows) {
    const before = (await calls()).get(row.route);
    await row.ask(new Api(home), imagine(row));
    assert.ok((await calls()).get(row.route) > before, row.route);
    const [method, path] = row.route.split(" ");
    const documented = paths[path]?.[method.toLowerCase()];
    if (documented && row.role) assert.ok(atLeast(row.role, documented["x-role"] ?? "missing"), row.route);
    if (documented) assert.equal(documented.security.length > 0, Boolean(row.role), row.route);
  }
});

test("every role, with no limit", async (t) => {
  const home = await serve(t);
  const clients = await clientsOf(home, roles, { privacy: "no-upload" });
  for (const row of rows) await t.test(row.route, () => crossInside(home, row, clients));
});

for (const [name, [limit, beyond]] of Object.entries(limits)) {
  test(`every role, limited to ${name}`, async (t) => {
    const home = await serve(t);
    await home.owner.refused("invalid_request", "POST", "/v1/clients", {
      name: "limited owner",
      role: "owner",
      privacy: "internal",
      ...limit,
    });
    const clients = await clientsOf(home, roles.slice(0, -1), limit);
    for (const row of rows) {
      await t.test(row.route, async () => {
        await crossOutside(home, row, clients, beyond);
        await crossInside(home, row, clients);
      });
    }
  });
}

test("every route that shows a memory logs who got it, and none shows a withheld one", async (t) => {
  const home = await serve(t);
  const api = await home.client("reader", "write");
  for (const row of rows.filter(({ shows, authors, role }) => shows && !authors && role !== "owner")) {
    await t.test(row.route, async () => {
      const subject = await create(home, row);
      await row.ask(api, subject);
      const { readers } = await home.owner.get(`/v1/memory/${subject.id}/readers`);
      assert.ok(readers.some(({ client }) => client === "reader"));
      for (const id of [subject.id, subject.rival]) await home.owner.post("/v1/clients/reader/withheld", { id });
      assert.doesNotMatch((await row.ask(api, subject)).text, new RegExp(subject.text));
    });
  }
});

test("a caller that --trust-local lets in is a write client with the default ceiling", async (t) => {
  const home = await serve(t, ["--trust-local"]);
  const clients = { write: new Api(home) };
  for (const row of rows) {
    await t.test(row.route, async () => {
      await crossOutside(home, row, clients, { privacy: "sensitive" });
      await crossInside(home, row, clients);
    });
  }
});

test("a token that is missing, unknown, revoked, replaced or expired opens nothing", async (t) => {
  const home = await serve(t);
  const callers = { missing: new Api(home), unknown: new Api(home, "mmr_unknown"), foreign: new Api(home, "sk-1") };
  for (const name of ["revoked", "replaced", "expired"]) {
    callers[name] = await home.client(name, "owner");
    await callers[name].get("/v1/status");
  }
  await home.owner.call("DELETE", "/v1/clients/revoked");
  await new Api(home, (await home.owner.post("/v1/clients/replaced/rotate")).token).get("/v1/status");
  await home.owner.call("PATCH", "/v1/clients/expired", { expires: "1s" });
  await until(async () => (await callers.expired.send("GET", "/v1/status")).status === 401);
  for (const row of rows) {
    const subject = await create(home, row);
    await assertChangesNothing(home, async () => {
      for (const [name, api] of Object.entries(callers)) {
        const reply = await row.ask(api, subject);
        assert.equal(reply.status === 401, Boolean(row.role), `${row.route}, ${name}: ${reply.text}`);
      }
    });
  }
});

test("a pause stops every write, the owner's too, and no read", async (t) => {
  const home = await serve(t);
  const clients = await clientsOf(home, roles);
  for (const row of rows.filter(({ writes, shows, authors }) => writes || (shows && !authors))) {
    const subject = await create(home, row);
    await home.owner.post("/v1/pause");
    await assertChangesNothing(home, async () => {
      for (const role of roles.filter((role) => atLeast(role, row.role))) {
        assertStatus(await row.ask(clients[role], subject), row.writes ? 423 : 200, `${row.route}, ${role}`);
      }
    });
    await home.owner.post("/v1/resume");
  }
});
