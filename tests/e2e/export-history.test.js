// The export carries each memory's earlier versions, and an import gives them back.

import assert from "node:assert/strict";
import { test } from "node:test";

import { revise } from "./helpers/devices.js";
import { counts, exported, importing, scratch } from "./helpers/exports.js";
import { Home, until } from "./helpers/home.js";
import { jsonLines } from "./helpers/openapi.js";

const nextSecond = () => {
  const second = Math.floor(Date.now() / 1000);
  return until(() => Date.now() / 1000 >= second + 1);
};
const lineOf = async (home, id) => (await exported(home)).find((memory) => memory.id === id);
const versionsOf = async (home, id) =>
  (await home.owner.get(`/v1/memory/${id}/history`)).versions.map(
    ({ content, status, tags, changed_by, changed_at }) => ({ content, status, tags, changed_by, changed_at }),
  );

test("history in the export", async (t) => {
  const [home, other] = await Promise.all([Home.serving(t), Home.serving(t)]);
  const { owner } = home;
  const writer = await home.client("写手", "write");
  await writer.add("The kiln fires at 1200.", { id: "kiln" });
  await nextSecond();
  await revise(owner, "UPDATE", "kiln", { content: "The kiln fires at 1240." });
  await revise(writer, "UPDATE", "kiln", { tags: ["studio"] });
  await owner.add("The dose is 5 mg.", { id: "dose", privacy: "sensitive" });
  await revise(owner, "UPDATE", "dose", { content: "The dose is 10 mg." });
  await owner.add("The stall is by the gate.", { id: "stall" });
  await revise(owner, "ARCHIVE", "stall");
  await owner.add("Never changed.", { id: "plain" });
  await owner.add("A regrettable remark.", { id: "gone" });
  await revise(owner, "UPDATE", "gone", { content: "A milder remark." });
  await owner.post("/v1/memory/gone/purge");
  await home.commit({
    "notes/own.md": "---\nid: own\nhistory: [my, own]\n---\nThe key is AKIAIOSFODNN7QWERTYU.\n",
  });
  await home.commit({ "notes/own.md": "---\nid: own\nhistory: [my, own]\n---\nThe key is in the safe.\n" });
  await owner.post("/v1/reindex");
  const file = scratch(home, "all.jsonl", await home.ok("export"));
  await nextSecond();

  await t.test("says who made each version and when, and holds no purged text", async () => {
    const { history } = await lineOf(home, "kiln");
    assert.partialDeepStrictEqual(history, [
      { content: "The kiln fires at 1240.", tags: ["studio"], changed_by: "写手" },
      { content: "The kiln fires at 1240.", changed_by: "tester" },
      { content: "The kiln fires at 1200.", changed_by: "写手" },
    ]);
    assert.ok(history[2].changed_at < history[1].changed_at);
    assert.equal((await lineOf(home, "plain")).history, undefined);
    assert.doesNotMatch(await home.ok("export"), /remark/);
  });

  await t.test("gives a client only what it may see", async () => {
    const { text } = await writer.send("GET", "/v1/export");
    assert.equal(jsonLines(text).find(({ id }) => id === "kiln").history.length, 3);
    assert.doesNotMatch(text, /dose|AKIAIOSFODNN7QWERTYU/);
  });

  await t.test("comes back in an empty vault, private where it was, and without a secret", async () => {
    const { added, warnings, transactions } = await importing(other, file);
    assert.equal(added, 5);
    for (const id of ["kiln", "dose", "stall"]) {
      assert.deepEqual(await versionsOf(other, id), await versionsOf(home, id));
      assert.deepEqual((await lineOf(other, id)).history, (await lineOf(home, id)).history);
    }
    assert.equal(warnings.length, 1);
    assert.match(warnings[0].cause, /earlier versions/);
    assert.deepEqual((await other.owner.memory("own")).history, ["my", "own"]);
    assert.doesNotMatch(other.git("log", "--all", "--patch"), /dose|AKIA/);
    assert.deepEqual(await other.owner.found("1200"), []);
    assert.deepEqual((await other.owner.get("/v1/status")).problems, []);
    other.assertClean();
    await other.owner.post("/v1/reindex");
    assert.deepEqual(await versionsOf(other, "kiln"), await versionsOf(home, "kiln"));
    assert.deepEqual(counts(await importing(other, file)), [0, 5, 0]);

    for (const id of transactions) await other.owner.post(`/v1/transactions/${id}/undo`);
    assert.deepEqual(await exported(other), []);
    assert.deepEqual(counts(await importing(other, file)), [5, 0, 0]);
    assert.equal((await versionsOf(other, "kiln")).filter(({ content }) => content.includes("1200")).length, 1);
    await other.owner.post("/v1/memory/kiln/purge");
    assert.doesNotMatch(other.git("log", "--all", "--patch"), /kiln/);
  });

  await t.test("cannot be written by a client", async () => {
    const history = [{ content: "Forged.", changed_by: "owner", changed_at: "2020-01-01T00:00:00Z" }];
    const { results } = await writer.post("/v1/import", { memories: [{ id: "new", content: "Plain.", history }] });
    assert.match(results[0].note, /earlier versions/);
    assert.doesNotMatch(home.git("log", "--all", "--patch"), /Forged/);
  });
});
