// Attachments in the real Git LFS.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

import { commitAll, converge, device, sync } from "./devices.js";

/** Keeps the tester's own Git settings, which may include LFS, from the program. */
export const noSettings = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };

/** Bytes that differ for each name, and that Git takes for binary. */
export const picture = (name) =>
  Buffer.concat([Buffer.from([0]), createHash("shake256", { outputLength: 4000 }).update(name).digest()]);

export const bytesOf = (home, file) => fs.readFileSync(path.join(home.vault, file));

/** Sets up the filter alone. The hook that uploads is left out, and kept from installing itself. */
export function installLfs(home) {
  home.git("config", "core.hooksPath", "/dev/null");
  home.git("lfs", "install", "--local", "--skip-repo");
}

export async function lfsDevice(t, remote, env) {
  const home = await device(t, remote, { ...noSettings, ...env });
  installLfs(home);
  return home;
}

export async function attach(home, files) {
  home.write(".gitattributes", "*.png filter=lfs diff=lfs merge=lfs -text\n");
  for (const [file, name] of Object.entries(files)) home.write(file, picture(name));
  await commitAll(home);
}

export async function attachmentsTravel(t, remote) {
  const [laptop, desk] = await Promise.all([lfsDevice(t, remote), lfsDevice(t, remote)]);
  await converge(laptop, desk);
  await attach(laptop, { "images/碗 1.png": "bowl", "images/cup.png": "cup" });
  await converge(laptop, desk);
  assert.match(desk.git("show", "HEAD:images/cup.png"), /^version https:\/\/git-lfs/);
  assert.deepEqual(bytesOf(desk, "images/碗 1.png"), picture("bowl"));

  fs.rmSync(path.join(desk.vault, "images/cup.png"));
  await attach(desk, { "images/碗 1.png": "glazed bowl" });
  await laptop.owner.add("The bowl is glazed.");
  await converge(desk, laptop);
  assert.deepEqual(fs.readdirSync(path.join(laptop.vault, "images")), ["碗 1.png"]);
  for (const home of [laptop, desk]) {
    assert.deepEqual(bytesOf(home, "images/碗 1.png"), picture("glazed bowl"));
    assert.partialDeepStrictEqual(await sync(home), { state: "synced", notes: [] });
    home.assertClean();
  }
}
