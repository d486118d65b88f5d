// The keyboard in a table.

import { canStep, step } from "./cells.js";
import { isNested } from "./nested.js";
import { within } from "./selection.js";

const MOVES = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-10, 0],
  PageDown: [10, 0],
};

const isWhole = (cell) =>
  cell.type !== "text" || cell.selectionEnd - cell.selectionStart === cell.value.length;

/** Left and right move the caret inside a text, until it is at the edge or the whole text is selected. */
function leavesText(cell, across) {
  const { selectionStart: start, selectionEnd: end, value } = cell;
  return isWhole(cell) || (start === end && start === (across < 0 ? 0 : value.length));
}

function actionFor(table, cell, { key, shiftKey, altKey, ctrlKey, metaKey }) {
  const { row, column } = cell.place;
  const [down, across] = key === "Enter" ? [shiftKey ? -1 : 1, 0] : (MOVES[key] ?? []);
  if (ctrlKey || metaKey) {
    const isInText = cell.isTyping?.() || !isWhole(cell); // where Ctrl+Delete deletes a word
    const remove = !isInText && (() => table.remove()); // a Mac's Delete key sends Backspace
    return {
      Enter: () => table.add(),
      d: () => table.add(row),
      Delete: remove,
      Backspace: metaKey && remove,
    }[key];
  }
  if (altKey && key === "Enter") return isNested(column) && (() => table.openForm(cell));
  if (altKey) return Math.abs(down) === 1 && canStep(column) ? () => step(cell, -down) : null;
  const { selection } = table;
  if (selection.isBlock && key === "Escape") return () => selection.collapse();
  if (selection.isBlock && ["Delete", "Backspace"].includes(key)) return () => selection.fill("");
  if (shiftKey && key in MOVES && (down || selection.isBlock || isWhole(cell)))
    return () => selection.extend(down, across);
  if (key === "Escape") return () => cell.cancel?.() || table.tools.querySelector("button").focus();
  if (key === "F2")
    return () => cell.type === "text" && cell.setSelectionRange(cell.value.length, cell.value.length);
  if (down === undefined || (across && (shiftKey || !leavesText(cell, across)))) return null;
  return () => {
    cell.commit?.();
    selection.collapse();
    table.focus(within(row + down, table.cells.length), table.columns.indexOf(column) + across);
  };
}

export function handleKey(table, event) {
  const cell = event.target;
  const action = cell.place && !event.isComposing && actionFor(table, cell, event);
  if (!action) return;
  event.preventDefault();
  if (event.ctrlKey || event.metaKey) cell.commit?.();
  action();
}
