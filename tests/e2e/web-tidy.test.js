// Tidy's count and its screen follow the vault.

import assert from "node:assert/strict";
import { test } from "node:test";

import { doubleTap, press, sees, signedInPage } from "./helpers/browser.js";
import { Home, until } from "./helpers/home.js";

test("tidying in the app", async (t) => {
  const home = await Home.serving(t);
  const { owner } = home;
  const page = await signedInPage(t, home);
  const link = page.getByRole("link", { name: "Tidy up" });
  const cards = page.getByRole("article");
  const shows = (number) => until(async () => (await cards.count()) === number, `${number} cards`);
  const refreshed = () =>
    until(async () => {
      const report = await owner.get("/v1/tidy?refresh=true");
      return !report.outdated && report;
    });
  const repeat = async (name, text) => {
    const note = (id) => [`notes/${id}.md`, `---\nid: ${id}\nsource: diary\n---\n${text}\n`];
    await home.commit(Object.fromEntries([note(`${name}-1`), note(`${name}-2`)]));
  };

  await t.test("the count follows new repeats, what is settled elsewhere, and an undo", async () => {
    await sees(link, "Look for repeats");
    await repeat("kiln", "The kiln is serviced each spring.");
    await sees(link, "1 suggestion");
    const [{ id }] = (await refreshed()).findings;
    const { transaction_id } = await owner.post(`/v1/tidy/${id}/apply`);
    await sees(link, "Look for repeats");
    await owner.post(`/v1/transactions/${transaction_id}/undo`);
    await sees(link, "1 suggestion");
  });

  await t.test("a vault that has not changed is not scanned again", async () => {
    const { checked_at } = await refreshed();
    await until(() => Date.now() > Date.parse(checked_at) + 1000);
    assert.equal((await refreshed()).checked_at, checked_at);
  });

  await t.test("`Nothing to tidy` gives way to an undone merge and to new repeats", async () => {
    await link.click();
    await press(page, "Merge");
    await sees(page, "Nothing to tidy");
    await press(page, "Undo");
    await shows(1);
    await repeat("clay", "Clay comes on Mondays from the quarry.");
    await repeat("glaze", "Celadon glaze needs a reducing fire.");
    await shows(3);
    assert.equal(await page.getByText("Nothing to tidy").count(), 0);
  });

  await t.test("a double tap settles one card, and a dismissal can be undone", async () => {
    for (const name of ["Dismiss", "Merge"]) {
      await doubleTap(page.getByRole("button", { name }).first(), () => shows(2));
      assert.equal((await refreshed()).findings.length, 2, name);
      await press(page, "Undo");
      await shows(3);
    }
  });

  await t.test("a failed load is not taken for an empty one", async () => {
    const error = { code: "unavailable", message: "The vault is still being read." };
    await page.route("**/v1/tidy*", (route) => route.fulfill({ status: 503, json: { error } }));
    await page.reload();
    await page.getByRole("alert").first().waitFor();
    assert.equal(await page.getByText(/Nothing to tidy|Looking through/).count(), 0);
    await page.goto("/#/review");
    await sees(link, "could not be loaded");
    await page.unrouteAll();
    await sees(link, "3 suggestions");
  });
});
