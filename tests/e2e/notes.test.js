// Notes as Obsidian, Logseq and people leave them: in the vault, and imported.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";

import { withAgents } from "./helpers/agents.js";
import { revise } from "./helpers/devices.js";
import { MockEmbedder } from "./helpers/embedder.js";
import { counts, exported, importing, scratch, zip } from "./helpers/exports.js";
import { everythingInGit, everythingShown, inVault, look, move, setRules } from "./helpers/exposure.js";
import { Home, until } from "./helpers/home.js";
import { Agent, unfenced } from "./helpers/mcp.js";
import { Chat, gateway } from "./helpers/upstream.js";

const film = "---\ndirector: Ridley Scott\nrating: 7\ncssclasses: wide\n---\n";
const ids = async (api, query, fields) => (await api.recall(query, fields)).memories.map((memory) => memory.id).sort();
const problemsOf = async (api) => (await api.get("/v1/status")).problems.map((one) => `${one.path}:${one.line}`);

async function write(home, files) {
  for (const [name, text] of Object.entries(files)) home.write(name, text);
  await look(home);
}

function folderOf(home, name, files) {
  for (const [file, text] of Object.entries(files)) scratch(home, `${name}/${file}`, text);
  return path.join(home.folder, "scratch", name);
}

describe("properties", { concurrency: true }, () => {
  test("reach the model by recall, a pack, MCP and the gateway", async (t) => {
    const { home, upstream, owner } = await gateway(t);
    await write(home, { "Films/Alien.md": film, "Films/Heat.md": "---\ndirector: Michael Mann\n---\nSeen twice.\n" });
    const client = await home.client("app", "read");
    assert.deepEqual(await client.found("Ridley Scott"), ["- director: Ridley Scott\n- rating: 7"]);
    assert.deepEqual(await client.found("Michael Mann"), ["- director: Michael Mann\n\nSeen twice."]);
    assert.match(await home.ok("context", "Ridley Scott"), /Alien.*director: Ridley Scott.*rating: 7/s);
    assert.match((await new Chat(client, upstream).say("Which Ridley Scott films have I rated?")).text, /rating: 7/);

    const agent = await Agent.connect(home, { over: "http", token: client.token });
    assert.match((await agent.found("Ridley Scott"))[0], /rating: 7/);
    assert.match((await agent.call("fetch", { id: "Films/Alien.md" })).text, /rating: 7/);
    const heat = await agent.call("fetch", { id: "Films/Heat.md" });
    assert.deepEqual([heat.text, heat.metadata.properties].map(unfenced), ["Seen twice.", "- director: Michael Mann"]);
    assert.deepEqual([(await owner.memory("Films/Alien.md")).content, home.read("Films/Alien.md")], ["", film]);

    await write(home, { "Films/Alien.md": film.replace("7", "9") });
    assert.match((await client.found("Ridley Scott"))[0], /rating: 9/);
  });

  test("of a collection's notes outdate nothing, and stay out of the profile", async (t) => {
    const home = await Home.serving(t, { model: true });
    const films = { Alien: "Ridley Scott", Gladiator: "Ridley Scott", Heat: "Michael Mann", Ponyo: "Hayao Miyazaki" };
    const page = (name, at) => `---\ncategories:\n  - "[[Movies]]"\ndirector: "[[${name}]]"\nrating: ${6 + at}\n---\n`;
    await write(
      home,
      Object.fromEntries(Object.entries(films).map(([title, name], at) => [`Films/${title}.md`, page(name, at)])),
    );
    await home.owner.fresh();
    const { memories } = await home.owner.recall("Which films did Ridley Scott direct?");
    assert.deepEqual(
      memories
        .slice(0, 2)
        .map((one) => one.title)
        .sort(),
      ["Alien", "Gladiator"],
    );
    assert.deepEqual(
      memories.flatMap((one) => one.newer_than ?? []),
      [],
    );
    assert.deepEqual((await home.owner.get("/v1/profile")).entries, []);
  });

  test("reach a coding agent by its hook", async (t) => {
    const { person, session } = await withAgents(t, ["claude-code"]);
    await write(person.home, { "Films/Alien.md": film });
    assert.match(await session("claude-code").prompt("which Ridley Scott films have I rated?"), /rating: 7/);
  });

  test("are imported, once, and are private if they are about health", async (t) => {
    const home = await Home.serving(t);
    const folder = folderOf(home, "films", {
      "Alien.md": film,
      "Gladiator.md": film,
      "Visit.md": "---\nnote: I was diagnosed with diabetes\n---\n",
    });
    assert.deepEqual(counts(await importing(home, folder)), [3, 0, 0]);
    assert.deepEqual(counts(await importing(home, folder)), [0, 3, 0]);
    const client = await home.client("app", "read");
    const { memories } = await client.recall("Ridley Scott");
    assert.deepEqual(memories.map((one) => one.title).sort(), ["Alien", "Gladiator"]);
    assert.equal(memories[0].content, "- director: Ridley Scott\n- rating: 7");
    assert.doesNotMatch((await everythingShown(client, "diagnosed")) + everythingInGit(home), /diabetes/);
  });

  test("show no secret, and nothing of a private note", async (t) => {
    const embedder = await MockEmbedder.start(t);
    const home = await Home.serving(t, { env: embedder.env });
    setRules(home, ["Diary: no-upload"]);
    await write(home, {
      "Router.md": `---\nrouter: in the hall\nwifi_password: ${"doufu" + "2021"}\n---\n`,
      "Diary/Monday.md": "---\nrouter: thrown at the therapist in anger\n---\n",
      "Marked.md": "---\nprivate: true\nrouter: pawned to the therapist\n---\n",
    });
    move(home, "Diary", "Days");
    await look(home);
    await home.owner.fresh();
    const client = await home.client("app", "read");
    assert.deepEqual(await ids(client, "router"), ["Router.md"]);
    const agent = await Agent.connect(home, { over: "http", token: home.owner.token });
    const fetched = JSON.stringify(await agent.call("fetch", { id: "Router.md" }));
    assert.doesNotMatch(await everythingShown(client, "router"), /doufu|therapist/);
    assert.doesNotMatch(fetched + embedder.texts.join(), /doufu|anger/);
  });
});

describe("prose", { concurrency: true }, () => {
  test("a note with nothing to read is never a hit, and data and drawings are not indexed", async (t) => {
    const home = await Home.serving(t, { model: true });
    const data = Buffer.from(Array.from({ length: 30_000 }, (_, at) => (at * at) % 251)).toString("base64");
    await write(home, {
      "Kiln empty.md": "---\ncssclasses: wide\n---\n",
      "Kiln bullet.md": "-\n",
      "Kiln query.md": "# Kiln\n\n```dataview\nLIST FROM #porcelain\n```\n",
      "Kiln plan.md": `---\nexcalidraw-plugin: parsed\n---\n# Excalidraw Data\n\`\`\`compressed-json\n${data}\n\`\`\`\n`,
      "Photo.md": `The kiln is blue. %%porcelain%%\n\n![](data:image/png;base64,${data})\n`,
    });
    await home.owner.fresh();
    for (const query of ["kiln", "porcelain", "what is the capital of Peru?"]) {
      const found = await ids(home.owner, query, { min_score: 0 });
      assert.deepEqual(
        found.filter((id) => id !== "Photo.md"),
        [],
      );
    }
    assert.deepEqual(await home.owner.found("kiln"), ["The kiln is blue. \n\n![](data:…)"]);
    assert.ok((await home.owner.memory("Photo.md")).content.includes(data));
  });

  test("above a page's first record is searched, changed and purged apart from the records", async (t) => {
    const home = await Home.serving(t);
    const record = "---\nid: celadon\n---\n\nCeladon needs reduction.\n";
    await home.commit({ "domains/projects/glazes.md": `# Glazes\n\nSieve every glaze twice.\n\n${record}` });
    const id = "domains/projects/glazes.md";
    assert.deepEqual(await ids(home.owner, "sieve"), [id]);
    await revise(home.owner, "UPDATE", id, { old_value: "twice", new_value: "thrice" });
    assert.deepEqual(await home.owner.found("sieve"), ["# Glazes\n\nSieve every glaze thrice."]);
    await home.ok("purge", id, "--yes");
    assert.doesNotMatch(everythingInGit(home), /Sieve/);
    assert.deepEqual(await home.owner.found("celadon"), ["Celadon needs reduction."]);
    home.assertClean();
  });

  test("above a page's first record can be retired or made private, and the records stay", async (t) => {
    const home = await Home.serving(t);
    const page = (word) => `Remember the ${word} always.\n\n---\nid: ${word}-record\n---\n\nCeladon number ${word}.\n`;
    const [one, two, three] = ["sieve", "ladle", "brush"].map((word) => `domains/projects/${word}.md`);
    await home.commit({ [one]: page("sieve"), [two]: page("ladle"), [three]: page("brush") });
    const client = await home.client("app", "read");
    const archived = await revise(home.owner, "ARCHIVE", one);
    await revise(home.owner, "SUPERSEDE", two, { old_value: "always", new_value: "never" });
    await home.ok("private", three);
    assert.deepEqual(await client.found("remember"), ["Remember the ladle never."]);
    assert.deepEqual(await ids(client, "celadon"), ["brush-record", "ladle-record", "sieve-record"]);
    await home.ok("undo", archived.transaction_id);
    assert.equal(home.read(one), page("sieve"));
    await home.ok("purge", three, "--history", "--yes");
    assert.doesNotMatch(everythingInGit(home), /the brush/);
    assert.deepEqual([await problemsOf(home.owner), await ids(client, "brush")], [[], ["brush-record"]]);
    home.assertClean();
  });
});

describe("a folder of notes", { concurrency: true }, () => {
  const graph = {
    "logseq/config.edn": '{:hidden ["/archive"]}',
    "logseq/bak/pages/Kiln%3A Heron/2025-06-18T10_00_00.000Z.Desktop.md": "- The kiln fires to cone 6\n",
    "logseq/version-files/local/pages/Kiln.md": "- The kiln fires to cone 7\n",
    "archive/Kiln.md": "- The kiln fires to cone 8\n",
    "pages/Kiln%3A Heron.md":
      "tags:: studio, [[high fire]]\r\n\r\n- The kiln fires to cone 10\r\n  collapsed:: true\r\n",
    "pages/Templates.md": "- Firing\n  template:: firing\n  - The kiln fires to cone\n",
    "journals/2025_06_18.md": "- Mended the wheel\n",
    "journals/2025-03-05.md": "- Bought a wheel\n",
    ".obsidian/templates.json": '{"folder": "Forms"}',
    "Forms/Firing.md": "The kiln fires to cone {{cone}}\n",
  };

  async function assertGraphIsRead({ owner }) {
    const memories = (await owner.recall("kiln cone", { min_score: 0 })).memories.filter(
      (one) => !/wheel/.test(one.content),
    );
    assert.equal(memories.length, 1, JSON.stringify(memories));
    assert.partialDeepStrictEqual(memories[0], { title: "Kiln: Heron", tags: ["studio", "high fire"] });
    assert.match(memories[0].content, /cone 10$/);
    const days = (await owner.recall("wheel")).memories.map((memory) => memory.recorded_at);
    assert.deepEqual(days.sort(), ["2025-03-05", "2025-06-18"]);
    assert.deepEqual(
      (await owner.found("What did I do this week?")).filter((one) => /wheel/.test(one)),
      [],
    );
    assert.equal((await owner.found("What did I do in March 2025?"))[0], "- Bought a wheel");
  }

  test("in the vault is dated by its names, without backups and templates", async (t) => {
    const home = await Home.serving(t);
    await write(home, graph);
    await assertGraphIsRead(home);
  });

  for (const packed of [false, true]) {
    test(`is imported in the same way from ${packed ? "an archive" : "the disk"}`, async (t) => {
      const home = await Home.serving(t);
      const inFolder = Object.fromEntries(Object.entries(graph).map(([name, text]) => [`graph/${name}`, text]));
      await importing(home, packed ? scratch(home, "graph.zip", zip(inFolder)) : folderOf(home, "graph", graph));
      await assertGraphIsRead(home);
    });
  }

  test("has its links reported, and not followed", async (t) => {
    const home = await Home.serving(t);
    const outside = folderOf(home, "outside", { "Kiln.md": "The kiln is called Heron.\n", "bowl.png": "PNG" });
    const links = { Shared: "", "Kiln.md": "Kiln.md", "bowl.png": "bowl.png" };
    for (const [name, to] of Object.entries(links)) fs.symlinkSync(path.join(outside, to), inVault(home, name));
    const reported = async () => (await look(home)) && problemsOf(home.owner);
    assert.deepEqual(await reported(), ["Kiln.md:1", "Shared:1"]);
    await home.restart();
    assert.deepEqual(await reported(), ["Kiln.md:1", "Shared:1"]);
    assert.deepEqual([await home.owner.found("Heron"), await problemsOf(await home.client("app", "read"))], [[], []]);
    assert.match((await home.run(["check"])).stdout, /Shared.*links are not followed/);

    fs.unlinkSync(inVault(home, "Kiln.md"));
    assert.deepEqual(await reported(), ["Shared:1"]);
    home.write("POLICY.md", "---\nignore: [Shared]\n---\n");
    assert.deepEqual(await reported(), []);

    const folder = folderOf(home, "notes", { "Wheel.md": "The wheel is new.\n" });
    fs.symlinkSync(outside, path.join(folder, "Shared"));
    assert.match((await home.run(["import", folder])).stdout, /Shared.*link/);
    assert.deepEqual(
      (await exported(home)).map((memory) => memory.content),
      ["The wheel is new."],
    );
  });
});

describe("a bad character", { concurrency: true }, () => {
  const bytes = (text) => Buffer.from(text, "latin1");

  test("in a page costs only itself, and survives a change to the next record", async (t) => {
    const home = await Home.serving(t, { env: { MEMOOR_SYNC_QUIET: "1" } });
    const page = (drink) =>
      `---\nid: cafe\n---\n\nThe caf\xe9 opens at nine.\n\n---\nid: tea\n---\n\nI drink ${drink}.\n`;
    await write(home, { "domains/notes/town.md": bytes(page("oolong")), "Wide.md": Buffer.from("Nine", "utf16le") });
    assert.deepEqual(await home.owner.found("nine"), ["The caf\uFFFD opens at nine."]);
    assert.deepEqual(await problemsOf(home.owner), ["Wide.md:1", "domains/notes/town.md:5"]);
    await until(() => home.git("ls-files").includes("town.md"));
    await revise(home.owner, "UPDATE", "tea", { content: "I drink sencha." });
    assert.match(fs.readFileSync(inVault(home, "domains/notes/town.md"), "latin1"), /caf\xe9 opens.*sencha/s);
    await home.ok("purge", "cafe", "--yes");
    assert.doesNotMatch(everythingInGit(home), /opens at nine/);
  });

  test("in a file's name leaves the note searchable", { skip: process.platform !== "linux" }, async (t) => {
    const home = await Home.serving(t);
    fs.writeFileSync(bytes(inVault(home, "caf\xe9.md")), "It opens at nine.\n");
    await look(home);
    assert.deepEqual(await ids(home.owner, "nine"), ["caf%E9.md"]);
    assert.match((await home.owner.get("/v1/status")).problems[0].message, /Rename it/);
  });

  test("in a request or an import costs only itself", async (t) => {
    const home = await Home.serving(t);
    await home.owner.add("The beach was warm \ud83c", { title: "Trip\u0007" });
    await home.owner.add("The kiln\0 is blue.");
    const { stdout } = await home.run(["import", scratch(home, "Town.md", bytes("The caf\xe9 opens at nine.\n"))]);
    assert.match(stdout, /Town\.md:1.*not UTF-8/);
    assert.deepEqual(
      (await exported(home)).map((memory) => memory.content),
      ["The beach was warm \uFFFD", "The caf\uFFFD opens at nine.", "The kiln\uFFFD is blue."],
    );
  });
});
