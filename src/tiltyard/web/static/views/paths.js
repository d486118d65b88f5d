// The things that a grid or an exchange rate can vary, listed from the game's own fields.

import { words } from "../dom.js";
import { canStep } from "../editor/cells.js";
import { slots } from "../work/choices.js";
import { rowNames, work } from "../work/work.js";

const OUTSIDE_A_FIGHT = ["cost", "bare"];
const MOST_STEPS = 12;

const isListed = (column) => ["flag", "choice"].includes(column.kind);

const filledSlots = () => slots().filter((slot) => rowNames(slot.table).length > 0);

function fieldsOf(part, prefix, owner) {
  const { columns, rows } = work.draft.parts[part];
  return columns
    .map((column, x) => ({
      path: `${prefix}.${column.name}`,
      label: `${owner}: ${column.name.replaceAll("_", " ")}`,
      column,
      used: rows.map((row) => row.cells[x] || column.default).filter(Boolean),
      isFilled: rows.length > 0 && rows.every((row) => row.cells[x] || column.default),
    }))
    .filter(({ column }) => (canStep(column) || isListed(column)) && !OUTSIDE_A_FIGHT.includes(column.name));
}

/** Every field that can vary, as { path, label, column, used, isFilled }. A's weapon comes first, then B's armor. */
function fields() {
  const gear = (isUsual) =>
    filledSlots().flatMap((slot) => {
      const side = (slot.table === "weapons") === isUsual ? "a" : "b";
      return fieldsOf(slot.table, `${side}.${slot.name}`, `${side.toUpperCase()}'s ${slot.name}`);
    });
  return [
    ...gear(true),
    ...fieldsOf("fighters", "a", "A"),
    ...fieldsOf("fighters", "b", "B"),
    ...fieldsOf("options", "options", "Option"),
    ...gear(false),
    ...fieldsOf("fighters", "both", "Both sides"),
  ];
}

const options = (listed) => listed.map(({ path, label }) => [path, label]);

export const numbers = () =>
  options(fields().filter(({ column, path }) => canStep(column) && !path.startsWith("both.")));

/** The numbers that every row has, and so any fighter. */
export const filledNumbers = () =>
  fields()
    .filter(({ column, isFilled }) => canStep(column) && isFilled)
    .map(({ path }) => path);

export function axes() {
  const tables = [...new Set(filledSlots().map((slot) => slot.table))].map((table) => [table, words(table)]);
  return [...tables, ["a", "Fighters, as A"], ["b", "Fighters, as B"], ...options(fields())];
}

/** As a reader would list them: 1d6-1, 1d6, 1d6+4, 1d6+16, 1d10. */
function inOrder(one, other) {
  const split = (text) => text.match(/^(.+?)([+-]\d+)?$/s).slice(1);
  const [[a, aBonus = 0], [b, bBonus = 0]] = [one, other].map(split);
  return a - b || a.localeCompare(b, "en", { numeric: true }) || aBonus - bBonus;
}

/** Values to begin with: those that the game uses. Blank stands for every row or choice. */
export function usualValues(path) {
  const field = fields().find((each) => each.path === path);
  if (!field || isListed(field.column)) return "";
  const whole = field.used.map(Number);
  if (!whole.every(Number.isInteger))
    return [...new Set(field.used)].sort(inOrder).slice(0, MOST_STEPS).join(", ");
  const [least, most] = [field.column.least ?? -Infinity, field.column.most ?? Infinity];
  const lowest = whole.length ? Math.min(...whole) : Math.max(1, least);
  const high = Math.min(Math.max(lowest + 3, ...whole), most);
  const low = Math.max(Math.min(lowest, high - 3), least);
  const step = Math.ceil((high - low) / MOST_STEPS);
  return `${low} to ${high}${step > 1 ? ` by ${step}` : ""}`;
}
