// Running `memoor` by name, as scripts and shells do.

import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";

import { binary, isLinux } from "./home.js";

export const run = promisify(execFile);

/** The home's variables, with `memoor` and these stand-in `scripts` first on the path, all in `folder`. */
export function withPrograms(home, folder, scripts = {}) {
  fs.mkdirSync(folder, { recursive: true });
  fs.symlinkSync(binary, path.join(folder, "memoor"));
  for (const [name, text] of Object.entries(scripts)) {
    fs.writeFileSync(path.join(folder, name), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  }
  return { ...home.env, PATH: `${folder}:${home.env.PATH}` };
}

export const isInstalled = (name) =>
  process.env.PATH.split(":").some((folder) => fs.existsSync(path.join(folder, name)));

/** A line of `/proc/PID/status` of the home's server, such as `VmRSS`, in megabytes. */
export const megabytes = (home, name) =>
  Number(new RegExp(`${name}:\\s+(\\d+)`).exec(fs.readFileSync(`/proc/${home.server.pid}/status`, "utf8"))[1]) / 1024;

/** The options of a test that counts a process's threads or open files. */
export const needsProc = { skip: !isLinux && "needs Linux's /proc" };

/** Memory is read from /proc, and sanitizers keep freed memory. */
export const measuresMemory = isLinux && !process.env.MEMOOR_TEST_SANITIZED;

/** `memoor doctor`: its exit code, and its checks by name. */
export async function doctor(home, env) {
  const { code, stdout } = await home.run(["doctor", "--json"], { env });
  return { code, ...Object.fromEntries(JSON.parse(stdout).checks.map((check) => [check.name, check])) };
}
