// Sharing the game and the open question as a link, and opening such a link as a game of its own.

import * as api from "../api.js";
import { button, dialog, h, put } from "../dom.js";
import { dismiss, notice, toast } from "../notices.js";
import { IS_SITE } from "../transport.js";
import { pageAt } from "../views/navigation.js";
import { SHARED, offers, switchTo } from "../work/games.js";
import * as storage from "../work/storage.js";
import { afterEdits, patiently, work } from "../work/work.js";
import { isLink, pack, unpack } from "./link.js";

const SETTINGS_OF = { play: ["play", "fight"] }; // any other view's question is under its own name
const NO_GAME = 'format = 1\nsystem = "hitpoints"\n';
const MOST_NAME = 60;
const CHAT_CHARACTERS = 2000;
const ABOUT =
  "This link holds the whole game as it is now, and the question that is open. Nothing is uploaded. " +
  "Whoever opens it gets a copy of their own.";
const LOCAL =
  "As it stands, it opens only on a computer that is running Tiltyard, under File > Open a link. " +
  "For a link that anyone can open, give the address of a site made with: tiltyard site";

/** The page that is open, and the game if it needs one. */
function openQuestion() {
  const { view, tab } = pageAt(location.hash);
  const settings = Object.fromEntries(
    (SETTINGS_OF[view] ?? [view]).map((name) => [name, work.settings[name] ?? {}]),
  );
  const name = work.offer.name.replace(/( \(shared[ \d]*\))?(\.toml)?$/i, "");
  if (view === "dice") return { name: "Dice", game: NO_GAME, view, settings };
  return { name, game: work.draft.game, view, settings, base: tab === "diff" ? work.base : undefined };
}

export function share() {
  return afterEdits("Sharing", async () => {
    showLink(await pack(openQuestion()));
  });
}

function showLink(fragment) {
  const link = h("textarea", { "aria-label": "Link", readonly: "", rows: 4, onfocus: () => link.select() });
  const site = h("input", { type: "text", placeholder: "https://", oninput: fill });
  const note = h("p", { class: "note", role: "status" });
  function fill() {
    const address = site.value.trim().replace(/^(?!https?:\/\/|$)/i, "https://") || location.href;
    link.value = address.replace(/[?#].*/, "") + fragment;
    const length = `It has ${link.value.length.toLocaleString("en")} characters, which some chats cut short.`;
    put(note, link.value.length > CHAT_CHARACTERS && length);
  }
  async function copy() {
    link.focus();
    // In a frame on another site, only the older way is allowed.
    const isCopied = await navigator.clipboard?.writeText(link.value).then(
      () => true,
      () => false,
    );
    if (!isCopied && !document.execCommand("copy"))
      return put(note, "The browser did not allow that. The link is selected, so press Ctrl+C.");
    element.close();
    toast("The link is copied.");
  }
  const element = dialog(
    { "aria-label": "Share" },
    h("h2", {}, "Share"),
    h("p", {}, ABOUT),
    !IS_SITE && [
      h("p", {}, LOCAL),
      h("div", { class: "controls" }, h("label", {}, "Address of a site", site)),
    ],
    link,
    note,
    footer(() => element.close(), "Copy the link", copy),
  );
  fill();
}

const footer = (close, label, action) =>
  h("footer", {}, button("Close", close), button(label, action, { class: "primary" }));

/** For a link that was made at another address. */
export function askForLink() {
  const link = h("textarea", { "aria-label": "Link", rows: 4, placeholder: "Paste the link here." });
  const open = () => {
    element.close();
    openLink(link.value.replace(/\s/g, ""));
  };
  link.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    open();
  });
  const title = "Open a link";
  const element = dialog(
    { "aria-label": title },
    h("h2", {}, title),
    link,
    footer(() => element.close(), "Open", open),
  );
}

/** Open the link that the page's address holds, if it holds one. Gives whether it did. */
export async function openAddress() {
  return isLink(location.hash) && openLink(location.hash);
}

async function openLink(link) {
  try {
    const shared = await unpack(link);
    await patiently(() => api.draft(shared.game), "The link will open as soon as it can.").catch((error) => {
      throw Object.assign(error, { message: `The game in this link cannot be opened. ${error.message}` });
    });
    dismiss("link");
    const offer = copyOf(shared);
    history[isLink(location.hash) ? "replaceState" : "pushState"](null, "", `#${shared.view}`);
    for (const [view, settings] of Object.entries(shared.settings))
      storage.storeSettings(offer.id, view, settings);
    return await switchTo(offer);
  } catch (error) {
    notice("link", error.message, error.status >= 500 ? [["Try again", () => openLink(link)]] : undefined);
    return false;
  }
}

/** A new game on the list, unless this link has been opened before and its copy has not been edited. */
function copyOf({ name, game, base = game }) {
  const isUntouched = ({ id }) =>
    storage.stored(id).base === base && storage.stored(id).game === game && !storage.waiting(id).length;
  const earlier = offers().find((offer) => offer.id.startsWith(SHARED) && isUntouched(offer));
  for (let count = 1; !earlier; count++) {
    const copy = `${name.slice(0, MOST_NAME)} (shared${count > 1 ? ` ${count}` : ""})`;
    if (!storage.stored(SHARED + copy)) return { id: SHARED + copy, name: copy, game: base, changed: game };
  }
  return earlier;
}
