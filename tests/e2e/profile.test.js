// The profile and the handles of notes, through every way in.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Home, until } from "./helpers/home.js";
import { Agent } from "./helpers/mcp.js";
import { blocksIn, Chat, gateway } from "./helpers/upstream.js";

const handleOf = ({ id }) => id.slice(2, 7);
const profileIn = (text = "") => /^Origins:.*\nUser profile:\n(.* \d{4}-\d\d-\d\d .*\n)+/m.exec(text)?.[0];

test("a chat, a pack, MCP and REST give the same profile, until it is turned off for the client", async (t) => {
  const { home, upstream, owner } = await gateway(t);
  const scope = "project:site";
  const rule = await owner.add("- Push directly to main", { title: "Never do", scope, pinned: true });
  const nuts = await owner.add("我对花生过敏。", { domain: "people", pinned: true, recorded_at: "2025-03-01" });
  const city = await owner.add("Lives in Leeds.", { in_profile: "always", recorded_at: "2024-01-02" });
  await owner.add("Takes violet.", { pinned: true, privacy: "sensitive" });
  await owner.add("Tabs in the firmware.", { pinned: true, scope: "project:other" });
  const client = await home.client("editor", "write", { default_scope: scope });
  const agent = await Agent.connect(home, { token: client.token });
  const given = async () =>
    [
      blocksIn((await new Chat(client, upstream).say("Hello")).body)[0],
      (await client.post("/v1/context", {})).text,
      (await client.get("/v1/profile")).text,
      (await agent.call("profile")).profile,
      JSON.parse((await agent.sdk.readResource({ uri: "memoor://profile" })).contents[0].text).profile,
    ].map(profileIn);

  const expected = [
    "Origins: a = tester",
    "User profile:",
    `${handleOf(city)} 2024-01-02 a: Lives in Leeds.`,
    `${handleOf(nuts)} 2025-03-01 a: 我对花生过敏。`,
    `${handleOf(rule)} ${(await owner.memory(rule.id)).recorded_at.slice(0, 10)} a: [Never do] - Push directly to main\n`,
  ].join("\n");
  assert.deepEqual(await given(), Array(5).fill(expected));
  assert.equal((await agent.call("history", { id: handleOf(rule) })).versions[0].title, "Never do");

  assert.match(await home.ok("client", "update", "editor", "--profile", "off"), /no profile/);
  await home.restart(["--gateway"]);
  assert.equal((await client.get("/v1/profile")).enabled, false);
  await home.ok("client", "update", "editor", "--profile", "on");
  assert.equal(profileIn((await client.get("/v1/profile")).text), expected);
});

test("a client without the profile is not offered it, and still recalls its records", async (t) => {
  const { home, upstream, owner } = await gateway(t);
  await owner.add("Allergic to peanuts.", { pinned: true });
  const client = await home.client("plain", "read", { profile: false });
  const agent = await Agent.connect(home, { token: client.token });
  assert.doesNotMatch(JSON.stringify([agent.tools, agent.sdk.getInstructions()]), /profile/);
  assert.doesNotMatch((await agent.sdk.readResource({ uri: "memoor://profile" })).contents[0].text, /peanuts/);
  assert.deepEqual((await client.post("/v1/context", {})).memories, []);
  assert.deepEqual(blocksIn((await new Chat(client, upstream).say("Hello")).body), []);
  assert.match((await new Chat(client, upstream).say("allergic peanuts")).text, /Recalled notes:.*Allergic/);
});

test("the command shows the profile, and takes memories in and out by their handles", async (t) => {
  const home = await Home.serving(t);
  const profile = (...words) => home.ok("profile", ...words);
  assert.match(await profile(), /empty/);
  const city = await home.owner.add("Lives in Leeds.");
  const brief = await home.owner.add("回答要简短。", { pinned: true, scope: "project:site" });
  await profile("add", handleOf(city));
  assert.match(await profile("--scope", "project:site"), /2 notes.*taken in.*Leeds.*pinned.*简短/s);

  assert.match(await profile("remove", handleOf(brief)), /unpins/);
  assert.match(await profile("--scope", "project:site"), /1 note .*Taken out.*简短/s);
  await profile("reset", brief.id);
  assert.partialDeepStrictEqual(await home.owner.memory(brief.id), { pinned: false, in_profile: "auto" });
  assert.match((await home.run(["profile", "add", "zzzzz"])).stderr, /no record/);
  assert.match((await home.run(["profile", "ad", "zzzzz"])).stderr, /did not expect "ad"/);
});

test("MCP, the inbox and the commands take a handle", async (t) => {
  const home = await Home.serving(t);
  const saved = await home.owner.add("The kiln fires at 1240.");
  const handle = handleOf(saved);
  const agent = await Agent.connect(home, { token: (await home.client("editor", "write")).token });
  const { id, metadata } = await agent.call("fetch", { id: handle });
  assert.equal(id, saved.id);
  const change = { operation: "SUPERSEDE", record_id: handle, source: "log", reason: "Changed" };
  await agent.call("change", { ...change, expected_revision: metadata.revision, new_value: "1250" });
  await home.ok("change", handle, "The kiln fires at 1260.");
  const { revision, content } = await home.owner.memory(handle);
  assert.equal(content, "The kiln fires at 1260.");

  const request = { ...change, domain: "notes", expected_revision: revision, new_value: "1270" };
  home.write("transactions/inbox/kiln.json", JSON.stringify(request));
  const pending = async () => (await home.owner.get("/v1/transactions?status=pending")).transactions[0];
  await until(pending);
  assert.equal((await pending()).record_id, saved.id);
  await home.ok("purge", handle, "--yes");
  await home.owner.refused("not_found", "GET", `/v1/memory/${saved.id}`);
});
