// Two fighters: their duel and one attack, best play, a sample fight, and their sheets.

import { Panel } from "../answers/panel.js";
import { button, h, put } from "../dom.js";
import { Controls, FIRST, TACTICS, newSeed, line, settingsOf } from "./controls.js";
import { fielded, newPick, picker } from "./fighters.js";

const TABS = [
  ["fight", "Duel and attack"],
  ["best", "Best play"],
  ["sample", "Sample fight"],
  ["sheets", "Sheets"],
];

export function matchup() {
  const settings = settingsOf("matchup", { a: newPick(0), b: newPick(1), tab: "fight", seed: 1 });
  const controls = new Controls(settings, update);
  const duel = new Panel({ doing: "Solving the duel" });
  const best = new Panel({ doing: "Trying the options" });
  const [attack, sample, sheetA, sheetB] = [new Panel(), new Panel(), new Panel(), new Panel()];
  const titled = (title, ...parts) => h("div", {}, h("h2", {}, title), parts);
  const given = controls.text("given", "Given that", {
    placeholder: "hit=true",
    title: "Force a roll or a stage",
  });
  const another = button("Another fight", () => controls.set({ seed: newSeed() }));
  const halves = [titled("The duel", duel.element), titled("One attack, by A", attack.element, line(given))];
  const pages = {
    fight: h("div", { class: "columns" }),
    best: best.element,
    sample: h("div", {}, line(another, controls.number("seed", "Seed", { min: 0 })), sample.element),
    sheets: h("div", { class: "columns slim" }, sheetA.element, sheetB.element),
  };
  const page = h("div");

  function update() {
    controls.refresh();
    if (page.firstChild !== pages[settings.tab]) put(page, pages[settings.tab]);
    const [a, b] = [settings.a, settings.b].map(fielded);
    const fight = { a, b, first: settings.first };
    const tactics = [settings.tacticsA, settings.tacticsB];
    if (settings.tab === "fight") {
      const ordered = settings.isAttackFirst ? halves.toReversed() : halves;
      if (pages.fight.firstChild !== ordered[0]) put(pages.fight, ordered);
      duel.ask({ kind: "duel", ...fight, tactics });
      attack.ask({ kind: "attack", a, b, given: settings.given });
    } else if (settings.tab === "best") {
      best.ask({ kind: "tactics", ...fight });
    } else if (settings.tab === "sample") {
      sample.ask({ kind: "play", ...fight, tactics, seed: controls.whole("seed") ?? 0 });
    } else {
      sheetA.ask({ kind: "sheet", fighter: a });
      sheetB.ask({ kind: "sheet", fighter: b });
    }
  }

  // A square of a grid may bring tactics that the game spells out for itself.
  const tacticsOf = (key) => () => {
    const own = settings[key] && !TACTICS.some(([value]) => value === settings[key]);
    return own ? [...TACTICS, [settings[key], settings[key]]] : TACTICS;
  };
  const side = (key, name) =>
    line(
      picker(controls, key, `Fighter ${name}`),
      controls.select(`tactics${name}`, "Tactics", tacticsOf(`tactics${name}`)),
    );
  const swap = button("⇅ Swap", () => {
    const { a, b, tacticsA, tacticsB, first } = settings;
    controls.set({
      a: b,
      b: a,
      tacticsA: tacticsB,
      tacticsB: tacticsA,
      first: { a: "b", b: "a" }[first] ?? first,
    });
  });
  const sides = h(
    "div",
    { class: "setup" },
    h("div", {}, side("a", "A"), side("b", "B")),
    line(controls.select("first", "First blow", FIRST), swap),
  );
  return { element: h("div", {}, sides, controls.tabs("tab", "Parts of the matchup", TABS), page), update };
}
