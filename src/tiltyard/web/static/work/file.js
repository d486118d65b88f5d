// The served file: saving it, and taking up what other programs change in it.

import * as api from "../api.js";
import { saveFile } from "../dom.js";
import { confirmed, dismiss, notice, toast } from "../notices.js";
import { storeCopied } from "./storage.js";
import {
  afterEdits,
  catchUp,
  commit,
  exclusively,
  inTurn,
  isEdited,
  merge,
  remember,
  tell,
  work,
} from "./work.js";

export const fileName = (ending, offer = work.offer) => `${offer.name.replace(/\.toml$/i, "")}.${ending}`;

function download() {
  saveFile(fileName("toml"), work.draft.game);
  storeCopied(work.offer.id, work.draft.game);
  tell("waiting");
}

export const downloadGame = () => afterEdits("Downloading", download);

export function save() {
  return afterEdits("Saving", async () => {
    if (!work.offer.is_file) return download();
    const [warning] = work.draft.faults.length ? [] : work.draft.warnings;
    const risk = "Some answers will fail until that is mended.";
    if (warning && !(await confirmed(`In the ${warning.part}, ${warning.message} ${risk}`, "Save anyway")))
      return;
    await exclusively(async () => {
      if (await takeUpFile()) await write(work.base);
    });
  });
}

async function write(replaces) {
  if (work.draft.faults.length) throw new Error("Mend the errors in the game before you save.");
  await api.save(work.offer.id, work.draft.game, replaces);
  settle(work.draft.game, work.draft);
  toast(`Saved ${work.offer.name}.`);
}

/** Note the text that the file has, and the game that the page has. */
function settle(base, draft) {
  dismiss("disk");
  Object.assign(work, { base, isFileChanged: false });
  commit(draft);
}

export const lookAtFile = () =>
  exclusively(takeUpFile).catch((error) => {
    if (error.status !== 0) throw error;
  });

async function onDisk() {
  const offer = (await api.games()).games.find((each) => each.id === work.offer.id);
  await catchUp();
  if (offer) return offer.game;
  markChanged();
  throw new Error("Tiltyard now serves another game. Download this one, or reload the page.");
}

const withOurEdits = (text, force) =>
  api.draft(text, isEdited() ? [merge(work.base, work.draft.game, force)] : []);

/** Make the page's edits to the file as it is now. Gives whether that could be done without asking. */
async function takeUpFile() {
  const { name } = work.offer;
  const text = await onDisk();
  if (text === work.base || text === work.draft.game) {
    if (text !== work.base || work.isFileChanged) settle(text, work.draft);
    return true;
  }
  const overwrite = answer(text, () => write(text));
  if (!text) return markChanged(`${name} is gone from the disk, or empty.`, [["Save it again", overwrite]]);
  try {
    const draft = await withOurEdits(text);
    toast(`${name} changed on disk, and has been loaded again${isEdited() ? " under your edits" : ""}.`);
    work.step++;
    settle(text, draft);
    return true;
  } catch (error) {
    if (!error.status) throw error;
    const reason = error.message.replace(/this game/gi, name);
    const ways = [
      ["Replace it with mine", overwrite],
      ["Download mine", () => downloadGame().then(() => inTurn(lookAtFile))],
    ];
    if (error.status !== 409)
      return markChanged(`${name} has changed on disk, and cannot be read. ${reason}`, ways);
    return markChanged(`${name} has changed on disk. Your own edits are not saved, and ${reason}`, [
      ["Load the file", answer(text, () => load(text))],
      ["Merge, keeping my values", answer(text, async () => settle(text, await withOurEdits(text, true)))],
      ...ways,
    ]);
  }
}

/** An answer holds only for the text that the question was about. */
const answer = (text, action) => () =>
  inTurn(() => exclusively(async () => ((await onDisk()) === text ? action() : takeUpFile())));

/** Undo then brings back the page's edits, and keeps the file's other changes. */
async function load(text) {
  const [ours, theirs] = await Promise.all([withOurEdits(text, true), api.draft(text)]);
  remember(ours.game, text);
  settle(text, theirs);
}

function markChanged(text, answers) {
  work.isFileChanged = true;
  if (text) notice("disk", text, answers);
  tell("waiting");
  return false;
}
