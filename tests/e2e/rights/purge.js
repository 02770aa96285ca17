// The rows of the rights table for purging. They only preview, since the other rows need their subjects' history.

export const rows = [
  {
    route: "POST /v1/memory/{id}/purge",
    role: "owner",
    ask: (api, { id }) => api.send("POST", `/v1/memory/${id}/purge`, { dry_run: true }),
  },
  {
    route: "POST /v1/history/purge",
    role: "owner",
    ask: (api) => api.send("POST", "/v1/history/purge", { dry_run: true }),
  },
];
