// Tuning: it runs when asked and proposes up to three tables. Refusing an edit has it search again.

import { Panel, reportDownloads } from "../answers/panel.js";
import { drawReport } from "../answers/report.js";
import { button, capital, h, put, tabs, words } from "../dom.js";
import { hasGear, inTurn, rowNames, work } from "../work/work.js";
import { line, more } from "./controls.js";
import { decision } from "./decision.js";

const ABOUT =
  "Tuning looks for the fewest, smallest edits that meet every goal. Nothing changes until you apply them.";

/** Without goals of its own, a game with gear is held to the usual ones. */
export const hasGoals = () => rowNames("goals").length > 0 || hasGear();

const cellName = (path) => `${path.at(-2)}: ${words(path.at(-1)).toLowerCase()}`;
const exists = ([part, row]) => part === "options" || rowNames(part).includes(row);

export function tuning(controls) {
  let refused = []; // the paths of cells to leave alone
  let chosen = 0; // among the tables on offer
  let drawn = null; // the reports on those tables
  const panel = new Panel({ doing: "Tuning", onChange: update, draw });
  const bar = decision(panel, {
    proposed: ({ games, figures }) => ({ game: games[chosen], edits: figures.tables[chosen].edits }),
    noun: "tuning",
    again: "Tune again",
    onChange: update,
  });
  const starting = button("Tune", () => inTurn(() => tune(work.draft.game)), { class: "primary" });
  const refusals = line();

  function tune(game) {
    refused = refused.filter(exists);
    update();
    panel.start(game);
    update();
  }

  /** While one of its tables is applied, a tuning is repeated from the game as it was before. */
  function tuneWithout(paths) {
    refused = paths;
    tune(panel.isCurrent ? panel.shown.question.game : work.draft.game);
  }

  function choose(at) {
    chosen = at;
    panel.draw();
    panel.element.querySelector("[aria-pressed=true]")?.focus();
    update();
  }

  function drawEdits({ edits }) {
    const row = ({ path, before, after, reason }) => {
      const refusing = button("Refuse", () => tuneWithout([...refused, path]), {
        "aria-label": `Refuse ${cellName(path)}`,
        once: true,
      });
      const cells = [`${before ?? "none"}\u00a0→\u00a0${after}`, reason, refusing];
      return h(
        "tr",
        {},
        h("th", { scope: "row" }, cellName(path)),
        cells.map((each, at) => h("td", { class: at === 1 ? "long" : null }, each)),
      );
    };
    const headings = ["Cell", "Edit", "Why", "Veto"].map((each) => h("th", { scope: "col" }, each));
    const table = [h("thead", {}, h("tr", {}, headings)), h("tbody", {}, edits.map(row))];
    return edits.length > 0 && h("div", { class: "scroll" }, h("table", { class: "figures edits" }, table));
  }

  /** The report, with edits that can be refused in place of its own list of them. */
  function draw({ reports, figures: { tables } }) {
    if (drawn !== reports) [drawn, chosen] = [reports, 0];
    const report = reports[chosen];
    const blocks = report.blocks.filter((block) => !block.title.startsWith("Edits"));
    const element = drawReport(
      { ...report, blocks },
      { unfolded: panel.unfolded, pictures: 1, isFolded: true, tools: reportDownloads(report) },
    );
    const labels = tables.map(({ merits }, at) => [at, capital(merits.join(", "))]);
    const choice = tables.length > 1 && tabs(labels, chosen, choose, { "aria-label": "Tables on offer" });
    const edits = h("section", { class: "block whole" }, choice, drawEdits(tables[chosen]));
    element.querySelector(".blocks").prepend(edits);
    return element;
  }

  function update() {
    const [seed, budget] = [controls.whole("seed"), controls.whole("budget")];
    panel.offer({ kind: "tune", seed, budget, refuse: refused });
    starting.disabled = Boolean(panel.job) || work.draft.faults.length > 0 || !hasGoals();
    const allow = (path) => () => tuneWithout(refused.filter((each) => each !== path));
    put(
      refusals,
      refused.length > 0 && h("span", { class: "note" }, "Refused:"),
      refused.map((path) => button(`${cellName(path)} ✕`, allow(path), { title: "Allow it again" })),
    );
    bar.update();
  }

  const settings = more(
    line(
      controls.number("budget", "Tables to try", { placeholder: "usual" }),
      controls.seed({ placeholder: 0 }),
    ),
  );
  const heading = h("div", { class: "offering" }, starting, h("p", { class: "note" }, ABOUT));
  return { element: h("div", {}, heading, refusals, bar.element, panel.element, settings), update };
}
