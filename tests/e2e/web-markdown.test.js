// How the web app reads Markdown, which needs no browser. web-reading.test.js has it on the screen.

import assert from "node:assert/strict";
import { test } from "node:test";

import { chunksOf } from "../../web/src/lib/markdown/chunks.ts";
import { lex } from "../../web/src/lib/markdown/lexer.ts";
import { plainText } from "../../web/src/lib/markdown/plain.ts";
import { literals } from "./helpers/literals.js";

test("text that only looks like Markdown keeps every character", () => {
  for (const text of literals) assert.equal(plainText(text), text.replaceAll("\n", " "));
});

test("real Markdown loses its marks", () => {
  const cases = {
    "**bold**, *slanted*, _slanted too_, ***both*** and ~~gone~~.": "bold, slanted, slanted too, both and gone.",
    "这是**重点：**不吃香菜，API**很重要**。**“引号”**也行": "这是重点：不吃香菜，API很重要。“引号”也行",
    "**Note:**text, **`a*b`**, __two words__ and **very *much* so**": "Note:text, a*b, two words and very much so",
    "**2*3 = 6** and **C:\\dir\\**": "2*3 = 6 and C:\\dir\\",
    "# Head\n\n- one\n- [x] two\n\n> said": "Head · one · ☑ two said",
    "[site](https://example.com/a_b_c), [[Kiln|the kiln]] and 见[[窑炉]]": "site, the kiln and 见窑炉",
    "| a | b |\n| - | - |\n| `x|y` | [[n|m]] | extra |\n|| z |": "a | b · x|y | m | extra · | z",
    "```js\na * b\n```": "a * b",
  };
  for (const [text, plain] of Object.entries(cases)) assert.equal(plainText(text), plain);
});

test("chunks are short, give the note back, and continue a code block or a table", () => {
  const rows = (line) => `${line}\n`.repeat(3_000);
  const kinds = {
    paragraph: ["word ".repeat(9_000), "🙂".repeat(30_000), rows("A sentence.\n")],
    code: [`\`\`\`\n${rows("# a\n")}\`\`\``],
    table: [`| a | b |\n| - | - |\n${rows("| 1 | 2 |")}`],
    list: [rows("- an item")],
  };
  for (const [kind, notes] of Object.entries(kinds)) {
    for (const note of notes) {
      const chunks = chunksOf(note);
      assert.equal(chunks.map(({ text }) => text).join(""), note);
      for (const { text, opening } of chunks) {
        assert.ok(text.length <= 12_000 && text.isWellFormed());
        assert.equal(lex(opening + text).find(({ type }) => type !== "space").type, kind);
      }
    }
  }
});
