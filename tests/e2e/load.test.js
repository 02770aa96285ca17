// Many clients at once. A long run uses the real model, and a soak keeps the mixed load up for ten minutes.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { test } from "node:test";

import { exported } from "./helpers/contents.js";
import { change } from "./helpers/deadline.js";
import { Home, isLinux, long, pace, soak, until } from "./helpers/home.js";
import { Agent } from "./helpers/mcp.js";
import { measuresMemory, megabytes, needsProc } from "./helpers/program.js";
import { Chat, gateway } from "./helpers/upstream.js";

const openFiles = (home) => fs.readdirSync(`/proc/${home.server.pid}/fd`).length;

/** Each sets a client up, and gives one round of its work. */
const kinds = [
  async ({ api, name, saved }) =>
    async (round) => {
      saved.push((await api.add(`${name} packed crate ${round}.`, { on_similar: "keep" })).id);
    },
  async ({ api, name }) => {
    let record = await api.add(`The count of ${name.replace(/\d/g, (digit) => "abcdefghij"[digit])} is 0.`);
    return async (round) => {
      record = await api.post("/v1/transactions", change("UPDATE", record, { new_value: round + 1 }));
      assert.match((await api.memory(record.id)).content, new RegExp(` is ${round + 1}\\.$`));
    };
  },
  async ({ home, name, saved }) => {
    const proposer = await home.client(`${name}-drafts`, "propose");
    return async (round) => {
      const { transaction_id } = await proposer.add(`${name} proposes shelf ${round}.`, { on_similar: "keep" });
      const decided = await home.owner.post(`/v1/transactions/${transaction_id}/${round % 2 ? "reject" : "approve"}`);
      if (decided.status === "applied") saved.push(decided.id);
    };
  },
  async ({ api }) =>
    async () => {
      assert.ok((await api.found("When is the kiln fired?")).includes("The kiln is fired on Mondays."));
    },
  async ({ api }) =>
    async (round) => {
      await api.get(["/v1/memory", "/v1/status", "/v1/domains", "/v1/transactions?limit=5"][round % 4]);
    },
  async ({ api }) =>
    (round) =>
      api.post("/v1/context", { query: `第 ${round} 个箱子 crate` }),
  async ({ home, api }) => {
    const agent = await Agent.connect(home, { over: "http", token: api.token });
    return async () => assert.ok((await agent.found("kiln")).length > 0);
  },
  async ({ api, upstream }) =>
    async (round) => {
      const { replied } = await new Chat(api, upstream).say(`Is the kiln fired on day ${round}?`);
      assert.notEqual(replied["x-memoor-status"], "off");
      upstream.requests.splice(0, upstream.requests.length - 64);
    },
];

test("64 mixed clients get no error, and memory and open files level off", { timeout: 1_200_000 }, async (t) => {
  const { home, upstream, owner } = await gateway(t, { model: long });
  await owner.add("The kiln is fired on Mondays.");
  const saved = [];
  const clients = await Promise.all(
    Array.from({ length: 64 }, async (_, at) => {
      const api = await home.client(`client-${at}`, "write");
      return kinds[at % kinds.length]({ home, upstream, api, name: `client-${at}`, saved });
    }),
  );

  const rounds = clients.map(() => 0);
  const half = async () => {
    const end = Date.now() + (soak ? 300_000 : long ? 20_000 : 2_000);
    const work = async (round, at) => {
      do {
        await round(rounds[at]++);
        await pace(50);
      } while (Date.now() < end);
    };
    await Promise.all(clients.map(work));
    return { ...(isLinux && { files: openFiles(home), memory: megabytes(home, "VmRSS") }), records: saved.length };
  };
  const [first, second] = [await half(), await half()];
  t.diagnostic(JSON.stringify({ rounds: rounds.reduce((a, b) => a + b), first, second }));
  // Each client may have opened one more connection, and each record takes a little room.
  if (isLinux) assert.ok(second.files <= first.files + 128);
  if (measuresMemory) assert.ok(second.memory <= first.memory * 1.25 + 30 + (second.records - first.records) / 500);

  const ids = new Set((await exported(home)).map(({ id }) => id));
  assert.deepEqual(
    saved.filter((id) => !ids.has(id)),
    [],
  );
  assert.doesNotMatch(home.log, / (error|warning): /);
  await home.stop();
  home.assertClean();
});

test("idle and slow connections starve nobody, hold up no stop, and leave nothing open", needsProc, async (t) => {
  const home = await Home.serving(t);
  const head = `HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer ${home.owner.token}\r\n`;
  await home.owner.post("/v1/memory/batch", {
    memories: Array.from({ length: 4 }, (_, at) => ({ content: `${at} ${"-".repeat(200_000)}` })),
    on_similar: "keep",
  });
  const habits = [
    [200, ""],
    [200, "GET /healthz HTTP/1.1\r\nHost"],
    [100, `POST /v1/memory ${head}Content-Length: 100\r\n\r\n{"content"`],
    // These ask for more than the system buffers, and read none of it.
    [10, `GET /v1/export ${head}\r\n`.repeat(10)],
  ];
  const crowd = async () => {
    const connect = async (text) => {
      const socket = net.connect(new URL(home.url).port, "127.0.0.1").on("error", () => {});
      t.after(() => socket.destroy());
      await once(socket.pause(), "connect");
      socket.write(text);
      return socket;
    };
    return Promise.all(habits.flatMap(([count, text]) => Array.from({ length: count }, () => connect(text))));
  };

  const before = openFiles(home);
  const sockets = await crowd();
  await until(() => openFiles(home) >= before + 500);
  await home.owner.add("The kiln is hot.");
  assert.deepEqual(await home.owner.found("kiln"), ["The kiln is hot."]);
  assert.match(await home.ok("search", "kiln"), /is hot/);
  assert.ok(openFiles(home) >= before + 500, "they were served while the others still waited");
  for (const socket of sockets) socket.destroy();
  await until(() => openFiles(home) < before + 50);
  await crowd();
  await home.stop();
});

test("a record is found at every moment of a write that moves its file", async (t) => {
  const { owner } = await Home.serving(t);
  const { id } = await owner.add("The ladder is in the shed.");
  let isMoving = true;
  const move = async () => {
    for (let round = 0; round < 25; round++) {
      const { transaction_id } = await owner.post("/v1/transactions", change("ARCHIVE", await owner.memory(id)));
      await owner.post(`/v1/transactions/${transaction_id}/undo`);
    }
  };
  const read = async () => {
    while (isMoving) {
      assert.equal((await owner.memory(id)).content, "The ladder is in the shed.");
      assert.equal((await owner.get("/v1/memory?status=all")).memories.length, 1);
    }
  };
  await Promise.all([move().finally(() => (isMoving = false)), read(), read()]);
});

test("SIGTERM finishes and answers the writes that it accepted, and no other is saved", async (t) => {
  const home = await Home.serving(t);
  const answered = [];
  const write = async (_, lane) => {
    for (let at = 0; ; at++) {
      await home.owner.add(`Lane ${lane}, lap ${at}.`, { on_similar: "keep" });
      answered.push(`Lane ${lane}, lap ${at}.`);
    }
  };
  const ended = Promise.allSettled(Array.from({ length: 32 }, write));
  await until(() => answered.length > 64);
  await home.stop();
  for (const { reason } of await ended) assert.ok(!(reason instanceof assert.AssertionError), reason);
  home.assertClean();
  await home.start();
  assert.deepEqual((await exported(home)).map(({ content }) => content).sort(), answered.sort());
  assert.doesNotMatch(home.log, /ended during a write/);
});
