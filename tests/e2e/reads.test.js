// The log of who was given what, and keeping one memory from one client. rights.test.js crosses both with every route.

import assert from "node:assert/strict";
import { test } from "node:test";

import { withAgents } from "./helpers/agents.js";
import { change } from "./helpers/deadline.js";
import { Home, until } from "./helpers/home.js";
import { Agent } from "./helpers/mcp.js";
import { traces } from "./helpers/traces.js";
import { Chat, gateway } from "./helpers/upstream.js";

const kiln = "The kiln firmware is flashed with the blue dongle.";

/** Oldest first, as `kind: ids`, with the profile's in brackets. */
async function readsOf(home, client) {
  const { entries } = JSON.parse(await home.ok("reads", "--client", client, "--json"));
  const idsOf = ({ memories }) => memories.map(({ id, by_profile }) => (by_profile ? `(${id})` : id));
  return entries.toReversed().map((entry) => `${entry.kind}: ${idsOf(entry).join(" ")}`);
}

async function plant({ owner }) {
  await owner.add("Allergic to peanuts.", { id: "nuts", pinned: true });
  await owner.add("Invoices go out on Fridays.", { id: "invoices", in_profile: "never" });
  return owner.add(kiln, { id: "kiln", in_profile: "never" });
}

test("a chat's entry has what its turn was given, and nothing that was only considered or is replayed", async (t) => {
  const { home, upstream } = await gateway(t);
  await plant(home);
  const chat = new Chat(await home.client("app", "write"), upstream);
  await chat.say("how is the kiln firmware flashed");
  await chat.say("and the kiln firmware again?");
  await chat.say("when do invoices go out");
  assert.deepEqual(await readsOf(home, "app"), ["chat: kiln (nuts)", "chat: invoices"]);
  await home.stop();
  const inLog = (text) => traces(`${home.folder}/state`, [text]).filter((file) => file.startsWith("reads.db"));
  assert.deepEqual([inLog("firmware"), inLog("peanuts")], [[], []]);
  assert.deepEqual(inLog("invoices"), ["reads.db"]);
});

test("a coding agent's hooks are logged under its name and project", async (t) => {
  const { person, session } = await withAgents(t, ["claude-code"]);
  await plant(person.home);
  const agent = session("claude-code");
  await agent.start();
  await agent.prompt("how is the kiln firmware flashed");
  assert.deepEqual(await readsOf(person.home, "claude-code"), ["agent: (nuts)", "agent: kiln"]);
  assert.match(await person.home.ok("reads", "kiln"), /claude-code · agent · project:lantern\n {2}kiln {2}The kiln/);
});

test("MCP with no token is logged as `local`, and can have a memory withheld", async (t) => {
  const home = new Home(t);
  await home.ok("add", kiln, "--id", "kiln");
  const agent = await Agent.connect(home);
  await agent.call("search", { query: "kiln firmware" });
  await agent.sdk.readResource({ uri: "memoor://record/kiln" });
  await agent.sdk.listResources();
  await agent.call("remember", { content: "The kiln firmware is flashed with the red dongle." });
  const reads = ["search: kiln", "fetch: kiln", "list: kiln", "receipt: kiln"];
  assert.deepEqual(await readsOf(home, "local"), reads);

  assert.match(await home.ok("client", "withhold", "local", "kiln"), /kiln {2}The kiln/);
  assert.doesNotMatch(JSON.stringify(await agent.call("search", { query: "kiln firmware" })), /blue/);
  assert.match(await home.ok("client", "allow", "local", "kiln"), /Nothing is kept from local/);
  assert.match(JSON.stringify(await agent.call("search", { query: "kiln firmware" })), /blue/);
});

test("what the owner looks at is not logged, but a pack for a chat is", async (t) => {
  const home = new Home(t);
  await home.ok("add", kiln, "--id", "kiln");
  for (const args of [["search", "kiln"], ["show", "kiln"], ["list"], ["export"]]) await home.ok(...args);
  assert.match(await home.ok("reads"), /No reads/);
  await home.ok("context", "kiln firmware");
  assert.deepEqual(await readsOf(home, "owner"), ["pack: kiln"]);
});

test("a withheld memory leaves an open chat, its old versions go too, and no other client is touched", async (t) => {
  const { home, upstream, owner } = await gateway(t);
  const saved = await plant(home);
  const [app, other] = [await home.client("app", "write"), await home.client("other", "read")];
  const chat = new Chat(app, upstream);
  assert.match((await chat.say("how is the kiln firmware flashed")).text, /blue dongle/);
  await owner.post("/v1/transactions", change("SUPERSEDE", saved, { content: kiln.replace("blue", "red") }));
  for (const id of ["kiln", "nuts"]) await owner.post("/v1/clients/app/withheld", { id });
  await home.restart(["--port", new URL(home.url).port, "--gateway"]);
  assert.doesNotMatch((await chat.say("so which dongle flashes the kiln firmware")).text, /(blue|red) dongle|peanuts/);
  assert.deepEqual(await app.found("kiln firmware", { include_history: true }), []);
  assert.equal((await other.found("kiln firmware", { include_history: true })).length, 2);
  assert.partialDeepStrictEqual((await owner.get("/v1/memory/kiln/readers")).readers, [
    { client: "other", times: 1, withheld: false },
    { client: "app", times: 1, withheld: true },
  ]);

  await owner.call("DELETE", "/v1/clients/app");
  assert.deepEqual(await (await home.client("app", "read")).found("kiln firmware"), []);
  await owner.refused("invalid_request", "POST", "/v1/clients/tester/withheld", { id: "kiln" });
  const old = (await owner.memory("kiln")).supersedes;
  await owner.refused("invalid_request", "POST", "/v1/clients/other/withheld", { id: old });
  for (const typo of ["client=ap", "memory=kilm"]) await owner.refused("not_found", "GET", `/v1/reads?${typo}`);
  await owner.refused("not_found", "POST", "/v1/clients/other/withheld", { id: "nothing" });
  await owner.refused("not_found", "POST", "/v1/clients/nobody/withheld", { id: "kiln" });
});

test("a purge takes the id out of the log and the withheld memories", async (t) => {
  const home = await Home.serving(t);
  await home.owner.add("The clinic visit is on Monday.", { id: "zzclinic" });
  await home.owner.add("The school visit is on Friday.", { id: "school" });
  await (await home.client("app", "read")).get("/v1/memory");
  await home.owner.post("/v1/clients/app/withheld", { id: "zzclinic" });
  await home.owner.post("/v1/memory/zzclinic/purge");
  assert.deepEqual(await readsOf(home, "app"), ["list: school"]);
  assert.deepEqual(traces(home.folder, ["zzclinic"]), []);
});

test("entries come in pages, and go when their time is up", async (t) => {
  const home = await Home.serving(t);
  await plant(home);
  const app = await home.client("app", "read");
  for (const id of ["nuts", "kiln", "invoices"]) await app.memory(id);
  const first = await home.owner.get("/v1/reads?client=app&limit=2");
  const second = await home.owner.get(`/v1/reads?client=app&limit=2&cursor=${first.next_cursor}`);
  assert.deepEqual([first.entries.length, second.entries[0].memories[0].id, second.next_cursor], [2, "nuts", null]);
  assert.equal(first.kept_seconds, 30 * 86_400);
  for (const number of ["0", "999", "1x", "-1"]) await home.owner.refused("not_found", "GET", `/v1/reads/${number}`);

  home.write("../config.toml", '[retention]\nreads = "1s"\n');
  await home.restart();
  await until(async () => (await readsOf(home, "app")).length === 0);
});
