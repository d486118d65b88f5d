// Carries a request to the server. A static site has its own file of this name, which carries it to a worker.

export const IS_SITE = false;

export function transport(method, path, body) {
  const json = body && { headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  return fetch(new URL(`api/${path}`, import.meta.url), { method, ...json }).catch(() => {
    throw new Error("Tiltyard is not running. Start it again with: tiltyard serve");
  });
}
