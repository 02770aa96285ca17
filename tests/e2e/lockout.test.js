// What is taken from a client or a device stays taken.

import assert from "node:assert/strict";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";

import { Api, Home } from "./helpers/home.js";
import { App } from "./helpers/oauth.js";
import { codeOf, SignedIn, signIn } from "./helpers/sign-in.js";
import { Chat, gateway } from "./helpers/upstream.js";

const linkBy = async (api) => codeOf((await api.post("/v1/sign-in-links")).url);
const redeem = (home, code) => new Api(home).send("POST", "/v1/sign-ins", { code });

async function signInBy(api) {
  const reply = await redeem(api.home, await linkBy(api));
  assert.equal(reply.status, 201, reply.text);
  return new SignedIn(api.home, reply.headers.get("set-cookie").split(";")[0]);
}

test("a device that is signed out cannot use a link that it made, and the devices that it paired stay", async (t) => {
  const home = await Home.serving(t);
  const [phone, laptop] = [await signIn(home), await signIn(home)];
  const [phones, laptops, tablet] = [await linkBy(phone), await linkBy(laptop), await signInBy(phone)];
  await laptop.call("DELETE", `/v1/sign-ins/${phone.id}`);
  assert.equal((await redeem(home, phones)).status, 401);
  assert.equal((await redeem(home, laptops)).status, 201);
  await tablet.get("/v1/clients");
});

test("an owner client's links and sign-ins end with its token or its role", async (t) => {
  const home = await Home.serving(t);
  const bystander = await signIn(home);
  const ends = {
    revoked: (route) => home.owner.call("DELETE", route),
    replaced: (route) => home.owner.call("DELETE", route).then(() => home.client("replaced", "owner")),
    rotated: (route) => home.owner.post(`${route}/rotate`),
    demoted: (route) => home.owner.call("PATCH", route, { role: "write" }),
  };
  const pages = [];
  for (const [name, end] of Object.entries(ends)) {
    const client = await home.client(name, "owner");
    const page = await signInBy(client);
    pages.push(page, await signInBy(page));
    const links = [await linkBy(client), await linkBy(page)];
    await end(`/v1/clients/${name}`);
    for (const link of links) assert.equal((await redeem(home, link)).status, 401, name);
  }
  await home.restart();
  for (const page of pages) await page.refused("unauthorized", "GET", "/v1/status");
  assert.deepEqual(
    (await bystander.get("/v1/sign-ins")).sign_ins.map(({ id }) => id),
    [bystander.id],
  );
});

test("a new client with a revoked one's name has none of its transactions, proposals, keys or replays", async (t) => {
  const { home, upstream, owner } = await gateway(t);
  const key = { "idempotency-key": "first" };
  const propose = (api, content) => api.post("/v1/memory", { content }, key);
  const proposals = [];
  for (const author of ["app", "app~2", "app~3"]) {
    const app = new Api(home, (await home.ok("client", "add", "app")).trim());
    assert.partialDeepStrictEqual(await app.get("/v1/status"), { client: author, pending_transactions: 0 });
    assert.deepEqual((await app.get("/v1/transactions")).transactions, []);
    assert.deepEqual((await app.get("/v1/memory?status=pending")).memories, []);
    assert.deepEqual(await app.found("kiln"), []);
    for (const id of proposals) await app.refused("not_found", "GET", `/v1/transactions/${id}`);
    assert.doesNotMatch((await new Chat(app, upstream, { messages: [] }).say("kiln")).text, /Shelf/);

    proposals.push((await propose(app, `Shelf ${proposals.length} of the kiln is cracked.`)).transaction_id);
    await home.ok("client", "update", "app", "--expires", "9d");
    const rotated = new Api(home, (await home.ok("client", "rotate", "app")).trim());
    assert.partialDeepStrictEqual((await rotated.get("/v1/transactions")).transactions, [
      { id: proposals.at(-1), client: author },
    ]);
    assert.match((await new Chat(rotated, upstream).say("Which kiln shelf?")).text, /Shelf/);
    await owner.refused("already_exists", "POST", "/v1/clients", { name: "app" });
    await home.ok("client", "revoke", "app");
  }
  assert.equal(new Set(proposals).size, 3);
  assert.match(await home.ok("client", "list"), /^app \(writes as app~3\) +propose +revoked/m);
  await owner.refused("invalid_request", "POST", "/v1/clients", { name: "app~2" });
  const { id } = await owner.post(`/v1/transactions/${proposals[1]}/approve`);
  assert.equal((await owner.memory(id)).client, "app~2");
});

test("an OAuth client cannot be edited past what consent allows, and one that was is capped", async (t) => {
  const home = await Home.serving(t);
  const port = ["--port", new URL(home.url).port];
  await home.owner.add("The kiln diary.", { privacy: "no-upload" });
  const app = await App.registered(home);
  const connect = async (name) => new Api(home, (await app.connect({ name }, { resource: home.url })).access_token);
  const chats = [await connect("nosy"), await connect("boss")];
  await home.owner.refused("invalid_request", "PATCH", "/v1/clients/nosy", { privacy: "no-upload" });
  await home.owner.refused("invalid_request", "PATCH", "/v1/clients/boss", { role: "owner" });
  await home.owner.call("PATCH", "/v1/clients/nosy", { privacy: "sensitive" });
  const local = await home.client("script", "read", { privacy: "no-upload" });

  await home.stop();
  const clients = new DatabaseSync(path.join(home.folder, "state/clients.db"));
  clients.exec(`UPDATE clients SET privacy = 'no-upload'; UPDATE clients SET role = 'owner' WHERE name = 'boss'`);
  clients.close();
  await home.start(port);
  for (const chat of chats) assert.deepEqual(await chat.found("kiln"), []);
  assert.deepEqual(await local.found("kiln"), ["The kiln diary."]);
  assert.partialDeepStrictEqual((await home.owner.get("/v1/clients")).clients, [
    { name: "boss", oauth: true, role: "write", privacy: "internal" },
    { name: "nosy", oauth: true, role: "propose", privacy: "sensitive" },
    { name: "script", oauth: false, privacy: "no-upload" },
  ]);
});
