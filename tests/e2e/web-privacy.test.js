// Opening what was private, and making a memory private, in the web app.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, press, sees, signedInPage, visit } from "./helpers/browser.js";
import { closedPaths, everythingInGit, look, move, setRules } from "./helpers/exposure.js";
import { Home } from "./helpers/home.js";

test("the Status screen asks about a renamed private folder, and opens only the one that is confirmed", async (t) => {
  const home = await Home.serving(t);
  setRules(home, ["Journal: no-upload", "Money: sensitive"]);
  home.write("Journal/monday.md", "A violet dream.\n");
  home.write("Money/loan.md", "The loan runs until May.\n");
  await look(home);
  move(home, "Journal", "Diary");
  setRules(home, []);
  await look(home);

  const page = await signedInPage(t, home);
  await visit(page, "Status");
  await sees(page, "Still private");
  await assertAccessible(page);
  await press(page.getByRole("listitem").filter({ hasText: "Diary" }), "Open…");
  await sees(page.getByRole("dialog"), "Diary/monday.md");
  await assertAccessible(page);
  await press(page, "Open them");
  await sees(page.getByRole("status"), "Opened");
  assert.deepEqual(await closedPaths(home), ["Money"]);
});

test("the editor makes a memory private, and then offers to clean Git's history", async (t) => {
  const home = await Home.serving(t);
  await home.owner.add("Takes 5 mg of violet.", { id: "dose" });
  const page = await signedInPage(t, home);
  await page.goto(`${home.url}/#/memory/dose`);
  await press(page, "Edit");
  await page.getByRole("dialog").getByLabel("Privacy").selectOption("sensitive");
  await press(page, "Save");
  await sees(page, "lives only on the computer");
  await assertAccessible(page);
  await press(page, "Clean Git history");
  await sees(page, "Git history no longer holds it");
  assert.doesNotMatch(everythingInGit(home), /violet/);
  assert.equal((await home.owner.memory("dose")).privacy, "sensitive");
});

test("a memory that has become private is not said to be in every chat, or archived, and Status names its history", async (t) => {
  const home = await Home.serving(t);
  await home.owner.add("Takes 5 mg of violet.", { id: "dose", pinned: true });
  const page = await signedInPage(t, home);
  await page.goto("/#/status");
  await sees(page, "Problem files");
  await home.ok("private", "dose");
  await sees(page, "This is private, and Git");
  await page.goto("/#/memory/dose");
  await sees(page, "only clients that you allow");
  await page.goto("/#/review");
  const recent = page.getByRole("region", { name: "Recent changes" });
  await sees(recent, "Edit");
  assert.equal(await recent.getByText("Archive").count(), 0);
});
