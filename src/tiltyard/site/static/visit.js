// What only a site's visitor needs: a few lines about the page, word of the download, and offline use.

import { dismiss, notice } from "../notices.js";
import { events } from "./workers.js";

const WELCOMED = "tiltyard-welcomed:1";
const WELCOME =
  "Tiltyard works out the exact odds of tabletop fights. Change any number in the game, and the answers " +
  "follow.\nMatchup solves a duel, and Balance finds the weapon that everyone will pick. For rules of your " +
  "own, choose File, then New game.\n";
const KEPT = "It all runs in this browser, and nothing is uploaded. Save a game that you want to keep.";
const NOT_KEPT = "It all runs in this browser, and nothing is uploaded.";
const STARTING = "Starting the solver, which takes a few seconds. A first visit downloads about 14 MB.";
const NOTICE_MILLISECONDS = 1000;
const QUIET_MILLISECONDS = 2000;

function welcome() {
  const show = (ending, onRead) => notice("welcome", WELCOME + ending, [["Got it", onRead]]);
  try {
    if (!localStorage.getItem(WELCOMED)) show(KEPT, () => localStorage.setItem(WELCOMED, "true"));
  } catch {
    show(NOT_KEPT, () => {}); // storage is blocked, as it often is in a frame on another site
  }
}

/** Browsers allow it only over HTTPS and on localhost. Without it, the site still works online. */
function keepForOffline() {
  navigator.serviceWorker?.register("service-worker.js").catch(console.warn);
}

let timer;
events.addEventListener("state", ({ detail: state }) => {
  clearTimeout(timer);
  if (state === "awaited") timer = setTimeout(() => notice("starting", STARTING, []), NOTICE_MILLISECONDS);
  else dismiss("starting");
  // The rest of the site is fetched once no answer is waiting on the connection.
  if (state === "idle") timer = setTimeout(keepForOffline, QUIET_MILLISECONDS);
});
welcome();
