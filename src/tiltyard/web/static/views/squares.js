// Opening the matchup that a square of a grid stands for, with the settings that give the square's figure.

import { rowNames, tell } from "../work/work.js";
import { settingsOf } from "./controls.js";

const OF_A_DUEL = ["win", "lose", "draw", "score", "rounds"];

/** For a grid's answer: what a click on a square does, if each of its squares is a pair of fighters. */
export function squares({ figures }, question) {
  const axes = [figures.rows, figures.columns];
  const picks = ["a", "b"].map((side) => question[side] ?? pickOf(figures[side]));
  if (!picks.every(Boolean) || !axes.every((axis) => /^[ab](\.\w+)?$/.test(axis?.path))) return undefined;
  return (...places) => {
    const [a, b] = structuredClone(picks);
    axes.forEach(({ path, values }, at) => {
      const [side, field] = path.split(".");
      const pick = { a, b }[side];
      if (field) pick.changes[field] = values[places[at]];
      else pick.name = values[places[at]];
    });
    const tab = OF_A_DUEL.includes(figures.measure) ? "fight" : "attack"; // the square's own figure leads
    const fight = { first: "toss", tacticsA: figures.tactics.a, tacticsB: figures.tactics.b };
    Object.assign(settingsOf("matchup"), { a, b, ...fight, tab, given: "" });
    tell("settings");
    location.hash = `matchup/${tab}`;
    document.getElementById("answers").focus();
  };
}

/** A reference fighter may be given as NAME,field=value. No pick can hold a list or a whole suit. */
function pickOf(title) {
  const name =
    rowNames("fighters")
      .filter((each) => `${title},`.startsWith(`${each},`))
      .sort()
      .at(-1) ?? title;
  const changes = [...title.slice(name.length).matchAll(/,([\w.]+)=("[^"]*"|[^,]*)/g)];
  if (changes.some(([, , text]) => /^[[{]/.test(text))) return null;
  const read = (text) => (/^(".*"|-?\d+(\.\d+)?|true|false)$/.test(text) ? JSON.parse(text) : text);
  return { name, changes: Object.fromEntries(changes.map(([, field, text]) => [field, read(text)])) };
}
