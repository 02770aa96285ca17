// What a server does while its model is missing, failing, remote or changed.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";

import { MockEmbedder } from "./helpers/embedder.js";
import { Home, until } from "./helpers/home.js";
import { HubHome, MockHub, tinyModel } from "./helpers/hub.js";
import { doctor } from "./helpers/program.js";

const sieve = "sieve is 80 mesh";
const kiln = "the kiln cools overnight";

/** A server that uses a mock service, and keeps what it learns of it out of the user's cache folder. */
async function withService(t, settings, env) {
  const embedder = await MockEmbedder.start(t, settings);
  const home = new Home(t, { env: { ...embedder.env, ...env } });
  home.env.XDG_CACHE_HOME = path.join(home.folder, "cache");
  return { embedder, home: await home.start(), owner: home.owner };
}

/** Waits until the index gives this reason for not being fresh. */
function indexSaying(owner, detail) {
  return until(async () => {
    const { index } = await owner.get("/v1/status");
    return detail.test(index.detail) && index;
  }, `the index to say ${detail}`);
}

async function assertFoundByKeyword(owner, state) {
  const recall = await owner.recall("sieve mesh");
  assert.equal(recall.index, state);
  assert.equal(recall.memories[0].content, sieve);
}

/** A text is as near to itself as can be only if its vector and the question's are from the same model. */
async function assertEmbedded(owner, ...texts) {
  for (const text of texts) {
    const recall = await until(async () => {
      const reply = await owner.recall(text, { min_score: 0, limit: 50 });
      return reply.index === "fresh" && reply;
    });
    const { similarity } = recall.memories.find((memory) => memory.content === text);
    assert.ok(similarity > 0.99, `${text}: ${similarity}`);
  }
}

test("with no model, writes and keywords work and say so, and a model later fills in the vectors", async (t) => {
  const home = await Home.serving(t);
  const drawings = "电路板图纸存放在服务器 /data/pcb/ 下";
  const question = "Where are the circuit board drawings stored?";
  for (const text of [sieve, drawings, kiln]) await home.owner.add(text);
  await assertFoundByKeyword(home.owner, "degraded");
  assert.match((await home.run(["search", "sieve"])).stderr, /No embedding model/);
  assert.ok(!(await home.owner.found(question)).includes(drawings));

  delete home.env.MEMOOR_EMBEDDING_MODEL;
  await home.restart();
  await home.owner.fresh();
  assert.equal((await home.owner.found(question))[0], drawings);
});

test("a server works while its model downloads, and resumes the download after a stop", async (t) => {
  const hub = await MockHub.start(t, { send: (response, bytes) => response.write(bytes.subarray(0, 10_000)) });
  const home = await new HubHome(t, hub).start();
  await home.owner.add(sieve);
  await assertFoundByKeyword(home.owner, "stale");
  await indexSaying(home.owner, /downloading/);
  await until(() => fs.statSync(home.cached("model.safetensors.partial"), { throwIfNoEntry: false })?.size === 10_000);

  hub.send = (response, bytes) => response.end(bytes);
  await home.restart();
  await assertEmbedded(home.owner, sieve);
  assert.deepEqual(hub.downloads, [0, 10_000]);
});

test("a server says why the hub failed, and gets the model once it is back", async (t) => {
  const hub = await MockHub.start(t, { status: 503 });
  const { owner } = await new HubHome(t, hub).start();
  await owner.add(sieve);
  await indexSaying(owner, /answered 503/);
  await assertFoundByKeyword(owner, "degraded");
  hub.status = 200;
  await assertEmbedded(owner, sieve);
});

test("a server stops downloading a file that keeps coming wrong, until `model fetch` gets it", async (t) => {
  const hub = await MockHub.start(t, { send: (response, bytes) => response.end(Buffer.alloc(bytes.length)) });
  const home = await new HubHome(t, hub).start();
  await home.owner.add(sieve);
  await until(() => hub.downloads.length === 2);
  await indexSaying(home.owner, /checksum.*memoor model fetch/);
  hub.send = (response, bytes) => response.end(bytes);
  await home.ok("model", "fetch");
  await assertEmbedded(home.owner, sieve);
  assert.equal(hub.downloads.length, 3);
});

test("a server replaces a cached file that was damaged since its last start", async (t) => {
  const hub = await MockHub.start(t);
  const home = await new HubHome(t, hub).start();
  await home.owner.fresh();
  await home.stop();
  fs.writeFileSync(home.cached("model.safetensors"), tinyModel("b")["model.safetensors"]);
  await home.start();
  await home.owner.fresh();
  assert.deepEqual(fs.readFileSync(home.cached("model.safetensors")), hub.files["model.safetensors"]);
});

test("a folder needs no hub, and other weights in it make the vectors again", async (t) => {
  const hub = await MockHub.start(t);
  const home = new HubHome(t, hub);
  const folder = (home.env.MEMOOR_EMBEDDING_MODEL = path.join(home.folder, "我的 model"));
  fs.mkdirSync(folder);
  for (const seed of ["a", "b"]) {
    for (const [name, bytes] of Object.entries(tinyModel(seed))) fs.writeFileSync(path.join(folder, name), bytes);
    await home.restart();
    await home.owner.add(seed === "a" ? sieve : kiln);
    await assertEmbedded(home.owner, sieve);
  }
  assert.deepEqual(hub.requests, []);
});

test("a service that stops is not replaced by another model, and a new size rebuilds by itself", async (t) => {
  const { embedder, home, owner } = await withService(t, { dimensions: 8 });
  await owner.add(kiln);
  await owner.fresh();
  await embedder.stop();
  await home.restart();
  await owner.add(sieve);
  await indexSaying(owner, /did not answer/);
  await assertFoundByKeyword(owner, "degraded");

  embedder.texts = [];
  await embedder.listen();
  await owner.fresh();
  assert.ok(embedder.texts.includes(sieve) && !embedder.texts.includes(kiln), "only the missing vector is made");
  await assertEmbedded(owner, sieve, kiln);

  embedder.dimensions = 12;
  assert.equal((await owner.found("sieve mesh"))[0], sieve);
  await assertEmbedded(owner, sieve, kiln);
});

test("models of one size are never mixed, and a rebuild that is cut short resumes", async (t) => {
  const { embedder, home, owner } = await withService(t, { dimensions: 8 });
  const texts = Array.from({ length: 200 }, (_, number) => `jar${number} holds glaze${number}`);
  const sent = () => new Set(embedder.texts.filter((text) => texts.includes(text))).size;
  await owner.post("/v1/memory/batch", { memories: texts.map((content) => ({ content })), on_similar: "keep" });
  await assertEmbedded(owner, texts[0]);
  const revision = home.git("rev-parse", "HEAD");

  Object.assign(embedder, { permuted: true, texts: [], rewrite: () => sent() > 100 && { status: 500 } });
  assert.equal((await owner.found(texts[0]))[0], texts[0]);
  await until(() => sent() > 100);
  await home.stop("SIGKILL");

  Object.assign(embedder, { texts: [], rewrite: undefined });
  await home.start();
  await owner.fresh();
  assert.ok(sent() > 0 && sent() < texts.length, `${sent()} texts were embedded after the restart`);
  await assertEmbedded(owner, ...texts.filter((_, number) => number % 20 === 0));

  embedder.permuted = false;
  await assertEmbedded(owner, texts[0], texts.at(-1));
  assert.equal(home.git("rev-parse", "HEAD"), revision);
  home.assertClean();
});

test("a service that fails or answers nonsense loses no write, and is named as the cause", async (t) => {
  const { embedder, home, owner } = await withService(t, {}, { MEMOOR_EMBEDDING_KEY: "for-the-service" });
  await owner.fresh();
  assert.equal(embedder.requests[0].headers.authorization, "Bearer for-the-service");
  assert.equal(embedder.requests[0].body.model, "mock");
  const each = (change) => (body) => ({ body: { data: body.data.map((item) => ({ ...item, ...change })) } });
  for (const [cause, rewrite] of [
    [/answered 500/, (_, texts) => ({ status: 500, body: { error: { message: texts.join() } } })],
    [/answered 401.*`key`/, () => ({ status: 401 })],
    [/not JSON/, () => ({ body: "<html>" })],
    [/0 vectors/, () => ({ body: { data: [] } })],
    [/zero/, each({ embedding: [0, 0] })],
    [/not a list of numbers/, each({ embedding: "AAAA" })],
    [/wrong or repeated/, each({ index: 0 })],
  ]) {
    embedder.rewrite = rewrite;
    const text = `clay order ${embedder.requests.length} goes out on Mondays`;
    assert.equal((await owner.add(text, { on_similar: "keep" })).status, "applied");
    const index = await indexSaying(owner, cause);
    assert.equal(index.state, "degraded");
    assert.doesNotMatch(index.detail + home.log, /clay|for-the-service/);
    embedder.rewrite = undefined;
    await assertEmbedded(owner, text);
  }
});

test("a service that never answers holds up neither writes, searches nor a stop", async (t) => {
  const { embedder, home, owner } = await withService(t);
  await owner.fresh();
  embedder.hanging = true;
  await owner.add(sieve);
  await assertFoundByKeyword(owner, "degraded");
  await home.stop();
});

test("a service's limits and its order of replies are followed", async (t) => {
  const rewrite = (body, texts) =>
    texts.length > 4 || texts.some((text) => text.length > 600)
      ? { status: 413 }
      : { body: { data: body.data.toReversed() } };
  const { owner } = await withService(t, { rewrite });
  const texts = Array.from({ length: 20 }, (_, number) => `jar${number} holds glaze${number}`);
  const memories = [...texts, "a very long note ".repeat(55)].map((content) => ({ content }));
  await owner.post("/v1/memory/batch", { memories, on_similar: "keep" });
  await assertEmbedded(owner, ...texts);
});

const levels = ["public", "internal", "sensitive", "no-upload"];
for (const [setting, allowed] of [
  ["public", 1],
  [undefined, 2],
  ["sensitive", 3],
]) {
  test(`with privacy ${setting ?? "unset"}, a service is sent nothing above ${levels[allowed - 1]}`, async (t) => {
    const { embedder, home, owner } = await withService(t, {}, { MEMOOR_EMBEDDING_PRIVACY: setting });
    const note = (privacy, rank) => [
      `domains/notes/${rank}.md`,
      `---\nprivacy: ${privacy}\n---\n\nnote${rank} glaze\n`,
    ];
    await home.commit(Object.fromEntries(levels.map(note)));
    for (const [rank, privacy] of levels.entries()) await owner.add(`record${rank} glaze`, { privacy });
    await owner.fresh();
    assert.equal((await owner.found("glaze", { min_score: 0, limit: 20 })).length, 2 * levels.length);
    for (const kind of ["note", "record"]) {
      const sent = levels.filter((_, rank) => embedder.texts.some((text) => text.includes(`${kind}${rank}`)));
      assert.deepEqual(sent, levels.slice(0, allowed));
    }
  });
}

test("a text that a service always refuses is named, and holds up no other", async (t) => {
  const isRefused = (text) => text.includes("zorblat");
  const rewrite = (_, texts) => texts.some(isRefused) && { status: 500 };
  const { embedder, home, owner } = await withService(t, { rewrite });
  const memories = [{ content: sieve }, { id: "odd-one", content: "the zorblat is blue" }, { content: kiln }];
  await owner.post("/v1/import", { memories });
  const index = await indexSaying(owner, /answered 500.*Records: odd-one\./);
  assert.partialDeepStrictEqual(index, { state: "degraded", pending: 1 });
  assert.match((await doctor(home)).server.message, /odd-one/);
  const elsewhere = await home.client("elsewhere", "read", { scopes: ["project:other"] });
  assert.doesNotMatch(JSON.stringify(await elsewhere.get("/v1/status")), /odd-one/);

  // Neither asking nor writing brings the next try forward.
  const tries = () => embedder.texts.filter(isRefused).length;
  const before = tries();
  for (let at = 0; at < 20; ++at) {
    await owner.add(`shelf ${at} holds cups`, { on_similar: "keep" });
    await until(async () => (await owner.get("/v1/status")).index.pending === 1);
  }
  assert.ok(tries() - before < 5, `${tries() - before} more tries`);
  assert.doesNotMatch(home.log, /zorblat/);

  embedder.rewrite = undefined;
  await owner.fresh();
});
