// The workbench: the game on the left, and one view of its answers on the right.

import { h, put, tabs } from "./dom.js";
import { mountEditor } from "./editor/editor.js";
import { guide } from "./editor/newgame.js";
import { mountHeader } from "./header.js";
import { complain } from "./notices.js";
import { openAddress } from "./share/share.js";
import { mountSplitter } from "./splitter.js";
import { balance } from "./views/balance.js";
import { battle } from "./views/battle.js";
import { dice } from "./views/dice.js";
import { energy } from "./views/energy.js";
import { explore } from "./views/explore.js";
import { matchup } from "./views/matchup.js";
import { overview } from "./views/overview.js";
import { play } from "./views/play.js";
import { start } from "./work/games.js";
import { on, work } from "./work/work.js";

// Each makes { element, update }, and says `isAlone` if it has no use for the game's tables.
const VIEWS = {
  Overview: overview,
  Matchup: matchup,
  Battle: battle,
  Explore: explore,
  Balance: balance,
  Play: play,
  Dice: dice,
  Energy: energy,
};

const answers = document.getElementById("answers");
const links = Object.keys(VIEWS).map((name) => h("a", { href: `#${name.toLowerCase()}` }, name));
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

function showPane(pane) {
  document.body.dataset.pane = pane;
  panes.show(pane);
}

/** scrollIntoView would also scroll any page that has the workbench in a frame. */
function center(link) {
  const [own, bar] = [link, link.parentElement].map((each) => each.getBoundingClientRect());
  link.parentElement.scrollBy(own.x + own.width / 2 - bar.x - bar.width / 2, 0);
}

function showView() {
  if (!work.draft) return;
  document.getElementById("views").inert = false;
  const link = links.find((each) => each.hash === location.hash) ?? links[0];
  const name = link.textContent;
  if (!made.has(name)) made.set(name, VIEWS[name]());
  const view = made.get(name);
  const canAnswer = steps.update(view === made.get("Overview")) || view.isAlone;
  if (answers.lastChild !== view.element) {
    put(answers, !view.isAlone && steps.element, view.element).scrollTo(0, 0);
    for (const each of links) each.setAttribute("aria-current", each === link && "page");
    center(link);
    document.body.classList.toggle("alone", Boolean(view.isAlone));
  }
  view.element.hidden = !canAnswer;
  if (canAnswer) view.update();
}

put(document.getElementById("views"), links).addEventListener("click", () => showPane("answers"));
put(document.getElementById("panes"), panes);
document.getElementById("skip").addEventListener("click", () => answers.focus());

addEventListener("hashchange", async () => (work.draft && (await openAddress())) || showView());
on("edit-part", () => showPane("editor"));
on("open", () => made.clear());
on("change", showView);
// These listen after the view does, so that its question is on its way while the tables redraw.
mountHeader();
mountEditor();
mountSplitter();
start(openAddress).catch(complain);
