// The workbench: the first screen, or else a game on the left and one page of its answers on the right.

import { h, put, tabs } from "./dom.js";
import { mountEditor } from "./editor/editor.js";
import { guide } from "./editor/newgame.js";
import { mountHeader } from "./header.js";
import { home } from "./home/home.js";
import { complain } from "./notices.js";
import { openAddress } from "./share/share.js";
import { mountSplitter } from "./splitter.js";
import { MAKERS, navigation, pageAt } from "./views/navigation.js";
import { HOME, followAddress, start } from "./work/games.js";
import { on, work } from "./work/work.js";

const answers = document.getElementById("answers");
const panes = tabs(
  [
    ["editor", "Edit the game"],
    ["answers", "Answers"],
  ],
  "answers",
  showPane,
);
const made = new Map();
const steps = guide();
const links = navigation(() => showPane("answers"));
const shown = h("div");
let firstScreen = null;

function showPane(pane) {
  document.body.dataset.pane = pane;
  panes.show(pane);
}

function showHome() {
  document.body.dataset.screen = "home";
  document.title = "Tiltyard";
  firstScreen ??= home(document.getElementById("home"));
  firstScreen.update();
}

function show() {
  if (location.hash === HOME) return showHome();
  if (!work.draft) return;
  const page = pageAt(location.hash);
  if (!made.has(page.view)) made.set(page.view, MAKERS[page.view]());
  const view = made.get(page.view);
  const canAnswer = steps.update(["report", "overview"].includes(page.view)) || view.isAlone;
  document.body.dataset.screen = view.isAlone ? "tool" : "game";
  document.title = `${work.offer.name} · Tiltyard`;
  if (shown.lastChild !== view.element) put(shown, !view.isAlone && steps.element, view.element);
  if (links.show(page)) answers.scrollTo(0, 0);
  view.element.hidden = !canAnswer;
  if (canAnswer) view.update();
}

async function navigate() {
  if (!(await openAddress())) await followAddress();
  show();
}

put(answers, links.pages, shown);
put(document.getElementById("panes"), panes);
document.getElementById("skip").addEventListener("click", () => answers.focus());

on("edit-part", () => showPane("editor"));
on("open", () => made.clear());
on("change", show);
on("games", show);
// These listen after the view does, so that its question is on its way while the tables redraw.
mountHeader();
mountEditor();
mountSplitter();
// Browsers tell of every move through the history this way, and of a click on a link within the page too.
start(() => addEventListener("popstate", navigate), openAddress).then(show, complain);
