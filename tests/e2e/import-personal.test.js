// Health and money details in an import.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, press, sees, signedInPage } from "./helpers/browser.js";
import { exported, importing, scratch } from "./helpers/exports.js";
import { Home } from "./helpers/home.js";
import { jsonLines } from "./helpers/openapi.js";

const list = `- Likes figs
- Was diagnosed with epilepsy in 2019
- 每天吃两片二甲双胍
- 月薪两万五
- 不吃香菜

## Medication
- The blue one, at night
`;
const personal = /epilepsy|二甲双胍|月薪|blue one/;
const levels = async (home) => (await exported(home)).map(({ privacy }) => privacy).sort();
const keptPrivate = [...Array(2).fill("internal"), ...Array(4).fill("sensitive")];

test("a preview points them out, and an import with no preview keeps them private and says so", async (t) => {
  const home = await Home.serving(t);
  const preview = await home.run(["import", "-", "--dry-run"], { input: list });
  assert.match(
    preview.stdout,
    /^health input:2: Was diagnosed.*\nhealth input:3: 每天.*\nmoney input:4: 月薪.*\nhealth input:8/,
  );
  assert.match(preview.stdout, /Would keep private \(sensitive\).*: 4 memories/);
  assert.match(preview.stderr, /--open-personal/);
  assert.deepEqual(await exported(home), []);

  const { stdout } = await home.run(["import", "-"], { input: list });
  assert.match(stdout, /health input:2: .*Added 6 memories.*Kept private \(sensitive\).*: 4 memories/s);
  assert.deepEqual(await levels(home), keptPrivate);
  const seen = (await (await home.client("app", "write")).send("GET", "/v1/export")).text;
  for (const text of [seen, home.git("log", "--all", "--patch")]) {
    assert.match(text, /Likes figs/);
    assert.doesNotMatch(text, personal);
  }

  const again = await importing(home, scratch(home, "list.txt", list), "--open-personal");
  assert.partialDeepStrictEqual(again, { added: 0, present: 6, personal: 0 });
  assert.deepEqual(await levels(home), keptPrivate);
});

test("the owner can open them, and an export comes back with the levels that it names", async (t) => {
  const [home, other] = await Promise.all([Home.serving(t), Home.serving(t)]);
  const report = await importing(home, scratch(home, "list.txt", list), "--open-personal");
  assert.equal(report.personal, 4);
  assert.partialDeepStrictEqual(report.personal_items, [{ where: "list.txt:4", topic: "money", kept_private: false }]);
  await importing(other, scratch(other, "all.jsonl", await home.ok("export")));
  for (const one of [home, other]) assert.deepEqual(await levels(one), Array(6).fill("internal"));
});

test("one that the user has saved openly keeps its level, and is pointed out", async (t) => {
  const home = await Home.serving(t);
  const content = "Was diagnosed with epilepsy in 2019";
  await home.owner.add(content);
  const { results } = await home.owner.post("/v1/import", { memories: [{ content }] });
  assert.match(results[0].note, /saved already, and open to clients/);
  assert.deepEqual(await levels(home), ["internal"]);
});

test("over REST each is named, and a client's waits for the owner outside Git", async (t) => {
  const home = await Home.serving(t);
  const events = jsonLines((await home.owner.send("POST", "/v1/import/file?dry_run=true&privacy=internal", list)).text);
  assert.partialDeepStrictEqual(events, [
    { event: "personal", where: "input:3", topic: "health", excerpt: "每天吃两片二甲双胍", kept_private: true },
    { event: "done", personal: 4 },
  ]);

  const app = await home.client("app", "write");
  const { results } = await app.post("/v1/import", {
    memories: [{ content: "Likes figs" }, { content: "Has epilepsy" }],
  });
  assert.deepEqual(
    results.map(({ outcome, personal }) => [outcome, personal]),
    [
      ["added", undefined],
      ["pending", { topic: "health", excerpt: "Has epilepsy", kept_private: true }],
    ],
  );
  assert.doesNotMatch(home.git("log", "--all", "--patch"), personal);
});

test("the web app's preview lists them, and keeps them private unless that is switched off", async (t) => {
  const home = await Home.serving(t);
  const page = await signedInPage(t, home, { locale: "zh-CN" });
  const preview = async (text) => {
    await page.getByLabel("或粘贴一份清单").fill(text);
    await press(page, "预览");
    await sees(page, "涉及健康或财务");
    assert.ok(await page.getByRole("switch", { name: "设为私密" }).isChecked());
  };
  await page.goto("/#/import");
  await preview("对芒果过敏");
  await page.getByRole("switch", { name: "设为私密" }).click();
  await press(page, "导入 1 条记忆");
  await press(page, "完成");
  assert.deepEqual(await levels(home), ["internal"]);

  await preview(list);
  await assertAccessible(page);
  await press(page, "导入 6 条记忆");
  await page.getByRole("button", { name: "完成" }).waitFor();
  await sees(page, "设为敏感");
  assert.deepEqual(await levels(home), ["internal", ...keptPrivate]);
});

test("a list keeps numbers that are no count, and what stands under a private heading is private", async (t) => {
  const home = await Home.serving(t);
  const input = "Ann:\n1. Likes tea\n2019. Moved to Berlin\n2025. Moved to Berlin\n\n私密：\n- 和妹妹吵架了\n";
  assert.equal((await home.run(["import", "-"], { input })).code, 0);
  const { memories } = await home.owner.get("/v1/memory");
  assert.deepEqual(memories.map(({ content, privacy }) => `${content} ${privacy}`).sort(), [
    "2019. Moved to Berlin internal",
    "2025. Moved to Berlin internal",
    "Likes tea internal",
    "和妹妹吵架了 sensitive",
  ]);
});
