// A login in the remote's address.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { bareRemote, contents, device, sync } from "./helpers/devices.js";
import { hostOverHttp } from "./helpers/git-host.js";

const password = "right horse:@/$'%";

/** Has Git log the arguments of every program that it is or starts, as `ps` would show them. */
function tracing(remote) {
  const file = path.join(remote.top, "trace");
  return { env: { GIT_TRACE: file }, commands: () => fs.readFileSync(file, "utf8") };
}

for (const [name, login, typed, isNamed] of [
  ["a password in `sync.remote`", `ann:${password}`, `ann:${encodeURIComponent(password)}`, false],
  ["a token as the user name", "horse-token:", "horse-token", false],
  ["a password in the address of a named remote", "ann:right-horse", "ann:right-horse", true],
]) {
  test(`${name} signs in, and is on no command line`, async (t) => {
    const remote = bareRemote(t);
    const other = await device(t, remote);
    await other.owner.add("Clay comes on Mondays.");
    await sync(other);

    const host = Object.assign(await hostOverHttp(t, remote), { login });
    const address = host.url.replace("//", () => `//${typed}@`);
    const { env, commands } = tracing(remote);
    const home = await device(t, remote, { ...env, MEMOOR_SYNC_REMOTE: isNamed ? "origin" : address });
    if (isNamed) home.git("remote", "add", "origin", address);
    await home.owner.add("The sieve is 80 mesh.");
    await sync(home);
    assert.match(remote.history(), /80 mesh/);
    assert.equal((await contents(home)).length, 2);
    assert.match(commands(), /git-remote-http/);
    assert.doesNotMatch(commands(), /horse/);
  });
}

test("a user name alone gets its password from the user's own helper", async (t) => {
  const remote = bareRemote(t);
  const host = Object.assign(await hostOverHttp(t, remote), { login: "ann:right-horse" });
  const home = await device(t, remote, { MEMOOR_SYNC_REMOTE: host.url.replace("//", "//ann@") });
  const store = path.join(remote.top, "credentials");
  fs.writeFileSync(
    store,
    ["ben:other", host.login].map((login) => host.url.replace("//", `//${login}@`) + "\n").join(""),
  );
  home.git("config", "credential.helper", `store --file ${store}`);
  assert.equal((await sync(home)).state, "synced");
});
