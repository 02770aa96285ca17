// Pull requests, against a mock of GitHub.

import assert from "node:assert/strict";
import { test } from "node:test";
import { marked } from "marked";

import { contents, converge, device, revise, sync, syncState } from "./helpers/devices.js";
import * as cases from "./helpers/forge-cases.js";
import { MockGitHub } from "./helpers/github.js";
import { until } from "./helpers/home.js";
import { traces } from "./helpers/traces.js";

const { decide, proposing, states, syncCleanly, transaction } = cases;
const onGitHub = (name, check) => test(name, async (t) => check(t, await MockGitHub.start(t)));

onGitHub("merging approves, and closing rejects", cases.decisionsOnTheForge);
onGitHub("approving merges, and rejecting closes", cases.decisionsHere);
onGitHub("a purge takes its text out of the open pull requests", (t, forge) => {
  forge.remote.git("config", "receive.denyNonFastForwards", "false");
  return cases.purgeWithOpenPulls(t, forge);
});

onGitHub("a proposal becomes a pull request by itself, and its merge comes back", async (t, forge) => {
  const { home, phone } = await proposing(t, forge, { MEMOOR_SYNC_INTERVAL: "1s" });
  const receipt = await phone.add("The glaze is celadon.");
  await until(async () => (await forge.pulls()).length === 1);
  await forge.merge(1, "rebase");
  await until(async () => (await transaction(home, receipt)).status === "applied");
  assert.deepEqual(await contents(home), ["The glaze is celadon."]);
});

onGitHub("private proposals never reach the forge, and a client's words stay text", async (t, forge) => {
  const { home } = await proposing(t, forge);
  const phone = await home.client("agent", "propose", { privacy: "no-upload" });
  await phone.add("Zorblat has a diagnosis.", { privacy: "sensitive" });
  await phone.add("Zorblat keeps a diary.", { privacy: "no-upload" });
  await home.commit({ "POLICY.md": "---\ncommit_sensitive: true\n---\n" });
  await phone.add("Zorblat sees a lawyer.", { privacy: "sensitive" });
  const trick = "```\n</details> @everyone closes #1 ![x](http://localhost/x.png)\n````";
  await phone.add(`Look: ${trick}`, { source: "@everyone <img src=x>" });
  const memories = Array.from({ length: 60 }, (_, at) => ({ content: `Shelf ${at}: ${"cups ".repeat(900)}` }));
  await phone.post("/v1/memory/batch", { memories, on_similar: "keep" });

  await syncCleanly(home);
  const pulls = await forge.pulls();
  assert.deepEqual(
    pulls.map(({ title }) => title),
    ["Add a memory, proposed by agent", "Add 60 memories, proposed by agent"],
  );
  const prose = marked.lexer(pulls[0].body).filter(({ type }) => type !== "code");
  assert.doesNotMatch(prose.map(({ raw }) => raw).join(""), /everyone|#1|img|png/);
  assert.match(pulls[1].body, /The changed files show \d+ more/);
  assert.doesNotMatch(JSON.stringify(pulls), /zorblat/i);
  assert.deepEqual(traces(forge.remote.top, ["zorblat"]), []);
});

onGitHub("a merge that is stale here keeps both values, and a second device follows", async (t, forge) => {
  const { home, phone } = await proposing(t, forge);
  const desk = await device(t, forge);
  await home.owner.add("The batch size is 8.", { id: "batch" });
  const stale = await revise(phone, "UPDATE", "batch", { content: "The batch size is 12." });
  const fresh = await phone.add("Clay comes on Mondays.");
  await syncCleanly(home);
  await revise(home.owner, "UPDATE", "batch", { content: "The batch size is 16." });
  await forge.merge(1, "squash");
  await forge.merge(2);
  await syncCleanly(desk);
  await revise(desk.owner, "UPDATE", fresh.id, { content: "Clay comes on Fridays." });
  await syncCleanly(desk);

  assert.equal((await syncCleanly(home)).conflicts, 1);
  await converge(home, desk);
  assert.deepEqual(await contents(desk), ["Clay comes on Fridays.", "The batch size is 12.", "The batch size is 16."]);
  for (const receipt of [stale, fresh]) {
    assert.partialDeepStrictEqual(await transaction(home, receipt), { status: "applied", approved_by: "forge" });
  }
});

onGitHub("a forge that fails or limits holds up no sync, and catches up", async (t, forge) => {
  const { home, phone } = await proposing(t, forge);
  const receipt = await phone.add("The glaze is celadon.");
  forge.fault = [401];
  const refused = await home.run(["sync"]);
  assert.equal(refused.code, 1);
  assert.match(refused.stdout + refused.stderr, /Synced.*status 401.*`token` under \[forge\]/s);
  assert.deepEqual(await forge.branches(), ["main"]);

  forge.fault = undefined;
  await syncCleanly(home);
  await decide(home, "approve", receipt);
  forge.fault = [403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": Math.floor(Date.now() / 1000) + 3000 }];
  await sync(home);
  const asked = forge.requests.length;
  await sync(home);
  assert.equal(forge.requests.length, asked);
  assert.match((await syncState(home)).forge_detail, /pause until/);
  assert.match(forge.remote.git("log", "main", "--patch"), /celadon/);

  Object.assign(forge, { fault: undefined, styles: ["squash"] });
  await home.restart();
  await syncCleanly(home);
  assert.deepEqual(await states(forge), ["merged"]);
  assert.deepEqual(await contents(home), ["The glaze is celadon."]);
  assert.ok(!home.log.includes(forge.env.MEMOOR_FORGE_TOKEN));
});

onGitHub("a proposal whose rejection is undone gets a pull request again", async (t, forge) => {
  const { home, phone } = await proposing(t, forge);
  const receipt = await phone.add("The glaze is celadon.");
  await syncCleanly(home);
  await decide(home, "reject", receipt);
  await decide(home, "undo", receipt);
  await syncCleanly(home);
  assert.deepEqual(await states(forge), ["open"]);

  await forge.close(1);
  await syncCleanly(home);
  assert.equal((await decide(home, "undo", receipt)).status, "pending");
  await syncCleanly(home);
  assert.deepEqual(await states(forge), ["closed", "open"]);
  await forge.merge(2);
  await syncCleanly(home);
  assert.deepEqual(await contents(home), ["The glaze is celadon."]);
});

onGitHub("a refused pull request is reported with its cause, and holds up no other", async (t, forge) => {
  const { home, phone } = await proposing(t, forge);
  const refused = await phone.add("The glaze is celadon.");
  await phone.add("Clay comes on Mondays.");
  const invalid = { message: "Validation Failed", errors: [{ code: "custom", message: "must be a collaborator" }] };
  forge.refuse = (method, { head }) => method === "POST" && head.endsWith(refused.transaction_id) && [422, invalid];
  const { code, stderr } = await home.run(["sync"]);
  assert.equal(code, 1);
  assert.match(stderr, /status 422.*Validation Failed: must be a collaborator/);
  assert.deepEqual(await states(forge), ["open"]);
  await home.restart();
  assert.match(await home.ok("status"), /Sync +pending.*Forge .*must be a collaborator/s);

  forge.refuse = undefined;
  assert.partialDeepStrictEqual(await syncCleanly(home), { state: "synced", pull_requests: 2 });
});

onGitHub("every other failing call is reported with its cause", async (t, forge) => {
  const { home, phone } = await proposing(t, forge);
  const [forbidden, blocked, rejected] = [await phone.add("One."), await phone.add("Two."), await phone.add("Three.")];
  await syncCleanly(home);
  const syncRefusing = (refused, reply) => {
    forge.refuse = (method) => method === refused && reply;
    return sync(home);
  };
  assert.match((await syncRefusing("GET", [200, "Sign in"])).forge_detail, /no list of pull requests/);
  await decide(home, "approve", forbidden);
  const withoutRight = await syncRefusing("PUT", [403, { message: "Not accessible by this token" }]);
  assert.match(withoutRight.forge_detail, /1 was not merged.*403.*Not accessible/);
  await decide(home, "approve", blocked);
  const withConflict = await syncRefusing("PUT", [409, { message: "Head branch was modified" }]);
  assert.match(withConflict.notes.join(), /2 was not merged.*Head branch was modified/);
  await decide(home, "reject", rejected);
  const notClosed = await syncRefusing("PATCH", [422, { errors: [{ field: "state", code: "invalid" }] }]);
  assert.match(`${notClosed.state} ${notClosed.forge_detail}`, /^pending .*422.*state invalid/);
  assert.match(forge.remote.git("log", "main", "--patch"), /Two\..*One\./s);
});
