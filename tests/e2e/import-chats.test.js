// The exports of Claude and ChatGPT, as they come today.

import assert from "node:assert/strict";
import path from "node:path";
import { describe, test } from "node:test";

import { chatGptChat, counts, exported, importing, scratch, zip } from "./helpers/exports.js";
import { Home } from "./helpers/home.js";

const project = "0198c0de-1111-7222-8333-444455556666";
const page = (name, ...lines) =>
  `---\nname: ${name}\ndescription: Read this: when it matters\n---\n${lines.join("\n")}\n`;
const memoryFiles = {
  "/profile.md": page("profile", "- [stated] Runs a pottery studio", "- [inferred] Works alone"),
  "/preferences.md": `\uFEFF${page("preferences", "", "- [stated] 回答要简短").replaceAll("\n", "\r\n")}`,
  "/people/mei.md": page("mei", "- [stated] Likes tea", "## Visits", "- [stated] Comes on Mondays"),
  [`/projects/${project}/areas/shop.md`]: page("shop", "- [stated] The checkout is half built"),
};
const parts = {
  "memories-000": {
    "memories/0198c0de-aaaa-7bbb-8ccc-ddddeeeeffff.json": JSON.stringify({
      memory_files: Object.entries(memoryFiles).map(([path, content]) => ({ path, content, updated_at: "2026-08-20" })),
    }),
  },
  "projects-000": {
    [`projects/${project}.json`]: JSON.stringify({ uuid: project, name: "Lantern", description: "Lamps.", docs: [] }),
  },
  "conversations-000": {
    "conversations.json": JSON.stringify([{ uuid: "k1", chat_messages: [{ sender: "human", text: "Hello" }] }]),
  },
};
const archives = Object.fromEntries(Object.entries(parts).map(([name, files]) => [`${name}.zip`, zip(files)]));
const unpacked = (prefix) =>
  Object.fromEntries(
    Object.entries(parts).flatMap(([part, files]) =>
      Object.entries(files).map(([name, text]) => [prefix(part) + name, text]),
    ),
  );
const fromClaude = [
  "mei / Visits|Comes on Mondays|global|fact|stated",
  "|Lamps.|project:lantern|fact|stated",
  "mei|Likes tea|global|fact|stated",
  "profile|Runs a pottery studio|global|fact|stated",
  "shop|The checkout is half built|project:lantern|fact|stated",
  "profile|Works alone|global|fact|inferred",
  "preferences|回答要简短|global|preference|stated",
];
const rows = async (home) =>
  (await exported(home)).map((one) => [one.title, one.content, one.scope, one.kind, one.confidence].join("|"));

function folderOf(home, name, files) {
  for (const [file, content] of Object.entries(files)) scratch(home, `${name}/${file}`, content);
  return path.join(home.folder, "scratch", name);
}

describe("Claude's export in several archives", { concurrency: true }, () => {
  test("gives the same memories one archive at a time, in a folder, unpacked and in another archive", async (t) => {
    const home = await Home.serving(t);
    const manifest = { "manifest.json": '{"data_files": [{"category": "memories"}]}' };
    const downloads = folderOf(home, "downloads", { ...archives, ...manifest });
    const singly = [];
    for (const name of Object.keys(archives)) singly.push(await importing(home, path.join(downloads, name)));
    assert.deepEqual(singly.map(counts), [[6, 0, 0], [1, 0, 0], [0, 0, 0]]); // prettier-ignore
    assert.deepEqual(singly[0].warnings, []);
    assert.match(singly[2].warnings[0].cause, /memories-000\.zip/);
    assert.deepEqual(await rows(home), fromClaude);

    for (const [source, unread] of [
      [downloads, ["manifest.json"]],
      [
        folderOf(home, "renamed", { "memories-000 (1).zip": archives["memories-000.zip"], ...parts["projects-000"] }),
        [],
      ],
      [
        folderOf(
          home,
          "together",
          unpacked(() => ""),
        ),
        [],
      ],
      [folderOf(home, "apart", { ...unpacked((part) => `${part}/`), "README.md": "Mine." }), ["README.md"]],
      [scratch(home, "all.zip", zip({ ...archives, ...manifest })), ["manifest.json"]],
      [scratch(home, "twice.zip", zip({ "export/all.zip": zip(archives) })), []],
    ]) {
      const report = await importing(home, source);
      assert.deepEqual([report.format, counts(report), report.unread_names], ["claude", [0, 7, 0], unread], source);
    }
    assert.match((await home.run(["import", downloads])).stderr, /Not read: 1 file of other kinds \(manifest\.json\)/);
  });

  test("names a damaged part, and a project whose name is missing", async (t) => {
    const home = await Home.serving(t);
    const cut = archives["projects-000.zip"].subarray(0, -30);
    const report = await importing(home, folderOf(home, "downloads", { ...archives, "projects-000.zip": cut }));
    assert.equal(report.added, 6);
    assert.partialDeepStrictEqual(report.skipped_items, [{ where: "projects-000.zip" }]);
    assert.match(report.warnings[0].cause, new RegExp(`project:${project}.*projects-000\\.zip`));
  });

  test("an archive beside notes stays closed, and so does a vault inside another archive", async (t) => {
    const home = await Home.serving(t);
    const notes = folderOf(home, "notes", { "a.md": "Mine.", "old.zip": zip({ "b.md": "Attached." }) });
    assert.partialDeepStrictEqual(await importing(home, notes), { added: 1, unread_names: ["old.zip"] });
    const vault = zip({ "POLICY.md": "---\nfolders:\n  /: no-upload\n---\n", "INDEX.md": "", "c.md": "A dream." });
    const { code, stderr } = await home.run(["import", scratch(home, "outer.zip", zip({ "vault.zip": vault }))]);
    assert.equal(code, 1);
    assert.match(stderr, /vault\.zip.*by itself/s);
    const all = { "d.md": "Beside.", "old/POLICY.md": "", "old/INDEX.md": "", "old/c.md": "A dream." };
    assert.deepEqual(counts(await importing(home, folderOf(home, "all", all))), [1, 0, 1]);
  });
});

describe("ChatGPT's export", { concurrency: true }, () => {
  test("without saved memories says why, and how to paste them", async (t) => {
    const home = await Home.serving(t);
    const chats = zip({ "conversations-000.json": JSON.stringify([chatGptChat(1, [], ["Hello"])]) });
    const portal = zip({ "Activity/Conversations.zip": chats, "Activity/Files.zip": zip({ "upload.md": "Text." }) });
    const file = scratch(home, "export.zip", portal);
    const { code, stderr } = await home.run(["import", file]);
    assert.equal(code, 1);
    assert.match(stderr, /none of ChatGPT's saved memories.*Manage memories.*memoor import -/s);
    const kept = await home.run(["import", file, "--conversations"]);
    assert.equal(kept.code, 0);
    assert.match(kept.stdout + kept.stderr, /Added 1 memory.*memoor import -/s);
  });

  test("leaves out and names what the user had it forget", async (t) => {
    const home = await Home.serving(t);
    const forgotten = [
      "User lives in Hull.",
      "Has a dog named Rex. The dog is a beagle.",
      "Works at Acme.",
      "User is learning the cello.",
      "用户住在杭州。",
      "用户养了一只叫豆豆的猫。",
      "用户喜欢喝咖啡。",
    ];
    const kept = [
      "User tends to forget names.",
      "User's sister lives in Leeds.",
      "用户喜欢喝茶。",
      "用户经常忘记带钥匙。",
    ];
    const chats = [
      chatGptChat(3, ["User plays chess."]),
      chatGptChat(2, [
        "Forget that the user lives in Hull. User now lives in York.",
        "Please forget the user's dog.",
        "The user asked to forget about their job at Acme.",
        "Remove the memory that the user is learning the cello.",
        "The user no longer wants it remembered that they play chess.",
        "Forget that the user owns a boat.",
        "忘记用户住在杭州。",
        "用户要求删除关于猫的记忆。",
        "请忘掉用户喜欢喝咖啡这件事",
      ]),
      chatGptChat(1, [...forgotten, ...kept, "User plays chess."]),
    ];
    const report = await importing(home, scratch(home, "conversations.json", JSON.stringify(chats)));
    assert.deepEqual(
      (await exported(home)).map(({ content }) => content),
      [...kept, "User now lives in York.", "User plays chess."].sort(),
    );
    const causes = report.skipped_items.map(({ cause }) => cause);
    assert.deepEqual(
      causes.flatMap((cause) => /^You had ChatGPT forget.*"(.*)"/.exec(cause)?.[1] ?? []),
      forgotten,
    );
    assert.match(causes.join("\n"), /owns a boat.*no memory has those words/);

    const wiped = [chatGptChat(1, ["Likes figs."]), chatGptChat(2, ["Forget all memories.", "Likes plums."])];
    const preview = await importing(home, scratch(home, "conversations.json", JSON.stringify(wiped)), "--dry-run");
    assert.deepEqual(preview.sample, ["Likes plums."]);
  });
});
