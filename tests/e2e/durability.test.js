import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { exported } from "./helpers/contents.js";
import { addition, change, plant } from "./helpers/deadline.js";
import { Home, long, soak, until } from "./helpers/home.js";

test("16 clients write 1,000 records at once, and lose none", async (t) => {
  const home = await Home.serving(t);
  const waiting = Array.from({ length: 1000 }, (_, at) => `Shelf ${at} holds batch ${at * 7}.`);
  const wanted = new Set(waiting);
  const write = async (_, number) => {
    const client = await home.client(`writer-${number}`, "write");
    for (let text; (text = waiting.pop());) {
      const receipt = await client.add(text, number % 4 === 0 ? { target: "domains/notes.md" } : {});
      assert.equal(receipt.outcome, "added");
    }
  };
  await Promise.all(Array.from({ length: 16 }, write));
  assert.deepEqual(new Set((await exported(home)).map((memory) => memory.content)), wanted);
  assert.equal((await home.owner.get("/v1/status")).records, 1000);
  await home.stop();
  assert.equal(home.git("rev-list", "--count", "HEAD"), "1001");
  assert.ok(fs.readdirSync(path.join(home.vault, "domains/notes")).length < 300);
  home.assertClean();
});

test("of many changes from one revision exactly one wins, and of many repeats one is kept", async (t) => {
  const home = await Home.serving(t);
  const transaction = await plant(home);
  const times = (act) => Promise.all(Array.from({ length: 8 }, (_, at) => act(at)));
  const replies = await times((at) =>
    home.owner.send("POST", "/v1/transactions", { ...transaction, new_value: `2027-01-0${at + 1}` }),
  );
  assert.deepEqual(replies.map((reply) => reply.status).sort(), [200, ...Array(7).fill(409)]);
  const receipts = await times(() => home.owner.add("Said by everyone."));
  assert.deepEqual(receipts.map((receipt) => receipt.outcome).sort(), ["added", ...Array(7).fill("duplicate")]);
});

test("after kill -9 at any moment, every acknowledged write is there, and no half of one", async (t) => {
  const home = await Home.serving(t);
  const proposer = await home.client("proposer", "propose");
  const [saved, proposed] = [[], []];
  let counter = await home.owner.add("The counter is 0.", { id: "counter", target: "domains/notes.md" });
  let [serial, counted, seed] = [0, 0, 20261225];
  const acknowledged = () => saved.length + proposed.length + counted;
  const writers = [
    async () => {
      const name = `pair ${++serial}`;
      const halves = [addition(`${name} left`, { target: "domains/notes.md" }), addition(`${name} right`)];
      await home.owner.post(
        "/v1/transactions",
        halves.map((half) => ({ ...half, on_similar: "keep" })),
      );
      saved.push(`${name} left`);
    },
    async () => {
      const text = `private ${++serial}`;
      await home.owner.add(text, { privacy: "no-upload", on_similar: "keep" });
      saved.push(text);
    },
    async () => proposed.push((await proposer.add(`proposal ${++serial}`, { on_similar: "keep" })).transaction_id),
    async () => {
      counter = await home.owner.post("/v1/transactions", change("SUPERSEDE", counter, { new_value: counted + 1 }));
      counted += 1;
    },
  ];

  for (let round = 0; round < (soak ? 1000 : long ? 50 : 10); round++) {
    const running = writers.map(async (write) => {
      for (;;) await write();
    });
    const ended = Promise.allSettled(running);
    // However slow the machine, the later kills have acknowledged writes to lose.
    if (round === 2) await until(() => saved.length > 0 && proposed.length > 0 && counted > 0);
    seed = (seed * 48271) % 2147483647;
    // The four writers never rest, so the kill finds them at any step of their next writes.
    const goal = acknowledged() + (seed % 24);
    await until(() => acknowledged() >= goal);
    await home.stop("SIGKILL");
    for (const { reason } of await ended) assert.ok(!(reason instanceof assert.AssertionError), reason);
    await home.start();

    home.assertClean();
    assert.equal(home.git("-C", "../state/private", "status", "--porcelain"), "");
    const memories = await until(() => exported(home).catch(() => false));
    const texts = new Set(memories.map((memory) => memory.content));
    for (const text of saved) assert.ok(texts.has(text), text);
    for (const text of texts)
      assert.ok(texts.has(text.replace(/left|right/, (side) => (side === "left" ? "right" : "left"))), text);
    const pending = new Set(home.git("for-each-ref", "--format=%(refname:lstrip=4)", "refs/heads/memoor").split("\n"));
    for (const id of proposed) assert.ok(pending.has(id), id);
    counter = await home.owner.memory("counter");
    const value = Number(/\d+/.exec(counter.content));
    assert.ok(value === counted || value === counted + 1);
    assert.equal(memories.filter((memory) => memory.status === "superseded").length, (counted = value));
  }
});

test("files that a power cut took are written again, and edits made since are kept", async (t) => {
  const home = await Home.serving(t);
  const transaction = await plant(home);
  const [settled, oldPage] = [home.git("rev-parse", "HEAD"), home.read("domains/projects.md")];
  await home.owner.post("/v1/transactions", transaction);
  const [lost, emptied, edited] = await Promise.all(["One.", "Two!", "Three?"].map((text) => home.owner.add(text)));
  await home.stop();

  // What a cut can leave: the commits and the marker are on the disk, and the files and Git's index are not.
  home.write(".git/memoor/unsettled", `memoor ${settled}\n`);
  home.write(".git/index", "");
  home.write("domains/projects.md", oldPage);
  fs.rmSync(path.join(home.vault, lost.path));
  home.write(emptied.path, "");
  home.write(edited.path, home.read(edited.path) + "Added by hand.\n");
  await home.start();
  assert.equal(home.git("status", "--porcelain"), ` M ${edited.path}`);
  assert.equal((await home.owner.memory(edited.id)).content, "Three?\nAdded by hand.");
});

test("deleting or damaging the index loses nothing", async (t) => {
  const home = await Home.serving(t);
  await home.owner.post("/v1/transactions", await plant(home));
  const proposer = await home.client("proposer", "propose");
  await home.owner.add("A private matter.", { privacy: "sensitive" });
  await proposer.add("Still waiting.");
  await home.owner.post(`/v1/transactions/${(await proposer.add("Turned down.")).transaction_id}/reject`);
  const byId = (items) => Object.fromEntries(items.map((item) => [item.id, item]));
  const snapshot = async () => [
    byId(await exported(home)),
    byId((await home.owner.get("/v1/transactions")).transactions),
    await proposer.found("waiting"),
  ];
  const before = await snapshot();
  const index = path.join(home.folder, "index");
  const harms = [
    () => fs.rmSync(index, { recursive: true }),
    () => fs.rmSync(path.join(index, "catalog.db")),
    () => fs.readdirSync(index).forEach((file) => fs.writeFileSync(path.join(index, file), "damaged".repeat(999))),
  ];
  for (const harm of harms) {
    await home.stop();
    harm();
    await home.start();
    assert.deepEqual(await snapshot(), before);
  }
});
