// Measures the time that the gateway adds to a reply's first byte, a coding agent's hooks from launch to exit, and
// recall while the gateway holds many streams.
//
//   ./dev exec node tools/bench/gateway.js [--records 10000] [--streams 500] [--samples 300] [--keywords]

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

import { binary } from "../../tests/e2e/helpers/home.js";
import { assistant, eventStream, gateway, system, user } from "../../tests/e2e/helpers/upstream.js";

const { values: options } = parseArgs({
  options: {
    records: { type: "string", default: "10000" },
    streams: { type: "string", default: "500" },
    samples: { type: "string", default: "300" },
    keywords: { type: "boolean", default: false },
  },
});
const [records, streams, samples] = [options.records, options.streams, options.samples].map(Number);

const subjects = ["backup", "release", "invoice", "review", "migration", "audit", "demo", "renewal", "survey", "order"];
const chinese = ["备份", "发布", "发票", "评审", "迁移", "审计", "演示", "续约", "调研", "订单"];
const projectOf = (number) => `P${Math.floor(number / 10)}`;
const fact = (number) =>
  number % 2
    ? `${projectOf(number)} 项目的${chinese[number % 10]}安排在每月 ${(number % 28) + 1} 日。`
    : `The ${subjects[number % 10]} for project ${projectOf(number)} is on day ${(number % 28) + 1} of each month.`;

let asked = 0;
/** Each is new, so that no cached vector helps. */
function question() {
  const number = (++asked * 7919) % records;
  return number % 2
    ? `${projectOf(number)} 项目的${chinese[number % 10]}是什么时候？`
    : `When is the ${subjects[number % 10]} for project ${projectOf(number)}?`;
}

const agent = new http.Agent({ keepAlive: true });

/** Gives the reply as soon as its body has a first byte, with the milliseconds that took. */
async function firstByte(url, token, body) {
  const text = JSON.stringify(body);
  const start = performance.now();
  const sent = http.request(url, { method: "POST", agent, headers: { authorization: `Bearer ${token}` } });
  const [reply] = await once(sent.end(text), "response");
  assert.equal(reply.statusCode, 200);
  const closed = new Promise((resolve) => reply.on("close", resolve));
  await once(reply, "data");
  return { time: performance.now() - start, reply, closed };
}

async function timed(...call) {
  const { time, closed } = await firstByte(...call);
  await closed;
  return time;
}

/** The server's processor time so far, in milliseconds. Unlike the clock, it hardly depends on other programs. */
function processorTime() {
  const fields = fs.readFileSync(`/proc/${home.server.pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[11]) + Number(fields[12])) * 10;
}

async function report(name, measure) {
  const times = [];
  const start = processorTime();
  for (let sample = -20; sample < samples; ++sample) times.push(await measure());
  const sorted = times.slice(20).sort((a, b) => a - b);
  const at = (share) => sorted[Math.floor(share * (sorted.length - 1))].toFixed(1).padStart(6);
  const spent = ((processorTime() - start) / times.length).toFixed(1);
  console.log(`${name.padEnd(45)} median ${at(0.5)} ms   95th ${at(0.95)} ms   processor ${spent} ms`);
}

/** Runs a hook, and gives the milliseconds that took. Starting a process from Node.js is a part of that. */
function hook(event, session, fields) {
  const input = JSON.stringify({ hook_event_name: event, session_id: `s${session}`, cwd: process.cwd(), ...fields });
  const start = performance.now();
  const answer = execFileSync(`${binary}-hook`, ["codex"], { env: home.env, input, stdio: "pipe", encoding: "utf8" });
  assert.ok(event !== "SessionStart" || answer.includes("memoor-notes"));
  return performance.now() - start;
}

async function reportHooks() {
  const reply = { last_assistant_message: "It is on the first of the month. ".repeat(30) };
  let [session, turn] = [0, 0];
  await report("Hook: a prompt, in sessions of ten", () => {
    if (turn++ % 10 === 0) hook("SessionStart", ++session);
    const time = hook("UserPromptSubmit", session, { prompt: question() });
    hook("Stop", session, reply);
    return time;
  });
  const log = "TypeError: cannot read the total of an empty cart, at checkout (src/cart.js:41).\n".repeat(25);
  await report("Hook: a first prompt with 2 KB of pasted log", () =>
    hook("UserPromptSubmit", ++session, { prompt: log + question() }),
  );
  await report("Hook: a session's start", () => hook("SessionStart", ++session));
  await report("Hook: a reply", () =>
    hook("Stop", 1, { last_assistant_message: reply.last_assistant_message + ++turn }),
  );
}

async function fill(owner) {
  for (let start = 0; start < records; start += 1000) {
    const memories = Array.from({ length: Math.min(1000, records - start) }, (_, at) => ({
      content: fact(start + at),
    }));
    await owner.post("/v1/memory/batch", { memories, on_similar: "keep" });
  }
  for (const content of ["Answer briefly.", "代码注释用中文。"])
    await owner.add(content, { kind: "preference", pinned: true });
  for (let index; (index = (await owner.get("/v1/status")).index).state === "stale" || index.pending > 0;)
    await sleep(500);
}

const { home, upstream, owner } = await gateway(undefined, { model: !options.keywords });
try {
  await fill(owner);
  console.log(`${records} records, ${os.availableParallelism()} × ${os.cpus()[0].model}, load ${os.loadavg()[0]}`);
  const route = "/v1/chat/completions";
  const chat = (messages) => ({ model: "mock", stream: true, messages });
  const prompt = system("You are a helpful assistant. ".repeat(200));
  const added = async (messages) =>
    (await timed(home.url + route, owner.token, chat(messages))) -
    (await timed(upstream.url + route, "", chat(messages)));
  const recall = () => timed(`${home.url}/v1/remember`, owner.token, { query: question() });

  await report("Added to a first turn", () => added([prompt, user(question())]));
  assert.match(upstream.requests.at(-2).text, /Recalled notes:.*(project|项目)/);
  let history = [];
  await report("Added over chats of ten turns", async () => {
    if (history.length % 20 === 0) history = [];
    history.push(user(question()));
    const time = await added([prompt, ...history]);
    history.push(assistant("It is on the first of the month. ".repeat(30)));
    return time;
  });
  await report("Recall, with no stream", recall);
  await reportHooks();

  upstream.answer = (_, response) => {
    const token = () => response.write('data: {"choices":[{"index":0,"delta":{"content":"word"}}]}\n\n');
    response.writeHead(200, eventStream);
    const timer = setInterval(token, 1000);
    response.on("close", () => clearInterval(timer));
    token();
  };
  const held = [];
  while (held.length < streams) held.push(await firstByte(home.url + route, owner.token, chat([user(question())])));
  await report(`Recall, with ${streams} streams at a token a second`, recall);
  assert.equal(held.filter(({ reply }) => !reply.destroyed).length, streams);
  console.log(
    `Server while holding them: ${/VmRSS:\s*(.*)/.exec(fs.readFileSync(`/proc/${home.server.pid}/status`))[1]}`,
  );
  for (const { reply } of held) reply.destroy();
  await report("Recall, after they have closed", recall);
} finally {
  agent.destroy();
  upstream.stop();
  await home.remove();
}
