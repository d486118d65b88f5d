// The Rules tab: the game's written rules, what is wrong with them, and what they do in sample fights.

import { Panel } from "../answers/panel.js";
import { button, capital, debounced, h, manualLink, menu, put, words } from "../dom.js";
import { complain, confirmed } from "../notices.js";
import { Controls, line, newSeed, settingsOf } from "../views/controls.js";
import { rowOptions } from "../work/choices.js";
import { edit, rowNames, waitingEdits, work } from "../work/work.js";
import { CodeBox } from "./code.js";
import { RECIPES, insertions } from "./recipes.js";

const FEW_STRAYS = 2;
const TYPING_MILLISECONDS = 300;
const PAUSE_MILLISECONDS = 3000; // typing after this long is undone apart from what came before

export class RulesEditor {
  constructor() {
    this.offer = work.offer.id;
    this.known = null; // the text that was last shown or sent
    this.unanswered = 0; // edits
    this.typedAt = 0;
    const typed = debounced(() => this.send(), TYPING_MILLISECONDS);
    this.flush = typed.flush;
    this.box = new CodeBox({ "aria-label": "Rules", "aria-describedby": "rules-keys" }, typed);
    this.box.element.addEventListener("focusout", typed.flush);
    // Before the page's Save sees the key.
    this.box.element.addEventListener(
      "keydown",
      (event) => (event.ctrlKey || event.metaKey) && typed.flush(),
    );
    const recipes = Object.entries(RECIPES).map(([name, recipe]) => [name, () => this.insert(recipe)]);
    const tools = h(
      "div",
      { class: "tools" },
      menu("Insert a recipe", recipes),
      h("span", { class: "note", id: "rules-keys" }, "Escape, then Tab, leaves the editor."),
      manualLink("How to write rules", "docs/rules"),
    );
    this.remarks = h("div", { class: "remarks", "aria-live": "polite" });
    this.sample = new SampleFight(this.box);
    this.element = h(
      "section",
      { class: "rules-editor" },
      tools,
      this.box.element,
      this.remarks,
      this.sample.element,
    );
  }

  insert(recipe) {
    try {
      this.box.insert((text, unit) => insertions(recipe, text, unit));
    } catch (error) {
      complain(error);
    }
  }

  async send() {
    const [before, after] = [this.known, this.box.text];
    if (before === after || this.offer !== work.offer?.id) return;
    if (Date.now() - this.typedAt > PAUSE_MILLISECONDS) this.group = `rules ${Date.now()}`;
    Object.assign(this, { known: after, typedAt: Date.now(), unanswered: this.unanswered + 1 });
    await edit([{ kind: "rules", before, after }], this.group);
    this.unanswered--;
    if (this.offer === work.offer?.id && work.draft.rules) this.update();
  }

  update() {
    const { rules, faults } = work.draft;
    if (this.unanswered || (this.known !== null && this.known !== this.box.text)) return; // still typing
    const text = waitingEdits().findLast(({ kind }) => kind === "rules")?.after ?? rules.text;
    if (text !== this.known) this.box.text = text;
    this.known = this.box.text;
    const errors = faults.filter((each) => each.line).map((each) => ({ ...each, kind: "error" }));
    const remarks = [...errors, ...rules.warnings.map((each) => ({ ...each, kind: "warning" }))];
    this.box.mark(remarks);
    const key = JSON.stringify([remarks, rules.strays]);
    if (key !== this.remarks.key)
      put(
        this.remarks,
        strayLines(rules.strays),
        remarks.map((each) => this.remarkLine(each)),
      );
    this.remarks.key = key;
    this.sample.update();
  }

  remarkLine({ line, column, message, kind }) {
    const link = button(`Line ${line}`, () => this.box.goTo(line, column), { class: "link" });
    return h("p", { class: kind }, link, ` ${capital(message)}`);
  }
}

/** New rules leave many columns behind at once, which is one question and not many. */
function strayLines(strays) {
  if (strays.length <= FEW_STRAYS) return strays.map(strayLine);
  const names = strays.map(({ field }) => field).join(", ");
  const remove = async () =>
    (await confirmed(`Delete the values of ${names}?`, "Delete")) &&
    edit(strays.map(({ part, field }) => ({ kind: "move_values", part, field, to: null })));
  return [
    h(
      "p",
      { class: "error" },
      `The tables still have ${strays.length} columns that the rules do not declare: ${names}. `,
      button("Delete them all…", remove, { once: true }),
    ),
    h("details", {}, h("summary", {}, "Decide one at a time"), strays.map(strayLine)),
  ];
}

/** The values of a column that was removed or renamed stay in the game until the designer says what to do. */
function strayLine({ part, field, rows, successors }) {
  const move = (to) => edit([{ kind: "move_values", part, field, to }]);
  const values =
    part === "options" ? "its value" : `its values in ${rows} ${rows === 1 ? "row" : "rows"} of ${part}`;
  const remove = async () => (await confirmed(`Delete "${field}", with ${values}?`, "Delete")) && move(null);
  return h(
    "p",
    { class: "error" },
    `The rules no longer declare "${field}". What should become of ${values}? `,
    successors.slice(0, 3).map((name) => button(`Move to ${name}`, () => move(name), { once: true })),
    button("Delete…", remove, { once: true }),
  );
}

class SampleFight {
  constructor(box) {
    this.box = box;
    this.settings = settingsOf("rules", { seed: 1, isOpen: false });
    const controls = (this.controls = new Controls(this.settings, () => this.update()));
    this.panel = new Panel({ draw: (answer) => this.draw(answer) });
    const fighter = (key, label) => controls.select(key, label, () => rowOptions("fighters"));
    const another = button("Another fight", () => controls.set({ seed: newSeed() }));
    this.tally = new Panel({
      draw: ({ report }) => h("p", { class: "note" }, report.headline),
      onAnswer: () => this.showTally(),
    });
    const ontoggle = ({ target }) => controls.set({ isOpen: target.open });
    const story = h(
      "details",
      { class: "sample", open: this.settings.isOpen, ontoggle },
      h("summary", {}, "A sample fight, line by line"),
      line(fighter("a", "First fighter"), fighter("b", "Second fighter"), another),
      this.panel.element,
    );
    this.element = h("div", { class: "trial" }, this.tally.element, story);
  }

  showTally() {
    const isCurrent = this.tally.isCurrent && this.box.text === work.draft.rules?.text;
    this.box.tally(isCurrent ? this.tally.shown.answer.figures.lines : {});
  }

  update() {
    const { settings, panel, tally } = this;
    if (!work.draft?.rules) return;
    settings.b ??= rowNames("fighters")[1];
    this.controls.refresh();
    const fighters = { a: { name: settings.a }, b: { name: settings.b } };
    if (settings.a) tally.ask({ kind: "lines", ...fighters });
    else for (const each of [tally, panel]) each.hold("Add a fighter, to see the rules at work.");
    this.showTally();
    if (!settings.isOpen) panel.drop();
    else if (settings.a) panel.ask({ kind: "sample", ...fighters, seed: settings.seed });
  }

  draw({ report, figures }) {
    const step = (text, number) => {
      const light = () => this.box.light(number);
      const pointing = { class: "link", onmouseenter: light, onfocus: light };
      return h(
        "li",
        {},
        number > 0 && button(`Line ${number}`, () => this.box.goTo(number), pointing),
        ` ${text}`,
      );
    };
    const turn = ({ round, attacker, lines, rule_lines, after }) => [
      h("h2", {}, `Round ${round}: ${attacker}`),
      h(
        "ol",
        {},
        lines.map((text, at) => step(text, rule_lines[at])),
      ),
      after.map((text) => h("p", { class: "note" }, words(text))),
    ];
    return [h("p", {}, report.headline), figures.turns.map(turn)];
  }
}
