// `memoor init --vault` on a home that has memories.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";

import { contents, furnish } from "./helpers/contents.js";
import { Home, until } from "./helpers/home.js";

const addRule = (home, rule) =>
  home.write("POLICY.md", home.read("POLICY.md").replace(/^folders:\n/m, `$&  ${rule}\n`));
const init = async (home, folder) => JSON.parse(await home.ok("init", "--vault", folder, "--json"));
const history = (home) => home.git("log", "--all", "--patch");

/** A stopped home with records, proposals, and a journal that is kept out of Git. */
async function usedHome(t) {
  const home = await Home.serving(t);
  await furnish(home);
  addRule(home, "Journal: no-upload");
  await home.owner.post("/v1/reindex");
  home.write("Journal/monday.md", "I broke the porcelain.\n");
  await home.owner.post("/v1/reindex");
  const agent = await home.client("agent", "read");
  const before = await contents(home);
  await home.stop();
  return { home, agent, before };
}

describe("init --vault on a used home", { concurrency: 2 }, () => {
  for (const place of ["new", "empty"]) {
    test(`moves the vault whole to a folder that is ${place}, and writes the setting`, async (t) => {
      const { home, before } = await usedHome(t);
      const [old, folder] = [home.vault, path.join(home.folder, "笔记 notes")];
      const settings = "# Mine\n[repeats]\nthreshold = 0.9\n";
      fs.writeFileSync(path.join(home.folder, "config.toml"), settings);
      if (place === "empty") fs.mkdirSync(folder);
      assert.partialDeepStrictEqual(await init(home, folder), { brought_from: [old], held: false });
      assert.equal(fs.readFileSync(path.join(home.folder, "config.toml"), "utf8"), `vault = "${folder}"\n${settings}`);
      assert.deepEqual(fs.readdirSync(home.folder).sort(), ["config.toml", "index", "state", "笔记 notes"]);
      home.vault = folder;
      await home.start();
      assert.deepEqual(await contents(home), before);
      assert.equal(home.git("fsck", "--no-dangling"), "");
    });
  }

  test("merges it into a folder of notes, overwriting and opening nothing", async (t) => {
    const { home, agent, before } = await usedHome(t);
    const old = home.vault;
    home.vault = path.join(home.folder, "notes");
    const own = {
      "INDEX.md": "# My own index\n",
      "Work/glazes.md": "Tenmoku suits porcelain.\n",
      "Journal/monday.md": "Another Monday, with porcelain.\n",
    };
    for (const [file, text] of Object.entries(own)) home.write(file, text);
    const { brought_from, copies, held } = await init(home, home.vault);
    assert.deepEqual([brought_from, copies.length, held, fs.existsSync(old)], [[old], 1, true, false]);
    assert.deepEqual((await init(home, home.vault)).brought_from, []);

    await home.start();
    const after = await contents(home);
    assert.deepEqual(after.transactions, before.transactions);
    const isRecord = ([id]) => !id.endsWith(".md");
    const records = (all) => Object.entries(all.memories).filter(isRecord);
    assert.ok(records(before).length > 2);
    assert.partialDeepStrictEqual(after.memories, Object.fromEntries(records(before)));
    for (const [file, text] of Object.entries(own)) assert.equal(home.read(file), text);
    const journal = fs.readdirSync(path.join(home.vault, "Journal")).map((name) => home.read(`Journal/${name}`));
    assert.ok(journal.includes("I broke the porcelain.\n"));
    assert.match(home.read("POLICY.md"), /Journal: no-upload/);
    assert.deepEqual(await agent.found("porcelain"), []);
    assert.doesNotMatch(history(home), /porcelain/);
    const waiting = Object.values(before.transactions).find(({ status }) => status === "pending");
    await home.owner.post(`/v1/transactions/${waiting.id}/approve`);
  });

  test("does not let what the old folder's adoption opened count for the new one", async (t) => {
    const home = new Home(t);
    const [first, second] = ["first", "second"].map((name) => path.join(home.folder, name));
    home.vault = first;
    home.write("Work/order.md", "Order stoneware.\n");
    home.write("Diary/monday.md", "I broke the porcelain.\n");
    await init(home, first);
    addRule(home, "/: internal\n  Diary: no-upload");
    home.write("POLICY.md", home.read("POLICY.md").replace("adopted: held", "adopted: released"));
    await home.ok("add", "The kiln is hot.");

    home.vault = second;
    home.write("Letters/ann.md", "The porcelain is for Ann.\n");
    assert.partialDeepStrictEqual(await init(home, second), { brought_from: [first], copies: [first], held: true });
    assert.ok(fs.existsSync(path.join(first, "Diary/monday.md")));
    await home.start();
    const agent = await home.client("agent", "read");
    await until(async () => (await home.owner.found("porcelain")).length === 2);
    assert.equal((await home.owner.memory("Diary/monday.md")).privacy, "no-upload");
    assert.deepEqual([await agent.found("porcelain"), await agent.found("kiln")], [[], ["The kiln is hot."]]);
  });

  test("is the only command that takes up another folder", async (t) => {
    const home = new Home(t);
    await home.ok("add", "The kiln is hot.");
    const folder = path.join(home.folder, "other");
    assert.match((await home.run(["list", "--vault", folder])).stderr, /holds none[^]*memoor init --vault/);
    assert.match((await home.run(["init", "--vault", path.join(home.vault, "inner")])).stderr, /overlaps the old/);
    assert.ok(!fs.existsSync(folder));
    assert.match(await home.ok("list"), /kiln is hot/);
  });
});
