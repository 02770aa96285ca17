// What has been private stays closed until the owner opens it.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";

import { bareRemote, converge, revise, sync, twoDevices } from "./helpers/devices.js";
import {
  closedPaths,
  everythingInGit,
  everythingShown,
  inVault,
  look,
  move,
  setRules,
  withReader,
} from "./helpers/exposure.js";
import { Home } from "./helpers/home.js";

const entry = "I told the therapist about the violet dream. It helped a little.\n";

async function journal(t, rules = ["Journal: no-upload"], files = { "Journal/2026/monday.md": entry }) {
  const remote = bareRemote(t);
  const { home, owner, reader } = await withReader(t, remote);
  home.git("branch", "older");
  setRules(home, rules);
  for (const [file, text] of Object.entries(files)) home.write(file, text);
  await sync(home);
  const assertClosed = async () => {
    await sync(home);
    assert.doesNotMatch(await everythingShown(reader, "violet"), /violet/);
    assert.doesNotMatch(everythingInGit(home) + remote.history(), /violet/);
  };
  return { home, owner, reader, remote, assertClosed };
}

const messages = async (api) =>
  (await api.get("/v1/status")).problems.map((one) => `${one.path}: ${one.message}`).join("\n");

describe("what was private", { concurrency: 2 }, () => {
  test("a renamed folder stays closed, new notes in it too, until one command opens it", async (t) => {
    const { home, owner, reader, remote, assertClosed } = await journal(t);
    move(home, "Journal", "Diary");
    await assertClosed();
    home.write("Diary/tuesday.md", "Another violet night.\n");
    await assertClosed();
    assert.equal((await owner.found("violet")).length, 2);
    assert.match(await messages(owner), /^Diary: .*`no-upload`.*`memoor open`/m);
    assert.doesNotMatch(await messages(reader), /Diary/);

    await home.stop();
    fs.rmSync(path.join(home.folder, "index"), { recursive: true });
    await home.start();
    await assertClosed();
    const unasked = await home.run(["open"]);
    assert.deepEqual([unasked.code, await closedPaths(home)], [1, ["Diary"]]);
    assert.match(unasked.stdout, /Diary +2 notes, from no-upload to internal/);

    await home.ok("open", "--yes");
    assert.equal((await reader.found("violet")).length, 2);
    assert.match(await home.ok("open", "--yes"), /Nothing waits/);
    await sync(home);
    assert.match(remote.history(), /violet dream/);
    assert.equal(await messages(owner), "");
  });

  test("a rule for the new name ends the question, and what was opened can be closed for good again", async (t) => {
    const { home, reader } = await journal(t);
    move(home, "Journal", "Diary");
    await look(home);
    setRules(home, ["Diary: no-upload"]);
    assert.deepEqual(await closedPaths(home), []);
    setRules(home, []);
    await home.ok("open", "Diary", "--yes");
    assert.equal((await reader.found("violet")).length, 1);
    setRules(home, ["Days: private"]);
    move(home, "Diary", "Days");
    await look(home);
    move(home, "Days/2026/monday.md", "loose.md");
    assert.deepEqual(await closedPaths(home), ["loose.md"]);
    assert.deepEqual(await reader.found("violet"), []);
  });

  test("a rename, a copy or a paste while the server is down opens nothing, and closes nothing else", async (t) => {
    const { home, reader, assertClosed } = await journal(t);
    home.write("Work/plan.md", "The launch is on Monday.\n");
    await look(home);
    await home.stop();
    home.write(
      "Work/scraps.md",
      `Order more clay and call the supplier about the late invoice from March.\n\n${entry}`,
    );
    home.write("A copy.md", `\uFEFF${entry.replace("\n", "\r\n")}And a violet afterthought.`);
    move(home, "Journal/2026/monday.md", "Work/renamed.md");
    await home.start();
    await assertClosed();
    assert.deepEqual(await closedPaths(home), ["A copy.md", "Work/renamed.md", "Work/scraps.md"]);
    assert.deepEqual(await reader.found("launch"), ["The launch is on Monday."]);
  });

  test("a paste is closed though it is first seen with its source, and a copy though its lines are short", async (t) => {
    const list = "- violet\n- 离婚\n- 欠债\n- told mum\n- cried\n";
    const { home, assertClosed } = await journal(t, undefined, { "Journal/list.md": list });
    await home.stop();
    home.write("Journal/monday.md", `${entry}Then it rained.\n`);
    home.write("A paste.md", entry);
    home.write("Copy.md", `${list}- tired\n`);
    await home.start();
    await assertClosed();
    assert.deepEqual(await closedPaths(home), ["A paste.md", "Copy.md"]);
  });

  test("a place that a rule was surely meant for waits for the owner, who is told of the slip", async (t) => {
    const pages = ["Dairy farm/a.md", "Diary/a.md", "Health.md", "Journal (1)/a.md", "Life/Taxes/a.md"];
    const files = Object.fromEntries(pages.map((page, at) => [page, at > 0 ? `violet ${at}\n` : "Cows.\n"]));
    const rules = ["Journal", "Dairy", "Health", "Taxes"].map((name) => `${name}: no-upload`);
    const { home, owner, reader, assertClosed } = await journal(t, rules, files);
    await assertClosed();
    assert.deepEqual(await closedPaths(home), ["Diary", "Health.md", "Journal (1)", "Life/Taxes"]);
    assert.match(await messages(owner), /"Taxes" matches nothing. Did you mean "Life\/Taxes"/);

    await home.ok("open", "--yes");
    await home.restart();
    home.write("Diary/b.md", "violet 5\n");
    assert.deepEqual([await closedPaths(home), await messages(owner)], [[], ""]);
    assert.equal((await reader.found("violet")).length, 5);
  });

  test("a template's lines, a mark's own line, a reused name and a slipped drag close nothing else", async (t) => {
    const template = "What am I grateful for today?\n- [ ] Review the inbox and calendar\n- [ ] Walk for an hour\n";
    const { home, owner, assertClosed } = await journal(t, undefined, {
      "Templates/day.md": template,
      "Daily/1.md": `${template}Bought bread.\n`,
      "Daily/2.md": template,
      "Journal/a.md": entry,
      "Journal/b.md": "A violet quarrel.\n",
      "Untitled.md": "- private:: true\n- saw violet\n",
    });
    home.write("Daily/2.md", `---\nprivate: true\n---\n${template}Felt violet.\n`);
    for (const [from, to] of [
      ["Untitled.md", "Lawyer.md"],
      ["Journal/a.md", "Work/a.md"],
      ["Work/a.md", "Journal/a.md"],
    ]) {
      move(home, from, to);
      await look(home);
    }
    home.write("Daily/3.md", `${template}Rain.\n`);
    home.write("Untitled.md", 'In package.json:\n```json\n"private": true\n```\n');
    home.write("Work/standup.md", "Standup is at ten.\n");
    assert.deepEqual(await closedPaths(home), []);
    await home.stop();
    fs.rmSync(path.join(home.folder, "index"), { recursive: true });
    await home.start();
    await assertClosed();
    assert.deepEqual(await closedPaths(home), []);
    assert.doesNotMatch(await messages(owner), /Templates|Daily\/[13]/);
  });

  test("a template is known also when its notes are first seen with a private one", async (t) => {
    const template = "What am I grateful for today?\n- [ ] Review the inbox and calendar\n";
    const { home, assertClosed } = await journal(t, undefined, {});
    await home.stop();
    for (const day of [1, 2, 3]) home.write(`Daily/${day}.md`, `${template}Fired kiln ${day}.\n`);
    home.write("Journal/a.md", `${template}Felt violet.\n`);
    await home.start();
    await assertClosed();
    assert.deepEqual(await closedPaths(home), []);
  });

  test("a near copy closes as soon as its original is made private", async (t) => {
    const { home, reader } = await journal(t, [], { "a.md": entry, "b.md": `${entry}And more.\n` });
    await home.ok("private", "a.md");
    assert.deepEqual(await reader.found("violet"), []);
  });

  test("a checkout of a branch older than the rule serves and commits nothing", async (t) => {
    const { home, owner, reader } = await journal(t);
    home.git("checkout", "--quiet", "older");
    home.write("Journal/later.md", "Written in violet ink meanwhile.\n");
    assert.deepEqual(await closedPaths(home), ["Journal"]);
    await owner.send("POST", "/v1/sync");
    assert.doesNotMatch((await everythingShown(reader, "violet")) + everythingInGit(home), /violet/);
    home.git("checkout", "--quiet", "main");
    assert.equal(home.read("Journal/2026/monday.md"), entry);
    assert.deepEqual(await closedPaths(home), []);
  });

  test("a mark taken off a note, a rule with an exception and commit_sensitive all wait for the owner", async (t) => {
    const files = {
      "a.md": "---\nprivate: true\n---\nA violet debt.\n",
      "b.md": "privacy:: sensitive\n\n- A violet pill\n",
      "Work/Team/c.md": entry,
    };
    const { home, reader, remote, assertClosed } = await journal(t, ["Work: sensitive"], files);
    await assertClosed();
    home.write("a.md", "A violet debt, paid.\n");
    setRules(home, ["Work: sensitive", "Work/Team: internal"], "commit_sensitive: true\n");
    await assertClosed();
    assert.deepEqual(await closedPaths(home), ["POLICY.md", "Work/Team", "a.md"]);
    await home.ok("open", "Work/Team", "--yes");
    assert.deepEqual(await reader.found("violet"), [entry.trim()]);
    await home.ok("open", "POLICY.md", "--yes");
    await sync(home);
    assert.match(remote.history(), /violet pill/);
    assert.deepEqual(await closedPaths(home), ["a.md"]);
  });

  test("a rule that another device drops still holds here", async (t) => {
    const { laptop, desk, remote } = await twoDevices(t, (home) => setRules(home, ["Journal: no-upload"]));
    desk.write("Journal/monday.md", entry);
    setRules(laptop, []);
    await converge(laptop, desk);
    await sync(desk);
    assert.deepEqual(await closedPaths(desk), ["Journal"]);
    assert.doesNotMatch(remote.history(), /violet/);
  });

  test("an adopted folder opens at the first yes, and after that waits like any other", async (t) => {
    const home = new Home(t);
    const template = "What went well today, and what did not?\n";
    home.write("Projects/kiln.md", `${template}The kiln.\n`);
    home.write("Sources/book.md", "A book on kiln design.\n");
    home.write("Inbox/dream.md", template + entry);
    home.write("Inbox/debt.md", "I owe Sam 40k\n");
    await home.start();
    const reader = await home.client("reader", "read");
    const adopted = home.read("POLICY.md");
    const opened = adopted
      .replace("folders:\n", "folders:\n  Projects: internal\n")
      .replace("Sources: sensitive", "Sources: internal");
    await look(home);
    home.write("POLICY.md", opened);
    home.write("Projects/new.md", template);
    await look(home);
    assert.deepEqual(await closedPaths(home), []);
    assert.equal((await reader.found("kiln")).length, 2);

    move(home, "Inbox/dream.md", "Projects/dream.md");
    assert.deepEqual(await closedPaths(home), ["Projects/dream.md"]);
    await home.owner.post("/v1/reindex");
    assert.deepEqual(await closedPaths(home), ["Projects/dream.md"]);
    await home.stop();
    home.write("Projects/debt.md", `${home.read("Inbox/debt.md")}Pay it back by June, at the very latest.\n`);
    fs.rmSync(inVault(home, "Inbox/debt.md"));
    await home.start();
    assert.deepEqual(await closedPaths(home), ["Projects/debt.md", "Projects/dream.md"]);
    home.write("POLICY.md", adopted);
    await look(home);
    home.write("POLICY.md", opened);
    await look(home);
    assert.deepEqual(await reader.found("kiln violet"), []);
  });

  test("an adopted vault's daily notes open beside a private one of their template, and can be moved", async (t) => {
    const home = new Home(t);
    const template = "What am I grateful for today?\n- [ ] Review the inbox and calendar\n- [ ] Walk for an hour\n";
    home.write("Daily/0.md", `---\nprivate: true\n---\n${template}Felt violet.\n`);
    for (const day of [1, 2, 3, 4]) home.write(`Daily/${day}.md`, `${template}Fired kiln ${day}.\n`);
    await home.start();
    const reader = await home.client("reader", "read");
    await look(home);
    home.write(
      "POLICY.md",
      home.read("POLICY.md").replace("folders:\n", "folders:\n  Daily: internal\n  Archive: internal\n"),
    );
    assert.deepEqual(await closedPaths(home), []);
    move(home, "Daily", "Archive/2026");
    assert.deepEqual(await closedPaths(home), []);
    assert.deepEqual([(await reader.found("kiln")).length, await reader.found("violet")], [4, []]);
  });

  test("sync tools' copies are reported, and never count as current or open", async (t) => {
    const { home, owner, reader, assertClosed } = await journal(t, ["Health.md: no-upload"], { "Health.md": entry });
    const rent = await owner.add("The rent is 900 euros.", { id: "rent" });
    const copies = [
      "Health (conflicted copy 2026-12-29).md",
      rent.path.replace(".md", ".sync-conflict-20261229-101500-ABCDEF1.md"),
    ];
    home.write(copies[0], "Other violet words.\n");
    home.write("Health 2.md", "Yet more violet words.\n");
    for (const copy of [copies[1], rent.path.replace(".md", " 2.md")]) home.write(copy, home.read(rent.path));
    await home.ok("forget", "rent");
    await assertClosed();
    assert.deepEqual(await owner.found("rent"), []);
    const reported = (await messages(owner)) + (await home.run(["check"])).stdout;
    for (const copy of copies) assert.equal(reported.split(`${copy}:`).length, 3, reported);
    assert.doesNotMatch(home.git("ls-files") + (await messages(reader)), /conflict/);

    move(home, copies[0], "From the laptop.md");
    await assertClosed();
  });

  test("Logseq's drafts of private pages are neither served nor pushed", async (t) => {
    const files = { "journals/2026_12_01.md": entry, "pages/health.md": "private:: true\n\n- Pills at noon\n" };
    const drafts = [
      "bak/journals/2026_12_01/1.Desktop.md",
      "bak/pages/health/1.Desktop.md",
      ".recycle/journals_2026_11_02.md",
    ];
    for (const [at, draft] of drafts.entries()) files[`logseq/${draft}`] = `- A violet draft, number ${at}\n`;
    const { home, owner, remote, assertClosed } = await journal(t, ["journals: no-upload"], files);
    await assertClosed();
    home.git("add", "logseq");
    home.git("commit", "--quiet", "--message", "Backup");
    assert.equal((await owner.refused("unavailable", "POST", "/v1/sync", {})).files.length, drafts.length);
    assert.doesNotMatch(remote.history(), /violet/);
  });

  test("a fence left open gives nobody another user's record, and is reported", async (t) => {
    const home = await Home.serving(t);
    const [bob, ann] = [
      await home.client("bob", "read", { user: "bob" }),
      await home.client("ann", "read", { user: "ann" }),
    ];
    const page = (closer) =>
      `---\nid: bob-1\nuser_id: bob\n---\nRun:\n\`\`\`sh\nmake\n${closer}\n---\nid: ann-1\nuser_id: ann\n---\nAnn's violet.\n\n\`\`\`js\nx()\n\`\`\`\n`;
    await home.commit({ "domains/notes.md": page("") });
    assert.doesNotMatch(await everythingShown(bob, "violet", ["bob-1"]), /violet/);
    assert.match((await home.run(["check"])).stdout, /domains\/notes.md:6: This code fence/);
    await home.commit({ "domains/notes.md": page("```\n") });
    assert.match((await bob.memory("bob-1")).content, /make/);
    assert.match((await ann.memory("ann-1")).content, /violet/);
  });

  test("a private record's id reaches neither Git nor a client, and the link still works", async (t) => {
    const { home, owner, reader, assertClosed } = await journal(t, [], {});
    await owner.add("Diagnosed in May.", { id: "violet-diagnosis", privacy: "sensitive" });
    await owner.add("No meetings on Fridays.", {
      id: "fridays",
      depends_on: ["violet-diagnosis"],
      source: "violet-diagnosis",
    });
    await owner.add("In good health.", { id: "health" });
    await revise(owner, "ARCHIVE", "health", { superseded_by: "violet-diagnosis" });
    home.write("by-hand.md", "---\ndepends_on: [violet-diagnosis]\n---\nWalks at noon.\n");
    const request = {
      operation: "ADD",
      domain: "notes",
      content: "Naps.",
      depends_on: ["violet-diagnosis"],
      source: "me",
      reason: "New",
    };
    home.write("transactions/inbox/naps.json", JSON.stringify(request));
    const [waiting] = (await owner.get("/v1/transactions?status=pending")).transactions;
    await owner.post(`/v1/transactions/${waiting.id}/approve`);
    await revise(reader, "UPDATE", "fridays", { depends_on: ["health"] });
    await assertClosed();
    assert.deepEqual((await owner.memory("fridays")).depends_on, ["health", "violet-diagnosis"]);
    assert.equal((await owner.memory("health")).superseded_by, "violet-diagnosis");
    assert.ok((await owner.get("/v1/memory/violet-diagnosis/graph")).nodes.some((node) => node.id === "fridays"));
    assert.match(await messages(owner), /by-hand.md: This header names a private record/);
    assert.ok(fs.existsSync(inVault(home, "by-hand.md")));
  });

  test("a level set by hand covers the record's older versions and diffs", async (t) => {
    const { home, reader } = await journal(t, [], {});
    await reader.add("Owes violet 100.", { id: "debt" });
    for (const new_value of [200, 300]) await revise(reader, "SUPERSEDE", "debt", { new_value });
    const { path: file } = await reader.memory("debt");
    assert.match(await everythingShown(reader, "violet"), /violet 100/);
    home.write(file, home.read(file).replace("id: debt\n", "id: debt\nprivacy: sensitive\n"));
    await look(home);
    assert.doesNotMatch(await everythingShown(reader, "violet", ["debt"]), /violet/);
    home.git("checkout", "--", file);
    await look(home);
    assert.doesNotMatch(await everythingShown(reader, "violet", ["debt"]), /violet/);
    await home.ok("open", file, "--yes");
    assert.match(await everythingShown(reader, "violet"), /violet 100/);
  });
});
