// Deciding on proposals and conflicts in the web app.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, card, doubleTap, press, sees, signedInPage, visit } from "./helpers/browser.js";
import { addition, change } from "./helpers/deadline.js";
import { contents, revise } from "./helpers/devices.js";
import { decide, transaction } from "./helpers/forge-cases.js";
import { Home, until } from "./helpers/home.js";

async function reviewing(t, prepare, options) {
  const home = await Home.serving(t);
  const claude = await home.client("claude", "propose");
  const prepared = await prepare(claude, home);
  return { home, claude, prepared, page: await signedInPage(t, home, options) };
}

async function proposeAll(claude, ...texts) {
  const receipts = [];
  for (const text of texts) receipts.push(await claude.add(text));
  return receipts;
}

async function selectAll(page) {
  await press(page, "Select");
  await press(page, "All");
}

const toast = (page) => page.locator(".toast");
const cards = (page, number) => until(async () => (await page.getByRole("article").count()) === number);
/** The page does not learn of changes until it acts. */
const stopPolling = (page) => page.route(/v1\/(status|conflicts\/count)/, () => {});

test("a rewording survives Back and a reload, and is what a bulk approval saves, folded steps too", async (t) => {
  const shelves = Array.from({ length: 12 }, (_, at) => `Shelf ${"ABCDEFGHIJKL"[at]}`);
  const { home, page } = await reviewing(t, async (claude) => {
    await claude.post(
      "/v1/transactions",
      shelves.map((text) => addition(text)),
    );
    await claude.post(
      "/v1/transactions",
      shelves.map((text) => addition(`Spare ${text}`)),
    );
    await claude.add("The budget is 50,000.");
  });
  const [budget, spare, shelf] = [0, 1, 2].map((at) => page.getByRole("article").nth(at));
  await press(budget, "Edit");
  await budget.getByLabel("Text to save").fill("The budget is 15,000.");
  assert.equal(await shelf.getByRole("button", { name: "Approve" }).count(), 0);
  await press(shelf, "Show 2 more changes");
  await press(shelf, "Edit");
  await shelf.getByLabel("Text to save").nth(11).fill("Shelf Z");
  await page.keyboard.press("Escape");
  await visit(page, "Memories");
  await page.goBack();
  await page.reload();
  await shelf.getByLabel("Text to save").nth(11).waitFor();

  await selectAll(page);
  await sees(spare, "Spare Shelf L");
  await press(page, "Approve 3");
  await sees(page, "Approved 3");
  const expected = [...shelves.with(11, "Shelf Z"), ...shelves.map((text) => `Spare ${text}`), "The budget is 15,000."];
  assert.deepEqual(await contents(home), expected.sort());
});

test("a stale proposal saves all that its card shows, and not once its record has changed again", async (t) => {
  const { home, page } = await reviewing(t, async (claude, { owner }) => {
    await owner.add("The salary is 50,000.", { id: "salary", privacy: "public" });
    await revise(claude, "UPDATE", "salary", {
      content: "The salary is 60,000.",
      privacy: "sensitive",
      confidence: "verified",
    });
    await revise(owner, "ARCHIVE", "salary");
  });
  for (const text of ["has been archived", "Archived → Current", "Public → Sensitive", "Stated → Verified"])
    await sees(page, text);
  await assertAccessible(page);
  await press(page, "Edit");
  await page.getByLabel("Text to save").fill("The salary is 61,000.");
  await stopPolling(page);
  await revise(home.owner, "UPDATE", "salary", { status: "current", content: "The salary is 55,000." });
  await press(page, "Approve");
  await sees(page.getByRole("alert"), "changed again");
  assert.deepEqual(await contents(home), ["The salary is 55,000."]);

  await page.getByText("Archived → Current").waitFor({ state: "detached" });
  await press(page, "Approve");
  await sees(toast(page), "Approved");
  const saved = { content: "The salary is 61,000.", privacy: "sensitive", confidence: "verified", status: "current" };
  assert.partialDeepStrictEqual(await home.owner.memory("salary"), saved);
});

test("a stale step is left out of its list, and a contradicted record is replaced in one step", async (t) => {
  const rent = "The rent is due on 2031-03-01.";
  const { home, page } = await reviewing(t, async (claude, { owner }) => {
    await owner.add(rent, { title: "Flat", pinned: true, effective_at: "2026-02-03" });
    const door = await owner.add("The door is red.", { title: "Shed", scope: "project:garden" });
    const list = [change("UPDATE", door, { content: "The door is blue." }), addition("The rent is due on 2031-04-11.")];
    await claude.post("/v1/transactions", list);
    await revise(owner, "UPDATE", door.id, { content: "The door is green." });
  });
  for (const text of ["Shed", "garden", "Flat", "Pinned", "From 3 Feb 2026"])
    await sees(page.getByRole("article"), text);
  await page.getByLabel("Leave this change out").check();
  await page.getByLabel("Replace this memory").check();
  await assertAccessible(page);
  await press(page, "Approve and replace");
  await sees(toast(page), "Approved");
  assert.deepEqual(await contents(home), ["The door is green.", "The rent is due on 2031-04-11."]);
  await press(toast(page), "Undo");
  await sees(toast(page), "Undone");
  assert.deepEqual(await contents(home), ["The door is green.", rent]);
});

test("a rejection may have a reason, and is undone singly, in bulk and later", async (t) => {
  const { home, page, prepared } = await reviewing(t, (claude) =>
    proposeAll(claude, "Likes serifs.", "Owns a yak.", "Sings."),
  );
  const reasons = () => Promise.all(prepared.map(async (one) => (await transaction(home, one)).decision_reason));
  await press(card(page, "serifs"), "Give a reason for rejecting");
  await page.getByLabel("Reason for rejecting").fill("A guess");
  await press(card(page, "serifs"), "Reject");
  await cards(page, 2);
  assert.deepEqual(await reasons(), ["A guess", null, null]);

  await selectAll(page);
  await press(page, "Give a reason for rejecting");
  await page.getByLabel("Reason for rejecting").fill("Made up");
  await press(page, "Reject 2");
  await sees(page, "Nothing to review");
  assert.deepEqual(await reasons(), ["A guess", "Made up", "Made up"]);
  await press(toast(page), "Undo");
  await cards(page, 2);
  await press(card(page, "yak"), "Reject");
  await cards(page, 1);
  await press(toast(page), "Undo");
  await cards(page, 2);

  await page.getByRole("button", { name: "Likes serifs." }).click();
  await sees(page.getByRole("dialog"), "A guess");
  await press(page, "Review it again");
  await cards(page, 3);
  assert.deepEqual(await reasons(), [null, null, null]);
});

test("a decision that another device has overtaken does not look like success", async (t) => {
  const { home, page, prepared } = await reviewing(t, (claude) =>
    proposeAll(claude, "Ash.", "Birch.", "Cedar.", "Elm.", "Fir."),
  );
  const [ash, birch, cedar, elm] = prepared;
  await cards(page, 5);
  await stopPolling(page);
  await press(card(page, "Ash."), "Edit");
  await page.getByLabel("Text to save").fill("Ash, by the gate.");
  await decide(home, "reject", ash);
  await press(page.getByRole("article").last(), "Approve");
  await sees(toast(page), "Your approval was not saved. One proposal had already been rejected elsewhere.");
  await sees(page, "Your text has not been saved");
  await sees(page, "Ash, by the gate.");
  await assertAccessible(page);

  await decide(home, "approve", birch);
  await press(card(page, "Birch."), "Reject");
  await sees(toast(page), "Your rejection was not saved. One proposal had already been approved elsewhere.");
  await cards(page, 3);
  await selectAll(page);
  await decide(home, "approve", cedar, { edits: [{ id: cedar.id, content: "Cypress." }] });
  await decide(home, "reject", elm);
  await press(page, "Approve 3");
  await sees(toast(page), /Approved 1\. .*already been approved.*already been rejected/);
  assert.deepEqual(await contents(home), ["Birch.", "Cypress.", "Fir."]);
});

test("a double tap decides one card, and the toast hides no button", async (t) => {
  const trees = ["Ash.", "Birch.", "Cedar.", "Elm.", "Fir.", "Oak.", "Yew."];
  const { home, page } = await reviewing(t, (claude) => proposeAll(claude, ...trees));
  const first = (name) => page.getByRole("button", { name, exact: true }).first();
  await doubleTap(first("Reject"), () => cards(page, 6));
  await doubleTap(first("Approve"), () => cards(page, 5));
  await selectAll(page);
  await page.getByRole("button", { name: "Approve 5" }).waitFor();
  assert.deepEqual(await contents(home), ["Oak."]);

  await press(page, "Cancel");
  await press(card(page, "Fir."), "Approve");
  await cards(page, 4);
  // A toast with the focus stays.
  await toast(page).getByRole("button").focus();
  await page.getByRole("button", { name: "Select" }).dispatchEvent("click");
  const isClear = async (button) => {
    const [{ y, height }, bar] = [await button.boundingBox(), await toast(page).boundingBox()];
    return y + height <= bar.y;
  };
  await page.evaluate("scrollTo(0, 0)");
  assert.ok(await isClear(page.getByRole("button", { name: "Approve 0" })));
  await page.evaluate("scrollTo(0, 1e6)");
  assert.ok(await isClear(page.locator("main section button").last()));
});

test("undoing a bulk approval names the record that has changed, and goes on later", async (t) => {
  const { home, page, prepared } = await reviewing(t, (claude) => proposeAll(claude, "Ash.", "Birch.", "Cedar."));
  await selectAll(page);
  await press(page, "Approve 3");
  await toast(page).getByRole("button").focus();
  const later = await revise(home.owner, "UPDATE", prepared[1].id, { content: "Birch, by the gate." });
  await press(toast(page), "Undo");
  const sheet = page.getByRole("dialog");
  await sees(sheet, "2 changes were undone.");
  await assertAccessible(page);
  assert.deepEqual(await contents(home), ["Birch, by the gate."]);
  await sheet.getByRole("link", { name: "Birch, by the gate." }).click();
  await page.waitForURL(`**/memory/${prepared[1].id}`);

  await decide(home, "undo", later);
  await press(toast(page), "Show");
  await press(sheet, "Undo the rest");
  await sees(toast(page), "Undone");
  assert.deepEqual(await contents(home), []);
});

test("undoing an import of 2,200 lines leaves only the record that has changed", async (t) => {
  const { home, page } = await reviewing(t, () => {});
  await page.goto("/#/import");
  const lines = Array.from({ length: 2_200 }, (_, at) => `- Crate ${at} holds item${at}.`).join("\n");
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "list.txt", mimeType: "text/plain", buffer: Buffer.from(lines) });
  await press(page, "Preview");
  await page.getByRole("button", { name: /^Import 2,200/ }).click();
  await page.getByRole("button", { name: "Done" }).waitFor();
  const { id } = await until(async () => (await home.owner.recall("item1500")).memories[0]);
  const later = await revise(home.owner, "UPDATE", id, { content: "This crate is empty." });
  await press(page, "Undo");
  await sees(page.getByRole("dialog"), "2,199 changes were undone.");
  await page.getByRole("link", { name: "This crate is empty." }).waitFor();
  assert.deepEqual(await contents(home), ["This crate is empty."]);

  await decide(home, "undo", later);
  await page.goto("/#/review");
  await page.reload();
  await press(page.getByRole("region", { name: "Recent changes" }), "Show more");
  await page.getByRole("button", { name: "Partly taken back" }).click();
  await press(page, "Undo the rest");
  await sees(toast(page), "Undone");
  assert.deepEqual(await contents(home), []);
});

test("a conflict appears by itself, counts in the badge, and shows what tells its sides apart", async (t) => {
  const { home, page } = await reviewing(t, async (_, { owner }) => {
    await owner.add("The birthday is on 1990-03-04.", { title: "Ann", pinned: true, scope: "user" });
    await owner.add("The birthday is on 1988-07-21.", { title: "Bob" });
  });
  await sees(page, "Nothing to review");
  await home.owner.add("The birthday is on 1990-04-03.", { title: "Ann", effective_at: "2026-02-03" });
  const conflict = page.getByRole("article");
  for (const text of ["Ann", "Pinned", "Personal", "Global", "From 3 Feb 2026"]) await sees(conflict, text);
  assert.equal(await page.locator(".badge").textContent(), "1");
  await assertAccessible(page);
  await press(conflict, "Both are true");
  await page.locator(".badge").waitFor({ state: "detached" });
});

test("no list that fails to load looks empty, and each comes back by itself", async (t) => {
  const { page } = await reviewing(t, () => {});
  const json = { error: { code: "unavailable", message: "The index is being rebuilt.", hint: "" } };
  for (const list of [/v1\/conflicts/, /status=pending/, /status=applied/, /status=rejected/]) {
    await page.route(list, (route) => route.fulfill({ status: 503, json }));
    await page.reload();
    await page.getByRole("alert").waitFor();
    if (/conflicts|pending/.test(list.source)) assert.equal(await page.getByText("Nothing to review").count(), 0);
    await page.unroute(list);
  }
  await page.getByRole("alert").waitFor({ state: "detached" });
  await sees(page, "Nothing to review");
});
