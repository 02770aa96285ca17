import assert from "node:assert/strict";
import { test } from "node:test";

import { Home, until } from "./helpers/home.js";

const load = (api, texts, fields) =>
  api.post("/v1/memory/batch", { memories: texts.map((content) => ({ content, ...fields })), on_similar: "keep" });

const unrelated = [
  "周五下午三点开周会",
  "咖啡机的滤芯每个月换一次",
  "Mia prefers window seats on trains.",
  "发票统一寄到上海办公室",
  "The staging database is restored every night.",
  "小王对花生过敏",
];

test("the real model finds a fact by meaning, and stays quiet on an unrelated question", async (t) => {
  const { owner } = await Home.serving(t, { model: true });
  await load(owner, [...unrelated, "电路板图纸存放在服务器 /data/pcb/ 下"]);
  await owner.fresh();
  for (const query of ["板子的源文件路径", "Where are the circuit board drawings?"]) {
    const { memories, index } = await owner.recall(query);
    assert.deepEqual([memories[0].content, index], ["电路板图纸存放在服务器 /data/pcb/ 下", "fresh"]);
    assert.ok(memories[0].score > 0 && memories[0].similarity > 0);
  }
  assert.deepEqual(await owner.found("How do volcanoes form?"), []);
  assert.equal((await owner.found("How do volcanoes form?", { min_score: 0, limit: 5 })).length, 5);
});

test("with no model, words are found inside sentences, and operators are only text", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const backup = "仓库每周五做冷备份，用rclone传到D盘";
  const proxy = "edge-proxy v2.4.1 reads /srv/edge/app.toml and is written in C++";
  await load(owner, [...unrelated, backup, proxy, "the loader is written in C"]);
  for (const query of ["冷备份", "备份", "仓", "rclone", "D盘"])
    assert.equal((await owner.found(query))[0], backup, query);
  for (const query of ["edge-proxy AND toml", "v2.4.1", "/srv/edge/app.toml", "C++"])
    assert.equal((await owner.found(query))[0], proxy, query);
  assert.equal((await owner.recall('lang:cpp "( *')).index, "degraded");

  const filler = Array.from({ length: 300 }, (_, at) => `第 ${at} 行只是填充文字。`).join("\n");
  await home.commit({ "long.md": `${filler}\n\n灯塔项目的发布窗口是周二上午\n` });
  const [hit] = (await owner.recall("请问灯塔项目一般什么时候上线？")).memories;
  assert.ok(hit.truncated && hit.content.includes("发布窗口") && !hit.content.includes("第 0 行"));
});

test("any budget cuts between characters", async (t) => {
  const { owner } = await Home.serving(t);
  await owner.add("塔".repeat(400) + "🌊");
  for (let max_tokens = 1; max_tokens <= 64; max_tokens++) {
    assert.deepEqual(await owner.found("塔", { max_tokens }), ["塔".repeat(max_tokens)]);
  }
});

test("a scope sees itself, user and global; others come lower, on request or when none is named", async (t) => {
  const { owner } = await Home.serving(t);
  for (const scope of ["project:lantern", "project:kiln", "user", "global"])
    await owner.add("Deploys need a review.", { scope, id: scope.replace(":", "-") });
  await owner.add("Deploys need a review.", { user_id: "ann" });
  const scopes = async (query, fields) =>
    (await owner.recall(query, { min_score: 0, ...fields })).memories.map((memory) => memory.scope);
  assert.deepEqual((await scopes("deploys", { scope: "project:Lantern" })).sort(), [
    "global",
    "project:lantern",
    "user",
  ]);
  assert.equal((await scopes("deploys", { scope: "project:lantern", cross_scope: true }))[3], "project:kiln");
  assert.deepEqual((await scopes("deploys")).slice(2).sort(), ["project:kiln", "project:lantern"]);
  assert.equal((await scopes("deploys of Lantern"))[3], "project:kiln");
  assert.equal((await scopes("deploys of kiln"))[3], "project:lantern");
  assert.deepEqual(await scopes("deploys", { user_id: "ann" }), ["global"]);
});

test("importance and status weigh on the order", async (t) => {
  const { owner } = await Home.serving(t);
  const fields = [{ status: "proposed" }, { importance: 1 }, {}];
  for (const [at, one] of fields.entries()) await owner.add(`Glaze recipe ${at}`, { on_similar: "keep", ...one });
  assert.deepEqual(await owner.found("glaze recipe", { min_score: 0 }), [
    "Glaze recipe 1",
    "Glaze recipe 2",
    "Glaze recipe 0",
  ]);
});

test("a drifting project name is noticed, and its scope can be merged and the merge undone", async (t) => {
  const { owner } = await Home.serving(t);
  await owner.add("Lantern deploys on Tuesdays.", { scope: "project:lantern" });
  assert.deepEqual((await owner.recall("deploys", { scope: "project:Lantern" })).scope_hints, []);
  assert.deepEqual((await owner.recall("deploys", { scope: "project:lantern-app" })).scope_hints, ["project:lantern"]);
  const drifted = await owner.add("Rollbacks take a minute.", { scope: "project:lantern-app" });
  assert.match(drifted.notes.join(), /is new.*project:lantern\?/);
  const merged = await owner.post("/v1/bulk/merge-scopes", { from: "project:lantern-app", into: "project:lantern" });
  assert.deepEqual([merged.count, (await owner.found("rollbacks", { scope: "project:lantern" })).length], [1, 1]);
  await owner.post(`/v1/transactions/${merged.transaction_id}/undo`);
  assert.deepEqual(await owner.found("rollbacks", { scope: "project:lantern" }), []);
});

test("archiving by filter takes exactly what matches, and an empty or misspelt filter nothing", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const numbered = (count) => Array.from({ length: count }, (_, at) => `Entry ${at}`);
  await load(owner, numbered(130), { scope: "project:a" });
  await load(owner, numbered(5), { scope: "project:b" });
  await owner.add("Pinned.", { scope: "project:a", pinned: true });
  const records = async () => (await owner.get("/v1/status")).records;
  for (const filter of [{}, { scop: "project:a" }, { scope: "" }, { domain: [] }, { reason: "all" }]) {
    await owner.refused("invalid_request", "POST", "/v1/bulk/archive", filter);
  }
  const receipt = await owner.post("/v1/bulk/archive", { scope: "project:a" });
  assert.deepEqual([receipt.count, await records()], [130, 6]);
  await owner.post(`/v1/transactions/${receipt.transaction_id}/undo`);
  assert.equal(await records(), 136);
  await home.stop();
  home.assertClean();
});

test("what expires vanishes at once and is then archived, unless it is pinned", async (t) => {
  const { owner } = await Home.serving(t);
  await owner.add("The pinned door code changes.", { expire_at: "2020-01-01", pinned: true });
  const brief = await owner.add("The guest door is open.", { ttl: 2 });
  await owner.post("/v1/pause");
  await until(async () => (await owner.found("door")).length === 1);
  assert.equal((await owner.memory(brief.id)).status, "current");
  await owner.post("/v1/resume");
  await until(async () => (await owner.memory(brief.id)).status === "archived");
  assert.deepEqual(await owner.found("door"), ["The pinned door code changes."]);
});

test("`explain` gives the signals behind each hit's rank", async (t) => {
  const { owner } = await Home.serving(t);
  await owner.add("The kiln is fired on Mondays.", { id: "whole" });
  await owner.add("The kiln needs a new door.", { id: "part", scope: "project:studio" });
  assert.equal((await owner.recall("kiln fired")).memories[0].explain, undefined);
  const [whole, part] = (await owner.recall("kiln fired", { explain: true, min_score: 0 })).memories;
  assert.deepEqual([whole.id, whole.explain], ["whole", { words: 1, time: 0, other_scope: false }]);
  assert.ok(part.explain.other_scope && part.explain.words > 0 && part.explain.words < 1);
  assert.deepEqual((await owner.get("/v1/scopes")).scopes, [
    { name: "global", records: 1 },
    { name: "project:studio", records: 1 },
  ]);
});

test("a newer fact that contradicts a hit comes with it, though it misses the cut-off", async (t) => {
  const { owner } = await Home.serving(t);
  const older = await owner.add("The studio rent is 900 euros.", { recorded_at: "2026-01-05" });
  const newer = await owner.add("The studio rent is 1100 euros.", { recorded_at: "2026-06-05" });
  await owner.add("The studio has a skylight.");
  const { memories, conflicts } = await owner.recall("studio 900");
  assert.deepEqual(
    memories.map(({ id }) => id),
    [older.id, newer.id],
  );
  assert.deepEqual(conflicts, [{ ids: [newer.id, older.id] }]);
  assert.deepEqual(await owner.found("studio 1100"), ["The studio rent is 1100 euros."]);
});
