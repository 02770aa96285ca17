// The rules for repeats hold however a record arrives.

import assert from "node:assert/strict";
import { test } from "node:test";

import { counts, importing, scratch } from "./helpers/exports.js";
import { Home, until } from "./helpers/home.js";
import { Agent } from "./helpers/mcp.js";
import { Chat, gateway } from "./helpers/upstream.js";

const listed = async (api) => (await api.get("/v1/memory")).memories;
const texts = async (api) => (await listed(api)).map(({ content }) => content).sort();
const lines = (home, items) => scratch(home, "items.jsonl", items.map((item) => JSON.stringify(item)).join("\n"));

test("over MCP", async (t) => {
  const home = await Home.serving(t);
  const agent = await Agent.connect(home);
  const { id } = await agent.remember("Ann owns the laptop.", { scope: "user" });
  assert.equal((await agent.remember("Ann has the laptop.")).outcome, "added");
  assert.partialDeepStrictEqual(await agent.remember("ann owns the laptop", { tags: ["it"] }), {
    id,
    outcome: "updated",
  });
  assert.deepEqual(await texts(home.owner), ["Ann has the laptop.", "Ann owns the laptop."]);
});

test("through the gateway", async (t) => {
  const { home, upstream, owner } = await gateway(t);
  const api = await home.client("app", "write");
  for (const fact of ["下午三点十分开会。", "下午三点开会", "下午3点10分开会"])
    await new Chat(api, upstream).say(`记住：${fact}`);
  assert.deepEqual(
    (await texts(owner)).map((text) => text.replace("。", "")),
    ["下午三点十分开会", "下午三点开会"],
  );
});

test("from the inbox", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const pending = async () => (await owner.get("/v1/transactions?status=pending")).transactions;
  const evidence = { operation: "ADD", domain: "people", source: "chat", reason: "said so" };
  for (const [at, fields] of [
    { title: "Ann", content: "Allergic to nuts." },
    { title: "Ann", content: "allergic to nuts" },
    { title: "Ben", content: "Allergic to nuts." },
  ].entries()) {
    home.write(`transactions/inbox/${at}.json`, JSON.stringify({ ...evidence, ...fields }));
  }
  await until(async () => (await pending()).length === 2);
  for (const { id } of await pending()) await owner.post(`/v1/transactions/${id}/approve`);
  assert.deepEqual((await listed(owner)).map(({ title }) => title).sort(), ["Ann", "Ben"]);
});

test("an import keeps each time and subject, and can be run again", async (t) => {
  const home = await Home.serving(t);
  await home.owner.add("Allergic to nuts", { title: "Ann" });
  const items = [
    ...["01", "02", "03"].map((day) => ({ content: "Gym session", recorded_at: `2026-03-${day}` })),
    ...["a", "b"].map((source, at) => ({ content: "Walked the dog", source, recorded_at: `2026-03-0${at + 1}` })),
    { content: "Allergic to nuts" },
  ];
  const run = async (list) => counts(await importing(home, lines(home, list), "--format", "memoor", "--open-personal"));
  assert.deepEqual(await run(items), [6, 0, 0]);
  assert.deepEqual(await run(items.toReversed()), [0, 6, 0]);
  assert.deepEqual(await run([...items, { content: "Gym session", recorded_at: "2026-03-04" }]), [1, 6, 0]);
});

test("an imported repeat gives its record what is new", async (t) => {
  const home = await Home.serving(t);
  const { id } = await home.owner.add("我不吃香菜。", { scope: "user", ttl: "1d" });
  const file = lines(home, [
    { content: "我不吃香菜", tags: ["food"], kind: "preference" },
    ...["Likes figs.", "likes figs", "Likes figs."].map((content, at) => ({ content, tags: [`t${at}`] })),
  ]);
  assert.deepEqual(counts(await importing(home, file, "--format", "memoor")), [1, 3, 0]);
  assert.partialDeepStrictEqual(await home.owner.memory(id), { tags: ["food"], kind: "preference", expire_at: null });
  assert.deepEqual((await listed(home.owner)).find((memory) => memory.id !== id).tags, ["t0", "t1", "t2"]);
});

test("importing something again as private makes it private", async (t) => {
  const home = await Home.serving(t);
  await home.owner.add("Keeps bees.");
  const file = lines(home, [{ content: "Keeps hens" }]);
  await importing(home, file, "--format", "memoor");
  const both = lines(home, [{ content: "Keeps hens" }, { content: "keeps bees" }]);
  assert.deepEqual(counts(await importing(home, both, "--format", "memoor", "--privacy", "sensitive")), [0, 2, 0]);
  assert.deepEqual(
    (await listed(home.owner)).map(({ privacy }) => privacy),
    ["sensitive", "sensitive"],
  );
});
