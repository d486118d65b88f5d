// Work stored in the browser, and shared by its tabs. These are stored for each game:
//   its record, { format, id, name, base, game, history, settings, created, at }, where `history` lists its latest changes' keys;
//   each batch of edits that is waiting its turn, { id, key, edits, seen, at }, made when `seen` was the latest change;
//   each view's settings, { id, view, settings, at };
//   the text of it that was last in a file, having been opened from one or downloaded;
//   any name that the designer has given it.
// Batches and settings have a storage key each, so that no tab's write can replace another's.

import { notice } from "../notices.js";
import { carried, carry } from "./cookies.js";

const FORMAT = 1; // in the keys too, so that no version writes over another's work
const [RECORD, WAITING, VIEW, LAST, COPIED, NAMED] = [
  "",
  "-waiting",
  "-view",
  "-last",
  "-copied",
  "-named",
].map((kind) => `tiltyard${kind}:${FORMAT}:`);

const unwritten = new Map(); // what the browser would not store
let inCookie = null;

function read(key) {
  try {
    return JSON.parse(unwritten.get(key) ?? localStorage.getItem(key));
  } catch {
    return null;
  }
}

/** Null removes it. */
function write(key, value) {
  const isKnownToFail = !isAllStored();
  try {
    unwritten.delete(key);
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
  } catch {
    if (value === null) return;
    unwritten.set(key, JSON.stringify(value));
    if (!isKnownToFail)
      notice("storage", "This browser cannot keep your work. Save it before you close the page.");
  }
}

/** Everything under a prefix, the earliest first. */
function readAll(prefix) {
  const keys = new Set(unwritten.keys());
  try {
    for (const key of Object.keys(localStorage)) keys.add(key);
  } catch {
    // Storage is blocked, so all of the work is in `unwritten`.
  }
  const found = [...keys].filter((key) => key.startsWith(prefix)).map(read);
  return found.filter(Boolean).sort((one, other) => one.at - other.at);
}

function checked(record) {
  const isWhole = ["id", "name", "base", "game"].every((key) => typeof record?.[key] === "string");
  if (!isWhole || record.format !== FORMAT || !(record.settings instanceof Object)) return null;
  return { history: record.game === record.base ? [] : [String(record.at)], ...record }; // the first release kept none
}

export const isAllStored = () => unwritten.size === 0;
export const stored = (id) => checked(read(RECORD + id));
export const allStored = () => readAll(RECORD).map(checked).filter(Boolean).reverse();
export const store = (record) =>
  write(RECORD + record.id, { settings: {}, created: Date.now(), ...record, format: FORMAT, at: Date.now() });

export const waiting = (id) => readAll(WAITING).filter((batch) => batch.id === id);
export function storeBatch(batch) {
  write(WAITING + batch.key, batch);
  askToPersist();
}

export const dropBatch = (key) => write(WAITING + key, null);

export const copied = (id) => read(COPIED + id);
export const storeCopied = (id, text) => write(COPIED + id, text);

export const givenName = (id) => read(NAMED + id);
export const storeName = (id, name) => write(NAMED + id, name);

export function remove(id) {
  for (const { key } of waiting(id)) dropBatch(key);
  for (const view of Object.keys(storedSettings(id))) write(`${VIEW}${view}:${id}`, null);
  for (const kind of [COPIED, NAMED, RECORD]) write(kind + id, null);
  if (inCookie?.id === id) carry((inCookie = null)); // or it would come back from there
}

let isPersistAsked = false;

/** Otherwise a browser may delete the work when space is short, and Safari after seven days without a visit. */
export function askToPersist() {
  if (!isPersistAsked) navigator.storage?.persist?.().catch(() => {});
  isPersistAsked = true;
}

export const lastOpened = () => read(LAST);
export const storeLastOpened = (id) => write(LAST, id);

export function storedSettings(id) {
  const views = readAll(VIEW).filter((each) => each.id === id);
  return { ...stored(id)?.settings, ...Object.fromEntries(views.map((each) => [each.view, each.settings])) };
}

export function storeSettings(id, view, settings, at = Date.now()) {
  const key = `${VIEW}${view}:${id}`;
  if (!(read(key)?.at > at)) write(key, { id, view, settings, at });
}

export const hasEdits = (record, batches = waiting(record.id)) =>
  record.game !== record.base || batches.length > 0;

/** Offer a game's work to other ports. There is room for one game, and unsaved edits come first. */
export function offerToOtherPorts(id) {
  const record = { ...stored(id), settings: storedSettings(id), waiting: waiting(id), at: Date.now() };
  const isFree = !inCookie || inCookie.id === id || !hasEdits(inCookie, inCookie.waiting ?? []);
  if (isFree || hasEdits(record, record.waiting)) carry((inCookie = record));
}

const includes = (record, other) => !other.history.length || record.history.includes(other.history.at(-1));

/** Take up the work from another port. If both have edits of their own, the other's wait to be merged. */
export async function collect() {
  inCookie = checked(await carried());
  if (!inCookie) return;
  const { waiting: batches = [], ...theirs } = inCookie;
  const { id, base, game, history, settings, at } = theirs;
  const ours = stored(id);
  const isBehind = ours && includes(ours, theirs);
  if (!isBehind) {
    if (!ours || includes(theirs, ours) || ours.game === ours.base) store(theirs);
    else if (game !== base)
      storeBatch({ id, key: history.at(-1), edits: [{ kind: "merge", before: base, after: game }], at: 0 });
  }
  // A batch that is here already may have been addressed anew since the cookie was written.
  const known = new Set(isBehind ? waiting(id).map(({ key }) => key) : []);
  batches.filter(({ key }) => !known.has(key)).forEach(storeBatch);
  for (const view of Object.keys(settings)) storeSettings(id, view, settings[view], at);
}

/** Hear that another tab has changed a record, or the edits that are waiting. */
export function onStoredElsewhere(onRecord, onWaiting) {
  addEventListener("storage", ({ key }) => {
    if (key?.startsWith(RECORD)) onRecord(key.slice(RECORD.length));
    if (key?.startsWith(WAITING)) onWaiting();
  });
}
