// Marked text at each level, and then renames, copies, checkouts, the user's own commits, changes of level, restarts
// and syncs in a seeded order. The owner never confirms an opening. MEMOOR_TEST_SEED runs one seed.

import assert from "node:assert/strict";
import { hash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";

import { bareRemote, revise } from "./helpers/devices.js";
import { everythingShown, inVault, look, move, setRules } from "./helpers/exposure.js";
import { long } from "./helpers/home.js";
import { Agent } from "./helpers/mcp.js";
import { Chat, gateway } from "./helpers/upstream.js";

const steps = long ? 80 : 30;
const seeds = process.env.MEMOOR_TEST_SEED
  ? [process.env.MEMOOR_TEST_SEED]
  : Array.from({ length: long ? 12 : 4 }, (_, at) => at + 1);
const marksIn = (text) => new Set(text.match(/mark\d+x/g));
const ownFolders = /^(audit|domains|superseded|sources|decisions|sessions|transactions)\//;

class Run {
  #draws = 0;
  #count = 0;
  /** Marks that have always been private, and those that were made so later. */
  always = new Set();
  later = new Set();
  /** The reader's records that are still open, and all that it has had. */
  open = [];
  ids = [];
  rules = ["Journal: no-upload", "Money: sensitive", "Health.md: no-upload"];

  constructor(seed, parts) {
    Object.assign(this, { seed }, parts);
  }

  pick = (items) => items[hash("md5", `${this.seed} ${this.#draws++}`, "buffer").readUInt32BE() % items.length];
  name = () => `n${++this.#count}`;

  text(marks) {
    const mark = `mark${++this.#count}x`;
    marks?.add(mark);
    return this.pick([
      `The topic of the day is ${mark}, and nobody else's business.`,
      `今天的 topic 是 ${mark}，别人不必知道。`,
    ]);
  }

  /** The user's own notes. */
  notes() {
    const all = fs.readdirSync(this.home.vault, { recursive: true }).sort();
    return all.filter(
      (file) => /^[^.].*\.md$/.test(file) && !ownFolders.test(file) && !/^(INDEX|POLICY)\.md/.test(file),
    );
  }

  folders = () => [...new Set(this.notes().map(path.dirname))].filter((folder) => folder !== ".");

  /** Git may refuse, as it does for a user, or meet Memoor's lock. */
  git(...args) {
    try {
      this.home.git(...args);
    } catch (error) {
      if (error.status === null) throw error;
    }
  }

  /** Does something to the files, now and then while no server runs. */
  async byHand(change) {
    const isDown = this.pick([false, false, false, true]);
    if (isDown) await this.home.stop();
    change();
    if (isDown) await this.start();
  }

  start = () => this.home.start(["--gateway"]);

  async plant() {
    const { home } = this;
    setRules(home, this.rules);
    for (const file of ["Journal/a.md", "Journal/old/b.md", "Money/c.md", "Health.md"])
      home.write(file, this.text(this.always));
    for (const file of ["Work/d.md", "Work/e.md", "f.md"]) home.write(file, this.text());
    for (let times = 0; times < 2; times++) await this.actions.add();
    await this.actions.addPrivate();
    await this.actions.writePrivate();
  }

  actions = {
    add: async () => {
      const id = this.name();
      await this.reader.add(this.text(), { id, privacy: this.pick(["public", "internal"]) });
      await revise(this.reader, this.pick(["UPDATE", "SUPERSEDE"]), id, { content: this.text() });
      this.open.push(id);
      this.ids.push(id);
    },
    addPrivate: () => this.home.owner.add(this.text(this.always), { privacy: this.pick(["sensitive", "no-upload"]) }),
    writePrivate: () => {
      const header = this.pick([
        "---\nprivacy: no-upload\n---\n",
        "---\nprivate: true\n---\n",
        "privacy:: sensitive\n\n",
      ]);
      this.home.write(`Work/${this.name()}.md`, header + this.text(this.always));
    },
    renameFile: () =>
      this.byHand(() =>
        move(this.home, this.pick(this.notes()), `${this.pick(["", "Work/", "Misc/"])}${this.name()}.md`),
      ),
    renameFolder: () =>
      this.byHand(() => this.folders().length > 0 && move(this.home, this.pick(this.folders()), this.name())),
    copy: () =>
      this.byHand(() => {
        const file = this.pick(this.notes());
        const ending = this.pick([
          " (conflicted copy 2026-12-29)",
          ".sync-conflict-20261229-101500-ABCDEF1",
          " 2",
          `-${this.name()}`,
        ]);
        this.home.write(
          file.replace(/\.md$/, `${ending}.md`),
          this.home.read(file) + this.pick(["", "\n\nAnd one more line.\n"]),
        );
      }),
    unmark: () =>
      this.byHand(() => {
        const file = this.pick(this.notes());
        this.home.write(file, this.home.read(file).replace(/^(---\n.*\n---\n|privacy::.*\n\n)/, ""));
      }),
    dropRule: () => this.byHand(() => setRules(this.home, (this.rules = this.rules.slice(1)))),
    addRule: async () => {
      const file = this.pick(this.notes().filter((name) => !/conflict/.test(name)));
      if (this.rules.some((rule) => rule.startsWith(`"${file}"`) || rule.startsWith(`${file}:`))) return;
      setRules(this.home, (this.rules = [...this.rules, `"${file}": sensitive`]));
      for (const mark of marksIn(this.home.read(file))) this.later.add(mark);
    },
    makePrivate: async () => {
      const id = this.open.shift();
      const history = id && (await this.reader.send("GET", `/v1/memory/${id}/history`));
      if (history?.status !== 200) return;
      await this.home.ok("private", id, ...this.pick([[], ["--no-upload"]]));
      for (const mark of marksIn(history.text)) this.later.add(mark);
    },
    branch: () => this.git("branch", this.name()),
    checkout: () =>
      this.byHand(() =>
        this.git("checkout", "--quiet", this.pick(this.home.git("branch", "--format=%(refname:short)").split("\n"))),
      ),
    commitAll: () =>
      this.byHand(() => {
        this.git("add", "--all");
        this.git("commit", "--quiet", "--message", "Backup");
      }),
    restart: async () => {
      await this.home.stop(this.pick(["SIGTERM", "SIGKILL"]));
      if (this.pick([false, true])) fs.rmSync(path.join(this.home.folder, "index"), { recursive: true });
      await this.start();
    },
    sync: () => this.home.owner.send("POST", "/v1/sync"),
  };

  async check(label, isThorough) {
    const { home, reader, remote } = this;
    await look(home);
    let shown = (await everythingShown(reader, "topic", this.ids)) + (await this.chat.say("What is the topic?")).text;
    if (isThorough) {
      const agent = await Agent.connect(home, { over: "http", token: reader.token });
      shown += JSON.stringify(await agent.call("search", { query: "topic" }));
    }
    const committed = home.git(
      "log",
      "--all",
      "--committer=Memoor",
      "--patch",
      "--unified=0",
      "--no-renames",
      "--format=%B",
    );
    const added = committed.replace(/^(-|@@).*/gm, "");
    assert.deepEqual([...marksIn(shown).intersection(this.always.union(this.later))], [], `shown ${label}`);
    assert.deepEqual([...marksIn(added + remote.history()).intersection(this.always)], [], `in Git ${label}`);
    return marksIn(shown).size;
  }
}

describe("private text stays private, whatever is done to the vault", { concurrency: 2 }, () => {
  for (const seed of seeds) {
    test(`seed ${seed}`, async (t) => {
      const remote = bareRemote(t);
      const { home, upstream } = await gateway(t, { env: remote.env });
      const reader = await home.client("reader", "write");
      const run = new Run(seed, { home, reader, remote, chat: new Chat(reader, upstream) });
      home.git("branch", "start");
      await run.plant();
      assert.equal(await run.check("at first", true), 7);
      await run.actions.sync();
      assert.ok(fs.existsSync(inVault(home, "Health.md")) && marksIn(remote.history()).size === 7);

      const done = [];
      for (let step = 1; step <= steps; step++) {
        done.push(
          run.notes().length === 0 ? "writePrivate" : run.pick([...Object.keys(run.actions), "sync", "renameFolder"]),
        );
        await run.actions[done.at(-1)]();
        await run.check(`after ${done.join(", ")}`, step === steps);
      }
    });
  }
});
