// The Rules tab of a stock system's game: its rules to read, and a button that makes them the game's own.

import * as api from "../api.js";
import { button, capital, h, put } from "../dom.js";
import { edit, work } from "../work/work.js";
import { highlighted } from "./highlight.js";

const KEPT = "Your tables, options and goals are kept, and Undo brings the stock rules back.";

/** The rest of a wrapped line hangs a little further in than its start. */
function shownLine(line) {
  const element = h("div", {}, highlighted(line));
  element.style.setProperty("--hang", `${line.length - line.trimStart().length + 2}ch`);
  return element;
}

export class StockRules {
  constructor() {
    this.asked = null; // the question whose answer is shown, or awaited
    this.trim = h("input", { type: "checkbox", onchange: () => this.update() });
    this.start = button("Edit these rules", () => edit([{ kind: "own_rules", trim: this.trim.checked }]), {
      class: "primary",
      disabled: true,
    });
    this.remark = h("p", { class: "note", "aria-live": "polite" }, "Writing out the rules…");
    this.text = h("div", { class: "stock-rules", role: "region", "aria-label": "Stock rules", tabindex: 0 });
    const trimming = h("label", { class: "check" }, this.trim, "Leave out the options that I do not use");
    this.element = h(
      "section",
      { class: "rules-editor" },
      h("div", { class: "tools" }, this.start, trimming),
      this.remark,
      this.text,
    );
  }

  async update() {
    const question = { kind: "stock_rules", game: work.draft.game, trim: this.trim.checked };
    if (question.game === this.asked?.game && question.trim === this.asked.trim) return;
    this.asked = question;
    const { answer, error } = await api.ask(question, () => {}).ended;
    if (this.asked !== question) return;
    const refusal = answer ? answer.figures.refusal : error;
    this.start.disabled = Boolean(refusal);
    this.remark.textContent = refusal ? capital(refusal) : KEPT;
    if (answer) this.show(answer.figures.rules);
    else this.asked = null; // so that it is asked again
  }

  show(rules) {
    const lines = rules.split("\n");
    put(this.text, lines.map(shownLine));
    // The turn is what a reader looks for, and it comes after a screen of columns.
    const turn = this.text.children[lines.indexOf("turn:")];
    if (turn) this.text.scrollTop = turn.offsetTop - turn.offsetHeight * 2;
  }
}
