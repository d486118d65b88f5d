// The game's goals, a card each. A card shows the fields that its goal uses, and the rest on request.

import { button, capital, elements, h, put } from "../dom.js";
import { edit, rowNames, work } from "../work/work.js";
import { aboutOf } from "./cells.js";
import { fields } from "./form.js";

const part = "goals";
const NONE = "No goals yet. Until there are some, any weapons and armor are held to the usual ones.";
const STARTS = {
  "Bounds on a measure": { name: "A fight is over in ten rounds" },
  "No obvious choice": {
    name: "Every weapon is worth taking, and none is the obvious choice",
    table: "weapons",
    forbid: "duplicate, dominated, trap, obvious_choice",
  },
  "An even spread": {
    name: "No duel within a class is more lopsided than 60 to 40",
    table: "weapons",
    spread: "0.2",
  },
  "Different rows": {
    name: "Each class keeps three different weapons",
    table: "weapons",
    count: "different_rows",
    at_least: "3",
  },
};
const UNBOUNDED = { measure: "", at_most: "" }; // a goal is added as a bound on a measure

/** Goals that name rows or columns begin with the first that the weapons have. */
function namingStarts() {
  const { columns = [], rows = [] } = work.draft.parts.weapons ?? {};
  const numbers = columns.filter(({ kind }) => kind === "integer").map(({ name }) => name);
  const [first, second] = rows.map(({ name }) => JSON.stringify([name]));
  const table = "weapons";
  return {
    "Few modifiers": numbers.length > 1 && {
      name: "No weapon has many modifiers",
      table,
      count: "modifiers",
      modifiers: numbers.slice(1).join(", "),
      at_most: "2",
    },
    "Bounds on a column": numbers.length > 0 && {
      name: "A column stays within its bounds",
      table,
      column: numbers[0],
      at_least: "0",
    },
    "No worse than": second && {
      name: "One weapon is no worse than another",
      table,
      rows: second,
      no_worse_than: first,
    },
  };
}

function card(row) {
  const title = `Goal ${row + 1}`;
  const all = fields(part, row);
  const error = h("p", { class: "error" });
  const shown = new Set(["name"]);
  let isWhole = false;
  const more = button("All fields", () => {
    isWhole = !isWhole;
    shown.clear();
    update();
  });
  const update = () => {
    for (const each of all) {
      each.update();
      if (each.isSet() || each.column.name === "name") shown.add(each.column.name); // and stays, if it is emptied
      each.element.title = isWhole ? "" : aboutOf({ part, column: each.column });
      each.element.classList.toggle("explained", each.column.name === "spread");
      each.element.hidden = !isWhole && !shown.has(each.column.name);
    }
    const fault = work.draft.faults.find((each) => each.part === part && each.row === row && !each.field);
    put(error, fault && capital(fault.message));
    more.ariaPressed = isWhole;
    element.classList.toggle("brief", !isWhole);
  };
  const tools = h(
    "div",
    { class: "tools" },
    h("h3", {}, title),
    more,
    button("Duplicate", () => edit([{ kind: "add", part, copy_of: row }])),
    button("Delete", () => edit([{ kind: "remove", part, row }]), { once: true }),
  );
  const element = h("section", { class: "goal", "aria-label": title }, tools, error, elements(all));
  return { element, update };
}

export function goals() {
  const cards = [];
  const none = h("p", { class: "note" }, NONE);
  const list = h("div", {}, none);
  const add = async (start) => {
    const cells = Object.entries(start.table ? { ...UNBOUNDED, ...start } : start);
    const sets = cells.map(([field, text]) => ({ kind: "set", part, row: -1, field, text }));
    if (await edit([{ kind: "add", part }, ...sets])) cards.at(-1).element.querySelector("textarea").focus();
  };
  const starts = () => ({ ...STARTS, ...namingStarts() });
  const adding = Object.keys(starts()).map((key) => [key, button(`+ ${key}`, () => add(starts()[key]))]);
  const update = () => {
    const offered = starts();
    for (const [key, each] of adding)
      each.hidden = !offered[key] || (offered[key].table && !rowNames(offered[key].table).length);
    const count = work.rows.goals.length;
    if (count < cards.length) cards.splice(0).forEach((each) => each.element.remove());
    while (cards.length < count) list.append(cards[cards.push(card(cards.length)) - 1].element);
    none.hidden = count > 0;
    cards.forEach((each) => each.update());
  };
  const tools = h(
    "div",
    { class: "tools adding" },
    h("h2", {}, "Add a goal"),
    adding.map(([, each]) => each),
  );
  const element = h("section", { class: "form" }, h("h2", {}, "Goals"), list, tools);
  return { element, update, isResized: () => cards.length !== work.rows.goals.length };
}
