// How the owner learns that programs get in with no token.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, sees, signedInPage } from "./helpers/browser.js";
import { Api, Home } from "./helpers/home.js";

test("--trust-local shows on every screen, among the clients and in the status, until it is off", async (t) => {
  const home = await Home.serving(t, { args: ["--trust-local"] });
  await new Api(home).add("Written with no token.");
  assert.match(await home.ok("status"), /--trust-local is on/);
  const page = await signedInPage(t, home);
  const banner = page.getByRole("link", { name: "--trust-local is on" });
  await banner.click();
  await page.getByRole("heading", { name: "Any program on this machine" }).waitFor();
  await assertAccessible(page);
  await page.getByRole("link", { name: "What it wrote" }).click();
  await sees(page, "Written with no token.");
  assert.ok(await banner.isVisible());

  await home.restart(["--port", new URL(home.url).port]);
  assert.equal((await home.owner.get("/v1/status")).trust_local, false);
  assert.doesNotMatch(await home.ok("status"), /trust-local/);
  await banner.waitFor({ state: "detached" });
});
