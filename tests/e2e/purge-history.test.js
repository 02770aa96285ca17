// Cleaning Git's history of a record, and keeping its private text.

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";

import { addRule, assertHalted, commitAll, converge, revise, sync, twoDevices } from "./helpers/devices.js";
import { Home } from "./helpers/home.js";
import { traces } from "./helpers/traces.js";

const inGit = (home, words) => traces(path.join(home.vault, ".git"), words);
const hidden = (text) => `---\nprivacy: no-upload\n---\n${text}\n`;

test("a note that was made private by hand leaves Git and stays on the disk", async (t) => {
  const home = await Home.serving(t);
  await home.commit({ "Health.md": "Zorblat has a cough.\n", "kiln.md": "The kiln fires on Sundays.\n" });
  const open = await home.run(["purge", "Health.md", "--history", "--yes"]);
  assert.match(open.stderr, /still open[^]*memoor private/);

  home.write("Health.md", hidden("Zorblat has a cold."));
  await commitAll(home);
  const asked = await home.run(["purge", "Health.md", "--history"]);
  assert.match(asked.stdout, /a cough[^]*Kept on the disk, out of Git: Health.md/);
  assert.match(asked.stderr, /Nothing was purged/);
  await home.ok("purge", "Health.md", "--history", "--yes");
  assert.deepEqual(inGit(home, ["zorblat"]), []);
  assert.equal(home.read("Health.md"), hidden("Zorblat has a cold."));
  assert.equal(home.git("status", "--porcelain"), "?? Health.md");
  assert.equal((await home.owner.memory("Health.md")).content, "Zorblat has a cold.");
});

const makePrivate = (home, id) => revise(home.owner, "UPDATE", id, { privacy: "no-upload" });
const texts = async (home, id) => (await home.owner.get(`/v1/memory/${id}/history`)).versions.map((one) => one.content);

test("a record that moved to the private store keeps its versions there, on each device that has it", async (t) => {
  const { remote, laptop, desk } = await twoDevices(t, async ({ owner }) => {
    await owner.add("The kiln is blue.", { id: "kiln", target: "domains/notes.md" });
    await owner.add("Zorblat takes 5 mg.", { id: "dose", target: "domains/notes.md" });
    await revise(owner, "SUPERSEDE", "dose", { content: "Zorblat takes 6 mg." });
  });
  remote.git("config", "receive.denyNonFastForwards", "false");
  await laptop.owner.refused("invalid_request", "POST", "/v1/memory/dose/purge", { history: true });
  for (const home of [laptop, desk]) await makePrivate(home, "dose");
  const versions = await texts(laptop, "dose");
  assert.ok(versions.includes("Zorblat takes 5 mg."));
  await desk.owner.add("Clay comes on Mondays.");
  await sync(desk);

  await laptop.ok("purge", "dose", "--history", "--yes");
  await sync(laptop, { replace_remote: true });
  assert.match(await desk.ok("sync", "--accept-purge"), /private record "dose" stays on this device/);
  await converge(laptop, desk);
  assert.doesNotMatch(remote.history(), /zorblat|dose/i);
  for (const home of [laptop, desk]) {
    assert.deepEqual(traces(home.vault, ["zorblat"]), []);
    assert.deepEqual(await texts(home, "dose"), versions);
    assert.deepEqual(await home.owner.found("kiln"), ["The kiln is blue."]);
    assert.deepEqual(await home.owner.found("clay"), ["Clay comes on Mondays."]);
    assert.deepEqual((await home.owner.get("/v1/status")).problems, []);
    home.assertClean();
  }
});

test("what was made private before it was pushed is not pushed", async (t) => {
  const { remote, laptop } = await twoDevices(t);
  await laptop.owner.add("Zorblat takes 5 mg.", { id: "dose" });
  await makePrivate(laptop, "dose");
  await assertHalted(laptop, "purge_history");
  await laptop.ok("purge", "--history", "--yes");
  await sync(laptop);
  assert.deepEqual(traces(remote.top, ["zorblat"]), []);
  assert.equal((await laptop.owner.memory("dose")).content, "Zorblat takes 5 mg.");
});

test("a record that only the private store has is left alone", async (t) => {
  const home = await Home.serving(t);
  const { id } = await home.owner.add("Zorblat has a cough.", { privacy: "sensitive" });
  await home.owner.refused("not_found", "POST", `/v1/memory/${id}/purge`, { history: true });
  assert.equal((await home.owner.memory(id)).content, "Zorblat has a cough.");
});

test("no device loses a private file by replacing the remote or accepting the purge", async (t) => {
  const { remote, laptop, desk } = await twoDevices(t, (home) => home.write("Health.md", "Zorblat has a cough.\n"));
  remote.git("config", "receive.denyNonFastForwards", "false");
  addRule(laptop, "Health.md: no-upload");
  desk.write("Health.md", "Zorblat has a cold.\n");
  const copy = await desk.owner.add("Zorblat has a cough.", { privacy: "no-upload", scope: "project:trip" });

  await laptop.ok("purge", "Health.md", "--history", "--yes");
  await assertHalted(laptop, "replace_remote");
  await sync(laptop, { replace_remote: true });
  // The rule reaches this device only with the new history.
  assert.match(await desk.ok("sync", "--accept-purge"), /"Health.md" stays on this device/);
  await converge(laptop, desk);
  assert.doesNotMatch(remote.history(), /Zorblat/);
  assert.equal(laptop.read("Health.md"), "Zorblat has a cough.\n");
  assert.equal(desk.read("Health.md"), "Zorblat has a cold.\n");
  assert.equal((await desk.owner.memory(copy.id)).content, "Zorblat has a cough.");
  for (const home of [laptop, desk]) assert.deepEqual(inGit(home, ["zorblat"]), []);
});
