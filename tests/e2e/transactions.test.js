import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { addition, change, id, newText, oldText, page, plant, question } from "./helpers/deadline.js";
import { Home } from "./helpers/home.js";

const submit = (api, body, headers) => api.post("/v1/transactions", body, headers);
const refuse = (api, code, body) => api.refused(code, "POST", "/v1/transactions", body);
const undo = (api, receipt, body) => api.post(`/v1/transactions/${receipt.transaction_id}/undo`, body);
const versions = async (api, record) => (await api.get(`/v1/memory/${encodeURIComponent(record)}/history`)).versions;

test("a deadline is superseded, cannot be changed from its old revision, and is brought back", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const transaction = await plant(home);
  const receipt = await submit(owner, transaction);
  assert.deepEqual([receipt.id, receipt.status, receipt.outcome], [id, "applied", "superseded"]);
  assert.equal(receipt.revision, home.git("rev-parse", "HEAD"));
  assert.ok(receipt.diff.includes(`\n-${oldText}\n+${newText}\n`), receipt.diff);
  assert.ok(home.git("log", "-1").includes(receipt.transaction_id));

  const { memories } = await owner.recall(oldText);
  assert.deepEqual(
    memories.map((memory) => [memory.content, memory.confidence, memory.replaced]),
    [[newText, "verified", { id: `${id}-2026-09-11`, recorded_at: "2026-09-11" }]],
  );
  const old = await owner.memory(memories[0].supersedes);
  assert.deepEqual([old.content, old.status, old.superseded_by], [oldText, "superseded", id]);
  assert.match(old.path, /^superseded\//);
  assert.deepEqual(
    (await versions(owner, id)).map((version) => [version.content, version.status]),
    [
      [newText, "current"],
      [oldText, "superseded"],
    ],
  );
  assert.deepEqual(await owner.found(question, { as_of: "2026-09-30" }), [oldText]);
  assert.deepEqual(await owner.found(question, { as_of: "2026-09-01" }), []);
  assert.equal((await owner.found(question, { include_history: true })).length, 2);

  const conflict = await refuse(owner, "revision_conflict", { ...transaction, new_value: "2026-11-01" });
  assert.deepEqual([conflict.status, conflict.current.content], [409, newText]);

  assert.equal((await undo(owner, receipt)).outcome, "undone");
  assert.deepEqual(await owner.found(question, { include_history: true }), [oldText]);
  assert.equal(home.read("domains/projects.md"), page);
  await owner.refused("revision_conflict", "POST", `/v1/transactions/${receipt.transaction_id}/undo`, {});
  home.assertClean();
});

test("an undo that is sent again with its key gets the first receipt", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const [first, second] = [await owner.add("The gate is blue."), await owner.add("Tea is at four.")];
  const route = ({ transaction_id }) => `/v1/transactions/${transaction_id}/undo`;
  const key = { "idempotency-key": "take-back" };
  const undone = await owner.post(route(first), {}, key);
  assert.equal(undone.transaction_id, "take-back");
  await home.restart();
  assert.deepEqual(await owner.post(route(first), {}, key), undone);
  await owner.refused("revision_conflict", "POST", route(first), {}, { "idempotency-key": "another" });
  await owner.refused("idempotency_conflict", "POST", route(second), {}, key);
  await owner.refused("idempotency_conflict", "POST", "/v1/memory", { content: "The van is red." }, key);
  assert.deepEqual(await owner.found("tea"), ["Tea is at four."]);
});

test("versions that follow each other are linked both ways, and undone in turn", async (t) => {
  const { owner } = await Home.serving(t);
  const receipts = [await owner.add("The batch size is 12.", { id: "batch" })];
  for (const new_value of [16, 24])
    receipts.push(await submit(owner, change("SUPERSEDE", receipts.at(-1), { new_value })));
  const second = await owner.memory((await owner.memory("batch")).supersedes);
  const first = await owner.memory(second.supersedes);
  assert.deepEqual(
    [first.content, first.superseded_by, second.content, second.superseded_by],
    ["The batch size is 12.", second.id, "The batch size is 16.", "batch"],
  );
  await owner.refused("revision_conflict", "POST", `/v1/transactions/${receipts[1].transaction_id}/undo`, {});
  assert.equal((await undo(owner, receipts[2], { dry_run: true })).status, "preview");
  await undo(owner, receipts[2]);
  const undone = await undo(owner, receipts[1]);
  assert.deepEqual(await owner.found("batch size", { include_history: true }), ["The batch size is 12."]);
  await undo(owner, undone);
  assert.deepEqual(await owner.found("batch size"), ["The batch size is 16."]);
});

test("a revision is stale only if that record has changed, or it is unknown", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const transaction = await plant(home);
  await submit(owner, change("UPDATE", await owner.memory("kiln-order"), { tags: ["kiln"] }));
  await owner.add("An unrelated record.");
  await refuse(owner, "revision_conflict", { ...transaction, expected_revision: "0123456" });
  await refuse(owner, "revision_conflict", { ...transaction, expected_revision: home.git("rev-parse", "HEAD~3") });
  await refuse(owner, "revision_required", { ...transaction, expected_revision: undefined });
  assert.equal((await submit(owner, transaction)).status, "applied");
});

test("an update touches only its own lines, and archiving can be reversed", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  await plant(home);
  await submit(owner, change("UPDATE", await owner.memory("kiln-order"), { status: "executed" }));
  const changed = home.git("diff", "-U0", "HEAD~", "--", "domains").match(/^[+-](?![+-]{2}).*/gm);
  assert.deepEqual(
    changed.map((line) => line.split(":")[0]),
    ["+status", "+updated_at"],
  );

  const archived = await owner.call("DELETE", "/v1/memory/kiln-order");
  assert.match(archived.notes.join(), /Git history.*purge/);
  assert.deepEqual(await owner.found("kiln"), []);
  assert.ok(!home.read("domains/projects.md").includes("kiln"));
  assert.ok(home.read(archived.path).includes('up: "[[Studio]]"'));
  await owner.call("PATCH", "/v1/memory/kiln-order", { status: "current", expected_revision: archived.revision });
  const [back] = (await owner.recall("kiln")).memories;
  assert.deepEqual([back.domain, path.dirname(back.path), back.up], ["projects", "domains/projects", "[[Studio]]"]);
  home.assertClean();
});

test("a list lands whole as one commit or not at all, and a dry run changes nothing", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const transaction = await plant(home);
  const head = home.git("rev-parse", "HEAD");
  const good = [addition("Glaze is mixed on Fridays.", { target: "domains/notes.md" }), transaction];

  const error = await refuse(owner, "not_found", { transactions: [...good, { ...transaction, record_id: "none" }] });
  assert.match(error.message, /^Item 3 of 3/);
  const preview = await submit(owner, { transactions: good, dry_run: true });
  assert.ok(preview.results.every((result) => result.status === "preview" && result.diff));
  assert.equal(home.git("rev-parse", "HEAD"), head);
  assert.deepEqual(await owner.found("glaze"), []);
  home.assertClean();

  const receipt = await submit(owner, { transactions: good });
  assert.equal(home.git("rev-parse", "HEAD~"), head);
  assert.deepEqual([receipt.count, receipt.results[0].path], [2, "domains/notes.md"]);
  await undo(owner, receipt);
  assert.equal(home.git("diff", head, "--", ":!audit"), "");
});

test("a retry gets the first answer, also after the index is gone, and keys are each client's own", async (t) => {
  const home = await Home.serving(t);
  const transaction = { ...(await plant(home)), id: "move-deadline" };
  const first = await submit(home.owner, transaction);
  const keyed = await home.owner.post("/v1/memory", { content: "Sieve 80 mesh." }, { "idempotency-key": "a b/c" });
  await home.stop();
  fs.rmSync(path.join(home.folder, "index"), { recursive: true });
  await home.start();

  assert.deepEqual(await submit(home.owner, transaction), first);
  assert.deepEqual(
    await home.owner.post("/v1/memory", { content: "Sieve 80 mesh." }, { "idempotency-key": "a b/c" }),
    keyed,
  );
  assert.equal(home.git("rev-parse", "HEAD"), keyed.revision);
  await refuse(home.owner, "idempotency_conflict", { ...transaction, new_value: "2027-01-01" });
  const other = await submit(await home.client("other", "write"), addition("Mine.", { id: "move-deadline" }));
  assert.equal(other.outcome, "added");
  assert.notEqual(other.transaction_id, first.transaction_id);
});

test("dispositions sort what a conversation produced", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const head = home.git("rev-parse", "HEAD");
  assert.equal((await owner.add("Small talk about kilns.", { disposition: "discard" })).outcome, "discarded");
  assert.equal(home.git("rev-parse", "HEAD"), head);
  assert.match((await owner.add("Today we went over kilns.", { disposition: "session" })).path, /^sessions\//);
  assert.deepEqual(await owner.found("kilns"), []);
  assert.equal((await owner.found("kilns", { domains: ["sessions"] })).length, 1);
  assert.match(
    (await owner.add("Mia fires.", { disposition: "domain_note", domain: "people" })).path,
    /^domains\/people\//,
  );
  await owner.add("The review is on 2031-03-04.");
  assert.equal((await owner.add("The review is on 2031-03-18.", { disposition: "supersede" })).outcome, "superseded");
});

test("no write reaches outside the record files", async (t) => {
  const home = await Home.serving(t);
  const outside = path.join(home.folder, "outside");
  fs.mkdirSync(outside);
  fs.writeFileSync(path.join(outside, "note.md"), "The word is marmalade.\n");
  fs.symlinkSync(outside, path.join(home.vault, "linked"));
  fs.symlinkSync(path.join(outside, "note.md"), path.join(home.vault, "domains/link.md"));
  const head = home.git("rev-parse", "HEAD");
  const targets = ["../x.md", "/x.md", ".git/x.md", "POLICY.md", "audit/x.md", "linked/x.md", "domains/link.md"];
  for (const target of targets) await refuse(home.owner, "path_outside_vault", addition("Text.", { target }));
  assert.equal(home.git("rev-parse", "HEAD"), head);
  assert.deepEqual(fs.readdirSync(outside), ["note.md"]);
  assert.deepEqual(await home.owner.found("marmalade"), []);
});

test("names that are alike or unsafe elsewhere give distinct, portable files, and nothing is overwritten", async (t) => {
  const home = await Home.serving(t);
  await home.commit({ "domains/notes/glaze-log.md": "My own log.\n" });
  const names = ["Glaze Log", "GLAZE-LOG", "caf\u00e9", "cafe\u0301", "CON", "a/b: c?", "塔".repeat(60)];
  const paths = ["domains/notes/glaze-log.md"];
  for (const [at, name] of [...names, "塔".repeat(120)].entries()) {
    for (const field of at < names.length ? ["title", "id"] : ["title"]) {
      const receipt = await home.owner.add(`Entry ${at} by ${field}.`, { [field]: name, on_similar: "keep" });
      assert.equal((await home.owner.memory(receipt.id))[field], name);
      assert.ok(Buffer.byteLength(path.basename(receipt.path)) < 255);
      assert.doesNotMatch(path.basename(receipt.path), /[<>:"\\|?*]|^con\./i);
      paths.push(receipt.path);
    }
  }
  assert.equal(new Set(paths.map((name) => name.normalize("NFC").toLowerCase())).size, paths.length);
  assert.equal(home.read(paths[0]), "My own log.\n");
  await home.owner.refused("already_exists", "POST", "/v1/memory", { id: "CON", content: "Another." });
  assert.equal((await home.owner.add("On the page.", { target: "domains/NOTES.md" })).path, "domains/notes.md");
  home.assertClean();
});

test("text that looks like a header or a trailer stays text", async (t) => {
  const home = await Home.serving(t);
  const content = "Before\n\n---\nid: forged\nprivacy: public\n---\n\n```\nan open fence";
  const reason = "why\nMemoor-Client: someone\nMemoor-Undoes: all";
  const first = await submit(home.owner, addition(content, { target: "domains/notes.md", reason, title: "a: b" }));
  const second = await submit(home.owner, addition("```\ncode\n```", { target: "domains/notes.md" }));
  await home.owner.post("/v1/reindex");
  assert.equal((await home.owner.memory(first.id)).content, content);
  assert.equal((await home.owner.memory(second.id)).content, "```\ncode\n```");
  await home.owner.refused("not_found", "GET", "/v1/memory/forged");
  const summary = await home.owner.get(`/v1/transactions/${first.transaction_id}`);
  assert.deepEqual([summary.client, summary.undoes], ["tester", null]);
});

test("a record names its source, and takes its domain from its kind or scope", async (t) => {
  const { owner } = await Home.serving(t);
  await owner.add("Minutes are in the shared drive.", { id: "minutes", domain: "sources" });
  const fact = await owner.memory(
    (await owner.add("Launch is in May.", { source: "minutes", scope: "Project:Kiln" })).id,
  );
  assert.deepEqual([fact.domain, fact.scope, fact.source_record.id], ["projects", "project:kiln", "minutes"]);
  const liking = await owner.add("Likes tabs.", { kind: "preference" });
  assert.match(liking.path, /^domains\/preferences\/likes-tabs-/);
  const moved = await owner.call("PATCH", `/v1/memory/${liking.id}`, {
    domain: "编辑器",
    expected_revision: liking.revision,
  });
  assert.match(moved.path, /^domains\/编辑器\//);
  const counts = Object.fromEntries((await owner.get("/v1/domains")).domains.map((one) => [one.name, one.records]));
  assert.deepEqual([counts.编辑器, counts.preferences, counts.projects], [1, 0, 1]);
});
