// The long questions that are asked with a button: an encounter budget, the best builds, and what matters most.

import { Panel } from "../answers/panel.js";
import { button, h } from "../dom.js";
import { deletedIn } from "../work/choices.js";
import { inTurn, measures, rowNames, work } from "../work/work.js";
import { Controls, line, settingsOf } from "./controls.js";
import { fielded, newPick, picker } from "./fighters.js";
import { newUnit, side } from "./sides.js";

/** `build(controls)` gives the view's `inputs`, and the function that gives its `question`. */
function search(name, defaults, { label, about, doing }, build) {
  const controls = new Controls(settingsOf(name, defaults), update);
  const panel = new Panel({ doing, onChange: update, isFolded: true });
  const { inputs, question } = build(controls);
  const start = () => {
    panel.start();
    update();
  };
  const starting = button(label, () => inTurn(start), { class: "primary" });

  function update() {
    controls.refresh();
    panel.offer({ kind: name, ...question() });
    starting.disabled = Boolean(panel.job || work.draft.faults.length || deletedIn(question()));
  }

  const offering = h("div", { class: "offering" }, starting, h("p", { class: "note" }, about));
  return { element: h("div", {}, inputs, offering, panel.element), update };
}

export function encounters() {
  const words = {
    label: "Work out the budget",
    about:
      "Gives each other fighter threat points against this party, and the budgets for an easy, a hard and a deadly fight.",
    doing: "Trying encounters",
  };
  return search("encounters", { party: [newUnit(4)] }, words, (controls) => {
    const party = side(controls, "party", { title: () => "The party" });
    return {
      inputs: h("div", { class: "sides" }, party.element),
      question: () => ({ party: party.units() }),
    };
  });
}

export function builds() {
  const words = {
    label: "Search",
    about: "Finds what an optimizing player would bring, and what counters it.",
    doing: "Trying builds",
  };
  return search("builds", {}, words, (controls) => {
    const wanted = () => [
      ...rowNames("fighters").map((name) => [name, `Gear for ${name}`]),
      ["", "A squad of fighters"],
    ];
    const question = () => ({
      points: controls.whole("points"),
      ...(controls.settings.fighter
        ? { fighter: { name: controls.settings.fighter } }
        : { among: rowNames("fighters") }),
    });
    const points = controls.number("points", "Points to spend", { placeholder: "any" });
    return { inputs: line(controls.select("fighter", "Build", wanted), points), question };
  });
}

export function matters() {
  const words = {
    label: "Rank the numbers",
    about: "Moves each number of this duel by one step, and ranks them by how much the answer moves.",
    doing: "Trying each number",
  };
  return search("matters", { a: newPick(0), b: newPick(1), measure: "score" }, words, (controls) => {
    const { settings } = controls;
    const inputs = [
      line(picker(controls, "a", "Fighter A")),
      line(picker(controls, "b", "Fighter B")),
      line(controls.select("measure", "Measure", measures)),
    ];
    return {
      inputs,
      question: () => ({ a: fielded(settings.a), b: fielded(settings.b), measure: settings.measure }),
    };
  });
}
