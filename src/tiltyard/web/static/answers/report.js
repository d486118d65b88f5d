// Any report: its headline, then its tables, charts and remarks.

import { classes, h } from "../dom.js";
import { drawChart } from "./chart.js";
import { downloads } from "./downloads.js";
import { drawHeat, drawTable } from "./table.js";

const MOST_UNCHARTED = 3; // rows, of a distribution that reads better as bars in its table

export function drawReport(report, options = {}) {
  const { label, tools } = options;
  const blocks = report.blocks.map((block) =>
    block.kind === "table" ? tableBlock(report, block, options) : drawRemarks(block),
  );
  return h(
    "article",
    { class: classes("report", label && "pinned") },
    h("div", { class: "corner" }, tools),
    h("p", { class: "headline" }, label && h("span", { class: "badge" }, label), report.headline),
    h("div", { class: "blocks" }, blocks),
    report.basis && h("p", { class: "note" }, report.basis),
  );
}

export function drawRemarks({ title, lines, tone }) {
  const drawn = lines.map((line) =>
    h("p", { class: classes(line.startsWith(" ") && "indented") }, line.trim()),
  );
  return h("section", { class: classes("block remarks", tone) }, title && h("h3", {}, title), drawn);
}

/** The table of an earlier report that stands where this one does. */
function counterpart(report, table, before) {
  const alike = (blocks) => blocks.filter((each) => each.kind === "table" && each.title === table.title);
  return before && before !== report ? alike(before.blocks)[alike(report.blocks).indexOf(table)] : undefined;
}

function tableBlock(report, table, options) {
  const title = table.title || table.chart?.measure || report.title;
  const alone = () => ({ ...report, title: table.title || report.title, blocks: [table] });
  const forms = [...(table.chart ? ["png", "svg"] : []), "xlsx", "csv", "md"];
  return h(
    "section",
    { class: classes("block", !table.title && "untitled") },
    h(
      "div",
      { class: "lead" },
      table.title && h("h3", {}, table.title),
      !options.isPlain && downloads(alone, forms, title),
    ),
    contents(table, counterpart(report, table, options.before), options),
    table.note && h("p", { class: "note" }, table.note),
  );
}

function contents(table, old, { squares, unfolded, isOpen, isPinned }) {
  const { chart, rows, title } = table;
  if (chart?.kind === "heat") return drawHeat(table, old, squares);
  const isAlongNumbers = rows.every(([first]) => typeof first.value === "number");
  if (!chart || !isAlongNumbers || (chart.kind === "bars" && rows.length <= MOST_UNCHARTED))
    return drawTable(table, old);
  const ontoggle = (event) => unfolded?.set(title, event.target.open);
  const open = unfolded?.get(title) ?? isOpen;
  return [
    drawChart(table, isPinned ? old : undefined),
    h("details", { class: "figures", open, ontoggle }, h("summary", {}, "Figures"), drawTable(table, old)),
  ];
}
