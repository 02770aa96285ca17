// Restoring a backup over a home that has been used since.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { withAgents } from "./helpers/agents.js";
import { contents as texts, converge, sync, twoDevices } from "./helpers/devices.js";
import { Faults, needsFaults } from "./helpers/faults.js";
import { Api, binary, Home, isRunning, until } from "./helpers/home.js";
import { App } from "./helpers/oauth.js";
import { SignedIn, signIn } from "./helpers/sign-in.js";
import { traces } from "./helpers/traces.js";

const newBackup = async (t, home) => {
  const file = path.join(new Home(t).folder, "backup.tar.gz");
  await home.ok("backup", file);
  return file;
};

/** Restores without asking, and deletes the archive of what was replaced. Gives the report. */
async function restore(home, file, ...options) {
  const report = JSON.parse(await home.ok("restore", file, "--yes", "--json", ...options));
  for (const kept of report.replaced_data) fs.rmSync(kept);
  return report;
}

function copyOf(t, home) {
  const copy = new Home(t);
  const filter = (file) => !["state/run", "index"].includes(path.relative(home.folder, file));
  fs.cpSync(home.folder, copy.folder, { recursive: true, preserveTimestamps: true, filter });
  copy.owner = new Api(copy, home.owner.token);
  return copy;
}

const statusOf = async (api, route = "/v1/status") => (await api.send("GET", route)).status;

test("a restore over a used home", async (t) => {
  const used = await Home.serving(t);
  const { owner } = used;
  const records = {
    lost: "The kiln key hangs by the door.",
    purged: "The landlord is called Zebulon.",
    withdrawn: "I take xylometazoline each night.",
    raised: "The safe stands behind the quince.",
    "purged-private": "My first pet was a wombat.",
  };
  for (const [id, text] of Object.entries(records)) {
    await owner.add(text, { id, ...(/raised|private/.test(id) && { privacy: "sensitive" }) });
  }
  await used.commit({ "Diary/monday.md": "I argued with the neighbour today.\n" });
  const clients = {};
  for (const name of ["revoked", "rotated", "narrowed", "same"]) clients[name] = await used.client(name, "write");
  const browser = await signIn(used);
  fs.writeFileSync(path.join(used.folder, "config.toml"), "[server]\ntrust_local = true\n");
  const file = await newBackup(t, used);

  fs.writeFileSync(path.join(used.folder, "config.toml"), "# Nothing.\n");
  await used.ok("forget", "lost");
  await owner.add("A newer thought.", { id: "newer" });
  for (const id of ["purged", "purged-private"]) await used.ok("purge", id, "--yes");
  await used.ok("private", "withdrawn");
  await used.ok("purge", "withdrawn", "--history", "--yes");
  await used.ok("private", "raised", "--no-upload");
  const policy = used.read("POLICY.md").replace(/^folders:.*\n/m, "$&  Diary: sensitive\n");
  await used.commit({ "POLICY.md": policy });
  await used.ok("client", "revoke", "revoked");
  const rotated = (await used.ok("client", "rotate", "rotated")).trim();
  await used.ok("client", "update", "narrowed", "--role", "read");
  await used.ok("client", "withhold", "same", "lost");
  await owner.call("DELETE", `/v1/sign-ins/${browser.id}`);

  const assertPurged = (home) => {
    assert.deepEqual(traces(home.folder, ["Zebulon", "wombat"]), []);
    assert.deepEqual(traces(home.vault, ["xylometazoline"]), []);
  };
  const levels = (home) =>
    Promise.all(["withdrawn", "raised", "Diary/monday.md"].map(async (id) => (await home.owner.memory(id)).privacy));
  const access = async (home) => [
    ...(await Promise.all(["revoked", "rotated", "same"].map((name) => statusOf(new Api(home, clients[name].token))))),
    await statusOf(new SignedIn(home, browser.cookie)),
    (await home.owner.get("/v1/clients")).clients.find(({ name }) => name === "narrowed").role,
  ];
  const assertNothingCameBack = async (home) => {
    assertPurged(home);
    await home.start();
    assert.equal((await home.owner.memory("lost")).status, "current");
    assert.deepEqual(await levels(home), ["sensitive", "no-upload", "sensitive"]);
    assert.equal(home.read("POLICY.md"), policy);
    assert.deepEqual(await access(home), [401, 401, 200, 401, "read"]);
    assert.equal(await statusOf(new Api(home, rotated)), 200);
    assert.equal(await statusOf(new Api(home)), 401);
    assert.equal(await statusOf(new Api(home, clients.same.token), "/v1/memory/lost"), 404);
  };

  await t.test("says what would change, and waits for the server to stop and for a yes", async () => {
    const shown = await used.ok("restore", file, "--dry-run");
    assert.match(shown, /These come back \(1\):\n {2}lost .*These go \(1\):\n {2}newer /s);
    assert.match(shown, /Purged: 2 records.*POLICY\.md.*narrowed, revoked, rotated.*config\.toml/s);
    assert.doesNotMatch(shown, /Zebulon|wombat/);
    assert.match((await used.run(["restore", file, "--yes"])).stderr, /already running.*Stop it first/s);
    await used.stop();
    assert.match((await used.run(["restore", file])).stderr, /Nothing was restored.*--yes/s);
    assert.match(used.git("grep", "A newer thought"), /newer/);
    assertPurged(used);
  });

  await t.test("brings back nothing that was purged, revoked or made private, even the second time", async (t) => {
    const home = copyOf(t, used);
    await restore(home, file);
    await restore(home, file);
    await assertNothingCameBack(home);
    assert.equal(await statusOf(home.owner, "/v1/memory/newer"), 404);
    assert.match(await home.ok("audit", "--all"), /CLIENT_REVOKE/);
  });

  await t.test("does the same if the vault is gone", async (t) => {
    const home = copyOf(t, used);
    fs.rmSync(home.vault, { recursive: true });
    await restore(home, file);
    await assertNothingCameBack(home);
  });

  await t.test("does the same if Git's objects and the ledger are damaged", async (t) => {
    const home = copyOf(t, used);
    fs.rmSync(path.join(home.vault, ".git/objects"), { recursive: true });
    fs.writeFileSync(path.join(home.folder, "state/privacy.db"), "x".repeat(5000));
    await restore(home, file);
    await assertNothingCameBack(home);
  });

  await t.test("goes by the histories if the log of purges is gone", async (t) => {
    const home = copyOf(t, used);
    fs.rmSync(path.join(home.folder, "state/purges.jsonl"));
    await restore(home, file);
    await assertNothingCameBack(home);
  });

  await t.test("brings back no token if the list of clients is damaged", async (t) => {
    const home = copyOf(t, used);
    fs.writeFileSync(path.join(home.folder, "state/clients.db"), "x".repeat(5000));
    assert.ok((await restore(home, file)).without_token.includes("revoked"));
    home.owner = new Api(home, (await home.ok("client", "rotate", "tester")).trim());
    assert.deepEqual((await access(await home.start())).slice(0, 4), [401, 401, 401, 401]);
  });

  await t.test("brings each back on request", async (t) => {
    const home = copyOf(t, used);
    await restore(home, file, "--allow-purged", "--allow-revoked", "--allow-looser-privacy", "--settings");
    await home.start();
    assert.equal((await home.owner.memory("purged")).content, records.purged);
    assert.deepEqual(await levels(home), ["internal", "sensitive", "internal"]);
    assert.deepEqual(await access(home), [200, 200, 200, 200, "write"]);
    assert.equal(await statusOf(new Api(home)), 200);
  });

  await t.test("can be taken back, with the archive of what it replaced", async (t) => {
    const home = copyOf(t, used);
    home.write("photo.png", "not text");
    const { replaced_data } = JSON.parse(await home.ok("restore", file, "--yes", "--json"));
    assert.ok(!fs.existsSync(path.join(home.vault, "photo.png")));
    await restore(home, replaced_data[0]);
    assert.equal(home.read("photo.png"), "not text");
    assert.match(await home.ok("show", "newer"), /A newer thought/);
    assertPurged(home);
  });

  await t.test("gives a home that has only been started the backup's clients", async (t) => {
    const home = new Home(t);
    await home.ok("status");
    await restore(home, file);
    home.owner = new Api(home, owner.token);
    assert.equal((await (await home.start()).owner.memory("purged")).content, records.purged);
  });
});

test("an OAuth token that was revoked stays so, and a later one goes on working", async (t) => {
  const home = await Home.serving(t);
  const app = await App.registered(home);
  const revoked = await app.connect({ role: "read" });
  const file = await newBackup(t, home);
  await app.revoke(revoked.refresh_token);
  const later = await (await App.registered(home, { client_name: "Other" })).connect({ role: "read" });
  await home.stop();
  await restore(home, file);
  await home.start(["--port", new URL(home.url).port]);
  assert.equal((await app.mcp(revoked.access_token)).status, 401);
  assert.equal((await app.refresh(revoked.refresh_token)).status, 400);
  assert.equal((await app.mcp(later.access_token)).status, 200);
});

test("a record that was made private stays so if only the vault is left", async (t) => {
  const home = await Home.serving(t);
  await home.owner.add("I take a pill each night.", { id: "pill" });
  await home.owner.add("The landlord is called Zebulon.", { id: "landlord" });
  const file = await newBackup(t, home);
  await home.ok("private", "pill");
  await home.ok("purge", "landlord", "--yes");
  await home.stop();
  fs.rmSync(path.join(home.folder, "state"), { recursive: true });
  await restore(home, file);
  assert.deepEqual(traces(home.folder, ["Zebulon"]), []);
  assert.equal((await (await home.start()).owner.memory("pill")).privacy, "no-upload");
});

test("a secret that was purged from the history stays out of it, and an id that was used again is kept", async (t) => {
  const home = await Home.serving(t);
  await home.owner.add("The first draft.", { id: "draft" });
  await home.ok("purge", "draft", "--yes");
  await home.owner.add("The second draft.", { id: "draft" });
  const secret = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  await home.commit({ "keys.txt": `token: ${secret}\n` });
  home.git("rm", "keys.txt");
  home.git("commit", "--message", "Remove the keys");
  const file = await newBackup(t, home);
  await home.ok("purge", "--history", "--yes");
  await home.ok("pause");
  await home.stop();
  await restore(home, file);
  assert.deepEqual(traces(home.folder, [secret]), []);
  assert.match(await home.ok("show", "draft"), /The second draft/);
  assert.match(await home.ok("status"), /paused/);
});

test("a turn that a purge deleted stays deleted, although the record was made after the backup", async (t) => {
  const { person, session } = await withAgents(t);
  const { home } = person;
  await session("claude-code").turn("The landlord is called Zebulon, by the way", "Noted.");
  const file = await newBackup(t, home);
  await home.ok("add", "The landlord is called Zebulon", "--id", "landlord");
  await home.ok("purge", "landlord", "--yes");
  await home.stop();
  await restore(home, file);
  assert.deepEqual(traces(path.join(home.folder, "state"), ["Zebulon"]), []);
});

test("a device that is restored goes on syncing, and pushes no purged text", async (t) => {
  const { remote, laptop, desk } = await twoDevices(t, async (first) => {
    await first.owner.add("The landlord is called Zebulon.", { id: "landlord" });
    await first.owner.add("The kiln is new.");
  });
  remote.git("config", "receive.denyNonFastForwards", "false");
  const file = await newBackup(t, laptop);
  await laptop.owner.add("The clay is late.");
  await laptop.ok("purge", "landlord", "--yes");
  await sync(laptop, { replace_remote: true });
  await sync(desk, { accept_purge: true });
  await laptop.stop();
  await restore(laptop, file);
  await laptop.start();
  await sync(laptop, { accept_purge: true, replace_remote: true });
  await converge(laptop, desk);
  assert.deepEqual(await texts(laptop), ["The clay is late.", "The kiln is new."]);
  assert.doesNotMatch(remote.history(), /Zebulon/);
});

test("a restore that is killed leaves the old home or the new one", needsFaults, async (t) => {
  const used = await Home.serving(t);
  await used.owner.add("Open, and from before.");
  const file = await newBackup(t, used);
  await used.owner.add("Open, and from after.");
  await used.owner.add("Private, and from after.", { privacy: "sensitive" });
  await used.stop();

  const outcomes = [];
  const steps = [
    ["vault/.restoring/incoming", 1],
    ["state/.restoring/state/", 4],
    ["vault/.restoring/vault/", 3],
    ["vault/.restoring/incoming/", 3],
    [".tar.gz.partial", 1],
  ];
  for (const [filter, step] of steps) {
    const home = copyOf(t, used);
    const env = { ...home.env };
    const faults = new Faults(t, { folder: home.folder, env, server: {} });
    faults.arm("pause", step, filter);
    const child = spawn(binary, ["restore", file, "--yes"], { env });
    const ended = once(child, "exit");
    await faults.paused();
    child.kill("SIGKILL");
    await ended;
    faults.disarm();

    outcomes.push(JSON.parse(await home.ok("list", "--json")).memories.length);
    await until(() => !isRunning(home.ownerProcess()));
    home.assertClean();
    assert.ok(!fs.existsSync(path.join(home.folder, "state/run/copy")));
    const archives = fs.readdirSync(home.folder).filter((name) => name.includes("before-restore"));
    assert.equal(archives.length, outcomes.at(-1) === 1 ? 1 : 0);
  }
  assert.deepEqual(outcomes, [3, 1, 1, 1, 1]);
});
