// `memoor edit`, `pin` and `unpin`, and ids that are given by their start.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { binary, Home } from "./helpers/home.js";

/** Runs a command that must fail, and gives what it said. */
async function refusal(home, args, env) {
  const { code, stderr } = await home.run(args, { env });
  assert.equal(code, 1, stderr);
  return stderr;
}

test("edit", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const temporary = path.join(home.folder, "tmp");
  const editor = path.join(home.folder, "my editor");
  /** The editor is a shell script whose first argument is `--wait`. */
  const edit = (id, script, { args = [], env } = {}) => {
    fs.rmSync(temporary, { recursive: true, force: true });
    fs.mkdirSync(temporary);
    fs.writeFileSync(editor, `#!/bin/sh\n[ "$1" = --wait ] || exit 9\nfile=$2\n${script}\n`, { mode: 0o755 });
    return home.run(["edit", id, ...args], {
      env: { VISUAL: `'${editor}' --wait`, EDITOR: "false", TMPDIR: temporary, ...env },
    });
  };
  const keptText = ({ code, stderr }) => {
    assert.equal(code, 1, stderr);
    return fs.readFileSync(/Your text is kept in (\S+)\. /.exec(stderr)[1], "utf8");
  };
  const textOf = async (id) => (await owner.memory(id)).content;

  await t.test("saves the text, from a private file that is then gone", async () => {
    const { id } = await owner.add("窑温是 1200 度。", { tags: ["kiln"] });
    const result = await edit(id, `ls -ld "$file" "\${file%/*}" >&2; cat "$file" >&2; echo '2*3 = 6' >> "$file"`);
    assert.equal(result.code, 0, result.stderr);
    assert.match(result.stderr, /^drwx------.*\n-rw-------.*\n窑温是 1200 度。\n/);
    assert.partialDeepStrictEqual(await owner.memory(id), { content: "窑温是 1200 度。\n2*3 = 6", tags: ["kiln"] });
    assert.deepEqual(fs.readdirSync(temporary), []);
  });

  await t.test("does nothing if nothing changed, or if the editor fails", async () => {
    const { id, revision } = await owner.add("The glaze needs stirring.");
    assert.match((await edit(id, `echo >> "$file"`)).stderr, /Nothing was changed/);
    assert.match((await edit(id, "exit 1")).stderr, /The editor .* failed/);
    assert.match((await edit(id, `: > "$file"`)).stderr, /blank/);
    assert.deepEqual(fs.readdirSync(temporary), []);
    assert.equal(keptText(await edit(id, `echo Half done > "$file"; exit 1`)), "Half done\n");
    assert.match(await refusal(home, ["edit", id], { VISUAL: "", EDITOR: "" }), /No editor is set/);
    assert.equal((await owner.memory(id)).revision, revision);
  });

  await t.test("keeps the text if the save is refused, and says how to save it", async () => {
    const { id } = await owner.add("The clay comes on Mondays.");
    await home.ok("pause");
    const input = keptText(await edit(id, `echo The clay comes on Fridays. > "$file"`));
    await home.ok("resume");
    assert.equal((await home.run(["change", id, "--correct", "-"], { input })).code, 0);
    assert.equal(await textOf(id), "The clay comes on Fridays.");
  });

  await t.test("overwrites no text that was saved meanwhile, and is not stopped by another field", async () => {
    const { id } = await owner.add("The fair is in May.");
    const clash = await edit(id, `'${binary}' change ${id} --correct The fair is in June. && echo Mine > "$file"`);
    assert.equal(keptText(clash), "Mine\n");
    assert.match(clash.stderr, /changed while you edited it.*current: .*June/s);
    assert.equal(await textOf(id), "The fair is in June.");

    assert.equal((await edit(id, `'${binary}' pin ${id} && echo The fair is in July. > "$file"`)).code, 0);
    assert.partialDeepStrictEqual(await owner.memory(id), { content: "The fair is in July.", pinned: true });
  });

  await t.test("works against --url, with that client's rights", async () => {
    const { id } = await owner.add("The shelf holds 12 bowls.");
    const { token } = await home.client("remote", "propose");
    const env = { MEMOOR_TOKEN: token, MEMOOR_HOME: path.join(home.folder, "elsewhere") };
    const args = ["--url", home.url, "--json"];
    const { stdout } = await edit(id.slice(2, 8), `echo noise; echo The shelf holds 14 bowls. > "$file"`, {
      args,
      env,
    });
    await home.ok("approve", JSON.parse(stdout).transaction_id.slice(0, -4));
    assert.equal(await textOf(id), "The shelf holds 14 bowls.");
  });

  await t.test("sets and removes fields, and pins", async () => {
    const { id } = await owner.add("The visa is valid.");
    const options = ["--title", "Visa", "--scope", "project:trip", "--tags", "a,b", "--importance", "0.9"];
    await home.ok("edit", id, ...options, "--expire-at", "2099-01-01");
    await home.ok("pin", id);
    const fields = { title: "Visa", scope: "project:trip", tags: ["a", "b"], importance: 0.9, pinned: true };
    assert.partialDeepStrictEqual(await owner.memory(id), { ...fields, expire_at: "2099-01-01" });
    await home.ok("edit", id, "--title", "", "--tags", "", "--expire-at", "");
    await home.ok("unpin", id);
    const { title, tags, expire_at, pinned } = await owner.memory(id);
    assert.ok(!title && !tags?.length && !expire_at && !pinned);
    assert.match(await refusal(home, ["edit", id, "--importance", "high"]), /importance/);
  });
});

test("the start of an id", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const add = (id, fields) => owner.add(`All about ${id}.`, { id, on_similar: "keep", ...fields });
  const shown = async (typed) => JSON.parse(await home.ok("show", typed, "--json")).id;

  await t.test("names a memory in every command", async () => {
    const id = "m-7k2p9x4qhw3d";
    await add(id);
    for (const typed of ["7k2p", "m-7k2p", "7k2p9", "7k2p9x4qhw3d"]) assert.equal(await shown(typed), id);
    await home.ok("change", "7k2p", "Something newer.");
    await (await home.client("chat", "read")).memory(id);
    const commands = ["history", "reads", "client withhold chat", "audit --target", "pin", "unpin", "profile add"];
    for (const command of [...commands, "profile reset", "private", "forget"]) {
      assert.ok((await home.ok(...command.split(" "), "7k2p")).includes(id), command);
    }
    assert.equal((await owner.memory(id)).status, "archived");
  });

  await t.test("names a transaction, and the sides of a conflict", async () => {
    const { id, transaction_id } = await owner.add("A passing thought.");
    assert.match(await home.ok("review", transaction_id.slice(3, 9)), /A passing thought/);
    await home.ok("undo", transaction_id.slice(0, 9));
    await owner.refused("not_found", "GET", `/v1/memory/${id}`);
    await owner.post("/v1/memory", { content: "Under a key." }, { "idempotency-key": "a1b234567890" });
    assert.match(await home.ok("review", "a1b2"), /Under a key/);
    const proposed = await (await home.client("proposer", "propose")).add("A guess.");
    await home.ok("reject", proposed.transaction_id.slice(3, 9));
    assert.equal((await owner.get(`/v1/transactions/${proposed.transaction_id}`)).status, "rejected");

    await owner.add("The limit is 20 a day.", { id: "older-limit" });
    await owner.add("The limit is 200 a day.", { id: "newer-limit", on_similar: "keep" });
    await home.ok("resolve", "newer", "older", "--keep", "newe");
    assert.equal((await owner.memory("older-limit")).superseded_by, "newer-limit");
  });

  await t.test("loses to an exact id, and is refused if it is unclear", async () => {
    for (const id of ["kiln", "kiln-door", "kiln-dome", "shelf-12"]) await add(id);
    assert.deepEqual([await shown("kiln"), await shown("kiln-doo")], ["kiln", "kiln-door"]);
    assert.match(await refusal(home, ["forget", "kiln-do"]), /fits several ids: kiln-dome, kiln-door\./);
    assert.match(await refusal(home, ["forget", "she"]), /too short/);
    assert.match(await refusal(home, ["forget", "shelf-1"]), /no record/);

    await home.ok("undo", (await add("shelf")).transaction_id);
    assert.match(await refusal(home, ["forget", "shelf"]), /no record/);
    assert.equal((await owner.memory("shelf-12")).status, "current");
    await owner.refused("not_found", "DELETE", "/v1/memory/kiln-doo");
  });

  await t.test("fits only what the caller may see", async () => {
    await add("diary-open");
    const { transaction_id } = await add("diary-secret", { privacy: "sensitive" });
    const reader = await home.client("reader", "read");
    assert.deepEqual(await reader.get("/v1/ids/memory/diary"), { id: "diary-open" });
    await reader.refused("not_found", "GET", "/v1/ids/memory/diary-s");
    await reader.refused("not_found", "GET", `/v1/ids/transaction/${transaction_id.slice(0, 9)}`);
  });

  await t.test("is not enough for a purge that does not ask", async () => {
    await add("mistake-of-mine");
    assert.match(await home.ok("purge", "mistake", "--dry-run"), /All about mistake-of-mine/);
    assert.match(await refusal(home, ["purge", "mistake", "--yes"]), /needs the whole id.*mistake-of-mine/);
    assert.equal(await shown("mistake"), "mistake-of-mine");
  });
});
