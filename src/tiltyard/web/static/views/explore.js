// What if: a measure as things vary, the exchange rate between two changes, and what the edits have moved.

import { Panel } from "../answers/panel.js";
import { h, put } from "../dom.js";
import { isEdited, measures, rowNames, work } from "../work/work.js";
import { Controls, TACTICS, accuracyOf, line, more, settingsOf } from "./controls.js";
import { fielded, newPick, picker } from "./fighters.js";
import { axes, numbers, filledNumbers, usualValues } from "./paths.js";
import { squares } from "./squares.js";

const PER_POINT = [
  ["", "Nothing"],
  ["a", "A's cost"],
  ["b", "B's cost"],
];
const EFFECT = "effect";

function defaults() {
  const [unit, change] = filledNumbers();
  const rows = unit ?? "a";
  const columns = rowNames("armor").length ? "armor" : "b";
  return {
    tab: "grid",
    a: newPick(0),
    b: newPick(1),
    rows,
    rowsValues: usualValues(rows),
    columns,
    over: columns,
    change,
    unit,
    by: 1,
  };
}

export function explore() {
  const settings = settingsOf("explore", defaults());
  const controls = new Controls(settings, update);
  const grid = new Panel({ doing: "Working out the grid", squares });
  const [worth, diff] = [new Panel({ isOpen: true }), new Panel({ doing: "Comparing" })];
  const rulebook = new Panel();
  const axis = (name, label, none) =>
    h("div", { class: "pair" }, [
      controls.select(
        name,
        label,
        () => [...axes(), ...(none ? [["", none]] : [])],
        (path) => ({ [`${name}Values`]: usualValues(path) }),
      ),
      controls.text(`${name}Values`, "Values", {
        placeholder: "all, or 1 to 6",
        title: "A range such as 1 to 6 or 0 to 200 by 25, or a list with commas",
      }),
    ]);
  const varied = (name) => {
    const values = settings[`${name}Values`]?.trim().replace(/(?<=(?:^|,)\s*-?\d+)\s+to\s+(?=-?\d)/g, "..");
    return settings[name] && values ? `${settings[name]}=${values}` : settings[name];
  };
  const effect = () => {
    const field = controls.text("effect", "Effect or stage", { placeholder: "such as hit" });
    controls.refreshers.push(() => (field.hidden = settings.measure !== EFFECT));
    return field;
  };
  const measuring = () => [
    controls.select("measure", "Measure", () => [...measures(), [EFFECT, "The chance of an effect…"]]),
    effect(),
  ];
  const settingsFor = (...others) =>
    more(
      line(controls.number("countA", "How many", { placeholder: 1 }), picker(controls, "a", "Fighter A")),
      line(controls.number("countB", "How many", { placeholder: 1 }), picker(controls, "b", "Fighter B")),
      line(
        controls.select("tactics", "Tactics", [["", "As under Goals"], ...TACTICS]),
        controls.accuracy(),
        others,
      ),
    );
  const pages = {
    grid: h(
      "div",
      {},
      line(axis("rows", "Vary"), axis("columns", "Against", "Nothing else"), measuring()),
      grid.element,
      settingsFor(controls.select("perPoint", "Divide by", PER_POINT)),
    ),
    worth: h(
      "div",
      {},
      line(
        controls.select("change", "A change to", numbers),
        controls.number("by", "Of", { min: null }),
        controls.select("unit", "Is worth how much", numbers),
        axis("over", "For each of", "Just once"),
        measuring(),
      ),
      worth.element,
      settingsFor(),
    ),
    diff: diff.element,
    rulebook: rulebook.element,
  };
  const page = h("div");

  function side(key, number) {
    const count = controls.whole(number) ?? 1;
    return count > 1 ? [{ ...fielded(settings[key]), count }] : fielded(settings[key]);
  }

  function update() {
    controls.refresh();
    if (page.firstChild !== pages[settings.tab]) put(page, pages[settings.tab]);
    const { tab, tactics, change, unit } = settings;
    const measure = settings.measure === EFFECT ? settings.effect?.trim() || "hit" : settings.measure;
    const measured = {
      measure,
      tactics: tactics || null,
      a: side("a", "countA"),
      b: side("b", "countB"),
      ...accuracyOf(settings),
    };
    const by = controls.whole("by") ?? 1;
    if (tab === "grid")
      grid.ask({
        kind: "grid",
        ...measured,
        rows: varied("rows"),
        columns: varied("columns"),
        per_point: settings.perPoint || undefined,
      });
    else if (tab === "rulebook") rulebook.ask({ kind: "rulebook" });
    else if (tab === "worth" && !unit) worth.hold("This system has no numbers to trade.");
    else if (tab === "worth")
      worth.ask({
        kind: "worth",
        ...measured,
        change: `${change}${by < 0 ? "-" : "+"}=${Math.abs(by)}`,
        unit,
        over: varied("over") || "none",
      });
    else if (isEdited()) diff.ask({ kind: "diff", before: work.base });
    else diff.hold("Nothing is edited yet. Change a cell, and this lists the matchups that move.");
  }

  return { element: page, update };
}
