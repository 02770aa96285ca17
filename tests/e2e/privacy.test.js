import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { addition, change } from "./helpers/deadline.js";
import { Home, until } from "./helpers/home.js";

const submit = (api, body) => api.post("/v1/transactions", body);

/** Every object of a repository and every name and byte of its files. */
function everything(home, folder = home.vault) {
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => !name.startsWith(".git/objects"));
  const files = names
    .map((name) => path.join(folder, name))
    .filter((file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile());
  const objects = home.git("-C", folder, "cat-file", "--batch-all-objects", "--batch");
  return [objects, ...names, ...files.map((file) => fs.readFileSync(file, "utf8"))].join("\n");
}

for (const privacy of ["sensitive", "no-upload"]) {
  test(`a ${privacy} record has history, review, undo and search, and leaves no trace in the vault`, async (t) => {
    const home = await Home.serving(t);
    const { owner } = home;
    const doctor = await home.client("doctor", "propose", { privacy });
    const added = await doctor.add("Takes 5 mg of zolmitriptan.", { id: "zolmitriptan", privacy });
    const approved = await owner.post(`/v1/transactions/${added.transaction_id}/approve`);
    const raised = await submit(owner, change("SUPERSEDE", approved, { new_value: 10 }));
    assert.deepEqual(await doctor.found("zolmitriptan"), ["Takes 10 mg of zolmitriptan."]);
    assert.equal((await doctor.get("/v1/memory/zolmitriptan/history")).versions.length, 2);
    await owner.post(`/v1/transactions/${raised.transaction_id}/undo`);

    const batch = ["Takes 5 mg of zolmitriptan.", "Takes 5 mg of iron."].map((content) => ({ content }));
    const [repeat, near] = (await owner.post("/v1/memory/batch", { memories: batch })).results;
    assert.deepEqual([repeat.outcome, near.related[0].id], ["duplicate", "zolmitriptan"]);
    await owner.post("/v1/conflicts/resolve", { ids: [near.id, "zolmitriptan"], keep: "both" });
    await home.stop();
    assert.doesNotMatch(everything(home) + home.log, /zolmitriptan/);
    assert.match(everything(home, path.join(home.folder, "state/private")), /zolmitriptan/);
    assert.equal(home.git("-C", "../state/private", "remote"), "");
  });
}

test("one list cannot span both stores", async (t) => {
  const home = await Home.serving(t);
  const both = [addition("Open."), addition("Closed.", { privacy: "sensitive" })];
  await home.owner.refused("invalid_request", "POST", "/v1/transactions", both);
  assert.equal((await home.owner.get("/v1/status")).records, 0);
});

test("commit_sensitive lets sensitive text into Git and never no-upload text; a folder's rule counts too", async (t) => {
  const home = await Home.serving(t);
  await home.commit({
    "POLICY.md": "---\ncommit_sensitive: true\nfolders:\n  domains/diary: { privacy: no-upload }\n---\n",
  });
  await home.owner.add("The salary is in the green folder.", { privacy: "sensitive" });
  await home.owner.add("The will is in the violet folder.", { privacy: "no-upload" });
  const diary = await home.owner.add("Dreamt of a violet sea.", { domain: "diary" });
  assert.equal((await home.owner.memory(diary.id)).privacy, "no-upload");
  await home.stop();
  assert.match(everything(home), /green folder/);
  assert.doesNotMatch(everything(home), /violet/);
});

test("a private note that the user keeps in the vault is found, stays where it is, and is not committed", async (t) => {
  const home = await Home.serving(t);
  home.write("health.md", "---\nprivacy: sensitive\nexpire_at: 2999-01-01\n---\nAllergic to walnuts.\n");
  const note = await until(async () => (await home.owner.recall("walnuts")).memories[0]);
  await home.owner.refused("forbidden", "POST", "/v1/transactions", change("ARCHIVE", note));
  assert.deepEqual(await (await home.client("reader", "read")).found("walnuts"), []);
  assert.equal(home.git("status", "--porcelain"), "?? health.md");
});

test("what a client may not see changes nothing that it is told", async (t) => {
  const home = await Home.serving(t);
  const client = await home.client("limited", "write", { domains: ["projects", "notes"] });
  await client.add("The launch is on Monday.", { scope: "project:lantern" });
  const probe = async () => {
    const text = JSON.stringify([
      await client.recall("launch", { min_score: 0 }),
      await client.recall("launch", { scope: "project:lantern-ap" }),
      await client.get("/v1/status"),
      await client.get("/v1/domains"),
      await client.get("/v1/conflicts"),
      await client.get("/v1/transactions"),
      (await client.send("GET", "/v1/memory/hidden/history")).body,
      (await client.send("DELETE", "/v1/memory/hidden")).body,
      (await client.add("The launch is on Friday.", { scope: "project:lantern", dry_run: true })).related,
    ]);
    return text.replace(/"revision":"\w+"/g, "");
  };
  const before = await probe();
  await home.owner.add("The launch is on Friday.", { id: "hidden", scope: "project:lantern", privacy: "sensitive" });
  await home.owner.add("The launch is on Sunday.", { scope: "project:lantern-app", domain: "people" });
  await (await home.client("other", "propose")).add("The launch is on Tuesday.", { scope: "project:lantern" });
  assert.equal(await probe(), before);
  assert.equal((await client.add("Mine.", { id: "hidden" })).outcome, "added");
  assert.equal((await home.owner.memory("hidden")).content, "The launch is on Friday.");
});

test("secrets are refused in any field before they reach Git, and ordinary numbers pass", async (t) => {
  const home = await Home.serving(t);
  const key = "AKIA" + "Q3EGRVXN7TB2KLMW";
  const half = await home.owner.add("The card starts 4111 1111 and so on");
  const requests = [
    addition(`The key is ${key}`),
    addition("Text.", { reason: key }),
    addition("Text.", { tags: [key] }),
    addition("身份证号 11010519491231002X", { privacy: "no-upload" }),
    change("UPDATE", half, { old_value: "and so on", new_value: "1111 1111" }),
  ];
  for (const request of requests) {
    const error = await home.owner.refused("secret_detected", "POST", "/v1/transactions", request);
    assert.match(error.hint, /pointer/);
    assert.ok(!error.message.includes(key));
  }
  await home.owner.refused("not_found", "DELETE", `/v1/memory/${key}`);
  assert.equal(home.git("rev-parse", "HEAD"), half.revision);
  await home.owner.add(`Commit ${half.revision}, order 20311225001, phone +86 138 0013 8000.`);
  const audit = JSON.stringify(await home.owner.get("/v1/audit"));
  await home.stop();
  assert.ok(!(everything(home) + audit + home.log).includes(key));
});

test("every attempt is in the audit log, with no text or token", async (t) => {
  const home = await Home.serving(t);
  const [writer, reader] = [await home.client("writer", "write"), await home.client("reader", "read")];
  const parent = home.git("rev-parse", "HEAD");
  const added = await writer.add("Marmalade is on the top shelf.");
  await reader.refused("forbidden", "DELETE", `/v1/memory/${added.id}`);
  await writer.refused("revision_conflict", "PATCH", `/v1/memory/${added.id}`, {
    content: "Marmalade is gone.",
    expected_revision: parent,
  });
  const { entries } = await home.owner.get(`/v1/audit?target=${added.id}`);
  assert.deepEqual(
    entries.map((entry) => [entry.caller, entry.operation, entry.result, entry.revision]),
    [
      ["writer", "UPDATE", "revision_conflict", added.revision],
      ["reader", "ARCHIVE", "forbidden", added.revision],
      ["writer", "ADD", "applied", added.revision],
    ],
  );
  const file = home.git("ls-files", "audit/*.jsonl");
  const { time, ...line } = JSON.parse(home.read(file));
  assert.ok(Date.parse(time));
  assert.deepEqual(line, {
    id: added.transaction_id,
    caller: "writer",
    target: added.id,
    operation: "ADD",
    result: "added",
    parent,
  });
  await home.stop();
  const state = ["audit.db", "clients.db"].map((name) =>
    fs.readFileSync(path.join(home.folder, "state", name), "latin1"),
  );
  for (const trace of ["armalade", writer.token]) assert.ok(!(state.join() + home.log).includes(trace));
});

test("sessions, rejected proposals and audit lines go when their time is up", async (t) => {
  const env = { MEMOOR_RETENTION_SESSIONS: "30d", MEMOOR_RETENTION_REJECTED: "1", MEMOOR_RETENTION_AUDIT: "2" };
  const home = await Home.serving(t, { env });
  const { owner } = home;
  await home.commit({ "audit/2020-01/old-0001.jsonl": "{}\n" });
  const session = (content, fields) => owner.add(content, { disposition: "session", ...fields });
  await session("An old talk.", { recorded_at: "2020-01-01" });
  await session("A talk to keep.", { recorded_at: "2020-01-01", pinned: true });
  await session("The latest talk.");
  await owner.add("An old fact from a talk.", { recorded_at: "2020-01-01" });
  const proposal = await (await home.client("phone", "propose")).add("A guess.");
  await owner.post(`/v1/transactions/${proposal.transaction_id}/reject`);

  await until(async () => (await owner.get("/v1/status")).records === 3);
  assert.deepEqual((await owner.found("talk", { domains: ["sessions"], include_history: true })).sort(), [
    "A talk to keep.",
    "The latest talk.",
  ]);
  await until(async () => (await owner.get("/v1/transactions?status=rejected")).transactions.length === 0);
  await until(async () => (await owner.get("/v1/audit")).entries.length === 0);
  assert.equal(home.git("for-each-ref", "refs/memoor") + home.git("ls-files", "audit/2020-01"), "");
  await home.stop();
  home.assertClean();
});

test("a private domain's records are private wherever they are written, old versions too", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  await submit(
    owner,
    change("SUPERSEDE", await owner.add("The dose is 12 units.", { domain: "health" }), { new_value: 14 }),
  );
  const rules = [
    "domains/health: sensitive",
    "Journal: { domain: journal, privacy: no-upload }",
    "Work: { domain: notes, privacy: sensitive }",
  ];
  await home.commit({ "POLICY.md": `---\nfolders:\n  ${rules.join("\n  ")}\n---\n` });
  const places = [
    { domain: "journal" },
    { target: "domains/health.md" },
    { target: "domains/notes.md", domain: "health" },
  ];
  for (const [at, place] of places.entries()) await owner.add(`Violet entry ${at}`, place);
  await owner.add("An ordinary note on units.");
  const reader = await home.client("reader", "read");
  assert.deepEqual(await reader.found("violet units", { include_history: true, min_score: 0 }), [
    "An ordinary note on units.",
  ]);
  await home.stop();
  assert.doesNotMatch(everything(home), /violet/i);
});

test("an author learns what became of a record above its ceiling, but cannot read it back", async (t) => {
  const home = await Home.serving(t);
  const phone = await home.client("phone", "propose");
  const { transaction_id } = await phone.add("The violet folder has the will.", { privacy: "no-upload" });
  await home.owner.post(`/v1/transactions/${transaction_id}/approve`);
  const summary = await phone.get(`/v1/transactions/${transaction_id}`);
  assert.equal(summary.status, "applied");
  assert.doesNotMatch(JSON.stringify([summary, await phone.get("/v1/transactions")]), /violet/);
});
