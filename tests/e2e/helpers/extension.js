// The built extension in real Chromium, and a site with chats for it to work on.

import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { chromium } from "playwright-core";
import { build } from "vite";

import { findChromium } from "./browser.js";
import { patience, until } from "./home.js";
import { run } from "./program.js";

const root = path.join(import.meta.dirname, "../../..");

function scratchFolder(t) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "memoor-test-"));
  t.after(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Gives its folder. */
export async function buildExtension(t) {
  const folder = scratchFolder(t);
  await run(process.execPath, [path.join(root, "extension/build.ts"), folder]);
  return folder;
}

/** Serves chat-page/ under a strict policy, as chats have, and gives its address. */
export async function serveChats(t) {
  const input = path.join(import.meta.dirname, "../chat-page/chat.js");
  const options = { write: false, minify: false, rolldownOptions: { input } };
  const { output } = await build({ configFile: false, logLevel: "error", build: options });
  const server = http.createServer((request, reply) => {
    const isScript = request.url === "/chat.js";
    reply.setHeader("content-type", `text/${isScript ? "javascript" : "html"}; charset=utf-8`);
    reply.setHeader("content-security-policy", "default-src 'self'; frame-src *");
    reply.end(isScript ? output[0].code : '<!doctype html><main></main><script type="module" src="/chat.js"></script>');
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

function* nodesOf(node) {
  yield node;
  for (const child of [...(node.children ?? []), ...(node.shadowRoots ?? [])]) yield* nodesOf(child);
}

export class Extension {
  /** Installs it in a new profile. `options` is then its own page, which installing opens. */
  static async install(t, folder) {
    const context = await chromium.launchPersistentContext("", {
      executablePath: findChromium(),
      env: { ...process.env, LANGUAGE: "en_US" },
      ignoreDefaultArgs: ["--disable-extensions"],
      args: ["--enable-unsafe-extension-debugging"],
    });
    t.after(() => context.close());
    context.setDefaultTimeout(patience);
    const session = await context.browser().newBrowserCDPSession();
    const { id } = await session.send("Extensions.loadUnpacked", { path: folder });
    const options = await until(() => context.pages().find((page) => page.url().endsWith("/options.html")));
    return Object.assign(new Extension(), { context, session, id, options });
  }

  async pair(line) {
    await this.options.bringToFront();
    await this.options.getByRole("textbox").fill(line);
    await this.options.getByRole("textbox").press("Enter");
  }

  async pairWith({ home, token }) {
    await this.pair(`${home.url}/#token=${token}`);
    await until(async () => (await this.options.getByRole("textbox").inputValue()) === "");
  }

  /** A tab that is closed when `t` ends. */
  async open(t, address) {
    const page = await this.context.newPage();
    t.after(() => page.close());
    await page.goto(address);
    return new Tab(this, page, await this.context.newCDPSession(page));
  }
}

class Tab {
  constructor(extension, page, session) {
    Object.assign(this, { extension, page, session });
  }

  /** Presses Alt+Shift and a letter. With a native code, the key goes on to the browser, as a real one does. */
  async press(letter) {
    const code = letter.charCodeAt(0);
    const key = {
      modifiers: 9,
      key: letter,
      code: `Key${letter}`,
      windowsVirtualKeyCode: code,
      nativeVirtualKeyCode: code,
    };
    for (const type of ["rawKeyDown", "keyUp"]) await this.session.send("Input.dispatchKeyEvent", { type, ...key });
  }

  async clickButton() {
    const { session, id } = this.extension;
    const { targetInfos } = await session.send("Target.getTargets", { filter: [{ type: "tab" }] });
    const { targetId } = targetInfos.find(({ url }) => url === this.page.url());
    await session.send("Extensions.triggerAction", { id, targetId });
  }

  /** The text of the extension's notice, once the command has ended. */
  notice() {
    return until(async () => {
      const { root } = await this.session.send("DOM.getDocument", { depth: -1, pierce: true });
      const card = [...nodesOf(root)].find(({ attributes }) => attributes?.includes("popover"));
      if (!card || card.attributes.includes("busy")) return undefined;
      return [...nodesOf(card)].flatMap(({ nodeValue }) => nodeValue || []).join("\n");
    }, "the extension's notice");
  }

  /** Gives the notice that `act` leads to. */
  async noticeOf(act) {
    await this.page.evaluate("document.querySelector('.memoor-notice')?.remove()");
    await act();
    return this.notice();
  }

  addNotes = () => this.noticeOf(() => this.press("M"));
  saveSelection = () => this.noticeOf(() => this.press("S"));

  /** Clicks in the chat's box and types. A new line is Shift+Enter. */
  async type(text, frame = this.page) {
    await until(() => frame.evaluate("!!globalThis.chat?.place.querySelector('textarea, [role=textbox]')"));
    const box = await frame.evaluateHandle("chat.place.querySelector('textarea, [role=textbox]')");
    await box.asElement().focus();
    for (const [at, line] of text.split("\n").entries()) {
      if (at > 0) await this.page.keyboard.press("Shift+Enter");
      await this.page.keyboard.insertText(line);
    }
  }

  /** From the editor's own model. */
  message = async (frame = this.page) => (await frame.evaluate("chat.message()")).trimEnd();

  /** Shows a reply in the page, and selects it. */
  select(text) {
    return this.page.evaluate((textContent) => {
      const { document, getSelection } = globalThis;
      const reply = document.body.appendChild(Object.assign(document.createElement("pre"), { textContent }));
      getSelection().selectAllChildren(reply);
    }, text);
  }
}
