// One question and its answer. Every view shows its answers in panels, and a panel alone decides whether an
// answer is current: it must be to the question that the controls now ask, about the game as it now is.
// Any other stays in sight, grayed. A late answer never replaces a newer one.

import * as api from "../api.js";
import { button, capital, h, put } from "../dom.js";
import { deletedIn } from "../work/choices.js";
import { on, work } from "../work/work.js";
import { downloads } from "./downloads.js";
import { drawReport } from "./report.js";

const STALE =
  "These answers are from before the error in the game. Mend it, or undo, and they will catch up.";
const OTHER_GAME = "The game has changed since this answer.";
const OTHER_QUESTION = "The settings have changed since this answer.";

// If these have to be simulated, a rough answer comes first.
const SHARPENED = ["duel", "attack", "battle", "day", "grid", "card"];
// If these are stopped, they answer with their best so far.
const SEARCHES = ["tune", "matters", "encounters", "builds"];

const busy = new Set();

const reviewAll = () =>
  work.draft && document.querySelectorAll(".panel").forEach((each) => each.panel.review());

on("waiting", reviewAll);
for (const type of ["open", "close"])
  on(type, () => busy.forEach((panel) => panel.question.game && panel.drop()));
on("change", () => {
  // A tuning is the designer's to stop, and its edits can still be made to the changed game.
  for (const panel of busy) {
    const isOutdated = panel.followsGame && panel.question.game !== work.draft?.game;
    if (isOutdated && panel.question.kind !== "tune") panel.halt("Stopped, because the game has changed.");
  }
  reviewAll();
});

const apartFromGame = (question) => JSON.stringify({ ...question, game: null });

function isInSight(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}

/** A grid may be larger than the screen, and the edited row far down it. */
function reveal(moved) {
  if (!moved.some(isInSight)) moved[0]?.scrollIntoView({ block: "nearest", inline: "center" });
}

export class Panel {
  /**
   * Options: `doing` names the work; `draw` replaces the drawing of an answer; `isPlain` leaves out pins and
   * downloads; `onAnswer` and `onEnd` hear of it, and `onChange` of any halt too; `squares` gives each square of a heat map its action;
   * `keepsGame` is for questions about a game of their own, and not the one being edited;
   * `pictures` is how many of its charts show before the rest is folded away; `isOpen` unfolds the figures under a chart, and `isFolded` folds long remarks.
   */
  constructor(options = {}) {
    this.options = options;
    this.job = this.question = this.offered = this.shown = this.before = this.pinned = null;
    this.unfolded = new Map();
    this.message = h("div", { class: "message", role: "status" });
    this.body = h("div", { class: "reports" });
    this.element = h("section", { class: "panel" }, this.message, this.body);
    this.element.panel = this;
  }

  get followsGame() {
    return Boolean(this.question?.game) && !this.options.keepsGame;
  }

  get isAnswered() {
    return Boolean(this.shown) && this.shown.question === this.question && !this.shown.isRough;
  }

  /** Why the answer to the question last asked no longer holds, if so. A tuning's holds for its own tables too. */
  get outdated() {
    const { question, answer } = this.shown;
    if (this.followsGame && ![question.game, ...(answer.games ?? [])].includes(work.draft.game))
      return OTHER_GAME;
    return this.offered && apartFromGame(this.offered) !== apartFromGame(question) ? OTHER_QUESTION : null;
  }

  get isCurrent() {
    return this.isAnswered && !this.outdated;
  }

  review() {
    if (!this.isAnswered) return;
    if (this.outdated) this.mark("stale", h("p", { class: "warning" }, this.outdated));
    else this.mark(this.followsGame && work.isBehind ? "working" : "done");
  }

  /** For long work that waits for `start`: the question that the controls would ask now. */
  offer(question) {
    this.offered = structuredClone(question);
    this.review();
  }

  start(game = work.draft.game) {
    this.run({ ...this.offered, game });
  }

  /** Ask about the game as it stands, unless that has been asked already. */
  ask(asked) {
    const question = { ...asked, game: work.draft.game };
    if (work.draft.faults.length)
      return this.hold(this.shown ? STALE : "Mend the error in the game, or undo, to see this.");
    const deleted = deletedIn(question);
    if (deleted) return this.hold(`"${deleted}" has been deleted. Choose another, or undo.`);
    this.askOnce(question);
  }

  askOnce(question) {
    if (JSON.stringify(question) !== JSON.stringify(this.question)) this.run(structuredClone(question));
  }

  /** Ask nothing, and say why. */
  hold(why) {
    this.drop();
    this.mark("stale", h("p", { class: "warning" }, why));
  }

  /** Give up the work in hand, and offer to do it again for the game and the controls as they then are. */
  halt(why, kind = "warning") {
    const { question, followsGame } = this;
    const again = () => {
      this.run({ ...(this.offered ?? question), ...(followsGame && { game: work.draft.game }) });
      this.options.onChange?.();
    };
    this.drop();
    // It is not asked again unbidden, unless the game has changed.
    if (!followsGame || question.game === work.draft.game) this.question = question;
    const state = kind === "error" ? "failed" : "stale";
    this.mark(state, h("p", { class: kind }, why), button("Try again", again));
    this.options.onChange?.();
  }

  async run(question) {
    this.drop();
    const { step } = work;
    Object.assign(this, { question, progress: null });
    busy.add(this);
    this.mark("working");
    const isSharpened = SHARPENED.includes(question.kind);
    let status = await this.follow(isSharpened ? { ...question, rough: true } : question);
    if (isSharpened && status?.answer?.figures.method === "simulated") {
      this.accept({ question, step, answer: status.answer, isRough: true });
      this.showProgress({});
      status = await this.follow(question);
    }
    if (!status) return;
    this.job = null;
    busy.delete(this);
    if (status.answer) this.accept({ question, step, answer: status.answer });
    else if (!status.error) this.halt("Stopped.");
    else if (status.mayPass) this.halt(capital(status.error), "error");
    else this.mark("failed", h("p", { class: "error" }, capital(status.error)));
    this.options.onChange?.();
    this.options.onEnd?.(status);
  }

  /** Gives the job's last status, or null if it has been given up meanwhile. */
  async follow(question) {
    const job = api.ask(question, (status) => this.job === job && this.showProgress(status));
    this.job = job;
    const status = await job.ended;
    return this.job === job ? status : null;
  }

  get isRough() {
    return Boolean(this.shown?.isRough) && this.shown.question === this.question;
  }

  drop() {
    this.job?.stop();
    this.job = this.question = null;
    busy.delete(this);
  }

  cancel() {
    if (SEARCHES.includes(this.question.kind)) this.job.stop();
    else this.halt(this.isRough ? "Canceled, so this answer is only rough." : "Canceled.");
  }

  mark(state, ...message) {
    this.element.dataset.state = state;
    this.element.classList.toggle("rough", this.isRough);
    this.element.ariaBusy = state === "working";
    put(this.message, message);
  }

  showProgress({ done = 0, total, waiting_for: why, findings = [] }) {
    if (!this.progress) {
      const label = SEARCHES.includes(this.question.kind) ? "Stop and keep the best" : "Cancel";
      this.progress = {
        bar: h("progress", { "aria-label": "Progress" }),
        text: h("span", { class: "note" }),
        found: h("ul", { class: "findings", "aria-label": "Found so far", hidden: true }),
      };
      this.mark(
        "working",
        h(
          "div",
          { class: "progress" },
          this.progress.text,
          this.progress.bar,
          button(label, () => this.cancel()),
          this.progress.found,
        ),
      );
    }
    const text = `${why ?? (this.isRough ? "Sharpening a rough answer" : (this.options.doing ?? "Working"))}…`;
    if (this.progress.text.textContent !== text) put(this.progress.text, text);
    const { found } = this.progress;
    found.append(...findings.slice(found.children.length).map((each) => h("li", {}, each)));
    found.hidden = !found.children.length;
    if (done && total) Object.assign(this.progress.bar, { max: total, value: done });
  }

  /** What moved is measured from before the whole edit, and not from its last keystroke. */
  accept(now) {
    const last = this.shown;
    const isEdit = last && now.question.game && apartFromGame(last.question) === apartFromGame(now.question);
    if (!isEdit) this.before = null;
    else if (last.step !== now.step && !last.isRough) this.before = last.answer.report;
    this.shown = now;
    if (now.isRough) this.progress = null;
    this.review();
    const scrolled = [...this.body.querySelectorAll(".scroll")].map((each) => each.scrollLeft);
    this.draw();
    this.body
      .querySelectorAll(".scroll")
      .forEach((each, at) => scrolled[at] && each.scrollTo(scrolled[at], 0));
    if (isEdit && this.options.squares) reveal([...this.body.querySelectorAll(".moved")]);
    this.options.onAnswer?.(now.answer);
  }

  pin(report) {
    this.pinned = report;
    this.draw();
    this.body.querySelector(".pin")?.focus();
  }

  draw() {
    const { answer, question } = this.shown;
    const { draw, isPlain, isOpen, isFolded, pictures, squares } = this.options;
    const earlier = this.isRough ? null : this.before; // or noise would show as a change
    if (draw) return put(this.body, draw(answer, earlier));
    const { pinned, unfolded } = this;
    const shared = { unfolded, isOpen, isFolded, isPlain, pictures };
    const pinning = button(pinned ? "Pin this instead" : "Pin", () => this.pin(answer.report), {
      class: "pin",
      title: "Keep this answer, to compare with the next",
    });
    const tools = !isPlain && [pinned !== answer.report && pinning, reportDownloads(answer.report)];
    const before = isPlain ? null : (pinned ?? earlier);
    const unpinning = button("Unpin", () => this.pin(null), { class: "pin", "aria-pressed": true });
    const isAlone = !pinned || pinned === answer.report;
    put(
      this.body,
      drawReport(answer.report, {
        ...shared,
        before,
        isPinned: !isAlone,
        squares: squares?.(answer, question),
        tools: [pinned && isAlone && unpinning, tools],
      }),
      !isAlone &&
        drawReport(pinned, { ...shared, label: "Pinned", tools: [unpinning, reportDownloads(pinned)] }),
    );
  }
}

export const reportDownloads = (report) =>
  downloads(() => report, ["html", "xlsx", "csv", "md"], "this report");
