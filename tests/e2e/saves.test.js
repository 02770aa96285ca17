// A save by hand at any moment of a write to the same page.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";

import { addition, change } from "./helpers/deadline.js";
import { bareRemote, contents, converge, device, sync } from "./helpers/devices.js";
import { Faults, needsFaults } from "./helpers/faults.js";
import { Home, isPortable, long, pace, until } from "./helpers/home.js";

const add = (home, page, text, id) => home.owner.add(text, { target: page, on_similar: "keep", id });
const copies = (home) => fs.readdirSync(path.join(home.vault, "domains")).filter((name) => /conflicted/.test(name));
const isAtRest = (home) =>
  !fs.readdirSync(path.join(home.vault, ".git/memoor")).some((name) => /^(swap|unsettled)/.test(name));

function renameOver(file, text) {
  fs.writeFileSync(`${file}~`, text);
  fs.renameSync(`${file}~`, file);
}

/** Each saves `line` in a page that it had read as `text`. */
const editors = {
  appends: (file, text, line) => fs.appendFileSync(file, `\n${line}\n`),
  "writes in place": (file, text, line) => fs.writeFileSync(file, `${line}\n\n${text}`),
  renames: (file, text, line) => renameOver(file, `${line}\n\n${text}`),
};

async function watched(t, env) {
  const home = new Home(t, { env });
  const faults = new Faults(t, home);
  home.defer(() => fs.existsSync(faults.control) && faults.disarm());
  await home.start();
  /** Starts `write`, and calls `act` while it stands before the first step that names `filter`. */
  const during = async (write, filter, act) => {
    await until(() => isAtRest(home));
    faults.arm("pause", 1, filter);
    const written = write();
    written.catch(() => {});
    await faults.paused();
    await act();
    faults.disarm();
    return written;
  };
  return { home, faults, during };
}

for (const [disk, env] of Object.entries({ "with an exchange": {}, "without one": { FAULTS_PLAIN_RENAME: "1" } })) {
  describe(`on a file system ${disk}`, needsFaults, () => {
    test("the save and the write are both kept, at whichever step the save comes", async (t) => {
      const { home, during } = await watched(t, env);
      let serial = 0;
      for (const [editor, save] of Object.entries(editors)) {
        // Before the branch moves, just before the file is replaced, and after that but before the answer.
        for (const moment of ["refs/heads/main", "page", "memoor/index"]) {
          const page = `domains/page-${++serial}.md`;
          await add(home, page, `First ${serial}.`);
          const text = home.read(page);
          const { id, outcome } = await during(
            () => add(home, page, `Second ${serial}.`),
            moment === "page" ? page : moment,
            () => save(path.join(home.vault, page), text, "By hand."),
          );
          const where = `${editor}, at ${moment}`;
          assert.equal(outcome, "added", where);
          for (const line of [`First ${serial}.`, `Second ${serial}.`, "By hand."]) {
            assert.equal(
              home
                .read(page)
                .split("\n")
                .filter((one) => one === line).length,
              1,
              `${line} ${where}`,
            );
          }
          assert.match((await home.owner.memory(id)).content, /^Second/, where);
          assert.match(home.git("show", `HEAD:${page}`), /Second/, where);
        }
      }
      await until(() => isAtRest(home));
      assert.deepEqual(copies(home), []);
      assert.equal(home.git("diff", "--cached"), "");
      assert.equal(home.git("log", "--grep=Memoor-Transaction", "--format=%h").split("\n").length, 2 * serial);
    });

    test("a page that is created or deleted meanwhile stays so", async (t) => {
      const { home, during } = await watched(t, env);
      const page = "domains/fresh.md";
      await during(
        () => add(home, page, "Written.", "written"),
        page,
        () => home.write(page, "# By hand\n"),
      );
      assert.match(home.read(page), /^# By hand\n[^]*Written\./);

      await during(
        () => add(home, page, "Later."),
        page,
        () => fs.rmSync(path.join(home.vault, page)),
      );
      assert.doesNotMatch(home.read(page), /By hand|Written/);
      assert.match(home.read(page), /Later\./);
    });

    test("a save stops the removal of its file, and the rest of that write goes back", async (t) => {
      const { home, during } = await watched(t, env);
      const record = await home.owner.add("The kiln is cold.");
      const head = home.git("rev-parse", "HEAD");
      const reply = await during(
        () => home.owner.send("POST", "/v1/transactions", change("ARCHIVE", record)),
        record.path,
        () => home.write(record.path, home.read(record.path).replace("is cold.", "is hot.")),
      );
      assert.equal(reply.body.error.code, "revision_conflict");
      assert.equal(reply.body.error.current.content, "The kiln is hot.");
      await until(() => isAtRest(home));
      assert.equal(home.git("rev-parse", "HEAD"), head);
      assert.equal(home.git("status", "--porcelain"), ` M ${record.path}`);
    });

    test("a save that a crash finds out of its place is kept", async (t) => {
      const { home, faults } = await watched(t, env);
      const page = "domains/page.md";
      await add(home, page, "First.");
      await until(() => isAtRest(home));
      faults.arm("pause", 1, page);
      const written = assert.rejects(add(home, page, "Second."));
      await faults.paused();
      fs.appendFileSync(path.join(home.vault, page), "\nBy hand.\n");
      faults.arm("kill", 1, page);
      await written;
      await home.stop("SIGKILL");
      faults.disarm();
      await home.start();
      const texts = [page, ...copies(home).map((name) => `domains/${name}`)].map((file) => home.read(file));
      assert.ok(texts.some((text) => /First\.[^]*By hand\./.test(text)));
      assert.match(texts[0], /First\./);
    });
  });
}

const needsLeases = { skip: isPortable && "only Linux's file leases show that a file is open for writing" };

test("an editor that opened the page before the write, and writes after it, loses nothing", needsLeases, async (t) => {
  const { home, faults, during } = await watched(t);
  const page = "domains/page.md";
  await add(home, page, "First.");
  await during(
    () => add(home, page, "Second."),
    page,
    async () => {
      const file = fs.openSync(path.join(home.vault, page), "a");
      // The next step that names the page puts it back.
      faults.arm("pause", 1, page);
      await faults.paused();
      fs.writeSync(file, "\nBy hand.\n");
      fs.closeSync(file);
    },
  );
  assert.match(home.read(page), /First\.[^]*By hand\.[^]*Second\./);

  const file = fs.openSync(path.join(home.vault, page), "a");
  const error = await home.owner.refused("unavailable", "POST", "/v1/memory", { content: "Third.", target: page });
  fs.closeSync(file);
  assert.match(error.message, /open for writing/);
});

test("a save in a page that the write has already changed outlives the write's going back", needsFaults, async (t) => {
  const { home, during } = await watched(t);
  const pages = ["domains/a.md", "domains/b.md"];
  for (const page of pages) await add(home, page, `Old in ${page}.`);
  const list = pages.map((target) => addition(`New in ${target}.`, { target, on_similar: "keep" }));
  const { results } = await during(
    () => home.owner.post("/v1/transactions", list),
    pages[1],
    () => {
      home.write(pages[0], `By hand.\n\n${home.read(pages[0])}`);
      fs.rmSync(path.join(home.vault, pages[1]));
    },
  );
  assert.deepEqual(
    results.map(({ outcome }) => outcome),
    ["added", "added"],
  );
  assert.deepEqual(
    pages.map((page) => home.read(page).match(/^(By hand|Old|New)/gm)),
    [["By hand", "Old", "New"], ["New"]],
  );
  await until(() => isAtRest(home));
  home.assertClean();
});

test("a save that changes the same record, or makes the page private, is not merged", needsFaults, async (t) => {
  const { home, during } = await watched(t);
  const page = "domains/page.md";
  const record = await add(home, page, "The kiln is cold.");
  const update = change("UPDATE", record, { confidence: "verified" });
  await during(
    () => home.owner.refused("revision_conflict", "POST", "/v1/transactions", update),
    page,
    () => home.write(page, home.read(page).replace("is cold.", "is hot.")),
  );
  assert.doesNotMatch(home.read(page), /verified/);

  await during(
    () => home.owner.send("POST", "/v1/memory", { content: "The wheel is new.", target: page }),
    page,
    () => home.write(page, `---\nprivacy: no-upload\n---\n\n# Mine\n\n${home.read(page)}`),
  );
  assert.doesNotMatch(home.git("log", "--patch"), /wheel/);
});

test("a save while a sync changes that page is kept, and merged by the next sync", needsFaults, async (t) => {
  const remote = bareRemote(t);
  const [{ home, during }, desk] = await Promise.all([watched(t, remote.env), device(t, remote)]);
  const page = "domains/page.md";
  await add(home, page, "First.");
  await converge(home, desk);
  await add(desk, page, "From the desk.");
  await sync(desk);
  await during(
    () => home.owner.send("POST", "/v1/sync", {}),
    page,
    () => home.write(page, home.read(page).replace(/^First\./m, "First, by hand.")),
  );
  await converge(home, desk);
  assert.deepEqual(await contents(desk), ["First, by hand.", "From the desk."]);
});

test("a request that is saved anew while the inbox files the old one away is not removed", needsFaults, async (t) => {
  const { home, during } = await watched(t);
  const file = "transactions/inbox/request.json";
  const pending = async () => (await home.owner.get("/v1/transactions?status=pending")).transactions[0];
  home.write(file, JSON.stringify(addition("A wild guess.")));
  const { id } = await until(pending);
  await during(
    () => home.owner.post(`/v1/transactions/${id}/reject`),
    file,
    () => home.write(file, JSON.stringify(addition("A better one."))),
  );
  await until(pending);
  assert.match(home.read(file), /A better one/);
});

test("an exception in the writer is logged without its text, and the next write works", needsFaults, async (t) => {
  const { home, faults } = await watched(t);
  await until(() => isAtRest(home));
  faults.arm("throw", 1, `sync\t${home.vault}/.git/objects\t`);
  await home.owner.send("POST", "/v1/memory", { content: "First." });
  assert.ok(faults.disarm());
  await home.owner.add("Second.");
  await until(() => /error: A write failed with an exception of type \S*runtime_error/.test(home.log));
  assert.doesNotMatch(home.log, /objects/);
});

test("no save of many is lost while a client writes to the page without pause", async (t) => {
  const home = await Home.serving(t);
  const page = "domains/page.md";
  await add(home, page, "First.");
  const count = long ? 277 : 40;
  const [saved, acknowledged] = [[], []];
  const client = (async () => {
    for (let at = 0; saved.length < count; at++) {
      const reply = await home.owner.send("POST", "/v1/memory", { content: `Write ${at}.`, target: page });
      if (reply.status < 300) acknowledged.push(`Write ${at}.`);
      else assert.equal(reply.body.error.code, "revision_conflict", reply.text);
    }
  })();
  for (; saved.length < count; await pace(100)) {
    saved.push(`Save ${saved.length}.`);
    fs.appendFileSync(path.join(home.vault, page), `\n${saved.at(-1)}\n`);
  }
  await client;
  await until(() => isAtRest(home));
  const files = [page, ...copies(home).map((name) => `domains/${name}`)];
  const lines = new Set(files.flatMap((file) => home.read(file).split("\n")));
  t.diagnostic(`${count} saves, ${acknowledged.length} writes, ${files.length - 1} conflicted copies`);
  assert.ok(acknowledged.length > 0);
  assert.deepEqual(
    [...saved, ...acknowledged].filter((line) => !lines.has(line)),
    [],
  );
});
