// A pasted list in the web app: what is shown is what is saved, and nothing typed is lost.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, press, sees, signedInPage, visit } from "./helpers/browser.js";
import { counts, exported, importing, scratch } from "./helpers/exports.js";
import { Home } from "./helpers/home.js";

const sixLines =
  "Vegetarian\n[2025-03-01] - Works night shifts.\n不吃香菜\n[2025-04-02] - 周末去爬山。\nLives in Leeds\n- Owns a bicycle";

test("a pasted list", async (t) => {
  const home = await Home.serving(t);
  const page = await signedInPage(t, home);
  const box = page.getByLabel("Or paste a list");
  const rows = page.getByRole("region", { name: "New memories" }).getByRole("listitem");
  const open = () => page.getByRole("link", { name: /^Import/ }).click();
  const list = `${sixLines}\n3、4月份我在上海出差\nFood:\n- Likes figs`;

  await t.test("survives Esc, Back, a pause and a reload", async () => {
    await visit(page, "Status");
    await open();
    await box.fill(list);
    await page.keyboard.press("Escape");
    await page.goBack();
    await home.ok("pause");
    await open();
    await page.reload();
    await home.ok("resume");
    assert.equal(await box.inputValue(), list);
  });

  await t.test("gives a fact for each line, and shows every title and date first", async () => {
    await press(page, "Preview");
    await sees(page, "Likes figs");
    const shown = (await rows.allInnerTexts()).map((text) => text.trim().replace(/\n+/g, " | "));
    assert.deepEqual(shown, [
      "Vegetarian",
      "Works night shifts. | 1 Mar 2025",
      "不吃香菜",
      "周末去爬山。 | 2 Apr 2025",
      "Lives in Leeds",
      "Owns a bicycle",
      "3、4月份我在上海出差",
      "Food | Likes figs",
    ]);
    await assertAccessible(page);
    await press(page, "Import 8 memories");
    await sees(page, "Imported");
    const saved = (await exported(home)).map(({ title, content }) => (title ? `${title} | ${content}` : content));
    assert.deepEqual(saved.sort(), shown.map((text) => text.replace(/ \| \d.*/, "")).sort());
  });

  await t.test("keeps its result and Undo through a stray Back, and its text through the Undo", async () => {
    await page.goBack();
    await open();
    await press(page, "Undo");
    assert.equal(await box.inputValue(), list);
    assert.deepEqual(await exported(home), []);
  });

  await t.test("keeps its result while some of it could not be undone", async () => {
    await press(page, "Preview");
    await press(page, "Import 8 memories");
    await sees(page, "Imported");
    const [{ id, revision }] = await exported(home);
    await home.owner.call("PATCH", `/v1/memory/${id}`, { content: "Mended.", expected_revision: revision });
    await press(page, "Undo");
    await page.getByRole("dialog").waitFor();
    await page.keyboard.press("Escape");
    assert.equal((await exported(home)).length, 1);
    await press(page, "Done");
    assert.equal(await box.inputValue(), "");
  });

  await t.test("can be seen to its last line and its last word", async () => {
    const lines = Array.from({ length: 130 }, (_, at) => `Shelf ${at} holds cups.`);
    await box.fill([...lines, `${"A long story. ".repeat(60)}The end.`].join("\n"));
    await press(page, "Preview");
    await press(page, "Show more");
    await press(page, "Read it all");
    assert.equal(await rows.count(), 131);
    const last = rows.last().getByText("The end.");
    assert.ok(await last.evaluate((text) => text.scrollHeight <= text.clientHeight));
  });
});

test("a list adds no second copy of what was imported under another reading of its lines", async (t) => {
  const home = await Home.serving(t);
  const memories = [
    { title: "Studio rules", content: "No food near the glazes" },
    { content: "Sweep on Fridays", title: "Studio rules" },
    { content: "①喝茶", title: "Studio rules" },
    { content: "②养猫", title: "Studio rules" },
  ];
  await home.owner.post("/v1/import", { memories: memories.map((one) => ({ ...one, source: "import:list" })) });
  const list = scratch(
    home,
    "list.txt",
    "Studio rules\n- No food near the glazes\n1) Sweep on Fridays\n①喝茶\n②养猫\n",
  );
  assert.deepEqual(counts(await importing(home, list)), [1, 4, 0]);
  assert.deepEqual(counts(await importing(home, list)), [0, 5, 0]);
  // The same words under no heading, or another, are about something else.
  assert.deepEqual(counts(await importing(home, scratch(home, "b.txt", "Home:\n- Sweep on Fridays"))), [1, 0, 0]);
});

test("a file that is missing is called missing", async (t) => {
  const { stderr, code } = await new Home(t).run(["import", "nope.zip"]);
  assert.notEqual(code, 0);
  assert.match(stderr, /no file or folder "nope.zip"/);
  assert.doesNotMatch(stderr, /disk/);
});
