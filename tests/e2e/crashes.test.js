// Each way of writing, with each of its steps on the disk killed or failed in turn. A short run takes a sample.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { exported } from "./helpers/contents.js";
import { change } from "./helpers/deadline.js";
import { bareRemote, contents, converge, device, sync } from "./helpers/devices.js";
import { Faults, needsFaults } from "./helpers/faults.js";
import { Home, long, soak, until } from "./helpers/home.js";
import { withPrograms } from "./helpers/program.js";
import { traces } from "./helpers/traces.js";

const repositories = ["vault", "state/private"];
const modes = ["kill", "fail once", "fail from now"];
const isSettled = (home) =>
  repositories.every((name) => !fs.existsSync(path.join(home.folder, name, ".git/memoor/unsettled")));

/** The record's versions and the proposal, as "status: text". */
async function stateOf(home, id) {
  const versions = (await exported(home)).filter(({ content }) => content?.includes(id));
  const proposal = (await home.owner.send("GET", `/v1/transactions/${id}`)).body.status;
  const state = versions.map(({ status, content }) => `${status}: ${content.split(" ").at(-1)}`).sort();
  return [...state, ...(proposal ? [proposal] : [])].join(", ");
}

const add = (api, id, fields) => api.add(`${id} old`, { id, on_similar: "keep", ...fields });
const onPage = { target: "domains/notes.md" };
const edit = (operation, fields) => async (home, id) => {
  const request = change(operation, await add(home.owner, id, onPage), fields?.(id));
  return () => home.owner.post("/v1/transactions", request);
};
const newText = (id) => ({ content: `${id} new` });
const propose = async (home, id) => {
  const request = change("SUPERSEDE", await add(home.owner, id), { id, ...newText(id) });
  return () => home.proposer.post("/v1/transactions", request);
};
const decide = (verdict) => async (home, id) => {
  await propose(home, id).then((send) => send());
  return () => home.owner.post(`/v1/transactions/${id}/${verdict}`);
};

/** Each prepares, and gives the write. Beside it stands the state that the write leads to. */
const writes = {
  add: [(home, id) => () => add(home.owner, id), "current: old"],
  "private add": [(home, id) => () => add(home.owner, id, { privacy: "no-upload" }), "current: old"],
  update: [edit("UPDATE", newText), "current: new"],
  supersede: [edit("SUPERSEDE", newText), "current: new, superseded: old"],
  archive: [edit("ARCHIVE"), "archived: old"],
  propose: [propose, "current: old, pending"],
  approve: [decide("approve"), "current: new, superseded: old, applied"],
  reject: [decide("reject"), "current: old, rejected"],
  undo: [
    async (home, id) => {
      const { transaction_id } = await edit("SUPERSEDE", newText)(home, id).then((send) => send());
      return () => home.owner.post(`/v1/transactions/${transaction_id}/undo`);
    },
    "current: old",
  ],
  purge: [
    async (home, id) => {
      await edit("SUPERSEDE", newText)(home, id).then((send) => send());
      return () => home.owner.post(`/v1/memory/${id}/purge`);
    },
    "",
  ],
};

for (const [number, [name, [prepare, done]]] of Object.entries(writes).entries()) {
  test(`${name}: if any step is killed or fails, all or none is saved, with no repair`, needsFaults, async (t) => {
    const home = new Home(t);
    const faults = new Faults(t, home);
    await home.start();
    home.proposer = await home.client("proposer", "propose");
    const stride = soak ? 1 : (long ? 13 : 37) * (name === "purge" ? 3 : 1);
    let [serial, hits] = [0, 0];

    for (const [offset, mode] of modes.entries()) {
      for (let step = 1 + ((number * 7 + offset * 11) % stride); ; step += stride, hits++) {
        const id = `case-${++serial}-x`;
        const write = await prepare(home, id);
        const before = await stateOf(home, id);
        await until(() => isSettled(home));

        faults.arm(mode, step);
        const acknowledged = await write().then(Boolean, () => false);
        await until(() => isSettled(home) || faults.steps().length >= step);
        if (!faults.disarm()) {
          assert.ok(acknowledged);
          // A kill would leave such a file among the notes, though a sample of the steps may not hit it.
          const isLitter = ({ file }) => /^(vault|state\/private)\/(?!\.git\/).*\.memoor-/.test(file);
          assert.deepEqual(faults.steps().filter(isLitter), []);
          break;
        }
        const where = `${mode} at ${step}: ${JSON.stringify(faults.steps()[step - 1])}`;
        if (mode === "kill") await home.stop("SIGKILL").then(() => home.start());

        // The next write must work with no repair, and it waits for the index to have caught up.
        await assert.doesNotReject(home.owner.add(`After ${serial}.`, { on_similar: "keep" }), where);
        // A purge that has begun is finished in the background, or by asking again.
        const isPurging = () => fs.existsSync(path.join(home.folder, "state/purging.json"));
        if (isPurging() && mode !== "kill") await write().catch(() => {});
        await until(() => !isPurging(), where);
        const after = await stateOf(home, id);
        assert.ok(after === done || (after === before && !acknowledged), `${where} left "${after}"`);
        await until(() => isSettled(home), where);
        if (after === "" && name === "purge") assert.deepEqual(traces(home.folder, [id]), [], where);
        assert.doesNotThrow(() => home.assertClean(), where);
        assert.equal(home.git("-C", "../state/private", "status", "--porcelain"), "", where);
      }
    }
    assert.ok(hits > 0);
  });
}

test("a purge of files: if any step is killed or fails, they stay and it can be finished", needsFaults, async (t) => {
  const home = new Home(t);
  const faults = new Faults(t, home);
  await home.start();
  const stride = soak ? 1 : long ? 11 : 43;
  let serial = 0;
  for (const [offset, mode] of modes.entries()) {
    for (let step = 1 + ((offset * 11) % stride); ; step += stride) {
      const [file, text] = [`case-${++serial}-x.md`, `---\nprivacy: no-upload\n---\nDream ${serial}.\n`];
      await until(() => isSettled(home));
      await home.commit({ [file]: text });
      faults.arm(mode, step);
      await home.owner.send("POST", "/v1/history/purge", {}).catch(() => {});
      if (!faults.disarm()) break;
      const where = `${mode} at ${step}: ${JSON.stringify(faults.steps()[step - 1])}`;
      if (mode === "kill") await home.stop("SIGKILL").then(() => home.start());
      await assert.doesNotReject(home.owner.post("/v1/history/purge"), where);
      assert.equal(home.read(file), text, where);
      assert.deepEqual(traces(path.join(home.vault, ".git"), [file, "Dream"]), [], where);
      fs.rmSync(path.join(home.vault, file));
      assert.doesNotThrow(() => home.assertClean(), where);
    }
    fs.rmSync(path.join(home.vault, `case-${serial}-x.md`));
  }
  assert.ok(serial > modes.length);
});

test("a purge that the search index fails to follow still leaves no text there", needsFaults, async (t) => {
  const home = new Home(t);
  const faults = new Faults(t, home, "index/passages.db");
  await home.start();
  await add(home.owner, "case-x");

  faults.arm("fail once", 1);
  await home.owner.post("/v1/memory/case-x/purge");
  assert.ok(faults.disarm());
  assert.deepEqual(traces(home.folder, ["case-x"]), []);
});

test("a purge leaves no lock on the branch, even if Git fails to remove its own", needsFaults, async (t) => {
  const home = new Home(t);
  const faults = new Faults(t, home, "vault/.git/refs/heads/main.lock");
  await home.start();
  let removals = 0;
  for (let step = 1; ; step++) {
    const { id } = await add(home.owner, `case-${step}-x`);
    await until(() => isSettled(home));
    // A branch with no file of its own is written by linking its lock and then removing that.
    home.git("pack-refs", "--all");
    faults.arm("fail once", step);
    await home.owner.send("POST", `/v1/memory/${id}/purge`, {});
    if (!faults.disarm()) break;
    if (faults.steps()[step - 1].action === "remove") removals++;
  }
  assert.ok(removals > 0);
});

test("a start waits for the Git clean-up of a killed purge, which would drop new objects", async (t) => {
  const home = new Home(t);
  const bin = path.join(home.folder, "bin");
  const held = path.join(bin, "git.held");
  const git = `
case " $* " in *" prune "*) mkdir "$0.once" && touch "$0.held" && while [ -e "$0.held" ]; do sleep 0.05; done ;; esac
PATH=\${PATH#*:}
exec git "$@"`;
  home.env = withPrograms(home, bin, { git });
  await home.start();
  await add(home.owner, "case-x");
  const purge = assert.rejects(home.owner.post("/v1/memory/case-x/purge"));
  await until(() => fs.existsSync(held));
  await home.stop("SIGKILL");
  await purge;

  home.log = "";
  const started = home.start();
  await until(() => /Waiting for Git|listening/.test(home.log));
  const early = home.log;
  fs.rmSync(held);
  await started;
  assert.doesNotMatch(early, /listening/);
  await add(home.owner, "case-y");
  await until(() => !fs.existsSync(path.join(home.folder, "state/purging.json")) && isSettled(home));
  assert.deepEqual(await contents(home), ["case-y old"]);
  assert.deepEqual(traces(home.folder, ["case-x"]), []);
  home.assertClean();
});

test("sync: if any step is killed or fails, the next brings both devices all the work", needsFaults, async (t) => {
  const remote = bareRemote(t);
  const laptop = new Home(t, { env: remote.env });
  const faults = new Faults(t, laptop);
  const [desk] = await Promise.all([device(t, remote), laptop.start()]);
  await converge(laptop, desk);
  const stride = soak ? 1 : long ? 13 : 47;
  const written = [];

  for (const [offset, mode] of modes.entries()) {
    for (let step = 1 + ((offset * 11) % stride); ; step += stride) {
      for (const home of [desk, laptop]) {
        const id = `case-${written.length}-x`;
        written.push((await add(home.owner, id, onPage)) && `${id} old`);
      }
      await sync(desk);
      await until(() => isSettled(laptop));

      faults.arm(mode, step);
      const acknowledged = await sync(laptop).then(Boolean, () => false);
      if (!faults.disarm()) {
        assert.ok(acknowledged);
        break;
      }
      const where = `${mode} at ${step}: ${JSON.stringify(faults.steps()[step - 1])}`;
      if (mode === "kill") await laptop.stop("SIGKILL").then(() => laptop.start());
      await assert.doesNotReject(converge(laptop, desk), where);
      assert.deepEqual(await contents(laptop), written.toSorted(), where);
      await until(() => isSettled(laptop), where);
      assert.doesNotThrow(() => laptop.assertClean(), where);
    }
  }
  assert.ok(written.length > 2 * modes.length);
});

test("what a power cut would take is never what a saved write needs", needsFaults, async (t) => {
  const home = new Home(t);
  const faults = new Faults(t, home);
  await home.start();
  const batch = Array.from({ length: 80 }, (_, at) => ({ content: `Crate ${at} is full.` }));
  for (const write of [
    () => home.owner.add("The kiln is cold."),
    () => home.owner.post("/v1/memory/batch", { memories: batch, on_similar: "keep" }),
  ]) {
    await until(() => isSettled(home));
    faults.arm("watch");
    await write();
    const answered = faults.steps().length;
    await until(() => isSettled(home));
    const steps = faults.steps();

    // A file's bytes last once it is synced, and its name once its folder is.
    const [bytes, names] = [new Set(), new Set()];
    const atRisk = (pattern) =>
      [...bytes, ...names].filter((file) => pattern.test(file) && !/tmp|pack_git2/.test(file));
    const checked = [];
    for (const [at, { action, file, target }] of steps.entries()) {
      if (target === "vault/.git/refs/heads/main") {
        assert.deepEqual(atRisk(/^vault\/\.git\/(objects|memoor\/unsettled)/), []);
        assert.ok(!bytes.has(file));
        checked.push("branch");
      } else if (action === "remove" && file === "vault/.git/memoor/unsettled") {
        assert.deepEqual(atRisk(/^vault\/(?!\.git\/)|^vault\/\.git\/index$/), []);
        checked.push("files");
      }
      if (action === "write") bytes.add(file);
      if (action === "make") names.add(file);
      if (action === "name") names.add(target);
      if (action === "name" && bytes.has(file)) bytes.add(target);
      if (action === "sync") bytes.delete(file);
      for (const name of names) if (action === "sync" && path.dirname(name) === file) names.delete(name);
      if (action === "sync all") for (const set of [bytes, names]) set.clear();
      if (at + 1 === answered) assert.deepEqual(atRisk(/^vault\/\.git\/refs\/heads\/main$/), []);
    }
    assert.deepEqual([...new Set(checked)], ["branch", "files"]);
  }

  const proposer = await home.client("proposer", "propose");
  faults.arm("watch");
  await proposer.add("The kiln is hot.");
  const steps = faults.steps();
  const made = steps.filter(({ action, file }) => action === "make" && file.startsWith("vault/.git/refs/heads/"));
  assert.ok(made.length > 0);
  for (const step of made) {
    const later = steps.slice(steps.indexOf(step));
    assert.ok(
      later.some(({ action, file }) => action === "sync" && file === path.dirname(step.file)),
      step.file,
    );
  }
});
