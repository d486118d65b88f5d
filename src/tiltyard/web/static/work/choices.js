// The rows that the views have chosen. A choice follows a rename, and stays, marked, if its row is deleted.

import { nameKey } from "./rows.js";
import { on, rowNames, tell, work } from "./work.js";

const AXES = { weapons: "weapons", armor: "armor", a: "fighters", b: "fighters" };

/** The fighters' fields that take a row of another table. */
export const slots = () =>
  work.draft.parts.fighters.columns.filter((column) => column.table && column.kind !== "list");

/** The picks, each { name, changes }, in some settings or a question. */
function* picksIn(value) {
  if (value?.changes) yield value;
  else if (value instanceof Object) for (const part of Object.values(value)) yield* picksIn(part);
}

/** Each place where a pick names a row, as [holder, key, table]. */
function* referencesIn(value) {
  for (const pick of picksIn(value)) {
    yield [pick, "name", "fighters"];
    for (const { name, table } of slots()) if (pick.changes[name]) yield [pick.changes, name, table];
  }
}

const isSame = (one, other) => nameKey(String(one)) === nameKey(other);
const isDeleted = (table, name) => name && ![...rowNames(table), "none"].some((each) => isSame(name, each));

/** The first row that a question names and the game lacks. */
export const deletedIn = (question) =>
  [...referencesIn(question)]
    .map(([holder, key, table]) => isDeleted(table, holder[key]) && holder[key])
    .find(Boolean);

/** A table's rows as a select's options, always with the chosen one. */
export function rowOptions(table, chosen) {
  const options = rowNames(table).map((name) => [name, name]);
  if (!chosen || rowNames(table).includes(chosen)) return options;
  return [...options, [chosen, isDeleted(table, chosen) ? `${chosen} (deleted)` : chosen]];
}

on("rename", ({ part, from, to }) => {
  const { overview = {}, explore = {} } = work.settings;
  const sides = ["a", "b"].map((side) => [overview, side, "fighters"]);
  for (const [holder, key, table] of [...referencesIn(work.settings), ...sides]) {
    if (table === part && holder[key] && isSame(holder[key], from)) holder[key] = to;
  }
  const spelled = /^[\p{L} ]+$/u.test(to) ? to : `"${to}"`;
  for (const axis of ["rows", "columns", "over"].filter((each) => AXES[explore[each]] === part)) {
    const renamed = (name) => (isSame(name, from) ? spelled : name);
    explore[`${axis}Values`] &&= explore[`${axis}Values`].replace(/"[^"]*"|[^, ][^,]*/g, renamed);
  }
  tell("settings");
});
