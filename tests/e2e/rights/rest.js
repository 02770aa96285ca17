// The REST routes' rows of the rights table. rights.test.js says what a row is.

const at = ({ id }) => `/v1/memory/${id}`;
const get = (address) => (api, subject) => api.send("GET", typeof address === "string" ? address : address(subject));
const post = (address, body) => (api, subject) => api.send("POST", address, body?.(subject));
const decide = (verb) => (api, subject) => api.send("POST", `/v1/transactions/${subject.transaction}/${verb}`);
const fresh = ({ word, fields }) => ({ content: `Ask about ${word}.`, ...fields });
const evidence = { source: "meeting", reason: "agreed" };

const reading = { role: "read", shows: true };
const adding = { role: "propose", writes: "add", outside: "forbidden" };
const changing = { role: "propose", writes: "change", outside: "absent" };
const bulk = { role: "write", writes: "change" };

async function propose(home, subject) {
  const author = await home.client(subject.word, "propose");
  subject.transaction = (await author.post("/v1/memory", fresh(subject))).transaction_id;
}

const managing = (route) => ({
  route,
  role: "owner",
  prepare: (home, { word }) => home.client(word, "read"),
  ask: (api, { word }) => api.send(...route.replace("{name}", word).split(" ")),
});

export const rows = [
  { route: "GET /healthz", ask: get("/healthz") },
  { route: "GET /openapi.json", ask: get("/openapi.json") },

  { route: "GET /v1/status", role: "read", ask: get("/v1/status") },
  { route: "GET /v1/domains", role: "read", ask: get("/v1/domains") },
  { route: "GET /v1/scopes", role: "read", ask: get("/v1/scopes") },
  { route: "GET /v1/memory", ...reading, ask: get("/v1/memory?status=all&limit=1000") },
  { route: "GET /v1/export", ...reading, ask: get("/v1/export") },
  { route: "GET /v1/conflicts", ...reading, ask: get("/v1/conflicts?limit=1000") },
  { route: "GET /v1/conflicts/count", role: "owner", ask: get("/v1/conflicts/count") },
  { route: "GET /v1/transactions", ...reading, authors: true, ask: get("/v1/transactions?limit=1000") },
  { route: "GET /v1/memory/{id}", ...reading, outside: "absent", ask: get(at) },
  { route: "GET /v1/memory/{id}/history", ...reading, outside: "absent", ask: get((s) => `${at(s)}/history`) },
  {
    route: "GET /v1/transactions/{id}",
    ...reading,
    authors: true,
    outside: "absent",
    ask: get(({ transaction }) => `/v1/transactions/${transaction}`),
  },
  {
    route: "POST /v1/remember",
    ...reading,
    ask: post("/v1/remember", ({ word, fields: { user_id, scope, domain } }) => ({
      query: word,
      user_id,
      scope,
      domains: [domain],
      cross_scope: true,
      include_history: true,
    })),
  },
  ...[() => ({}), ({ fields }) => ({ domains: [fields.domain] }), ({ word }) => ({ query: word })].map((subjectOf) => ({
    route: "POST /v1/context",
    ...reading,
    ask: async (api, subject) => {
      const { user_id, scope } = subject.fields;
      const request = { user_id, scope, privacy: "no-upload", max_tokens: 100_000, ...subjectOf(subject) };
      const reply = await api.send("POST", "/v1/context", request);
      return { ...reply, text: reply.text.replace(/Vault revision \w+/, "") };
    },
  })),
  {
    route: "GET /v1/profile",
    ...reading,
    fields: { in_profile: "always" },
    ask: get(({ fields: { user_id, scope } }) => `/v1/profile?user_id=${user_id}&scope=${scope}&privacy=no-upload`),
  },

  { route: "POST /v1/memory", ...adding, ask: post("/v1/memory", fresh) },
  { route: "POST /v1/memory/batch", ...adding, ask: post("/v1/memory/batch", (s) => ({ memories: [fresh(s)] })) },
  {
    route: "POST /v1/proposals",
    ...adding,
    waits: true,
    ask: post("/v1/proposals", (s) => ({ operation: "ADD", ...fresh(s), ...evidence })),
  },
  {
    route: "POST /v1/transactions",
    ...adding,
    ask: post("/v1/transactions", (s) => ({ operation: "ADD", ...fresh(s), ...evidence })),
  },
  {
    route: "POST /v1/transactions",
    ...changing,
    ask: post("/v1/transactions", ({ id, revision, fields }) => ({
      operation: "SUPERSEDE",
      domain: fields.domain,
      record_id: id,
      expected_revision: revision,
      new_value: "2032-01-01",
      ...evidence,
    })),
  },
  {
    route: "PATCH /v1/memory/{id}",
    ...changing,
    ask: (api, s) => api.send("PATCH", at(s), { importance: 0.9, expected_revision: s.revision }),
  },
  { route: "DELETE /v1/memory/{id}", ...changing, ask: (api, s) => api.send("DELETE", at(s)) },
  {
    route: "POST /v1/conflicts/resolve",
    ...changing,
    ask: post("/v1/conflicts/resolve", ({ id, rival }) => ({ ids: [id, rival], keep: id })),
  },
  { route: "POST /v1/bulk/archive", ...bulk, ask: post("/v1/bulk/archive", ({ word }) => ({ tag: word })) },
  {
    route: "POST /v1/bulk/merge-scopes",
    ...bulk,
    fields: { scope: "project:old" },
    ask: post("/v1/bulk/merge-scopes", ({ fields }) => ({ from: fields.scope, into: "project:open" })),
  },

  {
    route: "POST /v1/transactions/{id}/approve",
    role: "owner",
    writes: "change",
    prepare: propose,
    ask: decide("approve"),
  },
  { route: "POST /v1/transactions/{id}/reject", role: "owner", prepare: propose, ask: decide("reject") },
  { route: "POST /v1/transactions/{id}/undo", role: "owner", writes: "change", ask: decide("undo") },
  { route: "GET /v1/clients", role: "owner", ask: get("/v1/clients") },
  { route: "POST /v1/clients", role: "owner", ask: post("/v1/clients", ({ word }) => ({ name: word })) },
  managing("PATCH /v1/clients/{name}"),
  managing("DELETE /v1/clients/{name}"),
  managing("POST /v1/clients/{name}/rotate"),
  { route: "POST /v1/pause", role: "owner", ask: post("/v1/pause") },
  { route: "POST /v1/resume", role: "owner", ask: post("/v1/resume") },
  { route: "POST /v1/reindex", role: "owner", ask: post("/v1/reindex") },
  { route: "POST /v1/repair", role: "owner", ask: post("/v1/repair") },
  { route: "GET /v1/audit", role: "owner", ask: get("/v1/audit") },
  { route: "GET /metrics", role: "owner", ask: get("/metrics") },
];
