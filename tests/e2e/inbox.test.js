// Requests that come as files, and `memoor check`.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";

import { addition, id, newText, page, plant } from "./helpers/deadline.js";
import { binary, Home, until } from "./helpers/home.js";
import { traces } from "./helpers/traces.js";

const inbox = "transactions/inbox";
const json = (request) => JSON.stringify(request, null, 2);
const drop = (home, name, request) =>
  home.write(`${inbox}/${name}`, typeof request === "string" ? request : json(request));
const pending = async (home) => (await home.owner.get("/v1/transactions?status=pending")).transactions;
const decide = (home, { id }, verb, body) => home.owner.post(`/v1/transactions/${id}/${verb}`, body);
const filed = (home, folder) =>
  fs.readdirSync(path.join(home.vault, "transactions", folder)).filter((name) => name[0] !== ".");
const emptied = (home) => until(() => filed(home, "inbox").length === 0);

async function waiting(home, count) {
  await until(async () => (await pending(home)).length === count);
  return pending(home);
}

describe("the inbox", { concurrency: true }, () => {
  test("a file is one proposal, however often it is seen, and is filed away once it is decided", async (t) => {
    const home = await Home.serving(t);
    const request = await plant(home);
    drop(home, "deadline.json", request);
    drop(home, "copy.md", `\uFEFFFrom a chat:\n\n\`\`\`json\n${json(request)}\n\`\`\`\n`.replaceAll("\n", "\r\n"));
    const [proposal] = await waiting(home, 1);
    assert.match(await home.ok("apply", path.join(home.vault, inbox, "copy.md"), "--dry-run"), /\+.*2026-10-22/);
    assert.equal(proposal.client, "inbox");
    await home.stop();
    fs.rmSync(path.join(home.folder, "index"), { recursive: true });
    await home.start();
    assert.equal((await waiting(home, 1))[0].id, proposal.id);
    await decide(home, proposal, "approve");
    await emptied(home);
    assert.equal((await home.owner.memory(id)).content, newText);
    assert.deepEqual(filed(home, "applied"), ["copy.md", "deadline.json"]);
    home.assertClean();

    // The name is used again, for a request that is rejected, one that is reworded, and a plain repeat.
    drop(home, "deadline.json", addition("A wild guess."));
    await decide(home, (await waiting(home, 1))[0], "reject");
    await emptied(home);
    assert.match(home.read("transactions/rejected/deadline.json"), /wild guess/);
    drop(home, "deadline.json", addition("Ben, who snores, drives.", { record_id: "ben" }));
    await decide(home, (await waiting(home, 1))[0], "approve", { edits: [{ id: "ben", content: "Ben drives." }] });
    await emptied(home);
    drop(home, "deadline.json", addition("Ben drives."));
    await emptied(home);
    assert.deepEqual([filed(home, "applied").length, await pending(home)], [4, []]);
    assert.doesNotMatch(home.git("log", "--patch"), /wild guess|snores/);
  });

  test("an invalid file stays and is named; a changed or removed one takes its proposal along", async (t) => {
    const home = await Home.serving(t);
    drop(home, "key.json", addition("The card is 4111 1111 1111 1111."));
    drop(home, "order.json", '{\n  "operation": "ADD",\n}');
    const problems = async () => (await home.owner.get("/v1/status")).problems.map((one) => `${one.path}:${one.line}`);
    await until(async () => (await problems()).length === 2);
    assert.deepEqual(await problems(), [`${inbox}/key.json:4`, `${inbox}/order.json:3`]);
    assert.deepEqual((await (await home.client("agent", "write")).get("/v1/status")).problems, []);

    drop(home, "order.json", addition("Clay is ordered on Mon"));
    await waiting(home, 1);
    drop(home, "order.json", addition("Clay is ordered on Mondays."));
    await until(async () => (await pending(home)).every((one) => one.diff.includes("Mondays")));
    await waiting(home, 1);
    await home.stop();
    fs.rmSync(path.join(home.vault, inbox, "order.json"));
    await home.start();
    await waiting(home, 0);
    assert.deepEqual([await problems(), filed(home, "inbox")], [[`${inbox}/key.json:4`], ["key.json"]]);
    assert.doesNotMatch(home.git("log", "--all", "--patch"), /4111|Clay/);
  });

  test("a private request leaves the vault, and needs no server", async (t) => {
    const home = new Home(t);
    await home.ok("init");
    drop(home, "health.json", addition("A diagnosis.", { privacy: "sensitive" }));
    const [transaction] = /inbox-\w+/.exec(await home.ok("review"));
    await home.ok("approve", transaction);
    assert.match(await home.ok("search", "diagnosis"), /A diagnosis/);
    assert.match(
      fs.readFileSync(path.join(home.folder, "state/transactions/applied/health.json"), "utf8"),
      /diagnosis/,
    );
    assert.doesNotMatch(home.git("log", "--all", "--patch", "--stat"), /diagnosis|health\.json/);
    home.assertClean();
  });

  test("a purge takes the private requests for its record along, and leaves the others", async (t) => {
    const home = await Home.serving(t);
    for (const [name, text, verb] of [
      ["approved", "A diagnosis of asthma.", "approve"],
      ["rejected", "A suspicion of gout.", "reject"],
      ["other", "The locker is by the pool.", "approve"],
    ]) {
      drop(home, `${name}.json`, addition(text, { record_id: `${name}-note`, privacy: "sensitive" }));
      await decide(home, (await waiting(home, 1))[0], verb);
      await emptied(home);
    }
    const { files } = await home.owner.post("/v1/memory/approved-note/purge", { dry_run: true });
    assert.ok(files.includes("transactions/applied/approved.json"), String(files));
    assert.ok(traces(home.folder, ["asthma"]).includes("state/transactions/applied/approved.json"));

    for (const name of ["approved", "rejected"]) await home.owner.post(`/v1/memory/${name}-note/purge`);
    assert.deepEqual(traces(home.folder, ["asthma", "of gout"]), []);
    assert.ok(traces(home.folder, ["locker"]).includes("state/transactions/applied/other.json"));
  });

  test("two clones make the same proposal of a file in Git, and a decision on one ends it on the other", async (t) => {
    const [first, second] = [await Home.serving(t), new Home(t)];
    await first.commit({
      [`${inbox}/a.json`]: json(addition("Fire on Fridays.")),
      [`${inbox}/b.json`]: json([addition("A guess.")]),
    });
    first.git("clone", "--quiet", first.vault, second.vault);
    await second.start();
    const proposals = await waiting(first, 2);
    assert.deepEqual(new Set((await waiting(second, 2)).map((one) => one.id)), new Set(proposals.map((one) => one.id)));
    for (const one of proposals) await decide(first, one, one.diff.includes("guess") ? "reject" : "approve");
    await emptied(first);
    await until(() => !fs.existsSync(path.join(second.vault, ".git/index.lock")));
    second.git("pull", "--quiet", "--ff-only");
    await waiting(second, 0);
    assert.deepEqual(await second.owner.found("Fridays"), ["Fire on Fridays."]);
    assert.deepEqual([filed(second, "applied"), filed(second, "rejected")], [["a.json"], ["b.json"]]);
    for (const home of [first, second]) home.assertClean();
  });
});

test("check names each fault with its path and line, writes nothing, and can guard a commit", async (t) => {
  const home = await Home.serving(t);
  const request = await plant(home);
  await home.stop();
  const nowhere = path.join(home.folder, "nowhere");
  const check = (...args) => home.run(["check", ".", "--home", nowhere, ...args], { cwd: home.vault });
  drop(home, "good.json", request);
  home.write("unstaged.md", "---\nprivacy: sensitive\n---\nPrivate, and not in Git.\n");
  assert.partialDeepStrictEqual(await check(), {
    code: 0,
    stdout: "No problems in 6 pages with 4 records, and 1 file in the inbox.\n",
  });

  const files = {
    "POLICY.md": ["---\nreview: all\nfoldres:\n---\n", 3, /Did you mean `folders`/],
    "card.md": ["Shopping\n\nThe card is 4111 1111 1111 1111.\n", 3, /payment card/],
    "date.md": ["---\nid: date\nrecorded_at: 01/02/2026\n---\nText.\n", 3, /a date such as/],
    "domains/projects/copy.md": [
      `\n---\nid: kiln-order\n---\nA copy.\n`,
      2,
      /same `id` as one in domains\/projects.md/,
    ],
    "merged.md": ["Intro\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n", 2, /conflict/],
    "private.md": ["---\nprivacy: no-upload\n---\nText.\n", 1, /stay out of Git/],
    [`${inbox}/dry.json`]: [json({ ...request, dry_run: true }), 9, /dry_run/],
    [`${inbox}/good.json`]: [json(request), 8, /changed since/],
    [`${inbox}/list.json`]: [json([addition("A."), addition("B.", { domain: "a/b" })]), 9, /Item 2 of 2/],
    [`${inbox}/missing.json`]: [json({ ...request, record_id: "nobody" }), 4, /no record/],
    [`${inbox}/photo.png`]: ["PNG", 1, /Only `.json`/],
    [`${inbox}/private.json`]: [json(addition("A.", { privacy: "no-upload" })), 1, /stay out of Git/],
  };
  for (const [file, [text]] of Object.entries(files)) home.write(file, text);
  home.write("domains/projects.md", page.replace("10-15", "10-16"));
  home.git("add", "--", ...Object.keys(files));
  const listing = () =>
    fs
      .readdirSync(home.folder, { recursive: true })
      .map((file) => [file, fs.lstatSync(path.join(home.folder, file)).mtimeMs]);
  const before = listing();
  const { code, stdout } = await check("--json");
  const { problems } = JSON.parse(stdout);
  assert.deepEqual([code, problems.map((one) => one.path)], [1, Object.keys(files)]);
  for (const { path, line, message } of problems) {
    assert.match(message, files[path][2]);
    assert.equal(line, files[path][1], path);
  }
  assert.deepEqual(listing(), before);

  fs.mkdirSync(path.join(home.vault, ".git/hooks"), { recursive: true });
  const hook = `#!/bin/sh\nexec "${binary}" check . --home "${nowhere}"\n`;
  fs.writeFileSync(path.join(home.vault, ".git/hooks/pre-commit"), hook, { mode: 0o755 });
  assert.throws(() => home.git("commit", "--message", "Oops"), /card\.md:3: This line holds a payment card/);
});
