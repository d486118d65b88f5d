// The Rules tab: the game's written rules, what is wrong with them, and a sample fight traced to its lines.

import { Panel } from "../answers/panel.js";
import { button, capital, debounced, h, put, words } from "../dom.js";
import { confirmed } from "../notices.js";
import { Controls, line, newSeed, settingsOf } from "../views/controls.js";
import { rowOptions } from "../work/choices.js";
import { edit, rowNames, waitingEdits, work } from "../work/work.js";
import { CodeBox } from "./code.js";
import { phrasebook } from "./phrasebook.js";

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
    this.box = new CodeBox({ "aria-label": "Rules", oninput: typed, onblur: typed.flush });
    // Before the page's Save sees the key.
    this.box.area.addEventListener("keydown", (event) => (event.ctrlKey || event.metaKey) && typed.flush());
    this.remarks = h("div", { class: "remarks", "aria-live": "polite" });
    this.sample = new SampleFight(this.box);
    this.element = h(
      "section",
      { class: "rules-editor" },
      this.box.element,
      this.remarks,
      phrasebook(),
      this.sample.element,
    );
  }

  async send() {
    const [before, after] = [this.known, this.box.text];
    if (before === after || this.offer !== work.offer.id) return;
    if (Date.now() - this.typedAt > PAUSE_MILLISECONDS) this.group = `rules ${Date.now()}`;
    Object.assign(this, { known: after, typedAt: Date.now(), unanswered: this.unanswered + 1 });
    await edit([{ kind: "rules", before, after }], this.group);
    this.unanswered--;
    if (this.offer === work.offer.id && work.draft.rules) this.update();
  }

  update() {
    const { rules, faults } = work.draft;
    if (this.unanswered || (this.known !== null && this.known !== this.box.text)) return; // still typing
    const text = waitingEdits().findLast(({ kind }) => kind === "rules")?.after ?? rules.text;
    if (text !== this.known) this.box.text = text;
    this.known = this.box.text;
    const errors = faults.filter((each) => each.line).map((each) => ({ ...each, kind: "error" }));
    this.box.remarks = [...errors, ...rules.warnings.map((each) => ({ ...each, kind: "warning" }))];
    this.box.lit = null;
    this.box.draw();
    const key = JSON.stringify([this.box.remarks, rules.strays]);
    if (key !== this.remarks.key)
      put(
        this.remarks,
        rules.strays.map(strayLine),
        this.box.remarks.map((each) => this.remarkLine(each)),
      );
    this.remarks.key = key;
    this.sample.update();
  }

  remarkLine({ line, column, message, kind }) {
    const link = button(`Line ${line}`, () => this.box.goTo(line, column), { class: "link" });
    return h("p", { class: kind }, link, ` ${capital(message)}`);
  }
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
    this.settings = settingsOf("rules", { seed: 1, isOpen: true });
    const controls = (this.controls = new Controls(this.settings, () => this.update()));
    this.panel = new Panel({ draw: (answer) => this.draw(answer) });
    const fighter = (key, label) => controls.select(key, label, () => rowOptions("fighters"));
    const another = button("Another fight", () => controls.set({ seed: newSeed() }));
    const ontoggle = () => controls.set({ isOpen: this.element.open });
    this.element = h(
      "details",
      { class: "sample", name: "under-rules", open: this.settings.isOpen, ontoggle }, // one of a name is open
      h("summary", {}, "A sample fight, line by line"),
      line(fighter("a", "First fighter"), fighter("b", "Second fighter"), another),
      this.panel.element,
    );
  }

  update() {
    const { settings, panel } = this;
    if (!work.draft.rules) return;
    settings.b ??= rowNames("fighters")[1];
    this.controls.refresh();
    if (!settings.isOpen) return panel.drop();
    if (!settings.a) return panel.hold("Add a fighter, to see the rules at work.");
    panel.ask({ kind: "sample", a: { name: settings.a }, b: { name: settings.b }, seed: settings.seed });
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
      h("h3", {}, `Round ${round}: ${attacker}`),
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
