// A user whose Git signs commits.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { bareRemote, device } from "./helpers/devices.js";
import { Home } from "./helpers/home.js";
import { doctor } from "./helpers/program.js";

test("commit.gpgsign runs no signer, and the start, the status and doctor say so", async (t) => {
  const home = new Home(t);
  home.env.GIT_CONFIG_GLOBAL = path.join(home.folder, "gitconfig");
  fs.writeFileSync(home.env.GIT_CONFIG_GLOBAL, "[commit]\ngpgSign = yes\n[gpg]\nprogram = false\n");
  await home.start();
  assert.equal((await home.owner.add("The kiln is called Heron.")).status, "applied");
  const notice = /commit\.gpgsign.*not signed/;
  assert.match(home.log, notice);
  assert.match(await home.ok("status"), notice);
  const { signing, code } = await doctor(home);
  assert.deepEqual([code, signing.result], [0, "warning"]);
  assert.equal((await (await home.client("reader", "read")).get("/v1/status")).unsigned_commits, undefined);

  home.git("config", "commit.gpgsign", "false");
  assert.doesNotMatch(await home.ok("status"), notice);
  assert.equal((await doctor(home)).signing, undefined);
});

test("a remote that takes only signed commits is named as the cause", async (t) => {
  const remote = bareRemote(t);
  const hook = "#!/bin/sh\necho 'Commits must have verified signatures.' >&2\nexit 1\n";
  fs.mkdirSync(path.join(remote.folder, "hooks"), { recursive: true });
  fs.writeFileSync(path.join(remote.folder, "hooks/pre-receive"), hook, { mode: 0o755 });
  const { hint } = await (await device(t, remote)).owner.refused("upstream_failed", "POST", "/v1/sync", {});
  assert.match(hint, /only signed commits/);
});
