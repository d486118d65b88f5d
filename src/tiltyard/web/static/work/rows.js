// Keeping track of rows while the game changes. A table's row goes by its name, and a goal by its number.

const TABLES = ["weapons", "armor", "fighters"];
const ROW_KEYS = ["row", "copy_of"];

const rowsOf = (draft, part) => draft.parts[part]?.rows ?? [];
const contents = (row) => JSON.stringify(row.cells);

/** The form in which two spellings of one name are equal, as the server's names.key has it. */
export const nameKey = (name) =>
  name
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\+(?! ?\d)|[^\p{L}\p{N}+]/gu, "");

function withRows(edit, change) {
  const keys = ROW_KEYS.filter((key) => edit[key] !== undefined);
  return { ...edit, ...Object.fromEntries(keys.map((key) => [key, change(edit[key])])) };
}

/** An edit made to this draft, with its row named, since the numbers may shift before its turn comes. */
export const byName = (edit, draft) => withRows(edit, (row) => rowsOf(draft, edit.part)[row]?.name || row);

/** The rows that have moved between two drafts, as { part, from, to }. `edits` led there, if they are known. */
export const moves = (before, after, edits) => [
  ...TABLES.flatMap((part) => renames(part, rowsOf(before, part), rowsOf(after, part), edits)),
  ...renumberings(rowsOf(before, "goals").map(contents), rowsOf(after, "goals").map(contents)),
];

export const followed = (edit, moved) =>
  withRows(edit, (row) => moved.find(({ part, from }) => part === edit.part && from === row)?.to ?? row);

/** Unless an edit says so, a row counts as renamed if a new one has the same cells. */
function renames(part, before, after, edits) {
  const [had, has] = [before, after].map((rows) => new Set(rows.map((row) => row.name)));
  const fresh = new Map(after.filter((row) => !had.has(row.name)).map((row) => [contents(row), row.name]));
  return before
    .filter((row) => !has.has(row.name))
    .map((row) => {
      const typed = edits.find(
        (edit) => edit.kind === "rename" && edit.part === part && edit.row === row.name,
      );
      return { part, from: row.name, to: has.has(typed?.name) ? typed.name : fresh.get(contents(row)) };
    })
    .filter((move) => move.to);
}

/** A deleted goal gets a name for its number, so that an edit to it is refused. */
function renumberings(before, after) {
  if (before.length === after.length) return [];
  const left = [...after];
  return before.map((goal, from) => {
    const to = left.indexOf(goal);
    left[to] = null;
    return { part: "goals", from, to: to < 0 ? `Goal ${from + 1}` : to };
  });
}
