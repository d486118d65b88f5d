// The first view: every weapon against every armor.

import { Panel } from "../answers/panel.js";
import { h, put } from "../dom.js";
import { rowOptions } from "../work/choices.js";
import { measures, work } from "../work/work.js";
import { Controls, line, settingsOf } from "./controls.js";
import { squares } from "./squares.js";

export function overview() {
  const settings = settingsOf("overview", { measure: "lost" });
  const panel = new Panel({ doing: "Working out the grid", squares });
  const note = h("p", { class: "note about" });
  const update = () => {
    const { about, rules, system } = work.draft;
    put(note, about && (rules ? about : `The ${system} system: ${about}`));
    controls.refresh();
    panel.ask({ kind: "grid", measure: settings.measure, a: side(settings.a), b: side(settings.b) });
  };
  const side = (name) => (name ? { name, changes: {} } : undefined);
  const fighters = (key) => () => [["", "Reference fighter"], ...rowOptions("fighters", settings[key])];
  const controls = new Controls(settings, update);
  const { weapons, armor } = work.draft.parts;
  const chosen = line(
    controls.select("measure", "Show", measures),
    weapons && controls.select("a", "Attacker", fighters("a")),
    armor && controls.select("b", "Target", fighters("b")),
  );
  return { element: h("div", {}, chosen, panel.element, note), update };
}
