// An editor for written rules: a plain text box, with a colored copy of its text behind it.

import { classes, h, put } from "../dom.js";
import { highlighted } from "./highlight.js";

const INDENT = "    ";

export class CodeBox {
  constructor(attributes) {
    this.remarks = []; // each { line, column, message, kind }
    this.lit = null; // the line that a step of the sample fight came from
    this.isTabFree = false;
    this.lines = h("div", { class: "lines", "aria-hidden": true });
    this.area = h("textarea", {
      wrap: "off",
      spellcheck: "false",
      autocapitalize: "off",
      autocorrect: "off",
      autocomplete: "off",
      ...attributes,
    });
    this.area.addEventListener("keydown", (event) => this.onKey(event));
    this.area.addEventListener("input", () => this.draw());
    this.element = h("div", { class: "code" }, h("div", {}, this.lines, this.area));
  }

  get text() {
    return this.area.value;
  }

  set text(text) {
    const { area } = this;
    const caret = area.selectionStart;
    area.value = text;
    area.setSelectionRange(caret, caret);
  }

  /** Only the lines that have changed are drawn again. */
  draw() {
    const texts = this.text.split("\n");
    while (this.lines.children.length > texts.length) this.lines.lastChild.remove();
    texts.forEach((text, at) => {
      const remark = this.remarks.find(({ line }) => line === at + 1);
      const row = this.lines.children[at] ?? this.lines.appendChild(h("div"));
      const key = JSON.stringify([text, remark]);
      row.className = classes(remark?.kind, this.lit === at + 1 && "lit") ?? "";
      if (row.key !== key) put(Object.assign(row, { key }), highlighted(text, remark?.column));
    });
  }

  light(line) {
    this.lit = line;
    this.draw();
    const row = this.lines.children[line - 1];
    if (!row) return;
    const { element } = this;
    const top = row.offsetTop - element.scrollTop;
    if (top < 0 || top > element.clientHeight - row.offsetHeight)
      element.scrollTop = row.offsetTop - element.clientHeight / 2;
  }

  goTo(line, column = 1) {
    const above = this.text.split("\n").slice(0, line - 1);
    const at = above.reduce((sum, text) => sum + text.length + 1, column - 1);
    this.area.focus({ preventScroll: true });
    this.area.setSelectionRange(at, at);
    this.light(line);
  }

  /** Tab indents, unless it follows Escape: the keyboard must have a way out. */
  onKey(event) {
    const wasTabFree = this.isTabFree;
    this.isTabFree = event.key === "Escape" || (wasTabFree && event.key === "Shift");
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (event.key === "Enter") this.newLine();
    else if (event.key === "Tab" && !wasTabFree) this.indent(event.shiftKey);
    else return;
    event.preventDefault();
  }

  get step() {
    return /^\t/m.test(this.text) ? "\t" : INDENT;
  }

  lineStart(at) {
    return this.text.slice(0, at).lastIndexOf("\n") + 1;
  }

  newLine() {
    const { selectionStart, selectionEnd } = this.area;
    const before = this.text.slice(this.lineStart(selectionStart), selectionStart);
    const deeper = /^[^#]*:\s*(#.*)?$/.test(before) ? this.step : "";
    this.replace(selectionStart, selectionEnd, `\n${before.match(/^[ \t]*/)[0]}${deeper}`);
  }

  indent(isBack) {
    const { selectionStart, selectionEnd } = this.area;
    if (!isBack && selectionStart === selectionEnd)
      return this.replace(selectionStart, selectionEnd, this.step);
    const start = this.lineStart(selectionStart);
    const end = Math.max(selectionEnd, start + this.text.slice(start).search(/[^ \t]|$/));
    const lines = this.text.slice(start, end);
    const moved = isBack ? lines.replace(/^(\t| {1,4})/gm, "") : lines.replace(/^(?=.)/gm, this.step);
    this.replace(start, end, moved);
    if (selectionStart !== selectionEnd) this.area.setSelectionRange(start, start + moved.length);
  }

  replace(start, end, text) {
    this.area.setSelectionRange(start, end);
    // Unlike setRangeText, this leaves the browser's own Undo working.
    if (text || start < end) document.execCommand(text ? "insertText" : "delete", false, text);
    const row = this.lines.children[this.text.slice(0, start + text.length).split("\n").length - 1];
    row.scrollIntoView({ block: "nearest", inline: "start" });
  }
}
