// Opening games, each with the work that is stored for it.

import * as api from "../api.js";
import { saveFile } from "../dom.js";
import { complain, confirmed, dismiss, notice, toast } from "../notices.js";
import { fileName, lookAtFile } from "./file.js";
import { freeName } from "./rows.js";
import * as storage from "./storage.js";
import {
  applyWaiting,
  catchUp,
  close,
  commit,
  inTurn,
  isUnsaved,
  on,
  open,
  patiently,
  remember,
  tell,
  work,
} from "./work.js";

export const HOME = "#home";
const FIRST_PAGE = "#report";
const FIRST_GAME = "stock:pool";
const MOST_BYTES = 1_000_000;
const OWN_VIEWS = ["dice", "energy"]; // whose settings belong to no game
export const SHARED = "opened:link/"; // begins the id of a game that came from a link, as no file's name can

let served = { games: [], templates: [], served: null };
let settingsSeen = {}; // so that a tab stores only the views that it has changed

/** The server's games, then the files that were opened from the page. */
export function offers() {
  const opened = storage.allStored().filter((record) => record.id.startsWith("opened:"));
  const all = [...served.games, ...opened.map(({ id, name, base }) => ({ id, name, game: base }))];
  return all.map((offer) => ({ ...offer, name: storage.givenName(offer.id) ?? offer.name }));
}

export const offerOf = (id) => offers().find((each) => each.id === id);

/** The served game, and those that the designer has made, opened or edited. The latest come first. */
export function myGames() {
  const isMine = ({ id }) => {
    const record = storage.stored(id);
    return id === served.served || (record && (!id.startsWith("stock:") || storage.hasEdits(record)));
  };
  const time = ({ id }) => storage.stored(id)?.at ?? 0;
  return offers()
    .filter(isMine)
    .sort((one, other) => time(other) - time(one));
}

/** Whether someone else published or shared the game, and so has already chosen which tables it needs. */
export const isAnothers = ({ id }) => id.startsWith("site:") || id.startsWith(SHARED);

export const templates = () => served.templates;

/** `onListed` is called once the games are known. `openLink` gives whether it has opened one. */
export async function start(onListed, openLink) {
  [served] = await Promise.all([api.games(), storage.collect()]);
  on("settings", storeSettings);
  on("open", noteInHistory);
  storage.onStoredElsewhere(onRecordChanged, () => tell("waiting"));
  addEventListener("focus", () => work.offer?.is_file && inTurn(lookAtFile));
  addEventListener("beforeunload", (event) => {
    document.activeElement.commit?.();
    if (!storage.isAllStored() && work.draft && isUnsaved()) event.preventDefault();
  });
  onListed();
  if (!(await openLink())) await followAddress();
}

function onRecordChanged(id) {
  if (id !== work.offer?.id) tell("games");
  else if (storage.stored(id)) inTurn(() => patiently(catchUp));
  else inTurn(goHome); // another tab has deleted it
}

function goHome() {
  close();
  history.replaceState(null, "", HOME);
  tell("games");
}

/** Each entry of the browser's history has its game, so that Back and a reload return to it. */
function noteInHistory() {
  storage.storeLastOpened(work.offer.id);
  const state = { served: served.served, id: work.offer.id };
  if (location.hash === HOME) history.pushState(state, "", FIRST_PAGE);
  else history[(history.state?.id ?? state.id) === state.id ? "replaceState" : "pushState"](state, "");
}

/** Open the game that this entry of the history had, or else the designer's latest. A newcomer has none. */
export async function followAddress() {
  if (location.hash === HOME) return;
  const before = history.state?.served === served.served && offerOf(history.state.id);
  if (work.draft) return before && before.id !== work.offer.id ? switchTo(before) : noteInHistory();
  // A site's own game opens on the first visit after it was published, and always in a frame.
  const isFamiliar = served.served?.startsWith("site:") && storage.stored(served.served) && top === self;
  const latest = [storage.lastOpened(), storage.allStored()[0]?.id];
  const wanted = [before?.id, !isFamiliar && served.served, ...latest, location.hash && FIRST_GAME];
  for (const id of new Set(wanted)) if (offerOf(id) && (await switchTo(offerOf(id)))) return;
  history.replaceState(null, "", HOME);
}

export function rename(offer, wanted) {
  const name = unusedName(wanted, offer);
  storage.storeName(offer.id, name);
  if (work.offer?.id === offer.id) work.offer.name = name;
  tell("games");
}

export async function copy(offer) {
  await inTurn(() => work.draft && applyWaiting());
  return addGame(`${stem(offer.name)} copy`, storage.stored(offer.id)?.game ?? offer.game);
}

/** An example goes back to how it came. */
export const remove = (offer) =>
  inTurn(() => {
    if (work.offer?.id === offer.id) goHome();
    storage.remove(offer.id);
    served.games = served.games.filter(
      ({ id }) => id !== offer.id || !id.startsWith("site:") || id === served.served,
    );
    tell("games");
  });

export function switchTo(offer) {
  document.activeElement.commit?.(); // what is being typed belongs to the game that is closing
  return inTurn(async () => {
    const record = storage.stored(offer.id);
    const fresh = { base: offer.game, game: offer.changed ?? offer.game, history: record?.history };
    const isUntouched = !record || (record.game === record.base && !offer.is_file);
    const settings = storage.storedSettings(offer.id);
    const isLink = [offer, work.offer].some((each) => each?.id.startsWith(SHARED)); // which keeps its own
    for (const view of isLink ? [] : OWN_VIEWS) settings[view] = work.settings[view] ?? settings[view];
    dismiss("disk");
    await open(offer, isUntouched ? fresh : record, settings).catch((error) => {
      if (!isUntouched && error.status) offerFreshStart(offer, record, fresh);
      throw error;
    });
    settingsSeen = structuredClone(storage.storedSettings(offer.id));
    if (offer.is_file) await lookAtFile().catch(complain);
  });
}

/** Stored work that no longer opens, as when its rules have changed, is still the designer's to take away. */
function offerFreshStart(offer, record, fresh) {
  const startAfresh = () => {
    saveFile(`unsaved-${fileName("toml", offer)}`, record.game);
    storage.store({ ...record, ...fresh });
    switchTo(offer);
  };
  notice("stored", `Your earlier edits to ${offer.name} cannot be opened.`, [
    ["Download them and start afresh", startAfresh],
  ]);
}

export async function openFile(file) {
  if (file.size > MOST_BYTES) return complain(new Error(`${file.name} is too large to be a game file.`));
  const draft = await api
    .read(file)
    .catch((error) => notice("error", error.message.replace(/this game/gi, file.name)));
  if (!draft) return;
  const known = offers().find(({ id, name }) => id.startsWith("opened:") && name === file.name);
  const record = known && storage.stored(known.id);
  const isSame = record?.game === draft.game;
  if (known && (isSame || !isOnlyHere(known))) {
    if (!(await switchTo(known)) || !(isSame || (await startFrom(draft.game)))) return;
  } else if (!(await addGame(file.name, draft.game))) return;
  else if (known) toast(`It is open as ${work.offer.name}. Your own ${file.name} is kept.`);
  storage.storeCopied(work.offer.id, draft.game);
  tell("waiting");
}

/** Whether a game has work that is in no file, and so would go with this browser's data. */
export function isOnlyHere({ id, is_file: isFile }) {
  const record = storage.stored(id);
  if (!record || isFile) return false;
  const isMade = record.game !== record.base || id.startsWith("opened:");
  return storage.waiting(id).length > 0 || (isMade && record.game !== storage.copied(id));
}

const stem = (name) => name.replace(/\.toml$/i, "");

/** The name wanted, with a number after it if a game other than `own` has it. */
export function unusedName(wanted, own) {
  const others = myGames().filter(({ id }) => id !== own?.id);
  const free = freeName(
    stem(wanted),
    others.map(({ name }) => stem(name)),
  );
  return free + wanted.slice(stem(wanted).length);
}

/** Open a game of the designer's own, beside the others. */
export function addGame(wanted, game) {
  const name = unusedName(wanted);
  storage.askToPersist();
  return switchTo({ id: `opened:${crypto.getRandomValues(new Uint32Array(1))}`, name, game });
}

export async function discardEdits() {
  if (!isUnsaved()) return toast("There are no edits to discard.");
  if (!(await confirmed(`Discard all of your edits to ${work.offer.name}?`, "Discard them"))) return;
  if (await startFrom()) toast("Your edits are discarded. Undo brings them back.");
  if (work.offer.is_file) await inTurn(lookAtFile);
}

/** Go back to the game's base, or take a new one. */
const startFrom = (text) =>
  inTurn(async () => {
    await applyWaiting();
    await patiently(async () => {
      await catchUp();
      const draft = await api.draft(text ?? work.base);
      remember(work.draft.game, draft.game);
      work.base = draft.game;
      commit(draft);
    });
  });

function storeSettings() {
  if (!work.draft) return;
  for (const [view, settings] of Object.entries(work.settings)) {
    if (JSON.stringify(settings) !== JSON.stringify(settingsSeen[view]))
      storage.storeSettings(work.offer.id, view, settings);
  }
  settingsSeen = structuredClone(work.settings);
  storage.offerToOtherPorts(work.offer.id);
}
