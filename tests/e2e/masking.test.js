// Secrets in notes that were written by hand.

import assert from "node:assert/strict";
import { test } from "node:test";

import { revise } from "./helpers/devices.js";
import { MockEmbedder } from "./helpers/embedder.js";
import { everythingShown, look } from "./helpers/exposure.js";
import { Home } from "./helpers/home.js";
import { Agent } from "./helpers/mcp.js";
import { traces } from "./helpers/traces.js";
import { Chat, gateway } from "./helpers/upstream.js";

const token = "gh" + "p_q7Zk2Lm9Xw4Rt8Bv1Nc6Hd3Jf5Gs0PyAe7Ui";
const password = "doufu" + "2021";
const secret = /q7Zk2|PyAe7Ui|doufu/;
const deploy = `---\nid: deploy\ntitle: Deploy with ${token}\nwifi_password: ${password}\n---\n\nThe deploy password is ${password}.\nCI uses ${token} to deploy.\n`;

test("a secret reaches the owner alone: no client, model, embedder or replay", async (t) => {
  const embedder = await MockEmbedder.start(t);
  const { home, upstream, owner } = await gateway(t, { env: embedder.env });
  const client = await home.client("app", "write");
  const filler = "The harbour was calm and nothing else happened that day. ".repeat(120);
  await home.commit({ "domains/notes/deploy.md": deploy, "INDEX.md": `${home.read("INDEX.md")}\nUse ${token}.\n` });
  home.write("long.md", `${filler}\n\nTo deploy the lighthouse use ${token} at night.\n\n${filler}`);
  home.write(`key ${token}.md`, "A deploy note with the key as its name.\n");
  await look(home);
  await owner.fresh();

  const near = await client.add("CI uses a token to deploy.", { depends_on: ["deploy"] });
  const receipts = [near, await revise(client, "UPDATE", "deploy", { tags: ["ci"] })];
  const stale = await client.send("PATCH", "/v1/memory/deploy", { content: "x", expected_revision: "0000000" });
  assert.match((await client.memory("deploy")).content, /CI uses \[hidden secret 2\] to deploy/);
  assert.match((await client.found("lighthouse"))[0], /lighthouse use \[hidden secret 1\] at night/);
  assert.doesNotMatch(JSON.stringify([receipts, stale.text]) + (await everythingShown(client, "deploy")), secret);

  const agent = await Agent.connect(home, { over: "http", token: owner.token });
  assert.doesNotMatch(JSON.stringify(await agent.call("search", { query: "deploy" })), secret);
  assert.doesNotMatch((await home.ok("context", "deploy")) + embedder.texts.join(), secret);
  const sent = await new Chat(owner, upstream).say("How does CI deploy?");
  assert.match(sent.text, /hidden secret/);
  assert.doesNotMatch(sent.text, secret);
  assert.deepEqual(traces(`${home.folder}/state`, [token, password]), []);

  assert.ok((await owner.memory("deploy")).content.includes(token));
  assert.ok((await owner.send("GET", "/v1/export")).text.includes(token));
  assert.ok((await new Chat(client, upstream).say(`Is ${token} still valid?`)).text.includes(token));
});

test("masked text that a client writes back keeps the original, and cannot uncover it", async (t) => {
  const home = await Home.serving(t);
  const client = await home.client("app", "write");
  await home.commit({ "domains/notes/deploy.md": deploy });
  const shown = await client.memory("deploy");
  await revise(client, "UPDATE", "deploy", { content: `${shown.content}\nIt runs at noon.`, title: shown.title });
  await revise(client, "SUPERSEDE", "deploy", { old_value: "noon", new_value: "night" });
  const kept = await home.owner.memory("deploy");
  assert.equal(kept.content, `The deploy password is ${password}.\nCI uses ${token} to deploy.\nIt runs at night.`);
  assert.equal(kept.title, `Deploy with ${token}`);

  const patch = (fields) => ["PATCH", "/v1/memory/deploy", { expected_revision: kept.revision, ...fields }];
  await client.refused("secret_detected", ...patch({ old_value: "password is", new_value: "word was" }));
  await client.refused("invalid_request", ...patch({ old_value: "doufu", new_value: "tofu" }));

  home.write("loose.md", `The key is ${token}.\n`);
  await look(home);
  const loose = await client.memory("loose.md");
  await client.send("PATCH", "/v1/memory/loose.md", {
    content: `${loose.content} Yes.`,
    expected_revision: loose.revision,
  });
  assert.ok(home.read("loose.md").includes(token));
});
