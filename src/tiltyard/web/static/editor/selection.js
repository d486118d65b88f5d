// A block of a table's cells, from the one with the focus to a far corner: to copy, empty or fill.

import { edit } from "../work/work.js";
import { NAME, setting } from "./cells.js";

/** The nearest index that a list of `count` has. */
export const within = (at, count) => Math.max(0, Math.min(at, count - 1));
const quoted = (text) => (/[\t\n]|^"/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

export class Selection {
  constructor(table) {
    this.table = table;
    this.near = this.far = [0, 0];
    this.block = []; // by row, then column; empty unless it is more than one cell
  }

  get isBlock() {
    return this.block.length > 0;
  }

  /** The numbers of the block's rows. */
  get rows() {
    return this.block.map(([cell]) => cell.place.row);
  }

  placeOf(cell) {
    return [cell.place.row, this.table.columns.indexOf(cell.place.column)];
  }

  begin(cell) {
    this.near = this.placeOf(cell);
    this.collapse();
  }

  collapse() {
    this.reach(this.near);
  }

  extend(down, across) {
    this.reach([this.far[0] + down, this.far[1] + across]);
    this.table.cells[this.far[0]][this.far[1]].scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  reach([y, x]) {
    const { cells, columns } = this.table;
    this.far = [within(y, cells.length), within(x, columns.length)];
    const cut = (list, axis) =>
      list.slice(Math.min(this.near[axis], this.far[axis]), Math.max(this.near[axis], this.far[axis]) + 1);
    const block = cut(cells, 0).map((row) => cut(row, 1));
    this.mark(false);
    this.block = block.flat().length > 1 ? block : [];
    this.mark(true);
    if (this.isBlock) document.activeElement.commit?.();
  }

  mark(isSelected) {
    for (const cell of this.block.flat()) cell.parentElement.toggleAttribute("data-selected", isSelected);
  }

  /** As a spreadsheet copies them, with defaults filled in. */
  copy(event) {
    if (!this.isBlock) return;
    event.preventDefault();
    const text = (cell) => {
      const [y, x] = this.placeOf(cell);
      const { name, cells } = this.table.rows[y];
      return quoted([name, ...cells][x] || cell.place.column.default || "");
    };
    const lines = this.block.map((row) => `${row.map(text).join("\t")}\n`);
    event.clipboardData.setData("text/plain", lines.join(""));
  }

  cut(event) {
    this.copy(event);
    if (this.isBlock) this.fill("");
  }

  /** Names stay, since no two rows may share one. */
  fill(text) {
    const places = this.block.flat().map((cell) => cell.place);
    return edit(places.filter(({ column }) => column !== NAME).map((place) => setting(place, text)));
  }
}
