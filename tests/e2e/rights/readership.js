// The rows of the rights table for the read log, withheld memories and the set-up's texts.

const owners = (route, ask, prepare) => ({ route, role: "owner", ask, prepare });
const withClient = (home, { word }) => home.client(word, "read");

export const rows = [
  owners("GET /v1/setup", (api) => api.send("GET", "/v1/setup")),
  owners("GET /v1/reads", (api) => api.send("GET", "/v1/reads")),
  owners(
    "GET /v1/reads/{number}",
    (api, { entry = 1 }) => api.send("GET", `/v1/reads/${entry}`),
    async (home, subject) => {
      await home.owner.memory(subject.id);
      subject.entry = (await home.owner.get("/v1/reads?limit=1&max_memories=0")).entries[0].number;
    },
  ),
  owners("GET /v1/memory/{id}/readers", (api, { id }) => api.send("GET", `/v1/memory/${id}/readers`)),
  ...["GET", "POST", "DELETE"].map((method) =>
    owners(
      `${method} /v1/clients/{name}/withheld`,
      (api, { word, id }) => api.send(method, `/v1/clients/${word}/withheld${method === "GET" ? "" : `?id=${id}`}`),
      withClient,
    ),
  ),
];
