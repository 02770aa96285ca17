// The rows of the rights table for completing the start of an id.

export const rows = [
  {
    route: "GET /v1/ids/memory/{prefix}",
    role: "read",
    outside: "absent",
    prepare: (home, { id, word, fields }) => home.owner.add(`Ask about ${word}.`, { id: `of-${id}`, ...fields }),
    ask: (api, { word }) => api.send("GET", `/v1/ids/memory/of-${word}`),
  },
  {
    route: "GET /v1/ids/transaction/{prefix}",
    role: "read",
    authors: true,
    outside: "absent",
    ask: (api, { transaction }) => api.send("GET", `/v1/ids/transaction/${transaction}`),
  },
];
