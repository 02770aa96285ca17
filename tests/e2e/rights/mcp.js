// The rows of MCP's tools and resources in the rights table. rights.test.js says what a row is.

const statuses = { forbidden: 403, not_found: 404, writes_paused: 423 };

/** Sends one request, and words what came of it as REST would. */
const asking = (method, paramsOf) => async (api, subject) => {
  const reply = await api.send("POST", "/mcp", { jsonrpc: "2.0", id: 1, method, params: paramsOf(subject) });
  if (reply.status !== 200) return reply;
  const { result, error } = reply.body;
  if (error) return { ...reply, status: statuses[error.data?.code] ?? 500 };
  if (method !== "tools/call") return reply;
  const [{ text }] = result.content;
  const body = JSON.parse(text);
  const success = body.status === "pending" ? 202 : 200;
  return { status: result.isError ? (statuses[body.error.code] ?? 500) : success, text, body };
};

const tool = (name, argumentsOf) => asking("tools/call", (subject) => ({ name, arguments: argumentsOf(subject) }));
const reading = { role: "read", shows: true };

export const rows = [
  { role: "read", ask: tool("list_domains", () => ({})) },
  {
    ...reading,
    ask: tool("search", ({ word, fields: { user_id, scope, domain } }) => ({
      query: word,
      user_id,
      scope,
      domains: [domain],
      cross_scope: true,
    })),
  },
  {
    ...reading,
    fields: { in_profile: "always" },
    ask: tool("profile", ({ fields: { user_id, scope } }) => ({ user_id, scope })),
  },
  { ...reading, outside: "absent", ask: tool("fetch", ({ id }) => ({ id })) },
  { ...reading, outside: "absent", ask: tool("history", ({ id }) => ({ id })) },
  { ...reading, ask: asking("resources/list", () => ({})) },
  { ...reading, outside: "absent", ask: asking("resources/read", ({ id }) => ({ uri: `memoor://record/${id}` })) },
  {
    role: "propose",
    writes: "add",
    outside: "forbidden",
    ask: tool("remember", ({ word, fields }) => ({ content: `Ask about ${word}.`, ...fields })),
  },
  {
    role: "propose",
    writes: "change",
    outside: "absent",
    ask: tool("change", ({ id, revision }) => ({
      operation: "SUPERSEDE",
      record_id: id,
      expected_revision: revision,
      new_value: "2032-01-01",
      source: "meeting",
      reason: "agreed",
    })),
  },
].map((row) => ({ route: "POST /mcp", ...row }));
