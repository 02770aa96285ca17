// Editing a memory in the web app, making it private and deleting it for good.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, press, sees, signedInPage } from "./helpers/browser.js";
import { everythingInGit } from "./helpers/exposure.js";
import { Home } from "./helpers/home.js";

test("editing", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const page = await signedInPage(t, home);
  const sheet = page.getByRole("dialog");
  const text = sheet.getByLabel("Text", { exact: true });
  const patch = async (id, fields) =>
    owner.call("PATCH", `/v1/memory/${id}`, { expected_revision: (await owner.memory(id)).revision, ...fields });
  const open = async (id, content, fields) => {
    if (content) await owner.add(content, { id, ...fields });
    await page.goto(`/#/memory/${id}`);
    await sees(page.getByRole("article"), (await owner.memory(id)).content);
  };
  const save = async (name = "Save") => {
    await press(sheet, name);
    await sheet.waitFor({ state: "detached" });
  };

  await t.test("a title and a scope are set, and what was changed elsewhere meanwhile stays", async () => {
    await open("shop", "Open at nine.", { tags: ["a, b"], importance: 0.42, expire_at: "2040-01-31T10:30:00Z" });
    await press(page, "Edit");
    await sheet.getByLabel("Title").fill("Hours");
    await sheet.getByLabel("Scope").selectOption({ label: "Personal" });
    const { tags } = await owner.memory("shop");
    await patch("shop", { content: "Open at ten.", pinned: true });
    await sees(page, "Unpin");
    assert.equal(await text.inputValue(), "Open at ten.");
    await save();
    const kept = { content: "Open at ten.", pinned: true, tags, importance: 0.42, expire_at: "2040-01-31T10:30:00Z" };
    assert.partialDeepStrictEqual(await owner.memory("shop"), { title: "Hours", scope: "user", ...kept });
  });

  await t.test("typed text survives Esc, Back and an archiving elsewhere", async () => {
    await open("bins", "Bins go out on Monday.");
    await press(page, "Edit");
    await text.fill("Bins go out on Tuesday.");
    await page.keyboard.press("Escape");
    await page.goBack();
    await page.goForward();
    await press(page, "Go on editing");
    await owner.call("DELETE", "/v1/memory/bins");
    await sees(sheet, "Saving restores it");
    await assertAccessible(page);
    await save("Save and restore");
    assert.partialDeepStrictEqual(await owner.memory("bins"), {
      content: "Bins go out on Tuesday.",
      status: "current",
    });
    assert.equal(await page.getByText("not saved").count(), 0);
  });

  await t.test("an edit of a memory that was deleted elsewhere can still be copied", async () => {
    await open("gate", "The gate is green.");
    await press(page, "Edit");
    await text.fill("The gate is blue.");
    await owner.post("/v1/memory/gate/purge");
    assert.equal(await page.getByLabel("Your edit").inputValue(), "The gate is blue.");
  });

  await t.test("an earlier version is made private with its memory, and Git is cleaned later", async () => {
    const { revision: expected_revision } = await owner.add("Takes 5 mg of violet.", { id: "dose" });
    const change = { operation: "SUPERSEDE", record_id: "dose", domain: "notes", source: "chat", reason: "raised" };
    await owner.post("/v1/transactions", { ...change, expected_revision, content: "Takes 9 mg of violet." });
    const { supersedes } = await owner.memory("dose");
    await open(supersedes);
    await press(page, "Make private");
    await sees(sheet, "9 mg");
    await assertAccessible(page);
    await press(sheet, "Make private");
    await press(sheet, "Not now");
    for (const id of ["dose", supersedes]) assert.equal((await owner.memory(id)).privacy, "sensitive");
    await press(page, "Check Git history");
    await press(sheet, "Clean Git history");
    await sees(sheet, "Left for you to do");
    await save("Done");
    assert.doesNotMatch(everythingInGit(home), /violet/);
    await press(page, "Check Git history");
    await sees(sheet, "holds nothing of it");
    await save("Close");
  });

  await t.test("an archived memory is deleted for good after a preview, with its quotes if asked", async () => {
    await owner.add("The saffron is under the stairs.", { id: "spice" });
    await patch("spice", { content: "The saffron is in the attic." });
    await owner.add("Mei wrote: The saffron is in the attic. Ask her why.", { id: "letter", on_similar: "keep" });
    await owner.call("DELETE", "/v1/memory/spice");
    await open("spice");
    await press(page, "Delete for good");
    for (const shown of ["under the stairs", "Mei wrote", "Backups"]) await sees(sheet, shown);
    await assertAccessible(page);
    const button = sheet.getByRole("button", { name: "Delete for good" });
    await button.click({ force: true });
    await sheet.getByRole("switch", { name: "Cut the text out" }).check();
    await sheet.getByRole("switch", { name: "I am sure" }).check();
    assert.match(everythingInGit(home), /saffron/);
    await button.dblclick();
    await sees(sheet, "It is gone");
    await sees(sheet, "Backups");
    await save("Done");
    await page.waitForURL("**/memories");
    assert.doesNotMatch(everythingInGit(home), /saffron/);
    assert.match((await owner.memory("letter")).content, /Ask her why/);
  });
});
