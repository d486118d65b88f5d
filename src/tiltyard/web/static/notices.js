// Telling the designer things: a notice stays until it is dealt with, and a toast passes.

import { button, capital, dialog, h, put } from "./dom.js";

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
    button(
      label,
      () => {
        dismiss(key);
        action();
      },
      { once: true },
    ),
  );
  shown.set(key, h("div", { class: "notice", "data-key": key }, h("p", {}, text), buttons));
  document.getElementById("notices").append(shown.get(key));
}

export const complain = (error) => notice("error", capital(error.message));

/** Ask before something is lost. Gives whether the answer was `yes`, which is left out if there is no such way. */
export function confirmed(text, yes, no = "Cancel") {
  const answer = (label, value, kind) =>
    button(label, () => element.close(value), { class: kind, once: true });
  const answers = h("footer", {}, answer(no, ""), yes && answer(yes, "yes", "primary"));
  const element = dialog(
    { role: "alertdialog", class: "question", "aria-label": text },
    h("p", {}, text),
    answers,
  );
  return new Promise((resolve) =>
    element.addEventListener("close", () => resolve(element.returnValue === "yes")),
  );
}

export function toast(text) {
  const element = put(document.getElementById("toast"), text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => put(element), TOAST_MILLISECONDS);
}
