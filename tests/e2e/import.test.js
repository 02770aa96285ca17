// What holds for an import of any format: repeats, skipped items, limits and size.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { gzipSync } from "node:zlib";

import { counts, exported, importing, sample, scratch, zip } from "./helpers/exports.js";
import { Home, long } from "./helpers/home.js";
import { measuresMemory, megabytes } from "./helpers/program.js";
import { jsonLines } from "./helpers/openapi.js";

const contents = async (home) => (await exported(home)).map(({ content }) => content);

function assertSkipped(report, expected) {
  const causes = Object.fromEntries(report.skipped_items.map(({ where, cause }) => [where, cause]));
  assert.deepEqual(Object.keys(causes).sort(), Object.keys(expected).sort());
  for (const where in causes) assert.match(causes[where], expected[where], where);
}

async function assertRefused(home, args, cause) {
  const { code, stderr } = await home.run(["import", ...args]);
  assert.equal(code, 1, stderr);
  assert.match(stderr, cause);
}

describe("import", { concurrency: true }, () => {
  test("a list is pasted with no server, previewed, and taken back", async (t) => {
    const home = new Home(t);
    const input = "\uFEFF- Likes figs\r\n- 不吃香菜\r\n- Likes figs\r\n";
    const preview = await home.run(["import", "-", "--dry-run"], { input });
    assert.equal(preview.stdout, "+ Likes figs\n+ 不吃香菜\nWould add 2 memories, 1 already here (format: list).\n");
    const { stdout, stderr } = await home.run(["import", "-"], { input });
    assert.equal(stdout, "Added 2 memories, 1 already here (format: list).\n");
    assert.match(await home.ok("search", "香菜"), /不吃香菜/);
    await home.ok("undo", /memoor undo (\S+)/.exec(stderr)[1]);
    assert.equal(await home.ok("export"), "");
    assert.match((await home.run(["import", "-"], { input })).stdout, /^Added 2 memories/);
  });

  test("a repeat brings back nothing that was changed, archived or deleted, and overwrites nothing", async (t) => {
    const home = await Home.serving(t);
    const { owner } = home;
    await owner.add("Known before.");
    const list = scratch(home, "list.txt", "Archived.\nChanged.\nDeleted.\nKnown before.\n");
    assert.deepEqual(counts(await importing(home, list)), [3, 1, 0]);
    const [archived, changed, deleted] = await exported(home);
    await owner.call("DELETE", `/v1/memory/${archived.id}`);
    await owner.call("PATCH", `/v1/memory/${changed.id}`, { content: "Mended.", expected_revision: changed.revision });
    home.git("rm", "--quiet", deleted.path);
    home.git("commit", "--quiet", "--message", "Remove");
    await owner.post("/v1/reindex");
    const head = home.git("rev-parse", "HEAD");
    assert.deepEqual(counts(await importing(home, list)), [0, 4, 0]);
    assert.equal(home.git("rev-parse", "HEAD"), head);

    await owner.add("Clay comes on Fridays.", { id: "clay-day" });
    const report = await importing(home, sample("memoor.jsonl"));
    const [, kept] = /kept as "(clay-day-\w+)"/.exec(report.warnings[0].cause);
    assert.equal((await owner.memory("clay-day")).content, "Clay comes on Fridays.");
    assert.equal((await owner.memory(kept)).content, "Clay comes on Mondays.");
    assert.deepEqual(counts(await importing(home, sample("memoor.jsonl"))), [0, 2, 0]);
  });

  test("each bad item is named with its place and cause, and holds up no other", async (t) => {
    const home = await Home.serving(t);
    const lines = [
      ['{"content": "First."}'],
      ['{"content": "Broken off', /not valid/],
      ["a stray line", /not a JSON object/],
      ['{"content": "The card is 4111 1111 1111 1111."}', /payment card/],
      ['{"content": "Dated.", "recorded_at": "01/02/2026"}', /`recorded_at`/],
      ['{"content": "  "}', /no text/],
      ['{"content": "Odd.", "privacy": "secret"}', /`privacy`/],
      [`{"content": "Deep.", "x": ${"[".repeat(100)}${"]".repeat(100)}}`, /64 levels/],
      ['{"content": "Last.", "path": "../../outside.md"}'],
    ];
    const report = await importing(home, scratch(home, "a.jsonl", lines.map(([line]) => line).join("\n")));
    const causes = lines.map(([, cause], at) => [`a.jsonl:${at + 1}`, cause]).filter(([, cause]) => cause);
    assertSkipped(report, Object.fromEntries(causes));
    assert.doesNotMatch(JSON.stringify(report), /4111/);
    assert.deepEqual(await contents(home), ["First.", "Last."]);
    home.assertClean();

    const secret = scratch(home, "secret.txt", "Not to be followed.");
    const notes = {
      "empty.md": "",
      "gbk.md": Buffer.from([0xb1, 0xb8, 0xb7, 0xdd]),
      "header.md": '---\naliases: ["glaze", \n---\nA broken header.\n',
      "huge.md": "word ".repeat(1_700_000),
      "merged.md": "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n",
      "twice.md": "---\nid: a\n---\nOnce.\n\n---\nid: a\n---\nTwice.\n",
    };
    const [folder] = Object.entries(notes).map(([name, text]) => path.dirname(scratch(home, `notes/${name}`, text)));
    fs.symlinkSync(secret, path.join(folder, "link.md"));
    const archive = scratch(home, "notes.zip", zip({ ...notes, "link.md": { content: secret, mode: 0o120777 } }));
    for (const source of [folder, archive]) {
      const ofNotes = await importing(home, source);
      assertSkipped(ofNotes, {
        "empty.md": /no text/,
        "gbk.md:1": /UTF-8/,
        "huge.md": /8 MiB/,
        "link.md": /link/,
        "merged.md:1": /conflict/,
        "twice.md:6": /same `id`/,
      });
      assert.partialDeepStrictEqual(ofNotes.warnings, [{ where: "header.md:2" }]);
    }
    assert.deepEqual(await contents(home), ["A broken header.", "First.", "Last.", "Once."]);
    assert.match((await exported(home))[0].unread_header, /glaze/);
  });

  test("what cannot be read at all is refused with its cause, and a file cut short keeps its start", async (t) => {
    const home = await Home.serving(t);
    const archive = zip({ "memory.jsonl": '{"content": "Text."}' });
    const padding = Buffer.alloc(33 << 20, " ");
    const refused = [
      ["a.csv", "text,date\nx,y\n", /no format/],
      ["a.json", '[{"unknown": 1}]', /no format/],
      ["a.txt", Buffer.from("\uFEFFA list", "utf16le"), /save it as UTF-8/],
      ["a.jsonl.gz", gzipSync("{}"), /gzip/],
      ["cut.zip", archive.subarray(0, -30), /cut short/],
      ["nested.zip", [1, 2, 3].reduce((inner) => zip({ "inner.zip": inner }), archive), /3 deep/],
      ["bomb.zip", zip({ "a.json": padding, "b.json": padding }), /200 times/],
      ["bombs.zip", zip({ "a.zip": zip({ "a.json": padding, "b.json": padding }) }), /200 times/],
      ["liar.zip", zip({ "a.json": { content: padding, size: 10 } }), /cannot be read/],
      ["deep.zip", zip({ [`${"a/".repeat(40)}a.md`]: "Text." }), /32 levels/],
    ];
    for (const [name, content, cause] of refused) await assertRefused(home, [scratch(home, name, content)], cause);
    await assertRefused(home, [path.join(home.folder, "nowhere")], /nowhere/);
    await assertRefused(home, [sample("mem0.json"), "--format", "mem1"], /`format`/);
    await assertRefused(home, [sample("mem0.json"), "--scope", "lantern"], /not a scope/);
    await assertRefused(home, [sample("mem0.json"), "--format", "mcp"], /Every item was skipped/);
    assert.match(await home.ok("import", scratch(home, "empty.json", "")), /The file is empty/);
    assert.deepEqual(await contents(home), []);

    const cut = scratch(home, "cut.json", '{"results": [{"memory": "Whole."},\n{"memory": "Half');
    await assertRefused(home, [cut], /ends in the middle, at line 2/);
    assert.deepEqual(await contents(home), ["Whole."]);
  });

  test("options move every item, but lower no privacy; a client imports within its rights", async (t) => {
    const home = await Home.serving(t);
    const options = ["--scope", "project:old", "--domain", "旧的", "--user", "local-user", "--privacy", "sensitive"];
    const file = scratch(
      home,
      "a.jsonl",
      '{"content": "A.", "user_id": "ann"}\n{"content": "B.", "privacy": "no-upload"}',
    );
    await importing(home, file, ...options);
    const moved = { scope: "project:old", domain: "旧的", user_id: "local-user" };
    assert.partialDeepStrictEqual(await exported(home), [
      { ...moved, privacy: "sensitive" },
      { ...moved, privacy: "no-upload" },
    ]);

    const { token } = await home.client("app", "propose", { domains: ["people"] });
    const items = ["people", "projects", "people"].map((domain, at) => ({ content: `会说粤语 ${at}`, domain }));
    const args = ["import", scratch(home, "b.json", JSON.stringify(items)), "--json", "--url", home.url];
    for (let time = 0; time < 2; ++time) {
      const report = JSON.parse((await home.run(args, { env: { MEMOOR_TOKEN: token } })).stdout);
      assert.deepEqual([report.added, report.pending, report.skipped_items[0].code], [0, 2, "forbidden"]);
    }
    const { transactions } = await home.owner.get("/v1/transactions?status=pending");
    assert.equal(transactions.length, 1);
    await home.ok("approve", transactions[0].id);
    assert.partialDeepStrictEqual((await home.owner.recall("粤语")).memories, [{ client: "app" }]);
    const writer = await home.client("writer", "write");
    const forged = await writer.post("/v1/import", { memories: [{ content: "Forged.", client: "owner" }] });
    assert.equal((await home.owner.memory(forged.results[0].id)).client, "writer");
  });

  test("an upload arrives in pieces, and a large export is read without being held", async (t) => {
    const home = await Home.serving(t);
    const { owner } = home;
    const peak = () => (measuresMemory ? megabytes(home, "VmHWM") * 2 ** 20 : 0);
    const chat = JSON.stringify({ chat_messages: [{ sender: "human", text: "Clay. ".repeat(20_000) }] });
    const piece = Buffer.from(`${chat},\n`.repeat(10));
    const pieces = long ? 900 : 130;
    let sent = await owner.post("/v1/import/uploads", "[");
    const next = () => `/v1/import/uploads?upload=${sent.upload}&offset=${sent.size}`;
    await owner.refused("invalid_request", "POST", `${next()}0`, piece);
    const before = peak();
    for (let at = 0; at < pieces; ++at) sent = await owner.post(next(), piece);
    sent = await owner.post(next(), '{"conversations_memory": "The last word."}]');

    const route = `/v1/import/file?upload=${sent.upload}&name=conversations.json`;
    const events = jsonLines((await owner.send("POST", route)).text);
    assert.partialDeepStrictEqual(events[0], { event: "progress", total: sent.size });
    assert.partialDeepStrictEqual(events.at(-1), { event: "done", added: 1, unread_conversations: pieces * 10 });
    assert.ok(peak() - before < sent.size / 2, `${peak() - before} bytes more`);
    await owner.refused("not_found", "POST", route);
  });

  test("many items land in batches, and are counted once in a dry run", async (t) => {
    const home = await Home.serving(t);
    const size = long ? 20_000 : 1_050;
    const lines = Array.from({ length: size }, (_, at) => `Shelf ${at} holds cups.\n`);
    const list = scratch(home, "list.txt", lines.join("") + lines[0]);
    assert.deepEqual(counts(await importing(home, list, "--dry-run")), [size, 1, 0]);
    const report = await importing(home, list);
    assert.deepEqual([counts(report), report.transactions.length], [[size, 1, 0], Math.ceil(size / 1000)]);
    assert.equal((await home.owner.get("/v1/status")).records, size);
  });
});
