// The first screen: what Tiltyard is, the ways in, the designer's games, and the examples.

import { button, chooseFile, h, manualLink, put } from "../dom.js";
import { newGame } from "../editor/newgame.js";
import { IS_SITE } from "../transport.js";
import { offerOf, openFile, switchTo, templates } from "../work/games.js";
import { demo } from "./demo.js";
import { gamesList } from "./mygames.js";

const PROMISE = "See what your combat rules do, before anyone playtests them.";
const ABOUT =
  "Write your rules much as a rulebook has them. Tiltyard works out who wins, how long it takes, " +
  "and which weapon everyone will pick.";
const PRIVATE = `It all runs ${IS_SITE ? "in this browser" : "on this computer"}, and nothing is uploaded. `;
const GROUPS = [
  [true, "Starters", "A page of rules each, for you to change line by line."],
  [false, "Stock games", "Whole systems, with full tables and options to set."],
];

const card = (title, about, action, kind) =>
  h("li", {}, button([h("b", {}, title), h("span", {}, about)], action, { class: kind, once: true }));

function gallery() {
  return GROUPS.map(([isWritten, title, about]) => {
    const cards = templates()
      .filter((each) => each.is_written === isWritten)
      .map((each) => card(each.title, each.about, () => switchTo(offerOf(`stock:${each.name}`))));
    return (
      cards.length > 0 && [
        h("h2", {}, title),
        h("p", { class: "note" }, about),
        h("ul", { class: "cards" }, cards),
      ]
    );
  });
}

export function home(element) {
  const list = gamesList();
  const mine = h("section", { "aria-label": "My games" }, h("h2", {}, "My games"), list.element);
  const examples = h("section", { "aria-label": "Examples" }, gallery());
  const toExamples = () => {
    examples.querySelector("button").focus({ preventScroll: true });
    element.scrollTo({ top: examples.offsetTop - 16, behavior: "smooth" });
  };
  const ways = [
    card("Write my rules", "Start from a few lines, and change them.", () => newGame(), "primary"),
    card("Bring my spreadsheet", "Paste or import your weapons and monsters.", () =>
      newGame({ isEmpty: true }),
    ),
    card("Open an example", "Take the game that is most like yours.", toExamples),
  ];
  const opening = button("Open a game file", () => chooseFile(".toml", openFile), { class: "link" });
  put(
    element,
    h("section", { class: "welcome" }, h("h2", {}, PROMISE), h("p", {}, ABOUT), demo()),
    h("ul", { class: "cards ways" }, ways),
    h(
      "p",
      { class: "note aside" },
      PRIVATE,
      h("span", { class: "offline" }, "It is ready to work offline. "),
      opening,
      " · ",
      manualLink("Tutorial", "docs/tutorial"),
      " · ",
      h("a", { href: "#dice" }, "Dice odds"),
    ),
    mine,
    examples,
  );
  return { update: () => (mine.hidden = !list.update()) };
}
