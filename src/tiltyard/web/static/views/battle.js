// Groups against groups, simulated: one battle, the number of foes for it, or a day of them.

import { Panel } from "../answers/panel.js";
import { button, h, put } from "../dom.js";
import { Controls, FIRST, line, more, settingsOf } from "./controls.js";
import { newUnit, side } from "./sides.js";

const TARGETING = [
  ["", "As the game says"],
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
  ["battle", "Who wins this battle?"],
  ["even_fight", "How many foes make an even fight?"],
  ["foes_for_risk", "How many foes give a chosen risk?"],
  ["day", "Can they last a day of fights?"],
];
const SEARCHES = ["even_fight", "foes_for_risk"]; // for the number in side B's last unit
const RISKS = [
  ["any_down", "Someone goes down"],
  ["dead_or_dying", "Someone dies or is left dying"],
  ["any_dead", "Someone is dead at the end"],
  ["all_down", "Everyone goes down"],
  ["lose", "A loses"],
];
const RESTS = [
  ["none", "None"],
  ["short", "Short"],
  ["long", "Long"],
];

/** The fights of a day that follow the one with side B. Each has its foes, and the rest before it. */
function laterFights(controls, showsGear) {
  const list = h("div", { class: "later" });
  let fights = [];
  const change = (later) => controls.set({ later });
  const fight = (settings, place) => {
    const own = controls.within(settings);
    const remove = () => change(controls.settings.later.filter((each) => each !== settings));
    const rest = own.select("rest", "Rest before it", RESTS);
    const removing = button("✕", remove, { once: true, class: "icon", "aria-label": "Remove this fight" });
    const foes = side(own, "foes", { title: () => `Fight ${place + 2}`, showsGear, tools: removing });
    foes.element.append(line(rest));
    return { own, ...foes };
  };
  controls.refreshers.push(() => {
    if (fights.length !== controls.settings.later.length) {
      fights = controls.settings.later.map(fight);
      put(
        list,
        fights.map((each) => each.element),
      );
    }
    for (const { own } of fights) own.refresh();
  });
  const add = () => {
    const { later, b } = controls.settings;
    change([...later, structuredClone(later.at(-1) ?? { foes: b, rest: "none" })]);
  };
  return {
    element: h("div", { class: "later" }, list, line(button("+ Fight", add))),
    foes: () => fights.map((each) => each.units()),
    rests: () => fights.map((each) => each.own.settings.rest),
  };
}

export function battle() {
  const defaults = { a: [newUnit(3)], b: [newUnit(3, 1)], later: [], kind: "battle", seed: 1, chance: "1/3" };
  const settings = settingsOf("battle", defaults);
  const controls = new Controls(settings, update);
  const panel = new Panel({ doing: "Fighting", pictures: 2 });
  const showsGear = () => settings.showsGear;
  const a = side(controls, "a", { title: () => "Side A", showsGear });
  const b = side(controls, "b", {
    title: () => (settings.kind === "day" ? "Fight 1" : "Side B"),
    showsGear,
    isSought: () => SEARCHES.includes(settings.kind),
  });
  const later = laterFights(controls, showsGear);
  const risk = h(
    "div",
    { class: "pair" },
    controls.select("risk", "Risk to A", RISKS),
    controls.text("chance", "Chance"),
  );

  function foes() {
    if (settings.kind === "day") return { foes: [b.units(), ...later.foes()], rests: later.rests() };
    if (settings.kind === "foes_for_risk")
      return { b: b.units(), risk: settings.risk, chance: settings.chance };
    return { b: b.units() };
  }

  function update() {
    controls.refresh();
    const { kind, first, order, targetingA, targetingB } = settings;
    const [seed, most] = ["seed", "most"].map((name) => controls.whole(name));
    later.element.hidden = kind !== "day";
    risk.hidden = kind !== "foes_for_risk";
    panel.ask({
      kind,
      a: a.units(),
      ...foes(),
      first,
      order,
      targeting: [targetingA || null, targetingB || null],
      tactics: settings.tactics || undefined,
      ...(settings.runs === "exact" ? { exact: true } : { runs: controls.whole("runs") }),
      seed: seed ?? 0,
      max_attackers: most,
    });
  }

  const rules = line(
    controls.select("first", "First blow", FIRST),
    controls.select("order", "Who acts", ORDER),
    controls.number("most", "Most on one target", { placeholder: "any" }),
    controls.select("runs", "Battles", [
      ["", "As many as it takes"],
      ...RUNS,
      ["exact", "None: solve it exactly"],
    ]),
    controls.select("tactics", "Tactics", [
      ["", "Best play, if the rules are written"],
      ["plain", "No plan"],
    ]),
    controls.seed(),
    ["A", "B"].map((name) => controls.select(`targeting${name}`, `Side ${name} attacks`, TARGETING)),
    controls.check("showsGear", "Change the fighters' gear"),
  );
  return {
    element: h(
      "div",
      {},
      line(controls.select("kind", "Question", KINDS), risk),
      h("div", { class: "sides" }, a.element, b.element, later.element),
      panel.element,
      more(rules),
    ),
    update,
  };
}
