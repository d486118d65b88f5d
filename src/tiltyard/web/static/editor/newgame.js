// Starting a game of one's own, and the steps that fill an empty one.

import * as api from "../api.js";
import { button, dialog, h, put, words } from "../dom.js";
import { complain } from "../notices.js";
import { addGame, isAnothers, templates, unusedName } from "../work/games.js";
import { adding, edit, gearTables, tell, work } from "../work/work.js";
import { chooseSheet, importText } from "./importer.js";

const TABLES = {
  weapons: "A fighter without one is unarmed.",
  armor: "Fights work without it, but then no armor can be compared.",
  fighters: "Every question needs at least one. The first tries out each weapon and armor.",
};
const WITH_GEAR = "d20"; // the first starter has no tables for weapons and armor
const RULES_FIRST = "First choose the rules that are most like yours. Your tables come next.";
const GROUPS = [
  [true, "Your own rules: take the nearest starter, and change it line by line"],
  [false, "Stock systems, with options to set"],
];

function choice({ name, title, about }, checked) {
  const radio = h("input", { type: "radio", name: "rules", value: name, checked, required: "" });
  return h("label", { class: "choice" }, radio, h("span", {}, h("b", {}, title), about));
}

/** `isEmpty` leaves out the sample rows at first, for a designer who has tables of their own. */
export function newGame({ isEmpty = false } = {}) {
  const name = h("input", {
    type: "text",
    value: unusedName("My game"),
    required: "",
    maxlength: 80,
    pattern: ".*\\S.*",
  });
  const samples = h("input", { type: "checkbox", checked: !isEmpty });
  const choices = new Map(
    templates().map((each, at) => [each, choice(each, isEmpty ? each.name === WITH_GEAR : at === 0)]),
  );
  const groups = GROUPS.map(([isWritten, legend]) => {
    const own = templates().filter((each) => each.is_written === isWritten);
    return (
      own.length > 0 &&
      h(
        "fieldset",
        {},
        h("legend", {}, legend),
        own.map((each) => choices.get(each)),
      )
    );
  });
  const onsubmit = async (event) => {
    event.preventDefault();
    element.close();
    const question = { kind: "new", template: form.elements.rules.value, empty: !samples.checked };
    const { answer, error } = await api.ask(question, () => {}).ended;
    if (!answer) return complain(new Error(error));
    if (!(await addGame(name.value.trim(), answer.game))) return;
    location.hash = "report";
    if (samples.checked && work.draft.rules) tell("edit-part", "rules");
  };
  const form = h(
    "form",
    { onsubmit },
    h("label", { class: "control" }, h("span", {}, "Name"), name),
    h("div", { class: "choices" }, groups),
    h("label", { class: "check" }, samples, "Start with sample weapons, armor and fighters"),
    h(
      "footer",
      {},
      button("Cancel", () => element.close()),
      h("button", { class: "primary" }, "Create"),
    ),
  );
  const element = dialog(
    { "aria-label": "New game", class: "new-game" },
    h("h2", {}, "New game"),
    isEmpty && h("p", {}, RULES_FIRST),
    form,
  );
  name.select();
}

function step(table) {
  const count = work.draft.parts[table].rows.length;
  const add = async () =>
    (await edit([adding(table, `New ${work.draft.parts[table].noun}`)])) && tell("edit-part", table);
  const ways = [
    button(`Import ${table}…`, () => chooseSheet(table), { class: "primary" }),
    button("Paste them", () => importText(table, ""), { "aria-label": `Paste ${table}` }),
    button("Type one in", add, { "aria-label": `Type in ${table}`, once: true }),
  ];
  const about = count ? `${count.toLocaleString("en")} so far.` : (TABLES[table] ?? "");
  return h("li", {}, h("p", {}, h("b", {}, `${words(table)}.`), ` ${about}`), !count && ways);
}

/** Lists the tables that are still empty. `update` gives whether the game has enough rows for an answer. */
export function guide() {
  const element = h("section", { class: "guide", "aria-label": "Next steps" });
  const update = (isOverview) => {
    const tables = [...gearTables(), "fighters"];
    const empty = tables.filter((table) => !work.draft.parts[table].rows.length);
    const canAnswer = !empty.includes("fighters");
    element.hidden =
      !empty.length ||
      (canAnswer && (!isOverview || isAnothers(work.offer) || !work.offer.id.startsWith("opened:")));
    put(
      element,
      !canAnswer && h("h2", {}, "Fill in your game"),
      !canAnswer &&
        h("p", {}, "Bring in your tables, in any order. Answers appear here once it has a fighter."),
      h("ul", {}, (canAnswer ? empty : tables).map(step)),
    );
    return canAnswer;
  };
  return { element, update };
}
