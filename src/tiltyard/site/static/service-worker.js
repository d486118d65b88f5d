// Keeps the site for use offline. The build puts SITE, which is { version, page, files }, before this.
// `files` has the hash of each.
//
// Versions never mix, because index.html names one version's folder, and no file in that folder ever changes.

/* global SITE */

const PREFIX = `tiltyard ${self.registration.scope} `; // other sites may share the origin
const OURS = `${PREFIX}${SITE.version} `;
const HOME = new URL(self.registration.scope);
const PATIENCE_MILLISECONDS = 3000; // for the host's index.html, before a kept one is shown

const keptVersions = async () => (await caches.keys()).filter((name) => name.startsWith(PREFIX));

/**
 * All of the files or none, and the page last: a version that has its page is whole. A file with another hash, such
 * as the host's error page, is refused. Each publishing gets a cache of its own, so the last cache is the newest.
 */
async function keep() {
  const name = OURS + Date.now();
  const cache = await caches.open(name);
  const request = ([file, integrity]) => new Request(file, { integrity, cache: "no-cache" });
  try {
    await cache.addAll(Object.entries(SITE.files).map(request));
  } catch (error) {
    await caches.delete(name);
    throw error;
  }
  await cache.put(HOME, new Response(SITE.page, { headers: { "content-type": "text/html; charset=utf-8" } }));
}

/** This runs only once no open page uses an earlier version. */
async function dropEarlier() {
  const names = await keptVersions();
  const ours = names.findLastIndex((name) => name.startsWith(OURS));
  await Promise.all(names.slice(0, Math.max(0, ours)).map((name) => caches.delete(name)));
}

async function keptPage() {
  for (const cacheName of (await keptVersions()).reverse()) {
    const found = await caches.match(HOME, { cacheName });
    if (found) return found;
  }
}

/** The host's newest page, or else the newest that is kept. */
async function page() {
  const fresh = fetch(HOME.href + "index.html", { cache: "no-cache" }).then((reply) =>
    reply.ok ? new Response(reply.body, reply) : Promise.reject(reply),
  );
  const late = new Promise((wake) => setTimeout(wake, PATIENCE_MILLISECONDS));
  return (await Promise.race([fresh, late]).catch(() => {})) ?? (await keptPage()) ?? fresh;
}

const file = async (request) => (await caches.match(request, { ignoreVary: true })) ?? fetch(request);

self.addEventListener("install", (event) => event.waitUntil(keep()));
// Activation waits for neither, since Firefox discards a worker whose activation fails, as when the page is left.
self.addEventListener("activate", () => Promise.allSettled([self.clients.claim(), dropEarlier()]));
self.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  if (origin !== HOME.origin || event.request.method !== "GET") return;
  const path = pathname.slice(HOME.pathname.length);
  if (!pathname.startsWith(HOME.pathname)) return;
  if (path === "" || path === "index.html") event.respondWith(page());
  else if (path.startsWith("tiltyard-")) event.respondWith(file(event.request));
});
