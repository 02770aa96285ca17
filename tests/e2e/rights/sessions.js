// The rows of the rights table for hooks, kept turns and projects. sessions.test.js crosses turns with limits.

const checkout = { "x-memoor-checkout": "folder=/code/elsewhere" };
const row = (method, route, role, body, headers) => ({
  route: `${method} ${route}`,
  role,
  ask: (api) => api.send(method, route, body, headers),
});

export const rows = [
  {
    route: "POST /v1/hooks/{agent}",
    role: "read",
    ask: (api, { word }) =>
      api.send("POST", "/v1/hooks/codex", { hook_event_name: "PostCompact", session_id: word, cwd: "/" }),
  },
  row("POST", "/v1/sessions/search", "read", { query: "kiln" }),
  {
    route: "GET /v1/sessions/turns/{id}",
    role: "read",
    // No turn is there, and a reader is told so.
    ask: async (api) => {
      const reply = await api.send("GET", "/v1/sessions/turns/turn:1");
      return reply.status === 404 ? { ...reply, status: 200 } : reply;
    },
  },
  row("GET", "/v1/sessions/keeping", "owner"),
  row("POST", "/v1/sessions/keeping", "owner", { keep: true }),
  row("POST", "/v1/sessions/forget", "owner", { all: true }),
  row("POST", "/v1/sessions/import", "owner", { agent: "codex", session: "a", turns: [] }),
  row("GET", "/v1/project", "read", undefined, checkout),
  row("POST", "/v1/project", "owner", { scope: "project:elsewhere" }, checkout),
  row("GET", "/v1/projects", "owner"),
];
