// Reading a memory in the web app.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, sees, signedInPage } from "./helpers/browser.js";
import { Home } from "./helpers/home.js";
import { literals } from "./helpers/literals.js";

const spaced = (text) => text.replace(/\s+/g, " ").trim();

test("reading", async (t) => {
  const home = await Home.serving(t);
  const page = await signedInPage(t, home);
  const note = page.locator(".note");
  const open = async (id, content) => {
    if (content) await home.owner.add(content, { id, on_similar: "keep" });
    await page.goto(`/#/memory/${id}`);
    await page.getByRole("region", { name: "Details" }).getByText(id).waitFor();
  };

  await t.test("sums, paths and names from code read as typed, in the note and in its excerpt", async () => {
    const memories = literals.map((content, at) => ({ id: `typed-${at}`, content }));
    await home.owner.post("/v1/memory/batch", { memories, on_similar: "keep" });
    await page.goto("/#/memories");
    await sees(page, literals[0]);
    assert.deepEqual((await page.locator(".clamp").allTextContents()).sort(), literals.map(spaced).sort());
    await open("all-typed", literals.join("\n\n## Next\n\n"));
    assert.equal(spaced(await note.innerText()), spaced(literals.join(" Next ")));
  });

  await t.test("real Markdown is rendered, and a wide table scrolls instead of breaking its words", async () => {
    const words = ["Responsibility", "Infrastructure", "Documentation", "Accessibility", "负责人姓名"];
    const row = `| ${words.join(" | ")} |`;
    await open("real", `这是**重点：**不吃香菜\n\n- one\n- \`two\`\n\n${row}\n${"| - ".repeat(5)}|\n${row}`);
    assert.deepEqual(await note.locator("strong, li").allTextContents(), ["重点：", "one", "two"]);
    const lines = await note.locator("th, td").evaluateAll((cells) =>
      cells.map((cell) => {
        const range = cell.ownerDocument.createRange();
        range.selectNodeContents(cell);
        return range.getClientRects().length;
      }),
    );
    assert.deepEqual(lines, Array(10).fill(1));
    assert.ok(await note.locator(".scrolls").evaluate((box) => box.scrollWidth > box.clientWidth));
    await assertAccessible(page);
  });

  await t.test("a long note is rendered to its end, a little at a time", async () => {
    const section = (_, at) => `## Part ${at}\n\n${"Some **bold** words about the kiln. ".repeat(30)}\n\n`;
    await home.commit({
      "domains/notes/long.md": `---\nid: long\n---\n${Array.from({ length: 900 }, section).join("")}`,
    });
    await page.evaluate(`{
      window.counts = new Set();
      const count = () => counts.add(document.querySelectorAll(".note h2").length);
      new MutationObserver(count).observe(document.body, { childList: true, subtree: true });
    }`);
    await open("long");
    await note.locator("h2", { hasText: "Part 899" }).waitFor({ state: "attached" });
    assert.equal(await note.locator("strong").count(), 27_000);
    assert.ok((await page.evaluate("counts.size")) > 50);
  });

  await t.test("a note shows the properties that models are given", async () => {
    await home.commit({ "Alien.md": "---\ndirector: Ridley Scott\ncssclasses: wide\n---\nSeen twice.\n" });
    await open("Alien.md");
    assert.deepEqual((await note.allInnerTexts()).map(spaced), ["director: Ridley Scott", "Seen twice."]);
  });
});
