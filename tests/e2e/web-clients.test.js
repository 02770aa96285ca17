// The first screen, connecting clients, their rights, and who read what, in a browser.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, doubleTap, newPage, press, sees, signedInPage, visit } from "./helpers/browser.js";
import { Api, Home, until } from "./helpers/home.js";
import { Agent } from "./helpers/mcp.js";
import { Chat, gateway } from "./helpers/upstream.js";

const follow = (page, name) => page.getByRole("link", { name }).first().click();
const textOf = (page, name) => page.getByRole("textbox", { name, exact: true }).inputValue();
const clientNamed = async (home, wanted) =>
  (await home.owner.get("/v1/clients")).clients.find(({ name }) => name === wanted);

test("an empty vault leads to a connected client and a first memory, and then opens at Review", async (t) => {
  const home = await Home.serving(t);
  const page = await newPage(t, home);
  await page.goto((await home.owner.post("/v1/sign-in-links")).url);
  await sees(page, "Welcome to Memoor");
  await assertAccessible(page);

  await follow(page, "Any app with MCP");
  await press(page, "Make a token");
  await page.getByRole("radio", { name: "Add freely" }).check();
  await press(page, "Create");
  const { url, headers } = JSON.parse(await textOf(page, "Configuration")).mcpServers.memoor;
  assert.deepEqual([url, await textOf(page, "MCP address")], [`${home.url}/mcp`, `${home.url}/mcp`]);
  await assertAccessible(page);
  await press(page, "Close");
  const agent = await Agent.connect(home, { over: "http", token: headers.Authorization.replace("Bearer ", "") });
  await sees(page, "mcp-app is connected");

  await follow(page, "Next: bring in your memories");
  await agent.call("remember", { content: "Allergic to peanuts." });
  await sees(page, "1 memory");
  await page.goto("/");
  await sees(page, "Nothing to review");
});

test("every app has its steps in both languages, and each command is one that the program takes", async (t) => {
  const home = await Home.serving(t, { args: ["--public-url", "https://memory.example.com"] });
  const help = await home.ok("connect", "--help");
  for (const locale of ["en-GB", "zh-CN"]) {
    const page = await newPage(t, home, { locale });
    await page.goto(`/${new URL((await home.owner.post("/v1/sign-in-links")).url).hash}`);
    await page.locator("a.chip").first().waitFor();
    const links = await page.locator("a.chip").evaluateAll((all) => all.map((link) => link.hash));
    assert.ok(links.length > 15);
    const texts = [];
    for (const link of links) {
      await page.goto(`/${link}`);
      await page.locator(".steps li").first().waitFor();
      texts.push(...(await page.getByRole("textbox").evaluateAll((all) => all.map((box) => box.value))));
    }
    await assertAccessible(page);
    assert.ok(texts.includes("https://memory.example.com/mcp"));
    assert.ok(texts.includes((await home.ok("connect", "chatgpt", "--language", locale.slice(0, 2))).trim()));
    const named = texts.flatMap((text) => /^memoor connect (\S+)/.exec(text)?.[1] ?? []);
    assert.ok(named.length > 10);
    for (const name of named) assert.ok(help.includes(name), name);
  }
});

test("a client's form saves only what was touched, and shows what was changed elsewhere", async (t) => {
  const home = await Home.serving(t);
  const page = await signedInPage(t, home);
  await visit(page, "Clients");
  await sees(page, "tester");
  await home.client("chat", "write", { privacy: "sensitive" });
  const open = () => page.getByRole("button", { name: /^chat/ }).click();
  const save = async () => {
    await press(page, "Save");
    await page.getByRole("dialog").waitFor({ state: "detached" });
  };

  await open();
  await page.getByLabel("Expires").fill("2040-01-31");
  await home.ok("client", "update", "chat", "--role", "read", "--privacy", "public", "--scopes", "project:a");
  await save();
  const narrow = { role: "read", privacy: "public", scopes: ["project:a"] };
  assert.partialDeepStrictEqual(await clientNamed(home, "chat"), narrow);
  assert.match((await clientNamed(home, "chat")).expires_at, /^2040-01-31/);

  await open();
  await page.getByRole("radio", { name: "Owner" }).check();
  await page.getByRole("radio", { name: "Read only" }).check();
  assert.equal(await page.getByLabel("What it may see").inputValue(), "public");
  await home.ok("client", "update", "chat", "--domains", "people");
  await until(() => page.getByRole("checkbox", { name: "People" }).isChecked());
  await page.getByRole("checkbox", { name: "Personal" }).check();
  await page.getByLabel("Another project").pressSequentially("My Site");
  await save();
  assert.partialDeepStrictEqual(await clientNamed(home, "chat"), { ...narrow, domains: ["people"] });
  assert.deepEqual((await clientNamed(home, "chat")).scopes, ["project:a", "user", "project:my site"]);

  await open();
  await page.getByRole("radio", { name: "Owner" }).check();
  await save();
  await open();
  await page.getByRole("radio", { name: "Ask first" }).check();
  await save();
  assert.partialDeepStrictEqual(await clientNamed(home, "chat"), { role: "propose", privacy: "internal" });
});

test("a client's form shows its error beside the button, and keeps the name through Esc", async (t) => {
  const home = await Home.serving(t);
  const page = await signedInPage(t, home);
  await visit(page, "Clients");
  await press(page, "Add");
  await page.getByLabel("Name").fill("tester");
  await page.keyboard.press("Enter");
  const { y, height } = await page.getByRole("alert").boundingBox();
  assert.ok(y > 0 && y + height < page.viewportSize().height, `${y}`);
  await page.keyboard.press("Escape");
  await press(page, "Add");
  assert.equal(await page.getByLabel("Name").inputValue(), "tester");
});

test("a double tap signs one device out, and does not revoke a client", async (t) => {
  const home = await Home.serving(t);
  const client = await home.client("chat", "read");
  const page = await signedInPage(t, home);
  for (const name of ["Tablet", "Laptop"]) {
    const code = (await home.owner.post("/v1/sign-in-links")).url.split("/").at(-1);
    await new Api(home).post("/v1/sign-ins", { code, name }, { origin: home.url, "x-memoor-page": "1" });
  }
  await visit(page, "Clients");
  const buttons = page.getByRole("button", { name: "Sign out" });
  await until(async () => (await buttons.count()) === 3);
  const another = page
    .getByRole("listitem")
    .filter({ hasText: /Tablet|Laptop/ })
    .first()
    .getByRole("button");
  await doubleTap(another, () => until(async () => (await buttons.count()) === 2));

  await page.getByRole("button", { name: /^chat/ }).click();
  await doubleTap(page.getByRole("button", { name: "Revoke" }), () => sees(page, "Revoke it now"));
  await press(page, "Cancel");
  await client.get("/v1/status");
  assert.equal((await home.owner.get("/v1/sign-ins")).sign_ins.length, 2);
});

test("from a chat's entry, a memory is marked wrong, private or not wanted there", async (t) => {
  const { home, upstream, owner } = await gateway(t);
  const texts = { glaze: "Kiln glaze is blue.", debt: "Kiln debt is owed to Mei.", song: "Kiln songs are fun." };
  for (const [id, content] of Object.entries(texts)) await owner.add(content, { id });
  const app = await home.client("app", "write");
  const page = await signedInPage(t, home);
  await visit(page, "Clients");
  await follow(page, "Who read what");
  await sees(page, "Nothing has been read lately");
  await new Chat(app, upstream).say("kiln glaze, kiln debt, kiln songs");
  await follow(page, "In a chat");
  const item = (id) => page.getByRole("listitem").filter({ hasText: texts[id] });
  await item("song").waitFor();
  await assertAccessible(page);

  await press(item("song"), "Not wanted here");
  await sees(item("song"), "Kept from this client");
  await press(item("glaze"), "Wrong");
  await press(page, "Correct it");
  await page.getByLabel("Text", { exact: true }).fill("Kiln glaze is green.");
  await press(page, "Save");
  await sees(page, "Saved");
  await press(item("debt"), "Private");
  await press(page.getByRole("dialog"), "Make private");
  await until(async () => (await owner.memory("debt")).privacy === "sensitive");
  assert.deepEqual(await app.found("kiln"), ["Kiln glaze is green."]);

  await page.goto("/#/memory/song");
  const readers = page.getByRole("region", { name: "Who read it" });
  await sees(readers, "Kept from it");
  await assertAccessible(page);
  await press(readers, "Allow again");
  await sees(page, "app may have it again");
  assert.equal((await app.found("kiln")).length, 2);
  await visit(page, "Clients");
  await page.getByRole("button", { name: /^app/ }).click();
  await sees(page.getByRole("dialog"), "Searched");
});

test("a project reads as a document, oldest first under each heading", async (t) => {
  const home = await Home.serving(t);
  const scope = "project:a+b/c 窑";
  await home.owner.add("We chose SQLite.", { scope, domain: "decisions", recorded_at: "2026-02-01" });
  await home.owner.add("We rejected Redis.", { scope, domain: "decisions", recorded_at: "2026-01-01" });
  await home.owner.add("Mei reviews **every** release.", { scope, domain: "people" });
  await home.owner.add("Another project's note.", { scope: "project:other" });
  const page = await signedInPage(t, home);
  await visit(page, "Memories");
  await page.locator("a[href='#/project']").click();
  await follow(page, "a+b/c 窑");
  await sees(page, "every");
  assert.deepEqual(await page.getByRole("article").locator("h2, p").allTextContents(), [
    ...["Decisions", "We rejected Redis.", "We chose SQLite."],
    ...["People", "Mei reviews every release."],
  ]);
  await assertAccessible(page);
});

test("Back returns to the same place in a long list, and an error goes once its cause has", async (t) => {
  const home = await Home.serving(t);
  const memories = Array.from({ length: 70 }, (_, at) => ({ id: `n${at}`, content: `Note number ${at} of many.` }));
  await home.owner.post("/v1/memory/batch", { memories, on_similar: "keep" });
  const page = await signedInPage(t, home);
  await visit(page, "Memories");
  await press(page, "Show more");
  const row = page.getByRole("listitem").nth(45);
  await row.scrollIntoViewIfNeeded();
  const place = await page.evaluate("scrollY");
  assert.ok(place > 2_000);
  for (const back of [() => follow(page, "Back"), () => page.goBack()]) {
    await row.getByRole("link").click();
    await sees(page, "Timeline");
    await back();
    await until(async () => Math.abs((await page.evaluate("scrollY")) - place) < 2);
  }

  await row.getByRole("link").click();
  await home.owner.post("/v1/pause");
  await press(page, "Pin");
  await page.getByRole("alert").waitFor();
  await sees(page, "All writes are paused.");
  await home.owner.post("/v1/resume");
  await page.getByRole("alert").waitFor({ state: "detached" });
});
