// Homes written by other releases.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { contents } from "./helpers/contents.js";
import { id, newText, oldText, question } from "./helpers/deadline.js";
import { twoDevices } from "./helpers/devices.js";
import { Api, Home, until } from "./helpers/home.js";
import { App } from "./helpers/oauth.js";
import { doctor, run } from "./helpers/program.js";
import { SignedIn } from "./helpers/sign-in.js";

const fixtures = path.join(import.meta.dirname, "../fixtures");
const releases = fs.globSync("home-*.json", { cwd: fixtures }).map((file) => path.basename(file, ".json"));

test("this release has a home among the fixtures", async (t) => {
  assert.ok(releases.includes((await new Home(t).ok("--version")).trim().replace("memoor ", "home-")));
});

for (const release of releases) {
  test(`${release} opens with its records, history, proposals and credentials, and takes writes`, async (t) => {
    const { credentials, ...held } = JSON.parse(fs.readFileSync(path.join(fixtures, `${release}.json`), "utf8"));
    const home = new Home(t);
    await run("tar", ["-xzf", path.join(fixtures, `${release}.tar.gz`), "-C", home.folder, "--no-same-owner"]);
    home.owner = new Api(home, credentials.owner);
    await home.start();

    assert.partialDeepStrictEqual(await contents(home), held);
    await until(async () => (await home.owner.found(question)).includes(newText));
    assert.deepEqual(await new Api(home, credentials.proposer).found("spare key"), []);
    assert.equal((await new Api(home, credentials.proposer).get("/v1/profile")).enabled, true);
    await new Api(home, credentials.revoked).refused("unauthorized", "GET", "/v1/status");
    await new SignedIn(home, credentials.cookie).get("/v1/clients");
    const app = Object.assign(new App(home), { id: credentials.app });
    assert.equal((await app.refresh(credentials.refresh)).status, 200);

    const find = (wanted) => Object.values(held.transactions).find(wanted).id;
    await home.owner.post(`/v1/transactions/${find(({ status }) => status === "pending")}/approve`);
    await home.owner.post(`/v1/transactions/${find(({ diff }) => diff.includes(newText))}/undo`);
    assert.equal((await home.owner.memory(id)).content, oldText);
    await home.stop();
    home.assertClean();
    assert.equal(fs.readFileSync(path.join(home.folder, "state/format"), "utf8"), "2\n");
  });
}

for (const file of ["vault/POLICY.md", "state/format"]) {
  test(`a newer format in ${file} is refused, and nothing is changed`, async (t) => {
    const home = await Home.serving(t);
    await home.stop();
    const place = path.join(home.folder, file);
    const ours = fs.readFileSync(place, "utf8");
    fs.writeFileSync(place, ours.replace("format: 1\n", "format: 9\nnew_key: {\n").replace(/^\d\n$/, "9\n"));
    const files = () =>
      fs
        .globSync(["vault/**", "vault/.git/**", "state/*.db", "index/*"], { cwd: home.folder })
        .map((name) => [name, fs.statSync(path.join(home.folder, name)).mtimeMs]);
    const before = files();
    for (const command of [["serve", "--port", "0"], ["add", "More."], ["init"]]) {
      const { code, stderr } = await home.run(command);
      assert.equal(code, 1);
      assert.match(stderr, /newer Memoor.*format 9.*up to \d.*\n.*Upgrade Memoor/);
    }
    assert.equal((await doctor(home)).formats.result, "failed");
    assert.deepEqual(files(), before);
    fs.writeFileSync(place, ours);
    await home.ok("add", "More.");
  });
}

test("a newer vault that arrives under a running server closes the policy, and says why", async (t) => {
  const home = await Home.serving(t);
  await home.commit({ "POLICY.md": home.read("POLICY.md").replace("format: 1", "format: 2") });
  assert.match((await home.owner.get("/v1/status")).problems[0].message, /newer Memoor/);
  assert.equal((await (await home.client("app", "write")).add("Waits.")).status, "pending");
});

test("a remote that a newer Memoor wrote is neither merged nor pushed to", async (t) => {
  const { remote, laptop, desk } = await twoDevices(t);
  await laptop.commit({ "POLICY.md": laptop.read("POLICY.md").replace("format: 1", "format: 2") });
  laptop.git("push", remote.folder, "main");
  const { revision } = await desk.owner.add("The kiln is cold.");
  assert.match((await desk.owner.refused("unreadable_file", "POST", "/v1/sync", {})).message, /newer Memoor/);
  assert.equal(desk.git("rev-parse", "HEAD"), revision);
  assert.doesNotMatch(remote.history(), /kiln/);
});
