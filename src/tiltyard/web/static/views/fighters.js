// Choosing a fighter, and the gear that it takes in place of its own. A pick is { name, changes }.

import { h, setOptions, words } from "../dom.js";
import { rowOptions, slots } from "../work/choices.js";
import { rowNames, work } from "../work/work.js";

export const newPick = (place) => ({
  name: rowNames("fighters").at(place) ?? rowNames("fighters")[0],
  changes: {},
});

/** A pick as a question has it. One made while the game had no fighters takes the first that it gets. */
export const fielded = ({ name, changes }) => ({ name: name ?? rowNames("fighters")[0] ?? "", changes });

function ownGear(name, slot) {
  const { columns, rows } = work.draft.parts.fighters;
  const own = rows.find((row) => row.name === name)?.cells[
    columns.findIndex((column) => column.name === slot.name)
  ];
  return slot.kind === "row" ? `${own || "None"} (its own)` : "Its own";
}

/** The controls for the pick that `controls.settings[key]` holds. */
export function picker(controls, key, title, showsGear = () => true) {
  const pick = () => fielded(controls.settings[key]);
  const choose = (chosen) => controls.set({ [key]: chosen });
  const name = h("select", {
    "aria-label": title,
    onchange: () => choose({ name: name.value, changes: {} }),
  });
  const gear = slots().map((slot) => {
    const onchange = () => {
      const changes = { ...pick().changes, [slot.name]: select.value };
      if (!select.value) delete changes[slot.name];
      choose({ name: pick().name, changes });
    };
    const select = h("select", { "aria-label": `${title}: ${slot.name}`, onchange });
    const element = controls.labeled(words(slot.name), select);
    controls.refreshers.push(() => {
      element.hidden = !pick().changes[slot.name] && !(showsGear() && rowNames(slot.table).length);
      setOptions(select, [
        ["", ownGear(pick().name, slot)],
        ...rowOptions(slot.table, pick().changes[slot.name]),
      ]);
      select.value = pick().changes[slot.name] ?? "";
    });
    return element;
  });
  controls.refreshers.push(() => {
    setOptions(name, rowOptions("fighters", pick().name));
    name.value = pick().name;
  });
  return h("div", { class: "picker" }, controls.labeled(title, name), gear);
}
