// The designer's questions, and the pages under each. A page's address is "#view" or "#view/tab".
// Links and kept work name these views and tabs, so an address that was once released must go on working.

import { h, menu, put } from "../dom.js";
import { hasGear, rowNames, tell, work } from "../work/work.js";
import { balance } from "./balance.js";
import { battle } from "./battle.js";
import { reportCard } from "./card.js";
import { mayChoose, settingsOf } from "./controls.js";
import { dice } from "./dice.js";
import { energy } from "./energy.js";
import { explore } from "./explore.js";
import { matchup } from "./matchup.js";
import { overview } from "./overview.js";
import { filledNumbers } from "./paths.js";
import { play } from "./play.js";
import { builds, encounters, matters } from "./searches.js";

/** Each makes { element, update }, and says `isAlone` if it has no use for the game's tables. */
export const MAKERS = {
  report: reportCard,
  matchup,
  battle,
  play,
  overview,
  balance,
  explore,
  encounters,
  builds,
  matters,
  dice,
  energy,
};

const TOOLS = "Tools";
const hasRivals = () => rowNames("fighters").length > 1;

// Each page is [address, title, and perhaps whether it fits the game].
const QUESTIONS = {
  "Report card": [["report", "Report card"]],
  "Who wins?": [
    ["matchup/fight", "Duel"],
    ["matchup/attack", "One attack"],
    ["matchup/best", "Best play", mayChoose],
    ["battle", "Battle"],
    ["encounters", "Encounter budget", hasRivals],
    ["play", "Play it out"],
  ],
  "Is it balanced?": [
    ["overview", "Each against each"],
    ["balance/verdicts", "Verdicts"],
    ["balance/goals", "Goals and tuning"],
    ["balance/prices", "Prices", () => hasGear() || hasRivals()],
    ["builds", "Best builds", () => hasGear() || hasRivals()],
  ],
  "What if?": [
    ["explore/grid", "Vary a number"],
    ["explore/worth", "What is +1 worth?", () => filledNumbers().length > 0],
    ["matters", "What matters most?"],
    ["explore/diff", "What my edits moved"],
  ],
  [TOOLS]: [
    ["dice", "Dice odds"],
    ["energy", "Joules into damage"],
    ["explore/rulebook", "Tables for print"],
  ],
};
const PAGES = Object.entries(QUESTIONS).flatMap(([question, pages]) =>
  pages.map(([address, title, fits = () => true]) => {
    const [view, tab] = address.split("/");
    return { question, hash: `#${address}`, title, fits, view, tab };
  }),
);

/** The page at an address. Without a tab, it is the one that its view last showed. */
export function pageAt(hash) {
  const [view, tab = work.settings[view]?.tab] = hash.slice(1).split("/");
  const own = PAGES.filter((page) => page.view === view);
  const page = own.find((each) => each.tab === tab) ?? own[0] ?? PAGES[0];
  if (page.tab && page.tab === tab && work.settings[view]?.tab !== tab) {
    settingsOf(view).tab = tab;
    tell("settings");
  }
  return page;
}

const link = (text, href) => h("a", { href }, text);

/** Fills the bar of questions, and gives the row of `pages` under it. `show` gives whether the page is another. */
export function navigation(onChosen) {
  const under = (question) => PAGES.filter((page) => page.question === question);
  const titles = Object.keys(QUESTIONS).filter((each) => each !== TOOLS);
  const questions = new Map(titles.map((each) => [each, link(each, under(each)[0].hash)]));
  const tools = menu(
    TOOLS,
    under(TOOLS).map(({ title, hash }) => [title, () => (location.hash = hash)]),
  );
  const links = new Map(PAGES.map((page) => [page, link(page.title, page.hash)]));
  const pages = h("nav", { id: "pages", "aria-label": "Pages" }, [...links.values()]);
  put(document.getElementById("views"), [...questions.values()], tools).addEventListener("click", onChosen);
  let current = null;

  function show(page) {
    for (const [question, each] of questions) each.ariaCurrent = question === page.question ? "true" : null;
    for (const [other, each] of links) {
      each.hidden = other.question !== page.question || (other !== page && !other.fits());
      each.ariaCurrent = other === page ? "page" : null;
    }
    tools.classList.toggle("current", page.question === TOOLS);
    pages.hidden = under(page.question).length < 2;
    questions.get(page.question)?.setAttribute("href", page.hash);
    const isOther = current !== page;
    current = page;
    return isOther;
  }

  return { pages, show };
}
