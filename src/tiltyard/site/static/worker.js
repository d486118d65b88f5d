// Python in a worker. It answers one request at a time, and keeps nothing but caches, so it can be ended at will.

import { loadPyodide } from "../python/pyodide.js";
import createPyodideModule from "../python/pyodide.asm.js";
import settings from "./settings.js";

const HOME = new URL("../python/", import.meta.url).href;
const OUT_OF_MEMORY = /out of memory|(cannot|could not) (allocate|enlarge)|allocation failed|MemoryError/i;

const download = self.fetch.bind(self);

class NotFetched extends Error {}

let downloaded = 0;

/** Tells the page how much of the first download has come. */
const counting = () =>
  new TransformStream({
    transform(piece, stream) {
      postMessage({ download: { done: (downloaded += piece.length), total: settings.first_bytes } });
      stream.enqueue(piece);
    },
  });

async function bytesOf(name) {
  try {
    const response = await download(HOME + name);
    if (response.ok)
      return new Uint8Array(await new Response(response.body.pipeThrough(counting())).arrayBuffer());
  } catch {
    // It is reported below, as is a refusal.
  }
  throw new NotFetched(name);
}

/** Python cannot await, so what it needs in the middle of its work is fetched synchronously. */
function fetchNow(address) {
  const request = Object.assign(new XMLHttpRequest(), { responseType: "arraybuffer" });
  try {
    request.open("GET", address, false);
    request.send();
  } catch {
    return undefined;
  }
  return request.status === 200 ? request.response : undefined;
}

async function startPyodide() {
  const [engine, stdlib] = await Promise.all(settings.engine.map(bytesOf));
  const unpacked = new Blob([engine]).stream().pipeThrough(new DecompressionStream("gzip"));
  // Pyodide fetches these two files itself. It gets them from here, whatever headers the host would send.
  const headers = { "content-type": "application/wasm" };
  self.fetch = async (address) =>
    String(address).endsWith(".wasm") ? new Response(unpacked, { headers }) : new Response(stdlib);
  // It only warns if the engine cannot start, and would then leave this waiting forever.
  const { promise: failed, reject } = Promise.withResolvers();
  const instantiate = WebAssembly.instantiateStreaming;
  WebAssembly.instantiateStreaming = (...given) => instantiate(...given).catch(reject);
  const lockFileContents = settings.lock;
  return Promise.race([failed, loadPyodide({ indexURL: HOME, createPyodideModule, lockFileContents })]);
}

async function start() {
  const [pyodide, ...archives] = await Promise.all([startPyodide(), ...settings.first.map(bytesOf)]);
  const early = new Map(settings.first.map((name, at) => [name, archives[at]]));
  const take = (name) => {
    const content = early.get(name) ?? fetchNow(HOME + name);
    early.delete(name);
    return content;
  };
  pyodide.unpackArchive(take("tiltyard.zip"), "zip", {
    extractDir: pyodide.pyimport("site").getsitepackages()[0],
  });
  return pyodide.pyimport("tiltyard.site.browser.host").Host(JSON.stringify(settings), take);
}

/** A busy worker hears no messages. The page asks for a stop by revoking an address, which it can test. */
function answer(host, { request, wanted }) {
  const reply = host.answer(request, (progress) => {
    postMessage({ progress: JSON.parse(progress) });
    return !fetchNow(wanted);
  });
  if (typeof reply === "string") return JSON.parse(reply);
  const file = new Blob([reply.toJs()]);
  reply.destroy();
  return { status: 200, file };
}

function failure(error) {
  console.error(error);
  if (error instanceof NotFetched || error.type === "NotFetchedError") return { ended: "network" };
  return { ended: OUT_OF_MEMORY.test(error.message) ? "memory" : "failed" };
}

try {
  const host = await start();
  onmessage = ({ data }) => {
    try {
      postMessage(answer(host, data));
    } catch (error) {
      postMessage(failure(error));
    }
  };
  postMessage({ isReady: true });
} catch (error) {
  postMessage(failure(error));
}
