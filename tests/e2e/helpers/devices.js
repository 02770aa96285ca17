// Homes that share a remote.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

import { Home, until } from "./home.js";

/** An empty bare repository that refuses to lose commits, until test `t` ends. */
export function bareRemote(t) {
  const top = fs.mkdtempSync(path.join(os.tmpdir(), "memoor-remote-"));
  t.after(() => fs.rmSync(top, { recursive: true, force: true, maxRetries: 10 }));
  const folder = path.join(top, "memory.git");
  const git = (...args) => execFileSync("git", ["--git-dir", folder, ...args], { encoding: "utf8" }).trimEnd();
  git("init", "--quiet", "--bare", "--initial-branch=main");
  git("config", "receive.denyNonFastForwards", "true");
  /** The text of every commit that a branch leads to. */
  const history = () => git("log", "--branches", "--patch", "--diff-merges=first-parent", "--format=%B%d");
  return { top, folder, git, history, env: { MEMOOR_SYNC_REMOTE: folder, MEMOOR_SYNC_INTERVAL: "never" } };
}

/** A running server that syncs only on request, unless `env` says otherwise. */
export const device = (t, remote, env) => Home.serving(t, { env: { ...remote.env, ...env } });

export const sync = (home, fields) => home.owner.post("/v1/sync", fields);
export const syncState = async (home) => (await home.owner.get("/v1/status")).sync;

/** Asserts that a sync halts for this need, and that the status says so. */
export async function assertHalted(home, needs, fields = {}) {
  const error = await home.owner.refused("unavailable", "POST", "/v1/sync", fields);
  assert.equal(error.needs, needs, error.message);
  assert.partialDeepStrictEqual(await syncState(home), { state: "halted", needs });
}

/** Syncs each in turn until all have the same commit. */
export async function converge(...homes) {
  for (const home of [...homes, ...homes.slice(0, -1)]) await sync(home);
  for (const home of homes) assert.equal(home.git("rev-parse", "HEAD"), homes[0].git("rev-parse", "HEAD"));
}

/** Two devices with the same vault, after `prepare` has written on the first. */
export async function twoDevices(t, prepare) {
  const remote = bareRemote(t);
  const [laptop, desk] = await Promise.all([device(t, remote), device(t, remote)]);
  await prepare?.(laptop);
  await converge(laptop, desk);
  return { remote, laptop, desk };
}

export const contents = async (home, query = "") =>
  (await home.owner.get(`/v1/memory?limit=1000${query}`)).memories.map((memory) => memory.content).sort();

/** Sends a transaction on a record as it is now. */
export const revise = async (api, operation, id, fields) =>
  api.post("/v1/transactions", {
    operation,
    domain: (await api.memory(id)).domain,
    record_id: id,
    expected_revision: (await api.memory(id)).revision,
    source: "meeting",
    reason: "It changed",
    ...fields,
  });

/** What a backup plugin does. */
export async function commitAll(home, message = "vault backup") {
  await until(() => !fs.existsSync(path.join(home.vault, ".git/index.lock")));
  home.git("add", "--all");
  home.git("commit", "--quiet", "--allow-empty", "--message", message);
}

export const addRule = (home, rule) =>
  home.write("POLICY.md", home.read("POLICY.md").replace("\nfolders:\n", `\nfolders:\n  ${rule}\n`));
