// The game being edited, with its history. Every change waits its turn, so none is applied to an old text.

import * as api from "../api.js";
import { capital } from "../dom.js";
import { complain, dismiss, notice } from "../notices.js";

const MOST_UNDOS = 200;
const RETRY_MILLISECONDS = 1000;

export const work = {
  offer: null, // where the game came from
  base: "", // its text there, when last seen
  draft: null, // its text now, with its tables and faults
  settings: {}, // of each view
  step: 0, // counts changes; all the keystrokes in one cell are one
  past: [],
  future: [],
};

const events = new EventTarget();
let queue = Promise.resolve();
let lastGroup = null;

/**
 * The events: "open", of another game; "change", of its text; "settings", of a view; "rename", of a row;
 * and "edit-part", to bring a part of the game into sight.
 */
export const on = (type, listener) => events.addEventListener(type, (event) => listener(event.detail));
export const tell = (type, detail) => events.dispatchEvent(new CustomEvent(type, { detail }));

export const isEdited = () => work.draft.game !== work.base;
export const rowNames = (part) => work.draft.parts[part]?.rows.map((row) => row.name) ?? [];
export const measures = () =>
  Object.entries(work.draft.measures).map(([name, title]) => [name, capital(title)]);

/** Run a task after the changes already asked for. Gives whether it succeeded. */
export function inTurn(task) {
  queue = queue.then(task).then(
    () => true,
    (error) => {
      complain(error);
      tell("change"); // so that a cell goes back to what the game has
      return false;
    },
  );
  return queue;
}

/** An edit outlasts a restart of the server: it waits. */
async function drafted(text, edits) {
  for (let tries = 0; ; tries++) {
    try {
      return await api.draft(text, edits);
    } catch (error) {
      if (error.status !== 0) throw error;
      if (tries === 0) notice("offline", `${error.message}. Your edits are waiting.`, []);
      await new Promise((resume) => setTimeout(resume, RETRY_MILLISECONDS));
    }
  }
}

function become(draft, group = null) {
  dismiss("offline");
  if (draft.game !== work.draft.game) {
    dismiss("error");
    if (group === null || group !== lastGroup) {
      work.past = [...work.past.slice(1 - MOST_UNDOS), work.draft.game];
      work.step++;
    }
    work.future = [];
    lastGroup = group;
  }
  show(draft);
}

function show(draft) {
  const isOtherSystem = draft.system !== work.draft.system;
  work.draft = draft;
  if (isOtherSystem) tell("open");
  tell("change");
}

export async function open(offer, { base, game, settings }) {
  const draft = await api.draft(game);
  Object.assign(work, { offer, base, draft, settings, past: [], future: [] });
  lastGroup = null;
  tell("open");
  tell("change");
}

/** Make some edits. Those in a row with the same `group` are undone together. */
export function edit(edits, group) {
  const { offer } = work;
  return inTurn(async () => offer === work.offer && become(await drafted(work.draft.game, edits), group));
}

/** Take a whole new text, as one step that can be undone. Call it in turn. */
export const adopt = async (text) => become(await drafted(text));

export const replace = (text) => inTurn(() => adopt(text));

function travel(from, to) {
  return inTurn(async () => {
    if (!work[from].length) return;
    const draft = await drafted(work[from].at(-1));
    dismiss("offline");
    work[from].pop();
    work[to].push(work.draft.game);
    work.step++;
    lastGroup = null;
    show(draft);
  });
}

export const undo = () => travel("past", "future");
export const redo = () => travel("future", "past");
