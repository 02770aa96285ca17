// A vault that is moved, deleted or unmounted.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";

import { contents } from "./helpers/devices.js";
import { Api, Home, until } from "./helpers/home.js";
import { doctor, run } from "./helpers/program.js";

const env = { MEMOOR_SERVER_PORT: "0" };
const away = (home) => path.join(home.folder, "away");
const health = (home) => new Api(home).send("GET", "/healthz");
const left = (home) => (fs.existsSync(home.vault) ? fs.readdirSync(home.vault) : []);

async function assertCommandsRefuse(home) {
  for (const command of [["status"], ["list"], ["add", "More."], ["init"], ["serve"]]) {
    const { code, stderr } = await home.run(command);
    assert.equal(code, 1, command[0]);
    assert.match(stderr, /The vault is missing/, command[0]);
  }
  const { vault } = await doctor(home);
  assert.equal(vault.result, "failed");
  assert.ok(vault.message.includes(home.vault));
  assert.deepEqual(left(home), []);
}

describe("a missing vault", { concurrency: 2 }, () => {
  test("is reported by a running server, which goes on when it is back, even as a copy", async (t) => {
    const home = await Home.serving(t, { env });
    const agent = await home.client("agent", "write");
    const { id } = await agent.add("The kiln is hot.");
    const moveBack = () => fs.renameSync(away(home), home.vault);
    const copyBack = async () => {
      await run("cp", ["-a", away(home), `${away(home)}-copy`]);
      fs.renameSync(`${away(home)}-copy`, home.vault);
    };
    for (const [round, bringBack] of [moveBack, copyBack].entries()) {
      fs.renameSync(home.vault, away(home));
      // What is left of a mount point.
      if (round === 1) fs.mkdirSync(home.vault);
      for (const request of [
        ["GET", `/v1/memory/${id}`],
        ["GET", "/v1/memory"],
        ["GET", "/v1/status"],
        ["POST", "/v1/remember", { query: "kiln" }],
        ["POST", "/v1/memory", { content: "Refused." }],
      ]) {
        assert.match((await agent.refused("unavailable", ...request)).message, /vault is missing/);
      }
      for (const route of ["/v1/reindex", "/v1/repair", `/v1/memory/${id}/purge`]) {
        assert.ok((await home.owner.send("POST", route, {})).status >= 500, route);
      }
      const { status, text } = await health(home);
      assert.equal(status, 503);
      assert.match(text, /vault is missing/);
      assert.ok(!text.includes(home.folder));
      assert.match((await home.run(["list"])).stderr, /vault is missing/);
      assert.deepEqual(left(home), []);
      await until(() => /error: The vault is missing/.test(home.log));

      await bringBack();
      await until(async () => (await health(home)).body.status === "ok");
      assert.deepEqual(await agent.found("kiln"), ["The kiln is hot."]);
      await agent.add(`Round ${round} is over.`, { on_similar: "keep" });
      home.write(`domains/notes/hand-${round}.md`, `---\nid: hand-${round}\n---\n\nBy hand.\n`);
      await until(async () => (await agent.send("GET", `/v1/memory/hand-${round}`)).status === 200);
    }
    assert.equal((await contents(home)).length, 5);
    assert.match((await new Home(t).run(["list", "--vault", home.vault])).stderr, /already_exists/);
  });

  test("is not made anew between runs, unless the owner asks for that", async (t) => {
    const home = new Home(t, { env });
    await home.start();
    await home.owner.add("The kiln is hot.");
    await home.owner.add("The key is under the mat.", { privacy: "no-upload" });
    await home.stop();
    fs.renameSync(home.vault, away(home));
    await assertCommandsRefuse(home);
    fs.mkdirSync(home.vault);
    await assertCommandsRefuse(home);

    assert.match(await home.ok("init", "--new"), /Set up the vault/);
    await home.start();
    assert.deepEqual(await contents(home), ["The key is under the mat."]);
    await home.stop();

    await home.ok("init", "--vault", away(home), "--new");
    assert.match(await home.ok("list"), /kiln is hot/);
  });

  test("is noticed in a home that the last release wrote, and found again where it was moved to", async (t) => {
    const home = new Home(t, { env });
    const fixture = path.join(import.meta.dirname, "../fixtures/home-0.1.0.tar.gz");
    await run("tar", ["-xzf", fixture, "-C", home.folder, "--no-same-owner"]);
    fs.renameSync(home.vault, away(home));
    await assertCommandsRefuse(home);
    assert.match((await home.run(["init", "--vault", path.join(home.folder, "other")])).stderr, /vault is missing/);
    assert.doesNotMatch(fs.readFileSync(path.join(home.folder, "config.toml"), "utf8"), /other/);

    await home.ok("init", "--vault", away(home));
    assert.match(await home.ok("list"), /Project Alpha/);
  });
});
