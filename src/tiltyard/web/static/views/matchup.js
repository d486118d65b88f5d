// Two fighters: their duel, one attack, and best play.

import { Panel } from "../answers/panel.js";
import { button, h, put } from "../dom.js";
import { Controls, FIRST, TACTICS, accuracyOf, newSeed, line, more, settingsOf } from "./controls.js";
import { fielded, newPick, picker } from "./fighters.js";

export function matchup() {
  const settings = settingsOf("matchup", { a: newPick(0), b: newPick(1), tab: "fight", seed: 1 });
  // In kept work and links, the sample fight and the sheets may be tabs of their own.
  if (["sample", "sheets"].includes(settings.tab))
    Object.assign(settings, { [settings.tab]: true, tab: "fight" });
  const controls = new Controls(settings, update);
  const duel = new Panel({ doing: "Solving the duel", pictures: 2 });
  const attack = new Panel({ pictures: 2 });
  const best = new Panel({ doing: "Trying the options", pictures: 1 });
  const [sample, sheetA, sheetB] = [new Panel(), new Panel(), new Panel()];
  const given = controls.text("given", "Suppose that", {
    placeholder: "hit=true",
    title: "Force a roll or a stage",
  });
  const another = button("Another fight", () => controls.set({ seed: newSeed() }));
  const folded = (name, title, ...parts) => {
    const ontoggle = ({ target }) => controls.set({ [name]: target.open });
    return h(
      "details",
      { class: "figures", open: Boolean(settings[name]), ontoggle },
      h("summary", {}, title),
      parts,
    );
  };
  // A square of a grid may bring tactics that the game spells out for itself.
  const tacticsOf = (side) => {
    const key = `tactics${side}`;
    const isOwn = () => settings[key] && !TACTICS.some(([value]) => value === settings[key]);
    return controls.select(key, `Tactics of ${side}`, () =>
      isOwn() ? [...TACTICS, [settings[key], settings[key]]] : TACTICS,
    );
  };
  const [first, tacticsA, tacticsB] = [
    controls.select("first", "First blow", FIRST),
    tacticsOf("A"),
    tacticsOf("B"),
  ];
  const extras = h(
    "div",
    {},
    folded("sample", "A sample fight", line(another, controls.seed()), sample.element),
    folded("sheets", "Both fighters' sheets", h("div", { class: "columns" }, sheetA.element, sheetB.element)),
  );
  const pages = { fight: duel.element, attack: attack.element, best: best.element };
  const page = h("div");

  function update() {
    controls.refresh();
    const { tab } = settings;
    if (page.firstChild !== pages[tab]) put(page, pages[tab]);
    given.hidden = tab !== "attack";
    first.hidden = tab === "attack";
    extras.hidden = tacticsA.hidden = tacticsB.hidden = tab !== "fight";
    const [a, b] = [settings.a, settings.b].map(fielded);
    const fight = { a, b, first: settings.first };
    const tactics = [settings.tacticsA, settings.tacticsB];
    if (tab === "attack")
      return attack.ask({ kind: "attack", a, b, given: settings.given, ...accuracyOf(settings) });
    if (tab === "best") return best.ask({ kind: "tactics", ...fight, ...accuracyOf(settings) });
    duel.ask({ kind: "duel", ...fight, tactics, ...accuracyOf(settings) });
    if (settings.sample) sample.ask({ kind: "play", ...fight, tactics, seed: controls.whole("seed") ?? 0 });
    if (!settings.sheets) return;
    sheetA.ask({ kind: "sheet", fighter: a });
    sheetB.ask({ kind: "sheet", fighter: b });
  }

  const swap = () => {
    const { a, b, tacticsA, tacticsB, first } = settings;
    controls.set({
      a: b,
      b: a,
      tacticsA: tacticsB,
      tacticsB: tacticsA,
      first: { a: "b", b: "a" }[first] ?? first,
    });
  };
  const sides = h(
    "div",
    { class: "setup" },
    h("div", {}, line(picker(controls, "a", "Fighter A")), line(picker(controls, "b", "Fighter B"))),
    button("⇅", swap, { class: "icon", "aria-label": "Swap", title: "Swap A and B" }),
  );
  return {
    element: h(
      "div",
      {},
      sides,
      page,
      more(line(first, tacticsA, tacticsB, given, controls.accuracy())),
      extras,
    ),
    update,
  };
}
