// The owner's decisions beyond a plain approval: stale proposals, replacements, and undoing in part.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { addition, change } from "./helpers/deadline.js";
import { contents, revise } from "./helpers/devices.js";
import { decide, transaction } from "./helpers/forge-cases.js";
import { Home, until } from "./helpers/home.js";

const refused = (home, code, verb, { transaction_id }, body = {}) =>
  home.owner.refused(code, "POST", `/v1/transactions/${transaction_id}/${verb}`, body);

/** Approves what a dry run shows, and checks that this is what was saved. */
async function approveAsShown(home, proposal, choices) {
  const preview = await decide(home, "approve", proposal, { dry_run: true, ...choices });
  const saved = await decide(home, "approve", proposal, { expected_revision: preview.revision, ...choices });
  assert.equal(saved.status, "applied");
  for (const { after } of preview.results ?? [preview]) {
    if (!after) continue;
    const { updated_at, recorded_at, superseded_at } = await home.owner.memory(after.id);
    assert.partialDeepStrictEqual(await home.owner.memory(after.id), {
      ...after,
      updated_at,
      recorded_at,
      superseded_at,
    });
  }
  return saved;
}

test("a stale proposal", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const phone = await home.client("phone", "propose");
  const start = async (id, content, operation, proposed, fields) => {
    await owner.add(content, { id, ...fields });
    return revise(phone, operation, id, proposed);
  };

  await t.test("is applied with all its fields, as one approval, only as it was last shown", async () => {
    const proposed = { content: "The salary is 60,000.", privacy: "sensitive", confidence: "verified", tags: ["pay"] };
    const proposal = await start("salary", "The salary is 50,000.", "SUPERSEDE", proposed, { privacy: "public" });
    await revise(owner, "UPDATE", "salary", { content: "The salary is 52,000.", importance: 0.9 });
    const listed = await transaction(home, proposal);
    assert.equal(listed.results[0].current.content, "The salary is 52,000.");
    await refused(home, "revision_conflict", "approve", proposal);
    await refused(home, "revision_conflict", "approve", proposal, { expected_revision: listed.revision });
    const { revision } = await decide(home, "approve", proposal, { dry_run: true });
    await revise(owner, "UPDATE", "salary", { tags: ["work"] });
    await refused(home, "revision_conflict", "approve", proposal, { expected_revision: revision });

    await approveAsShown(home, proposal);
    const saved = await owner.memory("salary");
    assert.partialDeepStrictEqual(saved, { ...proposed, tags: ["work", "pay"], importance: 0.9, client: "phone" });
    assert.equal((await owner.memory(saved.supersedes)).content, "The salary is 52,000.");
    assert.partialDeepStrictEqual(await transaction(home, proposal), { status: "applied", approved_by: "tester" });
    await refused(home, "revision_conflict", "approve", proposal, { expected_revision: revision });
    await decide(home, "undo", proposal);
    assert.equal((await owner.memory("salary")).content, "The salary is 52,000.");
  });

  await t.test("keeps a privacy level that was raised meanwhile, and its text out of Git", async () => {
    const proposal = await start("clinic", "Goes to a clinic.", "UPDATE", {
      content: "Sees Dr Quill.",
      privacy: "public",
    });
    await revise(owner, "UPDATE", "clinic", { privacy: "sensitive" });
    await approveAsShown(home, proposal, { edits: [{ id: "clinic", content: "Sees Dr Quoll." }] });
    assert.partialDeepStrictEqual(await owner.memory("clinic"), { content: "Sees Dr Quoll.", privacy: "sensitive" });
    assert.doesNotMatch(home.git("log", "--all", "--patch"), /Dr Qu/);
    await home.restart();
    assert.equal((await transaction(home, proposal)).status, "applied");
  });

  await t.test("keeps the other lines that were edited, and the text if it changes only a field", async () => {
    const lines = "Clay on Monday.\n\nGlaze on Tuesday.\n\nFire on Friday.";
    const proposal = await start("week", lines, "UPDATE", { old_value: "Friday", new_value: "Sunday" });
    const tagging = await revise(phone, "UPDATE", "week", { tags: ["plan"] });
    await revise(owner, "UPDATE", "week", { old_value: "Monday", new_value: "Saturday" });
    for (const one of [proposal, tagging]) await approveAsShown(home, one);
    const content = "Clay on Saturday.\n\nGlaze on Tuesday.\n\nFire on Sunday.";
    assert.partialDeepStrictEqual(await owner.memory("week"), { content, tags: ["plan"] });
  });

  await t.test("brings back a record that was archived, expired or deleted, unless it archives it", async () => {
    const ends = {
      archived: (id) => revise(owner, "ARCHIVE", id),
      expired: (id) => revise(owner, "UPDATE", id, { expire_at: "2020-01-01" }),
      deleted: (id, added) => decide(home, "undo", added),
    };
    for (const [id, end] of Object.entries(ends)) {
      const added = await owner.add(`A walrus, soon ${id}.`, { id });
      const rewording = await revise(phone, "SUPERSEDE", id, { content: `A narwhal, once ${id}.` });
      const archiving = await revise(phone, "ARCHIVE", id);
      await end(id, added);
      await until(async () => id !== "expired" || (await owner.memory(id)).status === "archived");
      assert.equal((await approveAsShown(home, archiving)).diff, "");
      await approveAsShown(home, rewording);
      assert.ok((await owner.found("narwhal")).includes(`A narwhal, once ${id}.`), id);
    }
  });

  await t.test("overwrites no record that has taken its id", async () => {
    const proposal = await phone.add("The shop's deadline is in May.", { id: "deadline" });
    await owner.add("Taxes are due in April.", { id: "deadline" });
    const { id } = await approveAsShown(home, proposal);
    assert.equal((await owner.memory(id)).content, "The shop's deadline is in May.");
    assert.equal((await owner.memory("deadline")).content, "Taxes are due in April.");
  });

  await t.test("does not block the rest of its list", async () => {
    for (const [id, skip, content] of [
      ["red", [], "The door is blue."],
      ["grey", ["grey"], "The door is green."],
    ]) {
      const saved = await owner.add(`The door is ${id}.`, { id });
      const list = [change("UPDATE", saved, { content: "The door is blue." }), addition(`An otter in ${id}.`)];
      const proposal = await phone.post("/v1/transactions", list);
      await revise(owner, "UPDATE", id, { content: "The door is green." });
      await refused(home, "invalid_request", "approve", proposal, { skip: ["salary"] });
      await refused(home, "invalid_request", "approve", proposal, { skip: proposal.results.map((one) => one.id) });
      const { results } = await (skip.length
        ? decide(home, "approve", proposal, { skip })
        : approveAsShown(home, proposal));
      assert.deepEqual(
        results.map(({ outcome }) => outcome),
        [skip.length ? "discarded" : "updated", "added"],
      );
      assert.equal((await owner.memory(id)).content, content);
    }
  });
  assert.equal(home.git("branch", "--list", "memoor/*"), "");
  home.assertClean();
});

test("an approval replaces the record that it contradicts, and is undone with it", async (t) => {
  const home = await Home.serving(t);
  const phone = await home.client("phone", "propose", { privacy: "sensitive" });
  const [old, next] = ["The rent is due on 2031-03-01.", "The rent is due on 2031-04-11."];
  const first = await home.owner.add(old, { id: "rent" });
  await revise(home.owner, "UPDATE", "rent", { title: "Flat" });
  for (const privacy of ["internal", "sensitive"]) {
    const proposal = await phone.add(next, { privacy });
    const [related] = (await transaction(home, proposal)).results[0].related;
    assert.partialDeepStrictEqual(related, { conflict: true, record: { title: "Flat" } });
    const replacing = (expected_revision) => ({ replacements: [{ old_id: "rent", expected_revision }] });
    await refused(home, "revision_conflict", "approve", proposal, replacing(first.revision));
    const { results } = await decide(home, "approve", proposal, replacing(related.revision));
    assert.deepEqual(await contents(home), [next]);
    // A record in Git never names a private one, and the two stores cannot share a commit.
    const isOpen = privacy === "internal";
    assert.equal((await home.owner.memory("rent")).superseded_by, isOpen ? proposal.id : null);
    const transactions = new Set(results.map(({ transaction_id }) => transaction_id));
    assert.equal(transactions.size, isOpen ? 1 : 2);
    for (const transaction_id of transactions) await decide(home, "undo", { transaction_id });
    assert.deepEqual(await contents(home), [old]);
  }
  home.assertClean();
});

test("undoing a rejection makes the proposal wait again, also if it came from the inbox", async (t) => {
  const home = await Home.serving(t);
  home.write("transactions/inbox/backups.json", JSON.stringify(addition("Backups run on Fridays.")));
  const pending = async () => (await home.owner.get("/v1/transactions?status=pending")).transactions;
  const [proposal] = await until(async () => (await pending()).length && pending());
  const isIn = (folder) => fs.existsSync(path.join(home.vault, "transactions", folder, "backups.json"));
  await decide(home, "reject", proposal, { reason: "Not yet" });
  await until(() => isIn("rejected"));
  // As a crash during the rejection would leave it.
  home.git("branch", `memoor/tx/${proposal.id}`, proposal.revision);
  await home.ok("undo", proposal.id);
  await home.restart();
  assert.deepEqual(await pending(), [proposal]);
  await decide(home, "approve", proposal);
  assert.deepEqual(await contents(home), ["Backups run on Fridays."]);
  assert.deepEqual(["inbox", "rejected", "applied"].map(isIn), [false, false, true]);
  assert.equal(home.git("for-each-ref", "refs/memoor", "refs/heads/memoor"), "");
  home.assertClean();
});

test("a partial undo takes back all that it can, names the rest, and goes on later", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const page = { target: "domains/notes.md" };
  const list = await owner.post(
    "/v1/transactions",
    ["Ash", "Birch", "Cedar"].map((id) => addition(`${id} grows.`, { record_id: id, ...page })),
  );
  const later = await revise(owner, "UPDATE", "Birch", { content: "Birch fell." });
  await refused(home, "revision_conflict", "undo", list);
  const left = [{ id: "Birch", title: null, content: "Birch fell.", cause: "changed" }];
  for (const [dry_run, count] of [
    [true, 2],
    [false, 2],
    [false, 0],
  ]) {
    assert.partialDeepStrictEqual(await decide(home, "undo", list, { partial: true, dry_run }), {
      count,
      not_undone: left,
    });
  }
  assert.deepEqual(await contents(home), ["Birch fell."]);
  assert.partialDeepStrictEqual(await transaction(home, list), { partly_undone: true, undone_by: null });

  await decide(home, "undo", later);
  const { transaction_id } = await decide(home, "undo", list);
  assert.deepEqual(await contents(home), []);
  assert.partialDeepStrictEqual(await transaction(home, list), { partly_undone: false, undone_by: transaction_id });
  await refused(home, "revision_conflict", "undo", list);

  // The old record cannot be restored, so the one that replaced it must stay.
  const old = await owner.add("Elm stands.", { id: "elm" });
  const swap = await owner.post("/v1/transactions", [
    addition("Oak stands.", { record_id: "oak" }),
    change("ARCHIVE", old, { superseded_by: "oak" }),
    addition("Yew stands."),
  ]);
  await revise(owner, "UPDATE", "elm", { tags: ["felled"] });
  const { not_undone } = await decide(home, "undo", swap, { partial: true });
  assert.deepEqual(
    not_undone.map(({ id, cause }) => `${id} ${cause}`),
    ["oak linked", "elm changed"],
  );
  assert.deepEqual(await contents(home), ["Oak stands."]);
  home.assertClean();
});

test("titles that name different subjects are no conflict", async (t) => {
  const home = await Home.serving(t);
  const add = (date, title) => home.owner.add(`The birthday is on ${date}.`, { title });
  const count = async () => (await home.owner.get("/v1/conflicts")).conflicts.length;
  await add("1990-03-04", "Ann");
  assert.partialDeepStrictEqual((await add("1988-07-21", "Bob")).related, [{ conflict: false }]);
  assert.deepEqual([await count(), (await home.owner.recall("birthday")).conflicts], [0, []]);
  await add("1990-04-03", "Ann");
  assert.deepEqual([await count(), await home.owner.get("/v1/conflicts/count")], [1, { count: 1 }]);
});

test("the commands approve a stale proposal as previewed, and undo in part", async (t) => {
  const home = await Home.serving(t);
  const memories = ["Open at nine.", "The kiln is blue."].map((content, at) => ({ id: `note-${at}`, content }));
  const saved = await home.owner.post("/v1/memory/batch", { memories });
  const reword = (api, content) =>
    api.call("PATCH", "/v1/memory/note-0", { content, expected_revision: saved.revision });
  const { transaction_id } = await reword(await home.client("chat", "propose"), "Open at ten.");
  await reword(home.owner, "Open at noon.");
  assert.match(await home.ok("review"), /memoor approve \S+ --dry-run/);
  const [, command] = /To save this: memoor (.*)/.exec(await home.ok("approve", transaction_id, "--dry-run"));
  await home.ok(...command.split(" "));

  const { stderr } = await home.run(["undo", saved.transaction_id, "--partial"]);
  assert.match(stderr, /Not undone: note-0/);
  assert.deepEqual(
    (await home.owner.get("/v1/memory")).memories.map(({ content }) => content),
    ["Open at ten."],
  );
  assert.match(await home.ok("log"), /partly undone/);
});
