// Syncing files that have a Git filter.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";

import { addRule, bareRemote, commitAll, contents, converge, device, sync, syncState } from "./helpers/devices.js";
import { attach, attachmentsTravel, bytesOf, installLfs, lfsDevice, noSettings, picture } from "./helpers/lfs.js";

/** Two devices with LFS, which both have `bowl.png`. */
async function sharingBowl(t) {
  const remote = bareRemote(t);
  const [laptop, desk] = await Promise.all([lfsDevice(t, remote), lfsDevice(t, remote)]);
  await attach(laptop, { "bowl.png": "bowl" });
  await converge(laptop, desk);
  return { remote, laptop, desk };
}

const lfsObjects = (home) =>
  fs.globSync(".git/lfs/objects/*/*/*", { cwd: home.vault }).map((file) => bytesOf(home, file));

describe("Git LFS", { concurrency: 2 }, () => {
  test("attachments are added, changed and removed on both devices", (t) => attachmentsTravel(t, bareRemote(t)));

  test("two versions are both kept, and an edit that is not committed is never overwritten", async (t) => {
    const { laptop, desk } = await sharingBowl(t);
    await attach(laptop, { "bowl.png": "red" });
    await sync(laptop);
    desk.write("bowl.png", picture("blue"));
    assert.match((await desk.owner.refused("revision_conflict", "POST", "/v1/sync", {})).message, /bowl\.png/);
    await commitAll(desk);
    await converge(desk, laptop);
    for (const home of [laptop, desk]) {
      const [copy] = fs.globSync("bowl-conflict-*.png", { cwd: home.vault });
      assert.deepEqual([bytesOf(home, "bowl.png"), bytesOf(home, copy)], [picture("blue"), picture("red")]);
      home.assertClean();
    }
  });

  test("a device without it syncs pointers and says so, and gets the files once it has it", async (t) => {
    const { remote, laptop } = await sharingBowl(t);
    const bare = await device(t, remote, noSettings);
    assert.match((await sync(bare)).notes.join(), /Git LFS pointers on this device: 1/);
    await attach(laptop, { "bowl.png": "glazed bowl" });
    await bare.owner.add("Clay comes on Mondays.");
    await converge(laptop, bare);
    assert.deepEqual(await contents(laptop), ["Clay comes on Mondays."]);
    assert.deepEqual(bytesOf(laptop, "bowl.png"), picture("glazed bowl"));

    installLfs(bare);
    assert.deepEqual((await sync(bare)).notes, []);
    assert.deepEqual(bytesOf(bare, "bowl.png"), picture("glazed bowl"));
    bare.assertClean();
  });

  test("a file that the remote lacks is named, holds up no memory, and comes later", async (t) => {
    const { remote, laptop, desk } = await sharingBowl(t);
    await attach(laptop, { "cup.png": "cup" });
    await laptop.owner.add("The cup is new.");
    await sync(laptop);
    const [store, away] = [path.join(remote.folder, "lfs"), path.join(remote.top, "away")];
    fs.renameSync(store, away);
    assert.equal((await desk.run(["sync"])).code, 1);
    const { state, detail } = await syncState(desk);
    assert.match(`${state} ${detail}`, /^failed .*cup\.png/);
    assert.deepEqual(await contents(desk), ["The cup is new."]);

    fs.rmSync(store, { recursive: true, force: true });
    fs.renameSync(away, store);
    assert.equal((await sync(desk)).state, "synced");
    assert.deepEqual(bytesOf(desk, "cup.png"), picture("cup"));
  });

  test("a purge keeps attachments, with the usual hook too, and erases the stored copy of a private one", async (t) => {
    const { remote, laptop, desk } = await sharingBowl(t);
    remote.git("config", "receive.denyNonFastForwards", "false");
    for (const home of [laptop, desk]) {
      home.git("config", "--unset", "core.hooksPath");
      home.git("lfs", "install", "--local");
    }
    await laptop.owner.add("Zorblat visits the clinic.", { id: "visits" });
    await attach(laptop, { "bowl.png": "glazed bowl" });
    await converge(laptop, desk);
    await attach(desk, { "cup.png": "cup" });
    await laptop.owner.post("/v1/memory/visits/purge");
    await sync(laptop, { replace_remote: true });
    await sync(desk, { accept_purge: true });
    await converge(desk, laptop);
    for (const home of [laptop, desk]) {
      assert.deepEqual([bytesOf(home, "bowl.png"), bytesOf(home, "cup.png")], [picture("glazed bowl"), picture("cup")]);
      home.assertClean();
    }

    addRule(laptop, "Scans: sensitive");
    await attach(laptop, { "Scans/passport.png": "passport" });
    await laptop.owner.refused("unavailable", "POST", "/v1/sync", {});
    await laptop.ok("purge", "--history", "--yes");
    await sync(laptop);
    assert.deepEqual(bytesOf(laptop, "Scans/passport.png"), picture("passport"));
    assert.deepEqual(
      lfsObjects(laptop).sort(Buffer.compare),
      ["bowl", "glazed bowl", "cup"].map(picture).sort(Buffer.compare),
    );
    assert.equal(fs.globSync("lfs/objects/*/*/*", { cwd: remote.folder }).length, 3);
  });
});

test("a note under any other filter arrives as its text, and is never committed without it", async (t) => {
  const remote = bareRemote(t);
  const [laptop, desk] = await Promise.all([device(t, remote), device(t, remote)]);
  for (const home of [laptop, desk]) {
    for (const way of ["clean", "smudge"]) home.git("config", `filter.rot13.${way}`, "tr a-z n-za-m");
  }
  await laptop.commit({ ".gitattributes": "notes/** filter=rot13\n" });
  for (const text of ["the safe is behind the map", "the safe is behind the zither"]) {
    await laptop.commit({ "notes/safe.md": `${text}\n` });
    await converge(laptop, desk);
    assert.deepEqual(await desk.owner.found("safe"), [text]);
    desk.assertClean();
  }
  desk.write("notes/safe.md", "the safe is gone\n");
  await sync(desk);
  assert.doesNotMatch(remote.history(), /the safe/);
});
