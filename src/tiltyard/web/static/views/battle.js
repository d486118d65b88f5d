// Groups against groups, simulated.

import { Panel } from "../answers/panel.js";
import { button, h, put } from "../dom.js";
import { Controls, FIRST, line, settingsOf } from "./controls.js";
import { fielded, newPick, picker } from "./fighters.js";

const TARGETING = [
  ["weakest", "The weakest"],
  ["spread", "Spread out"],
  ["random", "At random"],
];
const ORDER = [
  ["side", "A whole side"],
  ["alternating", "One of each in turn"],
];
const RUNS = [10_000, 100_000, 1_000_000].map((runs) => [String(runs), runs.toLocaleString("en")]);
const KINDS = [
  ["battle", "Who wins"],
  ["even_fight", "How many make an even fight"],
];

const newUnit = (count) => ({ pick: newPick(0), count });

/** The controls of one side, whose units come and go. */
function side(controls, key, name) {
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
      number.hidden = key === "b" && controls.settings.kind === "even_fight" && own === units.at(-1);
      sought.hidden = !number.hidden;
    });
    return line(number, sought, picker(own, "pick", "Fighter"), removing);
  };
  controls.refreshers.push(() => {
    if (units.length !== controls.settings[key].length) {
      units = controls.settings[key].map((unit) => new Controls(unit, controls.update));
      put(
        list,
        units.map((own) => unitLine(own.settings, own)),
      );
    }
    for (const own of units) own.refresh();
  });
  const adding = button("+ Unit", () => change([...controls.settings[key], newUnit(1)]));
  const tools = h(
    "div",
    { class: "tools" },
    h("h2", {}, `Side ${name}`),
    controls.select(`targeting${name}`, "Attacks", TARGETING),
    adding,
  );
  const element = h("section", { class: "side", "aria-label": `Side ${name}` }, tools, list);
  return {
    element,
    units: () => units.map((own) => ({ ...fielded(own.settings.pick), count: own.whole("count") ?? 1 })),
  };
}

export function battle() {
  const settings = settingsOf("battle", { a: [newUnit(5)], b: [newUnit(6)], kind: "battle", seed: 1 });
  const controls = new Controls(settings, update);
  const panel = new Panel({ doing: "Fighting" });
  const [a, b] = [side(controls, "a", "A"), side(controls, "b", "B")];

  function update() {
    controls.refresh();
    const { kind, first, order, targetingA, targetingB } = settings;
    const [runs, seed, most] = ["runs", "seed", "most"].map((name) => controls.whole(name));
    panel.ask({
      kind,
      a: a.units(),
      b: b.units(),
      first,
      order,
      targeting: [targetingA, targetingB],
      runs,
      seed: seed ?? 0,
      max_attackers: most,
    });
  }

  const rules = line(
    controls.select("first", "First blow", FIRST),
    controls.select("order", "Who acts", ORDER),
    controls.number("most", "Most on one target", { placeholder: "any" }),
    controls.select("runs", "Battles", RUNS),
    controls.number("seed", "Seed", { min: 0 }),
  );
  return {
    element: h(
      "div",
      {},
      a.element,
      b.element,
      rules,
      controls.tabs("kind", "Questions", KINDS),
      panel.element,
    ),
    update,
  };
}
