// Any report: its headline, then its tables, charts and remarks.

import { classes, h } from "../dom.js";
import { drawChart } from "./chart.js";
import { downloads } from "./downloads.js";
import { drawHeat, drawTable } from "./table.js";

const MOST_UNFOLDED = 3; // lines

const badge = (label) => h("span", { class: "badge" }, label);

export function drawReport(report, options = {}) {
  const { label, tools, before, isPinned } = options;
  const blocks = report.blocks.map((block) =>
    block.kind === "table"
      ? tableBlock(report, block, options)
      : (options.isFolded ? foldedRemarks : drawRemarks)(block, options),
  );
  return h(
    "article",
    { class: classes("report", label && "pinned") },
    h("div", { class: "corner" }, tools),
    h("p", { class: "headline" }, label && badge(label), report.headline),
    isPinned && h("p", { class: "against" }, badge("Pinned"), before.headline),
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

/** Remarks that open from their title. */
function foldedRemarks(remarks, { unfolded }) {
  const { title, lines } = remarks;
  if (!title || lines.length <= MOST_UNFOLDED) return drawRemarks(remarks);
  const summary = [h("b", {}, title), ` (${lines.length})`];
  return h(
    "div",
    { class: "block" },
    folding(title, unfolded, false, summary, drawRemarks({ ...remarks, title: "" })),
  );
}

/** What was unfolded stays so when the answer is drawn again. */
function folding(key, unfolded, isOpen, summary, content) {
  const ontoggle = (event) => unfolded.set(key, event.target.open);
  return h(
    "details",
    { class: "figures", open: unfolded.get(key) ?? isOpen, ontoggle },
    h("summary", {}, summary),
    content,
  );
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
  const { chart, drawing, title } = table;
  if (chart?.kind === "heat") return drawHeat(table, old, squares);
  if (!drawing) return drawTable(table, old);
  return [
    drawChart(table, isPinned ? old : undefined),
    folding(title, unfolded, isOpen, "Figures", drawTable(table, old)),
  ];
}
