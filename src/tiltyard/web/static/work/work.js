// The game being edited. Every change is an edit, made in its turn to the game as it then is, in whichever tab.
// An edit is stored before it is sent, so that it outlasts a reload and a restart of the server.

import * as api from "../api.js";
import { capital } from "../dom.js";
import { complain, confirmed, dismiss, notice } from "../notices.js";
import { byKey, followed, freeName, moves, namesInUse, rowsAhead, tablesOf } from "./rows.js";
import { dropBatch, offerToOtherPorts, store, storeBatch, stored, waiting } from "./storage.js";

const MOST_UNDOS = 200;
const MOST_HISTORY = 300;
const RETRY_MILLISECONDS = 1000;
const SLOW_MILLISECONDS = 400;

export const work = {
  offer: null, // where the game came from
  base: "", // its text there, when last seen
  isFileChanged: false, // since then, in a way that the designer has yet to settle
  draft: null, // its text now, with its tables and faults
  rows: {}, // of each part, with the edits that are still waiting for the server
  isBehind: false, // whether any are
  history: [], // the keys of its latest changes, in any tab
  settings: {}, // of each view
  step: 0, // counts changes; all the keystrokes in one cell are one
  past: [], // this tab's changes, each { before, after, group }
  future: [],
};

const events = new EventTarget();
const ours = new Map(); // this tab's waiting batches, by key: { group, onRefused, isRefused, made }
let queue = Promise.resolve();
let lastTime = 0;

/**
 * The events: "open", of another game; "change", of its text; "waiting", of an edit; "settings", of a view;
 * "games", when the list of them changes; "rename", of a row; and "edit-part", to bring a part of the game into sight.
 */
export const on = (type, listener, options) =>
  events.addEventListener(type, (event) => listener(event.detail), options);
export const tell = (type, detail) => events.dispatchEvent(new CustomEvent(type, { detail }));

export const waitingEdits = () => waiting(work.offer.id).flatMap((batch) => batch.edits);

for (const type of ["open", "change", "waiting"]) {
  on(type, () => {
    if (!work.draft) return;
    const edits = waitingEdits();
    Object.assign(work, { rows: rowsAhead(work.draft, edits), isBehind: edits.length > 0 });
  });
}

export const isEdited = () => work.draft.game !== work.base;
export const isUnsaved = () => isEdited() || work.isFileChanged || waiting(work.offer.id).length > 0;
export const rowNames = (part) => work.draft.parts[part]?.rows.map((row) => row.name) ?? [];
export const gearTables = () => tablesOf(work.draft).filter((part) => part !== "fighters");
export const hasGear = () => gearTables().some((part) => rowNames(part).length > 0);
export const measures = () =>
  Object.entries(work.draft.measures).map(([name, title]) => [name, capital(title)]);

/** The edit that adds a row, under this name or the nearest that is free, even of any `others` being added with it. */
export const adding = (part, name, others = []) => ({
  kind: "add",
  part,
  name: freeName(name, namesInUse(work.draft, [...waitingEdits(), ...others], part)),
});

/** The edit that makes the changes which lead from one text of the game to another. */
export const merge = (before, after, force = false) => ({ kind: "merge", before, after, force });

const newKey = () => Math.random().toString(36).slice(2, 10);
const latest = () => work.history.at(-1);

/** Run a task after the changes already asked for. Gives whether it succeeded. */
export function inTurn(task) {
  queue = queue.then(task).then(
    () => true,
    (error) => {
      complain(error);
      tell("change"); // so that a control goes back to what the game has
      return false;
    },
  );
  return queue;
}

const pending = new Set();

/** Run a task on the game once its edits are made. Say so if that takes time, and ignore a second request. */
export async function afterEdits(doing, task) {
  if (pending.has(doing)) return;
  pending.add(doing);
  document.activeElement.commit?.();
  const tellWhy = () => notice(doing, `${doing} as soon as your edits have been made…`, []);
  const timer = setTimeout(tellWhy, SLOW_MILLISECONDS);
  await inTurn(async () => {
    await applyWaiting().finally(() => {
      clearTimeout(timer);
      dismiss(doing);
      pending.delete(doing);
    });
    await task();
  });
}

// Browsers have locks only on localhost and HTTPS, and refuse them wherever they refuse storage.
const hasLocks = navigator.locks?.query().catch(() => false);

/** Run a task while no other tab changes the game. */
export const exclusively = async (task) =>
  (await hasLocks) ? navigator.locks.request("tiltyard", task) : task();

/** The same, trying again for as long as the server is stopped. */
export async function patiently(task, meanwhile = "Your edits are waiting.") {
  for (let tries = 0; ; tries++) {
    try {
      const result = await exclusively(task);
      dismiss("offline");
      return result;
    } catch (error) {
      if (error.status !== 0) {
        dismiss("offline");
        throw error;
      }
      if (tries === 0) notice("offline", `${error.message}. ${meanwhile}`, []);
      await new Promise((resume) => setTimeout(resume, RETRY_MILLISECONDS));
    }
  }
}

/** Take whatever another tab has stored. Call it exclusively. */
export async function catchUp() {
  const record = stored(work.offer.id);
  if (!record) return store(asRecord());
  if (record.history.at(-1) === latest() && record.game === work.draft.game && record.base === work.base)
    return;
  const draft = record.game === work.draft.game ? work.draft : await api.draft(record.game);
  if (draft !== work.draft) work.step++;
  if (record.base !== work.base) {
    work.isFileChanged = false;
    dismiss("disk");
  }
  work.base = record.base;
  show(draft, record.history);
}

function asRecord(draft = work.draft, history = work.history) {
  const { id, name } = work.offer;
  return { ...stored(id), id, name, base: work.base, game: draft.game, history };
}

/** Store a draft as the game, with the base that `work` has. Call it exclusively, having caught up. */
export function commit(draft, key = newKey(), edits = []) {
  const history = [...work.history.slice(1 - MOST_HISTORY), key];
  store(asRecord(draft, history));
  dropBatch(key);
  show(draft, history, edits);
  offerToOtherPorts(work.offer.id);
}

function show(draft, history, edits = []) {
  const isOtherSystem = draft.system !== work.draft.system;
  const moved = moves(work.draft, draft, edits);
  for (const batch of waiting(work.offer.id).filter(({ seen }) => seen === latest()))
    storeBatch({
      ...batch,
      seen: history.at(-1),
      edits: batch.edits.map((each) => followed(each, moved, edits)),
    });
  Object.assign(work, { draft, history });
  if (isOtherSystem) {
    work.settings = {};
    tell("open");
  }
  for (const move of moved) if (move.part !== "goals" && !move.isNew) tell("rename", move);
  tell("change");
}

/** The game after some edits, which `edits()` gives once this tab has caught up. Call it exclusively. */
async function drafted(edits) {
  // Another tab's write can reach this one a moment after its lock is released, so look again afterward.
  for (;;) {
    await catchUp();
    const draft = await api.draft(work.draft.game, edits());
    if (stored(work.offer.id)?.history.at(-1) === latest()) return draft;
  }
}

/** Note a change for Undo. Those in a row with the same `group` are undone together. */
export function remember(before, after, group) {
  if (before === after) return;
  const last = work.past.at(-1);
  dismiss("error");
  work.future = [];
  if (group && last?.group === group && last.after === before) last.after = after;
  else {
    work.past = [...work.past.slice(1 - MOST_UNDOS), { before, after, group }];
    work.step++;
  }
}

async function applyBatch(key, force) {
  const edits = () => {
    const batch = !work.history.includes(key) && waiting(work.offer.id).find((each) => each.key === key);
    return batch ? batch.edits.map((each) => (each.kind === "merge" ? { ...each, force } : each)) : [];
  };
  const draft = await drafted(edits);
  if (!edits().length) return skipBatch(key); // another tab has made it
  remember(work.draft.game, draft.game, ours.get(key)?.group);
  if (ours.has(key)) ours.get(key).made = { before: work.draft.game, after: draft.game };
  commit(draft, key, edits());
}

function skipBatch(key) {
  dropBatch(key);
  tell("waiting");
}

/** Apply the edits that were waiting at some time, including any left by a tab that was closed. Call it in turn. */
export async function applyWaiting(time = Infinity) {
  for (let batch; (batch = waiting(work.offer.id)[0]) && batch.at <= time;) {
    const { key, edits } = batch;
    const canForce = edits.some((each) => each.kind === "merge");
    const isMade = await askingIfChanged((force) => applyBatch(key, force), canForce).catch(async (error) => {
      await api.draft(work.draft.game); // if the game itself no longer opens, its edits go on waiting
      complain(error);
      ours.get(key)?.onRefused?.(error.message);
    });
    if (isMade) continue;
    if (ours.has(key)) ours.get(key).isRefused = true;
    await patiently(() => catchUp().then(() => commit(work.draft, key)));
  }
}

/** Make a change. If what it touches has changed since it was asked for, the designer decides. */
async function askingIfChanged(change, canForce) {
  try {
    await patiently(() => change(false));
  } catch (error) {
    if (error.status !== 409) throw error;
    const text = `Your change was not made, because ${error.message}`;
    if (!(await confirmed(text, canForce && "Make it anyway", "Give it up"))) return false;
    await patiently(() => change(true));
  }
  return true;
}

export async function open(offer, { base, game, history = [] }, settings) {
  const draft = await api.draft(game);
  Object.assign(work, { offer, base, draft, history, settings, isFileChanged: false, past: [], future: [] });
  const record = stored(offer.id);
  // Another tab may have edited it meanwhile. Only a record without edits gives way to a newer stock game.
  if (!record || (record.history.at(-1) === latest() && record.game !== game)) store(asRecord());
  tell("open");
  tell("change");
  await applyWaiting();
}

/** Leave the game, as when it has been deleted. */
export function close() {
  Object.assign(work, { offer: null, draft: null, isBehind: false });
  tell("close");
}

/** Make some edits to the rows as they are shown. If they are made, gives the game `before` and `after`. */
export async function edit(edits, group, onRefused) {
  const [key, own, { id }] = [newKey(), { group, onRefused }, work.offer];
  const before = work.draft.game;
  const at = (lastTime = Math.max(Date.now(), lastTime + 0.01));
  storeBatch({ id, key, edits: edits.map((each) => byKey(each, work.rows)), seen: latest(), at });
  ours.set(key, own);
  offerToOtherPorts(id);
  tell("waiting");
  await inTurn(() => applyWaiting(at));
  ours.delete(key);
  const isMade = !own.isRefused && work.offer?.id === id && work.history.includes(key);
  return isMade && (own.made ?? { before, after: work.draft.game }); // another tab may have made them
}

/** Make the changes that an import or a tuning proposed for an earlier text. Whatever has changed since stays. */
export const propose = ({ before, after }) => edit([merge(before, after)]);

/** Undo and Redo are edits too, so they leave alone what another tab or program has changed. */
function travel(from, to) {
  const reverse = async (force) => {
    const { before, after } = work[from].at(-1);
    const draft = await drafted(() => [merge(after, before, force)]);
    work[from].pop();
    work[to].push({ before: work.draft.game, after: draft.game });
    work.step++;
    commit(draft);
  };
  return inTurn(async () => {
    if (!work[from].length || (await askingIfChanged(reverse, true))) return;
    work[from].pop();
    tell("change");
  });
}

export const undo = () => travel("past", "future");
export const redo = () => travel("future", "past");
