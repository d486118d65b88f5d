// One row of the game as a form: each field labeled, with its line of explanation.

import { capital, classes, elements, h, put, words } from "../dom.js";
import { work } from "../work/work.js";
import { FORMATS, canStep, faultAt, makeCell, step, stepButton } from "./cells.js";

let made = 0;

function onKey(event) {
  const cell = event.target;
  const by = { ArrowUp: 1, ArrowDown: -1 }[event.key];
  if (event.key === "Enter" && cell.commit) {
    event.preventDefault();
    cell.commit();
  }
  if (event.key === "Escape") cell.cancel?.();
  if (by && cell.place && canStep(cell.place.column)) {
    event.preventDefault();
    step(cell, by);
  }
}

function field(part, row, column, x) {
  const id = `field-${made++}`;
  const cell = makeCell({ part, row, column }, { hasRoom: true });
  const label = h("label", { for: id, id: `${id}-label` }, words(column.name));
  const error = h("p", { class: "error", id: `${id}-error` });
  cell.id = id;
  cell.title = (cell.commit && FORMATS[column.kind]) || "";
  cell.setAttribute("aria-labelledby", label.id);
  cell.setAttribute("aria-describedby", `${id}-about ${error.id}`);
  const arrow = (text, by) => stepButton(text, by, () => cell);
  const hasArrows = column.kind === "integer" || column.kind === "dice";
  const entry = h("div", { class: "entry" }, hasArrows && arrow("−", -1), cell, hasArrows && arrow("+", 1));
  const about = h("p", { class: "note", id: `${id}-about` }, column.about);
  const element = h("div", {}, label, entry, about, error);
  const update = () => {
    const text = work.draft.parts[part].rows[row].cells[x];
    const fault = faultAt(cell.place);
    const isChanged = part === "options" && text && text !== column.default;
    cell.show(text);
    cell.ariaInvalid = Boolean(fault);
    element.className = classes("field", column.kind, fault && "fault", isChanged && "changed");
    put(error, fault && capital(fault));
  };
  return { element, update, column, isSet: () => Boolean(work.draft.parts[part].rows[row].cells[x]) };
}

/** The fields of a row, each with its own `element` and `update`. */
export function fields(part, row) {
  const all = work.draft.parts[part].columns.map((column, x) => field(part, row, column, x));
  for (const { element } of all) element.addEventListener("keydown", onKey);
  return all;
}

/** The options or the balance settings. */
export function form(part, title) {
  const all = fields(part, 0);
  const none = !all.length && h("p", { class: "note" }, "This system has none.");
  const element = h("section", { class: "form" }, h("h2", {}, title), none, elements(all));
  return { element, update: () => all.forEach((each) => each.update()) };
}

/** The active row of a table. */
export function chosenRow(table) {
  const title = h("h2");
  const element = h("section", { class: "form" });
  let all = [];
  let row = null;
  const update = () => {
    const now = table.rows.length ? table.active : null;
    if (now !== row) {
      row = now;
      all = row === null ? [] : fields(table.part, row);
      put(element, title, elements(all));
    }
    put(title, table.rows[row]?.name);
    all.forEach((each) => each.update());
  };
  table.element.addEventListener("focusin", update);
  return { element, update };
}
