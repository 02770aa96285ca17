// The web app's files, which anyone may fetch.

const files = ["/", "/app.js", "/app.css", "/worker.js", "/manifest.webmanifest", "/icon.svg", "/icon.png"];

const fileRows = files.map((file) => ({
  route: `GET ${file}`,
  ask: async ({ home, token }) => {
    const reply = await fetch(home.url + file, { headers: token && { authorization: `Bearer ${token}` } });
    return { status: reply.status, text: await reply.text() };
  },
}));

export const rows = [...fileRows, { route: "POST /share", ask: (api) => api.send("POST", "/share") }];
