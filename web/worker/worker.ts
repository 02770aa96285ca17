// Keeps the app's own files, so that it opens while the server is out of reach. Nothing from the vault is kept.
// It also takes what a phone shares with the app, so that the text reaches no server before the owner saves it.

declare const self: ServiceWorkerGlobalScope;

const files = ["/", "/app.js", "/app.css", "/icon.svg", "/manifest.webmanifest"];
const patience = 3_000;

async function freshOrKept(path: string): Promise<Response> {
  const cache = await caches.open("app");
  const kept = await cache.match(path);
  if (!kept) return fetch(path);
  try {
    const fresh = await fetch(path, { signal: AbortSignal.timeout(patience) });
    if (!fresh.ok) return kept;
    await cache.put(path, fresh.clone());
    return fresh;
  } catch {
    return kept;
  }
}

/** Apps fill these fields as they like, and often repeat the title or the address in the text. */
function sharedText(form: FormData): string {
  const [title = "", text = "", url = ""] = ["title", "text", "url"].map((name) => {
    const value = form.get(name);
    return typeof value === "string" ? value.replaceAll("\r\n", "\n").trim() : "";
  });
  return [!text.includes(title) && title, text, !text.includes(url) && url].filter(Boolean).join("\n");
}

/** Leaves the text where `lib/shares.ts` finds it. */
async function takeShare(request: Request): Promise<Response> {
  const text = sharedText(await request.formData());
  if (text) await (await caches.open("shares")).put(`/share/${crypto.randomUUID()}`, new Response(text));
  return Response.redirect("/#/share", 303);
}

self.addEventListener("install", (event) => {
  event.waitUntil(caches.open("app").then((cache) => cache.addAll(files)));
  void self.skipWaiting();
});

self.addEventListener("fetch", (event) => {
  const { pathname } = new URL(event.request.url);
  if (pathname === "/share" && event.request.method === "POST") event.respondWith(takeShare(event.request));
  else if (files.includes(pathname)) event.respondWith(freshOrKept(pathname));
});
