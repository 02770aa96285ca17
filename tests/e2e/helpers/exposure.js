// What reaches a client or Git, by every way that there is.

import fs from "node:fs";
import path from "node:path";

import { Home } from "./home.js";

/** All that a client can get over REST, as one text. `ids` are asked for by name, besides those that it is shown. */
export async function everythingShown(api, query, ids = []) {
  const get = async (route) => (await api.send("GET", route)).text;
  const post = async (route, body) => (await api.send("POST", route, body)).text;
  const listed = (await api.get("/v1/memory?status=all&limit=1000")).memories.map((memory) => memory.id);
  const texts = [
    await post("/v1/remember", { query, include_history: true, min_score: 0, limit: 100, reasons: true }),
    await post("/v1/context", { query, instructions: true }),
  ];
  for (const route of ["export", "export/markdown", "transactions?limit=1000", "conflicts", "status", "domains"]) {
    texts.push(await get(`/v1/${route}`));
  }
  for (const id of new Set([...listed, ...ids])) {
    for (const part of ["", "/history", "/graph"]) {
      const reply = await api.send("GET", `/v1/memory/${encodeURIComponent(id)}${part}`);
      if (reply.status !== 404) texts.push(reply.text);
    }
  }
  return texts.join("\n");
}

/** Every object of the vault's repository. */
export const everythingInGit = (home) => home.git("cat-file", "--batch-all-objects", "--batch");

/** Has the server read the files as they are now. Any job of its writer does. */
export const look = (home) => home.owner.post("/v1/closed/open", { paths: ["/"], dry_run: true });

export const closedPaths = async (home) => (await look(home)).places.map((place) => place.path);

export const setRules = (home, rules, more = "") =>
  home.write("POLICY.md", `---\n${more}folders:\n${rules.map((rule) => `  ${rule}\n`).join("")}---\n`);

export const inVault = (home, file) => path.join(home.vault, file);

export function move(home, from, to) {
  fs.mkdirSync(path.dirname(inVault(home, to)), { recursive: true });
  fs.renameSync(inVault(home, from), inVault(home, to));
}

/** A server with a remote, and a `reader` with the default ceiling. */
export async function withReader(t, remote, options) {
  const home = await Home.serving(t, { ...options, env: { ...remote.env, ...options?.env } });
  return { home, owner: home.owner, reader: await home.client("reader", "write") };
}
