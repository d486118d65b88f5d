// A view's controls. Each shows and sets one of the view's settings, which are kept with the work.

import { debounced, h, setOptions, tabs } from "../dom.js";
import { tell, work } from "../work/work.js";

const TYPING_MILLISECONDS = 150;

export const FIRST = [
  ["toss", "Toss for it"],
  ["each", "Toss each round"],
  ["a", "A"],
  ["b", "B"],
];
export const TACTICS = [
  ["best", "Best play"],
  ["plain", "No plan"],
];

export const mayChoose = () => !work.draft.rules || /\bchoose\b/.test(work.draft.rules.text);

const ACCURACIES = [
  ["", "Exact if quick, or within half a point"],
  ["fine", "Exact if quick, or within a tenth of a point"],
  ["exact", "Exact, even if that takes a minute"],
];

/** What a question takes for the accuracy that `Controls.accuracy` has set. */
export const accuracyOf = ({ accuracy }) =>
  ({ fine: { precision: 0.001 }, exact: { exact: true } })[accuracy];

export const line = (...controls) => h("div", { class: "controls" }, controls);
/** Settings that few will change, folded away under the answer. */
export const more = (...lines) =>
  h("details", { class: "figures settings" }, h("summary", {}, "More settings"), lines);
export const newSeed = () => Math.floor(Math.random() * 1e6);

/** A view's settings, as they were kept, with defaults for the rest. */
export function settingsOf(view, defaults = {}) {
  work.settings[view] = Object.assign(work.settings[view] ?? {}, { ...defaults, ...work.settings[view] });
  return work.settings[view];
}

export class Controls {
  constructor(settings, update) {
    this.settings = settings;
    this.update = update;
    this.refreshers = [];
  }

  set(changes) {
    Object.assign(this.settings, changes);
    this.update();
    tell("settings");
  }

  /** The controls for some settings inside these, such as one unit of a side. */
  within(settings) {
    return new Controls(settings, this.update);
  }

  /** Show the settings, and move any that the game no longer offers to one that it does. */
  refresh() {
    for (const refresher of this.refreshers) refresher();
  }

  labeled(label, control) {
    return h("label", { class: "control" }, h("span", {}, label), control);
  }

  /** `options` is a list of [value, label] pairs, or a function that gives one. `also` gives further changes. */
  select(name, label, options, also = () => ({})) {
    const select = h("select", { onchange: () => this.set({ [name]: select.value, ...also(select.value) }) });
    this.refreshers.push(() => {
      const listed = typeof options === "function" ? options() : options;
      setOptions(select, listed);
      if (!listed.some(([value]) => value === this.settings[name])) this.settings[name] = listed[0]?.[0];
      select.value = this.settings[name];
    });
    return this.labeled(label, select);
  }

  text(name, label, attributes = {}, tag = "input") {
    const typed = debounced(() => this.set({ [name]: input.value }), TYPING_MILLISECONDS);
    const input = h(tag, {
      type: "text",
      autocomplete: "off",
      spellcheck: "false",
      oninput: typed,
      onchange: typed.flush,
      ...attributes,
    });
    this.refreshers.push(() => document.activeElement === input || (input.value = this.settings[name] ?? ""));
    return this.labeled(label, input);
  }

  number(name, label, attributes = {}) {
    return this.text(name, label, { type: "number", min: 1, ...attributes });
  }

  accuracy() {
    return this.select("accuracy", "Accuracy", ACCURACIES);
  }

  /** Random numbers come from a seed, so that the same question gets the same answer. */
  seed(attributes = {}) {
    const title = "The same number gives the same rolls. Change it for other ones.";
    return this.number("seed", "Dice seed", { min: 0, title, ...attributes });
  }

  /** A number's setting, or undefined if it is blank. */
  whole(name) {
    const text = String(this.settings[name] ?? "");
    return text ? Math.round(Number(text)) : undefined;
  }

  check(name, label) {
    const box = h("input", { type: "checkbox", onchange: () => this.set({ [name]: box.checked }) });
    this.refreshers.push(() => (box.checked = Boolean(this.settings[name])));
    return h("label", { class: "check" }, box, label);
  }

  tabs(name, label, options, kind = "tabs") {
    const element = tabs(options, null, (value) => this.set({ [name]: value }), {
      class: kind,
      "aria-label": label,
    });
    this.refreshers.push(() => element.show(this.settings[name]));
    return element;
  }
}
