// The rows of the rights table for the owner's own search, timeline and links.

export const rows = [
  { route: "POST /v1/search", role: "owner", ask: (api, { word }) => api.send("POST", "/v1/search", { query: word }) },
  { route: "GET /v1/facets", role: "owner", ask: (api) => api.send("GET", "/v1/facets") },
  {
    route: "GET /v1/memory/{id}/timeline",
    role: "owner",
    ask: (api, { id }) => api.send("GET", `/v1/memory/${id}/timeline`),
  },
  {
    route: "POST /v1/links/resolve",
    role: "owner",
    ask: (api, { id, rival }) => api.send("POST", "/v1/links/resolve", { name: id, from: rival }),
  },
];
