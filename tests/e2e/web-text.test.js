// The two parts of the web app that read text, which need no browser.

import assert from "node:assert/strict";
import { test } from "node:test";

import { extractTransactions } from "../../web/src/lib/extract.ts";
import { compareWords } from "../../web/src/lib/words.ts";

const marks = { same: (text) => text, removed: (text) => `[-${text}]`, added: (text) => `[+${text}]` };
const marked = (before, after) =>
  compareWords(before, after)
    .map(({ kind, text }) => marks[kind](text))
    .join("");

test("a difference is marked by the word, in either language", () => {
  assert.equal(marked("我喜欢喝咖啡。", "我喜欢喝绿茶。"), "我喜欢喝[-咖啡][+绿茶]。");
  assert.equal(marked("截止2026-10-15前", "截止2026-10-22前"), "截止[-2026-10-15][+2026-10-22]前");
  assert.equal(marked("Meet in the old hall.", "Meet in a new hall."), "Meet in [-the old][+a new] hall.");
  assert.equal(marked("Ask 👩‍🔬 first", "Ask 👩‍🍳 first"), "Ask [-👩‍🔬][+👩‍🍳] first");
});

test("the pieces of a difference always give both texts back", () => {
  const words = ["kiln", "clay", " ", " ", "\n", "北京", "上海", "。", "1.2", "3"];
  let seed = 1;
  const next = (limit) => (seed = (seed * 48_271) % 2_147_483_647) % limit;
  const text = (length) => Array.from({ length }, () => words[next(words.length)]).join("");
  for (const length of [...Array.from({ length: 500 }, () => next(12)), 5_000]) {
    const [before, after] = [text(length), text(length + next(3))];
    const pieces = compareWords(before, after);
    const without = (left) => pieces.flatMap(({ kind, text }) => (kind === left ? [] : text)).join("");
    assert.deepEqual([without("added"), without("removed")], [before, after]);
  }
});

const evidence = { source: "s", reason: "r" };
const only = (reply) => {
  const { groups, broken } = extractTransactions(reply);
  assert.deepEqual([groups.length, groups[0]?.length, broken], [1, 1, []], reply);
  return groups[0][0];
};

test("transactions are found in a reply, however it wraps them", () => {
  const one = { operation: "ADD", content: 'Braces } and ``` and "quotes" [stay]. // Too', ...evidence };
  const two = { disposition: "discard", ...evidence };
  const [first, second] = [JSON.stringify(one, null, 2), JSON.stringify(two)];
  const replies = [
    [`Sure {friend}, "here":\r\n\`\`\`json\r\n${first}\r\n\`\`\`\r\nand ${second}.`, [[one], [two]]],
    [`好的：[${first}, ${second}]`, [[one, two]]],
    [`{"transactions": [${first}, ${second}]}`, [[one, two]]],
    [`{"reply": {"changes": [${first}, ${second}]}}`, [[one, two]]],
    [`${first.replaceAll("\n  ", "\n\u00a0\u00a0")} To repeat: ${first}`, [[one]]],
    [`Set {"debug": true} in the file. ${second}`, [[two]]],
    ["Nothing to save.", []],
  ];
  for (const [reply, groups] of replies) {
    assert.deepEqual(extractTransactions(reply), { groups, mends: groups.map(() => []), broken: [] }, reply);
  }
});

test("loose punctuation is mended, and the text inside stays as it was written", () => {
  const texts = {
    '{"operation": "ADD", "content": "Tea, at 5",}': "Tea, at 5",
    '{ // it\'s new }\n"operation": "ADD", /* "x" */ "content": "See https://a.example/#b" # sure\n}':
      "See https://a.example/#b",
    "[ // one\n{operation: 'ADD', content: 'It\\'s Mei's \"kiln\"', pinned: False}]": "It's Mei's \"kiln\"",
    "｛“operation”：“ADD”，“content”：“他说：“你好”，然后走了（３点）。”｝": "他说：“你好”，然后走了（３点）。",
    '{"operation"："ADD"，"content"："他说"你好，世界"了"}': '他说"你好，世界"了',
    '{"operation": "ADD"\n"content": "Two\nlines\\tand \\u00e9"}': "Two\nlines\tand é",
    '{"operation": "ADD", "content": "In C:\\Users\\new\\.config"}': "In C:\\Users\\new\\.config",
  };
  for (const [reply, content] of Object.entries(texts)) {
    assert.partialDeepStrictEqual(only(reply), { operation: "ADD", content }, reply);
    assert.deepEqual(extractTransactions(reply).mends[0][0], { kind: "syntax" });
  }
});

test("plain slips in fields are mended and listed, and doubtful ones are left", () => {
  const slips = [
    [
      { op: "add", Text: "A" },
      { operation: "ADD", content: "A" },
    ],
    [
      { content: "A", domain: "notes" },
      { operation: "ADD", content: "A", domain: "notes" },
    ],
    [
      { action: "Delete", id: "kiln" },
      { operation: "ARCHIVE", record_id: "kiln" },
    ],
    [
      { operation: "UPDATE", recordId: "kiln", id: "tx" },
      { operation: "UPDATE", record_id: "kiln", id: "tx" },
    ],
    [
      { operation: "ADD", confidence: "High" },
      { operation: "ADD", confidence: "stated" },
    ],
    [
      { operation: "ADD", confidence: 0.4 },
      { operation: "ADD", confidence: "inferred" },
    ],
    [
      { operation: "ADD", privacy: "private" },
      { operation: "ADD", privacy: "sensitive" },
    ],
    [
      { operation: "ADD", text: "A", content: "B" },
      { operation: "ADD", text: "A", content: "B" },
    ],
    [
      { operation: "MERGE", privacy: "low", mood: 1 },
      { operation: "MERGE", privacy: "low", mood: 1 },
    ],
  ];
  for (const [slip, mended] of slips) {
    assert.deepEqual(only(JSON.stringify({ ...slip, ...evidence })), { ...mended, ...evidence });
  }
  assert.deepEqual(extractTransactions('{"op": "archive", "id": "a", "content": "Old", "reason": "r"}', "Chat"), {
    groups: [[{ operation: "ARCHIVE", record_id: "a", reason: "r", source: "Chat" }]],
    mends: [
      [
        { kind: "renamed", field: "operation", was: "op" },
        { kind: "changed", field: "operation", was: "archive", is: "ARCHIVE" },
        { kind: "renamed", field: "record_id", was: "id" },
        { kind: "dropped", field: "content", was: "Old" },
        { kind: "filled", field: "source" },
      ],
    ],
    broken: [],
  });
});

test("a transaction that cannot be read is reported, and no part of a broken list is taken", () => {
  const good = JSON.stringify({ operation: "ADD", ...evidence });
  const unreadable = [
    `[${good}, {"operation": "UPD`,
    '{"operation": "ADD", "content": "The limit is 15',
    `[${good}, {"note": "Tea"}]`,
    '{"content": "Tea"}',
    "operation: ADD\ncontent: Tea",
  ];
  for (const bad of unreadable) {
    const reply = `\`\`\`json\n${bad}\n\`\`\`\n${good}`;
    assert.deepEqual(extractTransactions(reply), { groups: [[JSON.parse(good)]], mends: [[]], broken: [bad] });
  }
});
