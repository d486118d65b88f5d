// A goal's or a balance setting's list of names: a tag for each, and a box that suggests more.

import { button, h, put } from "../dom.js";
import { tablesOf } from "../work/rows.js";
import { edit, work } from "../work/work.js";
import { setting } from "./cells.js";

let made = 0;

const columnsOf = (table) => work.draft.parts[table]?.columns.map(({ name }) => name) ?? [];
const cellOf = (part, row, field) => row?.cells[columnsOf(part).indexOf(field)];
const namesIn = (table) => (work.rows[table] ?? []).map(({ name }) => name);
const rowsAndClasses = (table) => [
  ...(work.rows[table] ?? []).map((row) => cellOf(table, row, "class")),
  ...namesIn(table),
];
const lockable = (table) => [
  ...columnsOf(table).map((column) => `${table}.*.${column}`),
  ...namesIn(table).map((row) => `${table}.${row}`),
];

// What each field can list, given its goal's table.
const SUGGESTED = {
  "goals.rows": rowsAndClasses,
  "goals.order": rowsAndClasses,
  "goals.no_worse_than": rowsAndClasses,
  "goals.against": (table) => [
    "all",
    ...rowsAndClasses({ armor: "weapons", fighters: "fighters" }[table] ?? "armor"),
  ],
  "goals.modifiers": columnsOf,
  "balance.weapons": () => rowsAndClasses("weapons"),
  "balance.armor": () => rowsAndClasses("armor"),
  "balance.locked": () => tablesOf(work.draft).flatMap(lockable),
};

export const isNameList = ({ part, column }) => `${part}.${column.name}` in SUGGESTED;

/** A cell has commas between its items, unless they need quotes and brackets. */
function itemsOf(text) {
  try {
    if (text.startsWith("[")) return JSON.parse(text).map(String);
  } catch {
    return [text];
  }
  return text ? text.split(", ") : [];
}

export function nameList(place) {
  const { part, row, column } = place;
  const items = () => itemsOf(cellOf(part, work.rows[part][row], column.name));
  const set = (names) => {
    edit([setting(place, names.length ? JSON.stringify(names) : "")]);
    group.show();
  };
  const add = () => {
    const name = box.value.trim();
    box.value = "";
    if (name && !items().includes(name)) set([...items(), name]);
  };
  const tag = (name) => {
    const remove = () => {
      set(items().filter((each) => each !== name));
      box.focus();
    };
    return h(
      "span",
      { class: "tag" },
      name,
      button("✕", remove, { "aria-label": `Remove ${name}`, once: true }),
    );
  };
  const tags = h("span", { class: "tags" });
  const suggestions = h("datalist", { id: `names-${made++}` });
  const box = h("input", {
    type: "text",
    list: suggestions.id,
    placeholder: "Add…",
    "aria-label": "Add to the list",
    onchange: add,
  });
  const group = h("div", { class: "names", role: "group" }, tags, box, suggestions);
  let shown = null;
  Object.assign(box, { place, commit: add });
  group.show = () => {
    const [listed, table] = [items(), cellOf(part, work.rows[part][row], "table")];
    const offered = new Set(SUGGESTED[`${part}.${column.name}`](table));
    const more = [...offered].filter((name) => name && !listed.includes(name));
    const key = JSON.stringify([listed, more]);
    if (key === shown) return; // or a tag would vanish under a click
    shown = key;
    put(tags, listed.map(tag));
    put(
      suggestions,
      more.map((value) => h("option", { value })),
    );
  };
  return group;
}
