// Whether the game meets its goals, the edits that would make it, and a verdict on every row.

import { Panel } from "../answers/panel.js";
import { button, h, put } from "../dom.js";
import { propose, rowNames, tell, work } from "../work/work.js";
import { Controls, line, settingsOf } from "./controls.js";

const TABS = [
  ["verdicts", "Verdicts"],
  ["goals", "Goals and tuning"],
];
const ABOUT =
  "Tuning looks for the fewest, smallest edits that meet every goal. Nothing changes until you apply them.";

/** Without goals of its own, a game with gear is held to the usual ones. */
const hasGoals = () => ["goals", "weapons", "armor"].some((part) => rowNames(part).length);

/** Tuning runs only when asked, and proposes a game. */
function tuner(controls) {
  const panel = new Panel({ doing: "Tuning", onEnd: update });
  const tune = () => {
    panel.run({
      kind: "tune",
      game: work.draft.game,
      seed: controls.whole("seed"),
      budget: controls.whole("budget"),
    });
    update();
  };
  const tuning = button("Tune", tune, { class: "primary" });
  const decision = h("div", { class: "decision", role: "status" });

  let applied = null; // the answer whose edits are in the game, and the game just after them
  async function apply({ question, answer }) {
    if (await propose({ before: question.game, after: answer.game }))
      applied = { answer, game: work.draft.game };
    update();
  }

  function offer({ question, answer }) {
    if (!answer.figures.edits.length || question !== panel.question) return null;
    const { game } = work.draft;
    if (game === answer.game || (applied?.answer === answer && applied.game === game)) {
      const undo = () => propose({ before: answer.game, after: question.game });
      return [h("p", {}, "These edits are applied."), button("Undo the tuning", undo, { once: true })];
    }
    const applying = (label, kind) => button(label, () => apply(panel.shown), { class: kind, once: true });
    if (panel.isCurrent) return [h("p", {}, "These edits are only proposed."), applying("Apply", "primary")];
    return [
      h("p", {}, "The game has changed since this tuning. Tune again for edits that fit it."),
      applying("Make its edits anyway"),
    ];
  }

  function update() {
    panel.review();
    const hadFocus = decision.contains(document.activeElement);
    tuning.disabled = Boolean(panel.job) || work.draft.faults.length > 0 || !hasGoals();
    put(decision, panel.shown && !panel.job && offer(panel.shown));
    if (hadFocus) decision.querySelector("button")?.focus();
  }

  const settings = line(
    tuning,
    controls.number("budget", "Tables to try", { placeholder: "usual" }),
    controls.number("seed", "Seed", { min: 0, placeholder: 0 }),
  );
  const about = h("p", { class: "note" }, ABOUT);
  return { element: h("div", {}, h("h2", {}, "Tuning"), about, settings, decision, panel.element), update };
}

export function balance() {
  const settings = settingsOf("balance", { tab: "verdicts" });
  const controls = new Controls(settings, update);
  const verdicts = new Panel({ doing: "Fighting every row against its rivals" });
  const check = new Panel({ doing: "Checking the goals", isFolded: true });
  const tuning = tuner(controls);
  const editing = button("Edit the goals", () => tell("edit-part", "goals"));

  const goals = h("div", {}, h("div", { class: "tools" }, h("h2", {}, "Goals"), editing), check.element);
  const pages = { verdicts: verdicts.element, goals: h("div", { class: "stack" }, goals, tuning.element) };
  const page = h("div");

  function update() {
    controls.refresh();
    if (page.firstChild !== pages[settings.tab]) put(page, pages[settings.tab]);
    if (settings.tab === "verdicts") verdicts.ask({ kind: "verdicts" });
    else if (hasGoals()) check.ask({ kind: "check" });
    else check.hold("This game has no goals yet. Add one under Goals.");
    tuning.update();
  }

  return { element: h("div", {}, controls.tabs("tab", "Parts of the balance", TABS), page), update };
}
