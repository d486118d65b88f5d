// The left pane: the game's tables, options and goals, over a line that explains the cell or lists the errors.

import { button, capital, elements, h, put, tabs, words } from "../dom.js";
import { openFile } from "../work/games.js";
import { edit, gearTables, hasGear, on, rowNames, tell, work } from "../work/work.js";
import { FORMATS, NAME, canStep, problems } from "./cells.js";
import { chosenRow, form } from "./form.js";
import { goals } from "./goals.js";
import { importFile, importText } from "./importer.js";
import { isNested } from "./nested.js";
import { RulesEditor } from "./rules.js";
import { StockRules } from "./stockrules.js";
import { TableEditor } from "./table.js";

/** The parts of the game on each tab. */
const partsByTab = () => ({
  rules: ["rules"],
  gear: gearTables(),
  fighters: ["fighters"],
  options: ["options"],
  goals: ["goals", "balance"],
});
const FORMS = {
  rules: () => (work.draft.rules ? (rules ??= new RulesEditor()) : new StockRules()),
  options: () => form("options", "Options"),
  balance: () => form("balance", "Balance settings"),
  goals,
};
const HINT = "Type in any cell. Paste from a spreadsheet, or drop one here.";
const MOST_FAULTS = 4;

const pane = document.getElementById("editor");
const body = h("div", { class: "body" });
const status = h("div", { class: "status" });
let pages = new Map();
let page = null;
let bar = null;
let rules = null; // outlives the other editors, which are made anew when the rules declare other columns
let built = null; // the tables and columns that they were made for

const hasPart = (part) =>
  part === "rules" ? work.draft.rules || work.draft.is_stock : work.draft.parts[part];
const partsOf = (name) => partsByTab()[name].filter(hasPart);
const layout = () => ({
  tables: Object.keys(work.draft.parts).join(),
  columns: work.draft.rules && JSON.stringify(Object.values(work.draft.parts).map((each) => each.columns)),
});
const isOnlyFighters = () => rowNames("fighters").length > 0 && !hasGear();
const pageOf = (part) => Object.entries(partsByTab()).find(([, parts]) => parts.includes(part))[0];

/** Fighters have many fields and few rows, so the chosen one is also laid out as a form. */
function editorsOf(part) {
  if (FORMS[part]) return FORMS[part]();
  const table = new TableEditor(part);
  return part === "fighters" ? [table, chosenRow(table)] : table;
}

const isNeeded = (name) =>
  name === "options" ? work.draft.parts.options.columns.length : partsOf(name).length;

function build() {
  const names = Object.keys(partsByTab()).filter(isNeeded);
  const title = (name) =>
    words(name === "gear" && partsOf(name).length < 3 ? partsOf(name).join(" & ") : name);
  const isSameGame = rules?.offer === work.offer.id;
  if (!isSameGame || !work.draft.rules) rules = null;
  if (!isSameGame && work.draft.rules) page = "rules";
  else if (!isSameGame && page === "rules") page = null; // a stock game opens at its tables
  pages = new Map();
  built = layout();
  bar = tabs(
    names.map((name) => [name, title(name)]),
    null,
    show,
    { "aria-label": "Parts of the game" },
  );
  if (pane.contains(body)) pane.firstChild.replaceWith(bar);
  else put(pane, bar, body, status);
  const firstTable = isOnlyFighters() ? "fighters" : names.find((name) => name !== "rules");
  show(names.includes(page) ? page : firstTable);
}

function show(name) {
  page = name;
  if (!pages.has(name)) pages.set(name, partsOf(name).flatMap(editorsOf));
  const shown = elements(pages.get(name));
  if (body.firstChild !== shown[0]) {
    put(body, shown).scrollTo(0, 0); // only then, or the rules would lose the caret
    if (name === "rules") rules?.box.showCaret();
  }
  bar.show(name);
  update();
}

function update() {
  if (!work.draft) return;
  const { tables, columns } = layout();
  if (tables !== built.tables) return ["open", "change"].forEach((type) => tell(type)); // the views offer gear too
  if (columns !== built.columns) return build();
  // Until the rules are mended, nobody knows what the columns are.
  body.inert = page !== "rules" && work.draft.faults.some((fault) => fault.line);
  for (const each of pages.get(page)) each.update();
  explain();
}

function goTo({ part, row, field }) {
  if (page !== pageOf(part)) show(pageOf(part));
  const inRow = [...body.querySelectorAll("input, select, textarea")].filter(
    ({ place }) => place?.part === part && place.row === row,
  );
  (inRow.find(({ place }) => place.column.name === field) ?? inRow[0])?.focus();
}

function faultLine(fault) {
  if (!fault.part) {
    const link = button(fault.line ? `Rules, line ${fault.line}` : "Rules", () => show("rules"), {
      class: "link",
    });
    return h("p", { class: "error" }, link, ` ${capital(fault.message)}`);
  }
  const { part, row, field } = fault;
  const { columns, rows } = work.draft.parts[part];
  const isStray = field && !columns.some((column) => column.name === field);
  const name = part === "goals" ? `Goal ${row + 1}` : rows[row]?.name || words(part);
  const where = [name, field?.replaceAll("_", " ")].filter(Boolean).join(", ");
  const removing = isStray && button("Remove it", () => edit([{ kind: "set", part, row, field, text: "" }]));
  return h(
    "p",
    { class: "error" },
    button(where, () => goTo(fault), { class: "link" }),
    ` ${capital(fault.message)} `,
    removing,
  );
}

function howToEdit(column) {
  if (isNested(column)) return "The … button, or Alt+Enter, opens it as a form.";
  return canStep(column) ? "Alt+↑ and Alt+↓ step it." : FORMATS[column.kind];
}

function explain() {
  const faults = problems().filter((fault) => fault.part || page !== "rules"); // that tab lists its own
  const column = document.activeElement.closest(".table-editor") && document.activeElement.place?.column;
  const more =
    faults.length > MOST_FAULTS && h("p", { class: "error" }, `And ${faults.length - MOST_FAULTS} more.`);
  const locked = body.inert && h("p", {}, "These are locked until the rules are mended.");
  const how = column && column !== NAME && howToEdit(column);
  const about = column ? [h("b", {}, words(column.name)), ` ${column.about} ${how || ""}`] : HINT;
  const key = JSON.stringify([faults, body.inert]);
  if (faults.length && status.key === key) return; // or a link would vanish under the click that focused it
  status.key = key;
  status.role = faults.length ? "alert" : null;
  const isTable = page === "gear" || column;
  put(
    status,
    faults.length
      ? [locked, faults.slice(0, MOST_FAULTS).map(faultLine), more]
      : isTable && h("p", { class: "note" }, about),
  );
}

function onDrag(event) {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  pane.classList.toggle("dropping", event.type === "dragover");
  const [file] = event.dataTransfer.files;
  if (event.type !== "drop" || !file) return;
  document.querySelector("dialog:not(.question)")?.close();
  if (/\.toml$/i.test(file.name)) openFile(file);
  else if (work.draft) importFile(event.target.closest?.(".table-editor")?.dataset.part ?? "all", file);
}

/** A table pasted outside any table or text box is imported. */
function onPaste(event) {
  const text = event.clipboardData.getData("text/plain");
  const isTaken =
    document.activeElement.closest(".table-editor, input, textarea, [contenteditable]") ||
    document.querySelector("dialog");
  if (isTaken || !work.draft || !text.trim().includes("\n")) return;
  event.preventDefault();
  importText("all", text);
}

export function mountEditor() {
  on("open", build);
  on("close", () => (rules = null));
  on("change", update);
  on("waiting", () => work.draft && pages.get(page)?.some((each) => each.isResized?.()) && update());
  for (const type of ["pagehide", "beforeunload"]) addEventListener(type, () => rules?.flush(), true);
  on("edit-part", (part) => show(pageOf(part)));
  body.addEventListener("focusin", explain);
  document.addEventListener("paste", onPaste);
  for (const type of ["copy", "cut", "paste"])
    document.addEventListener(type, (event) =>
      document.activeElement.closest(".table-editor")?.[type](event),
    );
  for (const type of ["dragover", "dragleave", "drop"]) document.addEventListener(type, onDrag);
}
