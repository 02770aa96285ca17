import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { press, sees, signedInPage } from "./helpers/browser.js";
import { Home, until } from "./helpers/home.js";

const conflicts = async (api) => (await api.get("/v1/conflicts")).conflicts.map((conflict) => conflict.ids);
const patch = async (api, id, fields) =>
  api.call("PATCH", `/v1/memory/${id}`, { expected_revision: (await api.memory(id)).revision, ...fields });

async function clashing(t) {
  const home = await Home.serving(t);
  const at = (days) => new Date(Date.now() - days * 86_400_000).toISOString();
  await home.owner.add("The upload limit is 20 MB.", { id: "old", recorded_at: at(20) });
  await home.owner.add("The upload limit is 50 MB.", { id: "new", recorded_at: at(10), scope: "user" });
  return home;
}

test("clashing records are shown newest first until one is kept, or both", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const older = await owner.add("评审定在 3 月 4 日", { recorded_at: "2026-01-01" });
  const newer = await owner.add("评审定在 3 月 18 日", { on_similar: "keep" });
  const ids = [newer.id, older.id];
  assert.equal(newer.related[0].conflict, true);
  assert.deepEqual((await owner.recall("评审", { limit: 1 })).conflicts, [{ ids }]);
  await owner.add("评审定在 5 月 1 日", { scope: "project:other" });
  assert.deepEqual(await conflicts(owner), [ids]);

  const kept = await owner.post("/v1/conflicts/resolve", { ids, keep: newer.id });
  assert.deepEqual(
    [await owner.found("评审", { scope: "global" }), await conflicts(owner)],
    [["评审定在 3 月 18 日"], []],
  );
  await owner.refused("revision_conflict", "POST", "/v1/conflicts/resolve", { ids, keep: older.id });
  await owner.post(`/v1/transactions/${kept.transaction_id}/undo`);
  assert.deepEqual(await conflicts(owner), [ids]);

  await owner.post("/v1/conflicts/resolve", { ids, keep: "both" });
  home.write("a.md", "The kiln holds 40 cups.\n");
  home.write("b.md", "The kiln holds 60 cups.\n");
  await home.stop();
  fs.rmSync(path.join(home.folder, "index"), { recursive: true });
  await home.start();
  const recall = await owner.recall("评审", { scope: "global" });
  assert.deepEqual([recall.memories.length, recall.conflicts], [2, []]);
  assert.deepEqual(
    (await conflicts(owner)).map((pair) => pair.sort()),
    [["a.md", "b.md"]],
  );
});

test("a client that may only add cannot silence a conflict, or pose as another record's evidence", async (t) => {
  const home = await Home.serving(t);
  const adder = await home.client("adder", "add");
  const { id } = await home.owner.add("The upload limit is 20 MB.");
  assert.equal((await adder.add("The upload limit is 200 MB.", { distinct_from: [id] })).status, "pending");
  await adder.add("Retracted.", { id: "tester", domain: "sources" });
  assert.equal((await home.owner.memory(id)).source_record, undefined);
});

test("a corrected record is the newer side, in place or by hand, and one that was only tagged is not", async (t) => {
  const home = await clashing(t);
  const { owner } = home;
  const assertOrder = async (ids) => {
    assert.deepEqual(await conflicts(owner), [ids]);
    assert.deepEqual((await owner.recall("upload limit")).conflicts, [{ ids }]);
    const { findings } = await owner.post("/v1/tidy");
    assert.deepEqual(
      findings.map(({ memories }) => memories.map(({ id }) => id)),
      [ids],
    );
  };
  await patch(owner, "old", { tags: ["limits"] });
  await assertOrder(["new", "old"]);
  await patch(owner, "old", { content: "The upload limit is 80 MB." });
  await assertOrder(["old", "new"]);
  await patch(owner, "new", { tags: ["limits"] });
  await assertOrder(["old", "new"]);

  const file = (await owner.memory("new")).path;
  await home.commit({ [file]: home.read(file).replace("50 MB", "90 MB") });
  await assertOrder(["new", "old"]);
});

test("`memoor resolve` archives only what `memoor review` showed, even after a restart", async (t) => {
  const home = await clashing(t);
  const { owner } = home;
  const resolve = (...more) => home.run(["resolve", "new", "old", "--keep", ...more]);
  assert.match(await home.ok("review"), /20 MB/);
  await patch(owner, "old", { content: "The upload limit is 80 MB." });
  // Another client's look shows the person at the terminal nothing.
  await conflicts(owner);
  await home.restart();
  for (const keep of ["new", "new", "old", "both"]) {
    const { code, stderr } = await resolve(keep);
    assert.notEqual(code, 0);
    assert.match(stderr, /"old" has changed/);
  }
  assert.equal((await owner.get("/v1/status")).records, 2);

  assert.match(await home.ok("review"), /80 MB/);
  await patch(owner, "new", { tags: ["limits"] });
  assert.equal((await resolve("old")).code, 0);
  assert.equal((await owner.memory("new")).status, "archived");
});

test("without the list, resolving takes revisions, or records that have never said anything else", async (t) => {
  const home = await clashing(t);
  const { owner } = home;
  const [route, request] = ["/v1/conflicts/resolve", { ids: ["new", "old"], keep: "new" }];
  const revisions = () => Promise.all(request.ids.map(async (id) => (await owner.memory(id)).revision));
  assert.equal((await owner.post(route, { ...request, dry_run: true })).outcome, "archived");

  const stale = await revisions();
  await patch(owner, "old", { content: "The upload limit is 80 MB." });
  for (const expected_revisions of [undefined, stale]) {
    const reply = await owner.send("POST", route, { ...request, expected_revisions });
    assert.equal(reply.body.error.code, "revision_conflict");
    assert.match(reply.text, /80 MB/);
  }
  for (const expected_revisions of [[], [stale[0]], ["a", "b"]]) {
    await owner.refused("invalid_request", "POST", route, { ...request, expected_revisions });
  }
  await home.ok("resolve", "new", "old", "--keep", "new", "--revisions", (await revisions()).join());
  assert.equal((await owner.memory("old")).status, "archived");
});

test("the web app does not archive a text that has changed behind its conflict card", async (t) => {
  const home = await clashing(t);
  const { owner } = home;
  const page = await signedInPage(t, home);
  const card = page.getByRole("article", { name: "Conflict" });
  await sees(card, "20");
  // The edit lands between the tap and its request.
  await page.route(
    "**/v1/conflicts/resolve",
    async (route) => {
      await patch(owner, "old", { content: "The upload limit is 80 MB." });
      await route.continue();
    },
    { times: 1 },
  );
  const answer = page.waitForResponse("**/v1/conflicts/resolve");
  await press(card, "Replace the old fact");
  assert.equal((await answer).status(), 409);
  assert.equal((await owner.memory("old")).status, "current");

  await sees(card, "80");
  await sees(page, "Your choice was not saved");
  await press(card, "Replace the old fact");
  await until(async () => (await owner.memory("new")).status === "archived");
});
