// Keeping track of rows while edits wait for the server. A waiting edit names its row by a key: the name (for a goal,
// the number) that the row has in the latest draft, or that it is being added under. Each new draft renews the keys.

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

/** An edit made to the rows as shown, with each row's place replaced by its key. */
export const byKey = (edit, rows) =>
  withRows(edit, (row) => (typeof row === "number" ? (rows[edit.part]?.[row]?.key ?? row) : row));

/** Each part's rows as they will be once some waiting edits are made, so that typing can run ahead of the server. */
export function rowsAhead(draft, edits) {
  const keyed = (part) => rowsOf(draft, part).map((row, at) => ({ ...row, key: row.name || at }));
  const found = Object.fromEntries(Object.keys(draft.parts).map((part) => [part, keyed(part)]));
  for (const edit of edits) {
    if (found[edit.part]) found[edit.part] = afterEdit(found[edit.part], draft.parts[edit.part], edit);
  }
  return found;
}

function afterEdit(rows, { columns, noun }, { kind, row, copy_of: copied, field, path, text, name }) {
  if (kind === "add" && noun) {
    const model = rows.find(({ key }) => key === copied) ?? { cells: columns.map(() => ""), forms: {} };
    return [...rows, { ...model, name: name ?? `New ${noun}`, key: name }];
  }
  const at = row === -1 && noun ? rows.length - 1 : rows.findIndex(({ key }) => key === row);
  const x = columns.findIndex((each) => each.name === field);
  if (!rows[at]) return rows;
  if (kind === "remove") return rows.toSpliced(at, 1);
  if (kind === "rename") return rows.with(at, { ...rows[at], name });
  const isCell = kind === "set" && !path && x >= 0;
  return isCell ? rows.with(at, { ...rows[at], cells: rows[at].cells.with(x, text) }) : rows;
}

/** The names that a new row must not be added under, since a row has them or a waiting edit uses them. */
export const namesInUse = (draft, edits, part) =>
  [...rowsOf(draft, part), ...edits.filter((edit) => edit.part === part)].flatMap(({ name }) => name ?? []);

/** The name itself, or else with the first number after it that makes it unlike those taken. */
export function freeName(name, taken) {
  const keys = new Set(taken.map(nameKey));
  let free = name;
  for (let number = 2; keys.has(nameKey(free)); number++) free = `${name} ${number}`;
  return free;
}

/** The rows that have moved between two drafts, as { part, from, to }. `edits` led there, if they are known. */
export function moves(before, after, edits) {
  const sides = (part) => [
    rowsOf(before, part),
    rowsOf(after, part),
    edits.filter((edit) => edit.part === part),
  ];
  const inTable = (part) => [...renames(...sides(part)), ...additions(...sides(part))];
  return [
    ...tablesOf(after).flatMap((part) => inTable(part).map((move) => ({ part, ...move }))),
    ...renumberings(...sides("goals")).map((move) => ({ part: "goals", ...move })),
  ];
}

/** A waiting edit, addressed anew after some rows have `moved` and some edits have been `made`. */
export const followed = (edit, moved, made) =>
  withRows(
    made.reduce(followedEntry, edit),
    (row) => moved.find(({ part, from }) => part === edit.part && from === row)?.to ?? row,
  );

/** Unless an edit says so, a row counts as renamed if a new one has the same cells. */
function renames(before, after, edits) {
  const [had, has] = [before, after].map((rows) => new Set(rows.map((row) => row.name)));
  const fresh = new Map(after.filter((row) => !had.has(row.name)).map((row) => [contents(row), row.name]));
  return before
    .filter((row) => !has.has(row.name))
    .map((row) => {
      const typed = edits.find((edit) => edit.kind === "rename" && edit.row === row.name);
      return { from: row.name, to: has.has(typed?.name) ? typed.name : fresh.get(contents(row)) };
    })
    .filter((move) => move.to);
}

/** Added rows are the last, and may have ended up with other names than they were added under. */
function additions(before, after, edits) {
  const added = edits.filter((edit) => edit.kind === "add");
  return added
    .map(({ name }, at) => ({ from: name, to: after.at(at - added.length).name, isNew: true }))
    .filter(({ from, to }) => from && from !== to);
}

/** A deleted goal gets a name for its number, so that an edit to it is refused. */
function renumberings(before, after, edits) {
  if (before.length === after.length) return [];
  const left = after.map(contents);
  return before.map((goal, from) => {
    const isRemoved = edits.some((edit) => edit.kind === "remove" && edit.row === from);
    const to = isRemoved ? -1 : left.indexOf(contents(goal));
    left[to] = null;
    return { from, to: to < 0 ? `Goal ${from + 1}` : to };
  });
}

/** An edit inside a nested field, after an entry on its path has been renamed, moved or removed. */
function followedEntry(edit, made) {
  if (!["move_entry", "remove_entry"].includes(made.kind) || !edit.path) return edit;
  const depth = made.path.length - 1;
  const holder = ({ part, row, field, path }) => JSON.stringify([part, row, field, path.slice(0, depth)]);
  if (holder(edit) !== holder(made) || edit.path.length <= depth) return edit;
  const [key, from, to] = [edit.path[depth], made.path[depth], made.to];
  if (key === from) return { ...edit, path: edit.path.with(depth, to ?? "(removed)") };
  if (typeof key === "string") return edit;
  const closedUp = key - (key > from);
  return { ...edit, path: edit.path.with(depth, closedUp + (closedUp >= to)) };
}
