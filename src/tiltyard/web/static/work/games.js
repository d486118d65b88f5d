// Opening and saving games. Stored work never hides or replaces a changed file without asking.

import * as api from "../api.js";
import { saveFile } from "../dom.js";
import { complain, dismiss, notice, toast } from "../notices.js";
import { allKept, collect, keep, kept, onKeptElsewhere } from "./storage.js";
import { adopt, inTurn, isEdited, on, open, replace, tell, work } from "./work.js";

const FIRST_GAME = "stock:pool";
const MOST_BYTES = 1_000_000;
const OWN_VIEWS = ["dice", "energy"]; // whose settings belong to no game

let served = { games: [], served: null };
let followed = null; // the record last taken from another tab

/** The server's games, then the files that were opened from the page. */
export function offers() {
  const opened = allKept().filter((record) => record.id.startsWith("opened:"));
  return [...served.games, ...opened.map(({ id, name, base }) => ({ id, name, game: base }))];
}

export const fileName = (ending) => `${work.offer.name.replace(/\.toml$/i, "")}.${ending}`;

export const downloadGame = () => saveFile(fileName("toml"), work.draft.game);

export async function start() {
  [served] = await Promise.all([api.games(), collect()]);
  on("change", keepChange);
  on("settings", keepWork);
  onKeptElsewhere(followOtherTab);
  addEventListener("focus", () => work.offer?.is_file && inTurn(() => lookAtDisk().catch(unlessOffline)));
  const before = history.state?.served === served.served && history.state.id; // this tab, reloaded
  const wanted = [before, served.served, allKept()[0]?.id, FIRST_GAME];
  for (const offer of wanted.map((id) => offers().find((each) => each.id === id))) {
    if (offer && (await switchTo(offer))) return;
  }
}

export function switchTo(offer) {
  document.activeElement.commit?.(); // what is being typed belongs to the game that is closing
  return inTurn(async () => {
    if (offer.is_file && work.offer) offer = await fromDisk(offer.id);
    const fresh = { base: offer.game, game: offer.changed ?? offer.game, settings: {} };
    const record = kept(offer.id) ?? fresh;
    for (const view of OWN_VIEWS) record.settings[view] = work.settings[view] ?? record.settings[view];
    const isUntouched = record.game === record.base && !offer.is_file;
    dismiss("disk");
    await open(offer, isUntouched ? { ...fresh, settings: record.settings } : record).catch((error) => {
      if (record !== fresh && error.status) offerFreshStart(offer, record, fresh);
      throw error;
    });
    history.replaceState({ served: served.served, id: offer.id }, "");
    if (offer.is_file) await reconcile(offer).catch(complain);
    else rebase(offer.game);
  });
}

/** Kept work that no longer opens, as when its rules have changed, is still the designer's to take away. */
function offerFreshStart(offer, record, fresh) {
  const startAfresh = () => {
    saveFile(`unsaved-${offer.name.replace(/\.toml$/i, "")}.toml`, record.game);
    keep({ ...record, ...fresh });
    switchTo(offer);
  };
  notice("kept", `Your earlier edits to ${offer.name} cannot be opened.`, [
    ["Download them and start afresh", startAfresh],
  ]);
}

export async function openFile(file) {
  if (file.size > MOST_BYTES) return complain(new Error(`${file.name} is too large to be a game file.`));
  const game = decoded(new Uint8Array(await file.arrayBuffer()));
  const offer = { id: `opened:${file.name}`, name: file.name, game };
  try {
    await api.draft(game);
  } catch (error) {
    return notice("error", error.message.replaceAll("this game", file.name));
  }
  // Earlier work under this name opens first, so that Undo can bring it back.
  if (await switchTo(offer)) await replace(game);
}

export function save() {
  return inTurn(async () => {
    if (!work.offer.is_file) return downloadGame();
    if (work.draft.faults.length) throw new Error("Mend the errors in the tables before you save.");
    try {
      await api.save(work.offer.id, work.draft.game, work.base);
    } catch (error) {
      if (error.status !== 409) throw error;
      return askAbout(await fromDisk(work.offer.id));
    }
    dismiss("disk");
    rebase(work.draft.game);
    toast(`Saved ${work.offer.name}.`);
  });
}

function keepWork() {
  const { offer, base, draft, settings } = work;
  keep({ id: offer.id, name: offer.name, base, game: draft.game, settings });
}

/** What came from another tab is not written back, where it could replace that tab's next edit. */
function keepChange() {
  if (!work.draft || (followed?.game === work.draft.game && followed.base === work.base)) return;
  followed = null;
  keepWork();
}

function followOtherTab({ id }) {
  inTurn(async () => {
    const latest = id === work.offer?.id && kept(id);
    if (!latest || (latest.game === work.draft.game && latest.base === work.base)) return;
    followed = latest;
    work.base = latest.base;
    await adopt(latest.game);
  });
}

function rebase(text) {
  work.base = text;
  tell("change");
}

async function fromDisk(id) {
  served = await api.games();
  const offer = served.games.find((each) => each.id === id);
  if (!offer) throw new Error("Tiltyard now serves another game. Download this one, or reload the page.");
  return offer;
}

const lookAtDisk = async () => reconcile(await fromDisk(work.offer.id));

function unlessOffline(error) {
  if (error.status !== 0) throw error;
}

async function reconcile(offer) {
  if (offer.game === work.base) return;
  if (offer.game === work.draft.game) return rebase(offer.game);
  if (isEdited() || !offer.game) return askAbout(offer);
  await takeFile(offer);
  toast(`${offer.name} changed on disk, and has been loaded again.`);
}

async function takeFile(offer) {
  await adopt(offer.game).catch((error) => {
    throw new Error(
      `The file changed on disk, and cannot be read. ${error.message.replace("this game", offer.name)}`,
    );
  });
  rebase(offer.game);
}

function askAbout(offer) {
  const overwrite = () => {
    rebase(offer.game);
    save();
  };
  if (!offer.game)
    return notice("disk", `${offer.name} is gone from the disk, or empty.`, [["Save it again", overwrite]]);
  notice(
    "disk",
    `${offer.name} has changed on disk. You are looking at your own edits, which are not saved.`,
    [
      ["Load the file", () => inTurn(() => takeFile(offer))],
      ["Replace it with mine", overwrite],
      ["Download mine", () => [downloadGame(), askAbout(offer)]],
    ],
  );
}

/** Text as Notepad saves it. */
function decoded(bytes) {
  const marked = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()];
  const text = new TextDecoder(marked ?? "utf-8").decode(bytes);
  const isWindows = !marked && text.includes("\ufffd");
  return (isWindows ? new TextDecoder("windows-1252").decode(bytes) : text).replace(/\r\n?/g, "\n");
}
