// The odds of dice, side by side.

import { Panel } from "../answers/panel.js";
import { button, h } from "../dom.js";
import { Controls, line, settingsOf } from "./controls.js";

const SHOW = [
  ["exactly", "Exactly"],
  ["at-least", "At least"],
  ["at-most", "At most"],
];
const EXAMPLES = {
  "2d6+1": "add them up",
  "4d6kh3": "keep the highest three",
  "2d20kl1": "keep the lowest",
  "3d6!": "sixes explode",
  "9d10cs>=6": "count the successes",
  "1d20+5>=15": "the chance to pass",
  "max(0, 2d6-3)": "damage less armor",
};

export function dice() {
  const settings = settingsOf("dice", { text: "3d6\n4d6kh3", show: "exactly" });
  const controls = new Controls(settings, update);
  const panel = new Panel();

  function update() {
    controls.refresh();
    const expressions = settings.text.split("\n").filter((text) => text.trim());
    if (expressions.length)
      panel.askOnce({ kind: "odds", expressions, show: settings.show, exact: settings.exact });
    else panel.hold("Type some dice, such as 2d6+1.");
  }

  const examples = Object.entries(EXAMPLES).map(([text, about]) => {
    const add = () => controls.set({ text: `${settings.text.trim()}\n${text}`.trim() });
    return h("li", {}, button(text, add, { title: "Add these dice" }), h("span", { class: "note" }, about));
  });
  const inputs = h(
    "div",
    { class: "inputs" },
    controls.text("text", "Dice, one on each line", { rows: 5, type: null }, "textarea"),
    line(controls.tabs("show", "Which chance", SHOW, "segments"), controls.check("exact", "As fractions")),
    h(
      "details",
      { class: "figures", open: matchMedia("(min-width: 900px)").matches },
      h("summary", {}, "Examples"),
      h("ul", { class: "examples" }, examples),
    ),
  );
  return { element: h("div", { class: "split" }, inputs, panel.element), update, isAlone: true };
}
