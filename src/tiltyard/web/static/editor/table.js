// A table of the game that edits like a spreadsheet.

import { downloads } from "../answers/downloads.js";
import { button, capital, classes, h, words } from "../dom.js";
import { toast } from "../notices.js";
import { adding, edit, work } from "../work/work.js";
import { NAME, canStep, faultAt, isNumeric, labelOf, makeCell, stepButton } from "./cells.js";
import { openForm } from "./form.js";
import { importText } from "./importer.js";
import { handleKey } from "./keys.js";
import { isNested } from "./nested.js";
import { paste } from "./paste.js";
import { Selection, within } from "./selection.js";

export class TableEditor {
  constructor(part) {
    this.part = part;
    this.columns = [NAME, ...work.draft.parts[part].columns];
    this.cells = []; // by row, then column
    this.keys = []; // of the rows, as last shown
    this.active = 0;
    this.selection = new Selection(this);
    const arrow = (label, by) => stepButton(label, by, () => document.activeElement);
    this.stepper = h("span", { class: "stepper" }, arrow("▲", 1), arrow("▼", -1));
    const opening = { tabindex: -1, "aria-label": "Edit as a form" };
    this.opener = h(
      "span",
      { class: "stepper opener" },
      button("…", () => this.openForm(document.activeElement), opening),
    );
    this.body = h("tbody", {
      onkeydown: (event) => handleKey(this, event),
      onfocusin: (event) => this.enter(event.target),
      onfocusout: () => this.leave(),
      oninput: () => this.selection.collapse(),
      onmousedown: (event) => this.press(event),
      // A box at the far corner would otherwise take the click.
      onclick: (event) => event.shiftKey && this.selection.isBlock && event.preventDefault(),
      onmouseover: (event) => this.drag(event),
    });
    this.headings = this.columns.map((column) =>
      h("th", { scope: "col", class: column.kind, title: column.about }, labelOf(column)),
    );
    const head = h("thead", {}, h("tr", {}, this.headings));
    const scroll = h("div", { class: "scroll" }, h("table", { "aria-label": words(part) }, head, this.body));
    this.element = h("section", { class: "table-editor", "data-part": part }, this.makeTools(), scroll);
    this.element.paste = (event) => paste(this, event);
    this.element.cut = (event) => this.selection.cut(event);
    this.element.copy = (event) => this.selection.copy(event);
  }

  get rows() {
    return work.rows[this.part];
  }

  makeTools() {
    const { part } = this;
    this.duplicating = button("Duplicate", () => this.add(this.active));
    this.deleting = button("Delete", () => this.remove(), {
      once: true,
      onmousedown: (event) => event.preventDefault(), // taking the focus would end the selection
    });
    this.tools = h(
      "div",
      { class: "tools" },
      h("h2", {}, words(part)),
      button("Add", () => this.add()),
      this.duplicating,
      this.deleting,
      button("Import", () => importText(part, ""), { title: "Paste a table, or read a spreadsheet file" }),
      downloads(() => this.report(), ["csv", "xlsx", "md"], words(part)),
    );
    return this.tools;
  }

  makeRow(row) {
    const cells = this.columns.map((column) => makeCell({ part: this.part, row, column }));
    for (const cell of cells) cell.tabIndex = row === this.active ? 0 : -1;
    this.cells.push(cells);
    const boxes = cells.map((cell, x) =>
      h(x ? "td" : "th", { class: cell.place.column.kind, scope: x ? null : "row" }, cell),
    );
    this.body.append(h("tr", {}, boxes));
  }

  update() {
    const { rows } = this;
    if (rows.length !== this.cells.length) this.selection.collapse();
    while (this.cells.length < rows.length) this.makeRow(this.cells.length);
    const focused = this.body.contains(document.activeElement) && document.activeElement;
    const follow = focused.place && this.leaveMovedRow(focused);
    while (this.cells.length > rows.length) this.cells.pop()[0].closest("tr").remove();
    this.keys = rows.map(({ key }) => key);
    rows.forEach(({ name, cells }, y) =>
      [name, ...cells].forEach((text, x) => this.show(this.cells[y][x], name, text)),
    );
    if (follow) follow();
    this.headings.forEach((heading, x) => {
      const longest = rows.reduce((most, row) => Math.max(most, (x ? row.cells[x - 1] : row.name).length), 0);
      heading.style.setProperty("--longest", Math.max(longest, this.columns[x].default?.length ?? 0));
    });
    this.activate(within(this.active, rows.length));
  }

  /** If the row with the focus has moved or gone, gives the function that takes the focus and the typing along. */
  leaveMovedRow(cell) {
    const { row, column } = cell.place;
    const moved = this.rows.findIndex(({ key }) => key === this.keys[row]);
    const isRenamed = moved < 0 && this.rows.length === this.keys.length;
    if (moved === row || isRenamed || (moved < 0 && this.rows.length > this.keys.length)) return null;
    const typed = cell.release?.();
    return () => {
      this.focus(within(moved < 0 ? row : moved, this.rows.length), this.columns.indexOf(column));
      if (typed && moved >= 0) document.activeElement.resume(typed);
    };
  }

  show(cell, name, text) {
    const { column } = cell.place;
    cell.show(text);
    const fault = cell.refusal ?? faultAt(cell.place);
    cell.ariaLabel = `${name}: ${column.name.replaceAll("_", " ")}`;
    cell.ariaInvalid = Boolean(fault);
    cell.title = fault ? capital(fault) : "";
    cell.parentElement.className = classes(column.kind, fault && "fault");
  }

  /** Tab goes along the active row and then leaves the table, which would otherwise hold it for hundreds of stops. */
  activate(row) {
    for (const y of [this.active, row]) {
      for (const cell of this.cells[y] ?? []) cell.tabIndex = y === row ? 0 : -1;
      this.body.rows[y]?.classList.toggle("active", y === row);
    }
    this.active = row;
    const name = this.rows[row]?.name;
    for (const tool of [this.duplicating, this.deleting]) {
      tool.disabled = !this.isEntered || !name;
      tool.title = tool.disabled ? "Choose a row first" : `${tool.textContent} ${name}`;
    }
  }

  enter(cell) {
    if (!cell.place) return;
    this.isEntered = true;
    this.element.classList.add("entered");
    this.activate(cell.place.row);
    this.selection.begin(cell);
    if (cell.type === "text") cell.select();
    if (canStep(cell.place.column)) cell.after(this.stepper);
    if (isNested(cell.place.column)) cell.after(this.opener);
  }

  openForm(cell) {
    cell.commit();
    openForm(cell.place);
  }

  leave() {
    this.stepper.remove();
    this.opener.remove();
    this.selection.collapse();
  }

  /** As in a spreadsheet, the first click takes the whole cell, and a second puts the caret in it. */
  press(event) {
    const cell = event.target.closest("td, th")?.firstChild;
    const isStepping = Boolean(event.target.closest(".stepper"));
    const isOwnClick = event.target === cell && (cell.type !== "text" || cell === document.activeElement);
    const isExtending =
      event.shiftKey && cell !== document.activeElement && this.body.matches(":focus-within");
    this.isDragging = !isStepping && cell?.tagName !== "SELECT";
    this.selection.collapse();
    if (!cell || (isOwnClick && !isExtending)) return;
    event.preventDefault();
    if (isExtending) this.selection.reach(this.selection.placeOf(cell));
    else if (!isStepping) cell.focus();
  }

  drag({ target, buttons }) {
    const cell = target.closest("td, th")?.firstChild;
    this.isDragging &&= buttons === 1;
    if (cell && this.isDragging) this.selection.reach(this.selection.placeOf(cell));
  }

  focus(y, x) {
    const cell = this.cells[y]?.[x];
    cell?.focus();
    if (cell?.type === "text") cell.select(); // Enter in the last row stays there, ready to be typed over
    cell?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /** The new row shows at once, ahead of the server, so that what is typed next goes into it. */
  add(copied) {
    const name = this.rows[copied]?.name.trim() || `New ${work.draft.parts[this.part].noun}`;
    edit([{ ...adding(this.part, name), copy_of: copied }]);
    this.focus(this.cells.length - 1, 0);
  }

  /** Delete the selected rows, or the active one. */
  async remove() {
    const rows = this.selection.isBlock ? this.selection.rows : [this.active];
    document.activeElement.commit?.();
    const removing = edit(rows.map((row) => ({ kind: "remove", part: this.part, row })));
    this.focus(within(rows[0], this.cells.length), 0);
    if ((await removing) && rows.length > 1) toast(`Deleted ${rows.length} rows. Undo brings them back.`);
  }

  isResized() {
    return this.rows.length !== this.cells.length;
  }

  report() {
    const cell = (text, column) => {
      const shown = text || column.default || "";
      return { text: shown, value: isNumeric(column) && shown && isFinite(shown) ? Number(shown) : shown };
    };
    const rows = this.rows.map(({ name, cells }) =>
      [name, ...cells].map((text, x) => cell(text, this.columns[x])),
    );
    const title = words(this.part);
    const columns = this.columns.map((column) => column.name);
    return { title, headline: "", blocks: [{ kind: "table", title, columns, rows }] };
  }
}
