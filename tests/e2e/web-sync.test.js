// Sync on the web app's Status screen.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, press, sees, signedInPage, visit } from "./helpers/browser.js";
import { bareRemote, commitAll, device } from "./helpers/devices.js";

test("the Status screen shows where sync stands, runs one, and says why it is halted", async (t) => {
  const remote = bareRemote(t);
  const home = await device(t, remote);
  const { id } = await home.owner.add("The sieve is 80 mesh.");
  const page = await signedInPage(t, home);
  await visit(page, "Status");
  await sees(page, "Not pushed yet");
  await press(page, "Sync now");
  await sees(page, "In sync");
  assert.match(remote.history(), /80 mesh/);

  home.write(
    "Journal/a note whose name is far too long for the screen of a phone.md",
    "---\nprivacy: no-upload\n---\nDreams.\n",
  );
  home.write(".env", "DATABASE_URL=postgres://ann:Tr0ub4dor-9x@db.example.com/app\n");
  await commitAll(home);
  await press(page, "Sync now");
  await sees(page, "Halted");
  await page
    .getByRole("listitem")
    .filter({ hasText: /^\.env:1Secret$/ })
    .waitFor();
  await sees(page, "memoor sync --allow-secret FILE");
  await assertAccessible(page);
  await home.ok("purge", "--history", "--yes");
  await press(page, "Sync now");
  await sees(page, "In sync");

  await home.owner.post(`/v1/memory/${id}/purge`);
  await sees(page, "memoor sync --replace-remote");
  await assertAccessible(page);
});
