// Replacing an old fact with a newer record: from a receipt, from Review, and on a chat model's proposal.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { assertAccessible, press, sees, signedInPage } from "./helpers/browser.js";
import { Home, until } from "./helpers/home.js";
import { Agent, unfenced } from "./helpers/mcp.js";
import { Contract } from "./helpers/openapi.js";
import { blocksIn, Chat, gateway, MockUpstream } from "./helpers/upstream.js";

const pending = async (api) => (await api.get("/v1/transactions?status=pending")).transactions;
const history = async (api, id) => (await api.get(`/v1/memory/${id}/history`)).versions.map(({ content }) => content);

test("MCP's receipt offers the call that replaces each nearby record", async (t) => {
  const home = await Home.serving(t, { model: true });
  const { owner } = home;
  await owner.add("My sister's birthday is on 4 May.");
  await owner.fresh();
  const agent = await Agent.connect(home);

  await t.test("and nothing far-fetched", async () => {
    for (const fact of ["The backend is written in Go.", "我对花生过敏"]) {
      assert.equal((await agent.remember(fact)).related, undefined);
    }
  });

  for (const [before, after] of [
    ["I drive a 2015 Honda Civic.", "Sold the car, and get around by bicycle these days."],
    ["我住在杭州西湖区", "上个月搬家到成都了"],
  ]) {
    await t.test(after, async () => {
      const old = await agent.remember(before, { recorded_at: "2024-02-03" });
      const saved = await agent.remember(after);
      const [{ text, date, replace }] = saved.related;
      assert.deepEqual([unfenced(text), date], [before, "2024-02-03"]);
      const { records } = await owner.get("/v1/status");
      const done = await agent.call(replace.tool, replace.arguments);
      assert.equal((await owner.get("/v1/status")).records, records - 1);
      assert.partialDeepStrictEqual(await owner.memory(old.id), { status: "archived", superseded_by: saved.id });
      const { versions } = await agent.call("history", { id: saved.id });
      assert.deepEqual(
        versions.map((one) => unfenced(one.text)),
        [after, before],
      );
      await owner.post(`/v1/transactions/${done.transaction_id}/undo`);
      assert.deepEqual(await history(owner, saved.id), [after]);
    });
  }
});

test("a receipt shows only what the client may see, and offers only calls that are safe", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  await owner.add("The kiln stands in the shed.", { id: "open" });
  await owner.add("The kiln was a gift from the clinic.", { id: "closed", privacy: "sensitive" });
  await owner.add("The kiln is Bob's.", { user_id: "bob" });
  await owner.add("The kiln is for sale.", { scope: "project:other" });
  await owner.add(`The kiln manual. ${"Load each shelf with care. ".repeat(30)}`, { id: "long" });
  const connect = async (name, role, limits) =>
    Agent.connect(home, { over: "http", token: (await home.client(name, role, limits)).token });
  const offers = ({ related }) => Object.fromEntries(related.map(({ id, replace }) => [id, replace?.arguments]));

  const proposed = await (await connect("asker", "propose")).remember("We moved our kiln to a garage.");
  assert.deepEqual(offers(proposed), { open: undefined, long: undefined });

  const writer = await connect("writer", "write");
  const saved = await writer.remember("We moved our kiln to a barn.");
  const { open, ...others } = offers(saved);
  assert.deepEqual([open.superseded_by, others], [saved.id, { long: undefined }]);
  await owner.post(`/v1/transactions/${saved.transaction_id}/undo`);
  await writer.refused("invalid_request", "change", open);

  const secret = await owner.add("住院期间 kiln 寄放在病友家", { privacy: "sensitive", on_similar: "supersede" });
  const replace = Object.fromEntries(secret.nearest.map(({ memory, replace }) => [memory.id, replace]));
  assert.equal(replace.closed.superseded_by, secret.id);
  await owner.post("/v1/transactions", replace.open);
  assert.partialDeepStrictEqual(await owner.memory("open"), { status: "archived", superseded_by: null });
});

test("`supersede` says when it has replaced nothing, with the candidates", async (t) => {
  const home = await Home.serving(t);
  const owner = new Contract(await home.owner.get("/openapi.json")).binding(home.owner);
  const said = /replaces nothing/;
  const assertReplaced = async (id, successor) => assert.equal((await owner.memory(id)).superseded_by, successor);

  await owner.add("Tidepool is built with pnpm as its package manager.", { id: "rest" });
  const receipt = await owner.add("Everyone on Tidepool runs bun.", { disposition: "supersede" });
  assert.match(receipt.notes.join(), said);
  assert.deepEqual([receipt.outcome, receipt.nearest.map(({ memory }) => memory.id)], ["added", ["rest"]]);
  await owner.post("/v1/transactions", receipt.nearest[0].replace);
  await assertReplaced("rest", receipt.id);

  await owner.add("Pottery class meets downtown on Monday evenings.", { id: "it's old" });
  const output = await home.ok("add", "I gave up pottery.", "--on-similar", "supersede", "--id", "cli");
  assert.match(output, said);
  const [, revisions] = /To replace it: memoor resolve cli 'it'\\''s old' --keep cli --revisions (\S+)/.exec(output);
  await home.ok("resolve", "cli", "it's old", "--keep", "cli", "--revisions", revisions);
  await assertReplaced("it's old", "cli");

  const agent = await Agent.connect(home);
  await owner.add("Biscuit the terrier eats dry food twice a day.", { id: "mcp" });
  const remember = (fields) => agent.remember("Biscuit has gone to my aunt.", { disposition: "supersede", ...fields });
  assert.match((await remember({ dry_run: true })).notes.join(), said);
  const { notes, related } = await remember();
  assert.match(notes.join(), said);
  assert.equal(related[0].replace.arguments.record_id, "mcp");

  assert.deepEqual((await owner.add("Zebras sleep standing.", { on_similar: "supersede" })).nearest, []);
  await owner.add("The upload limit is 20 MB.");
  const replaced = await owner.add("The upload limit is 50 MB.", { on_similar: "supersede" });
  assert.deepEqual([replaced.outcome, replaced.nearest, replaced.notes], ["superseded", undefined, []]);
  assert.equal((await owner.add("Tidepool ships on Fridays.")).nearest, undefined);
});

test("Review replaces an old fact in one tap, and history and an open chat follow", async (t) => {
  const { home, upstream, owner } = await gateway(t);
  const [before, after] = ["The upload limit is 20 MB.", "The upload limit is 50 MB."];
  await owner.add(before, { id: "old", recorded_at: "2024-02-03" });
  const chat = new Chat(await home.client("chat", "read"), upstream);
  assert.match(blocksIn((await chat.say("What is the upload limit?")).body).join(), /20 MB/);
  await owner.add(after, { id: "new", recorded_at: "2025-06-07" });
  assert.match(await home.ok("review"), /Old: old +2024-02-03.*New: new +2025-06-07.*To replace the old fact/s);

  const page = await signedInPage(t, home);
  const card = page.getByRole("article", { name: "Conflict" });
  await sees(card, "50");
  assert.deepEqual(await card.locator("time").allTextContents(), ["3 Feb 2024", "7 Jun 2025"]);
  await assertAccessible(page);
  await press(card, "Replace the old fact");
  await sees(page, "The old fact was replaced");

  assert.deepEqual(await history(owner, "new"), [after, before]);
  assert.deepEqual(await owner.found("upload limit", { as_of: "2025-01-01" }), [before]);
  assert.deepEqual(await owner.found("upload limit", { as_of: "2025-07-01" }), [after]);
  const notes = blocksIn((await chat.say("Thanks.")).body).join();
  assert.ok(notes.includes(after) && !notes.includes(before), notes);
});

test("a chat model proposes a replacement soon after a write, and the owner approves it in one tap", async (t) => {
  const model = await MockUpstream.start(t);
  const pairsIn = ({ body }) => JSON.parse(body.messages[1].content).pairs;
  model.answer = (request, response) => {
    const judge = ({ pair, newer }) => ({ pair, verdict: /表弟/.test(newer.text) ? "replaces" : "keep" });
    model.text = `\`\`\`json\n${JSON.stringify({ verdicts: pairsIn(request).map(judge) })}\n\`\`\``;
    model.usual(request, response);
  };
  const home = await Home.serving(t, { model: true, env: { MEMOOR_CHAT_URL: model.url, MEMOOR_CHAT_MODEL: "judge" } });
  const { owner } = home;
  const [before, after] = ["我每天骑摩托车去城东上班", "摩托车归表弟，通勤靠地铁"];
  await owner.add("摩托车事故后一直在做理疗", { privacy: "sensitive" });
  await owner.add(before, { id: "old", recorded_at: "2024-02-03" });
  await owner.add(after, { id: "new", recorded_at: "2025-06-07" });

  const { client } = await until(async () => (await pending(owner))[0]);
  assert.deepEqual([client, (await owner.memory("old")).status], ["memoor", "current"]);
  assert.deepEqual(model.requests.map(pairsIn), [
    [{ pair: 1, older: { date: "2024-02-03", text: before }, newer: { date: "2025-06-07", text: after } }],
  ]);
  assert.match(await home.ok("review"), /replaces an old fact:\nOld: old .*New: new .*表弟/s);

  const page = await signedInPage(t, home, { locale: "zh-CN" });
  const card = page.getByRole("article", { name: "memoor 的提议" });
  await sees(card, "取代旧记忆");
  assert.deepEqual(await card.locator(".difference").allTextContents(), [before, after]);
  await assertAccessible(page);
  await press(card, "批准");
  await until(async () => (await owner.memory("old")).superseded_by === "new");
  assert.ok(!fs.readFileSync(path.join(home.folder, "state/tidy.db")).includes("摩托车"));
  assert.doesNotMatch(home.log, /摩托车/);
});
