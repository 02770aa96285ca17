// Models that an Ollama on this machine passes on to its cloud.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Home } from "./helpers/home.js";
import { Chat, MockUpstream } from "./helpers/upstream.js";

const everything = ["internal", "no-upload", "sensitive"];

async function addLevels({ owner }) {
  for (const privacy of everything) await owner.add(`kiln: LEVEL-${privacy}`, { privacy });
}

const levelsIn = (text) => [...new Set(text.match(/(?<=LEVEL-)[\w-]+/g))].sort();

test("the gateway treats a cloud model as hosted, and a name with `:latest` as the name", async (t) => {
  const [hosted, ollama] = [await MockUpstream.start(t), await MockUpstream.start(t)];
  const home = new Home(t);
  const config = `
    [backend]
    base = "${hosted.url}"
    [upstreams.local]
    base = "${ollama.url}"
    models = ["qwen*", "gemma3", "phi4:latest", "llama3:*", "glm:cloud"]
    privacy = "no-upload"
    [upstreams.trusted]
    base = "${ollama.url}"
    models = ["kimi*", "gpt-oss*-cloud", "*:*b"]
    privacy = "sensitive"`;
  fs.writeFileSync(path.join(home.folder, "config.toml"), config);
  await addLevels(await home.start(["--gateway"]));
  const sent = async (model, upstream = ollama) => {
    const request = await new Chat(home.owner, upstream, { model }).say("kiln");
    assert.equal(request.body.model, model);
    return levelsIn(request.text);
  };

  for (const model of ["qwen3", "qwen-cloudy", "gemma3", "gemma3:latest", "phi4", "llama3"]) {
    assert.deepEqual(await sent(model), everything, model);
  }
  for (const model of [
    "qwen3-coder:480b-cloud",
    "qwen3:cloud",
    "qwen3:CLOUD",
    "qwen-cloud:latest",
    "glm:cloud",
    "kimi:cloud",
  ]) {
    assert.deepEqual(await sent(model), ["internal"], model);
  }
  assert.deepEqual(await sent("gpt-oss:120b-cloud"), ["internal", "sensitive"]);
  assert.deepEqual(await sent("gpt", hosted), ["internal"]);

  const chat = new Chat(home.owner, ollama, { model: "qwen3" });
  await chat.say("kiln");
  assert.deepEqual(levelsIn((await Object.assign(chat, { model: "qwen3:cloud" }).say("kiln again")).text), [
    "internal",
  ]);
});

test("an embedding model in the cloud gets nothing by a ceiling that was meant for a local one", async (t) => {
  const service = await MockUpstream.start(t, {
    answer: ({ body }, response) =>
      response.end(JSON.stringify({ data: body.input.map(() => ({ embedding: [1, 0] })) })),
  });
  const env = {
    MEMOOR_EMBEDDING_URL: service.url,
    MEMOOR_EMBEDDING_MODEL: "embed:cloud",
    MEMOOR_EMBEDDING_PRIVACY: "no-upload",
  };
  const home = new Home(t, { env });
  home.env.XDG_CACHE_HOME = path.join(home.folder, "cache");
  await addLevels(await home.start());
  await home.owner.fresh();
  assert.deepEqual(levelsIn(service.requests.map(({ text }) => text).join()), ["internal"]);
});

test("tidy's chat model cannot have `no-upload` if it is in the cloud", async (t) => {
  const home = new Home(t, {
    env: { MEMOOR_CHAT_URL: (await MockUpstream.start(t)).url, MEMOOR_CHAT_PRIVACY: "no-upload" },
  });
  const status = (model) => home.run(["status"], { env: { MEMOOR_CHAT_MODEL: model } });
  assert.match((await status("gpt-oss:120b-cloud")).stderr, /cannot be `no-upload`/);
  assert.equal((await status("gpt-oss:20b")).code, 0);
});
