// A real Gitea on loopback.

import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";

import { until } from "./home.js";

const password = "only-on-loopback";

async function freePort() {
  const server = net.createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

const settings = (folder, port) => `
RUN_USER = ${os.userInfo().username}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
LFS_START_SERVER = true
[database]
DB_TYPE = sqlite3
PATH = ${folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[oauth2]
ENABLED = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;

export class Gitea {
  #made = 0;

  /** Runs until test `t` ends, with one user, whose token has only the right that the manual asks for. */
  static async start(t) {
    const gitea = new Gitea();
    const folder = (gitea.folder = fs.mkdtempSync(path.join(os.tmpdir(), "memoor-gitea-")));
    const port = await freePort();
    gitea.url = `http://127.0.0.1:${port}`;
    fs.writeFileSync(path.join(folder, "app.ini"), settings(folder, port));
    const common = ["--work-path", folder, "--config", path.join(folder, "app.ini")];
    const options = { env: { ...process.env, HOME: folder } };
    const server = spawn("gitea", ["web", ...common], { ...options, stdio: "ignore" });
    await once(server, "spawn").catch(() => assert.fail("These tests need `gitea` on the path. ./dev installs it."));
    const closed = once(server, "close");
    t.after(async () => {
      server.kill("SIGKILL");
      await closed;
      fs.rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
    });
    await until(async () => {
      assert.equal(server.exitCode, null);
      return (await fetch(`${gitea.url}/api/healthz`).catch(() => {}))?.ok;
    }, "Gitea to answer");
    const user = ["--username", "ann", "--password", password, "--email", "ann@example.com"];
    await promisify(execFile)("gitea", [...common, "admin", "user", "create", ...user], options);
    gitea.token = (await gitea.call("POST", "/users/ann/tokens", { name: "t", scopes: ["write:repository"] })).sha1;
    return gitea;
  }

  send(method, route, body) {
    const headers = { authorization: `Basic ${btoa(`ann:${password}`)}`, "content-type": "application/json" };
    return fetch(`${this.url}/api/v1${route}`, { method, headers, body: JSON.stringify(body) });
  }

  async call(method, route, body) {
    const reply = await this.send(method, route, body);
    assert.ok(reply.ok, `${method} ${route}: ${reply.status}`);
    return reply.json();
  }

  /** A new repository: the settings for it, and what a person does on the site. */
  async repository({ isPrivate = true } = {}) {
    const name = `memory${++this.#made}`;
    await this.call("POST", "/user/repos", { name, private: isPrivate, default_branch: "main" });
    const pulls = `/repos/ann/${name}/pulls`;
    const bare = path.join(this.folder, `data/gitea-repositories/ann/${name}.git`);
    const git = (...args) => execFileSync("git", ["--git-dir", bare, ...args], { encoding: "utf8" }).trimEnd();
    return {
      env: {
        MEMOOR_SYNC_REMOTE: `${this.url.replace("//", `//ann:${this.token}@`)}/ann/${name}.git`,
        MEMOOR_SYNC_INTERVAL: "never",
        MEMOOR_FORGE_URL: this.url,
        MEMOOR_FORGE_REPOSITORY: `ann/${name}`,
        MEMOOR_FORGE_TOKEN: this.token,
      },
      pulls: async () => (await this.call("GET", `${pulls}?state=all`)).sort((a, b) => a.number - b.number),
      merge: (number, Do = "merge") =>
        until(async () => {
          const request = { Do, delete_branch_after_merge: true };
          return (await this.send("POST", `${pulls}/${number}/merge`, request)).ok;
        }),
      close: (number) => this.call("PATCH", `${pulls}/${number}`, { state: "closed" }),
      branches: async () => git("branch", "--format=%(refname:short)").split("\n"),
      history: async () => git("log", "--branches", "--patch"),
    };
  }
}
