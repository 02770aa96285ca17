// What becomes of the work of two devices.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { id, oldText, page } from "./helpers/deadline.js";
import { contents, converge, revise, sync, twoDevices } from "./helpers/devices.js";

const conflicts = async (home) => (await home.owner.get("/v1/conflicts")).conflicts.map(({ ids }) => ids.sort());
const block = (name, text) => `\n---\nid: ${name}\n---\n\n${text}\n`;

test("two values for one record both survive and go to review, and other work is untouched", async (t) => {
  const { remote, laptop, desk } = await twoDevices(t, async (home) => {
    await home.owner.add("batch size 8", { id: "batch" });
    home.write("kiln.md", "The kiln fires on Fridays.\n");
  });
  await revise(laptop.owner, "SUPERSEDE", "batch", { content: "batch size 12" });
  await revise(desk.owner, "SUPERSEDE", "batch", { content: "batch size 16" });
  desk.write("kiln.md", "The kiln fires on Sundays.\n");
  await sync(laptop);
  assert.match(await desk.ok("sync"), /1 conflict\. Both versions were kept/);
  await converge(laptop, desk);

  for (const home of [laptop, desk]) {
    assert.deepEqual(await contents(home), ["The kiln fires on Sundays.", "batch size 12", "batch size 16"]);
    assert.match((await conflicts(home)).join(";"), /^batch,batch-conflict-\w{6}$/);
    assert.equal((await home.owner.recall("batch size")).conflicts.length, 1);
    assert.deepEqual((await home.owner.get("/v1/status")).problems, []);
    home.assertClean();
  }
  assert.doesNotMatch(remote.history(), /<<<<<<</);

  const [{ ids, memories }] = (await laptop.owner.get("/v1/conflicts")).conflicts;
  const kept = memories.find(({ content }) => content.endsWith("16")).id;
  await laptop.ok("resolve", ...ids, "--keep", kept);
  assert.equal((await laptop.owner.memory(ids.find((id) => id !== kept))).superseded_by, kept);
  await converge(laptop, desk);
  assert.deepEqual(await desk.owner.found("batch size"), ["batch size 16"]);
  assert.deepEqual(await conflicts(desk), []);
});

for (const [operation, fields, left] of [
  ["UPDATE", { content: "batch size 14" }, ["batch size 14", "batch size 16"]],
  ["ARCHIVE", {}, ["batch size 16"]],
  ["UPDATE", { tags: ["tuning"] }, ["batch size 12", "batch size 16"]],
]) {
  test(`a version set aside in a conflict follows a later ${operation} ${JSON.stringify(fields)}`, async (t) => {
    const { laptop, desk } = await twoDevices(t, (home) => home.owner.add("batch size 8", { id: "batch" }));
    await revise(laptop.owner, "UPDATE", "batch", { content: "batch size 12" });
    await sync(laptop);
    await revise(desk.owner, "UPDATE", "batch", { content: "batch size 16" });
    await sync(desk);
    assert.equal((await desk.owner.memory("batch")).content, "batch size 16");
    await revise(laptop.owner, operation, "batch", fields);
    await converge(laptop, desk);
    assert.deepEqual(await contents(desk), left);
  });
}

test("versions with no word in common are still a conflict, of a record or of a plain note", async (t) => {
  const { laptop, desk } = await twoDevices(t, async (home) => {
    await home.owner.add("Undecided.", { id: "glaze" });
    home.write("陶艺/plan.md", "Nothing yet.\n");
  });
  await revise(laptop.owner, "UPDATE", "glaze", { content: "Celadon, thinly." });
  await revise(desk.owner, "UPDATE", "glaze", { content: "我们改用天目釉。" });
  laptop.write("陶艺/plan.md", "Throw bowls.\n");
  desk.write("陶艺/plan.md", "Trim plates.\n");
  await converge(laptop, desk);
  assert.deepEqual(await contents(laptop), ["Celadon, thinly.", "Throw bowls.", "Trim plates.", "我们改用天目釉。"]);
  assert.equal((await conflicts(laptop)).length, 2);
  assert.equal((await laptop.owner.recall("celadon 天目釉", { min_score: 0 })).conflicts.length > 0, true);

  for (const ids of await conflicts(desk)) await desk.owner.post("/v1/conflicts/resolve", { ids, keep: "both" });
  await converge(desk, laptop);
  assert.deepEqual(await conflicts(laptop), []);
});

test("changes to one page, to one record's fields and to a note's lines are joined", async (t) => {
  const windows = (text) => "\uFEFF" + text.replaceAll("\n", "\r\n");
  const { laptop, desk } = await twoDevices(t, (home) =>
    home.commit({ "domains/projects.md": windows(page), "list.md": "one\n\ntwo\n\nthree\n" }),
  );
  await revise(laptop.owner, "UPDATE", id, { tags: ["alpha"], importance: 0.9 });
  const { transaction_id } = await revise(laptop.owner, "ARCHIVE", "kiln-order");
  await revise(desk.owner, "UPDATE", id, { tags: ["due"] });
  for (const [home, name] of [
    [laptop, "cups"],
    [desk, "plates"],
  ]) {
    home.write("domains/projects.md", home.read("domains/projects.md") + block(name, `Make ${name}.`));
  }
  laptop.write("list.md", "ONE\n\ntwo\n\nthree\n");
  desk.write("list.md", "one\n\ntwo\n\nTHREE\n");
  await converge(laptop, desk);

  assert.deepEqual(await contents(laptop), [
    "# Projects\n\nKept by hand.",
    "Make cups.",
    "Make plates.",
    "ONE\n\ntwo\n\nTHREE",
    oldText,
  ]);
  const { tags, importance } = await laptop.owner.memory(id);
  assert.deepEqual([tags.sort(), importance], [["alpha", "due"], 0.9]);
  assert.match(laptop.read("domains/projects.md"), /^\uFEFF# Projects\r\n\r\nKept by hand\.\r\n/);
  await desk.owner.post(`/v1/transactions/${transaction_id}/undo`);
  assert.equal((await desk.owner.memory("kiln-order")).status, "current");
});

test("an edit outlives an archive or a deletion, and a revision from before it is stale", async (t) => {
  const { laptop, desk } = await twoDevices(t, async (home) => {
    for (const name of ["kiln", "wheel", "sieve"]) await home.owner.add(`The ${name} is old.`, { id: name });
  });
  const before = await laptop.owner.memory("sieve");
  await revise(laptop.owner, "ARCHIVE", "kiln");
  fs.rmSync(path.join(laptop.vault, (await laptop.owner.memory("wheel")).path));
  for (const name of ["kiln", "wheel", "sieve"]) {
    await revise(desk.owner, "UPDATE", name, { content: `The ${name} is new.` });
  }
  await converge(laptop, desk);
  assert.deepEqual(await contents(laptop), ["The kiln is new.", "The sieve is new.", "The wheel is new."]);
  const late = { content: "The sieve is lost.", expected_revision: before.revision };
  await laptop.owner.refused("revision_conflict", "PATCH", "/v1/memory/sieve", late);
  await laptop.owner.call("PATCH", "/v1/memory/sieve", {
    ...late,
    expected_revision: (await desk.owner.memory("sieve")).revision,
  });
});

test("conflict markers that another device committed are reported, and never served", async (t) => {
  const { laptop, desk } = await twoDevices(t);
  await laptop.commit({ "batch.md": "<<<<<<< HEAD\nbatch size 12\n=======\nbatch size 16\n>>>>>>> phone\n" });
  await converge(laptop, desk);
  assert.deepEqual(await desk.owner.found("batch size", { min_score: 0 }), []);
  assert.equal((await desk.owner.get("/v1/status")).problems[0].path, "batch.md");
});

test("an edit that is kept out of Git is never overwritten, and a link is never written", async (t) => {
  const { laptop, desk } = await twoDevices(t, (home) => home.write("shop.md", "Pay in cash.\n"));
  laptop.write("shop.md", "Pay by transfer.\n");
  desk.write("shop.md", "Pay with 4111 1111 1111 1111.\n");
  await sync(laptop);
  assert.match((await desk.owner.refused("revision_conflict", "POST", "/v1/sync", {})).message, /shop\.md/);
  assert.match(desk.read("shop.md"), /4111/);
  desk.git("checkout", "shop.md");
  await sync(desk);
  assert.deepEqual(await contents(desk), ["Pay by transfer."]);

  fs.symlinkSync("shop.md", path.join(laptop.vault, "link.md"));
  laptop.git("add", "link.md");
  laptop.git("commit", "--quiet", "--message", "Link");
  await sync(laptop);
  assert.match((await desk.owner.refused("unavailable", "POST", "/v1/sync", {})).message, /link\.md.*a link/);
  desk.assertClean();
});
