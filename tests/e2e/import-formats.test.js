// What `memoor import` makes of each format.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";

import { counts, exported, filesIn, importing, sample, scratch, zip } from "./helpers/exports.js";
import { Home } from "./helpers/home.js";

/** For each format: its sample, the memories in order of their text, and what is skipped or comes only on request. */
const formats = {
  memoor: {
    from: "memoor.jsonl",
    memories: [
      { id: "clay-day", domain: "operations", tags: ["clay"], importance: 0.8, pinned: true },
      { id: "窑温", scope: "project:lantern", recorded_at: "2025-01-03T08:00:00Z", source: "窑炉日志" },
    ],
  },
  mem0: {
    from: "mem0.json",
    memories: [
      { content: "Has a visa for Japan", user_id: "ann", expire_at: "2099-12-31" },
      {
        content: "Prefers window seats",
        recorded_at: "2025-03-04T17:30:00Z",
        source: "import:mem0",
        source_id: "a1",
        agent_id: "planner",
        tags: ["travel", "food, drink"],
        metadata: { trip: "Kyoto", nights: "3" },
      },
      { content: "住在成都", status: "current", replaced: { recorded_at: "2024-01-05T00:00:00Z" } },
      { content: "住在杭州", status: "superseded", superseded_at: "2025-06-01T00:00:00Z" },
    ],
  },
  openmemory: {
    from: "openmemory",
    memories: [
      {
        content: "Uses tabs in Go files",
        source_client: "cursor",
        tags: ["work"],
        recorded_at: "2025-05-01T10:00:00Z",
      },
      { content: "Works on the old billing system", status: "archived" },
    ],
    skipped: ["It was deleted in OpenMemory."],
  },
  mcp: {
    from: "memory.jsonl",
    memories: [
      { content: "Ben: Likes tea", domain: "people" },
      { content: "Mei works at North Works", source: "import:mcp" },
      { content: "Mei: Likes tea", entity: "Mei", tags: ["person"] },
      { content: "Mei: 会说粤语" },
      { content: "North Works (company)", domain: "notes" },
    ],
  },
  "basic-memory": {
    from: "basic-memory",
    memories: [
      {
        content:
          "# Mei\n\nMei runs the studio next door.\n\n## Observations\n\n- [ ] Return her sieve\n\n" +
          "## Relations\n\n- works_at [[North Works]]",
        title: "Mei",
        permalink: "people/mei",
        source_path: "people/Mei.md",
      },
      { content: "Mei: Opens at nine #hours (since spring)", tags: ["friends", "studio", "habit", "hours"] },
      { content: "Mei: 周末不上班 #hours", recorded_at: "2025-02-03" },
    ],
  },
  chatgpt: {
    from: "chatgpt",
    memories: [
      { content: "Answer briefly.", kind: "preference", domain: "preferences" },
      { content: "Fires at cone 6.", recorded_at: "2025-02-19T21:22:00Z", source: "import:chatgpt", source_id: "c1" },
      { content: "I am a potter." },
      { content: "Owns an electric kiln.", recorded_at: "2025-01-10" },
      { content: "喜欢青瓷。", recorded_at: "2025-01-12" },
    ],
    sessions: [
      {
        content: "**User:** Remember that I fire at cone 6.\n\n**Assistant:** Noted. Try a tenmoku.",
        title: "Glaze advice",
        session_at: "2025-02-19T21:20:00Z",
      },
    ],
  },
  claude: {
    from: "claude",
    memories: [
      { content: "A shop for lamps.", scope: "project:lantern", recorded_at: "2025-07-01T00:00:00Z" },
      {
        content: "Buys stoneware in bulk.",
        title: "clay",
        source_id: "/topics/clay.md",
        recorded_at: "2025-09-01T00:00:00Z",
      },
      { content: "Runs a pottery studio.", title: "Work context", scope: "global" },
      { content: "The checkout is half built.", scope: "project:lantern" },
      { content: "Use British spelling.", kind: "preference", scope: "project:lantern" },
      { content: "养了一只猫。", source: "import:claude" },
    ],
    sessions: [
      { content: "**User:** The element broke.\n\nModel K-40\n\n**Assistant:** Order a new coil.", source_id: "k1" },
      { content: "Open in spring.", title: "plan.md", scope: "project:lantern" },
    ],
  },
  markdown: {
    from: "notes",
    memories: [
      {
        content: "# 窑炉\n\n窑温是 1280 度，见 [[Glazes]]。",
        title: "窑 炉",
        tags: ["kiln", "设备"],
        recorded_at: "2025-04-05",
        rating: "4",
        source_path: "Work/窑 炉.md",
      },
      { id: "diagnosis", privacy: "sensitive" },
      { id: "clay-day", domain: "operations", source: "the supplier", recorded_at: "2025-01-02" },
      { content: "Kept by hand.", source: "import:markdown" },
    ],
  },
  list: {
    from: "list.txt",
    memories: [
      { content: "Answer in Chinese when I write in Chinese.", kind: "preference", recorded_at: "2025-03-01" },
      { content: "Never use emoji.", title: "Instructions" },
      { content: "The fair has two stalls:\n  one for cups, one for lamps", kind: "fact" },
      { content: "灯塔项目周二发布", title: "项目", recorded_at: "2025-04-02" },
    ],
  },
};

function assertMemories(memories, expected) {
  assert.equal(memories.length, expected.length, JSON.stringify(memories.map(({ content }) => content)));
  for (const [at, memory] of memories.entries()) assert.partialDeepStrictEqual(memory, expected[at]);
}

/** The sample as an archive made on a Mac holds it. */
function zipped(from) {
  const isFolder = fs.statSync(from).isDirectory();
  const files = isFolder ? filesIn(from, "export/") : { [`export/${path.basename(from)}`]: fs.readFileSync(from) };
  return zip({ ...files, "__MACOSX/export/._a.md": "\0", "export/.DS_Store": "\0", "export/photo.png": "PNG" });
}

describe("formats", { concurrency: true }, () => {
  for (const [format, { from, memories, skipped = [], sessions = [] }] of Object.entries(formats)) {
    test(`${format} is detected, previewed, imported with its dates and origins, and known again in a zip`, async (t) => {
      const home = await Home.serving(t);
      const preview = await importing(home, sample(from), "--dry-run");
      assert.deepEqual([preview.format, counts(preview)], [format, [memories.length, 0, skipped.length]]);
      assert.deepEqual(await exported(home), []);

      const report = await importing(home, sample(from));
      assert.deepEqual([counts(report), report.unread_conversations], [counts(preview), sessions.length]);
      assert.deepEqual([report.skipped_items.map(({ cause }) => cause), report.warnings], [skipped, []]);
      const imported = await exported(home);
      assertMemories(imported, memories);

      const archive = scratch(home, "export.zip", zipped(sample(from)));
      const again = await importing(home, archive, "--conversations");
      assert.deepEqual([again.format, again.unread_files], [format, 1]);
      assert.deepEqual(counts(again), [sessions.length, memories.length, skipped.length]);
      const all = await exported(home);
      const kept = all.filter(({ path }) => path.startsWith("sessions/"));
      assertMemories(kept, sessions);
      assert.deepEqual(
        all.filter((memory) => !kept.includes(memory)),
        imported,
      );
      home.assertClean();
    });
  }

  test("other shapes of the same exports: shards, bare lists, one file to a project and older key names", async (t) => {
    const home = await Home.serving(t);
    const json = (name) => JSON.parse(fs.readFileSync(sample(name), "utf8"));
    const [chat] = json("chatgpt/conversations.json");
    const shapes = [
      ["mem0", 4, JSON.stringify(json("mem0.json").results)],
      [
        "mcp",
        2,
        '{"entityName": "Ana", "observations": ["Cycles"]}\n{"from_id": "a", "to_id": "b", "relation_type": "c"}',
      ],
      [
        "openmemory",
        1,
        '{"id": "1", "content": "Likes figs", "state": "active", "app": "zed", "categories": ["food"]}',
      ],
      ["chatgpt", 5, zip({ "conversations-000.json": "[]", "conversations-001.json": JSON.stringify([chat]) })],
      ["claude", 2, zip({ "projects/p1.json": JSON.stringify(json("claude/projects.json")[0]), "users.json": "[]" })],
      ["memoor", 2, '["A bare string.", "Another."]'],
      ["memoor", 0, "[]"],
      ["list", 2, "家人\n（1）妈妈住在成都\n（2）弟弟在读研\n"],
      ["list", 4, "儿子对芒果过敏\n[2026-05-01] 买了新电视\n我吃素\n[2026-06-01] 搬家了\n"],
      ["list", 3, "Home and family\n- Two cats\nAllergic to all shellfish\n- A folding bike\n"],
      ["mem0", 1, '```json\n[\n  {"memory": "Copied from a chat."}\n]\n```\n'],
      ["basic-memory", 1, "--- \rpermalink: a \r--- \r- [idea] Saved on an old Mac \r"],
    ];
    for (const [format, added, content] of shapes) {
      const report = await importing(home, scratch(home, "download", content));
      assert.deepEqual([report.format, counts(report)], [format, [added, 0, 0]]);
    }
  });

  test("Basic Memory's temporal qualifiers date an observation, and one that has ended is not recalled", async (t) => {
    const home = await Home.serving(t);
    const observations = [
      ["@effective[2020-06-10,2020-07-27) Redis", "Redis", "2020-06-10", "2020-07-26"],
      ["@effective[2020-07-27,) Memcached", "Memcached", "2020-07-27", null],
      ["@valid(2020-01-01,2020-01-31] Files", "Files", "2020-01-02", "2020-01-31"],
      ["@[,2020-03-01T08:00:00+08:00) Nothing", "Nothing", null, "2020-02-29T23:59:59Z"],
      ["@2020-02 Trial", "Trial", "2020-02-01", "2020-02-29"],
      ["@effective:2019 Plans", "Plans", "2019-01-01", "2019-12-31"],
      ['@valid:"June 2020" Tests', "Tests", "2020-06-01", "2020-06-30"],
      ['@effective:"June 10, 2020" Metrics', "Metrics", "2020-06-10", null],
      ["@effective:2999-01-01 Valkey", undefined, "2999-01-01", null],
      ["@occurred[2020-05-01,2020-05-03) Outage", undefined, "2020-05-01", null],
      ["@due:2020-08-01 Review", undefined, null, null],
      ["@effective:yesterday Vague", undefined, null, null],
      ["@effective[2020-02-01,2020-01-01) Backwards", undefined, null, null],
      ["@ann owns it", undefined, null, null],
      ["Varnish @effective[2020-01-01, 2022-01-01)", "Varnish", "2020-01-01", "2021-12-31"],
    ];
    const lines = observations.map(([typed]) => `- [decision] ${typed}\n`).join("");
    const note = scratch(home, "cache.md", `---\ntitle: Cache\npermalink: cache\n---\n${lines}`);
    const { warnings } = await importing(home, note);
    assert.deepEqual(
      warnings.map(({ where }) => where.replace(/.*, /, "")),
      ["observation 12", "observation 13"],
    );
    assert.deepEqual(
      (await exported(home)).map(({ content, effective_at, expire_at }) => [content, effective_at, expire_at]),
      observations.map(([typed, text = typed, ...dates]) => [`Cache: ${text}`, ...dates]).sort(),
    );
    assert.ok(!(await home.owner.found("Redis")).includes("Cache: Redis"));
    assert.ok((await home.owner.found("Redis", { as_of: "2020-07-01" })).includes("Cache: Redis"));
    assert.equal((await importing(home, note)).added, 0);
  });

  test("a conversation that has grown adds only its end, and a secret costs only its part", async (t) => {
    const home = await Home.serving(t);
    const turn = (at) => ({ sender: "human", text: `Turn ${at}. ${"We talk about clay. ".repeat(1000)}` });
    const chat = (turns) => scratch(home, "c.json", JSON.stringify([{ name: "Long", chat_messages: turns }]));
    const turns = [0, 1, 2].map(turn);
    assert.deepEqual(counts(await importing(home, chat(turns), "--conversations")), [3, 0, 0]);
    turns.push({ ...turn(3), attachments: [{ extracted_content: "Card 4111 1111 1111 1111" }] }, turn(4));
    const report = await importing(home, chat(turns), "--conversations");
    assert.deepEqual(counts(report), [1, 3, 1]);
    assert.partialDeepStrictEqual(report.skipped_items, [{ where: "c.json:1, item 1, part 4" }]);
    assert.deepEqual(await home.owner.found("clay"), []);
    assert.equal((await home.owner.found("clay", { domains: ["sessions"], max_tokens: 100_000 })).length, 4);
  });

  test("another vault's folder keeps its policy's privacy, and leaves its guides and logs behind", async (t) => {
    const [other, home] = [await Home.serving(t), await Home.serving(t)];
    const { id } = await other.owner.add("The kiln is called Heron.");
    other.write("POLICY.md", "---\nfolders:\n  Journal: no-upload\n---\n");
    other.write("Journal/monday.md", "A dream.\n");
    assert.deepEqual(counts(await importing(home, other.vault)), [2, 0, 0]);
    assertMemories(await exported(home), [{ content: "A dream.", privacy: "no-upload" }, { id }]);
    assert.doesNotMatch(home.git("log", "--all", "--patch"), /dream|monday/);
  });
});
