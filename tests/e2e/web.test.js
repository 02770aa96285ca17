import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, card, newPage, paste, press, sees, signedInPage, visit } from "./helpers/browser.js";
import { addition, change, id, newText, oldText, plant } from "./helpers/deadline.js";
import { Api, Home, until } from "./helpers/home.js";

const contentOf = async (home, record) => (await home.owner.memory(record)).content;
const contents = async (home) => (await home.owner.get("/v1/memory")).memories.map(({ content }) => content).sort();
const fenced = (value) => `\`\`\`json\n${JSON.stringify(value, null, 2)}\n\`\`\``;

test("the app comes from the program, under a strict policy and in less than 160 KB", async (t) => {
  const home = await Home.serving(t);
  let size = 0;
  for (const file of ["/", "/app.js", "/app.css", "/worker.js", "/manifest.webmanifest", "/icon.svg", "/icon.png"]) {
    const packed = await fetch(home.url + file);
    const plain = await fetch(home.url + file, { headers: { "accept-encoding": "identity" } });
    assert.deepEqual([packed.headers.get("content-encoding"), plain.headers.get("content-encoding")], ["gzip", null]);
    assert.deepEqual(await packed.bytes(), await plain.bytes());
    assert.match(packed.headers.get("content-security-policy"), /^default-src 'none';(?!.*(unsafe|\*|data:|http))/);
    const again = await fetch(home.url + file, { headers: { "if-none-match": packed.headers.get("etag") } });
    assert.equal(again.status, 304);
    size += Number(packed.headers.get("content-length"));
  }
  assert.ok(size > 0 && size < 160_000, `${size} bytes`);
});

test("a link signs one browser in, which pairs another and signs it out again", async (t) => {
  const home = await Home.serving(t);
  await home.owner.add("The spare key is with Mei.");
  const [laptop, phone] = [await newPage(t, home), await newPage(t, home)];
  const [link] = /http\S+/.exec(await home.ok("login"));
  await laptop.goto(link);
  await sees(laptop, "Nothing to review");
  assert.ok(!laptop.url().includes("sign-in"));
  await assertAccessible(laptop);
  await laptop.goto(link);
  await laptop.waitForURL("**/review");

  await phone.goto(link);
  await phone.getByRole("alert").waitFor();
  await assertAccessible(phone);
  await phone.goto("/#/memories");
  await sees(phone, "Sign in to Memoor");
  assert.doesNotMatch(await phone.content(), /spare key/);

  await visit(laptop, "Clients");
  await press(laptop, "Pair a phone");
  await laptop.getByRole("img", { name: "QR code" }).waitFor();
  await assertAccessible(laptop);
  await phone.getByLabel("Sign-in link").fill(await laptop.getByRole("textbox").inputValue());
  await press(phone, "Sign in");
  await sees(phone, "spare key");

  await laptop.keyboard.press("Escape");
  await press(laptop.getByRole("listitem").filter({ hasNotText: "This device" }), "Sign out");
  await sees(phone, "Sign in to Memoor");
  assert.doesNotMatch(await phone.content(), /spare key/);
  await press(laptop, "Sign out");
  await sees(laptop, "Sign in to Memoor");
});

test("proposals appear by themselves, and are approved, undone, reworded, rejected and decided together", async (t) => {
  const home = await Home.serving(t);
  const transaction = await plant(home);
  const claude = await home.client("claude", "propose");
  const page = await signedInPage(t, home);
  await sees(page, "Nothing to review");
  await claude.post("/v1/transactions", transaction);
  const deadline = card(page, "Project Alpha");
  for (const text of ["claude", transaction.reason, transaction.source]) await sees(deadline, text);
  assert.deepEqual(await deadline.locator("del, ins").allTextContents(), ["2026-10-15", "2026-10-22"]);
  await assertAccessible(page);

  await deadline.getByRole("button", { name: "Approve" }).focus();
  await page.keyboard.press("Enter");
  await sees(page, "Nothing to review");
  assert.equal(await contentOf(home, id), newText);
  await press(page, "Undo");
  await sees(page, "Undone");
  assert.equal(await contentOf(home, id), oldText);

  for (const content of ["Glaze on Mondays.", "Buy more clay.", "Sweep the yard.", "窑炉每周三检修。"]) {
    await claude.add(content);
  }
  await page.reload();
  await press(card(page, "Glaze"), "Edit");
  await page.getByLabel("Text to save").fill("Glaze on Tuesdays.");
  await assertAccessible(page);
  await press(page.getByRole("article").filter({ has: page.getByLabel("Text to save") }), "Approve");
  await press(card(page, "more clay"), "Reject");
  await until(async () => (await page.getByRole("article").count()) === 2);
  await press(page, "Select");
  await press(page, "All");
  await assertAccessible(page);
  await press(page, "Approve 2");
  await sees(page, "Nothing to review");
  const kiln = "The new kiln is ordered from the north works.";
  const prose = "# Projects\n\nKept by hand.";
  assert.deepEqual(await contents(home), [
    prose,
    "Glaze on Tuesdays.",
    oldText,
    "Sweep the yard.",
    kiln,
    "窑炉每周三检修。",
  ]);

  await page.getByRole("button", { name: "Glaze on Tuesdays." }).click();
  await press(page.getByRole("dialog"), "Undo");
  await sees(page, "Undone");
  assert.equal((await contents(home)).length, 5);
});

test("a stale proposal shows the fresh difference, and a conflict its two sides", async (t) => {
  const home = await Home.serving(t);
  const claude = await home.client("claude", "propose");
  const saved = await home.owner.add("周会在北京办公室举行。");
  await claude.post("/v1/transactions", change("UPDATE", saved, { content: "周会在上海办公室举行。" }));
  await home.owner.post("/v1/transactions", change("UPDATE", saved, { content: "周会在深圳办公室举行。" }));
  for (const [name, day] of [
    ["rent", 1],
    ["parking", 2],
  ]) {
    await home.owner.add(`The ${name} is due on 2031-03-0${day}.`, { recorded_at: "2026-01-01", id: name });
    await home.owner.add(`The ${name} is due on 2031-04-1${day}.`, { on_similar: "keep", id: `${name}-new` });
  }
  const page = await signedInPage(t, home, { colorScheme: "dark" });
  const stale = card(page, "周会");
  await sees(stale, "What approving saves now");
  assert.deepEqual(await stale.locator("del, ins").allTextContents(), ["北京", "深圳", "深圳", "上海"]);
  await sees(page, "Replace the old fact");
  assert.deepEqual(await card(page, "The rent").locator("mark").allTextContents(), ["2031-03-01", "2031-04-11"]);
  await assertAccessible(page);

  await press(stale, "Approve");
  await press(card(page, "The rent"), "Replace the old fact");
  await press(card(page, "The parking"), "Both are true");
  await sees(page, "Nothing to review");
  assert.deepEqual(await contents(home), [
    "The parking is due on 2031-03-02.",
    "The parking is due on 2031-04-12.",
    "The rent is due on 2031-04-11.",
    "周会在上海办公室举行。",
  ]);
});

test("a memory is added, found, edited, pinned, given an expiry and archived", async (t) => {
  const home = await Home.serving(t);
  await home.owner.add("Invoices go out on Fridays.", { scope: "project:shop" });
  const page = await signedInPage(t, home);
  await visit(page, "Memories");
  await press(page, "Add");
  await page.getByLabel("Text").fill("The **kiln** fires at 1200 degrees.");
  await assertAccessible(page);
  await press(page, "Save");
  await sees(page, "The kiln fires");
  await page.getByLabel("Scope").selectOption("project:shop");
  await page.getByText("The kiln fires").waitFor({ state: "detached" });
  await page.getByLabel("Scope").selectOption("");

  await page.getByRole("searchbox").fill("kiln");
  await page.getByText("match. Why?").click();
  await sees(page, "Your words in it");
  assert.equal(await page.getByRole("listitem").count(), 1);
  await assertAccessible(page);
  await page.getByRole("link", { name: "The kiln fires" }).click();
  assert.equal(await page.getByRole("article").locator("strong").textContent(), "kiln");
  const record = decodeURIComponent(page.url().split("/").at(-1));

  await press(page, "Edit");
  await page.getByLabel("Text", { exact: true }).fill("The **kiln** fires at 1260 degrees.");
  await page.getByLabel("Expires").fill("2040-01-31");
  await page.getByRole("switch", { name: "The fact has changed" }).check();
  await press(page, "Save");
  const timeline = page.getByRole("region", { name: "Timeline" });
  assert.equal(await timeline.locator("ins").textContent(), "1260");
  await press(page, "Pin");
  await sees(page, "Unpin");
  await assertAccessible(page);
  const { pinned, expire_at, supersedes } = await home.owner.memory(record);
  assert.deepEqual([pinned, expire_at], [true, "2040-01-31"]);
  assert.match(await contentOf(home, supersedes), /1200/);

  await press(page, "Archive");
  await sees(page, "Restore");
  assert.deepEqual(await contents(home), ["Invoices go out on Fridays."]);
  await press(page, "Restore");
  await sees(page, "Unpin");
  await page.getByRole("link", { name: "Back" }).click();
  assert.equal(await page.getByRole("searchbox").inputValue(), "kiln");
});

test("an edit never overwrites a change that was made meanwhile, and is not lost", async (t) => {
  const home = await Home.serving(t);
  const saved = await home.owner.add("Open at nine.");
  const page = await signedInPage(t, home);
  await page.goto(`/#/memory/${saved.id}`);
  await press(page, "Edit");
  await page.getByLabel("Text", { exact: true }).fill("Open at ten.");
  await home.owner.post("/v1/transactions", change("UPDATE", saved, { content: "Open at noon." }));
  await press(page, "Save");
  await page.getByRole("alert").waitFor();
  assert.equal(await contentOf(home, saved.id), "Open at noon.");
  await press(page, "Go on with my edit");
  await press(page, "Save");
  await until(async () => (await contentOf(home, saved.id)) === "Open at ten.");
});

test("a pack goes to a chat with no tools, and its whole reply comes back", async (t) => {
  const home = await Home.serving(t);
  const transaction = await plant(home);
  await home.owner.add("Project Alpha pays 90,000.", { privacy: "sensitive" });
  const page = await signedInPage(t, home);
  await visit(page, "Any chat");
  await page.getByLabel("What will you talk about?").fill("Project Alpha");
  await press(page, "Make a context pack");
  await press(page, "Copy");
  await sees(page, "Copied");
  const pack = await page.evaluate("navigator.clipboard.readText()");
  for (const part of [oldText, transaction.expected_revision, "SUPERSEDE"]) assert.ok(pack.includes(part), part);
  assert.doesNotMatch(pack, /90,000/);
  await assertAccessible(page);
  await press(page, "Close");

  await paste(page, "Noted, {name}!");
  await sees(page, "There is no change in this text.");
  const homeless = addition("Mei leads the review.", { domain: undefined });
  await paste(page, `好的 {已记下}：\n${fenced(transaction)}\nAlso ${JSON.stringify(homeless)}. Anything else?`);
  await card(page, "Mei leads").getByLabel("Which domain").selectOption("people");
  await sees(card(page, "Project Alpha").locator("ins"), "2026-10-22");
  await assertAccessible(page);
  assert.equal(await contentOf(home, id), oldText);
  await press(card(page, "Project Alpha"), "Approve");
  await press(card(page, "Mei leads"), "Approve");
  await until(async () => (await page.getByRole("article").count()) === 0);
  assert.equal(await contentOf(home, id), newText);
  assert.equal((await home.owner.get("/v1/memory?domain=people")).memories[0].content, homeless.content);
});

test("with the server away, the app opens and keeps a paste, whose old revision becomes a conflict", async (t) => {
  const home = await Home.serving(t);
  const transaction = await plant(home);
  const page = await signedInPage(t, home);
  await page.evaluate("navigator.serviceWorker.ready");
  await home.stop();
  await page.reload();
  await sees(page, "out of reach");
  await visit(page, "Any chat");
  await paste(page, fenced(transaction));
  await page.reload();
  await sees(page, "Kept on this device");
  await assertAccessible(page);

  home.write("domains/projects.md", home.read("domains/projects.md").replace("2026-10-15", "2026-10-18"));
  home.git("commit", "--all", "--message", "Move the date");
  await home.start(["--port", new URL(home.url).port]);
  await sees(page, "The memory has changed since the chat saw it.");
  await press(page, "Compare with this version");
  assert.equal(await page.locator("del").textContent(), "2026-10-18");
  await press(page, "Approve");
  await sees(page, "Approved");
  assert.equal(await contentOf(home, id), newText);
});

test("a client is made, limited, given a new token and revoked, and writes are paused", async (t) => {
  const home = await Home.serving(t);
  const page = await signedInPage(t, home);
  const open = () => page.getByRole("button", { name: "cursor" }).click();
  const shownToken = async () => {
    const api = new Api(home, await page.getByRole("textbox", { name: "Token" }).inputValue());
    await press(page, "Close");
    return api;
  };
  await visit(page, "Clients");
  await press(page, "Add");
  await page.getByLabel("Name").fill("cursor");
  await page.getByRole("radio", { name: "Add freely" }).check();
  await assertAccessible(page);
  await press(page, "Create");
  const first = await shownToken();
  assert.equal((await first.add("Use tabs.")).status, "applied");

  await open();
  await page.getByRole("checkbox", { name: "Projects" }).check();
  await press(page, "Save");
  await sees(page, "Saved");
  await first.refused("forbidden", "POST", "/v1/memory", { content: "Use spaces.", domain: "notes" });

  await open();
  await press(page, "New token");
  await press(page, "Replace it now");
  const second = await shownToken();
  await first.refused("unauthorized", "GET", "/v1/status");

  await page.getByRole("switch").click();
  await sees(page, "All writes are paused.");
  await second.refused("writes_paused", "POST", "/v1/memory", { content: "Use spaces.", domain: "projects" });
  await page.getByRole("switch").click();

  await open();
  await press(page, "Revoke");
  await press(page, "Revoke it now");
  await sees(page, "Revoked");
  await second.refused("unauthorized", "GET", "/v1/status");
  await assertAccessible(page);
  await page.getByRole("link", { name: "Audit log" }).click();
  await sees(page.getByRole("listitem").filter({ hasText: "cursor" }), "Not allowed");
  await assertAccessible(page);
});

test("text full of HTML and script stays text, in Chinese and in the dark too", async (t) => {
  const home = await Home.serving(t);
  const tags = `<img src=x onerror=alert(1)><script>alert(2)</script>`;
  const links = `[a](javascript:alert(3)) ![b](${home.url}/b.png) [c](https://example.com/) [[${tags}]]`;
  const content = `# Head ${tags}\n\n${tags}\n\n- ${links}\n\n| ${tags} |\n| - |\n| <style>*{display:none}</style> |`;
  const saved = await home.owner.add(content, { source: tags, title: tags, tags: [tags] });
  const claude = await home.client("claude", "propose");
  await claude.post("/v1/transactions", change("UPDATE", saved, { content: `${tags}!`, reason: tags, source: tags }));
  await home.commit({ "domains/notes/<img src=x>.md": "---\nid: [\n---\n" });
  const page = await signedInPage(t, home, { locale: "zh-CN", colorScheme: "dark" });
  assert.equal(await page.locator("html").getAttribute("lang"), "zh-CN");

  const screens = { review: tags, memories: tags, status: "<img src=x>.md", [`memory/${saved.id}`]: "<style>" };
  for (const [screen, text] of Object.entries(screens)) {
    await page.goto(`/#/${screen}`);
    await sees(page, text);
    assert.equal(await page.locator("main :is(img, script, style, [href^=javascript])").count(), 0, screen);
    await assertAccessible(page);
  }
  assert.equal(await page.getByRole("link", { name: "c", exact: true }).getAttribute("href"), "https://example.com/");

  await visit(page, "状态");
  await page.getByLabel("语言").selectOption("en");
  await sees(page.getByRole("navigation"), "Memories");
  await page.reload();
  await sees(page, "Problem files");
});
