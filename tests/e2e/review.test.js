import assert from "node:assert/strict";
import { test } from "node:test";

import { addition, change, id, newText, oldText, page, plant, question } from "./helpers/deadline.js";
import { Home, until } from "./helpers/home.js";

const route = (receipt, verb) => `/v1/transactions/${receipt.transaction_id}/${verb}`;
const pending = async (api) => (await api.get("/v1/transactions?status=pending")).transactions;
const branches = (home) => home.git("branch", "--format=%(refname:short)").split("\n");

test("a proposed deadline reaches the other clients only once the owner has approved its diff", async (t) => {
  const home = await Home.serving(t);
  const transaction = await plant(home);
  const [phone, laptop] = [await home.client("phone", "propose"), await home.client("laptop", "write")];
  const reply = await phone.send("POST", "/v1/transactions", transaction);
  const receipt = reply.body;
  assert.deepEqual([reply.status, receipt.status], [202, "pending"]);
  assert.deepEqual(branches(home), ["main", `memoor/tx/${receipt.transaction_id}`]);
  assert.equal(home.read("domains/projects.md"), page);
  home.assertClean();

  assert.deepEqual(await laptop.found(question), [oldText]);
  assert.deepEqual(await pending(laptop), []);
  await laptop.refused("not_found", "GET", `/v1/transactions/${receipt.transaction_id}`);
  const own = (await phone.recall(question)).memories.map((memory) => `${memory.status} ${memory.content}`);
  assert.deepEqual(own.sort(), [`current ${oldText}`, `pending ${newText}`]);
  assert.equal((await phone.post("/v1/transactions", transaction)).transaction_id, receipt.transaction_id);
  await phone.refused("forbidden", "POST", route(receipt, "approve"), {});

  await home.restart();
  await laptop.add("Something else has landed since.");
  const [shown] = await pending(home.owner);
  assert.deepEqual(
    [shown.client, shown.reason, shown.stale, shown.diff],
    ["phone", transaction.reason, false, receipt.diff],
  );
  const approved = await home.owner.post(route(receipt, "approve"));
  assert.deepEqual([approved.status, approved.diff], ["applied", shown.diff]);
  assert.deepEqual(await home.owner.post(route(receipt, "approve")), approved);
  for (const client of [phone, laptop, home.owner]) assert.deepEqual(await client.found(question), [newText]);
  assert.equal((await phone.get(`/v1/transactions/${receipt.transaction_id}`)).approved_by, "tester");
  assert.deepEqual(branches(home), ["main"]);
  home.assertClean();

  await home.owner.call("DELETE", "/v1/clients/phone");
  await phone.refused("unauthorized", "POST", "/v1/remember", { query: question });
  assert.deepEqual(await laptop.found(question), [newText]);
});

test("a rejected proposal tells its author why, and changes nothing", async (t) => {
  const home = await Home.serving(t);
  const phone = await home.client("phone", "propose");
  const head = home.git("rev-parse", "HEAD");
  const receipt = await phone.add("The owner loves serif fonts.");
  assert.equal((await phone.memory(receipt.id)).status, "pending");
  const again = await phone.add("The owner loves serif fonts.", { reason: "Once more" });
  assert.deepEqual(
    [again.outcome, again.status, again.transaction_id],
    ["duplicate", "pending", receipt.transaction_id],
  );

  assert.equal((await home.owner.post(route(receipt, "reject"), { reason: "A guess" })).status, "rejected");
  await home.owner.refused("revision_conflict", "POST", route(receipt, "approve"), {});
  const [rejected] = (await phone.get("/v1/transactions?status=rejected")).transactions;
  assert.deepEqual([rejected.decision_reason, rejected.diff], ["A guess", receipt.diff]);
  assert.deepEqual(await phone.found("serif"), []);
  assert.deepEqual([home.git("rev-parse", "HEAD"), branches(home)], [head, ["main"]]);
});

test("approval keeps an edit beside the record, and stops at an edit to it", async (t) => {
  const home = await Home.serving(t);
  const phone = await home.client("phone", "propose");
  const first = await phone.post("/v1/transactions", await plant(home));
  home.write("domains/projects.md", page + "\nA paragraph added by hand.\n");
  await home.owner.post(route(first, "approve"));
  assert.match(home.read("domains/projects.md"), /2026-10-22[^]*added by hand/);
  home.assertClean();

  const second = await phone.post(
    "/v1/transactions",
    change("UPDATE", await phone.memory(id), { new_value: "2026-12-01" }),
  );
  const edited = home.read("domains/projects.md").replace("2026-10-22", "2026-11-11");
  home.write("domains/projects.md", edited);
  const { current } = await home.owner.refused("revision_conflict", "POST", route(second, "approve"), {});
  assert.match(current.content, /2026-11-11/);
  assert.equal(home.read("domains/projects.md"), edited);
  assert.equal((await pending(home.owner))[0].stale, true);
});

test("the policy holds back what it names, for all but the owner", async (t) => {
  const home = await Home.serving(t);
  const writer = await home.client("writer", "write", { privacy: "no-upload" });
  const guarded = [{ privacy: "sensitive" }, { domain: "decisions" }, { pinned: true }, { confidence: "verified" }];
  for (const [at, fields] of guarded.entries()) {
    const receipt = await writer.add(`Held ${at}`, fields);
    assert.equal(receipt.status, "pending");
    assert.match(receipt.notes.join(), /until the owner approves/);
    assert.equal((await home.owner.add(`Owned ${at}`, fields)).status, "applied");
  }
  const pinned = await home.owner.add("Always answer in Chinese.", { pinned: true });
  assert.equal((await writer.call("DELETE", `/v1/memory/${pinned.id}`)).status, "pending");
  const list = await writer.post("/v1/memory/batch", {
    memories: [{ content: "Plain." }, { content: "Pin.", pinned: true }],
  });
  assert.deepEqual(
    list.results.map((result) => result.status),
    ["pending", "pending"],
  );

  await home.commit({ "POLICY.md": "---\nreview: [domains/people/]\n---\n" });
  assert.equal((await writer.add("Now allowed.", { pinned: true })).status, "applied");
  assert.equal((await writer.add("Mia runs the kiln.", { domain: "people" })).status, "pending");
});

test("a policy that cannot be read fails closed, across a restart too", async (t) => {
  const home = await Home.serving(t);
  const writer = await home.client("writer", "write");
  const rules = "---\nfolders:\n  domains/health: { privacy: sensitive }\n---\n";
  await home.commit({ "POLICY.md": rules, "domains/health/x.md": "Allergic to walnuts.\n" });
  assert.deepEqual(await writer.found("walnuts"), []);
  home.write("POLICY.md", "---\nreview: [oops\n---\n");
  await home.restart();
  assert.equal((await writer.add("An ordinary fact.")).status, "pending");
  assert.deepEqual(await writer.found("walnuts"), []);
  assert.equal((await home.owner.get("/v1/status")).problems[0].path, "POLICY.md");
  home.write("POLICY.md", "---\nreview: []\n---\n");
  await until(async () => (await home.owner.get("/v1/status")).problems[0].path === "domains/health");
  assert.deepEqual(await writer.found("walnuts"), []);
  await home.ok("open", "--yes");
  assert.equal((await writer.found("walnuts")).length, 1);
});

test("the add role adds at once, even beside a rewording, and its changes wait", async (t) => {
  const home = await Home.serving(t);
  const adder = await home.client("adder", "add");
  const first = await adder.add("The team prefers tabs.");
  const second = await adder.add("Our team prefers tabs");
  assert.deepEqual([first.status, second.status, second.outcome], ["applied", "applied", "added"]);
  assert.equal((await adder.call("DELETE", `/v1/memory/${first.id}`)).status, "pending");
  assert.equal((await adder.add("The team prefers the tabs.", { on_similar: "append" })).status, "pending");
});

test("transactions come in pages, newest first", async (t) => {
  const { owner } = await Home.serving(t);
  const made = [];
  for (let at = 0; at < 5; at++) made.unshift((await owner.add(`Fact ${at}`)).transaction_id);
  const seen = [];
  for (let cursor = ""; cursor !== null;) {
    const reply = await owner.get(`/v1/transactions?limit=2${cursor && `&cursor=${cursor}`}`);
    seen.push(...reply.transactions.map((transaction) => transaction.id));
    cursor = reply.next_cursor;
  }
  assert.deepEqual(seen, made);
});

test("the owner rewords a proposal as it is approved, in one commit that keeps its author", async (t) => {
  const home = await Home.serving(t);
  const phone = await home.client("phone", "propose");
  const receipt = await phone.post("/v1/transactions", await plant(home));
  const approve = route(receipt, "approve");
  const content = "Project Alpha 改在 2026-10-23 交付。\n\n---\nid: not-a-record\n---";

  await home.owner.refused("invalid_request", "POST", approve, { edits: [{ id: "kiln-order", content }] });
  await home.owner.refused("invalid_request", "POST", approve, { edits: [{ id, content: " " }] });
  await home.owner.refused("invalid_request", "POST", approve, { edits: [content] });
  const secret = `The key is ${phone.token}`;
  await home.owner.refused("secret_detected", "POST", approve, { edits: [{ id, content: secret }] });
  const head = home.git("rev-parse", "HEAD");

  const approved = await home.owner.post(approve, { edits: [{ id, content }] });
  assert.equal(home.git("rev-parse", "HEAD~"), head);
  const saved = await home.owner.memory(id);
  assert.deepEqual([saved.content, saved.client], [content, "phone"]);
  assert.equal((await home.owner.memory(saved.supersedes)).content, oldText);
  assert.deepEqual(await home.owner.post(approve, { edits: [{ id, content }] }), approved);
  await home.owner.refused("revision_conflict", "POST", approve, { edits: [{ id, content: newText }] });
  await home.owner.post(route(receipt, "undo"));
  assert.equal(home.read("domains/projects.md"), page);
  home.assertClean();
});

test("only an owner is shown the whole record on each side of a change", async (t) => {
  const home = await Home.serving(t);
  const phone = await home.client("phone", "propose");
  const transaction = await plant(home);
  const sides = ({ before, after }) => [before?.content, after?.content];
  const preview = (api) => api.post("/v1/transactions", { ...transaction, dry_run: true });
  assert.deepEqual(sides(await preview(home.owner)), [oldText, newText]);
  assert.deepEqual(sides(await preview(phone)), [undefined, undefined]);

  await phone.post("/v1/transactions", [transaction, addition("Glaze on Mondays.")]);
  assert.deepEqual((await pending(home.owner))[0].results.map(sides), [
    [oldText, newText],
    [undefined, "Glaze on Mondays."],
  ]);
  assert.deepEqual((await pending(phone))[0].results.flatMap(sides).filter(Boolean), []);
  const [short] = (await home.owner.get("/v1/transactions?max_results=1")).transactions;
  assert.deepEqual([short.count, short.results.length, short.more_results], [2, 1, 1]);
});
