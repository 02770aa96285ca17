import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { assertAccessible, press, sees, signedInPage } from "./helpers/browser.js";
import { Home, until } from "./helpers/home.js";
import { Contract } from "./helpers/openapi.js";
import { Chat, gateway, MockUpstream } from "./helpers/upstream.js";

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);
const seed = (api, memories) => api.post("/v1/memory/batch", { memories, on_similar: "keep" });
const look = (api, fields) => api.post("/v1/tidy", { limit: 1000, ...fields });
const brief = ({ findings }) => findings.map(({ kind, memories }) => [kind, ...memories.map(({ id }) => id)].join(" "));
const pending = async (api) => (await api.get("/v1/transactions?status=pending")).transactions;
// For tests that count the chat model's requests.
const noJudge = { MEMOOR_CHAT_JUDGE_CHANGES: "false" };

function block(id, content, fields) {
  const header = Object.entries({ id, source: "diary", recorded_at: daysAgo(30), ...fields });
  return `---\n${header.flatMap(([name, value]) => (value ? `${name}: ${value}\n` : [])).join("")}---\n\n${content}\n\n`;
}

async function change(api, operation, record_id, fields) {
  const { domain, revision: expected_revision } = await api.memory(record_id);
  const evidence = { source: "meeting", reason: "agreed" };
  return api.post("/v1/transactions", { operation, record_id, domain, expected_revision, ...evidence, ...fields });
}

/** Saves short records about one thing, and asks about it often. */
async function recallOften(api, topic, fields) {
  const facts = ["is serviced each spring", "needs a new thermocouple", "stands in the north shed"];
  const ids = facts.map((_, at) => `${topic}-${at}${fields?.user_id ?? ""}`);
  await seed(
    api,
    facts.map((fact, at) => ({ id: ids[at], content: `The ${topic} ${fact}.`, tags: [`tag${at}`], ...fields })),
  );
  for (let times = 0; times < 3; times++) await api.recall(topic, { user_id: fields?.user_id });
  return ids;
}

test("tidy finds what was seeded, and applying it leaves one answer to each question and all history", async (t) => {
  const home = await Home.serving(t);
  const owner = new Contract(await home.owner.get("/openapi.json")).binding(home.owner);
  // Each: a question, the ids that answer it from the oldest to the newest, and their texts.
  const questions = [
    [
      "backup",
      "duplicate",
      "The backup runs every night.",
      "The backup runs every night.",
      "The backup runs every night.",
    ],
    ["rent", "duplicate", "Rent is $1,200", "Rent is 1200 dollars"],
    ["预算", "duplicate", "预算一万五", "预算 15000"],
    ["deadline", "contradiction", ...["03-04", "03-18", "04-02"].map((day) => `The Alpha deadline is 2031-${day}.`)],
    ["branch", "contradiction", "The default branch is master.", "The default branch is main."],
    ["香菜", "contradiction", "我喜欢吃香菜。", "我不喜欢吃香菜。"],
    ["telemetry", "contradiction", "Telemetry is enabled on staging.", "Telemetry is disabled on staging."],
  ];
  const versions = questions.flatMap(([word, , ...texts]) =>
    texts.map((content, at) => ({ id: `${word}-${at}`, content, recorded_at: daysAgo(90 - at) })),
  );
  const innocent = [
    ...Array.from({ length: 60 }, (_, at) => block(`room-${at}`, `Room ${at + 100} is free.`)),
    block("ran-5", "I ran 5 km."),
    block("ran-8", "I ran 8 km."),
    block("ann-tea", "Likes tea.", { title: "Ann" }),
    block("bob-tea", "Likes tea.", { title: "Bob" }),
    block("port-a", "The port is 80.", { scope: "project:a" }),
    block("port-b", "The port is 81.", { scope: "project:b" }),
    block("port-c", "The port is 80.", { scope: "project:a", user_id: "bob" }),
    block("born", "Mei was born in Suzhou.", { recorded_at: "2001-01-01", pinned: true }),
    block("linked", "See [[ran-5]], [[Garden Plan#Beds|the plan]], [[people]], ![[photo.png]] and `[[code]]`."),
  ];
  await home.commit({
    "Notes/Garden plan.md": "Beans go by the fence. See [[Future idea]].\n",
    "domains/projects.md": [
      ...versions.map(({ id, content, recorded_at }) => block(id, content, { recorded_at, tags: `[${id}]` })),
      ...innocent,
      block("desk", "Lin sits by the window.", { recorded_at: daysAgo(400) }),
      block("hearsay", "The boiler was moved.", { source: "" }),
      block("dangling", "Ask [[Nobody|the caretaker]] about [[ran-5]].", { depends_on: "[gone, ran-8]" }),
      block("quota", "The host allows 20 builds a day."),
      block("nightly", "We build only at night.", { depends_on: "[quota]" }),
    ].join(""),
  });
  const { notes } = await change(owner, "SUPERSEDE", "quota", { new_value: "500" });
  assert.match(notes.join(), /rests on it.*nightly/);
  // Upkeep archives what has expired by itself, unless it is being edited.
  home.write("domains/notes/offer.md", block("offer", "The voucher is in the drawer.", { expire_at: daysAgo(2) }));
  await owner.post("/v1/reindex");

  const before = home.git("rev-parse", "HEAD");
  const found = await look(owner);
  assert.deepEqual(brief(found).sort(), [
    "broken_link dangling",
    "changed_dependency nightly",
    "contradiction branch-1 branch-0",
    "contradiction deadline-2 deadline-0",
    "contradiction deadline-2 deadline-1",
    "contradiction telemetry-1 telemetry-0",
    "contradiction 香菜-1 香菜-0",
    "duplicate backup-2 backup-1 backup-0",
    "duplicate rent-1 rent-0",
    "duplicate 预算-1 预算-0",
    "expired offer",
    "no_source hearsay",
    "unconfirmed desk",
  ]);
  const of = (kind) => found.findings.find((finding) => finding.kind === kind);
  assert.deepEqual(of("broken_link").links, ["gone", "Nobody"]);
  assert.deepEqual(of("changed_dependency").changes, [
    { id: "quota", before: "The host allows 20 builds a day.", after: "The host allows 500 builds a day." },
  ]);
  for (const { transactions } of found.findings) await owner.post("/v1/transactions", { transactions, dry_run: true });
  assert.match(await home.ok("tidy", "--apply", of("unconfirmed").id, "--dry-run"), /\+status: unverified/);
  assert.match(await home.ok("tidy"), /13 findings: 3 duplicate · 5 contradiction/);
  assert.equal(home.git("rev-parse", "HEAD"), before);

  const paged = [];
  for (let cursor = ""; cursor !== null;) {
    const page = await owner.get(`/v1/tidy?limit=5&cursor=${cursor}`);
    paged.push(...brief(page));
    cursor = page.next_cursor;
  }
  assert.deepEqual(paged, brief(found));

  assert.equal(JSON.parse(await home.ok("tidy", "--apply", "all", "--json")).results.length, 13);
  assert.deepEqual(brief(await look(owner)), []);
  for (const [word, , ...texts] of questions) assert.deepEqual(await owner.found(word), [texts.at(-1)]);
  for (const { id, content } of versions) assert.equal((await owner.memory(id)).content, content);
  assert.deepEqual(await owner.found("deadline", { as_of: daysAgo(90) }), ["The Alpha deadline is 2031-03-04."]);
  for (const [id, fields] of Object.entries({
    "backup-0": { status: "archived", superseded_by: "backup-2" },
    "backup-2": { tags: ["backup-2", "backup-1", "backup-0"], source: "diary" },
    desk: { status: "unverified", source: "diary" },
    nightly: { status: "unverified" },
    hearsay: { source: "hand-written" },
    dangling: { content: "Ask the caretaker about [[ran-5]].", depends_on: ["ran-8"], source: "diary" },
    offer: { status: "archived" },
  })) {
    assert.partialDeepStrictEqual(await owner.memory(id), fields);
  }
  home.assertClean();
});

test("what is pinned, private, changed or dismissed is left alone", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const at = (id, content, days, fields) => ({ id, content, recorded_at: daysAgo(days), ...fields });
  await seed(owner, [
    at("wifi-pinned", "The wifi channel is 6.", 9, { pinned: true }),
    at("wifi-newer", "The wifi channel is 11.", 1),
    at("locker-public", "The locker number is 12.", 9, { privacy: "public" }),
    at("locker-internal", "The locker number is 14.", 1),
    at("zebrafish-old", "The zebrafish tank holds 40 litres.", 9),
    at("zebrafish-new", "The zebrafish tank holds 60 litres.", 1),
  ]);
  const { findings } = await look(owner);
  const about = (word) => findings.find(({ memories }) => memories[0].id.startsWith(word));

  const pinned = await owner.memory("wifi-pinned");
  await owner.post(`/v1/tidy/${about("wifi").id}/apply`);
  assert.deepEqual([await owner.memory("wifi-pinned"), await owner.found("wifi")], [pinned, [pinned.content]]);
  await owner.refused("not_found", "POST", `/v1/tidy/${about("wifi").id}/apply`);
  assert.equal(about("locker").transactions[0].superseded_by, undefined);

  await change(owner, "UPDATE", "locker-public", { new_value: "13" });
  await owner.refused("not_found", "POST", `/v1/tidy/${about("locker").id}/apply`);
  assert.deepEqual(brief(await owner.get("/v1/tidy")), ["contradiction zebrafish-new zebrafish-old"]);

  await home.ok("tidy", "--dismiss", about("zebrafish").id);
  await owner.recall("zebrafish");
  await home.stop();
  fs.rmSync(path.join(home.folder, "index"), { recursive: true });
  assert.deepEqual(brief(JSON.parse(await home.ok("tidy", "--json"))), ["contradiction locker-public locker-internal"]);
  const state = path.join(home.folder, "state");
  const ledger = fs.readdirSync(state).filter((name) => name.startsWith("tidy.db"));
  assert.ok(ledger.length > 0);
  for (const name of ledger) assert.doesNotMatch(fs.readFileSync(path.join(state, name), "latin1"), /zebrafish|locker/);

  for (const args of [["--kind", "typo"], ["--apply", "f-0"], ["--dry-run"], ["--apply", "a", "--dismiss", "b"]]) {
    assert.equal((await home.run(["tidy", ...args])).code, 1, args.join(" "));
  }
});

test("of two duplicates, the one that was given a kind stays", async (t) => {
  const { owner } = await Home.serving(t);
  await seed(owner, [
    { id: "sorted", content: "我不吃香菜。", kind: "preference", recorded_at: daysAgo(9) },
    { id: "pasted", content: "我不吃香菜" },
  ]);
  assert.deepEqual(brief(await look(owner)), ["duplicate sorted pasted"]);
});

test("the schedule lists an old proposal, and decides nothing", async (t) => {
  const home = await Home.serving(t, { env: { MEMOOR_TIDY_EVERY: "1s", MEMOOR_TIDY_PENDING_AFTER: "1s" } });
  const { transaction_id } = await (await home.client("chat", "propose")).add("The ferry leaves at noon.");
  const finding = await until(async () => (await home.owner.get("/v1/tidy")).findings[0]);
  assert.partialDeepStrictEqual(finding, { kind: "old_proposal", proposal: { id: transaction_id, status: "pending" } });
  assert.equal((await home.owner.post(`/v1/tidy/${finding.id}/apply`)).status, "rejected");
  assert.deepEqual(await pending(home.owner), []);
});

test("fragments that are often recalled together become one note in their own words", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  await seed(owner, [{ id: "kiln-pinned", content: "The kiln is never left alone.", pinned: true }]);
  await seed(owner, [{ id: "kiln-private", content: "The kiln was a gift.", privacy: "sensitive" }]);
  await seed(
    owner,
    ["squeaks", "is oiled weekly", "came from Leeds"].map((fact) => ({ content: `The wheel ${fact}.` })),
  );
  await owner.recall("wheel");
  // The owner's own searches do not count.
  for (let times = 0; times < 5; times++) await owner.post("/v1/search", { query: "wheel" });
  const ids = await recallOften(owner, "kiln");
  const bobs = await recallOften(owner, "kiln", { user_id: "bob", privacy: "sensitive" });
  await seed(
    owner,
    ["豆包每天吃两顿", "豆包的疫苗在三月打", "豆包怕吸尘器"].map((content, at) => ({ id: `cat-${at}`, content })),
  );
  for (let times = 0; times < 3; times++) await owner.recall("豆包");
  home.assertClean();

  await home.restart();
  const found = await look(owner);
  const groups = [["cat-0", "cat-1", "cat-2"], ids, bobs];
  assert.deepEqual(
    brief(found).sort(),
    groups.map((group) => ["fragments", ...group].join(" ")),
  );
  assert.deepEqual(found.findings.map(({ transactions }) => transactions[0].title).sort(), ["Kiln", "Kiln", "豆包"]);
  for (const { id, memories } of found.findings) {
    const note = await owner.memory((await owner.post(`/v1/tidy/${id}/apply`)).results[0].id);
    for (const { id, content, user_id, privacy, confidence, tags } of memories) {
      assert.ok(note.content.includes(`${content} ([[${id}]]`), note.content);
      assert.partialDeepStrictEqual(note, { user_id, privacy, confidence, tags });
      assert.partialDeepStrictEqual(await owner.memory(id), { status: "archived", superseded_by: note.id });
    }
  }
  assert.equal((await owner.found("豆包")).length, 1);
  assert.deepEqual(brief(await look(owner)), []);
  assert.doesNotMatch(home.git("log", "--all", "--patch"), /bob/);
});

test("a chat model only proposes, and sees nothing above its ceiling", async (t) => {
  const model = await MockUpstream.start(t);
  const env = { MEMOOR_CHAT_URL: model.url, MEMOOR_CHAT_MODEL: "drafter", MEMOOR_CHAT_KEY: "chat-key", ...noJudge };
  const { home, upstream, owner } = await gateway(t, { env });

  await t.test("notes", async () => {
    const ids = await recallOften(owner, "kiln");
    const secret = await recallOften(owner, "safe", { privacy: "sensitive" });
    await new Chat(await home.client("quiet", "write"), upstream).say("I have moved to Porto.");
    assert.equal((await look(owner, { draft: false })).counts.fragments, 2);
    assert.deepEqual(model.requests, []);

    model.answer = (request, response) => response.writeHead(500).end();
    assert.partialDeepStrictEqual(await look(owner), { proposals: [], counts: { fragments: 2 } });
    assert.match((await home.run(["tidy"])).stderr, /status 500/);

    Object.assign(model, { answer: undefined, text: "<think>Hm.</think>The kiln is in the north shed." });
    const run = await look(owner);
    assert.deepEqual(brief(run), [["fragments", ...secret].join(" ")]);
    assert.equal(model.last.headers.authorization, "Bearer chat-key");
    assert.match(model.last.text, /thermocouple/);
    for (const { text } of model.requests) assert.doesNotMatch(text, /The safe|Porto/);

    const [proposal] = await pending(owner);
    assert.deepEqual([run.proposals, proposal.results.length], [[proposal.id], 1]);
    const note = proposal.results[0].after;
    assert.partialDeepStrictEqual(note, { confidence: "inferred", model: "drafter", depends_on: ids });
    assert.match(note.content, /^The kiln is in the north shed\.\n\n\[\[kiln-0\]\]/);
    await owner.post(`/v1/transactions/${proposal.id}/reject`);
    assert.deepEqual((await look(owner)).proposals, []);
  });

  await t.test("conversations", async () => {
    Object.assign(home.env, { MEMOOR_CHAT_SORT_CONVERSATIONS: "true", MEMOOR_BACKEND_PRIVACY: "sensitive" });
    await home.restart(["--gateway"]);
    await owner.add("I live in Leeds.", { id: "home", confidence: "verified" });
    const candidates = [
      {
        disposition: "fact",
        content: "Prefers window seats.",
        kind: "preference",
        confidence: "verified",
        pinned: true,
      },
      { disposition: "domain_note", content: "The flat hunt is run with Rui.", domain: "projects" },
      { disposition: "session", content: "Talked about moving." },
      { disposition: "supersede", content: "I live in Porto.", record_id: "home" },
      { disposition: "discard", content: "Said hello." },
      { disposition: "fact", content: "" },
      "nonsense",
    ];
    model.text = `\`\`\`json\n${JSON.stringify({ candidates })}\n\`\`\``;
    model.requests.length = 0;
    const chat = new Chat(await home.client("chat", "write"), upstream);
    await chat.say("Quokka! I no longer live in Leeds.");
    await chat.say("I live in Porto now.");
    await new Chat(await home.client("reader", "read"), upstream).say("Unheard, for its role.");
    await new Chat(await home.client("doctor", "write", { privacy: "sensitive" }), upstream).say(
      "Unheard, as private.",
    );

    assert.equal((await look(owner)).proposals.length, 4);
    assert.equal(model.requests.length, 1);
    assert.deepEqual(JSON.parse(model.last.body.messages[1].content).said, [
      "Quokka! I no longer live in Leeds.",
      "I live in Porto now.",
    ]);
    const drafts = (await pending(owner))
      .reverse()
      .map(({ operation, results: [{ after }] }) => ({ operation, ...after }));
    assert.deepEqual(
      drafts.map(({ operation, domain, confidence, pinned }) => [operation, domain, confidence, pinned].join(" ")),
      ["ADD preferences", "ADD projects", "ADD sessions", "SUPERSEDE notes"].map((start) => `${start} inferred false`),
    );
    assert.equal((await owner.memory("home")).content, "I live in Leeds.");

    // With no request, once it has gone quiet.
    home.env.MEMOOR_TIDY_EVERY = "1s";
    await home.restart(["--gateway"]);
    model.text = '{"candidates": [{"disposition": "fact", "content": "Has a bicycle."}]}';
    const later = new Chat(chat.api, upstream);
    await later.say("Quokka! I bought a bicycle.");
    await until(async () => (await pending(owner)).length === 5);
    await later.say("It is green.");
    await until(() => model.last.text.includes("green"));
    assert.doesNotMatch(model.last.text, /Quokka/);
    await home.stop();
    for (const file of fs.readdirSync(home.folder, { recursive: true, withFileTypes: true })) {
      if (file.isFile())
        assert.ok(!fs.readFileSync(path.join(file.parentPath, file.name)).includes("Quokka"), file.name);
    }
    assert.doesNotMatch(home.log, /Quokka|chat-key/);
  });

  await t.test("settings that cannot work are refused", async () => {
    const hosted = { MEMOOR_CHAT_URL: "https://models.invalid", MEMOOR_CHAT_PRIVACY: "no-upload" };
    assert.match((await home.run(["status"], { env: hosted })).stderr, /cannot be `no-upload`/);
    assert.match((await home.run(["status"], { env: { MEMOOR_CHAT_MODEL: "" } })).stderr, /both `url` and `model`/);
  });
});

test("a chat model is sent no secret, and its draft replaces no record that has one", async (t) => {
  const model = await MockUpstream.start(t);
  const env = {
    MEMOOR_CHAT_URL: model.url,
    MEMOOR_CHAT_MODEL: "drafter",
    MEMOOR_CHAT_SORT_CONVERSATIONS: "true",
    ...noJudge,
  };
  const { home, upstream, owner } = await gateway(t, { env });
  const token = "ghp_" + "R8d2LkQ7vXm4Tz9BnW3cYh6JpF1sGa5EuN0o";
  const facts = ["deploys with", "mirrors with", "tags releases with"];
  await home.commit({
    "INDEX.md": home.read("INDEX.md").replace(/^(.*projects.*\w)(\W*)$/m, `$1 ${token}$2`),
    "domains/projects.md": facts.map((fact, at) => block(`bot-${at}`, `The quokka bot ${fact} ${token}`)).join(""),
  });
  for (let times = 0; times < 3; times++) await owner.recall("quokka bot");
  const candidates = ["The quokka bot now deploys nightly with [hidden secret 1]", "The quokka bot runs nightly."].map(
    (content) => ({ disposition: "supersede", record_id: "bot-0", content }),
  );
  model.text = JSON.stringify({ candidates });
  await new Chat(await home.client("chat", "write"), upstream).say("The quokka bot deploys nightly now.");

  assert.equal((await look(owner)).counts.fragments, 1);
  assert.match(model.last.text, /deploys with \[hidden secret 1\]/);
  for (const { text } of model.requests) assert.ok(!text.includes(token.slice(4)), text);
  const proposals = await pending(owner);
  assert.deepEqual(
    proposals.map(({ operation, results }) => [operation, results[0].after.content]),
    [["ADD", "The quokka bot runs nightly."]],
  );
  await owner.post(`/v1/transactions/${proposals[0].id}/approve`);
  assert.ok((await owner.memory("bot-0")).content.includes(token));
});

test("the web app lists findings, applies, undoes and dismisses them, and draws a record's ties", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  await seed(owner, [
    { id: "old", content: "The gate code changes every 30 days.", recorded_at: daysAgo(20) },
    { id: "new", content: "The gate code changes every 90 days." },
    { id: "desk", content: "Lin sits by the <b>window</b>.", recorded_at: daysAgo(400) },
    { id: "rota", content: "Mei resets the gate.", depends_on: ["new"] },
    { id: "dangling", content: "Ask [[Nobody]]." },
  ]);
  const page = await signedInPage(t, home);
  await page.getByRole("link", { name: "Tidy up" }).click();
  const card = (name) => page.getByRole("article", { name });
  await sees(card("Long unconfirmed"), "<b>window</b>");
  await assertAccessible(page);

  await press(card("Contradiction"), "Keep the first");
  await card("Contradiction").waitFor({ state: "detached" });
  assert.equal((await owner.memory("old")).status, "archived");
  await press(page, "Undo");
  await until(async () => (await owner.memory("old")).status === "current");
  await press(card("Long unconfirmed"), "Still true");
  await press(card("Broken link"), "Dismiss");
  await until(async () => brief(await look(owner)).join() === "contradiction new old");

  await change(owner, "SUPERSEDE", "new", { new_value: "60" });
  await page.goto("/#/memory/rota");
  const ties = page.getByRole("region", { name: "Connections" });
  await sees(ties, "Changed since");
  await assertAccessible(page);
  await ties.getByRole("link", { name: "every 60 days" }).click();
  await ties.getByRole("link", { name: /Needed by.*Mei resets/ }).waitFor();
});
