// Searching in person, over REST and in the web app, with the real model.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, press, sees, signedInPage } from "./helpers/browser.js";
import { Home, until } from "./helpers/home.js";

const many = (length, fields) => Array.from({ length }, (_, at) => fields(at));
const idsOf = (results) => results.map(({ memory }) => memory.id);

test("a person's search", async (t) => {
  const home = await Home.serving(t, { model: true });
  const { owner } = home;
  const search = (query, fields) => owner.post("/v1/search", { query, ...fields });
  const addAll = (api, memories) => api.post("/v1/memory/batch", { memories, on_similar: "keep" });
  const page = await signedInPage(t, home);
  const rows = page.locator("main a.row");
  const sought = { coffee: "我每天早上喝黑咖啡。", Hangzhou: "我住在杭州。", allergy: "I am allergic to peanuts." };
  const others = ["Releases go out on Tuesdays.", "The spare key is with Mei.", "周会在三楼举行。", "Use tabs in Go."];
  await addAll(
    owner,
    [...others, ...Object.values(sought)].map((content) => ({ content })),
  );
  await owner.fresh();

  await t.test("finds other words and languages, and marks what is only near", async () => {
    await page.goto("/#/memories");
    for (const [query, content] of Object.entries(sought)) {
      await page.getByRole("searchbox").fill(query);
      await page.waitForURL(`**/memories?query=${query}`);
      await until(async () => (await rows.first().textContent()).includes(content));
      const { results } = await search(query);
      const sure = results.filter((one) => one.sure);
      assert.deepEqual(results.slice(0, sure.length), sure);
      assert.deepEqual(idsOf(sure).sort(), (await owner.recall(query)).memories.map(({ id }) => id).sort());
    }
    await page.getByRole("searchbox").fill("zxqv");
    await sees(page, "No sure match");
    await assertAccessible(page);
    assert.deepEqual(await owner.found("zxqv"), []);
  });

  await t.test("opens a long note at the passage that matched", async () => {
    const part = (at) => `## Day ${at} 🙂\n\n${"We walked along the **river** and talked of nothing much. ".repeat(8)}`;
    const parts = many(40, part).toSpliced(31, 0, "## Stores\n\nThe *tenmoku* glaze is kept in the cellar.");
    await owner.add(parts.join("\n\n"), { id: "diary" });
    await page.getByRole("searchbox").fill("tenmoku");
    await rows.filter({ hasText: "tenmoku" }).click();
    await sees(page.locator("mark"), "tenmoku");
    assert.equal(
      (await page.locator("mark").allTextContents()).join(""),
      "StoresThe tenmoku glaze is kept in the cellar.",
    );
    await page.locator(".unread").first().waitFor({ state: "detached" });
    await until(async () => (await page.locator("mark").last().boundingBox()).y < 500);
    assert.ok((await page.locator("mark").first().boundingBox()).y > 0);
  });

  await t.test("refuses what it cannot read", async () => {
    for (const fields of [{ query: " " }, { status: "gone" }, { cursor: "-1_0" }, { cursor: "x" }]) {
      await owner.refused("invalid_request", "POST", "/v1/search", { query: "kiln", ...fields });
    }
  });
});

test("filters apply before ranking, and every result can be reached", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const addAll = (api, memories) => api.post("/v1/memory/batch", { memories, on_similar: "keep" });
  await home.client("cursor", "write");
  await owner.call("DELETE", "/v1/clients/cursor");
  const cursor = await home.client("cursor", "write");
  const weak = (kind) => (at) => ({ content: `Note ${at}, ${kind}, mentions a kiln in passing.`, importance: 0.1 });
  await addAll(
    owner,
    many(12, (at) => ({ ...weak("old")(at), scope: "project:gone" })),
  );
  await owner.post("/v1/bulk/archive", { scope: "project:gone" });
  await addAll(
    cursor,
    many(3, (at) => ({ ...weak("typed")(at), scope: "project:shop", user_id: "bob" })),
  );
  await addAll(
    owner,
    many(1_000, (at) => ({ content: `Kiln ${at}`, importance: 0.9 })),
  );
  await addAll(
    owner,
    many(600, (at) => ({ content: `Shelf ${at}` })),
  );
  const all = async (fields) => {
    const ids = [];
    for (let page = { next_cursor: "" }; page.next_cursor !== null; ids.push(...idsOf(page.results))) {
      page = await owner.post("/v1/search", { query: "kiln", limit: 400, cursor: page.next_cursor, ...fields });
    }
    return new Set(ids).size;
  };
  const filters = [{}, { status: "all" }, { status: "archived" }, { client: "cursor~2" }, { scope: "project:shop" }];
  assert.deepEqual(await Promise.all(filters.map(all)), [1_003, 1_015, 12, 3, 3]);
  assert.equal(await all({ domain: "people" }), 0);

  const page = await signedInPage(t, home);
  const shows = (count) => until(async () => (await page.locator("main li a.row").count()) === count, `${count} rows`);
  await page.goto("/#/memories?query=kiln");
  await shows(30);
  await press(page, "Show more");
  await shows(60);
  await page.getByLabel("Status").selectOption("archived");
  await page.getByLabel("Scope").selectOption("project:gone");
  await shows(12);
  await page.goto("/#/memories");
  await page.getByLabel("Client").selectOption("cursor~2");
  await shows(3);
});
