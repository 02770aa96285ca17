// Sync and pull requests with a real Gitea.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertHalted, device } from "./helpers/devices.js";
import { decisionsHere, decisionsOnTheForge, purgeWithOpenPulls } from "./helpers/forge-cases.js";
import { Gitea } from "./helpers/gitea.js";
import { long } from "./helpers/home.js";
import { attachmentsTravel } from "./helpers/lfs.js";

test("on Gitea", { concurrency: 2 }, async (t) => {
  const gitea = await Gitea.start(t);
  const run = (name, check, options) => t.test(name, options, async (t) => check(t, await gitea.repository()));
  await Promise.all([
    run("merging approves, and closing rejects", decisionsOnTheForge),
    run("approving merges, and rejecting closes", decisionsHere),
    run("a purge takes its text out of the open pull requests", purgeWithOpenPulls, { skip: !long }),
    run("attachments in Git LFS travel, with the login of the remote's address", attachmentsTravel),
    t.test("nothing is pushed to a public repository unasked", async (t) => {
      const forge = await gitea.repository({ isPrivate: false });
      await assertHalted(await device(t, forge), "allow_public");
      assert.deepEqual(await forge.branches(), [""]);
    }),
  ]);
});
