// A few lines of rules beside their answer. The answers for every choice of its two numbers come at once,
// so that they move without a wait, even while a site's solver is still downloading.

import { Panel } from "../answers/panel.js";
import { button, h, put } from "../dom.js";
import { highlighted } from "../editor/highlight.js";

function stepper({ name, about, values }, chosen, onChange) {
  const set = (value) => {
    if (!values.includes(value)) return;
    chosen[name] = box.value = value;
    onChange();
  };
  const box = h("input", {
    type: "number",
    min: values[0],
    max: values.at(-1),
    value: chosen[name],
    "aria-label": about,
    oninput: () => set(box.valueAsNumber),
    onblur: () => (box.value = chosen[name]),
  });
  const step = (label, by, verb) =>
    button(label, () => set(chosen[name] + by), { "aria-label": `${verb}: ${about}`, tabindex: -1 });
  return h("span", { class: "dial" }, step("−", -1, "Lower"), box, step("+", 1, "Raise"));
}

function draw({ figures: { lines, numbers, answers } }) {
  const chosen = Object.fromEntries(numbers.map(({ name, start }) => [name, start]));
  const answer = h("div", { class: "result", role: "status" });
  const show = () => {
    const [row, column] = numbers.map(({ name, values }) => values.indexOf(chosen[name]));
    const { figure, sentence, win } = answers[row][column];
    const meter = h("div", { class: "meter" }, h("div", { style: { width: `${100 * win}%` } }));
    put(answer, h("p", { class: "figure" }, h("b", {}, figure)), h("p", {}, sentence), meter);
  };
  const piece = (each) => {
    const number = numbers.find(({ name }) => name === each.textContent);
    return number ? stepper(number, chosen, show) : each;
  };
  const rules = lines.map((line) => h("div", {}, highlighted(line.replaceAll("    ", "\t")).map(piece)));
  show();
  return h(
    "div",
    { class: "demo" },
    h(
      "div",
      {},
      h("p", { class: "note" }, "The rules. Try changing a number."),
      h("div", { class: "written" }, rules),
    ),
    answer,
  );
}

export function demo() {
  const panel = new Panel({ draw, doing: "Working out the example" });
  panel.askOnce({ kind: "demo" });
  return panel.element;
}
