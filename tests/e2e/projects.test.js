// A project is its repository.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

import { withAgents } from "./helpers/agents.js";

const scopeIn = async (person, folder) => (await person.json(["project"], { cwd: person.path(folder) })).scope;

test("repositories with one name are apart, and clones, renames and new remotes stay together", async (t) => {
  const { person, session } = await withAgents(t);
  const acme = person.checkout("acme/backend", "https://ann:s3cr@t/x@github.com/Acme/backend.git?token=s3cr");
  person.git(".", "clone", acme, "globex/backend");
  person.git("globex/backend", "remote", "set-url", "origin", "git@github.com:globex/backend.git");
  person.checkout("second", "ssh://git@github.com:22/acme/backend");
  await session("codex", acme).prompt("Remember that the API listens on port 7001");
  assert.equal(await scopeIn(person, "globex/backend"), "project:globex/backend");
  assert.equal(await session("codex", person.path("globex/backend")).start(), "");
  assert.match(await session("codex", person.path("second")).start(), /7001/);
  assert.match(person.home.git("log", "-p"), /project_repository: github\.com\/acme\/backend\n/);
  assert.doesNotMatch(person.home.git("log", "-p") + (await person.ok(["project", "list"])).stdout, /s3cr/);
  person.git("acme/backend", "remote", "set-url", "origin", "https://example.com/acme/api");
  assert.equal(await scopeIn(person, "acme/backend"), "project:backend");

  person.git(".", "init", "sketch");
  assert.equal(await scopeIn(person, "sketch"), "project:sketch");
  person.git("sketch", "commit", "--allow-empty", "--message", "First");
  await scopeIn(person, "sketch");
  fs.renameSync(person.path("sketch"), person.path("renamed"));
  person.git(".", "clone", "renamed", "copy");
  assert.deepEqual(
    [await scopeIn(person, "renamed"), await scopeIn(person, "copy")],
    ["project:sketch", "project:sketch"],
  );
  person.git("renamed", "remote", "add", "origin", "https://example.com/ann/paint");
  assert.equal(await scopeIn(person, "renamed"), "project:sketch");
  assert.equal(await scopeIn(person, person.checkout("old/sketch")), "project:old/sketch");

  // Another device has only the vault, and meets the repositories in another order.
  await person.home.stop();
  for (const end of ["", "-wal", "-shm"]) fs.rmSync(`${person.home.folder}/state/projects.db${end}`, { force: true });
  await person.home.start();
  assert.deepEqual(
    [await scopeIn(person, "globex/backend"), await scopeIn(person, "second")],
    ["project:globex/backend", "project:backend"],
  );
});

test("the first repository of its name claims a scope that exists, and the owner can move it", async (t) => {
  const { person, owner, session } = await withAgents(t);
  await owner.add("Deploys go out on Tuesdays.", { scope: "project:site" });
  await person.home.client("limited", "write", { scopes: ["project:tool"] });
  assert.equal(await scopeIn(person, person.checkout("a/site", "https://example.com/acme/website")), "project:site");
  assert.equal(await scopeIn(person, person.checkout("tool", "https://example.com/acme/cli")), "project:tool");
  const cwd = person.checkout("b/site", "https://example.com/globex/site");
  assert.doesNotMatch((await person.ok(["context"], { cwd })).stdout, /Tuesdays/);
  await session("codex", person.path("a/site")).turn("Work for Acme", "Done.");
  await session("codex", cwd).turn("Work for Globex", "Done.");
  assert.match((await person.ok(["project", "use", "site"], { cwd })).stderr, /scope merge/);
  assert.match((await person.ok(["context"], { cwd })).stdout, /Tuesdays/);
  assert.equal(await scopeIn(person, "a/site"), "project:website");
  const handedOver = async (folder) =>
    (await session("claude-code", person.path(folder)).start()).match(/Work for \w+/g);
  assert.deepEqual([await handedOver("a/site"), await handedOver("b/site")], [["Work for Acme"], ["Work for Globex"]]);
  await person.refused(["project", "use", "user"], /must be `project:<name>`/, { cwd });
  await person.refused(["project"], /no Git checkout/);
});

test("a note saved in a monorepo's package says so, and ranks first there", async (t) => {
  const { person, session } = await withAgents(t);
  const [api, web] = ["api", "web"].map((name) => {
    person.write(`lantern/packages/${name}/package.json`, "{}");
    person.write(`lantern/packages/${name}/src/index.js`, "");
    return person.path(`lantern/packages/${name}/src`);
  });
  await session("codex", api).prompt("Remember: unit tests run with vitest");
  await session("codex", web).prompt("Remember: browser tests run with playwright");
  const entry = JSON.parse(person.read(".claude.json")).mcpServers.memoor;
  for (const [folder, name, tool] of [
    [api, "api", "vitest"],
    [web, "web", "playwright"],
  ]) {
    const [first] = (await person.call(entry, "search", { query: "tests run" }, folder)).results;
    assert.deepEqual([first.project_package, first.text.includes(tool)], [`packages/${name}`, true]);
    assert.equal(/\(in packages\/(\w+)\)/.exec(await session("claude-code", folder).start())[1], name);
  }
});

test("a server that an editor starts in the home folder goes by the editor's roots", async (t) => {
  const { person, owner, checkout } = await withAgents(t, ["cursor"]);
  const { command, args, env } = JSON.parse(person.read(".cursor/mcp.json")).mcpServers.memoor;
  let folders = [person.path("Downloads"), checkout];
  const client = new Client({ name: "editor", version: "1.0.0" }, { capabilities: { roots: { listChanged: true } } });
  client.setRequestHandler(ListRootsRequestSchema, () => ({
    roots: folders.map((one) => ({ uri: pathToFileURL(one).href })),
  }));
  await client.connect(new StdioClientTransport({ command, args, env: { ...person.env, ...env }, cwd: person.folder }));
  t.after(() => client.close());
  const scopeOf = async (content) => {
    const { id } = JSON.parse((await client.callTool({ name: "remember", arguments: { content } })).content[0].text);
    return (await owner.memory(id)).scope;
  };
  assert.equal(await scopeOf("The build needs Node 24."), "project:lantern");
  folders = [person.checkout("灯 塔")];
  await client.sendRootsListChanged();
  assert.equal(await scopeOf("Releases are tagged by hand."), "project:灯 塔");
});
