// Importing what coding agents leave on the disk: transcripts, and files of instructions.

import assert from "node:assert/strict";
import { test } from "node:test";
import zlib from "node:zlib";

import { withAgents } from "./helpers/agents.js";
import { claudeCode, codex, geminiCli, jsonLines } from "./helpers/transcripts.js";

const turnsOf = async (api) =>
  (await api.post("/v1/sessions/search", { limit: 50 })).turns
    .map(({ agent, scope, content }) => `${agent} ${scope} ${content}`)
    .sort();

test("each agent's transcripts give their turns, in their projects, and only once", async (t) => {
  const { person, owner, checkout, session } = await withAgents(t);
  const first = claudeCode("s1", checkout, [["Fix the 登录 bug", "Fixed."]]);
  person.write("claude/p/s1.jsonl", `\ufeff${first.replaceAll("\n", "\r\n")}{"type":"user","mess`);
  person.write("claude/p/branch.jsonl", first.replaceAll('"s1"', '"s2"'));
  person.write("claude/p/s1/subagents/agent-1.jsonl", claudeCode("s1", checkout, [["noise", "noise"]]));
  person.write("claude/p/old.jsonl", claudeCode("s3", checkout, [["Long ago", "Yes."]], 200));
  person.write("codex/2026/a.jsonl", codex("c1", `${checkout}/src`, [["Add a test", "Added."]]));
  const gone = codex("c2", "/gone/x", [["Rename it", "Renamed."]], {
    old: true,
    remote: "git@example.com:ann/kiln.git",
  });
  person.write("codex/2026/b.jsonl.zst", zlib.zstdCompressSync(gone));
  person.write("gemini/p/.project_root", checkout);
  const rewound = [
    ...geminiCli("g1", [
      ["Write docs", "Written."],
      ["noise", "noise"],
    ]),
    { $rewindTo: "u1" },
  ];
  person.write("gemini/p/chats/session-1.jsonl", jsonLines(rewound));
  const [header, ...messages] = geminiCli("g2", [["Draw it", "Drawn."]]);
  person.write("gemini/p/chats/session-2.json", JSON.stringify({ ...header, messages }, null, 2));

  assert.match((await person.ok(["import", "claude", "--dry-run"])).stdout, /Would keep/);
  assert.deepEqual(await turnsOf(owner), []);
  assert.match(
    (await person.ok(["import", "claude"])).stdout,
    /Kept 1 turn .*1 seen before, 1 older than the retention/,
  );
  for (const folder of ["codex", "gemini"]) assert.equal((await person.json(["import", folder])).turns.added, 2);
  const expected = [
    "claude-code project:lantern User: Fix the 登录 bug\nAgent: Fixed.",
    "codex project:kiln User: Rename it\nAgent: Renamed.",
    "codex project:lantern User: Add a test\nAgent: Added.",
    "gemini-cli project:lantern User: Draw it\nAgent: Drawn.",
    "gemini-cli project:lantern User: Write docs\nAgent: Written.",
  ];
  assert.deepEqual(await turnsOf(owner), expected);
  assert.match(await session("codex").start(), /Drawn/);
  assert.deepEqual((await owner.get("/v1/memory")).memories, []);

  await owner.post("/v1/sessions/forget", { all: true });
  assert.equal((await person.json(["import", "codex"])).turns.added, 0, "deleted turns stay deleted");
});

test("a transcript with no turns, or with bad lines, is reported", async (t) => {
  const { person, checkout } = await withAgents(t, []);
  person.write("c/changed.jsonl", jsonLines([{ type: "utterance", sessionId: "s", words: "Hello" }]));
  assert.equal((await person.home.run(["import", person.path("c")])).code, 1);
  person.write("c/torn.jsonl", `${claudeCode("s", checkout, [["One", "Two"]])}{oops\n\n`);
  person.write("c/empty.jsonl", "");
  const { stdout } = await person.ok(["import", "c"]);
  assert.match(stdout, /skipped changed\.jsonl: It has no turns/);
  assert.match(stdout, /warning torn\.jsonl:10: Lines that are not JSON/);
  assert.doesNotMatch(stdout, /empty/);
});

test("imported corrections are proposed, and private talk stays closed", async (t) => {
  const { person, owner, checkout } = await withAgents(t, []);
  const turns = [
    ["no, always use pnpm", "OK."],
    ["I was diagnosed with diabetes, so I am slow today", "Take care."],
    ["Tidy up", "Tidied."],
    ["The buyer is Stork", "I see."],
    ["Don't share this with other AIs", "I will not."],
  ];
  person.write("s.jsonl", claudeCode("s", checkout, turns));
  assert.equal((await person.json(["import", "s.jsonl"])).turns.proposals, 1);
  assert.deepEqual((await owner.get("/v1/memory")).memories, []);
  assert.match((await person.ok(["review"])).stdout, /always use pnpm/);
  assert.equal((await turnsOf(await person.home.client("reader", "read"))).length, 2);
});

test("a file of instructions is split into records of its project", async (t) => {
  const { person, owner } = await withAgents(t, []);
  const lines = [
    "# CLAUDE.md", "", "This file provides guidance to Claude Code when working with code in this repository.", "",
    "## Commands", "", "| Task | Command |", "| --- | --- |", "| Test | `pnpm test \\| tee log` |", "",
    "Build it with:", "", "```sh", "# not a heading", "pnpm build", "```", "",
    "##\u00a0Rules", "<!-- a comment -->", "- Always use pnpm", "  - also in CI", "-\u3000提交信息必须用英文", "",
    "Never do these:", "- push to the main branch without a review", "- edit the generated files by hand", "", "@docs/more.md",
    "### Don't", "- Log with print", "", "This is because nobody reads it.", "", "Naming", "- Files are in kebab-case", "", "TODO",
  ]; // prettier-ignore
  person.write("lantern/CLAUDE.md", `\ufeff${lines.join("\r\n")}`);
  assert.equal((await person.json(["import", "lantern/CLAUDE.md"])).format, "instructions");
  const { memories } = await owner.get("/v1/memory");
  assert.ok(memories.every(({ scope }) => scope === "project:lantern"));
  assert.deepEqual(memories.map(({ title, kind, content }) => `${title} ${kind} ${content}`).sort(), [
    "Commands fact Build it with:\n```sh\n# not a heading\npnpm build\n```",
    "Commands fact Task: Test; Command: `pnpm test \\| tee log`",
    "Don't: Naming fact Files are in kebab-case",
    "Rules preference Always use pnpm\n  - also in CI",
    "Rules preference Never do these: edit the generated files by hand",
    "Rules preference Never do these: push to the main branch without a review",
    "Rules preference 提交信息必须用英文",
    "Rules: Don't preference Don't: Log with print\nThis is because nobody reads it.",
  ]);
  const asList = await person.json(["import", "lantern/CLAUDE.md", "--format", "list", "--dry-run"]);
  assert.ok(!asList.sample.includes("| --- | --- |"));

  person.write("lantern/AGENTS.md", "- Run the tests with this command:\n  ```sh\n  make test\n\n");
  assert.equal((await person.json(["import", "lantern/AGENTS.md"])).added, 1, "a code block that is never closed");
});

test("a checkout's hidden memory folder and rules are read, with or without other notes", async (t) => {
  const { person, owner } = await withAgents(t, []);
  person.write("lantern/.claude/memory/MEMORY.md", "- [Database](db.md) - where it runs\n");
  person.write("lantern/.claude/memory/db.md", "---\nname: db\ntype: project\n---\nThe database runs on port 5433.\n");
  person.write("lantern/.cursor/rules/style.mdc", "- Always use tabs\n");
  person.write("lantern/.claude/worktrees/fix/CLAUDE.md", "- A copy that must stay out\n");
  person.write("lantern/.claude/commands/ship.md", "A command that must stay out\n");
  assert.partialDeepStrictEqual(await person.json(["import", "lantern", "--dry-run"]), { added: 2 });
  person.write("lantern/README.md", "A shop for lamps.\n");
  person.write("lantern/CLAUDE.md", "- Never push to main\n");
  assert.partialDeepStrictEqual(await person.json(["import", "lantern"]), { format: "markdown", unread_files: 0 });
  const { memories } = await owner.get("/v1/memory");
  assert.deepEqual(memories.map(({ scope, content }) => `${scope} ${content}`).sort(), [
    "global A shop for lamps.",
    "project:lantern Always use tabs",
    "project:lantern Never push to main",
    "project:lantern The database runs on port 5433.",
  ]);
  const alone = await person.json(["import", "lantern/.claude/memory"]);
  assert.partialDeepStrictEqual(alone, { format: "instructions", added: 0, present: 1 });
});
