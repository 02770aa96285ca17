// Runs the real program on a scratch home folder.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

export const binary = process.env.MEMOOR_BINARY ?? path.resolve(import.meta.dirname, "../../../build/memoor");

/** Whether the long runs are wanted. */
export const long = Boolean(process.env.MEMOOR_TEST_LONG);

/** Whether those that take an hour between them are wanted too. */
export const soak = long && Boolean(process.env.MEMOOR_TEST_SOAK);

export const isLinux = process.platform === "linux";

/** Whether the program has the portable code that macOS uses, in place of Linux's own system calls. */
export const isPortable = !isLinux || Boolean(process.env.MEMOOR_TEST_PORTABLE);

/** How many milliseconds a test waits for a page. It suits a busy machine; a lower one makes a failing test end sooner. */
export const patience = Number(process.env.MEMOOR_TEST_PATIENCE ?? 60_000);

/** Calls `probe` until it gives something truthy, and returns that. */
export async function until(probe, what = String(probe)) {
  for (const deadline = Date.now() + 2 * patience; Date.now() < deadline; await sleep(20)) {
    const result = await probe();
    if (result) return result;
  }
  assert.fail(`Gave up waiting for ${what}`);
}

/** Waits until the clock is past `time`. Only for a test of what happens as time passes. */
export async function untilTime(time) {
  while (Date.now() <= time) await sleep(20);
}

/** The pause between two actions of a simulated user or mock. No test may rely on it for the program to finish. */
export const pace = (milliseconds) => sleep(milliseconds);

export function isRunning(pid) {
  if (!isLinux) return /^\s*[^Z\s]/.test(spawnSync("/bin/ps", ["-o", "stat=", "-p", String(pid)]).stdout);
  try {
    return !/^State:\s+Z/m.test(fs.readFileSync(`/proc/${pid}/status`, "utf8"));
  } catch {
    return false;
  }
}

/** REST calls as one client. The verbs assert success and give the body; `send` gives any reply. */
export class Api {
  constructor(home, token) {
    this.home = home;
    this.token = token;
  }

  async send(method, route, body, headers = {}) {
    const reply = await fetch(this.home.url + route, {
      method,
      headers: {
        ...(this.token && { authorization: `Bearer ${this.token}` }),
        ...(body !== undefined && { "content-type": "application/json" }),
        ...headers,
      },
      body: typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body),
    });
    const text = new TextDecoder("utf-8", { fatal: true }).decode(await reply.arrayBuffer());
    const isJson = reply.headers.get("content-type")?.startsWith("application/json");
    return { status: reply.status, headers: reply.headers, text, body: isJson ? JSON.parse(text) : undefined };
  }

  async call(method, route, body, headers) {
    const reply = await this.send(method, route, body, headers);
    assert.ok(reply.status < 300, `${method} ${route}: ${reply.status} ${reply.text}`);
    return reply.body;
  }

  /** Asserts that the request is refused with this code, and gives the error. */
  async refused(code, method, route, body, headers) {
    const reply = await this.send(method, route, body, headers);
    assert.equal(reply.body?.error?.code, code, `${method} ${route}: ${reply.status} ${reply.text}`);
    return { ...reply.body.error, status: reply.status };
  }

  get = (route) => this.call("GET", route);
  post = (route, body = {}, headers) => this.call("POST", route, body, headers);
  add = (content, fields) => this.post("/v1/memory", { content, ...fields });
  recall = (query, fields) => this.post("/v1/remember", { query, ...fields });
  memory = (id) => this.get(`/v1/memory/${encodeURIComponent(id)}`);
  found = async (query, fields) => (await this.recall(query, fields)).memories.map((memory) => memory.content);
  fresh = () => until(async () => (await this.get("/v1/status")).index.state === "fresh", "a fresh index");
}

export class Home {
  #deferred = [];

  /** `env` adds variables. There is no model unless `model` is true. All is removed when test `t` ends. */
  constructor(t, { model = false, env = {} } = {}) {
    this.folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "memoor-test-")));
    this.vault = path.join(this.folder, "vault");
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("MEMOOR_"));
    this.env = {
      ...Object.fromEntries(inherited),
      MEMOOR_HOME: this.folder,
      TZ: "UTC",
      ...(!model && { MEMOOR_EMBEDDING_MODEL: "none" }),
      ...env,
    };
    this.log = "";
    t?.after(() => this.remove());
  }

  /** A home with a server running. `home.owner` calls it as an owner. */
  static async serving(t, { args, ...options } = {}) {
    return new Home(t, options).start(args);
  }

  async start(args = []) {
    const port = args.includes("--port") ? [] : ["--port", "0"];
    const server = spawn(binary, ["serve", ...port, ...args], { env: this.env });
    this.server = server;
    this.exited = once(server, "close");
    const start = this.log.length;
    for (const stream of [server.stdout, server.stderr]) stream.on("data", (text) => (this.log += text));
    this.url = await until(() => {
      assert.equal(server.exitCode ?? server.signalCode, null, this.log);
      return /listening on (http:\S+)\s/.exec(this.log.slice(start))?.[1];
    }, "the server to listen");
    this.owner ??= new Api(this, (await this.ok("client", "add", "tester", "--role", "owner")).trim());
    return this;
  }

  /** SIGTERM must end the server cleanly. */
  async stop(signal = "SIGTERM") {
    if (!this.server) return;
    this.server.kill(signal);
    this.server = undefined;
    const [code] = await this.exited;
    if (signal === "SIGTERM") assert.equal(code, 0, this.log);
  }

  async restart(args) {
    await this.stop();
    return this.start(args);
  }

  /** Has `end` called before the home is removed. It is for clients that would start an owner again. */
  defer(end) {
    this.#deferred.push(end);
  }

  /** Ends those clients, the server, and any owner in the background. */
  async remove() {
    try {
      for (const end of this.#deferred.splice(0)) await end();
      await this.stop();
      await until(() => !isRunning(this.ownerProcess()), "the background owner to leave");
    } finally {
      fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 10 });
    }
  }

  /** The process that owns the vault, or last did, if any. */
  ownerProcess(folder = this.folder) {
    const note = path.join(folder, "state/run/owner.json");
    return fs.existsSync(note) ? JSON.parse(fs.readFileSync(note, "utf8")).process : undefined;
  }

  /** Posts to the private socket, and gives `{status, text}`. */
  async onSocket(route, body) {
    const folder = path.join(this.folder, "state/run");
    const socketPath = path.join(
      folder,
      fs.readdirSync(folder).find((name) => name.endsWith(".sock")),
    );
    const [reply] = await once(
      http.request({ socketPath, path: route, method: "POST", agent: false }).end(body),
      "response",
    );
    return { status: reply.statusCode, text: await text(reply) };
  }

  /** Runs a command and gives `{code, stdout, stderr}`. */
  async run(args, { input = "", env = {}, cwd } = {}) {
    const child = spawn(binary, args, { env: { ...this.env, ...env }, cwd });
    const output = { stdout: "", stderr: "" };
    for (const name in output) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
    child.stdin.on("error", () => {}).end(input);
    const [code] = await once(child, "close");
    return { code, ...output };
  }

  /** Runs a command that must succeed, and gives its standard output. */
  async ok(...args) {
    const { code, stdout, stderr } = await this.run(args);
    assert.equal(code, 0, `memoor ${args.join(" ")}: ${stderr}`);
    return stdout;
  }

  /** Makes a client and gives its `Api`. */
  async client(name, role, limits) {
    return new Api(this, (await this.owner.post("/v1/clients", { name, role, ...limits })).token);
  }

  git(...args) {
    const settings = ["user.name=Tester", "user.email=tester@example.com", "core.quotePath=false", "gc.auto=0"];
    const options = { cwd: this.vault, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 };
    return execFileSync("git", [...settings.flatMap((setting) => ["-c", setting]), ...args], options).trimEnd();
  }

  read(file) {
    return fs.readFileSync(path.join(this.vault, file), "utf8");
  }

  write(file, text) {
    fs.mkdirSync(path.dirname(path.join(this.vault, file)), { recursive: true });
    fs.writeFileSync(path.join(this.vault, file), text);
  }

  /** Writes files by hand, commits them and has the running server read them. */
  async commit(files) {
    for (const [file, text] of Object.entries(files)) this.write(file, text);
    this.git("add", "--", ...Object.keys(files));
    this.git("commit", "--quiet", "--message", "Edit by hand");
    await this.owner.post("/v1/reindex");
  }

  /** Git's check fails if the server packs a loose object that it has listed. Real damage fails every time. */
  #fsck(retries = 3) {
    try {
      return this.git("fsck", "--strict", "--no-dangling");
    } catch (error) {
      if (retries === 0 || !/unable to mmap .*No such file/.test(error.stderr)) throw error;
      return this.#fsck(retries - 1);
    }
  }

  assertClean() {
    assert.equal(this.#fsck(), "");
    assert.equal(this.git("status", "--porcelain"), "");
  }
}
