// The bar above an answer that proposes edits, which applies them or takes them back.

import { button, h, put } from "../dom.js";
import { propose, work } from "../work/work.js";

/** `proposed(answer)` gives { game, edits }. `noun` names the work, and `again` says how to repeat it. */
export function decision(panel, { proposed, noun, again, onChange }) {
  const element = h("div", { class: "decision", role: "status" });
  let applied = null; // the proposed game whose edits are in, and the game just after them

  const isApplied = (game) =>
    game === work.draft.game || (applied?.proposed === game && applied.game === work.draft.game);

  async function apply(before, after) {
    if (await propose({ before, after })) applied = { proposed: after, game: work.draft.game };
    onChange();
  }

  function offer({ question, answer }) {
    const { game, edits } = proposed(answer);
    if (!edits.length || question !== panel.question) return null;
    if (isApplied(game)) {
      const undo = () => propose({ before: game, after: question.game });
      return [h("p", {}, "These edits are applied."), button(`Undo the ${noun}`, undo, { once: true })];
    }
    // If another of the answer's tables is applied, this one takes its place.
    const before = panel.isCurrent ? work.draft.game : question.game;
    const applying = (label, kind) => button(label, () => apply(before, game), { class: kind, once: true });
    if (panel.isCurrent) return [h("p", {}, "These edits are only proposed."), applying("Apply", "primary")];
    return [
      h("p", {}, `The game has changed since this ${noun}. ${again} for edits that fit it.`),
      applying("Make its edits anyway"),
    ];
  }

  function update() {
    panel.review();
    const hadFocus = element.contains(document.activeElement);
    put(element, panel.shown && !panel.job && offer(panel.shown));
    if (hadFocus) element.querySelector("button")?.focus();
  }

  return { element, update };
}
