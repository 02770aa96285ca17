// A stand-in for a service that speaks the three chat APIs, on loopback, and the official SDKs set to call a gateway.

import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { buffer } from "node:stream/consumers";

import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";

import { Home } from "./home.js";

const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
const named = (value) => `event: ${value.type}\n${data(value)}`;

/** For each route, the reply as `[body, events]`. */
const replies = {
  "/v1/chat/completions": (id, text) => {
    const chunk = (delta, finish_reason = null) =>
      data({ id, object: "chat.completion.chunk", choices: [{ index: 0, delta, finish_reason }] });
    const message = { role: "assistant", content: text };
    return [
      { id, object: "chat.completion", choices: [{ index: 0, message, finish_reason: "stop" }] },
      [chunk({ role: "assistant" }), chunk({ content: text }), chunk({}, "stop"), "data: [DONE]\n\n"],
    ];
  },
  "/v1/responses": (id, text) => {
    const content = [{ type: "output_text", text, annotations: [] }];
    const response = { object: "response", output: [{ type: "message", id: "msg", role: "assistant", content }], id };
    const events = [
      { type: "response.created", response: { ...response, output: [] } },
      { type: "response.output_text.delta", delta: text },
      { type: "response.output_item.done", output_index: 0, item: response.output[0] },
      { type: "response.completed", response },
    ];
    return [response, events.map(named)];
  },
  "/v1/messages": (id, text) => {
    const message = { id, type: "message", role: "assistant", content: [], usage: { output_tokens: 1 } };
    const events = [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
      { type: "ping" },
      { type: "content_block_delta", index: 0, delta: { type: "text_delta", text } },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 1 } },
      { type: "message_stop" },
    ];
    return [{ ...message, content: [{ type: "text", text }] }, events.map(named)];
  },
};

export const eventStream = { "content-type": "text/event-stream" };

export class MockUpstream {
  /** What the model says. */
  text = "Noted. You probably like serif fonts too.";
  models = ["mock"];
  /** `(request, response)`, to answer in its place. */
  answer = undefined;
  /** Every request, as `{method, url, headers, text, body}`. */
  requests = [];

  /** Stops when test `t` ends. With `tls`, which holds `key` and `cert`, it speaks HTTPS. */
  static async start(t, { tls, ...settings } = {}) {
    const upstream = Object.assign(new MockUpstream(), settings);
    const serve = (request, response) => upstream.#serve(request, response).catch(() => response.destroy());
    upstream.server = tls ? https.createServer(tls, serve) : http.createServer(serve);
    await once(upstream.server.listen({ port: 0, host: "127.0.0.1", backlog: 1024 }), "listening");
    upstream.url = `${tls ? "https" : "http"}://127.0.0.1:${upstream.server.address().port}`;
    t?.after(() => upstream.stop());
    return upstream;
  }

  get env() {
    return { MEMOOR_BACKEND_BASE: `${this.url}/v1`, MEMOOR_BACKEND_KEY: "upstream-key" };
  }

  get last() {
    return this.requests.at(-1);
  }

  stop() {
    this.server.close();
    this.server.closeAllConnections();
  }

  async #serve(incoming, response) {
    const { method, url, headers } = incoming;
    const text = (await buffer(incoming)).toString();
    const request = { method, url, headers, text, body: text.startsWith("{") ? JSON.parse(text) : undefined };
    this.requests.push(request);
    await (this.answer ? this.answer(request, response) : this.usual(request, response));
  }

  usual({ url, body }, response) {
    const route = url.split("?")[0];
    const other = route === "/v1/models" ? { object: "list", data: this.models.map((id) => ({ id })) } : { route };
    const [whole, events] = replies[route]?.(`reply-${this.requests.length}`, this.text) ?? [other];
    response.writeHead(200, body?.stream ? eventStream : { "content-type": "application/json" });
    for (const piece of body?.stream ? events : [JSON.stringify(whole)]) response.write(piece);
    response.end();
  }
}

/** A home that serves the gateway in front of a mock. */
export async function gateway(t, { args = [], env, ...options } = {}) {
  const upstream = await MockUpstream.start(t);
  const home = await Home.serving(t, { args: ["--gateway", ...args], env: { ...upstream.env, ...env }, ...options });
  return { home, upstream, owner: home.owner };
}

/** The SDKs, with an `Api`'s token as their key. */
export const openai = ({ home, token }, options) =>
  new OpenAI({ baseURL: `${home.url}/v1`, apiKey: token, maxRetries: 0, ...options });
export const anthropic = ({ home, token }, options) =>
  new Anthropic({ baseURL: home.url, apiKey: token, authToken: null, maxRetries: 0, ...options });

export const user = (content) => ({ role: "user", content });
export const assistant = (content) => ({ role: "assistant", content });
export const system = (content) => ({ role: "system", content });

/** A Chat Completions conversation that resends its history, as chat clients do. */
export class Chat {
  constructor(api, upstream, { messages = [], model = "mock", ...options } = {}) {
    Object.assign(this, { api, upstream, messages, model, options });
  }

  /** Gives the upstream's request, with the reply's headers as `replied`. */
  async say(content) {
    this.messages.push(user(content));
    const { completions } = openai(this.api, this.options).chat;
    const { data, response } = await completions.create({ model: this.model, messages: this.messages }).withResponse();
    this.messages.push(data.choices[0].message);
    return { ...this.upstream.last, replied: Object.fromEntries(response.headers) };
  }
}

/** The blocks that the gateway added to a request's body. */
export function blocksIn(value) {
  if (typeof value === "string") return value.match(/<memoor-notes>.*?<\/memoor-notes>/gs) ?? [];
  return value && typeof value === "object" ? Object.values(value).flatMap(blocksIn) : [];
}
