// Import and export in the web app.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { assertAccessible, press, sees, signedInPage, visit } from "./helpers/browser.js";
import { chatGptChat, exported, filesIn, sample, zip } from "./helpers/exports.js";
import { Home } from "./helpers/home.js";
import { claudeCode } from "./helpers/transcripts.js";

async function downloaded(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name }).click()]);
  return [download.suggestedFilename(), fs.readFileSync(await download.path(), "utf8")];
}

test("a file is previewed, imported, undone and exported on a phone", async (t) => {
  const home = await Home.serving(t);
  const page = await signedInPage(t, home);
  const choose = async (name, buffer) => {
    await page.getByLabel("Choose a file").setInputFiles({ name, mimeType: "application/octet-stream", buffer });
    await press(page, "Preview");
  };
  await visit(page, "Memories");
  await page.getByRole("link", { name: "Import from another tool" }).click();
  await choose("table.csv", Buffer.from("a,b\n"));
  await sees(page.getByRole("alert"), "no format that Memoor knows");
  await assertAccessible(page);
  await press(page, "Clear");

  // Large enough to be sent in two pieces.
  await choose("mem0.json", Buffer.concat([Buffer.alloc(5 << 20, " "), fs.readFileSync(sample("mem0.json"))]));
  await sees(page, "other users (ann)");
  await assertAccessible(page);
  await press(page, "Make them mine");
  await page.getByText("other users").waitFor({ state: "detached" });
  assert.deepEqual(await exported(home), []);
  await press(page, "Import 4 memories");
  await sees(page, "Imported");
  assert.deepEqual(await home.owner.found("visa"), ["Has a visa for Japan"]);
  await press(page, "Undo");
  await sees(page, /^Undone$/);
  assert.deepEqual(await exported(home), []);

  await choose("claude.zip", zip(filesIn(sample("claude"))));
  await press(page, "Include them");
  await press(page, "Import 8 memories");
  await press(page, "Done");
  await home.owner.add("A diagnosis.", { privacy: "sensitive" });

  await visit(page, "Status");
  await page.getByRole("link", { name: "Export" }).click();
  const [name, lines] = await downloaded(page, "Download JSONL");
  assert.match(name, /\.jsonl$/);
  assert.equal(lines, (await home.owner.send("GET", "/v1/export")).text);
  const [file, notes] = await downloaded(page, "notes.md");
  assert.deepEqual([file, notes], ["notes.md", await home.ok("export", "--format", "markdown", "--domain", "notes")]);
  await assertAccessible(page);
  await page.getByLabel("What they may hold").selectOption("sensitive");
  assert.match((await downloaded(page, "All in one file"))[1], /A diagnosis/);
});

test("a coding agent's transcript is imported as past work", async (t) => {
  const home = await Home.serving(t);
  const page = await signedInPage(t, home);
  const buffer = Buffer.from(claudeCode("s1", "/code/kiln", [["Why did the glaze crawl?", "It was too thick."]]));
  await page.goto("/#/import");
  await page.getByLabel("Choose a file").setInputFiles({ name: "s1.jsonl", mimeType: "text/plain", buffer });
  await press(page, "Preview");
  await sees(page, "of past work");
  await assertAccessible(page);
  await press(page, "Import 1 turn");
  await sees(page, "Imported");
  assert.equal((await home.owner.post("/v1/sessions/search", { query: "glaze" })).turns.length, 1);
});

test("a pasted list is imported in Chinese, with its skipped lines named and its text kept as text", async (t) => {
  const home = await Home.serving(t);
  const page = await signedInPage(t, home, { locale: "zh-CN", colorScheme: "dark" });
  const markup = "<img src=x onerror=alert(1)> 不吃香菜";
  await page.goto("/#/import");
  await page.getByLabel("或粘贴一份清单").fill(`${markup}\n${"卡号 4111 1111 1111 1111\n".repeat(60)}`);
  await page.getByLabel("隐私级别至少为").selectOption("sensitive");
  await press(page, "预览");
  await sees(page, markup);
  await sees(page.getByRole("listitem").filter({ hasText: "第 2 行" }), "银行卡号");
  await assertAccessible(page);
  assert.match((await downloaded(page, "下载完整列表"))[1], /^第 61 行: .*银行卡号/m);
  await press(page, "导入 1 条记忆");
  await press(page, "完成");
  assert.partialDeepStrictEqual(await exported(home), [{ content: markup, privacy: "sensitive" }]);
});

test("a ChatGPT export without memories says why, and leads to the box for the list", async (t) => {
  const page = await signedInPage(t, await Home.serving(t));
  const buffer = zip({ "conversations.json": JSON.stringify([chatGptChat(1, [], ["Hello"])]), "user.json": "{}" });
  await visit(page, "Memories");
  await page.getByRole("link", { name: "Import from another tool" }).click();
  await page.getByLabel("Choose a file").setInputFiles({ name: "export.zip", mimeType: "application/zip", buffer });
  await press(page, "Preview");
  await sees(page, "none of ChatGPT's saved memories");
  await sees(page, "not read: 1 (user.json)");
  await assertAccessible(page);
  await press(page, "Paste the list");
  await page.getByLabel("Or paste a list").fill("Likes figs");
  await press(page, "Preview");
  await sees(page, "Import 1 memory");
});
