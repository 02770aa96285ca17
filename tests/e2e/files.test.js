// The vault as its owner leaves it: notes written by hand, edits not yet committed, and Git used beside the server.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { addition, change, id, newText, oldText, page, plant, question } from "./helpers/deadline.js";
import { Home, until } from "./helpers/home.js";

const submit = (api, body) => api.post("/v1/transactions", body);
const refuse = (api, code, body) => api.refused(code, "POST", "/v1/transactions", body);
const problems = async (api) => (await api.get("/v1/status")).problems;

test("an existing repository is laid out on its own branch, with nothing of the user's touched", async (t) => {
  const home = new Home(t);
  home.write("INDEX.md", "My index.\n");
  home.git("init", "--quiet", "--initial-branch", "trunk");
  home.write("kept.md", "Kept text about porcelain.\n");
  home.git("add", "kept.md");
  home.git("commit", "--quiet", "--message", "Mine");
  home.write("staged.txt", "staged");
  home.git("add", "staged.txt");
  await home.start();
  await home.owner.add("A new record.");
  assert.equal(home.read("INDEX.md"), "My index.\n");
  assert.equal(home.git("branch", "--show-current"), "trunk");
  assert.equal(home.git("status", "--porcelain"), "A  staged.txt\n?? INDEX.md");
  assert.deepEqual(await home.owner.found("porcelain"), ["Kept text about porcelain."]);
});

test("bad files are named with their line, block nothing, and are never rewritten", async (t) => {
  const home = await Home.serving(t);
  const files = {
    "gbk.md": Buffer.from([0xb1, 0xb8, 0xb7, 0xdd]),
    "colon.md": "---\ntitle: Plan: phase two\n---\nColon note.\n",
    "bold.md": "---\ntitle: **Draft**\nsee: [[Kiln]] notes\n---\nBold note.\n",
    "rule.md": "---\nA rule that is never closed, above shino.\n",
    "blank.md": "---\ntitle:\n---\nAn empty title.\n",
    "open.md": '---\nid: open\naliases: ["glaze", \n---\nUnclosed list.\n',
    "numbers.md": "---\nid: 007\ntitle: 1.10\ntags: [2031, off]\n---\nNumbers as text.\n",
    "a/twin.md": "---\nid: twin\n---\nFirst twin.\n",
    "a/twin copy.md": "---\nid: twin\n---\nSecond twin.\n",
    "huge.md": "word ".repeat(1_700_000),
    "good.md": "\uFEFF---\r\nTags: kiln\r\n---\r\nThe good note is about celadon.\r\n",
  };
  await home.commit(files);
  await home.owner.post("/v1/reindex");
  assert.deepEqual(await home.owner.found("celadon"), ["The good note is about celadon."]);
  assert.deepEqual(await home.owner.found("twin"), ["First twin."]);
  const numbers = await home.owner.memory("007");
  assert.deepEqual([numbers.title, numbers.tags], ["1.10", ["2031", "off"]]);
  assert.equal((await home.owner.memory("blank.md")).title, "blank");
  assert.equal((await home.owner.found("shino")).length, 1);
  const listed = await problems(home.owner);
  for (const file of ["gbk.md", "bold.md", "open.md", "huge.md", "a/twin copy.md"]) {
    assert.ok(
      listed.some((problem) => problem.path === file && problem.line > 0),
      file,
    );
  }
  await refuse(home.owner, "unreadable_file", change("UPDATE", await home.owner.memory("open"), { content: "New." }));
  await refuse(home.owner, "unreadable_file", addition("More.", { target: "gbk.md" }));
  home.assertClean();

  fs.rmSync(path.join(home.vault, "a/twin.md"));
  await until(async () => (await home.owner.found("twin"))[0] === "Second twin.");
});

test("a flood of lesser faults hides no file that is left out, and a note's own status is none", async (t) => {
  const home = new Home(t);
  await home.ok("init");
  for (let at = 0; at < 210; ++at) home.write(`clips/${at}.md`, "---\nkind: article\n---\nClipped.\n");
  home.write("x.md", "---\nstatus: [draft]\n---\nUnfinished.\n");
  home.write("y.md", "The card is 4111 1111 1111 1111.\n");
  home.write("z.md", Buffer.from([0xb1, 0xb8, 0xb7, 0xdd]));
  home.write("a slip.md", "---\nstatus: archvied\n---\nOld.\n");
  await home.start();
  await until(async () => (await problems(home.owner)).length === 200);
  const listed = (await problems(home.owner)).map(({ path }) => path).filter((path) => !path.startsWith("clips"));
  assert.deepEqual(listed, ["a slip.md", "y.md", "z.md"]);
  const draft = await home.owner.memory("x.md");
  assert.deepEqual([draft.status, draft.note_status], ["current", ["draft"]]);
  const receipt = await submit(home.owner, change("SUPERSEDE", draft, { content: "Finished at last." }));
  assert.match(home.read("x.md"), /^status: \[draft\]$[^]*Finished/m);
  await submit(home.owner, change("ARCHIVE", receipt));
});

test("an old value is not found by its own words once it is superseded, unless history is asked for", async (t) => {
  const home = await Home.serving(t);
  const [old, current] = ["评审定在 3 月 4 日", "评审改到 3 月 18 日"];
  await home.commit({ "评审.md": old });
  await submit(home.owner, change("SUPERSEDE", await home.owner.memory("评审.md"), { content: current }));
  assert.deepEqual(await home.owner.found(old), [current]);
  assert.equal((await home.owner.found(old, { include_history: true }))[0], old);
});

test("a plain note is a record named by its path, through changes and archiving", async (t) => {
  const home = await Home.serving(t);
  const note = "笔记/窑 炉.md";
  await home.commit({ [note]: "窑温是 1280 度。\r\n" });
  await refuse(home.owner, "invalid_request", addition("Below it.", { target: note }));
  const receipt = await submit(home.owner, change("SUPERSEDE", await home.owner.memory(note), { new_value: 1300 }));
  assert.doesNotMatch(home.read(note), /[^\r]\n/);
  assert.deepEqual(await home.owner.found("窑温"), ["窑温是 1300 度。"]);
  await submit(home.owner, change("ARCHIVE", receipt));
  const archived = await home.owner.memory(note);
  assert.deepEqual([archived.status, archived.title], ["archived", "窑 炉"]);
  assert.ok(!fs.existsSync(path.join(home.vault, note)));
  home.assertClean();
});

test("an edit that is not committed makes older revisions stale, and is committed before a change", async (t) => {
  const home = await Home.serving(t);
  const transaction = await plant(home);
  const edited = page.replace("2026-10-15", "2026-10-16");
  home.write("domains/projects.md", edited);
  const { current } = await refuse(home.owner, "revision_conflict", transaction);
  assert.match(current.content, /2026-10-16/);
  assert.equal(home.read("domains/projects.md"), edited);
  await submit(home.owner, { ...transaction, expected_revision: current.revision });
  assert.equal(home.git("show", "HEAD~:domains/projects.md"), edited.trimEnd());
  assert.deepEqual(await home.owner.found(question), [newText]);
  home.assertClean();
});

test("what the user keeps out of Git is not committed for them", async (t) => {
  const home = await Home.serving(t);
  const transaction = await plant(home);
  await home.commit({ ".gitignore": "drafts/\n", "POLICY.md": "---\nfolders: { drafts: internal }\n---\n" });
  const head = home.git("rev-parse", "HEAD");
  home.write("drafts/idea.md", "An idea about slip.\n");
  const idea = await until(async () => (await home.owner.recall("slip")).memories[0]);
  await refuse(home.owner, "forbidden", change("UPDATE", idea, { content: "Another idea." }));
  for (const extra of ["\n---\nid: x\nprivacy: no-upload\n---\nA diagnosis.\n", "\nCard 4111 1111 1111 1111\n"]) {
    home.write("domains/projects.md", page + extra);
    await refuse(home.owner, "forbidden", transaction);
  }
  assert.equal(home.git("rev-parse", "HEAD"), head);
});

test("what is removed by the API, by hand or by Git does not come back", async (t) => {
  const home = await Home.serving(t);
  const removals = [
    (receipt) => home.owner.call("DELETE", `/v1/memory/${receipt.id}`),
    () => home.git("revert", "--no-edit", "HEAD"),
    () => home.git("reset", "--hard", "HEAD~"),
    (receipt) => fs.rmSync(path.join(home.vault, receipt.path)),
  ];
  for (const remove of removals) {
    const receipt = await home.owner.add("the spare kiln is called Heron");
    assert.equal(receipt.outcome, "added");
    assert.equal((await home.owner.found("Heron")).length, 1);
    await remove(receipt);
    assert.deepEqual(await home.owner.found("Heron"), []);
  }
  await home.stop();
  fs.rmSync(path.join(home.folder, "index"), { recursive: true });
  await home.start();
  assert.deepEqual(await home.owner.found("Heron"), []);
});

test("edits made while the server runs or is off are found, in new and renamed folders too", async (t) => {
  const home = await Home.serving(t);
  home.write("a/b/new.md", "Raku firing is outdoors.\n");
  await until(async () => (await home.owner.found("raku")).length === 1);
  fs.renameSync(path.join(home.vault, "a"), path.join(home.vault, "c"));
  await until(async () => (await home.owner.recall("raku")).memories[0]?.id === "c/b/new.md");
  home.write("c/b/new.md", "Raku firing is indoors.\n");
  assert.deepEqual(await home.owner.found("raku"), ["Raku firing is indoors."]);
  await home.stop();
  home.write("c/b/new.md", "Saggar firing is indoors.\n");
  await home.start();
  assert.deepEqual([await home.owner.found("raku"), (await home.owner.found("saggar")).length], [[], 1]);
  assert.equal((await home.owner.get("/v1/status")).records, 1);
});

test("a short Git lock is waited out; a lasting one, or a merge, is named and left alone", async (t) => {
  const home = await Home.serving(t);
  const transaction = await plant(home);
  const lock = path.join(home.vault, ".git/index.lock");
  // A write makes this marker just before it first tries the lock.
  const marker = path.join(home.vault, ".git/memoor/unsettled");
  await until(() => !fs.existsSync(marker));
  fs.writeFileSync(lock, "", { flag: "wx" });
  const before = home.git("rev-parse", "HEAD");
  const written = home.owner.add("Written after the wait.");
  await until(() => fs.existsSync(marker));
  assert.equal(home.git("rev-parse", "HEAD"), before);
  fs.rmSync(lock);
  await written;

  const head = home.git("rev-parse", "HEAD");
  fs.writeFileSync(lock, "", { flag: "wx" });
  assert.match((await refuse(home.owner, "unavailable", transaction)).message, /index\.lock/);
  assert.deepEqual(
    (await problems(home.owner)).map((problem) => problem.path),
    [".git/index.lock"],
  );
  await home.restart();
  fs.rmSync(lock);

  fs.writeFileSync(path.join(home.vault, ".git/MERGE_HEAD"), head + "\n");
  assert.match((await refuse(home.owner, "unavailable", transaction)).message, /merge/);
  fs.rmSync(path.join(home.vault, ".git/MERGE_HEAD"));
  assert.equal(home.git("rev-parse", "HEAD"), head);
  assert.equal((await home.owner.memory(id)).content, oldText);
  await submit(home.owner, transaction);
  home.assertClean();
});

test("a vault that cannot be written gives an error, and no half of a write", async (t) => {
  const home = await Home.serving(t);
  const transaction = await plant(home);
  const head = home.git("rev-parse", "HEAD");
  // Git's index comes last, so by then the branch has moved and the files are written.
  const index = path.join(home.vault, ".git/index");
  const saved = fs.readFileSync(index);
  fs.writeFileSync(index, "not an index");
  await refuse(home.owner, "storage_failed", transaction);
  fs.writeFileSync(index, saved);
  assert.equal(home.git("rev-parse", "HEAD"), head);
  assert.deepEqual(await home.owner.found(question, { include_history: true }), [oldText]);
  home.assertClean();
  assert.equal((await submit(home.owner, transaction)).status, "applied");
});

test("line ends are stored as Git is set to store them", async (t) => {
  const home = await Home.serving(t);
  await home.commit({ ".gitattributes": "*.md text eol=crlf\n", "domains/projects.md": page.replaceAll("\n", "\r\n") });
  await submit(home.owner, change("UPDATE", await home.owner.memory(id), { new_value: "2026-10-22" }));
  assert.ok(home.read("domains/projects.md").includes(`${newText}\r\n`));
  assert.ok(!home.git("cat-file", "blob", "HEAD:domains/projects.md").includes("\r"));
  assert.equal((await home.owner.memory(id)).revision, home.git("rev-parse", "HEAD"));
  home.assertClean();
});

test("a file committed with CRLF keeps it where Git chooses the line ends", async (t) => {
  const home = await Home.serving(t);
  await home.commit({ "domains/projects.md": page.replaceAll("\n", "\r\n") });
  await home.commit({ ".gitattributes": "* text=auto\n" });
  await submit(home.owner, change("UPDATE", await home.owner.memory(id), { new_value: "2026-10-22" }));
  assert.ok(home.git("cat-file", "blob", "HEAD:domains/projects.md").includes(`${newText}\r\n`));
  home.assertClean();
});

test("a path with a Git filter is refused until the filter is taken off", async (t) => {
  const home = await Home.serving(t);
  await home.commit({ ".gitattributes": "domains/** filter=git-crypt\n" });
  await home.restart();
  const head = home.git("rev-parse", "HEAD");
  const transaction = addition("The safe is behind the map.");
  assert.match((await refuse(home.owner, "storage_failed", transaction)).message, /filter `git-crypt`/);
  assert.equal(home.git("rev-parse", "HEAD"), head);

  await home.commit({ ".gitattributes": "*.png binary\n" });
  assert.equal((await submit(home.owner, transaction)).status, "applied");
  home.assertClean();
});

test("the prose of a domain's page is still found once the page holds records", async (t) => {
  const home = await Home.serving(t);
  const prose = "# People\n\nMarisol is allergic to peanuts.\n";
  await home.commit({ "domains/people.md": prose });
  const receipt = await submit(
    home.owner,
    ["Ben drives.", "Ana cycles."].map((text) => addition(text, { target: "domains/people.md", domain: "people" })),
  );
  assert.ok(home.read("domains/people.md").startsWith(prose));
  assert.deepEqual(await home.owner.found("peanuts"), [prose.trim()]);
  await home.owner.post(`/v1/transactions/${receipt.transaction_id}/undo`);
  assert.deepEqual(
    (await home.owner.recall("peanuts")).memories.map((memory) => memory.id),
    ["domains/people.md"],
  );
  await refuse(
    home.owner,
    "invalid_request",
    ["z.md", "z.md/b.md"].map((target) => addition(`On ${target}`, { target })),
  );
});
