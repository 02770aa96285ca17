// GitHub's pull requests, on a real bare repository.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { text } from "node:stream/consumers";

import { bareRemote } from "./devices.js";
import { listen } from "./loopback.js";

const token = "a-token-for-the-mock";

export class MockGitHub {
  #pulls = [];
  /** The method and path of each request. */
  requests = [];
  /** If set, `[status, headers]` with which every request is answered. */
  fault;
  /** `(method, body) => [status, body]`, to answer some requests otherwise. */
  refuse;
  styles = ["merge", "squash", "rebase"];

  static async start(t) {
    const forge = new MockGitHub();
    forge.remote = bareRemote(t);
    const url = await listen(t, async (request, response) => {
      const [status, body, headers] = forge.#answer(request, JSON.parse((await text(request)) || "{}"));
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    });
    forge.env = {
      ...forge.remote.env,
      MEMOOR_FORGE_URL: url,
      MEMOOR_FORGE_REPOSITORY: "ann/memory",
      MEMOOR_FORGE_TOKEN: token,
    };
    return forge;
  }

  // What a person does on the site.

  pulls = async () => this.#pulls.map((pull) => this.#present(pull));
  merge = async (number, style = "merge") => assert.equal(this.#merge(this.#pulls[number - 1], style)[0], 200);
  close = async (number) => void (this.#pulls[number - 1].state = "closed");
  branches = async () => this.remote.git("branch", "--format=%(refname:short)").split("\n");
  history = async () => this.remote.history();

  #tip = (branch) => this.remote.git("for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`);

  #present(pull) {
    if (pull.state === "open") {
      const tip = this.#tip(pull.head);
      Object.assign(pull, tip ? { sha: tip } : { state: "closed" });
    }
    const { number, title, body, state, head, base, sha, merge = null } = pull;
    const repo = { id: 7 };
    return {
      ...{ id: 1000 + number, number, title, body, state, merged_at: merge && "2031-01-01T00:00:00Z" },
      head: { ref: head, label: `ann:${head}`, sha, repo },
      base: { ref: base, repo },
      merge_commit_sha: merge,
    };
  }

  #merge(pull, style) {
    if (pull.state !== "open" || !this.styles.includes(style)) return [405, { message: "Not mergeable" }];
    const work = path.join(this.remote.top, `merge-${this.requests.length}-${pull.number}`);
    const settings = ["-c", "user.name=GitHub", "-c", "user.email=noreply@example.com"];
    const git = (...args) => execFileSync("git", ["-C", work, ...settings, ...args], { stdio: "pipe" });
    execFileSync("git", ["clone", "--quiet", "--branch", pull.base, this.remote.folder, work]);
    pull.sha = this.#tip(pull.head);
    try {
      if (style === "rebase") git("cherry-pick", pull.sha);
      else git("merge", "--no-commit", style === "squash" ? "--squash" : "--no-ff", pull.sha);
      if (style !== "rebase") git("commit", "--allow-empty", "--message", `${pull.title} (#${pull.number})`);
    } catch {
      return [405, { message: "Pull Request is not mergeable" }];
    }
    git("push");
    Object.assign(pull, { state: "closed", merge: this.#tip(pull.base) });
    return [200, { sha: pull.merge, merged: true }];
  }

  #answer({ method, url, headers }, body) {
    this.requests.push(`${method} ${url}`);
    const { pathname, searchParams } = new URL(url, "http://localhost");
    const route = /^\/repos\/ann\/memory\/pulls(?:\/(\d+))?(\/merge)?$/.exec(pathname);
    if (!route) return [404, { message: "Not Found" }];
    if (this.fault) return [this.fault[0], { message: "No" }, this.fault[1]];
    const refusal = this.refuse?.(method, body);
    if (refusal) return refusal;
    if (!headers["user-agent"]) return [403, { message: "A User-Agent is required" }];
    if (headers.authorization !== `Bearer ${token}`) return [401, { message: "Bad credentials" }];
    const show = (pull) => {
      const { merge_commit_sha, ...rest } = this.#present(pull);
      return headers["x-github-api-version"] === "2022-11-28" ? { ...rest, merge_commit_sha } : rest;
    };
    const open = this.#pulls.filter((pull) => this.#present(pull).state === "open");
    if (!route[1] && method === "GET") {
      const [size, page] = [searchParams.get("per_page") ?? 30, searchParams.get("page") ?? 1];
      return [200, open.slice((page - 1) * size, page * size).map(show)];
    }
    if (!route[1]) {
      const isWrong = !this.#tip(body.head) || !this.#tip(body.base) || body.body.length > 65_536;
      if (isWrong || open.some(({ head }) => head === body.head)) return [422, { errors: [{ code: "custom" }] }];
      this.#pulls.push({ ...body, number: this.#pulls.length + 1, state: "open" });
      return [201, show(this.#pulls.at(-1))];
    }
    const pull = this.#pulls[route[1] - 1];
    if (!pull || (route[2] && method !== "PUT")) return [404, { message: "Not Found" }];
    if (route[2]) return body.sha === this.#tip(pull.head) ? this.#merge(pull, body.merge_method) : [409, {}];
    if (method === "PATCH") Object.assign(pull, body);
    return [200, { ...show(pull), merged: Boolean(pull.merge) }];
  }
}
