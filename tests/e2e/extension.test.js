// The browser extension, driven by its real keys and button, with the real model and real editors.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { test } from "node:test";

import { assertAccessible, press, sees } from "./helpers/browser.js";
import { buildExtension, Extension, serveChats } from "./helpers/extension.js";
import { Api, Home, until } from "./helpers/home.js";
import { signIn } from "./helpers/sign-in.js";

const kiln = "The kiln fires glaze at cone 6, for 2*3*4 minutes (see C:\\kiln\\__init__.py)";
const cat = "猫的狂犬疫苗是十月在安心宠物医院打的";
const hidden = "The kiln fires glaze badly, and I owe its maker 4,000 euros";
const pinned = "My name is Ottilie and I teach geography in Hull";
const question = "Hello!\nAt which cone does the kiln fire glaze?";
const editors = ["textarea", "react", "contenteditable", "prosemirror", "lexicalRich", "lexicalPlain", "quill"];

const linesOf = (text) => text.split(/\n+/);
const change = (content, fields) => ({
  operation: "ADD",
  domain: "people",
  content,
  source: "chat",
  reason: "said so",
  ...fields,
});
const fenced = (value) => `\`\`\`json\n${JSON.stringify(value, null, 2)}\n\`\`\``;

test("an extension's origin is served with a token, and in no other way", async (t) => {
  const home = await Home.serving(t, { args: ["--trust-local"] });
  const origin = "chrome-extension://abcdefghijklmnopabcdefghijklmnop";
  const { headers, status } = await (
    await home.client("browser", "add")
  ).send("GET", "/v1/status", undefined, { origin });
  assert.deepEqual([status, headers.get("access-control-allow-origin")], [200, origin]);
  assert.ok(!headers.has("access-control-allow-credentials"));

  const nobody = new Api(home);
  const { cookie } = await signIn(home);
  await nobody.refused("unauthorized", "GET", "/v1/status", undefined, { origin, cookie });
  await nobody.refused("forbidden", "GET", "/v1/status", undefined, { origin, cookie, "x-memoor-page": "1" });
  await nobody.refused("forbidden", "POST", "/v1/sign-ins", { code: "any" }, { origin });
});

test("the extension", async (t) => {
  const [home, folder, site] = await Promise.all([Home.serving(t, { model: true }), buildExtension(t), serveChats(t)]);
  const { owner } = home;
  const memories = [{ content: kiln }, { content: cat }, { content: pinned, pinned: true }];
  await owner.post("/v1/memory/batch", { memories });
  await owner.add(hidden, { privacy: "sensitive" });
  await owner.fresh();
  const client = await home.client("browser", "add", { privacy: "sensitive" });
  const extension = await Extension.install(t, folder);
  const { options } = extension;
  const chat = (t, editor = "textarea") => extension.open(t, `${site}/?editor=${editor}`);
  const pack = async (query) => (await client.post("/v1/context", { query, is_message: true })).text.trim();
  const contents = async () => (await owner.get("/v1/memory")).memories.map(({ content }) => content);
  const waiting = async () => (await owner.get("/v1/transactions?status=pending")).transactions;

  await t.test("asks for no access to any site, lets no page call it, and has every phrase in both languages", () => {
    const read = (file) => JSON.parse(fs.readFileSync(path.join(folder, file), "utf8"));
    const manifest = read("manifest.json");
    assert.deepEqual(manifest.permissions, ["activeTab", "contextMenus", "scripting", "storage"]);
    assert.doesNotMatch(Object.keys(manifest).join(), /host_permissions|content_scripts|externally|web_accessible/);
    const phrases = (language) =>
      Object.entries(read(`_locales/${language}/messages.json`)).map(([name, { message }]) => [
        name,
        message.match(/\$\d/g)?.sort(),
      ]);
    assert.deepEqual(phrases("zh_CN"), phrases("en"));
  });

  await t.test("says that it is not paired", async (t) => {
    const tab = await chat(t);
    await tab.type(question);
    assert.match(await tab.addNotes(), /not paired/);
  });

  await t.test("names what is wrong with a pairing line", async () => {
    const line = `${home.url}/#token=${client.token}`;
    for (const [pasted, cause] of [
      [home.url, "no whole token"],
      [client.token, "no address"],
      [line.slice(0, -3), "does not accept this token"],
      [(await owner.post("/v1/sign-in-links")).url, "sign-in link"],
      [`${home.url}/#token=${owner.token}`, "an owner's"],
      [`${site}/#token=abc`, "cannot be reached"],
    ]) {
      await extension.pair(pasted);
      await sees(options.getByRole("alert"), cause);
    }
    await assertAccessible(options);
  });

  await t.test("is paired by a line, however it was pasted", async () => {
    const { url } = home;
    const { token } = client;
    for (const pasted of [
      `  "${url}/#token=${token}".  `,
      `配对码：${url.replaceAll(":", "：")}/＃token＝${token}。`,
      `${url.replace("http://", "")}#token=${token.slice(0, 20)}\n${token.slice(20)}\u200b and more`,
      `[${url}/#token=${token.replace("_", "\\_")}](${url})`,
      `${token} ${url}/v1/`,
    ]) {
      await extension.pair(pasted);
      await sees(options, `Paired with ${url} as “browser”`);
      await press(options, "Unpair");
      await sees(options, "Pair with your Memoor");
    }
    await extension.pairWith(client);
    await sees(options, "Alt+Shift+M");
  });

  for (const editor of editors) {
    await t.test(`adds notes in ${editor}: once, undoably, and to what is sent`, async (t) => {
      const tab = await chat(t, editor);
      const { keyboard } = tab.page;
      await tab.type(question);
      const typed = await tab.message();
      const expected = linesOf(`${question}\n${await pack(question)}`);
      await keyboard.press("ControlOrMeta+a");
      assert.match(await tab.addNotes(), /Notes added: 1\./);
      assert.deepEqual(linesOf(await tab.message()), expected);
      assert.match(await tab.addNotes(), /already in the box/);
      assert.deepEqual(linesOf(await tab.message()), expected);
      await keyboard.press("ControlOrMeta+z");
      assert.equal(await tab.message(), typed);

      await tab.addNotes();
      await keyboard.press("ControlOrMeta+Home");
      await keyboard.insertText("猫什么时候打的狂犬疫苗？");
      const longer = `猫什么时候打的狂犬疫苗？${question}`;
      assert.match(await tab.addNotes(), /Notes added: 2\./);
      assert.deepEqual(await tab.page.evaluate("chat.sent"), []);
      await keyboard.press("Enter");
      const [sent] = await tab.page.evaluate("chat.sent");
      assert.deepEqual(linesOf(sent.trimEnd()), linesOf(`${longer}\n${await pack(longer)}`));
    });
  }

  await t.test(
    "gives only what bears on the message, by its button too, and nothing else reaches the page",
    async (t) => {
      const tab = await chat(t);
      await tab.type(question);
      await tab.noticeOf(() => tab.clickButton());
      const message = await tab.message();
      assert.ok(message.startsWith(`${question}\n\n<memoor-notes>\nPast notes`) && message.includes(kiln), message);
      for (const other of [cat, hidden, pinned]) assert.ok(!message.includes(other), other);
      const seen = await tab.page.evaluate(
        "[typeof memoor, typeof chrome.runtime, document.querySelector('.memoor-notice').shadowRoot]",
      );
      assert.deepEqual(seen, ["undefined", "undefined", null]);
      await tab.page.keyboard.press("ControlOrMeta+z");
      assert.equal(await tab.message(), question);
    },
  );

  await t.test("does not search by its own notes, and leaves notes that the user has changed", async (t) => {
    const tab = await chat(t);
    const box = tab.page.getByRole("textbox");
    await tab.type(question);
    await tab.addNotes();
    const asked = (await tab.message()).replace(question, "What is the capital of Latvia?");
    await box.fill(asked);
    assert.match(await tab.addNotes(), /No notes bear on this message\. The earlier/);
    const edited = asked.replace("cone 6", "cone 7, I now think");
    await box.fill(edited);
    assert.match(await tab.addNotes(), /left as they are/);
    assert.equal(await tab.message(), edited);
  });

  await t.test("works in shadow roots and in the site's own frames", async (t) => {
    for (const editor of ["textarea&shadow=closed", "prosemirror&shadow=open", "contenteditable&shadow=closed"]) {
      const tab = await chat(t, editor);
      await tab.type(question);
      await tab.page.keyboard.press("ControlOrMeta+a");
      assert.match(await tab.addNotes(), /Notes added/, editor);
      assert.deepEqual(linesOf(await tab.message()), linesOf(`${question}\n${await pack(question)}`));
    }
    const tab = await chat(t);
    for (const [address, outcome] of [
      [`${site}/?editor=lexicalRich`, /Notes added/],
      [`${site}/?editor=react`, /Notes added/],
      [`${site.replace("127.0.0.1", "localhost")}/?editor=textarea`, /from another site/],
    ]) {
      await tab.page.evaluate(
        `document.body.append(Object.assign(document.createElement("iframe"), {src: "${address}"}))`,
      );
      const frame = await until(() => tab.page.frame({ url: (url) => url.href === address }));
      await tab.type(question, frame);
      assert.match(await tab.addNotes(), outcome);
      assert.equal((await tab.message(frame)).includes(kiln), address.startsWith(site));
    }
  });

  await t.test("says why it adds nothing", async (t) => {
    const tab = await chat(t);
    assert.match(await tab.addNotes(), /Click in the box/);
    for (const [html, text, cause] of [
      ["<textarea></textarea>", " ", /Write your message first/],
      ["<textarea></textarea>", "What is the capital of Latvia?", /No notes bear on this message, so/],
      ["<textarea maxlength=100></textarea>", question, /no room/],
      ["<input>", "kiln glaze", /one line/],
      ["<input type=password>", "kiln glaze", /password box/],
    ]) {
      await tab.page.evaluate(`chat.place.setHTMLUnsafe("${html}")`);
      const box = tab.page.locator("main > *");
      await box.fill(text);
      assert.match(await tab.addNotes(), cause);
      assert.equal(await box.inputValue(), text);
    }
    await tab.page.keyboard.press("ControlOrMeta+a");
    assert.match(await tab.saveSelection(), /password box/);

    const refusing = await chat(t, "contenteditable");
    await refusing.page.evaluate("addEventListener('paste', (event) => event.preventDefault())");
    await refusing.type(question);
    assert.match(await refusing.addNotes(), /did not take the notes/);

    const closed = await extension.open(t, "chrome://version/");
    await closed.clickButton();
    const title = "chrome.tabs.query({active: true}).then(([{id}]) => chrome.action.getTitle({tabId: id}))";
    await until(async () => (await options.evaluate(title)).includes("does not let Memoor"));
  });

  await t.test("saves the selection as it is, once", async (t) => {
    const tab = await chat(t);
    assert.match(await tab.saveSelection(), /Select the text/);
    const text = "Ola has the spare key <b>2*3</b>\n备用钥匙在 Ola 那里";
    await tab.select(text);
    assert.ok((await tab.noticeOf(() => Promise.all([tab.press("S"), tab.press("S")]))).includes(text));
    assert.match(await tab.saveSelection(), /Already in your memory/);
    const saved = (await owner.get("/v1/memory?client=browser")).memories;
    assert.deepEqual(
      saved.map(({ content, source }) => [content, source]),
      [[text, "127.0.0.1"]],
    );

    const shadow = await chat(t, "textarea&shadow=closed");
    await shadow.type("Bins go out on Monday");
    await shadow.page.keyboard.press("ControlOrMeta+a");
    assert.match(await shadow.saveSelection(), /Saved as a memory:\nBins go out on Monday/);
    await tab.page.bringToFront();
    await tab.select(await pack(question));
    assert.match(await tab.saveSelection(), /came from Memoor/);
  });

  await t.test("only proposes the transactions in it, once, and shows those that it could not", async (t) => {
    const tab = await chat(t);
    const before = await contents();
    const unknown = change("Ann moved.", { operation: "UPDATE", record_id: "nobody", expected_revision: "abcdef0" });
    const changes = [change("Mei keeps bees.", { id: "1" }), change("Ben sails.", { id: "1" }), unknown];
    await tab.select(`Noted!\n${changes.map(fenced).join("\nAnd\n")}\n{"operation": "ADD", "content": "Cut sho`);
    for (let presses = 0; presses < 2; presses++) {
      const notice = await tab.saveSelection();
      for (const part of ["Review: 2.", "Not proposed: 2", "Cut sho", "Ann moved."])
        assert.ok(notice.includes(part), notice);
    }
    assert.deepEqual(await contents(), before);
    const proposals = await waiting();
    assert.deepEqual(
      proposals.map(({ client }) => client),
      ["browser", "browser"],
    );
    for (const { id } of proposals) await owner.post(`/v1/transactions/${id}/approve`);
    assert.deepEqual(new Set(await contents()), new Set([...before, "Mei keeps bees.", "Ben sails."]));
    await tab.select(fenced(changes[0]));
    assert.match(await tab.saveSelection(), /does not need: 1/);
  });

  await t.test("can tell the chat how to propose changes", async (t) => {
    const tab = await chat(t, "prosemirror");
    await tab.type(question);
    await tab.addNotes();
    for (const isOn of [true, false]) {
      await options.bringToFront();
      await options.getByRole("switch").setChecked(isOn);
      await tab.page.bringToFront();
      await tab.addNotes();
      const message = await tab.message();
      assert.deepEqual([message.split(kiln).length, message.includes('"operation"')], [2, isOn]);
    }
  });

  await t.test("adds nothing to a box that changed during the search, and searches once for two presses", async (t) => {
    const searches = [];
    const slow = http.createServer((request, reply) => {
      const { url, method, headers } = request;
      const pass = () =>
        request.pipe(
          http.request(home.url + url, { method, headers }, (answer) =>
            answer.pipe(reply.writeHead(answer.statusCode, answer.headers)),
          ),
        );
      if (method === "POST") searches.push(pass);
      else pass();
    });
    await once(slow.listen(0, "127.0.0.1"), "listening");
    t.after(() => slow.close().closeAllConnections());
    await extension.pairWith({ home: { url: `http://127.0.0.1:${slow.address().port}` }, token: client.token });
    t.after(() => extension.pairWith(client));
    const tab = await chat(t);
    await tab.type(question);
    await tab.press("M");
    await until(() => searches.length > 0);
    await tab.press("M");
    await tab.page.getByRole("textbox").fill("Another message");
    searches[0]();
    assert.match(await tab.notice(), /changed during the search/);
    assert.deepEqual([await tab.message(), searches.length], ["Another message", 1]);
  });

  await t.test("speaks Chinese", async (t) => {
    // Chromium may have been installed with no Chinese, so this copy has no other language.
    const copy = path.join(home.folder, "extension");
    fs.cpSync(folder, copy, { recursive: true, filter: (file) => path.basename(file) !== "en" });
    const manifest = path.join(copy, "manifest.json");
    fs.writeFileSync(manifest, fs.readFileSync(manifest, "utf8").replace('"en"', '"zh_CN"'));
    const chinese = await Extension.install(t, copy);
    await chinese.pairWith(client);
    await sees(chinese.options, "客户端名为「browser」");
    const tab = await chinese.open(t, `${site}/?editor=quill`);
    await tab.type("猫什么时候打的狂犬疫苗？");
    assert.match(await tab.addNotes(), /已附上 \d 条记忆/);
    assert.ok((await tab.message()).includes(cat));
    await tab.page.evaluate("document.activeElement.blur()");
    await tab.select(`令牌是 ${client.token}`);
    assert.match(await tab.saveSelection(), /没有接受。.*\p{Script=Han}/u);
  });

  await t.test("says when writes are paused, its token is revoked or the server is away", async (t) => {
    const tab = await chat(t);
    await tab.type(question);
    await tab.page.keyboard.press("ControlOrMeta+a");
    await owner.post("/v1/pause");
    assert.match(await tab.saveSelection(), /paused/);
    await owner.call("DELETE", "/v1/clients/browser");
    assert.match(await tab.addNotes(), /revoked/);
    await home.stop();
    assert.match(await tab.addNotes(), /cannot be reached/);
    assert.match(await tab.saveSelection(), /cannot be reached/);
    assert.equal(await tab.message(), question);
  });
});
