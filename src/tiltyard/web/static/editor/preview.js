// The rows of an import as they will be, under a list for each column that chooses its field.

import { button, capital, classes, h, setOptions, words } from "../dom.js";

const STATES = { new: "New", changed: "Changed", same: "Same", repeat: "Merged", fault: "Fault" };
const LABELS = { note: "Keep as a note", ignore: "Ignore" };
const PARTS = { count: "number of dice", sides: "size of dice", bonus: "bonus", score: "from a score" };

/** A mapping's target in words: "defense-10" is "Defense, less 10". */
function label(target) {
  const [, from, field, part, shift, less] = target.match(/^(?:(\d+)-)?(.*?)(?:\.(.*)|([-+]\d+)|-(.+))?$/);
  if (less) return `${words(field)}, less ${words(less).toLowerCase()}`;
  if (from) return `${words(field)}, taken from ${from}`;
  if (shift) return `${words(field)}, ${shift < 0 ? "less" : "plus"} ${Math.abs(shift)}`;
  return part ? `${words(field)}: ${PARTS[part] ?? part}` : (LABELS[target] ?? words(target));
}

function heading(column, { table, targets, columns }, actions) {
  const { key, letter, target, offer, declaration } = column;
  const choose = (chosen) => actions.choose(column, chosen, columns);
  const name = column.heading || `column ${letter}`;
  const select = h("select", {
    "aria-label": `Read ${name} as`,
    "data-key": key,
    onchange: () => choose(select.value),
  });
  setOptions(
    select,
    [...new Set([...targets, target])].map((each) => [each, label(each)]),
  );
  select.value = target;
  const declare = () => actions.declare(table, declaration);
  return h(
    "th",
    { scope: "col" },
    h("div", {}, h("span", { class: "note" }, letter), ` ${column.heading}`),
    select,
    offer && button(`Read as ${label(offer).toLowerCase()}`, () => choose(offer), { class: "offer" }),
    actions.declare && declaration && button(`Add the column ${declaration.name}`, declare, { once: true }),
  );
}

/** A cell shows its value, or as typed if it gives no field. */
function cell({ text, value, fault }) {
  const isRead = value !== undefined;
  const title = fault ? capital(fault) : isRead && value !== text ? `From: ${text}` : text;
  return h("td", { class: classes(fault && "fault", !isRead && !fault && "unread"), title }, value ?? text);
}

function line(row, table, actions) {
  const box = h("input", {
    type: "checkbox",
    checked: row.is_ticked,
    "aria-label": `Import row ${row.number}, ${row.name}`,
    "data-key": row.id,
    onchange: () => actions.tick(table, row.id, box.checked),
  });
  const state = h("td", { class: row.state, title: capital(row.fault) }, row.is_ticked && STATES[row.state]);
  return h(
    "tr",
    { class: classes(!row.is_ticked && "unticked") },
    h("th", { scope: "row" }, h("label", {}, box, `${row.number}`)),
    state,
    row.cells.map(cell),
    h("td", { class: "in-play", title: row.in_play }, row.in_play),
  );
}

function caption({ table, counts, rows }) {
  const [all, matching, chosen] = [counts.rows, counts.matching, counts.chosen].map((n) =>
    n.toLocaleString("en"),
  );
  return [
    `${words(table)}: ${chosen} of ${all} ticked.`,
    counts.matching < counts.rows && `${matching} meet the filter.`,
    counts.shown < counts.matching && `The first ${rows.length} are shown.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** A column that can be read in two ways, with a button for each and what it makes of one row. */
export function drawQuestion({ text, answers }, actions) {
  const offer = ({ key, target, label, sample }) =>
    h(
      "p",
      {},
      button(capital(label), () => actions.choose({ key }, target, [])),
      ` ${sample}`,
    );
  return h("fieldset", { class: "question" }, h("legend", {}, text), answers.map(offer));
}

/** `actions` has `choose`, `tick`, `tickAll`, and `declare` if the game's rules can gain a column. */
export function drawGrid(grid, actions) {
  const { table, columns, rows } = grid;
  const all = h("input", {
    type: "checkbox",
    checked: rows.every((row) => row.is_ticked),
    "aria-label": `Import all ${table}`,
    "data-key": table,
    onchange: () => actions.tickAll(table, all.checked),
  });
  const head = h(
    "tr",
    {},
    h("th", { colspan: 2 }, all),
    columns.map((column) => heading(column, grid, actions)),
    h("th", { scope: "col", class: "in-play" }, "In play"),
  );
  const body = rows.map((row) => line(row, table, actions));
  return [
    h("p", { class: "note" }, caption(grid)),
    h("div", { class: "scroll" }, h("table", { class: "rows" }, h("thead", {}, head), h("tbody", {}, body))),
  ];
}
