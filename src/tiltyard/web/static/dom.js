// Building elements. Text only ever becomes text nodes, so nothing that a user wrote can become markup.

const PROPERTIES = new Set(["value", "checked", "disabled", "hidden", "open"]);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.entries(value).forEach((pair) => element.style.setProperty(...pair));
    else if (PROPERTIES.has(name)) element[name] = value;
    else element.setAttribute(name, value);
  }
  return put(element, children);
}

/** Replace an element's children. Lists are flattened, and empty ones left out. */
export function put(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const h = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * A button that is `once` ignores the second half of a double click: its first may put another in its place.
 * Without a tabindex, Safari would give the focus to whatever is behind it.
 */
export function button(label, action, { once, ...attributes } = {}) {
  const onclick = (event) => (once && event.detail > 1) || action(event);
  return h("button", { type: "button", tabindex: 0, onclick, ...attributes }, label);
}

export const elements = (widgets) => widgets.map((each) => each.element);

export const classes = (...names) => names.filter(Boolean).join(" ") || undefined;

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** A field's name as a label: wounds_on is "Wounds on". */
export const words = (name) => capital(name.replaceAll("_", " "));

/** Give a select these [value, label] pairs, without disturbing it if it has them already. */
export function setOptions(select, options) {
  const key = JSON.stringify(options);
  if (select.optionsKey === key) return;
  select.optionsKey = key;
  select.replaceChildren(...options.map(([value, label]) => new Option(label, value)));
}

/** Buttons of which one is pressed, from [value, label] pairs. */
export function tabs(options, chosen, choose, attributes = {}) {
  const buttons = options.map(([value, label]) => button(label, () => choose(value)));
  const element = h("div", { class: "tabs", role: "group", ...attributes }, buttons);
  element.show = (value) =>
    buttons.forEach((each, at) => each.setAttribute("aria-pressed", options[at][0] === value));
  element.show(chosen);
  return element;
}

/** The address of a page of the manual, such as "docs/rules". */
export const manual = (page = "README") => new URL(`manual/${page}.html`, import.meta.url).href;

export const manualLink = (label, page, attributes) =>
  h("a", { href: manual(page), target: "_blank", ...attributes }, label);

/** A button that drops down a list of [label, action] pairs. */
export function menu(label, items, attributes = {}) {
  const summary = h("summary", { tabindex: 0, ...attributes }, label);
  const close = () => {
    element.open = false;
    summary.focus();
  };
  const choices = items.map(([text, action]) =>
    button(text, () => {
      close();
      action();
    }),
  );
  const onkeydown = (event) => event.key === "Escape" && close();
  const element = h("details", { class: "menu", onkeydown }, summary, h("div", {}, choices));
  return element;
}

for (const type of ["pointerdown", "focusin"]) {
  document.addEventListener(type, (event) => {
    for (const open of document.querySelectorAll(".menu[open]")) open.open = open.contains(event.target);
  });
}

/** Show a modal dialog. Its `signal` aborts when it closes. */
export function dialog(attributes, ...children) {
  const closing = new AbortController();
  const onclose = () => {
    element.remove();
    closing.abort();
  };
  const element = h("dialog", { ...attributes, onclose }, children);
  document.body.append(Object.assign(element, { signal: closing.signal }));
  element.showModal();
  return element;
}

/** Ask for a file, and hand it over. */
export function chooseFile(accept, take) {
  const input = h("input", { type: "file", accept, onchange: () => take(input.files[0]) });
  input.click();
}

export function saveFile(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A function that runs once its calls have paused, or at `.flush()`. */
export function debounced(action, milliseconds) {
  let timer = null;
  const later = () => {
    clearTimeout(timer);
    timer = setTimeout(later.flush, milliseconds);
  };
  later.flush = () => {
    if (timer === null) return;
    later.cancel();
    action();
  };
  later.cancel = () => {
    clearTimeout(timer);
    timer = null;
  };
  return later;
}
