// One row of the game as a form: each field labeled, with its line of explanation.

import { button, capital, classes, dialog, elements, h, put } from "../dom.js";
import { edit, on, work } from "../work/work.js";
import { FORMATS, aboutOf, canStep, faultAt, labelOf, makeCell, setting, step, stepButton } from "./cells.js";
import { isNameList, nameList } from "./namelist.js";
import { isNested, nestedForm } from "./nested.js";

const FEW_FIELDS = 10;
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
  const place = { part, row, column };
  const make = isNested(column) ? nestedForm : isNameList(place) ? nameList : makeCell;
  const cell = make(place, { hasRoom: true });
  const resetting =
    isNested(column) && column.default && button("Use the default", () => edit([setting(place, "")]));
  const label = h("label", { for: id, id: `${id}-label` }, labelOf(column));
  const error = h("p", { class: "error", id: `${id}-error` });
  cell.id = id;
  cell.title = (cell.commit && FORMATS[column.kind]) || "";
  cell.setAttribute("aria-labelledby", label.id);
  cell.setAttribute("aria-describedby", `${id}-about ${error.id}`);
  const arrow = (text, by) => stepButton(text, by, () => cell);
  const hasArrows = column.kind === "integer" || column.kind === "dice";
  const entry = h("div", { class: "entry" }, hasArrows && arrow("−", -1), cell, hasArrows && arrow("+", 1));
  const about = h("p", { class: "note", id: `${id}-about` }, aboutOf(place));
  const element = h("div", { onkeydown: onKey }, label, entry, about, resetting, error);
  const update = () => {
    const { cells, forms } = work.rows[part][row];
    const [text, fault] = [cells[x], faultAt(place)];
    const isChanged = part === "options" && text && text !== column.default;
    cell.show(forms[column.name] ?? text);
    if (resetting) resetting.hidden = !text;
    cell.ariaInvalid = Boolean(fault);
    element.className = classes(
      "field",
      isNested(column) ? "table" : column.kind,
      fault && !isNested(column) && "fault",
      isChanged && "changed",
    );
    put(error, fault && capital(fault));
  };
  return { element, update, column, isSet: () => Boolean(work.rows[part][row].cells[x]) };
}

/** The fields of a row, each with its own `element` and `update`. */
export const fields = (part, row) =>
  work.draft.parts[part].columns.map((column, x) => field(part, row, column, x));

/** A table's nested cell as a form, in a dialog. */
export function openForm({ part, row, column }) {
  const { name } = work.rows[part][row];
  const x = work.draft.parts[part].columns.findIndex((each) => each.name === column.name);
  const { element, update } = field(part, row, column, x);
  const done = h(
    "footer",
    {},
    button("Done", () => shown.close(), { class: "primary" }),
  );
  update();
  const shown = dialog(
    { "aria-label": name },
    h("h2", {}, name),
    h("div", { class: "preview" }, element),
    done,
  );
  on("change", () => (work.rows[part]?.[row]?.name === name ? update() : shown.close()), {
    signal: shown.signal,
  });
}

/** The options or the balance settings, in the sections that the rules give them. */
export function form(part, title) {
  const all = fields(part, 0);
  const sections = [...Map.groupBy(all, ({ column }) => column.section)]
    .sort(([one], [other]) => !one - !other)
    .map(([name, some], at) => {
      const heading = (name || at > 0) && h("h3", {}, name || "Other options");
      return { some, element: h("div", {}, heading, elements(some)) };
    });
  const filter = () => {
    const wanted = search.value.trim().toLowerCase();
    const isFound = ({ column }) =>
      `${labelOf(column)} ${column.about} ${column.section}`.toLowerCase().includes(wanted);
    for (const each of all) each.element.hidden = !isFound(each) || (onlySet.checked && !each.isSet());
    for (const { some, element } of sections) element.hidden = some.every((each) => each.element.hidden);
  };
  const search = h("input", {
    type: "search",
    placeholder: "Find one",
    "aria-label": "Find a setting",
    oninput: filter,
  });
  const onlySet = h("input", { type: "checkbox", onchange: filter });
  const filters = all.length > FEW_FIELDS && [
    h("label", { class: "check" }, onlySet, "Only those I set"),
    search,
  ];
  const heading = h("div", { class: "tools" }, h("h2", {}, title), filters);
  const update = () => all.forEach((each) => each.update());
  return { element: h("section", { class: "form" }, heading, elements(sections)), update };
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
