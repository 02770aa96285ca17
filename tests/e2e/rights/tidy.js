// The rows of the rights table for tidying and the graph. rights.test.js says what a row is.

/** A subject's two records clash, so there is a finding about them. */
async function find(home, subject) {
  const { findings } = await home.owner.post("/v1/tidy", { kind: "contradiction", limit: 1000 });
  subject.finding = findings.find(({ memories }) => memories.some(({ id }) => id === subject.id)).id;
}

const deciding = (verb) => ({
  route: `POST /v1/tidy/{id}/${verb}`,
  role: "owner",
  prepare: find,
  ask: (api, { finding }) => api.send("POST", `/v1/tidy/${finding ?? "f-0"}/${verb}`),
});

export const rows = [
  {
    route: "GET /v1/memory/{id}/graph",
    role: "read",
    shows: true,
    outside: "absent",
    ask: (api, { id }) => api.send("GET", `/v1/memory/${id}/graph`),
  },
  { route: "GET /v1/tidy", role: "owner", ask: (api) => api.send("GET", "/v1/tidy?limit=1") },
  { route: "POST /v1/tidy", role: "owner", ask: (api) => api.send("POST", "/v1/tidy", { limit: 1 }) },
  { ...deciding("apply"), writes: "change" },
  deciding("dismiss"),
  {
    route: "DELETE /v1/tidy/{id}/dismiss",
    role: "owner",
    prepare: (home, subject) => find(home, subject).then(() => home.owner.post(`/v1/tidy/${subject.finding}/dismiss`)),
    ask: (api, { finding }) => api.send("DELETE", `/v1/tidy/${finding ?? "f-0"}/dismiss`),
  },
];
