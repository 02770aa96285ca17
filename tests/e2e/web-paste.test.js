// Copying memory to a chat with no tools, and pasting its sloppy replies back.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, card, doubleTap, paste, press, sees, signedInPage, visit } from "./helpers/browser.js";
import { addition } from "./helpers/deadline.js";
import { contents } from "./helpers/devices.js";
import { Home, until } from "./helpers/home.js";

test("any chat", async (t) => {
  const home = await Home.serving(t);
  await home.owner.add("The kiln fires at 1200 degrees.", { id: "kiln", scope: "project:studio" });
  await home.owner.add("The rent is due on 2031-03-01.", { id: "rent" });
  await home.owner.add("Sees a therapist.", { privacy: "sensitive" });
  const page = await signedInPage(t, home);
  await visit(page, "Any chat");
  const cards = (number) => until(async () => (await page.getByRole("article").count()) === number);
  const approve = async (within) => {
    const before = await page.getByRole("article").count();
    await press(within, "Approve");
    await cards(before - 1);
  };

  await t.test("the default pack holds the ordinary memories", async () => {
    await press(page, "Make a context pack");
    const pack = await page.getByRole("textbox", { name: "Context pack" }).inputValue();
    for (const text of [/1200 degrees/, /The rent/]) assert.match(pack, text);
    assert.doesNotMatch(pack, /therapist/);
    await press(page, "Close");
  });

  await t.test("typed text survives leaving the screen", async () => {
    const boxes = ["What will you talk about?", "The chat's whole reply"].map((label) => page.getByLabel(label));
    for (const box of boxes) await box.fill("Half a thought");
    await visit(page, "Review");
    await page.goBack();
    for (const box of boxes) assert.equal(await box.inputValue(), "Half a thought");
  });

  await t.test("plain slips are mended, and said to be", async () => {
    await paste(
      page,
      `{"op": "add", "domain": "notes", "content": "Likes oolong.", "confidence": "high", // sure\n}
       ｛“operation”：“UPDATE”，“id”：“kiln”，“content”：“The kiln fires at 1260 degrees.”｝
       {"operation": "ADD", "content": "Cut sho`,
    );
    for (const text of ["“high” was read as “Stated”", "“Source” was missing", "“op” was read as", "comments"]) {
      await sees(card(page, "oolong"), text);
    }
    await sees(card(page, "The kiln").locator("ins"), "1260");
    assert.equal(
      await page.getByLabel("The chat's whole reply").inputValue(),
      '{"operation": "ADD", "content": "Cut sho',
    );
    await assertAccessible(page);
    for (const text of ["oolong", "The kiln"]) await approve(card(page, text));
    assert.equal((await home.owner.memory("kiln")).content, "The kiln fires at 1260 degrees.");
    assert.ok((await contents(home)).includes("Likes oolong."));
  });

  await t.test("the rest is edited on the card", async () => {
    const list = [
      addition("Owns a yak.", { privacy: "hush", mood: "calm" }),
      addition("Sings.", { operation: "MERGE" }),
    ];
    await paste(page, JSON.stringify(list));
    await page.getByRole("article").getByRole("alert").waitFor();
    await press(page, "Edit");
    await page.getByRole("button", { name: "Leave this change out" }).last().click();
    await page.getByLabel("mood").fill("");
    await page.getByLabel("Privacy").selectOption("sensitive");
    await page.getByLabel("Text to save").fill("Owns two yaks.");
    await page.reload();
    await page.getByLabel("mood").waitFor();
    await assertAccessible(page);
    await press(page, "See the result");
    await approve(page);
    const [yaks] = (await home.owner.recall("yaks")).memories;
    assert.partialDeepStrictEqual(yaks, { content: "Owns two yaks.", privacy: "sensitive" });
    assert.ok(!(await contents(home)).includes("Sings."));
  });

  await t.test("an addition replaces the memory that it contradicts", async () => {
    await paste(page, JSON.stringify(addition("The rent is due on 2031-04-11.")));
    await press(page, "Replace this memory");
    await sees(page.locator("del"), "2031-03-01");
    await approve(page);
    assert.equal((await home.owner.memory("rent")).content, "The rent is due on 2031-04-11.");
  });

  await t.test("a double tap discards one card, and that can be undone", async () => {
    await paste(page, ["Ash.", "Birch.", "Cedar."].map((text) => JSON.stringify(addition(text))).join("\n"));
    await visit(page, "Review");
    await page.getByRole("button", { name: "Approve" }).nth(2).waitFor();
    await doubleTap(page.getByRole("button", { name: "Discard" }).first(), () => cards(2));
    await press(page, "Undo");
    assert.deepEqual(await page.locator("article .difference").allTextContents(), ["Ash.", "Birch.", "Cedar."]);
  });
});
