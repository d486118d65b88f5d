// The bar at the top: which game, undo, and saving.

import * as api from "./api.js";
import { button, chooseFile, h, manual, manualLink, menu, put, saveFile } from "./dom.js";
import { chooseSheet } from "./editor/importer.js";
import { newGame } from "./editor/newgame.js";
import { showMyGames } from "./home/mygames.js";
import { askForLink, share } from "./share/share.js";
import { downloadGame, fileName, save } from "./work/file.js";
import { discardEdits, isOnlyHere, openFile } from "./work/games.js";
import { afterEdits, isUnsaved, on, redo, undo, work } from "./work/work.js";

const downloadWorkbook = () =>
  afterEdits("Downloading", async () => saveFile(fileName("xlsx"), await api.workbook(work.draft.game)));

function state() {
  const isChanged = isUnsaved() || document.activeElement.hasUnsent?.();
  if (work.offer.is_file) return isChanged ? "Not saved" : "Saved";
  return isOnlyHere(work.offer) ? "Only in this browser" : "";
}

/** A cell's keystrokes are part of the game's history. Any other text box has its own. */
function onShortcut(event) {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
  const key = event.key.toLowerCase();
  const hasOwnUndo =
    event.target.matches("input[type=text], textarea, [contenteditable]") && !event.target.place;
  const action = { s: save, ...(!hasOwnUndo && { z: event.shiftKey ? redo : undo, y: redo }) }[key];
  if (!action || !work.draft || document.querySelector("dialog.question")) return;
  event.preventDefault();
  event.target.commit?.();
  action();
}

export function mountHeader() {
  const name = h("b");
  const games = button(name, showMyGames, { title: "My games", "aria-haspopup": "dialog" });
  const status = h("span", { class: "state", role: "status" });
  const back = button("↶", undo, { class: "icon", "aria-label": "Undo", title: "Undo (Ctrl+Z)" });
  const forward = button("↷", redo, { class: "icon", "aria-label": "Redo", title: "Redo (Ctrl+Shift+Z)" });
  const saving = button("Save", save, { class: "primary" });
  const file = menu("File", [
    ["New game…", newGame],
    ["Open a game file…", () => chooseFile(".toml", openFile)],
    ["Open a link…", askForLink],
    ["Import a spreadsheet…", () => chooseSheet("all")],
    ["Download the game file", downloadGame],
    ["Download as an Excel workbook", downloadWorkbook],
    ["Discard my edits", discardEdits],
    ["Share a link…", share],
    ["Manual", () => open(manual())],
  ]);
  const sharing = button("Share", share, { class: "wide" });
  put(document.getElementById("games"), games, status);
  put(document.getElementById("actions"), back, forward, file, sharing, saving, manualLink("Manual"));
  document.addEventListener("keydown", onShortcut);
  on("waiting", () => work.draft && put(status, state()));
  on("games", () => work.draft && put(name, work.offer.name));
  on("change", () => {
    if (!work.draft) return;
    put(name, work.offer.name);
    put(status, state());
    back.disabled = !work.past.length;
    forward.disabled = !work.future.length;
    saving.title = work.offer.is_file
      ? `Write ${work.offer.name} (Ctrl+S)`
      : "Download the game file (Ctrl+S)";
  });
}
