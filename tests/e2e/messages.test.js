// The keys of the server's messages, held against the web app's tables of their wordings.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Home } from "./helpers/home.js";

const root = path.resolve(import.meta.dirname, "../..");
const filesLike = (pattern) => fs.globSync(pattern, { cwd: root }).map((file) => path.join(root, file));

const literal = String.raw`(?:R"\(.*?\)"|"(?:\\.|[^"\\])*")`;
const call = new RegExp(String.raw`\bmsg\((?:\s*"([^"]*)",((?:\s*${literal})+))?`, "g");

/** Each `msg(` outside the header that defines it. One whose key or format is no literal has neither. */
const calls = filesLike("src/**/*.[ch]pp")
  .filter((file) => !file.endsWith("support/message.hpp"))
  .flatMap((file) =>
    [...fs.readFileSync(file, "utf8").matchAll(call)].map(([, key, format]) => ({
      file,
      key,
      format: format?.trim().replace(/"\s*\n\s*"/g, ""),
    })),
  );
const formats = new Map(calls.map(({ key, format }) => [key, format]));

const tables = await Promise.all(filesLike("web/src/lib/messages/tables/*.ts").map((file) => import(file)));
const rows = tables.flatMap((table) => Object.entries(table.default));

/** The positions of the arguments that a format or a wording names. */
function argumentsOf(text) {
  const marks = [...text.replace(/\{\{|\}\}/g, "").matchAll(/\{~?(\d*)(?::\w+)?\}/g)];
  return [...new Set(marks.map(([, place], at) => (place ? Number(place) : at)))].sort();
}

test("each message has a dotted key, and each key one format", () => {
  assert.ok(calls.length > 800, `only ${calls.length} messages were found`);
  for (const { file, key, format } of calls) {
    assert.match(key ?? "", /^[a-z_]+\.[a-z0-9_]+$/, `${file} has a message with no literal key of the form area.name`);
    assert.equal(format, formats.get(key), `${key} has two formats`);
    assert.doesNotMatch(format, /\{\d*:/, `${key} formats an argument, which the app cannot do`);
  }
});

test("each key has one row in the app's tables, and each row a key", () => {
  const keys = rows.map(([key]) => key);
  assert.deepEqual(
    {
      untranslated: [...formats.keys()].filter((key) => !keys.includes(key)),
      unused: keys.filter((key) => !formats.has(key)),
      repeated: keys.filter((key, at) => keys.indexOf(key) !== at),
    },
    { untranslated: [], unused: [], repeated: [] },
  );
});

test("each wording has the arguments of its message, and closes its backticks", () => {
  for (const [key, row] of rows.filter(([key]) => formats.has(key))) {
    for (const wording of [row].flat()) {
      assert.deepEqual(argumentsOf(wording), argumentsOf(formats.get(key)), `${key}: ${wording}`);
      assert.equal(wording.split("`").length % 2, 1, `${key}: ${wording}`);
    }
  }
});

test("no Chinese wording is left in English", () => {
  for (const [key, row] of rows) {
    const chinese = [row].flat().at(-1);
    assert.ok(/\p{Script=Han}/u.test(chinese) || !/[a-z]{2}/.test(chinese.replace(/`.*?`/g, "")), `${key}: ${chinese}`);
  }
});

/** The English that a keyed form stands for. */
function english({ format, args }) {
  let next = 0;
  return format.replace(/\{\{|\}\}|\{(\d*)\}/g, (mark, place) => {
    if (place === undefined) return mark[0];
    const value = args[place ? Number(place) : next++];
    return typeof value === "object" ? english(value) : value;
  });
}

test("an error and a problem come with their keys, which give back their English", async (t) => {
  const home = await Home.serving(t);
  const memories = [{ content: "Likes tea." }, { content: "Likes jam.", importance: 7 }];
  const error = await home.owner.refused("invalid_request", "POST", "/v1/memory/batch", { memories });
  assert.equal(error.message, "Item 2 of 2: `importance` must be a number from 0 to 1.");
  assert.equal(english(error.message_keyed), error.message);
  assert.equal(error.hint_keyed, null);
  const [item, items, cause] = error.message_keyed.args;
  assert.deepEqual([error.message_keyed.key, item, items, cause.key], ["common.item", 2, 2, "field.wrong"]);

  // A problem is read back from the catalog, here by another process than the one that found it.
  await home.commit({ "domains/tea.md": "---\nid: tea\nkind: soup\n---\nLikes tea.\n" });
  await home.restart();
  const [problem] = (await home.owner.get("/v1/status")).problems;
  assert.equal(problem.message_keyed.key, "header.bad_value");
  assert.equal(english(problem.message_keyed), problem.message);
});
