// A report's table, with bars or as a heat map. Cells that differ from an earlier table say what they were.

import { button, capital, classes, h } from "../dom.js";

const MOST_SHORT = 28; // characters: longer text wraps, and is not compared
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export const seriesColor = (at) => `var(--series-${at % 8})`;

const isNumber = (cell) => typeof cell?.value === "number";

/** Gives a cell's earlier self, if it read differently. Rows go by their name, and columns by heading. */
function comparer(table, old) {
  // In a numbered list, such as the goals, deleting one row renumbers the rest.
  const isNumbered =
    !table.columns[0] && table.rows.every((row, y) => row[0].value === y + 1 && row[1] && !isNumber(row[1]));
  const nameOf = (row) => row[isNumbered ? 1 : 0].text;
  const rows = new Map((old?.brief ?? old?.rows ?? []).map((row) => [nameOf(row), row]));
  const isKeyed = old && rows.size === (old.brief ?? old.rows).length;
  const isOneRow = !isNumbered && old?.rows.length === 1 && table.rows.length === 1;
  return (row, x) => {
    if (isNumbered && x === 0) return null;
    const earlier = isOneRow ? old.rows[0] : isKeyed && rows.get(nameOf(row));
    const was = earlier && earlier[table.columns.length ? old.columns.indexOf(table.columns[x]) : x];
    const isShort = was?.text && Math.max(was.text.length, row[x].text.length) <= MOST_SHORT;
    return isShort && was.text !== row[x].text ? was : null;
  };
}

const arrow = (cell, was) => (isNumber(cell) && isNumber(was) ? (cell.value > was.value ? "▲" : "▼") : "");

const scrolling = (table, title) =>
  h("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": title || "Table" }, table);

export function drawTable(table, old) {
  const { columns, chart } = table;
  const rows = table.brief ?? table.rows;
  const barred = chart?.kind === "bars" ? chart.columns : [];
  const numeric = columns.map((_, x) => x > 0 && rows.some((row) => isNumber(row[x])));
  const earlier = comparer(table, old);
  const bar = (cell, x) => {
    const width = `${(100 * (isNumber(cell) ? Math.abs(cell.value) : 0)) / table.full_bar}%`;
    return h(
      "td",
      { class: "bar", "aria-hidden": true },
      h("div", {
        class: classes(cell.value < 0 && "negative"),
        style: { width, color: seriesColor(barred.indexOf(x)) },
      }),
    );
  };
  const line = (row) =>
    row.map((cell, x) => {
      const was = earlier(row, x);
      const kind = classes(numeric[x] && "number", cell.text.length > MOST_SHORT && "long");
      const text = cell.tone ? h("span", { class: `tone ${cell.tone}` }, cell.text) : cell.text;
      const box = h(
        x ? "td" : "th",
        { class: kind, scope: x ? null : "row" },
        text,
        was && h("small", { class: "was" }, `${arrow(cell, was)} was ${was.text}`),
      );
      return [box, barred.includes(x) && bar(cell, x)];
    });
  const headings = columns.map((name, x) => [
    name ? h("th", { scope: "col", class: classes(numeric[x] && "number") }, name) : h("td"),
    barred.includes(x) && h("td", { "aria-hidden": true }),
  ]);
  const isWordy = columns.length > 2 && rows.some((row) => row.at(-1).text.length > MOST_SHORT);
  const head = columns.length > 0 && h("thead", {}, h("tr", {}, headings));
  return scrolling(
    h(
      "table",
      {
        class: classes("figures", isWordy && "wordy"),
        style: { "--leading": columns.length + barred.length - 1 },
      },
      head,
      h(
        "tbody",
        {},
        rows.map((row) => h("tr", {}, line(row))),
      ),
    ),
    table.title,
  );
}

function moveAmongSquares(event) {
  const move = MOVES[event.key];
  const box = event.target.closest("td");
  if (!move || !box) return;
  event.preventDefault();
  const next =
    box.closest("tbody").rows[box.parentElement.sectionRowIndex + move[0]]?.cells[box.cellIndex + move[1]];
  const square = next?.querySelector("button");
  if (!square) return;
  [event.target.tabIndex, square.tabIndex] = [-1, 0];
  square.focus();
}

/** `open(y, x)`, if given, is what a click on a square does. */
export function drawHeat(table, old, open) {
  const { columns, rows, chart } = table;
  const earlier = comparer(table, old);
  let moved = 0;
  const square = (row, y, x) => {
    const cell = row[x];
    const was = earlier(row, x);
    moved += Boolean(was);
    const title = `${row[0].text} against ${columns[x]}: ${cell.text}${was ? `, was ${was.text}` : ""}`;
    const text = [
      h("span", {}, cell.text, was && h("small", {}, arrow(cell, was))),
      was && h("small", {}, `was ${was.text}`),
    ];
    const style = cell.shade && { "--shade": cell.shade[0], "--on-shade": cell.shade[1] };
    const inner = open
      ? button(text, () => open(y, x - 1), { tabindex: y || x > 1 ? -1 : 0, "aria-label": title })
      : h("div", {}, text);
    return h("td", { class: classes(was && "moved"), style, title }, inner);
  };
  const lines = rows.map((row, y) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, row[0].text),
      chart.columns.map((x) => square(row, y, x)),
    ),
  );
  const corner = h(
    "td",
    { class: "note" },
    `${capital(columns[0])}\u00a0↓`,
    chart.across && h("br"),
    chart.across && `${capital(chart.across)}\u00a0→`,
  );
  const head = h(
    "thead",
    {},
    h(
      "tr",
      {},
      corner,
      chart.columns.map((x) => h("th", { scope: "col" }, columns[x])),
    ),
  );
  const heat = h("table", { class: "heat", onkeydown: moveAmongSquares }, head, h("tbody", {}, lines));
  const count = moved === 1 ? "1 square moved" : `${moved || "No"} squares moved`;
  const hints = [old && `${count}.`, open && "Click a square to open that matchup."];
  const hint = hints.filter(Boolean).join(" ");
  return [hint && h("p", { class: "note", role: "status" }, hint), scrolling(heat, table.title)];
}
