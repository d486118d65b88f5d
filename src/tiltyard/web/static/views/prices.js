// Fair point costs for the fighters or their gear. They are worked out when asked, and proposed as edits.

import { Panel } from "../answers/panel.js";
import { button, h, words } from "../dom.js";
import { gearTables, inTurn, rowNames, work } from "../work/work.js";
import { line, more } from "./controls.js";
import { decision } from "./decision.js";

const ABOUT =
  "Pricing fights many battles, and fits the costs at which forces of equal points are as even as they can be.";

const tables = () => ["fighters", ...gearTables()].filter((part) => rowNames(part).length > 1);

export function prices(controls) {
  const panel = new Panel({ doing: "Pricing", onChange: update });
  const bar = decision(panel, {
    proposed: ({ game, figures }) => ({ game, edits: figures.edits }),
    noun: "pricing",
    again: "Price again",
    onChange: update,
  });

  function price() {
    panel.start();
    update();
  }

  const starting = button("Price", () => inTurn(price), { class: "primary" });

  function update() {
    const { priced: table, stats = "" } = controls.settings;
    const formula = stats.split(",").filter((each) => each.trim());
    panel.offer({
      kind: "price",
      table,
      formula,
      size: controls.whole("size"),
      runs: controls.whole("runs"),
    });
    starting.disabled = Boolean(panel.job) || work.draft.faults.length > 0 || !tables().length;
    bar.update();
  }

  const table = controls.select("priced", "What to price", () => tables().map((part) => [part, words(part)]));
  const heading = h("div", { class: "offering" }, table, starting, h("p", { class: "note" }, ABOUT));
  const settings = line(
    controls.number("size", "Force size", { placeholder: 4, title: "How many of the dearest fighter" }),
    controls.number("runs", "Runs of each battle", { placeholder: "usual" }),
    controls.text("stats", "Stats for a formula", { placeholder: "the best few" }),
  );
  return { element: h("div", {}, heading, bar.element, panel.element, more(settings)), update };
}
