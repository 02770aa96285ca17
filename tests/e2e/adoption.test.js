// A folder or a repository that had notes before Memoor came.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { addition, change, id, page } from "./helpers/deadline.js";
import { Home, long, until } from "./helpers/home.js";
import { Agent } from "./helpers/mcp.js";

const env = { MEMOOR_SYNC_QUIET: "1" };
const history = (home) => home.git("log", "--all", "--patch");
const ids = async (api, query) => (await api.recall(query, { limit: 100 })).memories.map((one) => one.id).sort();
const edit = (home, from, to) => home.write("POLICY.md", home.read("POLICY.md").replace(from, to));

const filler = (topic) => Array.from({ length: 150 }, (_, at) => `Line ${at} is about ${topic}.`).join("\n");
const obsidian = {
  ".obsidian/app.json": JSON.stringify({ userIgnoreFilters: ["Old stuff/", "/^tmp/"] }),
  ".obsidian/templates.json": JSON.stringify({ folder: "Meta/Templates" }),
  ".trash/deleted.md": "Porcelain, deleted.\n",
  "INDEX.md": "Porcelain is on my list of secrets.\n",
  "Journal/monday.md": "---\nstatus: in-progress\n---\nI broke the porcelain.\n",
  "Meta/Templates/daily.md": "---\nrecorded_at: {{date}}\n---\nPorcelain template.\n",
  "Old stuff/old.md": "Old porcelain.\n",
  "Sources/letter.md": "---\nid: 202609111200\n---\nA letter on porcelain.\n",
  "Work/glazes.md": `# Glazes\n\n## Celadon\n\n${filler("green")}\n\n## Tenmoku\n\n${filler("iron")}\n\nIt suits porcelain.\n`,
  "attachments/bowl.png": "porcelain",
};

describe("adoption", { concurrency: true }, () => {
  test("an Obsidian vault shows and commits nothing until it is opened and released", async (t) => {
    const home = new Home(t, { env });
    const more = long ? 10_000 : 20;
    for (const [file, text] of Object.entries(obsidian)) home.write(file, text);
    for (let at = 0; at < more; ++at) home.write(`Work/${at % 40}/笔记 ${at}.md`, `Stoneware number ${at}.\n`);
    assert.match(await home.ok("init"), /AI clients see only the folders that you open/);
    await home.start();
    const agent = await home.client("agent", "write");
    await until(async () => (await home.owner.get("/v1/status")).records === more + 3);
    await until(async () => (await ids(home.owner, "porcelain")).length === 3);
    assert.deepEqual(await ids(home.owner, "porcelain"), ["202609111200", "Journal/monday.md", "Work/glazes.md"]);
    assert.partialDeepStrictEqual(await home.owner.get("/v1/status"), { adopted: "held", problems: [] });
    const status = await agent.get("/v1/status");
    assert.deepEqual([status.records, status.problems, status.adopted], [0, [], undefined]);
    const { sdk } = await Agent.connect(home, { over: "http", token: agent.token });
    assert.match((await sdk.readResource({ uri: "memoor://guide/INDEX.md" })).contents[0].text, /This page is its map/);

    // Memoor's own records work at once, and are all that is committed.
    assert.equal((await agent.add("The kiln is called Heron.")).status, "applied");
    assert.deepEqual(await agent.found("Heron"), ["The kiln is called Heron."]);
    edit(home, "folders:\n", "folders:\n  Work: { domain: projects, privacy: internal }\n");
    await until(async () => (await agent.get("/v1/status")).records === more + 2);
    const hit = await until(async () => (await agent.recall("tenmoku porcelain")).memories[0]);
    assert.deepEqual([hit.id, hit.domain], ["Work/glazes.md", "projects"]);
    assert.match(hit.content, /^# Glazes › Tenmoku\n\n(Line \d+ is about iron\.\s+)*It suits porcelain\.$/);
    const update = change("UPDATE", hit, { old_value: "suits", new_value: "flatters" });
    await agent.refused("forbidden", "POST", "/v1/transactions", update);
    home.write("domains/people.md", "---\nid: ana\n---\nAna cycles.\n");
    await until(() => history(home).includes("Ana cycles"));
    assert.doesNotMatch(history(home), /porcelain|stoneware/i);

    edit(home, "adopted: held", "adopted: released");
    await until(() => !/Work|POLICY/.test(home.git("--no-optional-locks", "status", "--porcelain")));
    const committed = home.git("ls-tree", "--name-only", "HEAD").split("\n").join(" ");
    assert.equal(committed, "POLICY.md Work audit decisions domains sessions superseded transactions");
    assert.equal((await agent.post("/v1/transactions", update)).status, "applied");
    for (const file of Object.keys(obsidian).filter((name) => !name.startsWith("Work"))) {
      assert.equal(home.read(file), obsidian[file]);
    }
    const { problems } = await home.owner.get("/v1/status");
    assert.deepEqual(
      problems.map((problem) => problem.path),
      ["INDEX.md", "POLICY.md", "Sources"],
    );
  });

  test("a repository's history is held even if it has no notes, and records for Memoor are not closed", async (t) => {
    const home = new Home(t, { env });
    home.write("domains/projects.md", page);
    home.git("init", "--quiet");
    home.git("add", ".");
    home.git("commit", "--quiet", "--message", "Mine");
    await home.start();
    assert.match(home.log, /adopted: released/);
    const agent = await home.client("agent", "write");
    const moved = change("UPDATE", await agent.memory(id), { new_value: "2026-10-22" });
    assert.equal((await home.owner.post("/v1/transactions", moved)).status, "applied");
    assert.match(await home.ok("status"), /Adopted .*nothing is pushed/);
  });

  test("a POLICY.md of the user's own is neither changed nor shown, and opens nothing", async (t) => {
    const home = new Home(t, { env });
    const policy = "# Insurance\n\nThe porcelain is insured.\n";
    home.write("POLICY.md", policy);
    home.write("Journal/monday.md", "I broke the porcelain.\n");
    home.write("Work/order.md", "Order porcelain.\n");
    await home.start();
    const agent = await home.client("agent", "write");
    assert.equal((await agent.post("/v1/transactions", addition("Use stoneware."))).status, "applied");
    assert.deepEqual([await ids(agent, "porcelain"), home.read("POLICY.md")], [[], policy]);

    home.write("POLICY.md", `---\nfolders:\n  Work: internal\n---\n${policy}`);
    await home.restart();
    await until(async () => (await ids(agent, "porcelain")).length > 0);
    assert.deepEqual(await ids(agent, "porcelain"), ["Work/order.md"]);
    assert.equal((await home.owner.get("/v1/status")).adopted, "held");
    assert.doesNotMatch(history(home), /porcelain/);
  });
});
