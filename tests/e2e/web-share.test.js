// The installed app as a phone's share target. A form posts what the manifest tells the phone to post.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, doubleTap, newPage, press, sees, signedInPage } from "./helpers/browser.js";
import { Home } from "./helpers/home.js";

const contents = async (home) => (await home.owner.get("/v1/memory")).memories.map(({ content }) => content);
const box = (page) => page.getByLabel(/Shared text|分享的内容/);

async function installed(page) {
  await page.evaluate("navigator.serviceWorker.ready");
  return page;
}

test("the share target", async (t) => {
  const home = await Home.serving(t);
  const { share_target: target } = await (await fetch(`${home.url}/manifest.webmanifest`)).json();
  const share = async (page, fields) => {
    await page.goto("about:blank");
    await page.evaluate(
      ([{ action, method, enctype, params }, fields, origin]) => {
        const { document } = globalThis;
        const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
        const form = make("form", { action: origin + action, method, enctype });
        for (const [field, value] of Object.entries(fields))
          form.append(make("textarea", { name: params[field], value }));
        document.body.appendChild(form).submit();
      },
      [target, fields, home.url],
    );
    await page.waitForURL(/#\/share/);
  };

  await t.test("text is shown and edited, reaches the server only when saved, and is saved once", async (t) => {
    const page = await installed(await signedInPage(t, home));
    const addresses = [];
    page.context().on("request", (request) => addresses.push(request.url()));
    await share(page, {
      title: "Glazes",
      text: "Tenmoku needs cone 10.\n天目釉 <b>2*3</b>",
      url: "https://example.com/a?b",
    });
    assert.equal(
      await box(page).inputValue(),
      "Glazes\nTenmoku needs cone 10.\n天目釉 <b>2*3</b>\nhttps://example.com/a?b",
    );
    await assertAccessible(page);
    assert.deepEqual(await contents(home), []);
    assert.match((await home.owner.send("GET", "/metrics")).text, /_count\{method="POST",route="\/share"\} 0/);

    await box(page).fill("Tenmoku needs cone 9.");
    await share(page, { title: "Kiln", text: "Kiln day is Friday https://example.com", url: "https://example.com" });
    await box(page).nth(1).waitFor();
    assert.equal(await box(page).first().inputValue(), "Kiln day is Friday https://example.com");
    await doubleTap(page.getByRole("button", { name: "Discard" }).first(), () =>
      box(page).nth(1).waitFor({ state: "detached" }),
    );
    assert.equal(await box(page).inputValue(), "Tenmoku needs cone 9.");
    await doubleTap(page.getByRole("button", { name: "Save" }));
    await sees(page, "Nothing waits to be saved");
    await page.reload();
    await sees(page, "Nothing waits to be saved");
    assert.deepEqual(await contents(home), ["Tenmoku needs cone 9."]);
    assert.doesNotMatch(addresses.join(), /Tenmoku|Glazes|Kiln/);
  });

  await t.test("it waits through a sign-in, and can be saved as private", async (t) => {
    const page = await newPage(t, home, { locale: "zh-CN" });
    await page.goto("/");
    await share(await installed(page), { text: "体检约在周四上午" });
    await sees(page, "登录 Memoor");
    await page.goto((await home.owner.post("/v1/sign-in-links")).url);
    await page.getByRole("link", { name: "你分享的内容还没有保存。" }).click();
    await page.getByRole("combobox").selectOption("sensitive");
    await assertAccessible(page);
    await press(page, "保存");
    await sees(page, "没有待保存的内容");
    const [memory] = (await home.owner.recall("体检")).memories;
    assert.deepEqual([memory.content, memory.privacy], ["体检约在周四上午", "sensitive"]);
  });

  await t.test("transactions become cards, and one that is cut short stays in sight", async (t) => {
    const page = await installed(await signedInPage(t, home));
    const change = {
      operation: "ADD",
      domain: "people",
      content: "Mei keeps bees.",
      source: "chat",
      reason: "said so",
    };
    await share(page, { text: `Noted!\n${JSON.stringify(change)}\nAnd: {"operation": "ADD", "content": "Ben ke` });
    await press(page, "See the changes");
    const card = page.getByRole("article").filter({ hasText: "Mei keeps bees." });
    await card.getByRole("button", { name: "Approve" }).waitFor();
    assert.ok(!(await contents(home)).includes(change.content));
    await press(card, "Approve");
    await sees(page, "Approved");
    assert.ok((await contents(home)).includes(change.content));
    assert.match(await box(page).inputValue(), /Ben ke$/);
    assert.doesNotMatch((await contents(home)).join(), /Ben ke/);
  });

  await t.test("a browser with no service worker asks for the text again", async (t) => {
    const page = await signedInPage(t, home, { serviceWorkers: "block" });
    await share(page, { text: "The boiler is serviced in May." });
    await sees(page, "Please share it again");
    assert.doesNotMatch(home.log + page.url(), /boiler/);
  });

  await t.test("it waits while the server is away", async (t) => {
    const page = await installed(await signedInPage(t, home));
    await home.stop();
    await share(page, { text: "The spare key is with Ola." });
    await press(page, "Save");
    await sees(page.getByRole("alert"), "cannot be reached");
    await home.start(["--port", new URL(home.url).port]);
    await page.reload();
    await press(page, "Save");
    await sees(page, "Nothing waits to be saved");
    assert.ok((await contents(home)).includes("The spare key is with Ola."));
  });
});
