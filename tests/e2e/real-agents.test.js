// Runs real-agents/scenarios.js against the real coding agents from npm, in a network namespace that has only loopback.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { isLinux, long } from "./helpers/home.js";
import { cacheFolder } from "./helpers/person.js";

const skip =
  (!long && "a long run") ||
  (!isLinux && "needs Linux's namespaces") ||
  (process.env.MEMOOR_TEST_SANITIZED && "a hook waits only a second");

test("real coding agents hand work over, and recall without a tool call", { skip }, () => {
  const here = path.join(import.meta.dirname, "real-agents");
  const agents = path.join(cacheFolder, "memoor/agents");
  fs.mkdirSync(agents, { recursive: true });
  fs.copyFileSync(path.join(here, "package.json"), path.join(agents, "package.json"));
  execFileSync("npm", ["install", "--no-audit", "--no-fund"], { cwd: agents, stdio: "pipe" });

  const env = { ...process.env, PATH: `${agents}/node_modules/.bin:${process.env.PATH}:/usr/sbin:/sbin` };
  delete env.NODE_TEST_CONTEXT;
  const inside = ["sh", "-c", 'ip link set lo up && exec "$0" "$1"', process.execPath, path.join(here, "scenarios.js")];
  const { status, stdout, stderr } = spawnSync("unshare", ["--map-root-user", "--net", ...inside], {
    env,
    encoding: "utf8",
  });
  assert.equal(status, 0, stdout + stderr);
});
