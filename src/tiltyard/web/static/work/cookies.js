// Carrying the latest work to a server on another port. Storage belongs to one port, but cookies to them all.
// Their path is an empty page of ours, so that they ride on no other request to this machine.

import { h } from "../dom.js";

const PATH = new URL("../carried/index.html", import.meta.url).pathname;
const IS_LOCAL = ["127.0.0.1", "localhost"].includes(location.hostname); // or the work would be sent to a host
const PIECE = 3800; // a cookie holds 4 kB
const MOST_PIECES = 8; // and a request's headers 64 kB
const YEAR = 365 * 24 * 3600;

let latest = null;

const through = (content, stream) => new Response(new Blob([content]).stream().pipeThrough(stream));

export async function carry(record) {
  if (!IS_LOCAL) return;
  latest = record;
  const packed = await through(JSON.stringify(record), new CompressionStream("gzip")).arrayBuffer();
  if (latest !== record) return;
  const text = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  const fits = text.length <= PIECE * MOST_PIECES;
  for (let at = 0; at < MOST_PIECES; at++) {
    const piece = fits ? text.slice(at * PIECE, (at + 1) * PIECE) : "";
    document.cookie = `tiltyard${at}=${piece}; path=${PATH}; max-age=${piece ? YEAR : 0}; samesite=strict`;
  }
}

export async function carried() {
  if (!IS_LOCAL) return null;
  const frame = h("iframe", { src: PATH, hidden: true });
  await new Promise((onload) => document.body.append(Object.assign(frame, { onload })));
  try {
    const pieces = frame.contentDocument.cookie.split("; ").filter((each) => /^tiltyard\d=/.test(each));
    if (!pieces.length) return null;
    const text = pieces.sort().map((each) => each.slice(each.indexOf("=") + 1));
    const bytes = Uint8Array.from(atob(text.join("")), (letter) => letter.charCodeAt(0));
    return await through(bytes, new DecompressionStream("gzip")).json();
  } catch {
    return null; // half replaced
  } finally {
    frame.remove();
  }
}
