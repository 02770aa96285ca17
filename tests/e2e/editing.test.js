// Edits by hand: when they are committed, and what stays out of Git.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";

import { change, page, plant } from "./helpers/deadline.js";
import { Home, long, pace, until, untilTime } from "./helpers/home.js";

const serving = (t, env) => Home.serving(t, { env: { MEMOOR_SYNC_QUIET: "1", ...env } });
const commits = (home) => Number(home.git("rev-list", "--count", "HEAD"));
const tracked = (home) => home.git("ls-tree", "-r", "--name-only", "HEAD").split("\n");
const dirt = (home) => home.git("--no-optional-locks", "status", "--porcelain", "--untracked-files=all");
const clean = (home) => until(() => dirt(home) === "", "a clean work tree");
const problems = async (api) => (await api.get("/v1/status")).problems;
const at = (home, file) => path.join(home.vault, file);

/** Waits for a batch that starts after all edits so far. */
async function batch(home) {
  const file = `mark-${commits(home)}.md`;
  home.write(file, "A mark.\n");
  await until(() => tracked(home).includes(file) && !fs.existsSync(at(home, ".git/index.lock")));
}

/**
 * Waits until an edit made just now is overdue: the quiet second is over, and the server has had two of its rounds,
 * a second apart. A round that commits nothing leaves no trace, so only the clock can tell.
 */
const outlastQuietPeriod = () => untilTime(Date.now() + 3200);

describe("edits by hand", { concurrency: true }, () => {
  test("a note being typed in is never written to, and is committed once the typing stops", async (t) => {
    const [pause, quiet] = long ? [2000, "10"] : [150, "3"];
    const home = await serving(t, { MEMOOR_SYNC_QUIET: quiet });
    const before = commits(home);
    home.write("typed.md", "---\r\ntags: kiln\r\n---\r\nThe glaze is ");
    for (const letter of "tenmokujar") {
      await pace(pause);
      fs.appendFileSync(at(home, "typed.md"), letter);
    }
    const { ino, mtimeMs, ctimeMs } = fs.statSync(at(home, "typed.md"));
    await until(async () => (await home.owner.found("tenmokujar")).length === 1);
    const { revision } = await home.owner.memory("typed.md");
    await clean(home);
    assert.equal(commits(home), before + 1);
    const batches = long ? 3 : 1;
    for (let round = 0; round < batches; round++) await batch(home);
    assert.equal(commits(home), before + 1 + batches);
    assert.equal(home.git("rev-list", "--count", "HEAD", "--", "typed.md"), "1");
    assert.partialDeepStrictEqual(fs.statSync(at(home, "typed.md")), { ino, mtimeMs, ctimeMs });
    // The commit did not change the record, so what was read before it is not stale.
    await home.owner.post("/v1/transactions", change("UPDATE", { id: "typed.md", revision }, { content: "Celadon." }));
    home.assertClean();
  });

  test("a note is dated by its own header, and a starter page's advice is no part of what is written there", async (t) => {
    const home = await Home.serving(t);
    await home.commit({
      "kiln.md": "---\ncreated: 2021-03-04\n---\nThe kiln came from Leeds.\n",
      "domains/people.md": `${home.read("domains/people.md")}\nAna fires the kiln.\n`,
    });
    assert.deepEqual(await home.owner.found("kiln", { as_of: "2021-04-01" }), ["The kiln came from Leeds."]);
    assert.deepEqual(await home.owner.found("kiln", { as_of: "2021-02-01" }), []);
    assert.deepEqual(await home.owner.found("Ana"), ["# People\n\nAna fires the kiln."]);
  });

  test("a folder rule that seems misspelt is reported, and one for an absent folder is not", async (t) => {
    const home = await Home.serving(t);
    const rules = (name) => `---\nfolders:\n  ${name}: no-upload\n  Taxes: no-upload\n---\n`;
    home.write("Journal/monday.md", "Slept badly.\n");
    await home.commit({ "POLICY.md": rules("Jurnal") });
    assert.match((await problems(home.owner))[0].message, /"Jurnal" matches nothing\. Did you mean "Journal"/);
    assert.deepEqual(await problems(await home.client("reader", "read")), []);
    await home.commit({ "POLICY.md": rules("journal") });
    assert.doesNotMatch(JSON.stringify(await problems(home.owner)), /matches nothing/);
  });

  test("a slip is reported too where it closes nothing", async (t) => {
    const home = await Home.serving(t);
    home.write("Journal/monday.md", "Slept badly.\n");
    home.write("Projects/kiln.md", "The kiln is hot.\n");
    await home.commit({ "POLICY.md": "---\nfolders:\n  My Journal: no-upload\n  Projcts: internal\n---\n" });
    const messages = (await problems(home.owner)).map(({ message }) => message).join("\n");
    assert.match(messages, /"My Journal" matches nothing\. Did you mean "Journal"/);
    assert.match(messages, /"Projcts" matches nothing\. Did you mean "Projects"/);
  });

  test("Git still sees an edit of the same size and second as the last write, after the next write", async (t) => {
    const home = await Home.serving(t);
    home.git("config", "core.trustCtime", "false");
    const { path: file } = await home.owner.add("The kiln is hot.");
    const { mtimeMs } = fs.statSync(at(home, file));
    home.write(file, home.read(file).replace("is hot", "is off"));
    const later = (mtimeMs + Math.floor(mtimeMs / 1000) * 1000 + 1000) / 2000;
    for (const name of [file, ".git/index"]) fs.utimesSync(at(home, name), later, later);
    await untilTime(later * 1000 + 1100);
    await home.owner.add("The wheel is still.");
    assert.equal(dirt(home), ` M ${file}`);
  });

  test("what changed while the server was off is committed, with renames, deletions and the guides", async (t) => {
    const home = await serving(t);
    await home.commit({ "a/old.md": "Raku is fired outdoors.\n", "gone.md": "To be deleted.\n", "lost.md": "Also.\n" });
    await home.stop();
    fs.renameSync(at(home, "a"), at(home, "陶艺"));
    fs.rmSync(at(home, "gone.md"));
    for (const guide of ["INDEX.md", "POLICY.md"]) fs.appendFileSync(at(home, guide), "\nA line of mine.\n");
    await home.start();
    await clean(home);
    assert.equal(
      home.git("show", "--name-status", "--format=%an: %s"),
      "owner: Save edits made by hand\n\nM\tINDEX.md\nM\tPOLICY.md\nD\tgone.md\nR100\ta/old.md\t陶艺/old.md",
    );
    await home.stop();
    fs.rmSync(at(home, "lost.md"));
    fs.rmSync(path.join(home.folder, "index"), { recursive: true });
    await home.start();
    await clean(home);
    home.assertClean();
  });

  test("secrets, private text, conflicts and attachments stay out of Git, and the owner is told where", async (t) => {
    const home = await serving(t);
    await home.commit({ "POLICY.md": "---\nfolders:\n  Journal: no-upload\n---\n" });
    const kept = {
      "Journal/2031/monday.md": "A dream.\n",
      "Journal/tuesday.md": "Another dream.\n",
      "card.md": "Shopping\r\n\r\n4111 1111 1111 1111 is the card.\r\n",
      "gbk.md": Buffer.from([0xb1, 0xb8, 0xb7, 0xdd]),
      "health.md": "---\nid: a\n---\nHarmless.\n\n---\nid: b\nPrivacy: Sensitive\n---\nA diagnosis.\n",
      "merged.md": "Intro\n<<<<<<< HEAD\nbatch size 12\n=======\nbatch size 16\n>>>>>>> other\n",
      "photo.png": "PNG",
      "twice.md": "---\nid: c\n---\nHarmless.\n\n---\nid: c\nprivacy: no-upload\n---\nLeft out, but in the file.\n",
    };
    for (const [file, text] of Object.entries(kept)) home.write(file, text);
    await batch(home);
    assert.deepEqual(
      dirt(home).split("\n"),
      Object.keys(kept).map((file) => `?? ${file}`),
    );
    const listed = await problems(home.owner);
    assert.deepEqual(
      listed.map(({ path, line }) => `${path}:${line}`),
      ["Journal:1", "card.md:3", "gbk.md:1", "health.md:6", "merged.md:2", "twice.md:1", "twice.md:6"],
    );
    assert.doesNotMatch(JSON.stringify(listed), /4111|diagnosis|dream/);
    const told = await problems(await home.client("agent", "write"));
    assert.doesNotMatch(JSON.stringify(told), /Journal|card|health/);
    assert.deepEqual(await home.owner.found("batch size"), []);

    home.write("card.md", "The card is in the blue folder.\n");
    home.write("merged.md", "batch size 16\n");
    await batch(home);
    assert.doesNotMatch(dirt(home) + JSON.stringify(await problems(home.owner)), /card|merged/);
    assert.doesNotMatch(home.git("log", "--all", "--patch"), /4111|diagnosis|dream|<<<<<<<|Left out/);
  });

  test("staged work is left alone, and is not lost to a transaction", async (t) => {
    const home = await serving(t);
    const transaction = await plant(home);
    home.write("domains/projects.md", page + "\nStaged words.\n");
    home.write("staged.md", "Also staged.\n");
    home.git("add", ".");
    home.write("domains/projects.md", page + "\nLater words.\n");
    await batch(home);
    await home.owner.refused("forbidden", "POST", "/v1/transactions", transaction);
    assert.equal(dirt(home), "MM domains/projects.md\nA  staged.md");
    assert.match(home.git("show", ":domains/projects.md"), /Staged words/);
    home.git("reset", "--quiet");
    await clean(home);
    assert.match(home.git("show", "HEAD:domains/projects.md"), /Later words/);
  });

  test("a merge, a lock, a pause and a broken policy are each waited out", async (t) => {
    const home = await serving(t);
    const policy = home.read("POLICY.md");
    const mark = (file) => [
      () => home.write(file, home.git("rev-parse", "HEAD") + "\n"),
      () => fs.rmSync(at(home, file)),
    ];
    const obstacles = [
      mark(".git/MERGE_HEAD"),
      mark(".git/index.lock"),
      [() => home.owner.post("/v1/pause"), () => home.owner.post("/v1/resume")],
      [() => home.write("POLICY.md", "---\nfolders: [\n---\n"), () => home.write("POLICY.md", policy)],
    ];
    for (const [number, [begin, end]] of obstacles.entries()) {
      await batch(home);
      const before = commits(home);
      await begin();
      home.write(`note-${number}.md`, "Written meanwhile.\n");
      await outlastQuietPeriod();
      assert.equal(commits(home), before, String(begin));
      await end();
      await clean(home);
      if (!long) break;
    }
  });

  test("with commit_edits off, edits are found and left to the user", async (t) => {
    const home = await serving(t, { MEMOOR_SYNC_COMMIT_EDITS: "false" });
    home.write("mine.md", "Saggar firing.\n");
    await until(async () => (await home.owner.found("saggar")).length === 1);
    await outlastQuietPeriod();
    assert.equal(dirt(home), "?? mine.md");
  });

  test("no policy that is broken or gone is committed, nor anything under it", async (t) => {
    const home = await serving(t);
    const before = commits(home);
    fs.rmSync(at(home, "POLICY.md"));
    fs.rmSync(at(home, "domains"), { recursive: true });
    await outlastQuietPeriod();
    assert.equal(commits(home), before);
  });

  test("a rule that takes notes back does not reach into an ignored folder", async (t) => {
    const home = await serving(t);
    home.write(".gitignore", "*\n!*/\n!*.md\n!*.jsonl\ndiary/\ndrafts/*\n!drafts/kept.md\n");
    for (const file of ["diary/a.md", "work/diary/b.md", "drafts/c.md", "drafts/kept.md", "work/d.md"]) {
      home.write(file, "Porcelain.\n");
    }
    await batch(home);
    assert.equal(home.git("grep", "--name-only", "Porcelain"), "drafts/kept.md\nwork/d.md");
    assert.equal((await home.owner.found("porcelain")).length, 2);
  });

  test("ignored paths are not read, unless Git has them or the policy names them", async (t) => {
    const home = await serving(t);
    const files = ["Drafts/a.md", "Journal/b.md", "Templates/c.md", "Work/build/d.md", "Work/e.md", "f.excalidraw.md"];
    await home.commit({ "Drafts/kept.md": "Porcelain.\n" });
    const ids = async () => (await home.owner.get("/v1/memory")).memories.map((memory) => memory.id).sort();
    await home.owner.post("/v1/pause");
    for (const file of files) home.write(file, `Porcelain in ${file}\n`);
    await until(async () => (await ids()).length === 6);
    home.write(".gitignore", "Drafts/\nJournal/\nbuild/\n");
    home.write("POLICY.md", "---\nfolders: { journal: no-upload, Work: internal }\nignore: [templates]\n---\n");
    await home.owner.post("/v1/resume");
    await batch(home);
    assert.deepEqual((await ids()).slice(0, -1), ["Drafts/kept.md", "Journal/b.md", "Work/e.md"]);
    assert.equal(dirt(home), "?? .gitignore\n?? Templates/c.md\n?? f.excalidraw.md");
    assert.deepEqual(await problems(home.owner), []);
  });
});
