// The gateway's rows of the rights table. rights.test.js says what a row is. A row's reply is what the upstream was
// sent. Commands in a chat are crossed with roles in gateway-capture.test.js, since their outcome is not a status.

import { MockUpstream, user } from "../helpers/upstream.js";

export async function options(t) {
  const upstream = await MockUpstream.start(t, { answer: ({ text }, response) => response.end(text) });
  return { args: ["--gateway"], env: { ...upstream.env, MEMOOR_BACKEND_PRIVACY: "no-upload" } };
}

const row = (route, address, list) => ({
  route,
  role: "read",
  shows: true,
  ask: (api, { word, fields: { user_id, scope } }) => {
    const headers = { "x-memoor-user": user_id, ...(!address.startsWith("/s/") && { "x-memoor-scope": scope }) };
    return api.send("POST", address.replace("{scope}", scope), { model: "mock", [list]: [user(word)] }, headers);
  },
});

export const rows = [
  row("POST /v1/chat/completions", "/v1/chat/completions", "messages"),
  row("POST /v1/responses", "/v1/responses", "input"),
  row("POST /v1/messages", "/v1/messages", "messages"),
  row("* /v1/{route}", "/v1/messages/count_tokens", "messages"),
  row("* /s/{scope}/{route}", "/s/{scope}/v1/chat/completions", "messages"),
  row("* /api/{route}", "/api/chat", "messages"),
  {
    route: "GET /v1/responses",
    role: "read",
    // Only a WebSocket's handshake has any other answer.
    ask: async (api) => {
      const reply = await api.send("GET", "/v1/responses");
      return reply.status === 404 ? { ...reply, status: 200 } : reply;
    },
  },
];
