// Pasting into a table: a block of cells lands where the focus is, and a table with headings is imported.

import { toast } from "../notices.js";
import { nameKey } from "../work/rows.js";
import { edit, work } from "../work/work.js";
import { setting } from "./cells.js";
import { importText } from "./importer.js";

const CELL = /(?:"((?:[^"]|"")*)"|([^\t\n]*))(\t|\n)/g;
const LEADING_LINES = 3; // a title may come before the headings

const singular = (text) => nameKey(text).replace(/(?<=.)s$/, "");

/** Cells as a spreadsheet copies them: between tabs, and in quotes if they hold a tab or a line break. */
function cellsOf(text) {
  const lines = [[]];
  for (const [, quoted, plain, end] of `${text}\n`.matchAll(CELL)) {
    lines.at(-1).push(quoted?.replaceAll('""', '"') ?? plain);
    if (end === "\n") lines.push([]);
  }
  return lines.slice(0, -1);
}

const isFigure = (cell) => /^[-+−]?(\d|d\d)[\dd\s.,/%+−!-]*$/i.test(cell.trim());

/** Headings name the table's columns, or are words that stand over figures. In doubt, the preview decides. */
function hasHeadings(table, text) {
  const known = new Set(
    [table.part, ...table.columns.flatMap(({ name, also = [] }) => [name, ...also])].map(singular),
  );
  const lines = text.includes("\t")
    ? cellsOf(text)
    : text.split("\n").map((line) => line.split(/[,;|]| {2,}/));
  const isNamed = (cells) =>
    cells.filter((cell) => known.has(singular(cell))).length > (cells.some(isFigure) ? 1 : 0);
  const [first, second] = lines;
  if (!second) return false;
  const isOverFigures = first.length > 1 && first.every((cell) => cell.trim() && !isFigure(cell));
  return lines.slice(0, LEADING_LINES).some(isNamed) || (isOverFigures && second.some(isFigure));
}

/** Named rows go to the rows of those names, or are added. Any other block goes by its place. */
function editsFor(table, lines, top, left) {
  const { part, columns } = table;
  const named = new Map(table.rows.map(({ name }) => [nameKey(name), name]));
  const isFresh = !left && /^New \w+( \d+)?$/.test(table.rows[top].name);
  return lines.flatMap((cells, y) => {
    const known = left ? table.rows[top + y]?.name : named.get(nameKey(cells[0]));
    if (!known && !cells.some((text) => text.trim())) return [];
    const isAdded = !known && !(isFresh && y === 0);
    const row = known ?? (isAdded ? -1 : table.rows[top].name);
    const edits = cells
      .slice(0, columns.length - left)
      .map((text, x) => setting({ part, row, column: columns[left + x] }, text));
    const [renaming] = left ? [] : edits.splice(0, 1);
    if (renaming && !known) {
      edits.push(renaming); // last, since the others go by the old name
      named.set(nameKey(cells[0]), cells[0].trim().replace(/\s+/g, " "));
    }
    return isAdded ? [{ kind: "add", part }, ...edits] : edits;
  });
}

export async function paste(table, event) {
  const text = event.clipboardData.getData("text/plain").replace(/\r\n?/g, "\n").replace(/\n$/, "");
  const { selection } = table;
  const cell = selection.block[0]?.[0] ?? document.activeElement;
  const isOneCell = !/[\t\n]/.test(text);
  if (!text || (isOneCell && cell.type === "text" && !selection.isBlock)) return;
  event.preventDefault();
  if (isOneCell && selection.isBlock) return selection.fill(text);
  if (!cell.place || hasHeadings(table, text)) return importText(table.part, text);
  cell.commit?.();
  const left = table.columns.indexOf(cell.place.column);
  const lines = cellsOf(text).filter((cells) => left || cells[0].trim());
  const before = work.step;
  await edit(editsFor(table, lines, cell.place.row, left));
  if (work.step !== before) toast(`Pasted ${lines.length} ${lines.length === 1 ? "row" : "rows"}.`);
}
