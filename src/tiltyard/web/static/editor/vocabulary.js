// The names that some rules declare, and the language's own words, for completion and for help on hover.
// They are read from the text as it is typed, so they work while it has an error.

const WORDS = {
  my: "The fighter whose turn it is.",
  foe: "The other fighter.",
  if: "Runs the lines under it if its test holds.",
  elif: "Another test, tried if those above it failed.",
  else: "Runs the lines under it if no test above it held.",
  repeat: "Runs the lines under it several times: repeat my.attacks times:",
  stop: "Ends the turn.",
  say: 'Adds a sentence to a narrated fight: say "It staggers."',
  return: "Gives a define its value.",
  roll: "Rolls the dice in a column: roll(my.weapon.damage)",
  faces: "Rolls dice and keeps each face, the highest first: faces(5d6)",
  count: "How many faces pass a test: count(pool >= 5)",
  counts: "How many of so many dice reach a mark: counts(my.shots, 1d6, 4)",
  all_of: "One group made of several rows and lists: all_of(my.weapon, my.spares)",
  show: 'Adds a line to the sheet: show "Defense": my.defense',
  refuse: 'In a check, refuses the row with a message: refuse "level is too high."',
  listed: 'Joins the words that apply: listed(", ", "heavy" if my.weapon.heavy, my.weapon.note)',
  one_on_one: "Whether each side of the fight is one fighter.",
  sum: "The total of a list of faces.",
  highest: "The best few of a list of faces: highest(pool, 2)",
  lowest: "The worst few of a list of faces: lowest(pool, 2)",
  min: "The least of some numbers.",
  max: "The greatest of some numbers: max(damage - soak, 0)",
  abs: "A number without its minus sign.",
  ceil: "Division that rounds up: ceil(damage / 2)",
  round: "Division that rounds to the nearest: round(damage / 2)",
  floor: "Rounds a fraction down: floor(damage * 1.5)",
  chance: "Yes with some chance: chance(1/3)",
  is_blank: "Whether a row leaves a column out: is_blank(my.weapon.reach)",
  step: "The value that holds at a number: step(my.weapon.bands, distance, my.weapon.damage)",
  with_advantage: "The same dice with one more, less the lowest: roll(with_advantage(my.weapon.damage))",
  with_disadvantage: "The same dice with one more, less the highest.",
  foes: "The other side's fighters who are standing.",
  party: "My side's fighters who are not out, me included.",
  allies: "My side's fighters who are not out, without me.",
  where: "Keeps the members of a group that pass a test: foes where it.hp > 2",
  it: "In where and by, the member that is being looked at.",
  first: "The first few of a group: first(foes, 3)",
  random: "One member of a group, at random.",
  draw: "Takes a card from a pile: draw(my.pile)",
  shuffle: "Puts every card back into a pile.",
  has: 'Tests for a keyword: my.weapon has "rending"',
  while: "Repeats the lines under it for as long as its test holds.",
  choose: 'A choice for the player, which best play works out: choose("attack", "defend")',
};
const HEADINGS = {
  "fighter:": "The columns of the fighters' table, each with its default.",
  "weapon:": "The columns of the weapons' table.",
  "armor:": "The columns of the armor table.",
  "options:": "Numbers that belong to the whole game.",
  "tracks:": "What changes during a fight, such as hit points, each with its start.",
  "shared:": "Tracks of the fight itself, such as a count of rounds.",
  "turn:": "What a fighter does on its turn, from top to bottom.",
  "exchange:": "In place of turn: what both fighters do at once, each round.",
  "rest:": "What a winner recovers before its next fight.",
  health: "The number that reports count as lost: health hp",
  "out when": "How a fighter loses: out when hp = 0",
  initiative: "The higher goes first: initiative 1d6 + speed",
  "down when": "When a fighter is down, but can still be healed: down when hp = 0",
  "unfit when": 'Keeps a fighter out of every fight: unfit when load > 9 as "it carries too much."',
  table: "A table to look things up in, with | between its cells: table location:",
  die: "A die with symbols, as a grid of its faces: die red:",
  deck: "A deck, as a grid of its cards: deck modifiers:",
  gear: "The columns of one more table: gear spell:",
  record: "The columns of rows that are written out where they are listed: record model:",
  "sheet:": "What a player writes down, a line for each show.",
  check: "Lines that may refuse a row of a table: check fighter:",
  "wording:": 'Words for advice: stance.defend = "hold your guard"',
  "narrate briefly": "Leaves tests, and whatever did not happen, out of a narrated fight.",
  define: "Names a rule to use in several places: define knock_down():",
};
const NAME = String.raw`[\p{L}_][\p{L}\d_]*`;
const SETTING = new RegExp(String.raw`^\s+(${NAME})\s*(?:=|\bis\b)\s*([^#]*?)\s*(?:#\s*(.*))?$`, "u");

/** Each `name = value  # about` of the rules, as { heading, name, value, about }. */
export function declared(text) {
  let heading = "";
  return text.split("\n").flatMap((line) => {
    if (/^[^\s#]/.test(line)) heading = line.split(":")[0].trim();
    const [, name, value, about = ""] = SETTING.exec(line) ?? [];
    return name ? { heading, name, value, about } : [];
  });
}

const KINDS = {
  fighter: "Column",
  weapon: "Column",
  armor: "Column",
  options: "Option",
  tracks: "Track",
  shared: "Track",
};

function entry({ heading, name, value, about }) {
  const kind = KINDS[heading];
  const detail = !kind
    ? `Set to ${value}`
    : kind === "Track"
      ? `Track, starts at ${value}`
      : `${kind}, ${value} by default`;
  return { label: name, info: `${detail}. ${about}`.trim() };
}

const listed = (words) => Object.entries(words).map(([label, info]) => ({ label, info }));

/** What may follow a path such as "my.weapon." or "", as { label, info }. */
export function namesAfter(path, text, isHeading = false) {
  if (isHeading) return listed(HEADINGS);
  const all = declared(text);
  const under = (...headings) => all.filter(({ heading }) => headings.includes(heading)).map(entry);
  const gear = ["weapon", "armor"].filter((each) => under(each).length);
  const further = all
    .filter(({ heading }) => heading.startsWith("gear "))
    .map((each) => entry({ ...each, heading: "weapon" }));
  const last = path.split(".").at(-2);
  if (gear.includes(last)) return under(last);
  if (last)
    return [
      ...under("fighter", "tracks"),
      ...(["my", "foe"].includes(last) ? [] : further),
      ...gear.map((label) => ({ label, info: `Its ${label}.` })),
    ];
  const defines = [...text.matchAll(new RegExp(`^define +(${NAME})`, "gmu"))].map(([, label]) => ({
    label,
    info: "A define.",
  }));
  const values = all.filter(({ heading }) => !KINDS[heading]).map(entry);
  const found = [...under("options", "shared"), ...defines, ...values, ...listed(WORDS)];
  return found.filter(({ label }, at) => found.findIndex((each) => each.label === label) === at);
}

/** A line of help on the name at the end of a path, if there is any. */
export function helpOn(path, name, text) {
  const known = [...namesAfter(path, text), ...namesAfter("my.", text), ...listed(HEADINGS)];
  return known.find(({ label }) => label.replace(/:| .*/, "") === name)?.info;
}
