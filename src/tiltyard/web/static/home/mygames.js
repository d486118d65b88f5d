// My games: the designer's own, to open, rename, copy and delete.

import { button, chooseFile, dialog, h, put } from "../dom.js";
import { newGame } from "../editor/newgame.js";
import { confirmed } from "../notices.js";
import { askForLink } from "../share/share.js";
import { HOME, copy, isOnlyHere, myGames, openFile, remove, rename, switchTo } from "../work/games.js";
import { hasEdits, stored } from "../work/storage.js";
import { on, work } from "../work/work.js";

const FRAGILE =
  "A browser can delete what it keeps, as Safari does after seven days without a visit. " +
  "To keep a game that is only in this browser, open it and press Save.";

function whereKept(offer) {
  const record = stored(offer.id);
  if (offer.is_file) return record && hasEdits(record) ? "A file, with edits that are not saved" : "A file";
  if (isOnlyHere(offer)) return "Only in this browser";
  return record && (hasEdits(record) || offer.id.startsWith("opened:")) ? "Also in a file" : "As published";
}

function askForName(offer) {
  const name = h("input", {
    type: "text",
    value: offer.name,
    required: "",
    maxlength: 80,
    pattern: ".*\\S.*",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    element.close();
    rename(offer, name.value.trim());
  };
  const footer = h(
    "footer",
    {},
    button("Cancel", () => element.close()),
    h("button", { class: "primary" }, "Rename"),
  );
  const form = h(
    "form",
    { onsubmit },
    h("label", { class: "control" }, h("span", {}, "New name"), name),
    footer,
  );
  const element = dialog({ "aria-label": `Rename ${offer.name}`, class: "small" }, form);
  name.select();
}

async function askToDelete(offer) {
  const what = offer.id.startsWith("opened:") ? offer.name : `your edits to ${offer.name}`;
  const cost = isOnlyHere(offer)
    ? "There is no other copy, and this cannot be undone."
    : "No file is deleted.";
  if (await confirmed(`Delete ${what} from this browser? ${cost}`, "Delete")) await remove(offer);
}

function line(offer, onLeaving) {
  const leaving = (action) => () => {
    onLeaving();
    action(offer);
  };
  const tool = (label, action) =>
    button(label, action, { "aria-label": `${label} ${offer.name}`, once: true });
  const at = stored(offer.id)?.at;
  const day = at > 1 && new Date(at).toLocaleDateString(undefined, { dateStyle: "medium" });
  return h(
    "li",
    { "aria-current": offer.id === work.offer?.id || null },
    h(
      "div",
      {},
      button(offer.name, leaving(switchTo), { class: "link" }),
      h("p", { class: isOnlyHere(offer) ? "note fragile" : "note" }, whereKept(offer), day && ` · ${day}`),
    ),
    !offer.is_file && tool("Rename", () => askForName(offer)),
    tool("Copy", leaving(copy)),
    !offer.is_file && tool("Delete", () => askToDelete(offer)),
  );
}

/** `onLeaving` is called before a game is opened. */
export function gamesList(onLeaving = () => {}) {
  const element = h("div", { class: "games" });
  const update = () => {
    const games = myGames();
    put(
      element,
      games.length
        ? h(
            "ul",
            {},
            games.map((each) => line(each, onLeaving)),
          )
        : h("p", {}, "A game appears here once you edit it."),
      games.some(isOnlyHere) && h("p", { class: "note" }, FRAGILE),
    );
    return games.length;
  };
  return { element, update };
}

export function showMyGames() {
  document.activeElement.commit?.();
  const list = gamesList(() => element.close());
  const way = (label, action, kind) =>
    button(
      label,
      () => {
        element.close();
        action();
      },
      { class: kind },
    );
  const footer = h(
    "footer",
    {},
    way("Examples", () => (location.hash = HOME)),
    way("Open a file…", () => chooseFile(".toml", openFile)),
    way("Open a link…", askForLink),
    way("New game", newGame, "primary"),
    way("Close", () => {}),
  );
  list.update();
  const element = dialog({ "aria-label": "My games" }, h("h2", {}, "My games"), list.element, footer);
  on("games", list.update, { signal: element.signal });
}
