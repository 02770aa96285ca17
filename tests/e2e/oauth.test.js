// Memoor as an OAuth server, behind a reverse proxy on loopback. No hosted chat is involved.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Api, Home, until } from "./helpers/home.js";
import { serveBehindProxy } from "./helpers/loopback.js";
import { App, callback, consentOf, queryOf } from "./helpers/oauth.js";
import { connectByOAuth } from "./helpers/oauth-sdk.js";

function assertRefused(reply, error, status = 400) {
  assert.deepEqual([reply.status, reply.body?.error], [status, error], reply.text);
  assert.match(reply.body.error_description, /^[ !#-[\]-~]+$/);
}

const statusWith = async (app, tokens) => (await app.mcp(tokens.access_token)).status;
const clientNamed = async (home, name) => (await home.owner.get("/v1/clients")).clients.find((c) => c.name === name);
const progress = async (home) => (await home.owner.get("/v1/connections")).connections[0];

/** Waits until a lifetime of one second, which began before now, is over. */
function outliveOneSecond() {
  const second = Math.floor(Date.now() / 1000);
  return until(() => Date.now() > (second + 2) * 1000 + 50);
}

test("a client gets from the 401 to the tools with nothing but the URL", async (t) => {
  const home = await serveBehindProxy(t);
  const origin = home.publicUrl;
  const stranger = new App(home, { "x-forwarded-host": "other.example" });
  const challenge = `resource_metadata="${origin}/.well-known/oauth-protected-resource/mcp", scope="memory"`;
  for (const [token, route, expected] of [
    ["", "/mcp", `Bearer ${challenge}`],
    [" ", "/mcp/", `Bearer ${challenge}`],
    ["mmr_at_unknown", "/mcp", `Bearer error="invalid_token", ${challenge}`],
  ]) {
    const { status, headers } = await stranger.mcp(token, undefined, route);
    assert.deepEqual([status, headers.get("www-authenticate")], [401, expected]);
  }
  for (const suffix of ["", "/mcp"]) {
    const resource = (await stranger.send(`/.well-known/oauth-protected-resource${suffix}`)).body;
    assert.partialDeepStrictEqual(resource, { resource: `${origin}/mcp`, authorization_servers: [origin] });
    const server = await new Api(home).get(`/.well-known/oauth-authorization-server${suffix}`);
    assert.partialDeepStrictEqual(server, { issuer: origin, code_challenge_methods_supported: ["S256"] });
    for (const url of JSON.stringify(server).match(/http:[^"]+/g)) assert.ok(url.startsWith(origin), url);
  }

  const app = await App.registered(home, { client_name: "Claude", grant_types: ["urn:other"], unknown: {} });
  assert.partialDeepStrictEqual(await progress(home), { client_name: "Claude", last_step: "registered", error: null });
  const state = "a&b=c 状态#+%".repeat(120);
  const { location } = await app.authorize({ state, resource: `${origin}/mcp`, scope: "memory offline_access" });
  assert.ok(location.startsWith(`${origin}/#/consent/`), location);
  assert.equal((await progress(home)).last_step, "asked");
  const route = `/v1/authorizations/${consentOf(location)}`;
  assert.partialDeepStrictEqual(await home.owner.get(route), { client_name: "Claude", redirect_host: "chat.example" });
  const { redirect_to } = await home.owner.post(`${route}/approve`, { name: "Claude" });
  const { code, ...rest } = queryOf(redirect_to);
  assert.deepEqual([redirect_to.split("?")[0], rest], [callback, { state, iss: origin }]);
  await home.owner.refused("not_found", "POST", `${route}/approve`, { name: "Again" });
  assert.equal((await progress(home)).last_step, "approved");

  const { body: tokens, headers } = await app.redeem(code, { resource: `${origin.toUpperCase()}/mcp/` });
  assert.partialDeepStrictEqual(tokens, { token_type: "Bearer", expires_in: 3600 });
  assert.equal(headers.get("cache-control"), "no-store");
  assert.equal((await progress(home)).last_step, "token_issued");
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "c", version: "1" }, extra: 1 };
  for (const address of ["/mcp", "/mcp/"]) {
    assert.ok((await app.mcp(tokens.access_token, { method: "initialize", params }, address)).body.result);
    assert.match((await app.mcp(tokens.access_token, undefined, address)).text, /"name":"search"/);
  }
  assert.equal((await progress(home)).last_step, "connected");
  assert.partialDeepStrictEqual(await clientNamed(home, "Claude"), { role: "propose", privacy: "internal" });
});

for (const stateless of [false, true]) {
  test(`the official SDK ${stateless ? 2 : 1} connects, keeps to its limits and refreshes by itself`, async (t) => {
    const home = await serveBehindProxy(t);
    await home.owner.add("The kiln is fired on Mondays.", { domain: "projects" });
    await home.owner.add("The kiln key is with Ann.", { domain: "people" });
    const rights = { name: "phone", role: "add", domains: ["projects"] };
    const approve = async (address) => {
      const id = consentOf((await fetch(address, { redirect: "manual" })).headers.get("location"));
      return (await home.owner.post(`/v1/authorizations/${id}/approve`, rights)).redirect_to;
    };
    const agent = await connectByOAuth(home, { stateless, approve });
    assert.deepEqual(await agent.found("kiln"), ["The kiln is fired on Mondays."]);

    const first = agent.saved.tokens;
    await Object.assign(new App(home), { id: agent.saved.client.client_id }).revoke(first.access_token);
    const { id, status } = await agent.remember("Glaze comes from the north works.");
    assert.deepEqual([status, (await home.owner.memory(id)).client], ["applied", "phone"]);
    assert.notEqual(agent.saved.tokens.refresh_token, first.refresh_token);
  });
}

test("with no public URL the issuer is the loopback address, under any of its names", async (t) => {
  const home = await Home.serving(t);
  const app = await App.registered(home);
  const localhost = home.url.replace("127.0.0.1", "localhost");
  const described = await (await fetch(`${localhost}/.well-known/oauth-protected-resource/mcp`)).json();
  assert.partialDeepStrictEqual(described, { resource: `${localhost}/mcp`, authorization_servers: [home.url] });
  assert.equal(await statusWith(app, await app.connect({}, { resource: described.resource })), 200);
});

test("a registration outlives restarts, the index and all its tokens, and no secret is stored", async (t) => {
  const home = await serveBehindProxy(t);
  const app = await App.registered(home);
  const before = await app.connect();
  await home.stop("SIGKILL");
  const state = path.join(home.folder, "state");
  const files = fs.readdirSync(state).filter((file) => file.includes(".db"));
  const stored = files.map((file) => fs.readFileSync(path.join(state, file), "latin1")).join() + home.log;
  assert.ok(stored.includes(app.id));
  for (const token of [before.access_token, before.refresh_token]) assert.ok(!stored.includes(token.slice(7, 27)));
  fs.rmSync(path.join(home.folder, "index"), { recursive: true });
  Object.assign(home.env, { MEMOOR_LIFETIMES_ACCESS_TOKEN: "1s", MEMOOR_LIFETIMES_REFRESH_TOKEN: "1s" });
  await home.start();
  assert.equal(await statusWith(app, before), 200);

  const brief = (await app.refresh(before.refresh_token)).body;
  await outliveOneSecond();
  assert.equal(await statusWith(app, brief), 401);
  assertRefused(await app.refresh(brief.refresh_token), "invalid_grant");
  delete home.env.MEMOOR_LIFETIMES_ACCESS_TOKEN;
  await home.restart();
  assert.equal(await statusWith(app, await app.connect()), 200);
  assert.equal(app.name, "Chat 2");
  home.assertClean();
});

test("a refresh token works twice within its grace, and after that fails without ending other sessions", async (t) => {
  const home = await serveBehindProxy(t);
  const app = await App.registered(home);
  const { refresh_token } = await app.connect();
  const early = [await app.refresh(refresh_token), await app.refresh(refresh_token)];
  for (const { body } of early) assert.equal(await statusWith(app, body), 200);

  home.env.MEMOOR_LIFETIMES_REFRESH_GRACE = "1s";
  await home.restart();
  const latest = [];
  for (const { body } of early) latest.push((await app.refresh(body.refresh_token)).body);
  await outliveOneSecond();
  for (const tokens of latest) assert.equal(await statusWith(app, tokens), 200);
  assertRefused(await app.refresh(early[0].body.refresh_token), "invalid_grant");
  for (const tokens of latest) {
    assert.equal(await statusWith(app, tokens), 200);
    assert.equal(await statusWith(app, (await app.refresh(tokens.refresh_token)).body), 200);
  }
  assert.equal((await clientNamed(home, "Chat")).revoked_at, null);
  assert.equal((await home.owner.get("/v1/audit?target=Chat")).entries[0].operation, "OAUTH_REPLAY");
});

test("a code needs its verifier, its redirect and its client, and works once", async (t) => {
  const home = await serveBehindProxy(t);
  const [other, app] = [await App.registered(home), await App.registered(home)];
  const code = await app.code();
  for (const [fields, error, status] of [
    [{ code_verifier: other.verifier }, "invalid_grant"],
    [{ code_verifier: undefined }, "invalid_request"],
    [{ redirect_uri: `${callback}/` }, "invalid_grant"],
    [{ code: "unknown" }, "invalid_grant"],
    [{ resource: "https://other.example/mcp" }, "invalid_target"],
    [{ grant_type: "client_credentials" }, "unsupported_grant_type"],
    [{ client_id: "unknown" }, "invalid_client", 401],
  ]) {
    assertRefused(await app.redeem(code, fields), error, status);
  }
  assert.match((await progress(home)).error, /`code_verifier` does not match/);
  assertRefused(await app.redeem(code, { client_id: other.id }), "invalid_grant");
  assert.match((await app.send("/oauth/token", { method: "POST", body: "{}" })).text, /form-encoded/);

  const tokens = (await app.redeem(code)).body;
  assertRefused(await other.refresh(tokens.refresh_token), "invalid_grant");
  assertRefused(await app.refresh(tokens.access_token), "invalid_grant");
  assert.equal((await app.mcp(tokens.refresh_token)).status, 401);
  assert.equal(await statusWith(app, tokens), 200);
  assertRefused(await app.redeem(code), "invalid_grant");
  assert.equal(await statusWith(app, tokens), 401);
});

test("a request that nobody answers expires", async (t) => {
  const home = await Home.serving(t, { env: { MEMOOR_LIFETIMES_CONSENT: "1s" } });
  const id = await (await App.registered(home)).ask();
  await outliveOneSecond();
  await home.owner.refused("not_found", "POST", `/v1/authorizations/${id}/approve`, { name: "late" });
});

test("a browser is sent only to a safe address that the client registered", async (t) => {
  const home = await serveBehindProxy(t);
  const unsafe = [
    ...["javascript:alert(1)", "javascript://chat.example/%0aalert(1)", "data:text/html,x", "/callback", 7],
    ...["http://chat.example/cb", "http://localhost.chat.example/cb", "https://chat.example/cb#x"],
    ...["https://claude.ai@chat.example/", "https://chat.example\\.claude.ai/", "https://сlaude.ai/", "https://a.b/\n"],
  ];
  for (const redirect_uris of [unsafe, [], callback, undefined]) {
    assertRefused(await new App(home).register({ redirect_uris }), "invalid_redirect_uri");
  }
  const safe = [callback, `${callback}?a=1`, "cursor://anysphere.cursor-mcp/oauth/callback", "http://[::1]/cb"];
  const loopback = ["http://localhost/callback", "http://127.0.0.1:33418/"];
  const app = await App.registered(home, { redirect_uris: [...unsafe, ...safe, ...loopback] });
  assert.deepEqual(app.registration.redirect_uris, [...safe, ...loopback]);

  for (const redirect_uri of [...safe, "http://localhost:5173/callback", "http://127.0.0.1/", "http://[::1]:9/cb"]) {
    const { redirect_to } = await home.owner.post(`/v1/authorizations/${await app.ask({ redirect_uri })}/deny`);
    assert.ok(redirect_to.startsWith(`${redirect_uri}${redirect_uri.includes("?") ? "&" : "?"}error=access_denied&`));
    assert.partialDeepStrictEqual(queryOf(redirect_to), { state: "st", iss: home.publicUrl });
  }
  assert.equal((await progress(home)).last_step, "denied");
  const near = [
    `${callback}/`,
    `${callback}?a=2`,
    "https://chat.example:8443/auth/callback",
    "http://localhost:1/other",
  ];
  for (const fields of [
    ...[...near, "http://localhost:1@chat.example/callback", ...unsafe, undefined].map((uri) => ({
      redirect_uri: uri,
    })),
    { client_id: "unknown" },
  ]) {
    const { status, location, headers } = await app.authorize(fields);
    assert.deepEqual([status, location, headers.get("content-type")], [400, null, "text/plain; charset=utf-8"]);
  }
  assert.match((await progress(home)).error, /`redirect_uri`/);

  for (const [fields, error] of [
    [{ code_challenge: undefined }, "invalid_request"],
    [{ code_challenge: "short" }, "invalid_request"],
    [{ code_challenge_method: "plain" }, "invalid_request"],
    [{ code_challenge_method: undefined }, "invalid_request"],
    [{ response_type: "token" }, "unsupported_response_type"],
    [{ resource: `${home.publicUrl}/other` }, "invalid_target"],
  ]) {
    const { location } = await app.authorize(fields);
    assert.partialDeepStrictEqual(queryOf(location), { error, state: "st", iss: home.publicUrl });
  }
  assert.equal((await home.owner.get("/v1/clients")).clients.length, 1);
});

test("a client that asked for a secret must show it, in the form or by Basic authentication", async (t) => {
  const home = await serveBehindProxy(t);
  const app = await App.registered(home, { token_endpoint_auth_method: "client_secret_post" });
  const { client_secret } = app.registration;
  const code = await app.code();
  for (const wrong of [undefined, "wrong"]) {
    assertRefused(await app.redeem(code, { client_secret: wrong }), "invalid_client", 401);
  }
  const { refresh_token } = (await app.redeem(code, { client_secret })).body;
  const basic = { authorization: `Basic ${btoa(`${app.id}:${client_secret}`)}` };
  const { body } = await app.token({ grant_type: "refresh_token", refresh_token, client_id: undefined }, basic);
  assert.equal(await statusWith(app, body), 200);

  const signing = await App.registered(home, { token_endpoint_auth_method: "private_key_jwt" });
  assert.equal(signing.registration.token_endpoint_auth_method, "none");
});

test("a token opens only the resource that it is for", async (t) => {
  const home = await serveBehindProxy(t);
  const app = await App.registered(home);
  const [narrow, wide] = [await app.connect(), await app.connect({}, { resource: home.publicUrl })];
  const widened = (await app.refresh(narrow.refresh_token, { resource: home.publicUrl })).body;
  for (const { access_token } of [narrow, widened]) {
    await new Api(home, access_token).refused("unauthorized", "GET", "/v1/status");
  }
  await new Api(home, wide.access_token).get("/v1/status");

  delete home.publicUrl;
  await home.restart(["--public-url", "https://memory.example.com"]);
  for (const tokens of [narrow, wide]) {
    assert.equal(await statusWith(app, tokens), 401);
    assertRefused(await app.refresh(tokens.refresh_token), "invalid_grant");
  }
});

test("a grant is an ordinary client, but never an owner", async (t) => {
  const home = await serveBehindProxy(t);
  const app = await App.registered(home);
  const approve = `/v1/authorizations/${await app.ask()}/approve`;
  await home.owner.refused("invalid_request", "POST", approve, { name: "boss", role: "owner" });
  await home.owner.refused("invalid_request", "POST", approve, { name: "nosy", privacy: "no-upload" });
  await home.owner.refused("already_exists", "POST", approve, { name: "tester" });
  await home.owner.post(approve, { name: "second try" });

  const bystander = await app.connect();
  const ends = {
    revoked: () => home.owner.call("DELETE", "/v1/clients/revoked"),
    rotated: () => home.owner.post("/v1/clients/rotated/rotate"),
    replaced: () => home.owner.call("DELETE", "/v1/clients/replaced").then(() => home.client("replaced", "write")),
    left: (tokens) => app.revoke(tokens.refresh_token),
  };
  for (const [name, end] of Object.entries(ends)) {
    const tokens = await app.connect({ name });
    assert.equal(await statusWith(app, tokens), 200);
    await end(tokens);
    assert.equal(await statusWith(app, tokens), 401, name);
    assertRefused(await app.refresh(tokens.refresh_token), "invalid_grant");
    assert.equal((await app.revoke(tokens.refresh_token)).status, 200);
    assert.equal(Boolean((await clientNamed(home, name)).revoked_at), name === "revoked" || name === "left");
  }
  await (await App.registered(home)).revoke(bystander.refresh_token);
  assert.equal(await statusWith(app, bystander), 200);
});

test("whatever a client calls itself, the name that is suggested for it can be used", async (t) => {
  const home = await Home.serving(t);
  for (const [client_name, suggested] of [
    ["<b>豆包</b>\n", "b 豆包 b"],
    ["owner", "app"],
    ["🙂", "app 2"],
    ["tester", "tester 2"],
    [undefined, "chat.example"],
    ["长".repeat(500), "长".repeat(16)],
  ]) {
    const app = await App.registered(home, { client_name });
    await app.connect();
    assert.equal(app.name, suggested);
  }
  assertRefused(await new App(home).register({ client_name: 7 }), "invalid_client_metadata");
  assertRefused(await new App(home).send("/oauth/register", { method: "POST", body: "{" }), "invalid_client_metadata");
  assertRefused(await new App(home).register({ client_name: "x".repeat(20_000) }), "invalid_request", 413);
});

test("a client in another site's page may discover, register and trade tokens, but not decide", async (t) => {
  const home = await Home.serving(t);
  const origin = "https://inspector.example";
  const app = await App.registered(home, {}, { origin });
  const asking = { method: "OPTIONS", headers: { "access-control-request-method": "POST" } };
  for (const reply of [
    await app.send("/.well-known/oauth-authorization-server"),
    await app.send("/oauth/token", asking),
    await app.refresh("unknown"),
  ]) {
    assert.equal(reply.headers.get("access-control-allow-origin"), origin);
  }
  assert.equal((await app.send("/v1/authorizations/any/approve", asking)).status, 403);
});

test("strangers are rate limited, each and together, and connected clients go on", async (t) => {
  const home = await Home.serving(t);
  const from = (address) => ({ "x-forwarded-for": `198.51.100.9, 192.0.2.${address}` });
  const app = await App.registered(home, {}, from(0));
  const { refresh_token } = await app.connect();
  const limit = (call) => until(() => call().then((reply) => reply.status === 429 && reply));
  const calls = [() => app.register(), () => app.authorize(), () => app.refresh("wrong"), () => app.revoke("")];
  for (const reply of await Promise.all(calls.map(limit))) assert.ok(Number(reply.headers.get("retry-after")) > 0);
  assert.equal((await new App(home, from(1)).register()).status, 201);
  let address = 1;
  assertRefused(await limit(() => new App(home, from(++address)).register()), "temporarily_unavailable", 429);
  assert.equal(await statusWith(app, (await app.refresh(refresh_token)).body), 200);
});
