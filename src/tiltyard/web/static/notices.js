// Telling the designer things: a notice stays until it is dealt with, and a toast passes.

import { button, capital, h, put } from "./dom.js";

const TOAST_MILLISECONDS = 4000;
const shown = new Map();
let toastTimer;

export function dismiss(key) {
  shown.get(key)?.remove();
  shown.delete(key);
}

/** Show a notice in place of any with the same key. Its [label, action] pairs each dismiss it. */
export function notice(key, text, actions = [["Dismiss", () => {}]]) {
  dismiss(key);
  const buttons = actions.map(([label, action]) =>
    button(label, () => {
      dismiss(key);
      action();
    }),
  );
  shown.set(key, h("div", { class: "notice" }, h("p", {}, text), buttons));
  document.getElementById("notices").append(shown.get(key));
}

export const complain = (error) => notice("error", capital(error.message));

export function toast(text) {
  const element = put(document.getElementById("toast"), text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => put(element), TOAST_MILLISECONDS);
}
