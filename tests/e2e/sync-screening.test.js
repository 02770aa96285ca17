// What is committed by hand though it must stay out of Git: sync halts, and one purge lets it go on.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import {
  addRule,
  assertHalted,
  bareRemote,
  commitAll,
  converge,
  device,
  sync,
  syncState,
  twoDevices,
} from "./helpers/devices.js";
import { Home, until } from "./helpers/home.js";
import { traces } from "./helpers/traces.js";

const key = "ghp_" + "R8x2Lq7Zt4Vb9Nc3Mk6Hd1Fg5Js0Wy8Pe2Ua";
const hidden = (text) => `---\nprivacy: no-upload\n---\n${text}\n`;
const flagged = async (home) => (await syncState(home)).files.map(({ path, reason }) => `${path} ${reason}`);
const problems = async (home) =>
  (await home.owner.get("/v1/status")).problems.filter(({ message }) => /Git's history/.test(message));
const inGit = (home, words) => traces(path.join(home.vault, ".git"), words);

test("all that a push would send is checked, and purging it needs no force and no step elsewhere", async (t) => {
  const { remote, laptop, desk } = await twoDevices(t, (home) => {
    addRule(home, "Journal: no-upload\n  Health.md: no-upload");
    home.write("deploy.md", "Deploys run on Fridays.\n");
  });
  const request = { operation: "ADD", domain: "notes", content: "Zorblat asks.", source: "me", reason: "new" };
  const files = {
    ".env": `TOKEN=${key}\n`,
    "Health (conflicted copy 2026-12-29).md": "Zorblat has a cough.\n",
    "Journal/monday.md": "Zorblat dreams.\n",
    "Journal/scan.png": "\0zorblat",
    "deploy.md": `Deploys run on Fridays.\n\nUse ${key}\n`,
    "diary.md": hidden("Zorblat keeps a diary."),
    "transactions/inbox/ask.json": JSON.stringify({ ...request, privacy: "no-upload" }),
    "windows.txt": Buffer.from(`\uFEFFTOKEN=${key}\r\n`, "utf16le"),
    [`${key}.txt`]: "Nothing.\n",
  };
  for (const [file, text] of Object.entries(files)) laptop.write(file, text);
  laptop.write("gone.md", hidden("Zorblat was here."));
  laptop.write("kiln.md", "The kiln fires on Sundays.\n");
  await commitAll(laptop, "Backup of Journal/monday.md and kiln.md");
  fs.rmSync(path.join(laptop.vault, "gone.md"));
  await commitAll(laptop, `Tidy up\n\nThe token is ${key}`);
  const message = `commit:${laptop.git("rev-parse", "HEAD").slice(0, 10)}`;
  await laptop.owner.add("The sieve is 80 mesh.");
  await desk.owner.add("Clay comes on Mondays.");
  await sync(desk);

  await assertHalted(laptop, "purge_history");
  await laptop.restart();
  assert.deepEqual(await flagged(laptop), [
    ".env secret",
    "Health (conflicted copy 2026-12-29).md private",
    "Journal/monday.md private",
    "Journal/scan.png private",
    `${message} secret`,
    "deploy.md secret",
    "diary.md private",
    `${key}.txt secret`,
    "gone.md private",
    "transactions/inbox/ask.json private",
    "windows.txt secret",
  ]);
  assert.match((await laptop.run(["sync"])).stderr, /"deploy.md" \(a secret in line 3\)[^]*purge --history/);
  assert.match(await laptop.ok("status"), /halted.*Journal\/monday.md/);
  await assertHalted(laptop, "purge_history", { replace_remote: true, accept_purge: true, allow_public: true });
  assert.doesNotMatch(laptop.log, /Journal|ghp_/);

  const refused = await laptop.run(["purge", "--history"]);
  assert.match(refused.stdout, /diary.md +stays on the disk[^]*gone.md +is not on the disk/);
  assert.match(refused.stderr, /Nothing was purged/);
  assert.doesNotMatch(await laptop.ok("purge", "--history", "--yes"), /replace-remote/);
  for (const [file, text] of Object.entries(files)) assert.equal(laptop.read(file), text.toString());
  const words = ["zorblat", key, "monday.md", "diary.md"];
  assert.deepEqual(inGit(laptop, words), []);
  assert.deepEqual(await problems(laptop), []);

  await converge(laptop, desk);
  assert.deepEqual(traces(remote.top, words), []);
  assert.equal(desk.read("deploy.md"), "Deploys run on Fridays.\n");
  assert.equal(desk.read("kiln.md"), "The kiln fires on Sundays.\n");
  assert.deepEqual(await desk.owner.found("sieve"), ["The sieve is 80 mesh."]);
  assert.match(await laptop.ok("purge", "--history"), /holds no private file/);
});

test("a private folder stays private under another name, with its attachments and copies", async (t) => {
  const remote = bareRemote(t);
  const home = await device(t, remote);
  const text = "Zorblat dreams of the sea every night, and tells nobody about it.\n";
  addRule(home, "Journal: no-upload");
  home.write("Journal/monday.md", text);
  home.write("Journal/pictures/sea.png", "\0zorblat");
  await home.owner.post("/v1/reindex");
  fs.renameSync(path.join(home.vault, "Journal"), path.join(home.vault, "Diary"));
  home.write("old/dream.txt", text);
  home.write("pictures/kiln.png", "\0kiln");
  await commitAll(home);
  await assertHalted(home, "purge_history");
  assert.deepEqual(await flagged(home), [
    "Diary/monday.md private",
    "Diary/pictures/sea.png private",
    "old/dream.txt private",
  ]);
});

test("neither the sync that runs by itself nor the one at shutdown sends it", async (t) => {
  const remote = bareRemote(t);
  const home = await device(t, remote, { MEMOOR_SYNC_INTERVAL: "1h" });
  await until(async () => (await syncState(home)).state === "synced");
  home.write("diary.md", hidden("Zorblat keeps a diary."));
  await commitAll(home);
  await home.owner.add("The sieve is 80 mesh.");
  await home.restart();
  await until(async () => (await syncState(home)).needs === "purge_history");
  await home.ok("purge", "--history", "--yes");
  await until(() => remote.history().includes("80 mesh"));
  assert.deepEqual(traces(remote.top, ["zorblat"]), []);
});

test("the owner can let a named secret through, but no other and no private note", async (t) => {
  const remote = bareRemote(t);
  const home = await device(t, remote);
  home.write("howto.md", `A token looks like ${key}\n`);
  home.write("diary.md", hidden("Zorblat keeps a diary."));
  await commitAll(home);
  await home.owner.refused("forbidden", "POST", "/v1/sync", { allow_secret: "diary.md" });
  await home.owner.refused("not_found", "POST", "/v1/sync", { allow_secret: "" });
  await assertHalted(home, "purge_history", { allow_secret: "howto.md" });
  assert.deepEqual(await flagged(home), ["diary.md private"]);
  await home.ok("purge", "--history", "--yes");
  home.write("howto.md", `# Tokens\n\nA token looks like ${key}\n`);
  home.git("commit", "--quiet", "--all", "--message", "Add a heading");
  await home.restart();
  await sync(home);
  assert.match(remote.history(), /# Tokens/);

  home.write("howto.md", `${home.read("howto.md")}Mine is ${key.replace("R8", "Q7")}\n`);
  home.git("commit", "--quiet", "--all", "--message", "Add mine");
  await assertHalted(home, "purge_history");
  assert.deepEqual((await syncState(home)).files, [{ path: "howto.md", line: 4, reason: "secret" }]);
});

test("with no remote, the owner's status keeps naming what was committed", async (t) => {
  const home = await Home.serving(t);
  const names = (wanted) => until(async () => (await problems(home)).map(({ path }) => path).join() === wanted, wanted);
  await home.commit({ "Journal/monday.md": "Zorblat dreams.\n", "keys.txt": `${key}\n` });
  await names("keys.txt");
  addRule(home, "Journal: no-upload");
  await names("Journal/monday.md,keys.txt");
  home.git("rm", "--quiet", "--cached", "keys.txt");
  home.git("commit", "--quiet", "--message", "Untrack");
  await home.restart();
  await names("Journal/monday.md,keys.txt");
  assert.deepEqual((await (await home.client("agent", "write")).get("/v1/status")).problems, []);
  await home.ok("sync", "--allow-secret", "keys.txt");
  await names("Journal/monday.md");
  await home.ok("purge", "--history", "--yes");
  await names("");
  assert.deepEqual(inGit(home, ["zorblat", "monday"]), []);
});

test("an adopted vault's history is checked before its first push", async (t) => {
  const remote = bareRemote(t);
  const home = new Home(t, { env: remote.env });
  const files = { "Diary/one.md": "Zorblat dreams.\n", "Diary/one.png": "\0zorblat", "Work/order.md": "Order clay.\n" };
  for (const [file, text] of Object.entries(files)) home.write(file, text);
  home.git("init", "--quiet", "--initial-branch=main");
  await commitAll(home);
  home.write(".gitignore", "*.tmp\n");
  await commitAll(home);
  await home.start();
  addRule(home, "Work: internal");
  home.write("POLICY.md", home.read("POLICY.md").replace(/^adopted: held/m, "adopted: released"));
  await assertHalted(home, "purge_history");
  assert.deepEqual(await flagged(home), ["Diary/one.md private", "Diary/one.png private"]);
  await home.ok("purge", "--history", "--yes");
  await sync(home);
  assert.match(remote.history(), /Order clay/);
  assert.deepEqual(traces(remote.top, ["zorblat"]), []);
  assert.equal(home.read("Diary/one.md"), files["Diary/one.md"]);
});

test("what was pushed by hand leaves the remote by a replacement, and each device keeps its files", async (t) => {
  const { remote, laptop, desk } = await twoDevices(t, (home) => addRule(home, "Journal: no-upload"));
  remote.git("config", "receive.denyNonFastForwards", "false");
  const files = {
    "Journal/monday.md": "Zorblat dreams.\n",
    "Journal/scan.png": "\0zorblat",
    "deploy.md": `Use ${key}\n`,
  };
  for (const [file, text] of Object.entries(files)) laptop.write(file, text);
  await commitAll(laptop);
  laptop.git("push", "--quiet", remote.folder, "main");
  await sync(desk);
  desk.write("Journal/monday.md", "Zorblat dreams of the sea.\n");
  await commitAll(desk);
  desk.git("push", "--quiet", remote.folder, "main");
  desk.write("kiln.md", "The kiln fires on Sundays.\n");
  await laptop.commit({ "deploy.md": "Use the token in the password manager.\n" });

  await laptop.ok("purge", "--history", "--yes");
  await assertHalted(laptop, "replace_remote");
  await sync(laptop, { replace_remote: true });
  await assertHalted(desk, "accept_purge");
  assert.match(await desk.ok("sync", "--accept-purge"), /"Journal\/monday.md" stays on this device/);
  await converge(laptop, desk);

  assert.doesNotMatch(remote.history(), /zorblat|ghp_|scan.png/i);
  assert.equal(laptop.read("Journal/monday.md"), "Zorblat dreams.\n");
  assert.equal(desk.read("Journal/monday.md"), "Zorblat dreams of the sea.\n");
  for (const home of [laptop, desk]) {
    assert.equal(home.read("Journal/scan.png"), "\0zorblat");
    assert.equal(home.read("deploy.md"), "Use the token in the password manager.\n");
    assert.equal(home.read("kiln.md"), "The kiln fires on Sundays.\n");
    assert.deepEqual(inGit(home, ["zorblat", key]), []);
  }
});
