// Checks the links and anchors of the manual and of the Markdown files at the top of the repository.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { marked } from "marked";

const root = path.join(import.meta.dirname, "../..");
const pages = fs.globSync(["*.md", "docs/**/*.md"], { cwd: root });

function tokensOf(page) {
  const tokens = [];
  marked.walkTokens(marked.lexer(fs.readFileSync(path.join(root, page), "utf8")), (token) => tokens.push(token));
  return tokens;
}

/** The anchors that GitHub gives to a page's headings. */
function anchorsOf(page) {
  return tokensOf(page)
    .filter(({ type }) => type === "heading")
    .map(({ text }) => text.toLowerCase().replace(/[^\p{L}\p{N}_ -]/gu, ""))
    .map((text) => text.replaceAll(" ", "-"));
}

/** A page's links and images that point into the repository, with each file's path from the top. */
function linksOf(page) {
  return tokensOf(page)
    .flatMap(({ type, href, raw }) => (type === "html" ? /\bsrc="(.*?)"/.exec(raw)?.[1] : href) ?? [])
    .filter((href) => !/^[a-z]+:/.test(href))
    .map((href) => {
      const [file, anchor] = href.split("#");
      return { href, anchor, file: file ? path.join(path.dirname(page), file) : page };
    });
}

const linkedFiles = (page) => linksOf(page).map(({ file }) => file);

test("every link leads to a file, and every anchor to a heading", () => {
  const isBroken = ({ file, anchor }) =>
    !fs.existsSync(path.join(root, file)) || (anchor && !anchorsOf(file).includes(anchor));
  const links = pages.flatMap((page) => linksOf(page).map((link) => ({ page, ...link })));
  assert.ok(links.some(({ anchor }) => anchor));
  const broken = links.filter(isBroken).map(({ page, href }) => `${page}: ${href}`);
  assert.deepEqual(broken, []);
});

test("the contents list every page of the manual", () => {
  const listed = ["docs/README.md", ...linkedFiles("docs/README.md")];
  const missing = pages.filter((page) => page.startsWith("docs/") && !listed.includes(page));
  assert.deepEqual(missing, []);
});

test("the Chinese README links to the same files as the English one", () => {
  const links = (page) => linkedFiles(page).filter((file) => !file.startsWith("README"));
  assert.deepEqual(links("README.zh-CN.md"), links("README.md"));
});
