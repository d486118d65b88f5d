// Choosing a side of several fighters. A side is a list of units, each { pick, count }.

import { button, h, put } from "../dom.js";
import { line } from "./controls.js";
import { fielded, newPick, picker } from "./fighters.js";

export const newUnit = (count, place = 0) => ({ pick: newPick(place), count });

/** Units as a question has them. */
export const fieldedSide = (units) =>
  units.map(({ pick, count }) => ({ ...fielded(pick), count: Math.round(Number(count || 1)) }));

/** The controls of one side, whose units come and go. With `isSought`, its last number is left to be found. */
export function side(controls, key, { title, showsGear, isSought = () => false, tools }) {
  const list = h("div");
  let units = [];
  const change = (changed) => controls.set({ [key]: changed });
  const unitLine = (unit, own) => {
    const remove = () => change(controls.settings[key].filter((each) => each !== unit));
    const removing = button("✕", remove, {
      once: true,
      class: "icon",
      "aria-label": "Remove this unit",
      disabled: units.length < 2,
    });
    const number = own.number("count", "Number");
    const sought = own.labeled(
      "To be found",
      h("input", { disabled: true, type: "number", placeholder: "?" }),
    );
    own.refreshers.push(() => {
      number.hidden = isSought() && own === units.at(-1);
      sought.hidden = !number.hidden;
    });
    return line(number, sought, picker(own, "pick", "Fighter", showsGear), removing);
  };
  controls.refreshers.push(() => {
    if (units.length !== controls.settings[key].length) {
      units = controls.settings[key].map((unit) => controls.within(unit));
      put(
        list,
        units.map((own) => unitLine(own.settings, own)),
      );
    }
    for (const own of units) own.refresh();
  });
  const adding = button("+ Fighters", () => change([...controls.settings[key], newUnit(1)]));
  const heading = h("h2");
  const element = h("section", { class: "side" }, h("div", { class: "tools" }, heading, adding, tools), list);
  controls.refreshers.push(() => put(heading, (element.ariaLabel = title())));
  return {
    element,
    units: () => fieldedSide(controls.settings[key]),
  };
}
