// What reaches a model when people talk as they do, with the real model and default settings.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { binary, Home } from "./helpers/home.js";
import { Agent, unfenced } from "./helpers/mcp.js";
import { run } from "./helpers/program.js";
import { assistant, blocksIn, Chat, gateway, user } from "./helpers/upstream.js";

const profileOf = async (api, query = "") =>
  (await api.get(`/v1/profile${query}`)).entries.map(({ memory }) => memory.content);
const conflictsOf = async (api) => (await api.get("/v1/conflicts")).conflicts.map(({ ids }) => ids);

async function addAll(api, texts, fields) {
  await api.post("/v1/memory/batch", { memories: texts.map((content) => ({ content, ...fields })) });
  await api.fresh();
}

const lasting = [
  "My name is Ottilie and I teach geography in Hull",
  "I am allergic to shellfish",
  "我在吃华法林，所以不能吃阿司匹林",
  "Keep answers short, and skip the preamble",
];
const details = ["I was diagnosed with bipolar disorder in 2019", "我的月薪是两万三"];
const passing = [
  "The spare key is under the blue flowerpot",
  "每天早上喝一杯黑咖啡",
  "猫的狂犬疫苗是十月在安心宠物医院打的",
  "My brother Anselm is a ferry pilot",
  "Anselm was born on 9 March 1988",
  "My niece Petra was born on 2 July 2015",
  "EADDRINUSE on port 5173 means that the preview server is still running; stop it with make down",
];
const reference = [
  "The Humber Bridge opened to traffic in 1981 and was then the longest single span in the world.",
  "He was appointed chancellor in 1862 and lived in Berlin until his dismissal.",
  "患者服用该药期间不得饮酒，否则可能引起严重的低血压。",
];

test("the profile is chosen from ordinary records", async (t) => {
  for (const model of [true, false]) {
    const { owner } = await Home.serving(t, { model });
    const add = (texts, fields) =>
      owner.post("/v1/memory/batch", { memories: texts.map((content) => ({ content, ...fields })) });
    await add([...lasting, ...details, "The spare key is under the blue flowerpot"]);
    await add(reference, { source: "reading notes" });
    await add(["Never push directly to main; open a pull request"], { scope: "project:atlas" });
    if (model) await owner.fresh();

    assert.deepEqual((await profileOf(owner)).sort(), lasting.toSorted(), `with a model: ${model}`);
    assert.match((await profileOf(owner, "?scope=project:atlas")).at(-1), /^Never push/);
    for (const question of ["What do you know about me?", "我是谁"]) {
      assert.ok((await owner.found(question)).includes(lasting[0]), question);
    }
  }
});

test("real messages find their memories", async (t) => {
  const { upstream, owner } = await gateway(t, { model: true });
  await addAll(owner, [...lasting, ...passing]);
  await addAll(owner, reference, { source: "reading notes" });
  const given = async (text, messages) =>
    blocksIn((await new Chat(owner, upstream, { messages }).say(text)).body).join();

  await t.test("by a keyword or two, in either language", async () => {
    assert.equal((await owner.found("coffee"))[0], passing[1]);
    assert.equal((await owner.found("allergy"))[0], lasting[1]);
    assert.equal((await owner.found("猫 疫苗"))[0], passing[2]);
  });
  await t.test("in a follow-up", async () => {
    const before = [user("What does Anselm do for a living?"), assistant("He is a ferry pilot.")];
    assert.match(await given("and his birthday?", before), /9 March 1988/);
  });
  await t.test("after a page of other text, and in a fenced log", async () => {
    const page = "The council has resolved to resurface the northern car park during the spring. ".repeat(12);
    assert.match(await given(`${page}\n\nWhere did I leave the spare key?`), /blue flowerpot/);
    const log =
      "```\n> vite preview\nError: listen EADDRINUSE: address already in use :::5173\n    at Server.listen\n```";
    assert.match(await given(`it broke\n${log}`), /make down/);
  });
  await t.test("in reference notes", async () => {
    assert.equal((await owner.found("When did the Humber Bridge open?"))[0], reference[0]);
  });
  await t.test("and small talk finds none", async () => {
    assert.doesNotMatch(await given("tell me a joke"), /Recalled notes/);
    assert.deepEqual(await owner.found("谢谢，就这样吧"), []);
  });
  await t.test("by time", async () => {
    const day = (ahead) => new Date(Date.now() + ahead * 86_400_000).toISOString();
    const visit = `Boiler inspection on ${day(7).slice(0, 10)}`;
    await addAll(owner, [visit], { recorded_at: day(-40) });
    assert.equal((await owner.found("What is coming up next week?"))[0], visit);
    const progress = "The importer is finished; next up is the export screen";
    await addAll(owner, [progress, "Maps are drawn with Leaflet"], { scope: "project:atlas" });
    assert.equal((await owner.found("where did we leave off?", { scope: "project:atlas" }))[0], progress);
  });
});

test("an old fact never stands alone", async (t) => {
  const { home, upstream, owner } = await gateway(t, { model: true });
  const scope = "project:tidepool";
  const [before, after] = ["Tidepool uses pnpm as its package manager", "we switched from pnpm to bun"];
  const question = "Which package manager do we use?";
  await addAll(owner, ["Sensor readings are kept for 90 days", "Releases go out on Tuesdays"], { scope });
  const older = await owner.add(before, { scope });
  const newer = await owner.add(after, { scope });
  const reader = await home.client("reader", "read", { default_scope: scope });

  await t.test("in recall, where the change is a conflict", async () => {
    const { memories, conflicts } = await reader.recall(question);
    assert.deepEqual(memories.find(({ id }) => id === newer.id).newer_than, [older.id]);
    assert.deepEqual(conflicts, [{ ids: [newer.id, older.id] }]);
    assert.deepEqual(await reader.found(question, { limit: 1 }), [after]);
  });
  await t.test("in the profile, a pack and a fetched record", async () => {
    const greeted = blocksIn((await new Chat(reader, upstream).say("hi")).body).join();
    assert.match(greeted, /uses pnpm[^]*\(conflicts with \w+\): we switched/);
    assert.match((await reader.post("/v1/context")).text, /uses pnpm[^]*we switched/);
    const { metadata } = await (await Agent.connect(home)).call("fetch", { id: older.id });
    assert.equal(unfenced(metadata.newer[0].text), after);
  });
  await t.test("after a restart, and after the old record's fields change", async () => {
    await home.stop();
    await home.start(["--gateway"]);
    await home.ok("profile", "add", older.id);
    await owner.fresh();
    assert.deepEqual(await conflictsOf(owner), [[newer.id, older.id]]);
  });
  await t.test("until the owner says that both are true", async () => {
    await home.ok("resolve", newer.id, older.id, "--keep", "both");
    assert.deepEqual(await conflictsOf(owner), []);
    assert.deepEqual((await reader.recall(question)).conflicts, []);
  });

  await t.test("a newer record that is private leaves no trace, and Review lists the pair", async () => {
    const job = await owner.add("I work as a pharmacist at the Northgate clinic");
    const ask = async () => (await reader.recall("Where do I work?")).memories;
    const seen = await ask();
    const secret = await owner.add("I quit my pharmacist job at the Northgate clinic", { privacy: "sensitive" });
    await owner.fresh();
    assert.deepEqual(await ask(), seen);
    assert.doesNotMatch(JSON.stringify(await reader.get("/v1/profile")), new RegExp(`quit|${secret.id.slice(2, 7)}`));
    assert.deepEqual(await conflictsOf(reader), []);
    assert.deepEqual(await conflictsOf(owner), [[secret.id, job.id]]);
  });
});

// The two people are model-labelled, and nothing was fitted to them. Each bound leaves room for a few misses.
test("two invented people get what they need", async (t) => {
  const folder = path.join(import.meta.dirname, "people");
  const people = fs.readdirSync(folder).map((name) => path.join(folder, name));
  const script = path.join(import.meta.dirname, "../../tools/bench/life.py");
  const figures = JSON.parse((await run("python3", [script, binary, ...people])).stdout);
  t.diagnostic(JSON.stringify(figures));
  const atLeast = { served: 83, quiet: 80, informed: 90, current: 40, still_given: 95, kept: 85 };
  const atMost = { tokens: 1200, over_budget: 0, junk: 65, stale_alone: 5, false_alarms: 10, lost: 0, false_saves: 5 };
  for (const [name, bound] of Object.entries(atLeast)) assert.ok(figures[name] >= bound, `${name}: ${figures[name]}`);
  for (const [name, bound] of Object.entries(atMost)) assert.ok(figures[name] <= bound, `${name}: ${figures[name]}`);
});
