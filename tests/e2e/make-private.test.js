// Raising a saved record's privacy.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { describe, test } from "node:test";

import { bareRemote, converge, revise, sync, twoDevices } from "./helpers/devices.js";
import { closedPaths, everythingInGit, everythingShown, inVault, look, move, withReader } from "./helpers/exposure.js";
import { Faults, needsFaults } from "./helpers/faults.js";
import { Home, until } from "./helpers/home.js";

/** A record with a corrected and two superseded versions, on a page that it shares. */
async function saveDose(api) {
  await api.add("The kiln is blue.", { id: "kiln", target: "domains/notes.md" });
  await api.add("Takes 5 mg of violet.", { id: "dose", target: "domains/notes.md" });
  await revise(api, "UPDATE", "dose", { new_value: 6 });
  for (const new_value of [7, 8]) await revise(api, "SUPERSEDE", "dose", { new_value });
}

const doses = async (api) =>
  (await api.get("/v1/memory/dose/history")).versions.map((one) => /\d+/.exec(one.content)[0]);
const assertHidden = async (api) => assert.doesNotMatch(await everythingShown(api, "violet", ["dose"]), /violet/);
const inFiles = (home) =>
  home
    .git("ls-files")
    .split("\n")
    .filter((file) => /violet/.test(home.read(file)));

describe("making a record private", { concurrency: 2 }, () => {
  for (const [way, raise] of Object.entries({
    "the command": (home) => home.ok("private", "dose"),
    "a PATCH": async ({ owner }) =>
      (
        await owner.call("PATCH", "/v1/memory/dose", {
          privacy: "private",
          expected_revision: (await owner.memory("dose")).revision,
        })
      ).notes.join(),
    "an approved proposal": async ({ owner }, client) => {
      const proposal = await revise(client, "UPDATE", "dose", { privacy: "sensitive" });
      assert.match(proposal.diff, /\+privacy: sensitive/);
      assert.deepEqual(
        [proposal.status, (await owner.get(`/v1/transactions/${proposal.transaction_id}`)).stale],
        ["pending", false],
      );
      return (await owner.post(`/v1/transactions/${proposal.transaction_id}/approve`)).notes.join();
    },
  })) {
    test(`${way} moves it with its versions, and hides it at once`, async (t) => {
      const { home, owner, reader } = await withReader(t, bareRemote(t));
      await saveDose(reader);
      const said = await raise(home, reader);
      assert.match(said, /this device alone[^]*memoor purge dose --history/);
      await assertHidden(reader);
      assert.deepEqual(inFiles(home), []);
      assert.deepEqual([...new Set(await doses(owner))], ["8", "7", "6", "5"]);
      assert.equal((await owner.memory("dose")).privacy, "sensitive");
      assert.deepEqual(await reader.found("kiln"), ["The kiln is blue."]);
      assert.deepEqual(
        (await owner.get("/v1/status")).problems.filter((one) => !/history/.test(one.message)),
        [],
      );
      assert.match(await home.ok("private", "dose"), /already/);
      home.assertClean();
    });
  }

  test("new text and a higher level in one change never put that text into Git", async (t) => {
    const { home, owner, reader } = await withReader(t, bareRemote(t));
    await saveDose(reader);
    const { transaction_id } = await revise(owner, "SUPERSEDE", "dose", {
      content: "Takes 9 mg of indigo.",
      privacy: "no-upload",
    });
    await assertHidden(reader);
    assert.doesNotMatch(everythingInGit(home), /indigo/);
    await owner.post(`/v1/transactions/${transaction_id}/undo`);
    assert.deepEqual(await reader.found("violet"), ["Takes 8 mg of violet."]);
    assert.deepEqual(inFiles(home), []);
  });

  test("a note that was never committed leaves no trace in Git", async (t) => {
    const home = await Home.serving(t);
    home.write("violet.md", "A violet thought.\n");
    await look(home);
    assert.doesNotMatch(await home.ok("private", "violet.md", "--no-upload"), /purge/);
    assert.deepEqual(
      [(await home.owner.memory("violet.md")).privacy, fs.existsSync(inVault(home, "violet.md"))],
      ["no-upload", false],
    );
    assert.doesNotMatch(everythingInGit(home), /violet/);
  });

  test("an older branch does not bring it back", async (t) => {
    const { home, owner, reader } = await withReader(t, bareRemote(t));
    await saveDose(reader);
    home.git("branch", "older", "HEAD~2");
    await home.ok("private", "dose");
    await home.stop();
    home.git("checkout", "--quiet", "older");
    await home.start();
    await assertHidden(reader);
    assert.equal((await owner.memory("dose")).content, "Takes 8 mg of violet.");
  });

  test("another device learns only the id, and stops serving every version, its own later one too", async (t) => {
    const { laptop, desk, remote } = await twoDevices(t);
    const client = await desk.client("phone", "write");
    await saveDose(client);
    await converge(desk, laptop);
    const waiting = await revise(await desk.client("guest", "propose"), "UPDATE", "dose", { tags: ["pills"] });
    await laptop.owner.call("PATCH", "/v1/memory/dose", {
      privacy: "no-upload",
      reason: "It is about indigo",
      expected_revision: (await laptop.owner.memory("dose")).revision,
    });
    await sync(laptop);
    assert.doesNotMatch(remote.history(), /indigo|privacy: no-upload\n\+/);
    await revise(client, "UPDATE", "dose", { new_value: 9 });
    await desk.owner.send("POST", "/v1/sync");
    await assertHidden(client);
    assert.ok((await closedPaths(desk)).includes("domains/notes.md"));
    assert.ok((await desk.owner.send("POST", `/v1/transactions/${waiting.transaction_id}/approve`)).status >= 400);
  });

  test("a mark made by hand closes the note on other devices too", async (t) => {
    const { laptop, desk, remote } = await twoDevices(t, (home) => home.write("pay.md", "Earns violet money.\n"));
    laptop.write("pay.md", "---\nprivate: true\n---\nEarns violet money.\n");
    await converge(laptop, desk);
    desk.write("pay.md", "Earns violet money.\nAn indigo offer came.\n");
    await converge(desk, laptop);
    await assertHidden(await desk.client("phone", "read"));
    assert.deepEqual([await closedPaths(laptop), await closedPaths(desk)], [[], ["pay.md"]]);
    assert.doesNotMatch(remote.history(), /indigo/);
  });

  for (const [way, clean] of Object.entries({
    "a file": async (home) => {
      home.write("pay.md", "---\nprivate: true\n---\nEarns violet money.\n");
      await home.ok("purge", "--history", "--yes");
    },
    "a record": async (home) => {
      await home.ok("private", "pay.md");
      await home.ok("purge", "pay.md", "--history", "--yes");
    },
  })) {
    test(`cleaning ${way} out of Git costs another device none of its own text`, async (t) => {
      const { laptop, desk, remote } = await twoDevices(t, (home) => home.write("pay.md", "Earns violet money.\n"));
      remote.git("config", "receive.denyNonFastForwards", "false");
      await clean(laptop);
      await sync(laptop, { replace_remote: true });
      desk.write("pay.md", "Earns violet money.\nAn indigo offer came.\n");
      assert.match((await sync(desk, { accept_purge: true })).notes.join(), /pay.md.* stays on this device/);
      assert.match(desk.read("pay.md"), /indigo/);
      await assertHidden(await desk.client("phone", "read"));
      await converge(desk, laptop);
      assert.doesNotMatch(remote.history(), /violet|indigo/);
    });
  }

  test("another device's own commit is not taken for a purged one of the same second", async (t) => {
    const { laptop, desk, remote } = await twoDevices(t, (home) => home.write("pay.md", "Earns violet money.\n"));
    remote.git("config", "receive.denyNonFastForwards", "false");
    await laptop.ok("private", "pay.md");
    const date = laptop.git("log", "-1", "--format=%cI");
    await laptop.ok("purge", "pay.md", "--history", "--yes");
    await sync(laptop, { replace_remote: true });
    await desk.stop();
    desk.write("pay.md", "Earns violet money.\nAn indigo offer came.\n");
    execFileSync("git", ["-c", "user.name=Tester", "-c", "user.email=tester@example.com", "commit", "-qam", "Edit"], {
      cwd: desk.vault,
      env: { ...process.env, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date },
    });
    await desk.start();
    await sync(desk, { accept_purge: true });
    assert.match(desk.read("pay.md"), /indigo/);
  });

  for (const [way, close] of Object.entries({
    command: (home) => home.ok("private", "pay.md"),
    mark: (home) => home.write("pay.md", "---\nprivate: true\n---\nEarns violet money.\n"),
  })) {
    test(`a note that another device has renamed meanwhile is closed there too, by a ${way}`, async (t) => {
      const { laptop, desk, remote } = await twoDevices(t, (home) => home.write("pay.md", "Earns violet money.\n"));
      move(desk, "pay.md", "salary.md");
      await close(laptop);
      await sync(laptop);
      await desk.owner.send("POST", "/v1/sync", {});
      await assertHidden(await desk.client("phone", "read"));
      assert.doesNotMatch(remote.history(), /salary/);
    });
  }

  test("a note that is marked after another device has edited it gets that edit, and closes there", async (t) => {
    const { laptop, desk, remote } = await twoDevices(t, (home) => home.write("pay.md", "Earns violet money.\n"));
    desk.write("pay.md", "Earns violet money.\nPaid monthly.\n");
    await sync(desk);
    laptop.write("pay.md", "---\nprivate: true\n---\nEarns violet money.\nAn indigo offer came.\n");
    await sync(laptop);
    await converge(laptop, desk);
    assert.match(laptop.read("pay.md"), /^---\nprivate: true\n.*indigo.*Paid monthly/s);
    await assertHidden(await desk.client("phone", "read"));
    assert.doesNotMatch(remote.history(), /indigo/);
  });

  test("an open record that depends on one made private outlasts the cleaning of Git", async (t) => {
    const { laptop, remote } = await twoDevices(t, async (home) => {
      await home.owner.add("Sees a violet therapist.", { id: "therapy" });
      await home.owner.add("Keeps Fridays free.", { id: "fridays", depends_on: ["therapy"] });
    });
    remote.git("config", "receive.denyNonFastForwards", "false");
    await laptop.ok("private", "therapy");
    await laptop.ok("purge", "--history", "--yes");
    await sync(laptop, { replace_remote: true });
    assert.equal(remote.git("grep", "--count", "Keeps Fridays", "main").split("\n").length, 1);
    assert.doesNotMatch(remote.history(), /violet/);
    laptop.assertClean();
  });

  test("a new note under the name of one made private is reported, with what to do", async (t) => {
    const home = await Home.serving(t);
    await home.commit({ "pay.md": "Earns violet money.\n" });
    await home.ok("private", "pay.md");
    home.write("pay.md", "Pay the plumber.\n");
    assert.deepEqual(await closedPaths(home), []);
    assert.match(await home.ok("status"), /pay.md.*left out. Rename it/);
  });

  test("a kill between the two repositories loses nothing, and the next start finishes", needsFaults, async (t) => {
    const home = new Home(t);
    const faults = new Faults(t, home, "vault");
    await home.start();
    const reader = await home.client("reader", "write");
    await saveDose(reader);
    await home.restart();
    const { revision } = await home.owner.memory("dose");
    faults.arm("kill", 1, "objects");
    await assert.rejects(
      home.owner.send("PATCH", "/v1/memory/dose", { privacy: "sensitive", expected_revision: revision }),
    );
    await home.stop("SIGKILL");
    faults.disarm();
    await home.start();
    await assertHidden(reader);
    await until(() => /^Withdraw a record/.test(home.git("log", "-1", "--format=%s")));
    assert.deepEqual([...new Set(await doses(home.owner))], ["8", "7", "6", "5"]);
  });

  test("only the owner lowers a level, whatever the policy lists for review", async (t) => {
    const home = await Home.serving(t);
    await home.commit({ "POLICY.md": "---\nreview: []\ncommit_sensitive: true\n---\n" });
    const [nurse, reader] = [
      await home.client("nurse", "write", { privacy: "sensitive" }),
      await home.client("reader", "read"),
    ];
    await nurse.add("Takes 5 mg of violet.", { id: "dose", privacy: "sensitive" });
    const lowering = await revise(nurse, "UPDATE", "dose", { privacy: "internal" });
    assert.deepEqual([lowering.status, await reader.found("violet")], ["pending", []]);
    await home.owner.post(`/v1/transactions/${lowering.transaction_id}/approve`);
    assert.deepEqual([await closedPaths(home), await reader.found("violet")], [[], ["Takes 5 mg of violet."]]);
  });
});
