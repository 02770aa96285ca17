import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";

import { MockEmbedder, wordVector } from "./helpers/embedder.js";
import { binary, Home, long, until } from "./helpers/home.js";
import { Postgres } from "./helpers/postgres.js";

const postgres = await Postgres.create();
// It takes `oven` for `kiln`, so that only a vector can answer that question.
const embedder = await MockEmbedder.start(undefined, {
  vector: (text) => (/kiln|oven/.test(text) ? Array.from({ length: 64 }, (_, axis) => Number(axis === 0)) : undefined),
});
after(() => Promise.all([postgres.remove(), embedder.stop()]));

const kiln = "The kiln is called Heron.";
const serve = (t, url, env) => Home.serving(t, { env: { ...embedder.env, MEMOOR_INDEX_URL: url, ...env } });
const schemaOf = (home) => `memoor_${fs.readFileSync(path.join(home.folder, "state/postgres-schema"), "utf8").trim()}`;
const indexOf = async (home) => (await home.owner.get("/v1/status")).index;
const failing = (home, cause) => until(async () => cause.test((await indexOf(home)).detail), String(cause));

// CTest runs the same suite on the embedded index.
test("the index in PostgreSQL keeps the contract of the embedded one", async () => {
  const database = await postgres.database();
  const options = {
    cwd: path.dirname(import.meta.dirname),
    env: { ...process.env, MEMOOR_TEST_POSTGRES: postgres.url(database) },
  };
  const suite = path.join(path.dirname(binary), "tests/search_tests");
  // HNSW is approximate, so the rows that it passes over can shift a score a little.
  const args = ["--gtest_brief=1", "--gtest_filter=-*.HiddenRecordsChangeNoScore"];
  await promisify(execFile)(suite, args, options).catch((error) => assert.fail(error.stdout || error));

  // The engine falls back on its own keywords, so passing alone would not show that the database answered.
  const scans = "SELECT sum(idx_scan) FROM pg_stat_user_indexes WHERE indexrelname = 'passages_by_term'";
  assert.ok(Number(await postgres.sql(database, scans)) > 300);
  assert.doesNotMatch(postgres.log, /ERROR/);
});

test("records above the ceiling are found, and nothing of them reaches the database", async (t) => {
  const database = await postgres.database({ logged: true });
  const home = await Home.serving(t, { model: true, env: { MEMOOR_INDEX_URL: postgres.url(database) } });
  const { owner } = home;
  await owner.add("The piano is tuned by Quentin.", { scope: "project:zanzibar" });
  await owner.add("The spare kiln key is behind the zither.", { privacy: "no-upload" });
  await owner.add("The clinic is in Xanadu.", { privacy: "sensitive" });
  await owner.fresh();
  assert.equal((await owner.found("窑的备用钥匙放在哪里？"))[0], "The spare kiln key is behind the zither.");
  assert.deepEqual(await owner.found("clinic"), ["The clinic is in Xanadu."]);
  const reader = await home.client("reader", "read");
  assert.deepEqual([await reader.found("kiln key"), (await reader.found("piano")).length], [[], 1]);
  assert.equal(await postgres.sql(database, `SELECT count(*) FROM ${schemaOf(home)}.vectors`), "1");
  for (const received of [await postgres.dump(database), postgres.log]) {
    assert.match(received, /quentin/);
    assert.doesNotMatch(received, /zither|xanadu|zanzibar/i);
  }

  home.env.MEMOOR_INDEX_PRIVACY = "no-upload";
  await home.restart();
  await owner.fresh();
  assert.match(await postgres.dump(database), /xanadu/);
  assert.doesNotMatch(postgres.log, /zither/);
  home.env.MEMOOR_INDEX_PRIVACY = "public";
  await home.restart();
  await owner.fresh();
  assert.ok(!(await postgres.filesHold(database, "xanadu")));
});

test("an outage leaves keywords, loses no write, and is made up for", async (t) => {
  const database = await postgres.database();
  const home = await serve(t, postgres.url(database).replace("@", ":hunter2@"));
  const { owner } = home;
  await owner.add("The piano is tuned by Quentin.");
  const { id } = await owner.add("The safe is behind the zither.");
  await owner.fresh();

  await postgres.stop("SIGQUIT");
  t.after(() => postgres.start());
  await owner.add(kiln);
  const { hint } = await owner.refused("unavailable", "POST", `/v1/memory/${id}/purge`, {});
  assert.match(hint, /as soon as it is back/);
  await home.restart();
  await failing(home, /PostgreSQL failed: connection to server/);
  const recall = await owner.recall("Heron");
  assert.deepEqual([recall.index, recall.memories[0].content], ["degraded", kiln]);
  assert.deepEqual([await owner.found("oven"), (await owner.found("piano")).length], [[], 1]);
  assert.doesNotMatch(JSON.stringify(recall) + home.log, /hunter2/);

  await postgres.start();
  await owner.fresh();
  assert.deepEqual(await owner.found("oven"), [kiln]);
  assert.deepEqual(await Promise.all(["heron", "zither"].map((word) => postgres.filesHold(database, word))), [
    true,
    false,
  ]);
});

test("a database that hangs holds up no write for good", async (t) => {
  const database = await postgres.database();
  const home = await serve(t, postgres.url(database));
  await home.owner.add(kiln);
  await home.owner.fresh();
  const lock = `BEGIN; LOCK ${schemaOf(home)}.passages; SELECT pg_sleep(600)`;
  const locking = postgres.sql(database, lock).catch(() => {});
  const sleeper = "FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
  await until(() => postgres.sql(database, `SELECT pid ${sleeper}`));
  assert.equal((await home.owner.add("The piano is tuned by Quentin.")).status, "applied");
  const recall = await home.owner.recall("piano");
  assert.deepEqual([recall.index, recall.memories.length], ["degraded", 1]);
  await postgres.sql(database, `SELECT pg_cancel_backend(pid) ${sleeper}`);
  await locking;
  await home.owner.fresh();
  assert.deepEqual(await home.owner.found("oven"), [kiln]);
});

test("it is only an index: it is rebuilt from the vault, and a purge leaves nothing in its files", async (t) => {
  const database = await postgres.database();
  const home = await serve(t, postgres.url(database));
  const { owner } = home;
  await owner.add(kiln);
  const { id } = await owner.add("The safe is behind the zither.");
  await owner.fresh();
  const schema = schemaOf(home);
  const rows = () =>
    postgres.sql(database, `SELECT count(*) FROM ${schema}.passages JOIN ${schema}.vectors USING (id)`);

  await postgres.sql(database, `TRUNCATE ${schema}.passages, ${schema}.vectors`);
  assert.deepEqual(await owner.found("oven"), []);
  await home.ok("reindex");
  await owner.fresh();
  assert.deepEqual([await owner.found("oven"), await rows()], [[kiln], "2"]);

  await postgres.sql(database, `DROP SCHEMA ${schema} CASCADE`);
  assert.deepEqual(await owner.found("Heron"), [kiln]);
  await owner.fresh();
  assert.deepEqual(await owner.found("oven"), [kiln]);

  await home.stop();
  fs.rmSync(path.join(home.folder, "index"), { recursive: true });
  await home.start();
  await owner.fresh();
  assert.deepEqual([await owner.found("oven"), await rows()], [[kiln], "2"]);

  assert.ok(await postgres.filesHold(database, "zither"));
  await home.ok("purge", id, "--yes");
  assert.ok(!(await postgres.filesHold(database, "zither")));
  await owner.fresh();
  assert.deepEqual([await owner.found("oven"), await rows()], [[kiln], "1"]);
});

test("vaults share a database without seeing each other's rows", async (t) => {
  const database = await postgres.database();
  await postgres.sql(database, `CREATE ROLE ann LOGIN; CREATE ROLE bob LOGIN`);
  await postgres.sql(database, `GRANT CREATE ON DATABASE ${database} TO ann, bob`);
  const [ann, bob] = await Promise.all(["ann", "bob"].map((role) => serve(t, postgres.url(database, role))));
  await failing(ann, /CREATE EXTENSION vector/);
  await postgres.sql(database, "CREATE EXTENSION vector");
  await ann.owner.add(kiln, { id: "kiln" });
  await bob.owner.add("The kiln is called Stork.", { id: "kiln" });
  for (const home of [ann, bob]) await home.owner.fresh();
  assert.deepEqual(await ann.owner.found("oven Stork"), [kiln]);
  await assert.rejects(postgres.sql(database, `SELECT * FROM ${schemaOf(bob)}.passages`, "ann"), /permission denied/);
  await ann.ok("purge", "kiln", "--yes");
  assert.deepEqual(await bob.owner.found("oven"), ["The kiln is called Stork."]);

  const copy = new Home(t, { env: { ...embedder.env, MEMOOR_INDEX_URL: postgres.url(database, "bob") } });
  fs.cpSync(path.join(bob.folder, "state/postgres-schema"), path.join(copy.folder, "state/postgres-schema"));
  await failing(await copy.start(), /Another Memoor server/);
  assert.deepEqual(await bob.owner.found("oven"), ["The kiln is called Stork."]);
});

test("a URL that cannot work is refused, and not repeated", async (t) => {
  const home = new Home(t);
  for (const url of ["mysql://ann:hunter2@127.0.0.1/db", "postgresql://ann:hunter2%zz@127.0.0.1/db"]) {
    const { code, stderr } = await home.run(["serve", "--port", "0"], { env: { MEMOOR_INDEX_URL: url } });
    assert.equal(code, 1);
    assert.match(stderr, /not a PostgreSQL URL/);
    assert.doesNotMatch(stderr, /hunter2/);
  }
});

test("filtered recall is within 2 points of the embedded index's", async (t) => {
  let seed = 1;
  const random = (below) => (seed = (seed * 48_271) % 2_147_483_647) % below;
  // A word has two spellings that only the model knows to be the same.
  const meanings = await MockEmbedder.start(t, {
    vector: (text) => (text.includes("q") ? wordVector(text.replaceAll("q", "w"), 64) : undefined),
  });
  const home = await Home.serving(t, { env: meanings.env });
  const memories = Array.from({ length: long ? 40_000 : 4_000 }, (_, at) => ({
    id: `r${at}`,
    content: Array.from(
      { length: 6 },
      () => `w${"x".repeat(random(5))}${String.fromCharCode(97 + random(16), 97 + random(16))}k`,
    ).join(" "),
    source: `s${at}`,
    scope: at % 25 === 0 ? "project:rare" : at % 2 === 0 ? "project:even" : "project:odd",
  }));
  for (let at = 0; at < memories.length; at += 1_000) {
    await home.owner.post("/v1/memory/batch", { memories: memories.slice(at, at + 1_000), on_similar: "keep" });
  }
  const questions = Array.from({ length: 100 }, () => {
    const { id, content, scope } = memories[random(memories.length)];
    const words = content.split(" ").map((word, at) => (at < random(2) ? word : word.replace("w", "q")));
    return { id, scope, query: words.slice(0, 2).join(" ") };
  });
  const recall = async () => {
    await home.owner.fresh();
    let found = 0;
    for (const { id, scope, query } of questions) {
      const hits = (await home.owner.recall(query, { scope, min_score: 0 })).memories;
      assert.deepEqual(
        hits.map((hit) => hit.scope),
        Array(10).fill(scope),
      );
      found += hits.some((hit) => hit.id === id);
    }
    return found;
  };
  const embedded = await recall();

  const database = await postgres.database();
  home.env.MEMOOR_INDEX_URL = postgres.url(database);
  await home.restart();
  meanings.texts.length = 0;
  const remote = await recall();
  t.diagnostic(`Recall@10 is ${embedded} embedded, and ${remote} in PostgreSQL`);
  assert.ok(embedded > 50 && remote >= embedded - 2);
  assert.ok(!meanings.texts.includes(memories[0].content));
  await home.stop();
  const walks = "SELECT idx_scan > 50 FROM pg_stat_user_indexes WHERE indexrelname = 'vectors_by_meaning'";
  await until(async () => (await postgres.sql(database, walks)) === "t");
});
