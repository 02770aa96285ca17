// A memory's timeline, its connections and its expiry, over REST and in the web app.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, press, sees, signedInPage } from "./helpers/browser.js";
import { Home, until, untilTime } from "./helpers/home.js";

test("a memory's page", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const page = await signedInPage(t, home);
  const region = (name) => page.getByRole("region", { name });
  const patch = async (api, id, fields) =>
    api.call("PATCH", `/v1/memory/${id}`, { expected_revision: (await owner.memory(id)).revision, ...fields });
  const undo = ({ transaction_id }) => owner.post(`/v1/transactions/${transaction_id}/undo`);
  const timeline = async (id) => (await owner.get(`/v1/memory/${id}/timeline`)).changes;

  await t.test("the timeline says who did what and when, also after the memory has left Git", async () => {
    const [cursor, claude] = [await home.client("cursor", "write"), await home.client("claude", "propose")];
    await cursor.add("Open at nine.", { id: "hours", recorded_at: "2020-01-01" });
    await owner.post(`/v1/transactions/${(await patch(claude, "hours", { tags: ["shop"] })).transaction_id}/approve`);
    const { path } = await owner.memory("hours");
    await home.commit({ [path]: home.read(path).replace("nine.", "ten.") });
    const last = await patch(cursor, "hours", { content: "Open at noon." });
    const second = Math.floor(Date.now() / 1_000 + 1) * 1_000;
    await untilTime(second);
    await undo(last);
    const changes = await timeline("hours");
    assert.deepEqual(
      changes.map(({ kind, client, approved_by, after }) => [kind, client, approved_by, after.status]),
      [
        ["undone", "tester", null, "current"],
        ["edited", "cursor", null, "current"],
        ["edited", null, null, "current"],
        ["edited", "claude", "tester", "current"],
        ["added", "cursor", null, "current"],
      ],
    );
    assert.ok(Date.parse(changes[0].time) >= second && Date.parse(changes[1].time) < second);

    await page.goto("/#/memory/hours");
    for (const text of ["Approved by: tester", "By hand", "Undone"]) await sees(region("Timeline"), text);
    assert.doesNotMatch(await region("Timeline").textContent(), /Superseded|[0-9a-f]{7}|2020/);
    await assertAccessible(page);

    await patch(owner, "hours", { privacy: "sensitive" });
    await owner.post("/v1/memory/hours/purge", { history: true });
    const [closing, ...earlier] = await timeline("hours");
    assert.deepEqual([closing.before.privacy, closing.after.privacy], ["internal", "sensitive"]);
    assert.deepEqual(earlier, changes);
  });

  await t.test("an expired memory stays, however it is restored", async () => {
    const expire = async (id) => {
      await owner.add(`The ${id} voucher is valid.`, { id, expire_at: "2020-01-01", on_similar: "keep" });
      await until(async () => (await owner.memory(id)).status === "archived");
    };
    await expire("undone");
    const [archiving] = (await owner.get("/v1/transactions?limit=1")).transactions;
    await Promise.all(["patched", "tapped", "edited", "extended"].map(expire));
    const undone = await undo(archiving);
    for (const receipt of [undone.results[0], await patch(owner, "patched", { status: "current" })]) {
      assert.equal(receipt.removed_expiry, "2020-01-01");
      assert.match(receipt.notes.join(), /expiry/);
    }
    await patch(owner, "extended", { status: "current", expire_at: "2040-01-01" });
    await page.goto("/#/memory/tapped");
    await sees(region("Timeline"), "Expired");
    await press(page, "Restore");
    await sees(page, "The expiry had passed");

    await patch(owner, "edited", { status: "current" });
    await page.goto("/#/memory/edited");
    await sees(page.getByRole("article"), "The edited voucher");
    await press(page, "Edit");
    await page.getByLabel("Title").fill("Voucher");
    await patch(owner, "edited", { expire_at: "2020-01-01" });
    await press(page, "Save and restore");
    await page.getByRole("dialog").waitFor({ state: "detached" });

    await expire("later");
    const memories = await Promise.all(["undone", "patched", "tapped", "edited", "extended"].map(owner.memory));
    assert.deepEqual(
      memories.map(({ status, expire_at }) => [status, expire_at]),
      [...Array(4).fill(["current", null]), ["current", "2040-01-01"]],
    );
  });

  await t.test("a wiki link opens the note with that title before any with that alias", async () => {
    await owner.add("Fires at 1260.", { id: "a-rather-long-id-for-the-kiln", title: "Kiln", domain: "projects" });
    const memories = Array.from({ length: 25 }, (_, at) => ({
      id: `o${at}`,
      content: `Oven ${at}`,
      aliases: ["kiln"],
    }));
    await owner.post("/v1/memory/batch", { memories, on_similar: "keep" });
    await owner.add("Spins fast.", { id: "wheel", aliases: ["Lathe"] });
    await owner.add("See [[kiln]], [[lathe|the wheel]] and [[Nowhere]].", { id: "index" });
    const { edges } = await owner.get("/v1/memory/index/graph");
    assert.deepEqual(
      edges.map(({ to }) => to),
      ["a-rather-long-id-for-the-kiln", "wheel"],
    );
    assert.deepEqual((await owner.get("/v1/memory/o24/graph")).edges, []);

    await page.goto("/#/memory/index");
    const leads = { kiln: "Fires at 1260.", "the wheel": "Spins fast.", Nowhere: "No memory has this name" };
    for (const [name, text] of Object.entries(leads)) {
      await page.getByRole("article").getByRole("link", { name }).click();
      await sees(page.locator("article, .empty"), text);
      await page.goBack();
    }
  });

  await t.test("every connection can be reached, and a failed load says so", async () => {
    const memories = Array.from({ length: 230 }, (_, at) => ({ content: `Pot ${at} was thrown on [[wheel]].` }));
    await owner.post("/v1/memory/batch", { memories, on_similar: "keep" });
    await page.goto("/#/memory/wheel");
    for (const count of [12, 48, 192, 231]) {
      await until(async () => (await region("Connections").getByRole("link").count()) === count);
      if (count < 231) await press(region("Connections"), "Show more");
    }

    await page.route(/\/(graph|timeline)\?/, (route) => route.abort());
    await page.goto("/#/memory/index");
    for (const name of ["Connections", "Timeline"]) await region(name).getByRole("alert").waitFor();
    await page.unrouteAll();
    await sees(region("Timeline"), "Added");
  });
});
