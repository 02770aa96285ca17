// The profile in the web app.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, press, sees, signedInPage, visit } from "./helpers/browser.js";
import { Home } from "./helpers/home.js";

test("the Profile screen shows a project's part, takes a memory out, and gives it back", async (t) => {
  const home = await Home.serving(t);
  await home.owner.add("Allergic to peanuts.", { id: "nuts", pinned: true });
  await home.owner.add("Commits are in English.", { in_profile: "always", scope: "project:site" });
  const page = await signedInPage(t, home);
  await visit(page, "Memories");
  await page.getByRole("link", { name: "Profile" }).click();
  await sees(page.getByRole("region", { name: "Notes" }), "peanuts");
  assert.equal(await page.getByText("Commits").count(), 0);
  await page.getByLabel("Project").selectOption("project:site");
  await sees(page.getByRole("region", { name: "site" }), "Commits");

  await press(page, "Edit");
  await press(page.getByRole("listitem").filter({ hasText: "peanuts" }), "Take out");
  await sees(page, "Taken out, and unpinned");
  await sees(page.getByRole("region", { name: "Kept out" }), "peanuts");
  await assertAccessible(page);
  await press(page, "Let Memoor decide");
  await sees(page, "Left to Memoor");
  assert.partialDeepStrictEqual(await home.owner.memory("nuts"), { pinned: false, in_profile: "auto" });
});

test("a memory's screen takes it in and out, in Chinese too", async (t) => {
  const home = await Home.serving(t);
  await home.owner.add("周四去取陶土。", { id: "clay" });
  const page = await signedInPage(t, home, { locale: "zh-CN" });
  await page.goto(`${home.url}/#/memory/clay`);
  await press(page, "加入画像");
  await sees(page, "每次对话开始时都会带上这条记忆。");
  await assertAccessible(page);
  await press(page, "移出画像");
  await sees(page, "已移出画像");
  assert.equal((await home.owner.memory("clay")).in_profile, "never");
});

test("a client's sheet turns its profile off", async (t) => {
  const home = await Home.serving(t);
  const client = await home.client("editor", "read");
  const page = await signedInPage(t, home);
  await visit(page, "Clients");
  await page.getByRole("button", { name: "editor" }).click();
  await page.getByRole("switch", { name: "Give it the profile" }).uncheck();
  await press(page, "Save");
  await sees(page.getByRole("status"), "Saved");
  assert.equal((await client.get("/v1/profile")).enabled, false);
});
