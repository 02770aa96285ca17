// The limits of docs/reference/limits.md that no other file tests, and what reaching them costs the server.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { Api, Home, until } from "./helpers/home.js";
import { App } from "./helpers/oauth.js";
import { measuresMemory, megabytes } from "./helpers/program.js";

const refusal = (call) =>
  until(async () => (await Promise.all(Array.from({ length: 50 }, call))).find(({ status }) => status === 429));

describe("limits", { concurrency: true }, () => {
  test("a client past its rate is told to wait, on every front end, and nobody else is", async (t) => {
    const home = await Home.serving(t, { env: { MEMOOR_SERVER_RATE_LIMIT: "20" } });
    const [eager, calm] = [await home.client("eager", "write"), await home.client("calm", "write")];
    const reply = await refusal(() => eager.send("GET", "/v1/status"));
    assert.equal(reply.body.error.code, "unavailable");
    assert.ok(Number(reply.headers.get("retry-after")) > 0);
    await refusal(() => new App(home).mcp(eager.token));
    await calm.add("Served.");
    for (let count = 0; count < 50; count++) await home.owner.get("/v1/status");
  });

  test("discovery has a rate for each caller", async (t) => {
    const home = await Home.serving(t);
    const ask = (address) =>
      new Api(home).send("GET", "/.well-known/oauth-authorization-server", undefined, { "x-forwarded-for": address });
    await refusal(() => ask("192.0.2.1"));
    assert.equal((await ask("192.0.2.2")).status, 200);
  });

  test("a client may have 1,000 proposals waiting, and another once one is decided", async (t) => {
    const home = await Home.serving(t);
    const [eager, calm] = [await home.client("eager", "propose"), await home.client("calm", "propose")];
    const receipts = [];
    const propose = async (_, lane) => {
      for (let at = lane; at < 1000; at += 50) receipts.push(await eager.add(`N${at}`, { on_similar: "keep" }));
    };
    await Promise.all(Array.from({ length: 50 }, propose));
    assert.match((await eager.refused("too_large", "POST", "/v1/memory", { content: "More." })).message, /1,000/);
    await calm.add("Mine.");
    await home.owner.post(`/v1/transactions/${receipts[0].transaction_id}/reject`);
    await eager.add("More.");
  });

  test("input that would grow without bound is refused in little memory", async (t) => {
    const home = await Home.serving(t);
    const keys = Object.fromEntries(Array.from({ length: 100_000 }, (_, at) => [`k${at}`, 0]));
    for (const [route, body] of [
      ["/v1/memory/batch", "[".repeat(16_000_000)],
      ["/v1/memory/batch", `{"memories": [${"{},".repeat(5_000_000)}{}]}`],
      ["/v1/memory/batch", `{"memories": [${"{},".repeat(400_000)}{}]}`],
      ["/v1/memory/batch", "x".repeat(40_000_000)],
      ["/v1/memory", keys],
      ["/v1/remember", { query: "塔".repeat(100_000) }],
    ]) {
      await home.owner.refused("too_large", "POST", route, body);
    }
    await home.owner.add(`Brackets in text do not count: \\"${"[{:,".repeat(200)}`);
    const levels = Array.from({ length: 30 }, (_, at) => `  - &a${at + 1} [${`*a${at},`.repeat(9)} *a${at}]\n`);
    await home.commit({
      "aliases.md": `---\nid: aliases\ntags:\n  - &a0 x\n${levels.join("")}---\n\nText.\n`,
      "deep.md": `---\nid: deep\ntags: ${"[".repeat(100_000)}\n---\n\nText.\n`,
      "large.md": "x".repeat(9 << 20),
    });
    const { problems } = await home.owner.get("/v1/status");
    assert.deepEqual([...new Set(problems.map(({ path }) => path))].sort(), ["aliases.md", "deep.md", "large.md"]);
    if (measuresMemory) assert.ok(megabytes(home, "VmHWM") < 200, `${megabytes(home, "VmHWM")} MB`);
  });
});
