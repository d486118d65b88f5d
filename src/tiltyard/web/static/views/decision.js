// The bar above an answer that proposes edits, which applies them or takes them back.

import { button, h, put } from "../dom.js";
import { propose, work } from "../work/work.js";

/** `proposed(answer)` gives { game, edits }. `noun` names the work, and `again` says how to repeat it. */
export function decision(panel, { proposed, noun, again, onChange }) {
  const element = h("div", { class: "decision", role: "status" });
  let last = null; // the `game` that was applied, in answer to `question`, and the designer's own `before` and `after` it

  const applied = () =>
    last?.question === panel.shown.question && last.after === work.draft.game ? last : null;

  /** If another of the answer's tables is applied, this one takes its place. */
  async function apply(question, game) {
    const earlier = applied();
    const isOwn = panel.shown.answer.games?.includes(work.draft.game);
    const made = await propose({
      before: earlier?.game ?? (isOwn ? work.draft.game : question.game),
      after: game,
    });
    if (made) last = { question, game, before: earlier?.before ?? made.before, after: made.after };
    onChange();
  }

  function offer({ question, answer }) {
    const { game, edits } = proposed(answer);
    if (!edits.length) return null;
    if (applied()?.game === game || game === work.draft.game) {
      const { before, after } = applied() ?? { before: question.game, after: game };
      const undo = () => propose({ before: after, after: before });
      return [h("p", {}, "These edits are applied."), button(`Undo the ${noun}`, undo, { once: true })];
    }
    const applying = (label, kind) => button(label, () => apply(question, game), { class: kind, once: true });
    if (panel.isCurrent) return [h("p", {}, "These edits are only proposed."), applying("Apply", "primary")];
    return [
      h("p", {}, `${again} for edits that fit the game as it is now.`),
      applying("Make its edits anyway"),
    ];
  }

  function update() {
    const hadFocus = element.contains(document.activeElement);
    put(element, panel.isAnswered && offer(panel.shown));
    if (hadFocus) element.querySelector("button")?.focus();
  }

  return { element, update };
}
