// Runs the commands of docs/guide/back-up.md as they are written.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { contents, furnish } from "./helpers/contents.js";
import { Api, Home, until } from "./helpers/home.js";
import { run, withPrograms } from "./helpers/program.js";

const page = fs.readFileSync(path.join(import.meta.dirname, "../../docs/guide/back-up.md"), "utf8");
const [archive, unpack, bundle, unbundle] = [...page.matchAll(/```sh\n(.*?)```/gs)].map((block) => block[1]);

for (const [name, save, restore, isWhole] of [
  ["an archive of a stopped home brings everything back, tokens included", archive, unpack, true],
  ["bundles from a running server bring back records, history and proposals", bundle, unbundle, false],
]) {
  test(name, async (t) => {
    const [old, fresh, desk] = [await Home.serving(t), new Home(t), new Home(t)];
    const { PATH } = withPrograms(desk, desk.folder);
    const shell = (script, home) => run("bash", ["-ec", script], { cwd: desk.folder, env: { ...home.env, PATH } });
    const proposer = await furnish(old);
    const before = await contents(old);
    if (isWhole) await old.stop();
    await shell(save, old);
    await old.remove();
    await shell(restore, fresh);

    if (isWhole) fresh.owner = new Api(fresh, old.owner.token);
    await fresh.start();
    assert.deepEqual(await contents(fresh), before);
    await until(async () => (await fresh.owner.found("spare key")).length === 1);
    assert.equal((await new Api(fresh, proposer.token).send("GET", "/v1/status")).status, isWhole ? 200 : 401);
    const waiting = Object.values(before.transactions).find(({ status }) => status === "pending");
    await fresh.owner.post(`/v1/transactions/${waiting.id}/approve`);
    await fresh.stop();
    fresh.assertClean();
  });
}
