import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { Home } from "./helpers/home.js";

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);
const seed = (api, memories) => api.post("/v1/memory/batch", { memories });
const look = (api) => api.post("/v1/tidy", { limit: 1000 });
const brief = ({ findings }) => findings.map(({ kind, memories }) => [kind, ...memories.map(({ id }) => id)].join(" "));
const isChinese = (text) => /\p{Script=Han}/u.test(text);

const memories = [
  { id: "quotes-full", content: "代码里统一用双引号" },
  { id: "quotes", content: "偏好双引号", kind: "preference", tags: ["style"], scope: "user" },
  { id: "coffee-en", content: "I don't drink coffee" },
  { id: "coffee-zh", content: "我不喝咖啡" },
  { id: "rent-sign", content: "Rent is $1,200" },
  { id: "rent-word", content: "The rent is 1200 dollars" },
  // None of these is a repeat.
  { content: "Allergic to nuts", title: "Ann" },
  { content: "Allergic to nuts", title: "Ben" },
  { content: "Took my pills", recorded_at: daysAgo(9) },
  { content: "Took my pills", recorded_at: daysAgo(8) },
  { content: "I speak French" },
  { content: "I speak Spanish" },
  { content: "My son plays the piano" },
  { content: "我女儿弹钢琴" },
  { content: "下午三点十分开会" },
  { content: "下午三点开会" },
  { content: "I never drink coffee", user_id: "bob" },
];

test("tidy finds repeats in other words and the other language, for the owner to merge", async (t) => {
  const home = await Home.serving(t, { model: true });
  const { owner } = home;
  await seed(owner, memories);
  await owner.fresh();
  const found = await look(owner);
  assert.deepEqual(
    [brief(found).sort(), found.notes],
    [["duplicate coffee-zh coffee-en", "duplicate quotes-full quotes", "duplicate rent-word rent-sign"], []],
  );
  assert.equal((await owner.get("/v1/status")).records, memories.length);

  // A finding stands without the model, and only for the texts that were shown.
  home.env.MEMOOR_EMBEDDING_MODEL = "none";
  await home.restart();
  const { revision: expected_revision } = await owner.memory("coffee-en");
  await owner.call("PATCH", "/v1/memory/coffee-en", { expected_revision, content: "I don't drink cola" });
  assert.equal(JSON.parse(await home.ok("tidy", "--apply", "all", "--json")).results.length, 2);
  assert.partialDeepStrictEqual(await owner.memory("quotes-full"), { kind: "preference", tags: ["style"] });
  assert.partialDeepStrictEqual(await owner.memory("quotes"), { status: "archived", superseded_by: "quotes-full" });
  assert.equal((await owner.memory("coffee-en")).status, "current");
});

test("without a model it finds what the words show, and says what it left out", async (t) => {
  const { owner } = await Home.serving(t);
  await seed(owner, memories);
  const found = await look(owner);
  assert.deepEqual(brief(found), ["duplicate rent-word rent-sign"]);
  assert.equal(found.compared_by_meaning, false);
});

test("one record without a title does not stand in for two people's", async (t) => {
  const { owner } = await Home.serving(t);
  await seed(
    owner,
    ["Ann", "Ben", undefined].map((title) => ({ content: "Allergic to nuts", title })),
  );
  for (const { id } of (await look(owner)).findings) await owner.post(`/v1/tidy/${id}/apply`);
  const left = (await owner.get("/v1/memory")).memories;
  assert.deepEqual(left.flatMap(({ title }) => title ?? []).sort(), ["Ann", "Ben"]);
});

test("of labelled pairs, a write merges no different facts, and tidy lists most repeats and few others", async (t) => {
  const file = process.env.MEMOOR_TEST_PAIRS ?? new URL("../fixtures/repeat-pairs.jsonl", import.meta.url);
  const pairs = fs
    .readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const { owner } = await Home.serving(t, { model: true });
  const side = (name) =>
    seed(
      owner,
      pairs.map((pair, at) => ({ content: pair[name], scope: `project:p${at}` })),
    );
  await side("first");
  const { results } = await side("second");
  await owner.fresh();
  const { findings } = await owner.post("/v1/tidy", { kind: "duplicate", limit: 1000 });
  const listed = new Set(findings.map((finding) => finding.memories[0].scope));

  const tallies = {};
  for (const [at, { first, second, same }] of pairs.entries()) {
    const isMerged = results[at].outcome !== "added";
    const language = isChinese(first) !== isChinese(second) ? "across" : isChinese(first) ? "Chinese" : "English";
    for (const name of [language, "all"]) {
      const tally = (tallies[name] ??= { repeats: 0, found: 0, others: 0, mistaken: 0, merged: 0, lost: 0 });
      tally[same ? "repeats" : "others"]++;
      if (isMerged) tally[same ? "merged" : "lost"]++;
      if (listed.has(`project:p${at}`)) tally[same ? "found" : "mistaken"]++;
    }
  }
  for (const [name, tally] of Object.entries(tallies)) t.diagnostic(`${name}: ${JSON.stringify(tally)}`);
  const { repeats, found, mistaken, lost } = tallies.all;
  assert.equal(lost, 0);
  assert.ok(found / repeats >= 0.6, "recall");
  assert.ok(found / (found + mistaken) >= 0.75, "precision");
});
