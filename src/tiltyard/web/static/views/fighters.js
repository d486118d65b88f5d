// Choosing a fighter, and the gear that it takes in place of its own. A pick is { name, changes }.

import { h, setOptions, words } from "../dom.js";
import { on, rowNames, tell, work } from "../work/work.js";

/** The fighters' fields that take a row of another table. */
export const slots = () => work.draft.parts.fighters.columns.filter((column) => column.table);

/** The picks in any view's settings. */
function* picksIn(value) {
  if (value?.changes) yield value;
  else if (value instanceof Object) for (const part of Object.values(value)) yield* picksIn(part);
}

on("rename", ({ part, old, name }) => {
  for (const pick of picksIn(work.settings)) {
    if (part === "fighters" && pick.name === old) pick.name = name;
    for (const slot of slots()) {
      if (slot.table === part && pick.changes[slot.name] === old) pick.changes[slot.name] = name;
    }
  }
  tell("change");
  tell("settings");
});

export const newPick = (place) => ({
  name: rowNames("fighters").at(place) ?? rowNames("fighters")[0],
  changes: {},
});

/** A pick as the game can field it now. The pick itself stays, since Undo may bring its rows back. */
export function fielded({ name, changes }) {
  const isGone = ([field, value]) =>
    slots().some((slot) => slot.name === field && !rowNames(slot.table).includes(value));
  const names = rowNames("fighters");
  return {
    name: names.includes(name) ? name : (names[0] ?? ""),
    changes: Object.fromEntries(Object.entries(changes).filter((change) => !isGone(change))),
  };
}

function ownGear(name, slot) {
  const { columns, rows } = work.draft.parts.fighters;
  const own = rows.find((row) => row.name === name)?.cells[
    columns.findIndex((column) => column.name === slot.name)
  ];
  return slot.kind === "row" ? `${own || "None"} (as listed)` : "As listed";
}

/** The controls for the pick that `controls.settings[key]` holds. */
export function picker(controls, key, title, also = {}) {
  const pick = () => fielded(controls.settings[key]);
  const choose = (chosen) => controls.set({ [key]: chosen, ...also });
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
    controls.refreshers.push(() => {
      setOptions(select, [
        ["", ownGear(pick().name, slot)],
        ...rowNames(slot.table).map((row) => [row, row]),
      ]);
      select.value = pick().changes[slot.name] ?? "";
    });
    return controls.labeled(words(slot.name), select);
  });
  controls.refreshers.push(() => {
    setOptions(
      name,
      rowNames("fighters").map((row) => [row, row]),
    );
    name.value = pick().name;
  });
  return h("div", { class: "picker" }, controls.labeled(title, name), gear);
}
