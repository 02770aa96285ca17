// Backups, and restoring them into a new home. The commands of docs/guide/back-up.md are run as they are written.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { contents, furnish } from "./helpers/contents.js";
import { Api, Home, until } from "./helpers/home.js";
import { run, withPrograms } from "./helpers/program.js";
import { signIn, SignedIn } from "./helpers/sign-in.js";

const page = fs.readFileSync(path.join(import.meta.dirname, "../../docs/guide/back-up.md"), "utf8");
const [backUp, restore, preview] = [...page.matchAll(/```sh\n(.*?)```/gs)].map((block) => block[1]);

/** Starts a server on a restored home, with the owner's token of the home that was backed up. */
function serve(restored, old) {
  restored.owner = new Api(restored, old.owner.token);
  return restored.start();
}

test("a backup of a running server", async (t) => {
  const desk = new Home(t);
  const old = new Home(t);
  old.vault = path.join(desk.folder, "notes");
  fs.writeFileSync(path.join(old.folder, "config.toml"), `vault = "${old.vault}"\ntimezone = "Asia/Shanghai"\n`);
  await old.start();
  const { PATH } = withPrograms(desk, desk.folder);
  const shell = (script, home) => run("bash", ["-ec", script], { cwd: desk.folder, env: { ...home.env, PATH } });
  const tar = (...args) => run("tar", args, { cwd: desk.folder });
  const file = path.join(desk.folder, "memoor-backup.tar.gz");

  const proposer = await furnish(old);
  const browser = await signIn(old);
  old.write("照片/a: b.png", "not text");
  old.write("Diary/monday.md", "---\nprivate: true\n---\nA quiet day.\n");
  fs.utimesSync(path.join(old.vault, "Diary/monday.md"), 1e9, 1e9);
  await old.owner.post("/v1/reindex");
  const before = await contents(old);
  await shell(backUp, old);

  await t.test("is private, has no index, and leaves no copy behind", async () => {
    assert.equal(fs.statSync(file).mode & 0o777, 0o600);
    const { stdout } = await tar("-tzf", file);
    assert.match(stdout, /^vault\/\.git\/HEAD$/m);
    assert.doesNotMatch(stdout, /^index|^state\/(run|device)|-wal$|\.lock$/m);
    assert.ok(!fs.existsSync(path.join(old.folder, "state/run/copy")));
  });

  await t.test("gives a new home the same memories, history, proposals, clients and privacy", async (t) => {
    const fresh = new Home(t);
    await shell(restore, fresh);
    await serve(fresh, old);
    assert.deepEqual(await contents(fresh), before);
    assert.equal(fresh.read("照片/a: b.png"), "not text");
    assert.partialDeepStrictEqual(await fresh.owner.get("/v1/status"), {
      vault: fresh.vault,
      timezone: "Asia/Shanghai",
    });
    await until(async () => (await fresh.owner.found("spare key")).length === 1);
    assert.deepEqual(await new Api(fresh, proposer.token).found("spare key"), []);
    await new SignedIn(fresh, browser.cookie).get("/v1/clients");
    const [device, oldDevice] = [fresh, old].map((home) => fs.readFileSync(`${home.folder}/state/device`, "utf8"));
    assert.notEqual(device, oldDevice);
    const waiting = Object.values(before.transactions).find(({ status }) => status === "pending");
    await fresh.owner.post(`/v1/transactions/${waiting.id}/approve`);
    assert.match((await shell(preview, fresh)).stdout, /These go \(1\):\n.*The clay arrives/);
  });

  await t.test("puts the vault where it is told to, but not over other files", async (t) => {
    const fresh = new Home(t);
    assert.match((await fresh.run(["restore", file, "--vault", desk.folder, "--yes"])).stderr, /holds other files/);
    const vault = path.join(desk.folder, "moved");
    await fresh.ok("restore", file, "--vault", vault);
    assert.equal(JSON.parse(await fresh.ok("status", "--json")).vault, vault);
  });

  await t.test("is refused where it would replace a file, be synced, or be empty", async (t) => {
    const refusal = async (home, target, env) => (await home.run(["backup", target], { env })).stderr;
    const other = path.join(desk.folder, "other.tar.gz");
    assert.match(await refusal(old, file), /exists already/);
    assert.match(await refusal(old, path.join(old.vault, "b.tar.gz")), /outside the vault/);
    assert.match(await refusal(old, path.join(desk.folder, "no/b.tar.gz")), /No such file/);
    assert.match(await refusal(old, other, { MEMOOR_TOKEN: proposer.token }), /`owner` role to make a backup/);
    assert.match(await refusal(old, other, { MEMOOR_URL: old.url }), /works on this machine/);
    assert.match(await refusal(new Home(t), other), /nothing to back up/);
    await old.owner.refused("not_found", "POST", "/local/snapshot");
    assert.ok(!fs.existsSync(other));
  });

  await t.test("a bad archive is refused with its cause, and nothing changes", async (t) => {
    const whole = fs.readFileSync(file);
    const flipped = Buffer.from(whole);
    flipped[whole.length >> 1] ^= 1;
    const unpacked = path.join(desk.folder, "unpacked");
    /** The backup, after `change` has been given a function that makes paths in it. */
    const altered = async (change) => {
      fs.rmSync(unpacked, { recursive: true, force: true });
      fs.mkdirSync(unpacked);
      await tar("-xzf", file, "-C", unpacked);
      const more = change((name) => path.join(unpacked, name));
      await tar("-Pczf", "altered.tar.gz", "-C", unpacked, ".", ...(Array.isArray(more) ? more : []));
      return fs.readFileSync(path.join(desk.folder, "altered.tar.gz"));
    };
    const write = (name, text) => altered((at) => fs.writeFileSync(at(name), text));
    const remove = (name) => altered((at) => fs.rmSync(at(name), { recursive: true }));
    const commit = old.git("rev-parse", "HEAD~1");
    const cases = [
      [whole.subarray(0, -20), /is cut short/],
      [flipped, /is damaged|cut short/],
      [Buffer.from("Some notes."), /not a \.tar\.gz/],
      [gzipSync("Some notes. ".repeat(100)), /could not be unpacked/],
      [await remove("state"), /not a backup of Memoor/],
      [await write("backup.json", '{"format": 2, "version": "9.0"}'), /newer Memoor/],
      [await write("state/format", "99\n"), /newer Memoor/],
      [await write("state/privacy.db", "x".repeat(5000)), /privacy\.db/],
      [await remove(`vault/.git/objects/${commit.slice(0, 2)}/${commit.slice(2)}`), /history .* is damaged/],
      [await altered((at) => fs.symlinkSync(desk.folder, at("state/transactions"))), /is a link/],
      [await altered(() => ["../memoor-backup.tar.gz"]), /could not be unpacked/],
    ];
    const fresh = new Home(t);
    for (const [bytes, cause] of cases) {
      fs.writeFileSync(path.join(desk.folder, "bad.tar.gz"), bytes);
      const { code, stderr } = await fresh.run(["restore", path.join(desk.folder, "bad.tar.gz")]);
      assert.deepEqual([code, cause.test(stderr)], [1, true], `${cause}: ${stderr}`);
      const left = fs.readdirSync(fresh.folder, { recursive: true }).filter((name) => !name.endsWith(".lock"));
      assert.deepEqual(left, ["state", "state/run"]);
    }
  });
});

test("a backup that is made during writes and purges has each record once, and agrees with its history", async (t) => {
  const [old, fresh] = [await Home.serving(t), new Home(t)];
  const saved = [];
  let isWriting = true;
  const keepWriting = async (writer) => {
    for (let number = 0; isWriting; ++number) {
      const id = `note-${writer}-${number}`;
      const { revision } = await old.owner.add(`Batch ${id} was fired.`, { id, on_similar: "keep" });
      if (writer === "purged") {
        await old.owner.post(`/v1/memory/${id}/purge`);
        continue;
      }
      saved.push(id);
      const patch = { privacy: "sensitive", expected_revision: revision };
      if (writer === "private") await old.owner.send("PATCH", `/v1/memory/${id}`, patch);
    }
  };
  const writers = ["open", "private", "purged"].map(keepWriting);
  await until(() => saved.length > 10);
  const savedBefore = [...saved];
  const file = path.join(old.folder, "backup.tar.gz");
  await old.ok("backup", file).finally(() => (isWriting = false));
  await Promise.all(writers);
  assert.ok(saved.length > savedBefore.length);

  await fresh.ok("restore", file);
  for (const folder of [fresh.vault, path.join(fresh.folder, "state/private")]) {
    assert.equal(fresh.git("-C", folder, "status", "--porcelain"), "");
  }
  await serve(fresh, old);
  const { memories } = await contents(fresh);
  for (const id of savedBefore) assert.equal(memories[id]?.content, `Batch ${id} was fired.`);
  const { problems } = await fresh.owner.get("/v1/status");
  assert.deepEqual(
    problems.filter(({ message }) => !message.includes("Git's history holds it")),
    [],
  );
});

test("an archive that was made of a stopped home with tar is restored too", async (t) => {
  const [old, fresh, desk] = [await Home.serving(t), new Home(t), new Home(t)];
  await furnish(old);
  const before = await contents(old);
  await old.stop();
  const file = path.join(desk.folder, "home.tar.gz");
  await run("tar", ["-czf", file, "-C", old.folder, "--exclude", "./index", "--exclude", "./state/run", "."]);
  await fresh.ok("restore", file);
  assert.deepEqual(await contents(await serve(fresh, old)), before);

  // Such an archive lacks a vault that was outside the home, and has only the link to settings that were linked.
  const moved = new Home(t);
  fs.symlinkSync("elsewhere.toml", path.join(old.folder, "config.toml"));
  await run("tar", ["-czf", file, "-C", old.folder, "--exclude", "./state/run", "./state", "./config.toml"]);
  assert.match((await moved.run(["restore", file])).stderr, /holds no vault/);
  await moved.ok("restore", file, "--vault", old.vault, "--yes");
  assert.deepEqual(await contents(await serve(moved, old)), before);
  await moved.stop();

  const released = new Home(t);
  await released.ok("restore", path.join(import.meta.dirname, "../fixtures/home-0.1.0.tar.gz"));
  assert.match(await released.ok("list"), /spare key/);
});
