// The rows of the rights table for notes that stay closed.

export const rows = [
  { route: "GET /v1/closed", role: "owner", ask: (api) => api.send("GET", "/v1/closed") },
  { route: "POST /v1/closed/open", role: "owner", ask: (api) => api.send("POST", "/v1/closed/open", { paths: ["/"] }) },
];
