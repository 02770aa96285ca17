// A repository that has lost objects, as after `git gc --prune=now` beside a write.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";

import { change } from "./helpers/deadline.js";
import { contents, converge, twoDevices } from "./helpers/devices.js";
import { Faults, needsFaults } from "./helpers/faults.js";
import { Api, Home, until } from "./helpers/home.js";
import { doctor } from "./helpers/program.js";

const env = { MEMOOR_SERVER_PORT: "0" };
const page = "domains/notes.md";
const texts = ["Shelf one is full.", "Shelf three is full.", "Shelf two is full."];
const isSettled = (home) => !fs.existsSync(path.join(home.vault, ".git/memoor/unsettled"));
const repair = async (home) => JSON.parse(await home.ok("repair", "--json"));
const isDamaged = async (home) =>
  (await home.owner.get("/v1/status")).problems.some(({ message }) =>
    /history is damaged.*memoor repair/.test(message),
  );

function objectFile(home, name, repository = "vault") {
  const top = path.join(home.folder, repository);
  const id = home.git("-C", top, "rev-parse", name);
  return path.join(top, ".git/objects", id.slice(0, 2), id.slice(2));
}

const lose = (home, names, repository) =>
  names.map((name) => objectFile(home, name, repository)).forEach((file) => fs.rmSync(file));

async function shelves(home, fields = { target: page }) {
  for (const name of ["one", "two", "three"]) {
    await home.owner.add(`Shelf ${name} is full.`, { id: name, on_similar: "keep", ...fields });
  }
  await until(() => isSettled(home));
}

async function withoutIndex(home) {
  await home.stop();
  fs.rmSync(path.join(home.folder, "index"), { recursive: true });
  await home.start();
}

async function assertWhole(home) {
  assert.equal(await isDamaged(home), false);
  const record = await home.owner.memory("three");
  await home.owner.post("/v1/transactions", change("UPDATE", record, { content: "Shelf three is empty." }));
  await home.stop();
  home.git("gc", "--quiet");
  assert.equal((await doctor(home)).history.result, "ok");
}

/** What is lost, what the repair then reports, and how many of the three transactions are left. */
const losses = {
  "the last version of a page": [[`HEAD:${page}`], { restored: 1, lost: 0, rewritten: 0 }, 3],
  "the last commit's trees": [["HEAD^{tree}", "HEAD:domains"], { lost: 0, rewritten: 0 }, 3],
  "an old version": [[`HEAD~1:${page}`], { lost: 1, rewritten: 2 }, 3],
  "an old tree": [["HEAD~1:domains"], { lost: 1, rewritten: 2 }, 3],
  "an old commit": [["HEAD~1"], { lost: 1, rewritten: 1 }, 2],
  "all of the last commit": [["HEAD", "HEAD^{tree}", "HEAD:domains", `HEAD:${page}`], { lost: 1, rewritten: 0 }, 2],
};

describe("a damaged history", { concurrency: 2 }, () => {
  for (const [name, [objects, report, transactions]] of Object.entries(losses)) {
    test(`without ${name} is reported, served from the files, and repaired`, async (t) => {
      const home = await Home.serving(t, { env });
      await shelves(home);
      await home.stop();
      const text = home.read(page);
      lose(home, objects);
      assert.match(await home.ok("status"), /history is damaged.*memoor repair/);
      assert.partialDeepStrictEqual((await doctor(home)).history, { result: "failed" });
      await home.start();
      await withoutIndex(home);
      assert.deepEqual(await contents(home), texts);
      assert.equal((await home.owner.found("three"))[0], "Shelf three is full.");
      await until(async () => (await new Api(home).get("/healthz")).status === "degraded");

      assert.partialDeepStrictEqual(await repair(home), report);
      assert.equal(home.read(page), text);
      assert.equal((await home.owner.get("/v1/transactions")).transactions.length, transactions);
      await until(() => isSettled(home));
      home.assertClean();
      assert.deepEqual(await repair(home), { restored: 0, lost: 0, rewritten: 0, notes: [], notes_keyed: [] });
      await assertWhole(home);
    });
  }

  test("that a real gc makes beside a write is noticed by the running server", needsFaults, async (t) => {
    const home = new Home(t, { env });
    const faults = new Faults(t, home);
    await home.start();
    await shelves(home);
    // The objects are stored, and nothing names them yet.
    faults.arm("pause", 1, `sync\t${home.vault}/.git/objects\t`);
    const written = home.owner.send("POST", "/v1/memory", { content: "The kiln is hot." });
    await faults.paused();
    home.git("gc", "--quiet", "--prune=now");
    faults.disarm();
    const { status } = await written;
    await until(() => isDamaged(home));
    await repair(home);
    if (status < 300) assert.deepEqual(await home.owner.found("kiln"), ["The kiln is hot."]);
    await until(() => isSettled(home));
    home.assertClean();
    await assertWhole(home);
  });

  test("with a garbled object is found by the doctor, and repaired", async (t) => {
    const home = await Home.serving(t, { env });
    await shelves(home);
    await home.stop();
    for (const [name, bytes] of [
      [`HEAD:${page}`, "garbled"],
      [`HEAD~1:${page}`, ""],
    ]) {
      const file = objectFile(home, name);
      fs.rmSync(file);
      fs.writeFileSync(file, bytes);
    }
    assert.equal((await doctor(home)).history.result, "failed");
    await withoutIndex(home);
    assert.deepEqual(await contents(home), texts);
    assert.partialDeepStrictEqual(await repair(home), { restored: 1, lost: 1 });
    await assertWhole(home);
    home.assertClean();
  });

  test("of the private store is repaired there", async (t) => {
    const home = await Home.serving(t, { env });
    await shelves(home, { privacy: "no-upload" });
    await home.stop();
    lose(home, ["HEAD", "HEAD^{tree}"], "state/private");
    await withoutIndex(home);
    assert.deepEqual(await contents(home), texts);
    await until(() => isDamaged(home));
    assert.partialDeepStrictEqual(await repair(home), { lost: 1 });
    await assertWhole(home);
    assert.equal(home.git("-C", "../state/private", "status", "--porcelain"), "");
    assert.equal(home.git("-C", "../state/private", "fsck", "--no-dangling"), "");
    assert.doesNotMatch(home.git("log", "--all", "--patch"), /is full/);
  });

  test("is repaired with no private note or secret committed, and with proposals, tags and staged work kept", async (t) => {
    const home = await Home.serving(t, { env });
    await home.commit({ "POLICY.md": home.read("POLICY.md").replace(/^folders:\n/m, "$&  Journal: no-upload\n") });
    await shelves(home);
    const proposer = await home.client("proposer", "propose");
    const [kept, broken] = [await proposer.add("The kiln is hot."), await proposer.add("The wheel is new.")];
    home.write("Journal/monday.md", "I broke the porcelain.\n");
    home.write("domains/notes/key.md", `The porcelain key is ghp_${"a1B2c3".repeat(6)}.\n`);
    await home.stop();
    home.git("tag", "--annotate", "--message", "Mine", "mine");
    home.write("draft.txt", "Staged.\n");
    home.git("add", "draft.txt");
    home.write("draft.txt", "Changed since.\n");
    lose(home, ["HEAD~1", `memoor/tx/${broken.transaction_id}:${broken.path}`]);

    await home.start();
    assert.deepEqual((await repair(home)).notes, [`The proposal ${broken.transaction_id} is lost.`]);
    assert.equal(home.git("show", ":draft.txt"), "Staged.");
    assert.equal(home.git("rev-parse", "mine^{tree}"), home.git("rev-parse", "HEAD^{tree}"));
    assert.doesNotMatch(home.git("cat-file", "--batch-all-objects", "--batch"), /porcelain/);
    await home.owner.post(`/v1/transactions/${kept.transaction_id}/approve`);
    await assertWhole(home);
  });

  test("with files that a power failure has cut short or emptied is served and repaired", async (t) => {
    const home = await Home.serving(t, { env });
    await shelves(home);
    await home.stop();
    const head = home.git("rev-parse", "HEAD");
    const files = [`HEAD:${page}`, "HEAD:domains"].map((name) => objectFile(home, name));
    files.forEach((file) => fs.chmodSync(file, 0o600));
    fs.truncateSync(files[0], Math.floor(fs.statSync(files[0]).size * 0.8));
    fs.writeFileSync(files[1], "junk");
    fs.truncateSync(path.join(home.vault, ".git/refs/heads/main"));
    await home.start();
    await withoutIndex(home);
    assert.deepEqual(await contents(home), texts);
    assert.partialDeepStrictEqual(await repair(home), { lost: 0, rewritten: 0 });
    assert.equal(home.git("rev-parse", "HEAD"), head);
    await assertWhole(home);
  });

  test("with no reflog keeps the commits before the gap", async (t) => {
    const home = await Home.serving(t, { env });
    await shelves(home);
    await home.stop();
    const older = home.git("rev-parse", "HEAD~2");
    lose(home, ["HEAD~1"]);
    fs.rmSync(path.join(home.vault, ".git/logs"), { recursive: true });
    await home.start();
    assert.match((await repair(home)).notes[0], /kept as refs\/memoor\/salvaged\//);
    assert.equal(home.git("for-each-ref", "--format=%(objectname)", "refs/memoor/salvaged"), older);
    await assertWhole(home);
    home.assertClean();
  });

  test("gets back from the remote what was pushed, so that no commit changes", async (t) => {
    // Devices that start in different seconds get a merge on top of the last write.
    let written;
    const { laptop, desk } = await twoDevices(t, async (home) => {
      await shelves(home);
      written = home.git("rev-parse", "HEAD");
    });
    const head = laptop.git("rev-parse", "HEAD");
    lose(laptop, [`${written}~1`, `${written}~2:${page}`]);
    assert.deepEqual(await repair(laptop), { restored: 2, lost: 0, rewritten: 0, notes: [], notes_keyed: [] });
    assert.equal(laptop.git("rev-parse", "HEAD"), head);
    assert.ok(!fs.existsSync(path.join(laptop.vault, ".git/memoor/spare")));
    await desk.owner.add("The kiln is hot.");
    await converge(desk, laptop);
  });
});
