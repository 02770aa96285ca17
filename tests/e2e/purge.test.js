// Deleting for good.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Home, pace, until } from "./helpers/home.js";
import { withPrograms } from "./helpers/program.js";
import { traces } from "./helpers/traces.js";
import { Chat, gateway } from "./helpers/upstream.js";

const purge = (home, id, fields) => home.owner.post(`/v1/memory/${encodeURIComponent(id)}/purge`, fields);
const block = (id, text, more = "") => `---\nid: ${id}\n${more}---\n\n${text}\n`;

const change = async (api, operation, id, content, fields) =>
  api.post("/v1/transactions", {
    operation,
    domain: "notes",
    record_id: id,
    expected_revision: (await api.memory(id)).revision,
    content,
    source: "meeting",
    reason: "It changed",
    ...fields,
  });

test("after a purge, no version, name or proposal of the record is anywhere under the home", async (t) => {
  const { home, upstream, owner } = await gateway(t, { model: true });
  const proposer = await home.client("phone", "propose");
  const kept = await owner.add("Clay deliveries arrive on Mondays.");
  const id = "zorblat-clinic";
  const memories = [
    { id, content: "Zorblat visits the clinic on Fridays. 佐布拉去诊所。" },
    { content: "Sieve is 80 mesh." },
  ];
  const batch = await owner.post("/v1/memory/batch", { memories });
  await change(owner, "UPDATE", id, "Zorblat visits the clinic on Sundays.", { reason: "Zorblat said so" });
  await change(owner, "SUPERSEDE", id, "Zorblat left the clinic.", { id: "zorblat-left" });
  const dependent = await owner.add("Book a taxi. See [[zorblat-clinic|the visits]].", { depends_on: [id, kept.id] });
  const rejected = await change(proposer, "UPDATE", id, "Zorblat owns the clinic.");
  await owner.post(`/v1/transactions/${rejected.transaction_id}/reject`, { reason: "Zorblat does not" });
  await change(proposer, "SUPERSEDE", id, "Zorblat is back at the clinic.");
  const mixed = await proposer.post("/v1/transactions", {
    transactions: [
      { operation: "ARCHIVE", record_id: id, expected_revision: (await owner.memory(id)).revision },
      { operation: "ADD", content: "The glaze is celadon." },
    ].map((one) => ({ ...one, domain: "notes", source: "chat", reason: "asked" })),
  });
  await proposer.refused("revision_required", "PATCH", `/v1/memory/${id}`, { content: "Another." });
  await owner.fresh();
  const { body } = await new Chat(owner, upstream).say("Who left the clinic?");
  assert.match(JSON.stringify(body), /Zorblat left/);
  await until(() => !fs.existsSync(path.join(home.vault, ".git/index.lock")));
  home.git("tag", "--annotate", "v1", "--message", "With zorblat-clinic");
  home.git("branch", "backup", "HEAD~2");
  home.git("gc", "--quiet");
  home.write(".trash/old.md", block(id, "Zorblat in the bin."));

  const words = ["zorblat", "佐布拉", "佐布"];
  const refused = await home.run(["purge", id]);
  assert.match(refused.stdout, /Fridays[^]*Sundays[^]*left the clinic/);
  assert.match(refused.stderr, /Nothing was purged[^]*--yes/);
  assert.equal((await owner.memory(id)).content, "Zorblat left the clinic.");
  assert.ok(traces(home.folder, words).includes("vault/.git/objects"));

  assert.match(await home.ok("purge", id, "--yes"), /Purged.*2 proposals[^]*--replace-remote[^]*Backups/);
  assert.deepEqual(traces(home.folder, words), []);
  home.assertClean();
  assert.deepEqual(
    home.git("for-each-ref", "--format=%(refname:short)", "refs/tags", "refs/heads/backup"),
    "backup\nv1",
  );
  await owner.refused("not_found", "GET", `/v1/memory/${id}/history`);
  await owner.refused("not_found", "POST", `/v1/memory/${id}/purge`);
  assert.doesNotMatch((await owner.found("Zorblat clinic", { min_score: 0, include_history: true })).join(), /Zorblat/);

  const after = await owner.memory(dependent.id);
  assert.deepEqual([after.content, after.depends_on], ["Book a taxi. See [purged].", [kept.id]]);
  await owner.post(`/v1/transactions/${mixed.transaction_id}/approve`);
  assert.equal((await owner.found("celadon glaze"))[0], "The glaze is celadon.");
  await owner.post(`/v1/transactions/${batch.transaction_id}/undo`);
  await owner.refused("not_found", "GET", `/v1/memory/${batch.results[1].id}`);
  assert.ok((await owner.get("/v1/audit?limit=100")).entries.some(({ operation }) => operation === "PURGE"));

  await owner.add("Zorblat left the clinic.", { id });
  await home.restart(["--gateway"]);
  assert.equal((await owner.get(`/v1/memory/${id}/history`)).versions.length, 1);
  home.assertClean();
});

test("a purge takes only its own record from what the user keeps by hand", async (t) => {
  const home = await Home.serving(t, { env: { MEMOOR_SYNC_COMMIT_EDITS: "false" } });
  const { owner } = home;
  const [first, last] = [block("first", "Kilns are hot."), block("last", "Clay is wet.")];
  const page = (...blocks) => `# Studio\n\n${blocks.join("\n")}`.replaceAll("\n", "\r\n");
  const secret = block("quux", "Quuxly owes the studio money.");

  await t.test("a shared page keeps its other bytes, uncommitted edits and staged work", async () => {
    await home.commit({ "studio.md": page(first, secret, last) });
    home.write("studio.md", page(first, secret, last, block("staged", "Staged.")));
    home.git("add", "studio.md");
    home.write("studio.md", page(first, secret, last, block("typed", "Typed.")));
    await purge(home, "quux");
    assert.equal(home.read("studio.md"), page(first, last, block("typed", "Typed.")));
    assert.equal(home.git("show", ":studio.md"), page(first, last, block("staged", "Staged.")).trimEnd());
    assert.equal(home.git("show", "HEAD:studio.md"), page(first, last).trimEnd());
    assert.deepEqual(traces(home.folder, ["quux"]), []);
  });

  await t.test("a plain note goes under its earlier name too", async () => {
    await home.commit({ "日记/Wibble draft.md": "Wibble, a first draft.\n" });
    await home.commit({ "日记/Wibble draft.md": "Wibble is moving abroad.\n" });
    home.git("mv", "日记/Wibble draft.md", "Wibble.md");
    home.git("commit", "--quiet", "--message", "Rename to Wibble.md");
    assert.deepEqual((await purge(home, "Wibble.md")).ids, ["Wibble.md", "日记/Wibble draft.md"]);
    assert.deepEqual(traces(home.folder, ["wibble"]), []);
  });

  await t.test("a page named after the record is renamed if others live on it", async () => {
    const named = await owner.add("Frobnic has a twin.");
    const guest = await owner.add("Wedge the clay first.", { target: named.path });
    await purge(home, named.id);
    assert.match((await owner.memory(guest.id)).path, /\/page-\w+\.md$/);
    assert.deepEqual(traces(home.folder, ["frobnic", named.id]), []);
    await owner.post(`/v1/transactions/${guest.transaction_id}/undo`);
  });

  await t.test("other records keep the text, unless quotes are to go too", async () => {
    const text = "Grault takes insulin daily.";
    const open = await owner.add(text);
    const hidden = await owner.add(text, { privacy: "no-upload", scope: "project:trip" });
    const quoting = await owner.add(`Pack a cool bag. ${text}`, { on_similar: "keep" });
    assert.deepEqual((await purge(home, open.id)).also_in, [hidden.id, quoting.id].sort());
    assert.equal((await owner.memory(hidden.id)).content, text);
    assert.equal((await owner.memory(quoting.id)).content, `Pack a cool bag. ${text}`);
    await purge(home, hidden.id, { quotes: true });
    assert.equal((await owner.memory(quoting.id)).content, "Pack a cool bag. [purged]");
    assert.deepEqual(traces(home.folder, [text, hidden.id]), []);
  });

  await t.test("a private record goes without a change to the vault", async () => {
    const { id, transaction_id } = await owner.add("Xyzzy is allergic to nuts.", { privacy: "sensitive" });
    await owner.post(`/v1/transactions/${transaction_id}/undo`);
    const head = home.git("rev-parse", "HEAD");
    const { revision, remains } = await purge(home, id);
    assert.deepEqual([revision, remains.length], [head, 1]);
    assert.deepEqual(traces(home.folder, ["xyzzy", id]), []);
  });

  await t.test("a private note is forgotten by the privacy ledger too", async () => {
    await home.commit({ "Waldo.md": "---\nprivacy: no-upload\n---\nWaldo hides in the attic.\n" });
    await purge(home, "Waldo.md");
    assert.deepEqual(traces(home.folder, ["waldo"]), []);
  });

  await t.test("stashed work stops it before anything changes", async () => {
    const { id } = await owner.add("Plugh stays for now.");
    await until(() => !fs.existsSync(path.join(home.vault, ".git/index.lock")));
    home.git("stash");
    assert.match((await owner.refused("unavailable", "POST", `/v1/memory/${id}/purge`)).hint, /git stash pop/);
    assert.equal((await owner.memory(id)).content, "Plugh stays for now.");
  });
});

test("a stray reference or another program's lock stops a purge before anything changes", async (t) => {
  const home = await Home.serving(t);
  const { id } = await home.owner.add("Garply has a second phone.");
  const head = home.git("rev-parse", "HEAD");
  const strays = {
    "refs/heads/main (conflicted copy 2026-12-29)": `${head}\n`,
    "refs/heads/desktop.ini": "[.ShellClassInfo]\n",
    "refs/heads/empty": "",
    "refs/tags/lost": `${"1".repeat(40)}\n`,
    "refs/snapshots/tree": `${home.git("rev-parse", "HEAD^{tree}")}\n`,
    "refs/remotes/origin/main.lock": `${head}\n`,
  };
  for (const [name, text] of Object.entries(strays)) {
    home.write(`.git/${name}`, text);
    const { message } = await home.owner.refused("unavailable", "POST", `/v1/memory/${id}/purge`);
    assert.ok(message.includes(name), message);
    assert.equal(home.read(`.git/${name}`), text);
    assert.equal(home.git("rev-parse", "HEAD"), head);
    assert.equal((await home.owner.memory(id)).content, "Garply has a second phone.");
    assert.deepEqual((await home.owner.get("/v1/status")).problems, []);
    fs.rmSync(path.join(home.vault, ".git", name));
  }

  // Git itself passes over these.
  home.write(".git/refs/.DS_Store", "junk");
  home.write(".git/refs/remotes/origin/HEAD", "ref: refs/remotes/origin/gone\n");
  home.write(".git/logs/refs/heads/main (conflicted copy)", "garply");
  home.git("commit-graph", "write", "--reachable");
  await purge(home, id);
  assert.deepEqual(traces(home.folder, ["garply", id]), []);
  for (const name of [".DS_Store", "remotes/origin/HEAD"]) fs.rmSync(path.join(home.vault, ".git/refs", name));
  home.assertClean();
});

/** A server whose Git first runs `script` in the vault, whenever it is asked for `command`. */
async function withGitHook(t, command, script) {
  const home = new Home(t);
  const git = `case "$*" in *"${home.vault} "*" ${command} "*) (cd "${home.vault}" && { ${script}; }) || exit 1 ;; esac
PATH=\${PATH#*:}
exec git "$@"`;
  home.env = withPrograms(home, path.join(home.folder, "bin"), { git });
  return home.start();
}

test("the lock of a fetch that starts during a purge stays, also after a crash", async (t) => {
  const lock = ".git/refs/remotes/origin/main.lock";
  const home = await withGitHook(t, "repack", `mkdir -p ${path.dirname(lock)} && : > ${lock}`);
  await purge(home, (await home.owner.add("Garply has a second phone.")).id);
  assert.equal(home.read(lock), "");

  await home.stop();
  home.write(".git/index.lock", `memoor ${home.git("rev-parse", "HEAD")}\n`);
  home.write(".git/refs/heads/main.lock", "");
  await home.start();
  await home.owner.add("Sieve is 80 mesh.");
  assert.equal(home.read(lock), "");
});

test("saves by hand while a purge runs are all kept", async (t) => {
  const home = await Home.serving(t, { env: { MEMOOR_SYNC_COMMIT_EDITS: "false" } });
  await home.commit({
    "studio.md": [block("first", "Kilns are hot."), block("quux", "Quuxly owes money.")].join("\n"),
  });
  const saved = [];
  let isOver = false;
  const purged = purge(home, "quux").finally(() => (isOver = true));
  while (!isOver) {
    saved.push(`typed-${saved.length}`);
    fs.appendFileSync(path.join(home.vault, "studio.md"), `\n${block(saved.at(-1), "Typed.")}`);
    await pace(10);
  }
  await purged;
  // A save that crosses the very replacement is kept beside the page.
  const pages = fs.readdirSync(home.vault).filter((name) => name.startsWith("studio"));
  const text = pages.map((name) => home.read(name)).join();
  assert.deepEqual(
    saved.filter((id) => !text.includes(`id: ${id}\n`)),
    [],
  );
  assert.doesNotMatch(home.read("studio.md"), /quux/i);
});

test("a purge that is cut short shows in the status, and is finished at the next start", async (t) => {
  const home = await withGitHook(t, "prune", "[ ! -e ../broken ] || { echo 'no way' >&2; false; }");
  const { id } = await home.owner.add("Garply has a second phone.");
  await home.owner.add("Sieve is 80 mesh.");
  home.write("../broken", "");
  await home.owner.refused("storage_failed", "POST", `/v1/memory/${id}/purge`);
  await home.stop("SIGKILL");
  await home.start();
  assert.match(await home.ok("status"), /A purge has not finished.*no way/);
  assert.deepEqual((await (await home.client("agent", "write")).get("/v1/status")).problems, []);
  await home.stop();
  fs.rmSync(path.join(home.folder, "broken"));
  await home.start();
  await until(() => !fs.existsSync(path.join(home.folder, "state/purging.json")));
  assert.deepEqual(traces(home.folder, ["garply", id]), []);
  assert.deepEqual(await home.owner.found("sieve"), ["Sieve is 80 mesh."]);
  assert.deepEqual((await home.owner.get("/v1/status")).problems, []);
  home.assertClean();
});
