// A nested field as a small form, to any depth: a record's fields, or the entries of a list or a dictionary.

import { button, h, put, words } from "../dom.js";
import { edit, work } from "../work/work.js";
import { address, faultAt, makeCell, textBox } from "./cells.js";

const FEW_FIELDS = 12;
let made = 0;

export const isNested = (column) => Boolean(column.item || column.fields?.length);

/** A place inside another. Its key is read when it is needed, since entries are renamed and moved. */
const inside = (outer, column, key) => ({
  part: outer.part,
  row: outer.row,
  field: outer.field ?? outer.column.name,
  column,
  get path() {
    return [...(outer.path ?? []), key()];
  },
});

/** Its `show` takes a list of [key, part] pairs, or text if the value is not of the field's shape. */
export function nestedForm(place) {
  const parts = place.column.item ? entries(place) : record(place);
  const text = Object.assign(makeCell(place), { ariaLabel: "As text" });
  const element = h("div", { class: "nested", role: "group" }, parts.element, text);
  element.show = (value) => {
    text.hidden = Array.isArray(value);
    parts.element.hidden = !text.hidden;
    (text.hidden ? parts : text).show(value);
  };
  return element;
}

function control(place) {
  const element = isNested(place.column) ? nestedForm(place) : makeCell(place, { hasRoom: true });
  const show = (value, label) => {
    element.show(value);
    element.ariaLabel = label;
    element.ariaInvalid = !isNested(place.column) && Boolean(faultAt(place));
  };
  return { element, show };
}

/** A record of many fields shows only those that are set, until the rest are asked for. */
function record(place) {
  const { fields } = place.column;
  const controls = fields.map((column) => control(inside(place, column, () => column.name)));
  const lines = fields.map(({ name, about }, at) => [
    h("span", { title: about }, words(name)),
    controls[at].element,
  ]);
  const reveal = (parts, isShown = true) => parts.forEach((part) => (part.hidden = !isShown));
  const more = button("More fields", () => {
    reveal(lines.flat());
    more.hidden = true;
  });
  more.hidden = fields.length <= FEW_FIELDS;
  reveal(lines.filter((_, at) => !fields[at].required).flat(), more.hidden);
  const show = (pairs) =>
    pairs.forEach(([name, value], at) => {
      controls[at].show(value, words(name));
      if (value !== "") reveal(lines[at]);
    });
  return { element: h("div", { class: "record" }, lines, more), show };
}

function entries(place) {
  const list = h("div");
  const lines = [];
  const adding = adder(place);
  const show = (pairs) => {
    while (lines.length > pairs.length) lines.pop().element.remove();
    while (lines.length < pairs.length) list.append(lines[lines.push(entry(place)) - 1].element);
    pairs.forEach((pair, at) => lines[at].show(...pair));
    adding.suggest(pairs.map(([key]) => key));
  };
  return { element: h("div", {}, list, adding.element), show };
}

function entry(outer) {
  const { column } = outer;
  let key = null;
  const place = inside(outer, column.item, () => key);
  const move = (to) => edit([{ kind: "move_entry", ...address(place), to }]);
  const name = column.key && textBox({ column: { kind: "name" } }, move);
  const raising = !name && button("↑", () => move(key - 1), { class: "icon" });
  const remove = () => edit([{ kind: "remove_entry", ...address(place) }]);
  const removing = button("✕", remove, { class: "icon", once: true });
  const value = control(place);
  const kind = isNested(column.item) ? "line whole" : "line";
  const element = h(
    "div",
    { class: kind },
    name,
    value.element,
    h("div", { class: "buttons" }, raising, removing),
  );
  const show = (now, part) => {
    key = now;
    const label = name ? key : `${words(String(outer.path?.at(-1) ?? column.name))} ${key + 1}`;
    value.show(part, label);
    removing.ariaLabel = `Remove ${label}`;
    if (name) Object.assign(name, { ariaLabel: `Rename ${key}` }).show(key);
    else Object.assign(raising, { ariaLabel: `Move ${label} up`, hidden: key === 0 });
  };
  return { element, show };
}

/** A dictionary's new entry needs a name first. Those that other rows use are suggested. */
function adder(place) {
  const { column, part } = place;
  const add = async () => {
    const isAdded = await edit([{ kind: "add_entry", ...address(place), name: name?.value }]);
    if (isAdded && name) name.value = "";
  };
  const suggestions = h("datalist", { id: `keys-${made++}` });
  const onkeydown = (event) => event.key === "Enter" && add();
  const attributes = { type: "text", list: suggestions.id, placeholder: "New name", onkeydown };
  const name = column.key ? h("input", { ...attributes, "aria-label": attributes.placeholder }) : undefined;
  const suggest = (taken) => {
    if (!name) return;
    const forms = place.path ? [] : work.draft.parts[part].rows.map((row) => row.forms[column.name]);
    const known = new Set([
      ...column.key.choices,
      ...forms
        .filter(Array.isArray)
        .flat()
        .map(([key]) => key),
    ]);
    put(
      suggestions,
      [...known].map((value) => !taken.includes(value) && h("option", { value })),
    );
  };
  return { element: h("div", { class: "line adding" }, name, suggestions, button("+ Add", add)), suggest };
}
