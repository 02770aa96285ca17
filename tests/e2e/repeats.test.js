import assert from "node:assert/strict";
import { test } from "node:test";

import { MockEmbedder } from "./helpers/embedder.js";
import { Home } from "./helpers/home.js";

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);
const listed = async (api) => (await api.get("/v1/memory")).memories;
const approve = (api, { transaction_id }) => api.post(`/v1/transactions/${transaction_id}/approve`);

/** A server whose embedder finds all texts the same. */
async function blindlySimilar(t, env) {
  const embedder = await MockEmbedder.start(t, { vector: () => [1, 2, 3, 4] });
  const home = await Home.serving(t, { env: { ...embedder.env, ...env } });
  await home.owner.fresh();
  return home;
}

test("an exact repeat is a duplicate, for the same user and scope, while the first is current", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const first = await owner.add("Caf\u00e9 opens at nine.");
  const repeat = await owner.add("  Cafe\u0301 opens at nine.\r\n", { on_similar: "keep" });
  assert.deepEqual(
    [repeat.outcome, repeat.id, repeat.revision],
    ["duplicate", first.id, home.git("rev-parse", "HEAD")],
  );
  for (const fields of [{ scope: "project:cafe" }, { user_id: "ann" }]) {
    assert.equal((await owner.add("Caf\u00e9 opens at nine.", fields)).outcome, "added");
  }
  await owner.call("DELETE", `/v1/memory/${first.id}`);
  const { results } = await owner.post("/v1/memory/batch", {
    memories: Array(2).fill({ content: "Caf\u00e9 opens at nine." }),
  });
  assert.deepEqual(
    results.map((result) => [result.outcome, result.id]),
    [
      ["added", results[0].id],
      ["duplicate", results[0].id],
    ],
  );
});

test("similarity alone drops nothing: a correction is kept, with a pointer to its neighbour", async (t) => {
  const { owner } = await blindlySimilar(t);
  const pairs = [
    ["上传上限是 20 MB", "上传上限是 200 MB"],
    ["周末允许部署", "周末不允许部署"],
    ["shelf A holds cups", "shelf B holds cups"],
    ["Lantern uses PostgreSQL for orders", "Lantern uses Redis for sessions"],
  ];
  for (const [at, [older, newer]] of pairs.entries()) {
    const scope = `project:p${at}`;
    const first = await owner.add(older, { scope });
    const second = await owner.add(newer, { scope });
    assert.deepEqual(
      [second.outcome, second.related.map((one) => [one.id, one.content])],
      ["added", [[first.id, older]]],
    );
    assert.ok(second.related[0].similarity > 0.98);
  }
  assert.equal((await owner.get("/v1/status")).records, 8);
});

/** Each: two writes that are different facts, or may be. */
const different = [
  [
    { content: "Allergic to nuts", title: "Ann" },
    { content: "Allergic to nuts", title: "Ben" },
  ],
  [{ content: "Allergic to nuts", title: "Ann" }, { content: "Allergic to nuts" }],
  [
    { content: "She is allergic to nuts.", title: "Ann" },
    { content: "She is allergic to nuts", title: "Bea" },
  ],
  [
    { content: "Likes tea", target: "people/ann.md" },
    { content: "Likes tea", target: "people/ben.md" },
  ],
  ...["recorded_at", "effective_at", "session_at"].map((field) =>
    [9, 8].map((days) => ({ content: "Took my pills", [field]: daysAgo(days) })),
  ),
  ["08", "20"].map((hour) => ({ content: "Insulin, 4 units", recorded_at: `${daysAgo(3)}T${hour}:00:00Z` })),
  [{ content: "吃了药", recorded_at: daysAgo(3) }, { content: "吃了药" }],
  [{ content: "Off work tomorrow", recorded_at: daysAgo(3) }, { content: "Off work tomorrow" }],
  [{ content: "Rent is 900", effective_at: daysAgo(-90) }, { content: "Rent is 900" }],
  ...[
    ["The intern is able to delete production", "The intern is allowed to delete production"],
    ["Ann owns the laptop", "Ann has the laptop"],
    ["下午三点十分开会", "下午三点开会"],
    ["The backups run on Fridays.", "Backups run on Fridays"],
    ["The freezer is at -5", "The freezer is at 5"],
    ["The loader is in C++", "The loader is in C"],
    ["We ship on Friday?", "We ship on Friday."],
  ].map((texts) => texts.map((content) => ({ content }))),
];

for (const way of ["one by one", "in one batch"]) {
  test(`another subject, time or wording is kept and named as related, ${way}`, async (t) => {
    const { owner } = await Home.serving(t);
    for (const [at, pair] of different.entries()) {
      const memories = pair.map((fields) => ({ ...fields, scope: `project:p${at}` }));
      const [first, second] =
        way === "one by one"
          ? [await owner.post("/v1/memory", memories[0]), await owner.post("/v1/memory", memories[1])]
          : (await owner.post("/v1/memory/batch", { memories })).results;
      assert.equal(second.outcome, "added", JSON.stringify(pair));
      assert.equal((await owner.memory(first.id)).content, pair[0].content);
      if (pair[0].effective_at > daysAgo(0)) continue;
      assert.deepEqual(
        second.related.map(({ id }) => id),
        [first.id],
        JSON.stringify(pair),
      );
    }
  });
}

test("a text with an id of its own is saved under it, and sending that again is harmless", async (t) => {
  const { owner } = await Home.serving(t);
  await owner.add("The gate is blue.");
  for (const [id, on_similar] of [
    ["north", "keep"],
    ["south", "auto"],
  ]) {
    for (const outcome of ["added", "duplicate"]) {
      assert.partialDeepStrictEqual(await owner.add("The gate is blue.", { id, on_similar }), { id, outcome });
    }
  }
});

test("the same words in another case, width, spacing, punctuation or notation change nothing", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  for (const [text, ...variants] of [
    ["我不吃香菜。", "我不吃香菜", "我不吃香菜！"],
    ["The cap is 1,500 rows.", "the cap is  1500 rows", "THE CAP IS １５００ ROWS!"],
    ["预算一万五", "预算 15000。"],
  ]) {
    const { id } = await owner.add(text, { recorded_at: "2026-01-01", title: "Lantern" });
    const [before, head] = [await owner.memory(id), home.git("rev-parse", "HEAD")];
    for (const variant of variants) {
      const receipt = await owner.add(variant, { title: "lantern", scope: "user" });
      assert.deepEqual([receipt.outcome, receipt.id], ["duplicate", id], variant);
    }
    assert.deepEqual([await owner.memory(id), home.git("rev-parse", "HEAD")], [before, head]);
    assert.equal((await owner.add(variants[0], { title: "Lantern", on_similar: "keep" })).outcome, "added");
  }

  const filler = Array.from({ length: 60 }, (_, at) => ({ content: `Shelf ${at} is free` }));
  const memories = [{ content: "Mia likes tea." }, ...filler, { content: "mia likes tea" }];
  const { results } = await owner.post("/v1/memory/batch", { memories });
  assert.partialDeepStrictEqual(results.at(-1), { outcome: "duplicate", id: results[0].id });
});

test("a repeat keeps what is new in it, lowers nothing, and can be undone", async (t) => {
  const { owner } = await Home.serving(t);
  const text = "The gate opens with the blue fob.";
  const { id } = await owner.add(text, { ttl: "1d", tags: ["a"], privacy: "public", confidence: "inferred" });
  const before = await owner.memory(id);
  const more = { importance: 0.9, kind: "preference", privacy: "internal", confidence: "stated" };
  const repeat = await owner.add("the gate opens with the blue fob", { ...more, ttl: "30d", tags: ["b"] });
  assert.deepEqual([repeat.outcome, repeat.id], ["updated", id]);
  const after = await owner.memory(id);
  assert.partialDeepStrictEqual(after, { ...more, content: text, recorded_at: before.recorded_at, tags: ["a", "b"] });
  assert.ok(after.expire_at > daysAgo(-28));

  const less = { ttl: "2d", importance: 0.1, kind: "fact", privacy: "public", confidence: "inferred", tags: ["a"] };
  assert.equal((await owner.add(text, less)).outcome, "duplicate");
  const lasting = await owner.add(text);
  assert.equal((await owner.memory(id)).expire_at, null);
  await owner.post(`/v1/transactions/${lasting.transaction_id}/undo`);
  assert.equal((await owner.memory(id)).expire_at, after.expire_at);
});

test("a private repeat makes the committed record private, at once or when it is approved", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const [reader, author] = [await home.client("reader", "read"), await home.client("author", "propose")];
  const { id } = await owner.add("I see Dr Lin on Mondays.");
  const repeat = await owner.add("I see Dr Lin on Mondays", { privacy: "sensitive" });
  assert.deepEqual([repeat.outcome, repeat.id], ["updated", id]);
  assert.equal((await owner.add("I see Dr Lin on Mondays.")).outcome, "duplicate");

  const proposals = [await author.add("我在做复健。"), await author.add("我在做复健", { privacy: "no-upload" })];
  for (const proposal of proposals) await approve(owner, proposal);
  assert.deepEqual((await listed(owner)).map(({ privacy }) => privacy).sort(), ["no-upload", "sensitive"]);
  assert.deepEqual(await listed(reader), []);
  home.assertClean();
});

test("one fact that several clients propose is one record once all are approved", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const [ann, ben] = [await home.client("ann", "propose"), await home.client("ben", "propose")];
  const first = await ann.add("我对花生过敏。");
  assert.equal((await ann.add("我对花生过敏")).transaction_id, first.transaction_id);
  const proposals = [
    first,
    await ben.add("我对花生过敏", { scope: "user" }),
    await ann.add("我对花生过敏", { tags: ["food"] }),
  ];
  const outcomes = [];
  for (const proposal of proposals) {
    const { status, id, outcome } = await approve(owner, proposal);
    assert.deepEqual([status, id], ["applied", first.id]);
    outcomes.push(outcome);
  }
  assert.deepEqual(outcomes, ["added", "duplicate", "updated"]);
  assert.deepEqual(
    (await listed(owner)).map(({ content, tags }) => [content, tags]),
    [["我对花生过敏。", ["food"]]],
  );
  assert.partialDeepStrictEqual(await ben.get(`/v1/transactions/${proposals[1].transaction_id}`), {
    status: "applied",
    record_id: first.id,
  });
  assert.equal((await approve(owner, proposals[1])).outcome, "duplicate");

  const memories = [{ content: "Tea at four." }, { content: "The van is red." }];
  const [one, list] = [await ann.add("Tea at four"), await ben.post("/v1/memory/batch", { memories })];
  await approve(owner, one);
  assert.deepEqual(
    (await approve(owner, list)).results.map(({ outcome }) => outcome),
    ["duplicate", "added"],
  );
  assert.deepEqual((await owner.get("/v1/transactions?status=pending")).transactions, []);
  home.assertClean();
});

test("two proposals of one fact under one id both land, and a repeat can report it done", async (t) => {
  const home = await Home.serving(t);
  const proposals = [];
  for (const name of ["ann", "ben"]) {
    proposals.push(await (await home.client(name, "propose")).add("Renew the passport", { id: "passport" }));
  }
  for (const { transaction_id } of proposals) await home.owner.post(`/v1/transactions/${transaction_id}/approve`);
  assert.equal((await home.owner.add("Renew the passport", { status: "executed" })).outcome, "updated");
  assert.partialDeepStrictEqual((await home.owner.get("/v1/memory")).memories, [
    { id: "passport", status: "executed" },
  ]);
  assert.equal((await home.owner.get("/v1/memory")).memories.length, 1);
});

test("approval merges no proposals that differ in subject, time, wording or id", async (t) => {
  const home = await Home.serving(t);
  const clients = [await home.client("ann", "propose"), await home.client("ben", "propose")];
  const pairs = [...different, ["north", "south"].map((id) => ({ id, content: "The gate is blue." }))];
  for (const [at, pair] of pairs.entries()) {
    const proposals = [];
    for (const side of [0, 1])
      proposals.push(await clients[side].post("/v1/memory", { ...pair[side], scope: `project:p${at}` }));
    for (const proposal of proposals)
      assert.equal((await approve(home.owner, proposal)).outcome, "added", JSON.stringify(pair));
  }
});

test("supersede and append act on a close record, and add when there is none", async (t) => {
  const { owner } = await Home.serving(t);
  const first = await owner.add("The upload limit is 20 MB.");
  assert.equal((await owner.add("The upload limit is 50 MB.", { on_similar: "supersede" })).id, first.id);
  assert.equal((await owner.add("The upload limit is 50 MB for video.", { on_similar: "append" })).outcome, "appended");
  assert.equal(
    (await owner.memory(first.id)).content,
    "The upload limit is 50 MB.\n\nThe upload limit is 50 MB for video.",
  );
  assert.equal((await owner.add("Mia likes green tea.", { on_similar: "supersede" })).outcome, "added");
  assert.equal((await owner.add("窑温是 1280 度", { on_similar: "append" })).outcome, "added");
});

for (const [merge, outcomes] of [
  ["same", ["duplicate", "added", "added"]],
  ["rewordings", ["duplicate", "added", "added"]],
  ["off", ["added", "added", "added"]],
  ["similar", ["duplicate", "superseded", "added"]],
]) {
  test(`with merge set to ${merge}, the same words, a near text and another subject are ${outcomes}`, async (t) => {
    const { owner } = await blindlySimilar(t, { MEMOOR_REPEATS_MERGE: merge });
    await owner.add("Likes tea.", { title: "Ann" });
    const seen = [];
    for (const [content, title] of [
      ["likes tea", "Ann"],
      ["Enjoys a cuppa", "Ann"],
      ["Enjoys a brew", "Ben"],
    ]) {
      seen.push((await owner.add(content, { title })).outcome);
    }
    assert.deepEqual(seen, outcomes);
  });
}

test("with the real model, a preference said in other words is kept and named", async (t) => {
  const { owner } = await Home.serving(t, { model: true });
  await owner.fresh();
  const first = await owner.add("偏好双引号");
  const second = await owner.add("代码里统一用双引号");
  assert.deepEqual([second.outcome, second.related[0].id], ["added", first.id]);
  assert.deepEqual((await owner.add("The ferry leaves at noon.")).related, []);
});

test("a line that is saved every day still knows its latest repeat", async (t) => {
  const { owner } = await Home.serving(t);
  const memories = Array.from({ length: 60 }, (_, at) => ({ content: "Took my pills", recorded_at: daysAgo(60 - at) }));
  const { results } = await owner.post("/v1/memory/batch", { memories });
  assert.equal((await owner.get("/v1/status")).records, 60);
  assert.partialDeepStrictEqual(await owner.post("/v1/memory", memories.at(-1)), {
    outcome: "duplicate",
    id: results.at(-1).id,
  });
});
