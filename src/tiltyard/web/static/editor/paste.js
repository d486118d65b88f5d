// Pasting into a table: a block of cells lands where the focus is, and a table with headings is imported.

import { toast } from "../notices.js";
import { nameKey } from "../work/rows.js";
import { adding, edit, work } from "../work/work.js";
import { setting, tidyName } from "./cells.js";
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
function editsFor({ part, columns, rows }, lines, top, left) {
  const keys = new Map(rows.map(({ name, key }) => [nameKey(name), key]));
  const [edits, renames] = [[], []];
  /** Gives its key. The first takes over the row with the focus, if that has only just been added. */
  const newRow = (name, y) => {
    const isFresh = !left && y === 0 && /^New \w+( \d+)?$/.test(rows[top].name);
    if (!isFresh) edits.push(adding(part, name, edits));
    const key = isFresh ? rows[top].key : edits.at(-1).name;
    if (left) return key;
    if (key !== name || isFresh) renames.push({ kind: "rename", part, row: key, name });
    keys.set(nameKey(name), key);
    return key;
  };
  lines.forEach((cells, y) => {
    const known = left ? rows[top + y]?.key : keys.get(nameKey(cells[0]));
    if (!known && !cells.some((text) => text.trim())) return;
    const row = known ?? newRow(left ? `New ${work.draft.parts[part].noun}` : tidyName(cells[0]), y);
    const sets = cells
      .slice(0, columns.length - left)
      .map((text, x) => setting({ part, row, column: columns[left + x] }, text));
    edits.push(...sets.slice(left ? 0 : 1));
  });
  return [...edits, ...renames]; // last, since the others go by the keys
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
