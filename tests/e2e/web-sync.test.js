// Sync on the web app's Status screen.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { assertAccessible, doubleTap, press, sees, signedInPage, visit } from "./helpers/browser.js";
import { bareRemote, commitAll, contents, device, sync, syncState } from "./helpers/devices.js";
import { Home, until } from "./helpers/home.js";

test("the Sync card", async (t) => {
  const remote = bareRemote(t);
  const [home, desk] = await Promise.all([device(t, remote), device(t, remote)]);
  const { id } = await home.owner.add("The sieve is 80 mesh.");
  const page = await signedInPage(t, home);
  const card = page.getByRole("region", { name: "Sync" });
  const sheet = page.getByRole("dialog");
  const syncNow = (outcome) => press(page, "Sync now").then(() => sees(page, outcome));
  await visit(page, "Status");

  await t.test("says what a sync really did", async () => {
    await sees(card, "Not pushed yet");
    await syncNow("Changes sent");
    await sees(card, "In sync");
    assert.match(remote.history(), /80 mesh/);
    await syncNow("Nothing new on either side");
    await desk.owner.add("Slip is liquid clay.");
    await sync(desk);
    await syncNow("Changes received");
  });

  await t.test("is not in sync while an edit by hand waits", async () => {
    home.write("notes/by hand.md", "Wedge the clay twice.\n");
    await sees(card, "Not pushed yet");
    await syncNow("Changes sent");
    await sees(card, "In sync");
  });

  await t.test("is not in sync while writes are paused, and keeps no error from then", async () => {
    await home.ok("pause");
    await sees(card, /^Paused$/);
    assert.match(await home.ok("status"), /Sync\s+paused/);
    await home.owner.refused("writes_paused", "POST", "/v1/sync");
    await home.ok("resume");
    await sees(card, "In sync");
    assert.equal((await syncState(home)).detail, null);
  });

  await t.test("drops a failure once the remote is back, whoever syncs", async () => {
    const calm = await card.getByRole("paragraph").count();
    fs.renameSync(remote.folder, `${remote.folder}.away`);
    await syncNow("Not synced.");
    await sees(card, "Failed");
    fs.renameSync(`${remote.folder}.away`, remote.folder);
    await sync(home);
    await sees(card, "In sync");
    assert.equal(await card.getByRole("paragraph").or(card.getByRole("alert")).count(), calm);
  });

  await t.test("lets a false alarm through, and takes a private file out of Git, each after a look", async () => {
    const diary = "Journal/a note whose name is far too long for the screen of a phone.md";
    home.write(diary, "---\nprivacy: no-upload\n---\nDreams.\n");
    home.write(".env", "DATABASE_URL=postgres://ann:Tr0ub4dor-9x@db.example.com/app\n");
    await commitAll(home);
    await syncNow("Halted");
    await assertAccessible(page);
    await press(card, "Allow…");
    await sees(sheet, ".env:1");
    await press(sheet, "Allow and push");
    await card.getByText(".env:1").first().waitFor({ state: "detached" });

    await doubleTap(card.getByRole("button", { name: "Take them out of Git…" }), () => sees(sheet, diary));
    assert.match(home.git("log", "--patch"), /Dreams/);
    await assertAccessible(page);
    await press(sheet, "Take them out");
    await sees(card, "In sync");
    assert.match(home.read(diary), /Dreams/);
    assert.match(remote.history(), /Tr0ub4dor/);
    assert.doesNotMatch(remote.history(), /Dreams/);
  });

  await t.test("replaces the remote after a purge, and the other device accepts that", async () => {
    await sync(desk);
    remote.git("config", "receive.denyNonFastForwards", "false");
    await home.owner.post(`/v1/memory/${id}/purge`);
    await doubleTap(card.getByRole("button", { name: "Replace the remote's history…" }), () => sheet.waitFor());
    assert.match(remote.history(), /80 mesh/);
    await press(sheet, "Replace it");
    await sees(card, "In sync");
    assert.doesNotMatch(remote.history(), /80 mesh/);

    const other = await signedInPage(t, desk, { locale: "zh-CN" });
    await visit(other, "状态");
    await press(other, "立即同步");
    await press(other, "在这里也删除…");
    await assertAccessible(other);
    await press(other, "永久删除");
    await sees(other.getByRole("region", { name: "同步" }), "已是最新");
    assert.deepEqual(await contents(desk), ["Slip is liquid clay.", "Wedge the clay twice."]);
  });
});

test("after a purge, the first sync to an empty remote needs no replacing", async (t) => {
  const remote = bareRemote(t);
  const home = await Home.serving(t);
  await home.owner.add("Kept.");
  await home.owner.post(`/v1/memory/${(await home.owner.add("The sieve is 80 mesh.")).id}/purge`);
  Object.assign(home.env, remote.env, { MEMOOR_SYNC_INTERVAL: "1h" });
  await home.restart();
  await until(async () => (await syncState(home)).state === "synced");
  assert.match(remote.history(), /Kept/);
  assert.doesNotMatch(remote.history(), /80 mesh/);
});
