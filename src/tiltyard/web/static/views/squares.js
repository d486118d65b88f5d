// Opening the matchup that a square of a grid stands for.

import { rowNames, tell } from "../work/work.js";
import { settingsOf } from "./controls.js";

const OF_A_DUEL = ["win", "lose", "draw", "score", "rounds"];

/** For a grid's answer: what a click on a square does, if each of its squares is a pair of fighters. */
export function squares({ figures }, picks = [figures.a, figures.b].map(pickOf)) {
  const axes = [figures.rows, figures.columns];
  if (!axes.every((axis) => /^[ab](\.\w+)?$/.test(axis?.path))) return undefined;
  return (...places) => {
    const [a, b] = picks.map((pick) => structuredClone(pick));
    axes.forEach(({ path, values }, at) => {
      const [side, field] = path.split(".");
      const pick = { a, b }[side];
      if (field) pick.changes[field] = values[places[at]];
      else pick.name = values[places[at]];
    });
    const isAttackFirst = !OF_A_DUEL.includes(figures.measure); // the square's own figure leads
    Object.assign(settingsOf("matchup"), { a, b, tab: "fight", given: "", isAttackFirst });
    tell("settings");
    location.hash = "matchup";
    document.getElementById("answers").focus();
  };
}

/** A reference fighter may be given as NAME,field=value. */
function pickOf(title) {
  const name =
    rowNames("fighters")
      .filter((each) => `${title},`.startsWith(`${each},`))
      .sort()
      .at(-1) ?? title;
  const changes = [...title.slice(name.length).matchAll(/,([\w.]+)=("[^"]*"|[^,]*)/g)];
  const read = (text) => (/^(".*"|-?\d+(\.\d+)?|true|false)$/.test(text) ? JSON.parse(text) : text);
  return { name, changes: Object.fromEntries(changes.map(([, field, text]) => [field, read(text)])) };
}
