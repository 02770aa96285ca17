// The server's causes as a person reads them, in both languages, and their going once they are mended.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { assertAccessible, press, sees, signedInPage, visit } from "./helpers/browser.js";
import { bareRemote, device } from "./helpers/devices.js";
import { MockEmbedder } from "./helpers/embedder.js";
import { Home } from "./helpers/home.js";
import { tinyModel } from "./helpers/hub.js";

async function chineseStatus(t, home) {
  const page = await signedInPage(t, home, { locale: "zh-CN" });
  await visit(page, "状态");
  return page;
}

const gone = (page, text) => page.getByText(text).first().waitFor({ state: "detached" });

test("a missing model is explained in Chinese, until it is there", async (t) => {
  const home = new Home(t);
  const folder = path.join(home.folder, "my `model` {0}");
  home.env.MEMOOR_EMBEDDING_MODEL = folder;
  const page = await chineseStatus(t, await home.start());
  await sees(page, `找不到模型文件夹 ${folder}。请把 config.toml 中 [embedding] 下的 model 设为一个文件夹`);
  await sees(page, "关键词搜索仍可使用，Memoor 会继续重试。");
  await assertAccessible(page);
  const { revision } = await home.owner.get("/v1/status");
  assert.ok(!(await page.getByRole("main").innerText()).includes(revision.slice(0, 7)));

  fs.mkdirSync(folder);
  for (const [name, bytes] of Object.entries(tinyModel())) fs.writeFileSync(path.join(folder, name), bytes);
  await sees(page, "已是最新");
  await gone(page, "继续重试");
});

test("a service that is down is explained with the cause inside the cause, until it is back", async (t) => {
  const embedder = await MockEmbedder.start(t);
  await embedder.stop();
  const home = await Home.serving(t, { env: embedder.env });
  const page = await chineseStatus(t, home);
  await sees(page, /向量服务没有响应。访问 \S+ 失败：对方拒绝连接。/);
  await embedder.listen();
  await sees(page, "已是最新");
  await gone(page, "向量服务");
});

test("broken notes are explained in either language, until they are mended", async (t) => {
  const home = await Home.serving(t);
  const note = (header) => `---\nid: tea\n${header}\n---\nLikes tea.\n`;
  home.write("domains/tea.md", note("importance: high\nprivacy: [secret"));
  home.write("domains/old.md", Buffer.from([0xb1, 0xb8]));
  const policy = home.read("POLICY.md");
  home.write("POLICY.md", policy.replace("---\n", "---\nreveiw: all\n"));
  const page = await chineseStatus(t, home);
  await sees(page, "importance 的值必须是 0 到 1 之间的数。");
  await sees(page, /privacy 的值不是有效的 YAML.*。修好之前，这条记忆按“禁止上传”处理。/);
  await sees(page, "这个文件不是 UTF-8 文本，因此未收录。");
  await sees(page, /POLICY.md 第 2 行："reveiw" 不是以下之一：.*。修好之前，所有写入都要等待批准。/);
  await assertAccessible(page);

  await page.getByLabel("语言").selectOption("en");
  await sees(page, "The value of importance must be a number from 0 to 1.");
  await sees(page, "Until that is mended, the memory counts as “Never uploaded”.");

  home.write("domains/tea.md", note("importance: 0.9"));
  home.write("domains/old.md", "Likes coffee.\n");
  home.write("POLICY.md", policy);
  await gone(page, /mended|must be|UTF-8/);
});

test("a failed sync is explained in Chinese, with Git's own words left as they are", async (t) => {
  const remote = bareRemote(t);
  const home = await device(t, remote);
  fs.renameSync(remote.folder, `${remote.folder}.away`);
  const page = await chineseStatus(t, home);
  await press(page, "立即同步");
  await sees(page, /无法与远程仓库同步：找不到这个仓库。Git 的原话是“fatal: .* does not appear to be a git repository/);
  await assertAccessible(page);
  assert.doesNotMatch(await page.getByRole("main").innerText(), /Git could not|upstream_failed/);

  fs.renameSync(`${remote.folder}.away`, remote.folder);
  await press(page, "立即同步");
  await gone(page, "无法与远程仓库同步");
});

test("while the vault is missing, Status says so in place of what it knew before", async (t) => {
  const home = await Home.serving(t);
  const page = await chineseStatus(t, home);
  await sees(page, "有问题的文件");
  fs.renameSync(home.vault, `${home.vault}.away`);
  await sees(page, "记忆库不见了");
  await gone(page, "有问题的文件");
  fs.renameSync(`${home.vault}.away`, home.vault);
  await sees(page, "有问题的文件");
  await gone(page, "记忆库不见了");
});
