// Keeping track of rows while the game changes. A table's row goes by its name, and a goal by its number.

const ROW_KEYS = ["row", "copy_of"];

const rowsOf = (draft, part) => draft.parts[part]?.rows ?? [];
/** The parts of a game that are tables of named rows. */
export const tablesOf = (draft) => Object.keys(draft.parts).filter((part) => draft.parts[part].noun);

const contents = (row) => JSON.stringify(row.cells);

const ACCENTS = /(?<=[a-z\u00df-\u024f\u03b1-\u03c9])[\u0300-\u036f]+|[\ufe00-\ufe0f]/g;
const KEPT = /[\p{L}\p{M}\p{N}]|(?<=\p{Nd})[-.,:/](?=\p{Nd})|\+(?= ?\p{Nd})|(?<![\p{L}\p{N}])-(?=\p{Nd})/gu;

/** The form in which two spellings of one name are equal, as the server's names.key has it. */
export function nameKey(name) {
  const folded = name.toLowerCase().replaceAll("ß", "ss").replaceAll("ς", "σ").normalize("NFKD");
  const text = folded
    .replace(ACCENTS, "")
    .replace(/[\u2010\u2013\u2212]/g, "-")
    .replaceAll("\u2044", "/");
  return text.match(KEPT)?.join("") ?? name.trim();
}

function withRows(edit, change) {
  const keys = ROW_KEYS.filter((key) => edit[key] !== undefined);
  return { ...edit, ...Object.fromEntries(keys.map((key) => [key, change(edit[key])])) };
}

/** An edit made to these rows, with its row named, since the numbers may shift before its turn comes. */
export const byName = (edit, rows) => withRows(edit, (row) => rows[edit.part]?.[row]?.name || row);

/**
 * Each part's rows as they will be once some waiting edits are made, so that typing can run ahead of the server.
 * A renamed row still goes by its `name`, and shows its `newName`.
 */
export function rowsAhead(draft, edits) {
  const found = Object.fromEntries(Object.keys(draft.parts).map((part) => [part, rowsOf(draft, part)]));
  for (const edit of edits) {
    if (found[edit.part]) found[edit.part] = afterEdit(found[edit.part], draft.parts[edit.part], edit);
  }
  return found;
}

function afterEdit(rows, { columns, noun }, { kind, row, copy_of: copied, field, path, text, name }) {
  const placeOf = (key) => (typeof key === "string" ? rows.findIndex((each) => each.name === key) : key);
  const [at, x] = [
    row === -1 ? rows.length - 1 : placeOf(row),
    columns.findIndex((each) => each.name === field),
  ];
  if (kind === "add" && noun) {
    const model = rows[placeOf(copied)] ?? { name: `New ${noun}`, cells: columns.map(() => ""), forms: {} };
    const taken = rows.map((each) => each.newName ?? each.name);
    return [...rows, { ...model, name: freeName(model.newName ?? model.name, taken), newName: undefined }];
  }
  if (!rows[at]) return rows;
  if (kind === "remove" && noun) return rows.toSpliced(at, 1);
  if (kind === "rename") return rows.with(at, { ...rows[at], newName: name });
  const isCell = kind === "set" && !path && x >= 0;
  return isCell ? rows.with(at, { ...rows[at], cells: rows[at].cells.with(x, text) }) : rows;
}

/** The name itself, or else with the first number after it that makes it unlike those taken. */
export function freeName(name, taken) {
  const keys = new Set(taken.map(nameKey));
  let free = name;
  for (let number = 2; keys.has(nameKey(free)); number++) free = `${name} ${number}`;
  return free;
}

/** The rows that have moved between two drafts, as { part, from, to }. `edits` led there, if they are known. */
export const moves = (before, after, edits) => [
  ...tablesOf(after).flatMap((part) => renames(part, rowsOf(before, part), rowsOf(after, part), edits)),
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
