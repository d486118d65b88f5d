// A verdict on every row, whether the game meets its goals, the edits that would make it, and fair prices.

import { Panel } from "../answers/panel.js";
import { button, h, put } from "../dom.js";
import { tell } from "../work/work.js";
import { Controls, line, settingsOf } from "./controls.js";
import { prices } from "./prices.js";
import { hasGoals, tuning } from "./tuning.js";

export function balance() {
  const settings = settingsOf("balance", { tab: "verdicts" });
  const controls = new Controls(settings, update);
  const everyDuel = line(controls.check("isComplete", "Fight every duel"));
  const onAnswer = ({ figures }) =>
    (everyDuel.hidden = !settings.isComplete && figures.classes.every((each) => each.complete));
  const verdicts = new Panel({ doing: "Fighting every row against its rivals", onAnswer });
  everyDuel.hidden = !settings.isComplete; // only a long table has duels to leave out
  const check = new Panel({ doing: "Checking the goals", isFolded: true });
  const [tuner, pricer] = [tuning(controls), prices(controls)];
  const editing = button("Edit the goals", () => tell("edit-part", "goals"));

  const goals = h("div", {}, check.element, line(editing));
  const pages = {
    verdicts: h("div", {}, verdicts.element, everyDuel),
    goals: h("div", { class: "stack" }, tuner.element, goals),
    prices: pricer.element,
  };
  const page = h("div");

  function update() {
    controls.refresh();
    if (page.firstChild !== pages[settings.tab]) put(page, pages[settings.tab]);
    if (settings.tab === "verdicts") verdicts.ask({ kind: "verdicts", quick: !settings.isComplete });
    else if (settings.tab === "prices") pricer.update();
    else if (hasGoals()) check.ask({ kind: "check" });
    else check.hold("This game has no goals yet. Add one under Goals.");
    if (settings.tab === "goals") tuner.update();
  }

  return { element: page, update };
}
