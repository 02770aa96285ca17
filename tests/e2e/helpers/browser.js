// The web app in real Chromium, at the size of a phone.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after } from "node:test";
import axe from "axe-core";
import { chromium } from "playwright-core";

import { patience } from "./home.js";

export function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const places = names.flatMap((name) =>
    process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, name)),
  );
  places.push("/Applications/Google Chrome.app/Contents/MacOS/Google Chrome");
  const found = process.env.MEMOOR_CHROMIUM ?? places.find((place) => fs.existsSync(place));
  assert.ok(found, "The browser tests need Chromium on the path, or its location in MEMOOR_CHROMIUM.");
  return found;
}

let browser;
after(async () => (await browser)?.close());

/** A page in a profile of its own. The test fails if it throws, breaks its security policy or calls another site. */
export async function newPage(t, home, options) {
  browser ??= chromium.launch({ executablePath: findChromium() });
  const context = await (
    await browser
  ).newContext({
    baseURL: home.url,
    viewport: { width: 390, height: 844 },
    isMobile: true,
    hasTouch: true,
    locale: "en-GB",
    timezoneId: "UTC",
    reducedMotion: "reduce",
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  context.setDefaultTimeout(patience);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on("console", (message) => /Content Security Policy/i.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => {
    const isElsewhere = new URL(request.url()).origin !== new URL(page.url(), home.url).origin;
    if (isElsewhere && !request.isNavigationRequest()) faults.push(request.url());
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return page;
}

export async function signedInPage(t, home, options) {
  const page = await newPage(t, home, options);
  await page.goto((await home.owner.post("/v1/sign-in-links")).url);
  await page.waitForURL(/#\/(review|start)$/);
  // An empty vault opens at its first screen.
  await page.evaluate("location.replace('#/review')");
  await page.getByRole("navigation").waitFor();
  return page;
}

export const press = (within, name) => within.getByRole("button", { name, exact: true }).click();
export const sees = (within, text) => within.getByText(text).first().waitFor();
export const visit = (page, tab) => page.getByRole("navigation").getByRole("link", { name: tab }).click();
export const card = (page, text) => page.getByRole("article").filter({ hasText: text });

/** On the screen "Any chat". */
export async function paste(page, reply) {
  await page.getByLabel("The chat's whole reply").fill(reply);
  await press(page, "See the changes");
}

/** Two taps on one spot, as a finger makes them. The second comes once `meanwhile` has settled. */
export async function doubleTap(control, meanwhile = () => {}) {
  await control.click({ trial: true });
  const { x, y, width, height } = await control.boundingBox();
  const page = control.page();
  // The cover that the first tap puts up is held, so that a busy machine does not turn this into two single taps.
  await page.evaluate(`{
    const root = document.documentElement;
    root.removeAttribute("data-tapped");
    root.toggleAttribute = (name, isOn) => isOn && root.setAttribute(name, "");
  }`);
  await page.touchscreen.tap(x + width / 2, y + height / 2);
  await meanwhile();
  await page.touchscreen.tap(x + width / 2 + 3, y + height / 2 - 2);
  await page.evaluate(`{
    const root = document.documentElement;
    delete root.toggleAttribute;
    root.toggleAttribute("data-tapped", false);
  }`);
}

/** No finding by axe, and nothing wider than the screen. */
export async function assertAccessible(page) {
  if (await page.evaluate("typeof axe === 'undefined'")) await page.evaluate(axe.source);
  const { violations } = await page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })");
  assert.deepEqual(
    violations.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`)),
    [],
  );
  assert.ok((await page.evaluate("document.documentElement.scrollWidth")) <= page.viewportSize().width);
}
