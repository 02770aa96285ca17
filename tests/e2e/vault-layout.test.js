// How the vault looks in an editor and on a forge: its folders, its files' names and its log.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { contents, converge, revise, twoDevices } from "./helpers/devices.js";
import { Home } from "./helpers/home.js";

const subject = (home) => home.git("log", "-1", "--format=%s");
const folderOf = async (home, { id }) => path.dirname((await home.owner.memory(id)).path);

test("a new record goes in its project's folder, and follows it to another project", async (t) => {
  const home = await Home.serving(t);
  await home.commit({
    ".gitignore": "build/\n",
    "domains/projects/Kiln/plan.md": "Fire it on Fridays.\n",
    "domains/projects/old.md": "---\nid: old\nscope: project:acme/api\n---\n\nThe API is versioned by date.\n",
  });
  const add = (scope, fields) => home.owner.add(`A rule of ${scope}`, { scope, ...fields });
  const api = await add("project:acme/api");
  assert.equal(await folderOf(home, api), "domains/projects/acme-api");
  assert.equal(await folderOf(home, await add("project:读书会", { kind: "preference" })), "domains/preferences/读书会");
  assert.equal(await folderOf(home, await add("project:../..")), "domains/projects/note");
  assert.equal(await folderOf(home, await add("project:kiln")), "domains/projects/Kiln");
  assert.equal(await folderOf(home, await add("project:build")), "domains/projects");
  assert.equal(await folderOf(home, await add("user")), "domains/notes");

  await revise(home.owner, "ARCHIVE", api.id);
  await revise(home.owner, "UPDATE", api.id, { status: "current" });
  assert.equal((await home.owner.memory(api.id)).path, api.path);
  for (const id of [api.id, "old"]) await revise(home.owner, "UPDATE", id, { scope: "project:gateway" });
  assert.equal(await folderOf(home, api), "domains/projects/gateway");
  assert.equal((await home.owner.memory("old")).path, "domains/projects/old.md");
  home.assertClean();
});

test("a rule for a project's folder covers its new records, and those that leave it", async (t) => {
  const home = await Home.serving(t);
  await home.commit({ "POLICY.md": "---\nfolders:\n  domains/projects/merger: sensitive\n---\n" });
  const { id } = await home.owner.add("The buyer is Globex", { scope: "project:merger" });
  await revise(home.owner, "UPDATE", id, { scope: "project:other" });
  assert.equal((await home.owner.memory(id)).privacy, "sensitive");
  assert.doesNotMatch(home.git("log", "-p"), /globex/i);
});

test("a file's name follows its text, unless something depends on the name", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const first = await owner.add("Staging uses port 5432");
  const second = await revise(owner, "SUPERSEDE", first.id, { content: "Staging uses port 6543" });
  assert.equal(second.path, first.path.replace("5432", "6543"));
  assert.ok(!fs.existsSync(path.join(home.vault, first.path)));
  const { replaced } = await owner.memory(first.id);
  assert.match((await owner.memory(replaced.id)).path, /^superseded\/staging-uses-port-5432-\w{4}\.md$/);
  await owner.post(`/v1/transactions/${second.transaction_id}/undo`);
  assert.equal((await owner.memory(first.id)).path, first.path);

  const linked = await owner.add("The kiln is in bay 4");
  await owner.add(`Ask Ann before you move [[${path.basename(linked.path, ".md")}]]`);
  const [embedded, inMarkdown] = [await owner.add("The gym is in Leeds"), await owner.add("Milk comes on Monday")];
  await home.commit({ "Hub.md": `![[${path.basename(embedded.path)}]] and [milk](${inMarkdown.path})\n` });
  const named = await owner.add("The deadline is in May", { id: "deadline" });
  await home.commit({ "domains/notes/rent-is-900.md": "---\nid: rent\n---\n\nRent is 900\n" });
  for (const [id, kept] of [
    [linked.id, linked.path],
    [embedded.id, embedded.path],
    [inMarkdown.id, inMarkdown.path],
    [named.id, named.path],
    ["rent", "domains/notes/rent-is-900.md"],
  ]) {
    assert.equal((await revise(owner, "UPDATE", id, { content: `All is new for ${id}` })).path, kept);
  }
  home.assertClean();
});

test("words that the owner takes out of a proposal are in neither its name nor the log", async (t) => {
  const home = await Home.serving(t);
  const { id, transaction_id } = await (await home.client("chat", "propose")).add("Ann owes Ben 500 pounds");
  await home.owner.post(`/v1/transactions/${transaction_id}/approve`, { edits: [{ id, content: "Ann knows Ben" }] });
  assert.equal(subject(home), 'Add "Ann knows Ben"');
  assert.doesNotMatch(home.git("log", "-p", "main"), /owes/);
});

test("a record that two devices rename ends as one file, or as a conflict", async (t) => {
  const ids = [];
  const { laptop, desk } = await twoDevices(t, async (home) => {
    for (const text of ["Tea is at four", "Lunch is at noon"]) ids.push((await home.owner.add(text)).id);
  });
  await revise(laptop.owner, "SUPERSEDE", ids[0], { content: "Tea is at five" });
  await revise(desk.owner, "UPDATE", ids[0], { tags: ["meals"] });
  await revise(laptop.owner, "SUPERSEDE", ids[1], { content: "Lunch is at one" });
  await revise(desk.owner, "SUPERSEDE", ids[1], { content: "Lunch is at two", scope: "project:canteen" });
  await converge(laptop, desk);
  for (const home of [laptop, desk]) {
    assert.deepEqual(await contents(home), ["Lunch is at one", "Lunch is at two", "Tea is at five"]);
    assert.equal((await home.owner.get("/v1/memory?scope=project:canteen")).memories.length, 2);
    const tea = await home.owner.memory(ids[0]);
    assert.deepEqual([tea.tags, /tea-is-at-five/.test(tea.path)], [["meals"], true]);
    assert.equal((await home.owner.get("/v1/conflicts")).conflicts.length, 1);
    assert.deepEqual((await home.owner.get("/v1/status")).problems, []);
  }
});

test("a commit's subject says what changed, as plain text", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const { id } = await owner.add("We pin Node 22.11 (LTS).");
  assert.equal(subject(home), 'Add "We pin Node 22.11 (LTS)."');
  const { transaction_id } = await revise(owner, "SUPERSEDE", id, { content: "我们固定用 Node 24。" });
  assert.equal(subject(home), 'Supersede with "我们固定用 Node 24。"');
  await owner.post(`/v1/transactions/${transaction_id}/undo`);
  assert.equal(subject(home), 'Undo a change to "We pin Node 22.11 (LTS)."');
  await revise(owner, "ARCHIVE", id);
  assert.equal(subject(home), 'Archive "We pin Node 22.11 (LTS)."');

  await owner.add("It fixes #12\nfor @ann [skip ci]");
  assert.equal(subject(home), 'Add "It fixes 12 for ann skip ci"');
  await owner.add("The studio's second kiln takes nine hours to cool, so unload it on the next morning");
  assert.equal(subject(home), 'Add "The studio\'s second kiln takes nine hours to cool, so unload…"');
  await owner.add("陶艺工作室的第二座窑需要九个小时才能冷却，所以第二天早上再开窑");
  assert.match(subject(home), /^Add "陶艺工作室的第二座窑.*…"$/);
  await owner.add("In May", { id: "alpha-deadline" });
  assert.equal(subject(home), "Add alpha-deadline");
  await owner.post("/v1/memory/batch", { memories: ["Glaze is dry", "Clay is wet"].map((content) => ({ content })) });
  assert.equal(subject(home), 'Add "Glaze is dry" and 1 more');
});

test("no subject outlasts a purge of its record, or tells of a private one", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const memories = ["Quokka sightings are secret", "Clay is wet", "Glaze is dry"].map((content) => ({ content }));
  const [{ id }] = (await owner.post("/v1/memory/batch", { memories })).results;
  await revise(owner, "SUPERSEDE", id, { content: "Wombat sightings are secret" });
  await owner.add("Platypus sightings too", { privacy: "sensitive" });
  await home.ok("purge", id, "--yes");
  assert.doesNotMatch(home.git("log", "-p", "--all"), /quokka|wombat|platypus/i);
  assert.match(home.git("log", "--format=%s"), /^Add a record in clay-is-wet-\w{4}\.md and 1 more$/m);
});

test("a purge leaves a record's name in no link, and its project's in no folder", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const address = await owner.add("Kim lives in Acacia Avenue", { scope: "project:zorbcorp" });
  await home.commit({ "Hub.md": `Visit [Kim](${address.path}#top) soon.\n` });
  await owner.add(`See [Kim](${path.basename(address.path)})`);
  await home.ok("purge", address.id, "--yes");
  assert.equal(home.read("Hub.md"), "Visit [Kim]([purged]#top) soon.\n");
  assert.doesNotMatch(home.git("log", "-p", "--all"), /acacia|zorbcorp/i);
  assert.doesNotMatch(fs.readdirSync(home.vault, { recursive: true }).join("\n"), /acacia|zorbcorp/);
  assert.ok(!fs.readFileSync(path.join(home.folder, "index/catalog.db")).includes("zorbcorp"));
});

test("making a record private says that links still tell its name", async (t) => {
  const { owner } = await Home.serving(t);
  const { id, path: file } = await owner.add("Mo is in rehab");
  await owner.add(`Call about [[${path.basename(file, ".md")}]]`);
  const { notes } = await revise(owner, "UPDATE", id, { privacy: "sensitive" });
  assert.match(notes.join("\n"), /Other notes link to its file/);
});

test("Git's reflogs follow each write", async (t) => {
  const home = await Home.serving(t);
  const [first, second] = [await home.owner.add("Clay is wet"), await home.owner.add("Glaze is dry")];
  for (const name of ["HEAD", "main"]) {
    assert.equal(home.git("rev-parse", `${name}@{1}`, `${name}@{0}`), `${first.revision}\n${second.revision}`);
  }
});
