// A person's computer: a scratch HOME for the AI clients' files, checkouts, and a vault with no server.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

import { Home, isRunning } from "./home.js";

export const cacheFolder =
  process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), process.platform === "darwin" ? "Library/Caches" : ".cache");

export class Person {
  /** There is no model unless `model` is true. `config` is added to config.toml. */
  constructor(t, { model = false, config = "" } = {}) {
    this.home = new Home(t);
    this.folder = path.join(this.home.folder, "李 o'Neil");
    fs.mkdirSync(this.folder);
    fs.writeFileSync(
      path.join(this.home.folder, "config.toml"),
      (model ? "" : '[embedding]\nmodel = "none"\n') + config,
    );
    /** All that a client started from the desktop has. Nothing in it leads to this machine's own clients. */
    this.env = { HOME: this.folder, PATH: process.env.PATH };
    for (const name of Object.keys(process.env)) if (name.endsWith("SAN_OPTIONS")) this.env[name] = process.env[name];
    if (model) this.env.XDG_CACHE_HOME = cacheFolder;
    this.home.env = { ...this.env, MEMOOR_HOME: this.home.folder };
    // An owner that a hook has started would stay for half an hour.
    this.home.defer(() => {
      const owner = this.home.ownerProcess();
      if (!this.home.server && isRunning(owner)) process.kill(owner);
    });
  }

  path = (file) => path.resolve(this.folder, file);
  read = (file) => fs.readFileSync(this.path(file), "utf8");

  write(file, text, mode = 0o644) {
    fs.mkdirSync(path.dirname(this.path(file)), { recursive: true });
    fs.writeFileSync(this.path(file), text, { mode });
  }

  git(folder, ...args) {
    const settings = ["-c", "user.name=Tester", "-c", "user.email=tester@example.com"];
    execFileSync("git", [...settings, ...args], { cwd: this.path(folder), env: this.env, stdio: "pipe" });
  }

  /** Each has a first commit of its own. */
  checkout(folder, remote) {
    this.git(".", "init", folder);
    this.git(folder, "commit", "--allow-empty", "--message", `Start ${folder}`);
    if (remote) this.git(folder, "remote", "add", "origin", remote);
    return this.path(folder);
  }

  /** Runs a command that must succeed, and gives `{stdout, stderr}`. */
  async ok(args, options) {
    const result = await this.home.run(args, { cwd: this.folder, ...options });
    assert.equal(result.code, 0, `memoor ${args.join(" ")}: ${result.stderr}`);
    return result;
  }

  /** Runs a command that must fail, print nothing and say this. */
  async refused(args, cause, options) {
    const { code, stdout, stderr } = await this.home.run(args, { cwd: this.folder, ...options });
    assert.deepEqual([code, stdout], [1, ""], stderr);
    assert.match(stderr, cause);
  }

  json = async (args, options) => JSON.parse((await this.ok([...args, "--json"], options)).stdout);

  /** Starts an entry of a client's settings as the client would, calls one tool, and gives its result. */
  async call({ command, args, env }, name, input, cwd = this.folder) {
    const client = new Client({ name: "tester", version: "1.0.0" });
    await client.connect(new StdioClientTransport({ command, args, env: { ...this.env, ...env }, cwd }));
    try {
      const result = await client.callTool({ name, arguments: input });
      assert.ok(!result.isError, result.content[0].text);
      return JSON.parse(result.content[0].text);
    } finally {
      await client.close();
    }
  }
}
