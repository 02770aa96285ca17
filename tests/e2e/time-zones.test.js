// Days are the user's own: in questions, expiry, labels, the command line and the web app.

import assert from "node:assert/strict";
import { test } from "node:test";

import { press, sees, signedInPage } from "./helpers/browser.js";
import { Home, until } from "./helpers/home.js";

const shanghai = { env: { TZ: "Asia/Shanghai" } };
/** 30 December in Shanghai, and the 29th in UTC and New York. */
const early = "2020-12-29T23:00:00Z";

test("questions and bare dates follow the zone, also after it changes", async (t) => {
  const home = await Home.serving(t, shanghai);
  await home.owner.add("Repaired the wheel", { recorded_at: early });
  await home.owner.add("Swept the yard", { recorded_at: "2020-12-29T06:00:00Z" });
  await home.owner.add("Ordered clay", { recorded_at: "2021-03-01" });
  const yesterday = () => home.owner.found("What did I do yesterday?", { as_of: "2020-12-31" });
  const clayAt = (as_of) => home.owner.found("Ordered clay", { as_of });
  assert.deepEqual(await yesterday(), ["Repaired the wheel"]);
  assert.deepEqual(await clayAt("2021-02-28T16:00:00Z"), ["Ordered clay"]);
  assert.deepEqual(await clayAt("2021-02-28T15:59:59Z"), []);

  const revision = home.git("rev-parse", "HEAD");
  home.env.MEMOOR_TIMEZONE = "America/New_York";
  await home.restart();
  await until(async () => (await home.owner.get("/v1/status")).index.state !== "stale");
  assert.equal((await home.owner.get("/v1/status")).timezone, "America/New_York");
  assert.deepEqual(await yesterday(), []);
  assert.deepEqual(await clayAt("2021-03-01T04:59:59Z"), []);
  assert.deepEqual(await clayAt("2021-03-01T05:00:00Z"), ["Ordered clay"]);
  assert.equal(home.git("rev-parse", "HEAD"), revision);
});

test("a record expires when the user's day ends", async (t) => {
  const home = await Home.serving(t, shanghai);
  await home.owner.add("The gate code is on the fridge", { expire_at: "2099-06-01" });
  assert.equal((await home.owner.found("gate code", { as_of: "2099-06-01T15:59:00Z" })).length, 1);
  assert.equal((await home.owner.found("gate code", { as_of: "2099-06-01T16:00:00Z" })).length, 0);
});

test("devices in different zones give an old version the same id", async (t) => {
  for (const TZ of ["Pacific/Auckland", "America/Los_Angeles"]) {
    const home = await Home.serving(t, { env: { TZ } });
    for (const recorded_at of [early, "2020-12-29"]) {
      const { id, revision } = await home.owner.add(`The kiln of ${recorded_at} is electric`, { recorded_at });
      await home.owner.post("/v1/transactions", {
        operation: "SUPERSEDE",
        domain: "notes",
        record_id: id,
        expected_revision: revision,
        content: `The kiln of ${recorded_at} burns gas`,
        source: "test",
        reason: "test",
      });
      assert.equal((await home.owner.memory(id)).supersedes, `${id}-2020-12-29`);
    }
  }
});

test("a relative date keeps its day, until the text is changed on a later one", async (t) => {
  const home = await Home.serving(t, shanghai);
  const { id } = await home.owner.add("明天下午三点看牙", { recorded_at: early });
  const patch = async (fields) => {
    const { revision } = await home.owner.memory(id);
    await home.owner.call("PATCH", `/v1/memory/${encodeURIComponent(id)}`, { ...fields, expected_revision: revision });
    return home.owner.memory(id);
  };
  assert.deepEqual(await home.owner.found("2020年12月31日有什么事"), ["明天下午三点看牙"]);

  const env = { TZ: "America/New_York", MEMOOR_URL: home.url, MEMOOR_TOKEN: home.owner.token };
  assert.match((await home.run(["search", "看牙"], { env })).stdout, /2020-12-30 · 明天=2020-12-31/);
  assert.match((await home.run(["show", id], { env })).stdout, /recorded_at +2020-12-30T07:00:00\+08:00/);

  assert.equal((await patch({ pinned: true })).relative_dates, "明天=2020-12-31");
  assert.equal((await patch({ content: "后天下午三点看牙" })).relative_dates, undefined);
});

test("an unknown zone is refused by name", async (t) => {
  const home = new Home(t);
  const refusal = async (env) => (await home.run(["status"], { env })).stderr;
  assert.match(await refusal({ MEMOOR_TIMEZONE: "Asia/Beijing" }), /MEMOOR_TIMEZONE: .*Asia\/Shanghai/);
  assert.match(await refusal({ TZ: "Mars/Olympus" }), /TZ is .Mars\/Olympus/);
});

test("the web app shows the server's days, and says so", async (t) => {
  const home = await Home.serving(t, shanghai);
  const { id } = await home.owner.add("Dentist tomorrow", { recorded_at: early, expire_at: "2099-05-31T20:00:00Z" });
  const page = await signedInPage(t, home, { timezoneId: "America/New_York" });
  await sees(page, "in the server's zone, Asia/Shanghai");
  await page.goto(`/#/memory/${id}`);
  await sees(page, "30 Dec 2020");
  await sees(page, "tomorrow=2020-12-31");
  await press(page, "Edit");
  assert.equal(await page.locator("input[type=date]").inputValue(), "2099-06-01");
});
