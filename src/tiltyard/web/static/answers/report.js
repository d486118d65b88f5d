// Any report: its one large figure and its sentence, then its tables, charts and remarks.

import { classes, h } from "../dom.js";
import { drawChart } from "./chart.js";
import { downloads } from "./downloads.js";
import { drawHeat, drawTable } from "./table.js";

const MOST_UNFOLDED = 3; // lines

const SETTINGS = /^(.*?)( \((?:[^()]*[:;]|simulated|both sides|[AB] is )[^()]*\)\.|(?<=\)); [^()]*\.)?$/s;

const badge = (label) => h("span", { class: "badge" }, label);

export function drawLead({ lead }, before) {
  if (!lead) return null;
  const was =
    before?.lead && before.lead[0] !== lead[0] && h("small", { class: "was" }, `was ${before.lead[0]}`);
  return h("p", { class: "figure" }, h("b", {}, lead[0]), " ", h("span", {}, lead[1]), " ", was);
}

/** The settings that a sentence ends with are set apart from the answer itself. */
export function drawSentence({ headline }, label) {
  const [, sentence, settings] = SETTINGS.exec(headline);
  return h(
    "p",
    { class: "headline" },
    label && badge(label),
    sentence,
    settings && h("span", { class: "note" }, settings),
  );
}

/** A table of bars with nothing else, for a glance. */
function asPicture(table) {
  if (table.drawing || table.chart.kind !== "bars") return table;
  const kept = (cells) => cells.slice(0, Math.max(...table.chart.columns) + 1);
  return {
    ...table,
    note: "",
    columns: kept(table.columns),
    rows: table.rows.map(kept),
    brief: table.brief?.map(kept),
  };
}

/** With `options.pictures`, only so many charts and any warnings show, and the rest is folded away. */
export function drawBlocks(report, options) {
  const { pictures, unfolded, isFolded } = options;
  const draw = (block, shown = block) =>
    block.kind === "table"
      ? tableBlock(report, block, shown, options)
      : (isFolded ? foldedRemarks : drawRemarks)(block, options);
  const charts = report.blocks.filter((block) => block.chart).slice(0, pictures);
  const isFirst = (block) => !pictures || block.kind === "remarks" || charts.includes(block);
  const glance = (block) => (pictures && block.chart ? asPicture(block) : block);
  const first = report.blocks.filter(isFirst).map((block) => draw(block, glance(block)));
  const rest = report.blocks.filter(
    (block) => !isFirst(block) || glance(block).columns?.length !== block.columns?.length,
  );
  const basis = report.basis && h("p", { class: "note" }, report.basis);
  return [
    h("div", { class: "blocks" }, first),
    rest.length > 0 &&
      folding(
        "rest",
        unfolded,
        false,
        "All the figures",
        rest.map((block) => draw(block)),
      ),
    basis && folding("basis", unfolded, false, "How this was worked out", basis),
  ];
}

export function drawReport(report, options = {}) {
  const { label, tools, before, isPinned } = options;
  return h(
    "article",
    { class: classes("report", label && "pinned") },
    h("div", { class: "corner" }, tools),
    drawLead(report, before),
    drawSentence(report, label),
    isPinned && h("p", { class: "against" }, badge("Pinned"), before.headline),
    drawBlocks(report, options),
  );
}

export function drawRemarks({ title, lines, tone }) {
  const drawn = lines.map((line) =>
    h("p", { class: classes(line.startsWith(" ") && "indented") }, line.trim()),
  );
  return h("section", { class: classes("block remarks", tone) }, title && h("h2", {}, title), drawn);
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

function tableBlock(report, table, shown, options) {
  const title = table.title || table.chart?.measure || report.title;
  const alone = () => ({ ...report, title: table.title || report.title, blocks: [table] });
  const forms = [...(table.chart ? ["png", "svg"] : []), "xlsx", "csv", "md"];
  return h(
    "section",
    { class: classes("block", !table.title && "untitled") },
    h(
      "div",
      { class: "lead" },
      table.title && h("h2", {}, table.title),
      !options.isPlain && downloads(alone, forms, title),
    ),
    contents(shown, counterpart(report, table, options.before), options),
    shown.note && h("p", { class: "note" }, shown.note),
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
