// Every weapon against every armor, with the fighters in place of any table that the game lacks.

import { Panel } from "../answers/panel.js";
import { h } from "../dom.js";
import { rowOptions } from "../work/choices.js";
import { measures, rowNames } from "../work/work.js";
import { Controls, line, settingsOf } from "./controls.js";
import { squares } from "./squares.js";

export function overview() {
  const settings = settingsOf("overview", { measure: "lost" });
  const panel = new Panel({ doing: "Working out the grid", squares });
  const update = () => {
    controls.refresh();
    attacker.hidden = !rowNames("weapons").length;
    target.hidden = !rowNames("armor").length;
    const [a, b] = [!attacker.hidden && settings.a, !target.hidden && settings.b].map(side);
    panel.ask({ kind: "grid", measure: settings.measure, a, b });
  };
  const side = (name) => (name ? { name, changes: {} } : undefined);
  const fighters = (key) => () => [["", "The usual fighter"], ...rowOptions("fighters", settings[key])];
  const controls = new Controls(settings, update);
  const [attacker, target] = [
    controls.select("a", "Attacker", fighters("a")),
    controls.select("b", "Target", fighters("b")),
  ];
  const chosen = line(controls.select("measure", "Show", measures), attacker, target);
  return { element: h("div", {}, chosen, panel.element), update };
}
