// `memoor setup` on a newcomer's machine, and following the agents' own memory folders.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Session } from "./helpers/agents.js";
import { Person } from "./helpers/person.js";
import { claudeCode } from "./helpers/transcripts.js";

const memory = (type, text) => `---\nname: a note\ndescription: what it is about\ntype: ${type}\n---\n\n${text}\n`;

/** Only Git is on its path, so that the agents of this machine are not found. */
function bare(t) {
  const person = new Person(t);
  const bin = path.join(person.home.folder, "bin");
  fs.mkdirSync(bin);
  fs.symlinkSync(
    process.env.PATH.split(":")
      .map((folder) => `${folder}/git`)
      .find(fs.existsSync),
    `${bin}/git`,
  );
  person.home.env.PATH = bin;
  return person;
}

function newcomer(t) {
  const person = bare(t);
  const shop = person.checkout("code/shop", "git@github.com:acme/shop.git");
  const notes = `.claude/projects/${shop.replace(/[^A-Za-z0-9]/g, "-")}/memory`;
  person.write(".claude.json", JSON.stringify({ projects: { [shop]: {} } }));
  person.write(".claude/CLAUDE.md", "- Answer briefly, and in Chinese.\n");
  person.write(`${notes}/MEMORY.md`, "- [Deploys](deploys.md) - when they go out\n");
  person.write(`${notes}/deploys.md`, memory("project", "Deploys go out on Tuesdays."));
  person.write(`${notes}/role.md`, memory("user", "The user is a data engineer."));
  person.write(".claude/projects/p/s.jsonl", claudeCode("s", shop, [["Fix the cart", "The cart is fixed."]]));
  person.write(".codex/config.toml", 'model = "o3"\n');
  person.write(".cursor/argv.json", "{}");
  person.write(".config/opencode/opencode.json", "{}");
  person.write("code/shop/AGENTS.md", "## Style\n\nMoney is stored in whole cents.\n");
  person.write("code/shop/packages/pay/AGENTS.md", "Refunds take three days.\n");
  person.write("code/shop/node_modules/lib/AGENTS.md", "Someone else's rule.\n");
  fs.symlinkSync("AGENTS.md", `${shop}/CLAUDE.md`);
  person.write(
    "code/shop/.cursor/rules/ui.mdc",
    "---\nglobs: *.tsx\nalwaysApply: false\n---\n- Never use default exports.\n",
  );
  return { person, shop, notes };
}

const recordsOf = async (person) =>
  (await person.json(["list"])).memories.map(({ scope, kind, content }) => `${scope} ${kind} ${content}`).sort();

test("setup previews, connects, imports, proves a recall, and can be run again", async (t) => {
  const { person, shop } = newcomer(t);
  const filesOf = () => fs.readdirSync(person.folder, { recursive: true }).sort();
  const before = filesOf();
  const { stdout: preview } = await person.ok(["setup", "--dry-run"]);
  assert.match(preview, /Claude Code.*Codex.*Cursor.*OpenCode.*90 days.*1 new note +~\/\.claude\/CLAUDE\.md/s);
  assert.doesNotMatch(preview, /Gemini|scope/);
  assert.match((await person.home.run(["setup"])).stderr, /no terminal.*--yes/s);
  assert.deepEqual(
    [filesOf(), await recordsOf(person), (await person.json(["client", "list"])).clients],
    [before, [], []],
  );

  const { stdout } = await person.ok(["setup", "--yes"]);
  assert.match(stdout, /Imported 6 notes.*Imported 1 turn.*A search by Claude Code for .* recalls\n {2}\S/s);
  const records = [
    "project:shop fact Deploys go out on Tuesdays.",
    "project:shop fact Money is stored in whole cents.",
    "project:shop fact Refunds take three days.",
    "project:shop preference Never use default exports. (For *.tsx.)",
    "user fact The user is a data engineer.",
    "user preference Answer briefly, and in Chinese.",
  ];
  assert.deepEqual(await recordsOf(person), records);
  const after = filesOf();
  await person.ok(["setup", "--yes"]);
  assert.deepEqual([filesOf(), await recordsOf(person)], [after, records]);
  person.write(".claude/CLAUDE.md", "- Answer at length.\n");
  await person.ok(["setup", "--yes"]);
  assert.deepEqual(await recordsOf(person), records.with(-1, "user preference Answer at length."));

  await person.home.start();
  assert.match(await new Session(person, "codex", shop).start(), /Tuesdays.*The cart is fixed/s);
  const { command, environment } = JSON.parse(person.read(".config/opencode/opencode.json")).mcp.memoor;
  const entry = { command: command[0], args: command.slice(1), env: environment };
  assert.match((await person.call(entry, "search", { query: "cents" }, shop)).results[0].text, /whole cents/);
  await person.ok(["disconnect", "opencode"]);
  assert.deepEqual(fs.readdirSync(person.path(".config/opencode/plugins")), []);
});

test("what Claude Code learns, rewrites or drops, the others follow, until it is disconnected", async (t) => {
  const { person, shop, notes } = newcomer(t);
  await person.ok(["setup", "--yes"]);
  await person.home.start();
  const codexKnows = () => new Session(person, "codex", shop).start();
  person.write(`${notes}/db.md`, memory("feedback", "Do not mock the database in tests."));
  person.write(`${notes}/deploys.md`, memory("project", "Deploys go out on Thursdays."));
  const learned = await codexKnows();
  assert.deepEqual(
    [/mock the database/, /Thursdays/, /Tuesdays/].map((text) => text.test(learned)),
    [true, true, false],
  );
  person.write(`${notes}/deploys.md`, memory("project", "Deploys go out on Tuesdays."));
  fs.rmSync(person.path(`${notes}/db.md`));
  await codexKnows();
  assert.doesNotMatch(String(await recordsOf(person)), /database|Thursdays/);
  assert.match(await codexKnows(), /Tuesdays/);
  assert.deepEqual(fs.readdirSync(person.path(notes)).sort(), ["MEMORY.md", "deploys.md", "role.md"]);

  await person.ok(["disconnect", "claude-code"]);
  await person.ok(["connect", "claude-code", "--write"]);
  person.write(`${notes}/late.md`, memory("project", "The logo is green."));
  assert.doesNotMatch(await codexKnows(), /logo/);
});

test("one client's broken file does not stop the others, and an empty machine still gets its proof", async (t) => {
  const person = bare(t);
  assert.match((await person.ok(["setup", "--yes"])).stdout, /No AI client was found/);
  person.write(".claude/settings.json", "{");
  person.write(".codex/config.toml", "");
  const { code, stdout, stderr } = await person.home.run(["setup", "--yes"], { cwd: person.folder });
  assert.equal(code, 1);
  assert.match(stderr, /Claude Code was not connected.*settings\.json/);
  assert.match(stdout, /Connected Codex.*Memoor was set up on/s);
});
