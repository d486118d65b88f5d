// The control for one field of one row, in a table or a form. `show` gives it the game's value.

import { button, debounced, h, setOptions, words } from "../dom.js";
import { edit, measures, tell, work } from "../work/work.js";

const TYPING_MILLISECONDS = 10;
const USUAL_EFFECT = "hit";
const NUMBERS = ["integer", "number", "fraction"];

/** A table's first column, which is no field. */
export const NAME = { name: "name", kind: "name", about: "Renaming a row keeps whatever refers to it." };

export const FORMATS = {
  list: "Put commas between its items; a dash is none.",
  table: "Write it as name: value; name: value.",
};

const LABELS = {
  bare: "Stands for none",
  start: "Starts the fight with",
  reference: "Usual fighter",
  spread: "Widest gap",
};

/** A column's heading. A few of the game file's names would puzzle a newcomer. */
export const labelOf = ({ name }) => LABELS[name] ?? words(name);

// These fields' own descriptions show how a game file writes them.
const ABOUT = {
  "balance.rates": 'What a drawback is worth in score: for "armor.cost", say "2% per 10".',
  "balance.ranges":
    'The least and the most that tuning may set: for "weapons.*.dice", say "4, 12". A * is every row.',
  "balance.locked":
    "What tuning must leave alone: a row, a column of every row, or one cell, as in weapons.Mace.dice.",
  "goals.forbid": "What no row may be.",
  "goals.measure": "What to measure.",
  "goals.given": 'Rolls or stages of the attack to force, as in "hit: yes; location: head".',
  "goals.options": 'Options that differ for this goal, as in "range: 25".',
};

export const aboutOf = ({ part, column }) => ABOUT[`${part}.${column.name}`] ?? column.about;

export const isNumeric = (column) => NUMBERS.includes(column.kind);
export const canStep = (column) => isNumeric(column) || column.kind === "dice";

/** How an edit names a place, which is { part, row, column }, and within a nested field also { field, path }. */
export const address = ({ part, row, column, field = column.name, path }) => ({ part, row, field, path });

export const tidyName = (text) => text.trim().replace(/\s+/g, " ");

/** The edit that puts some text in a place. */
export const setting = (place, text) =>
  place.column === NAME
    ? { kind: "rename", part: place.part, row: place.row, name: tidyName(text) }
    : { kind: "set", ...address(place), text };

export function step(control, by) {
  control.commit();
  return edit([{ kind: "step", ...address(control.place), by }]);
}

/** A button that steps the control that `control()` gives. */
export const stepButton = (label, by, control) =>
  button(label, () => step(control(), by), { tabindex: -1, "aria-label": by > 0 ? "Raise" : "Lower" });

export function makeCell(place, { hasRoom = false } = {}) {
  const { kind, choices } = place.column;
  const isTicked = hasRoom && kind === "list" && choices.length;
  const isMeasure = place.part === "goals" && place.column.name === "measure";
  const make = isMeasure ? measure : isTicked ? ticks : ({ flag, choice, row: choice, name }[kind] ?? text);
  return Object.assign(make(place, hasRoom), { place });
}

function flag(place) {
  const onchange = () => edit([setting(place, box.checked ? "yes" : "no")]);
  const box = h("input", { type: "checkbox", onchange });
  box.show = (value) => (box.checked = (value || place.column.default) === "yes");
  return box;
}

function choice(place) {
  const { column } = place;
  const select = h("select", { onchange: () => edit([setting(place, select.value)]) });
  select.show = (value) => {
    const shown = value || column.default;
    const known = column.table ? work.rows[column.table].map(({ name }) => name) : column.choices;
    const blank = column.required || column.default ? [] : [""];
    const all = [...new Set([...blank, ...known, shown])];
    setOptions(
      select,
      all.map((each) => [each, (column.table ? each : each.replaceAll("_", " ")) || "–"]),
    );
    select.value = shown;
  };
  return select;
}

function ticks(place) {
  const onchange = () => {
    const ticked = boxes.filter((box) => box.checked).map((box) => box.value);
    edit([setting(place, ticked.join(", ") || (place.column.default && "[]"))]);
  };
  const boxes = place.column.choices.map((value) => h("input", { type: "checkbox", value }));
  const labels = boxes.map((box) => h("label", {}, box, box.value.replaceAll("_", " ")));
  const group = h("div", { class: "ticks", role: "group", onchange }, labels);
  group.show = (value) => {
    const listed = (value || place.column.default).split(/["[\],]/).map((each) => each.trim());
    for (const box of boxes) box.checked = listed.includes(box.value);
  };
  return group;
}

/** A text box that the game's own value never overwrites while it is being typed in. */
export function textBox(place, send, isLong = false) {
  const isName = place.column.kind === "name"; // which is sent whole, and not keystroke by keystroke
  const input = h(isLong ? "textarea" : "input", {
    ...(isLong ? { rows: 1 } : { type: "text" }),
    autocomplete: "off",
    spellcheck: "false",
    placeholder: place.column.default,
  });
  let known = "";
  let before = ""; // the cell's own text when the typing began, which is empty if it took the default
  let isTyping = false;
  let visit = {};
  const sending = debounced(() => send(input.value, visit), TYPING_MILLISECONDS);
  input.show = (own) => {
    const value = own || place.column.default || "";
    input.classList.toggle("default", !own);
    if (value !== known) input.refusal = null;
    known = value;
    if (isTyping || input.refusal) return;
    before = own;
    if (input.value === value) return;
    input.value = value;
    if (document.activeElement === input) input.select();
  };
  /** Keep a text that was refused in sight, with the reason, until it is corrected or taken back. */
  input.refuse = (text, reason) => {
    if (!isTyping) Object.assign(input, { value: text, refusal: reason });
  };
  /** Hand over what is being typed, to the box that this row has moved to. */
  input.release = () => {
    const typed = isTyping && { value: input.value, at: input.selectionStart, before, visit };
    isTyping = false;
    sending.cancel();
    return typed;
  };
  input.resume = (typed) => {
    ({ before, visit } = typed);
    isTyping = true;
    input.value = typed.value;
    input.setSelectionRange(typed.at, typed.at);
  };
  input.isTyping = () => isTyping;
  input.hasUnsent = () => isName && isTyping;
  input.commit = () => {
    if (!isTyping) return;
    isTyping = false;
    if (input.value !== known || !isName) sending();
    sending.flush();
    visit = {};
    before = input.value;
    if (isName) tell("waiting");
  };
  /** Take back what was typed. Gives whether there was any. */
  input.cancel = () => {
    if (!isTyping && !input.refusal) return false;
    input.value = isName ? known : before;
    input.refusal = null;
    input.commit();
    if (isName) tell("change");
    input.select();
    return true;
  };
  input.addEventListener("input", () => {
    isTyping = true;
    input.refusal = null;
    if (isName) tell("waiting");
    else sending();
  });
  input.addEventListener("blur", input.commit);
  return input;
}

function text(place, hasRoom) {
  const { kind, name } = place.column;
  const isLong = hasRoom && (["list", "table"].includes(kind) || ["name", "note"].includes(name));
  return textBox(place, (value, visit) => edit([setting(place, value)], visit), isLong);
}

/** A goal's measure, chosen by its title. Any other name is an effect, and is typed. */
function measure(place) {
  const effect = Object.assign(text(place), { ariaLabel: "Effect or stage" });
  const onchange = () => edit([setting(place, select.value)]);
  const select = Object.assign(h("select", { "aria-label": "What to measure", onchange }), { place });
  const group = h("div", { class: "measure", role: "group" }, select, effect);
  setOptions(select, [["", "–"], ...measures(), [USUAL_EFFECT, "The chance of an effect…"]]);
  group.show = (value) => {
    const isNamed = !value || Object.hasOwn(work.draft.measures, value);
    effect.hidden = isNamed && document.activeElement !== effect;
    effect.show(value);
    select.value = isNamed ? value : USUAL_EFFECT;
  };
  return group;
}

function name(place) {
  const box = textBox(place, (value) => {
    const row = work.rows[place.part][place.row].key;
    const isStillHere = () => work.rows[place.part][place.row]?.key === row;
    let reason;
    edit([setting(place, value)], undefined, (why) => (reason = why)).then(() => {
      if (!reason || !isStillHere()) return;
      box.refuse(value, reason);
      tell("change");
    });
  });
  return box;
}

export const problems = () => [...work.draft.faults, ...work.draft.warnings];

/** The message of any fault or warning at a place, or inside it. A row's own show at its name. */
export function faultAt(place) {
  const { part, row, field, path = [] } = address(place);
  const isHere = (each) =>
    each.part === part &&
    each.row === row &&
    each.field === (place.column === NAME ? null : field) &&
    path.every((key, at) => each.inside[at] === key);
  return problems().find(isHere)?.message;
}
