// A fight at the table. It is a seed and the players' answers, so taking one back is one answer fewer.

import { Panel, reportDownloads } from "../answers/panel.js";
import { drawRemarks } from "../answers/report.js";
import { button, capital, elements, h, put } from "../dom.js";
import { confirmed } from "../notices.js";
import { tell, work } from "../work/work.js";
import { Controls, FIRST, TACTICS, newSeed, line, mayChoose, settingsOf } from "./controls.js";
import { fielded, newPick, picker } from "./fighters.js";
import { newUnit, side } from "./sides.js";

const PLAYERS = [
  ["a", "A's choices"],
  ["b", "B's choices"],
  ["both", "Both sides' choices"],
  ["none", "No choices"],
];
const DICE = [
  ["rolled", "Rolled for me"],
  ["typed", "I roll, and type them"],
];
const KEPT =
  "You have edited the game since this fight began. It goes on under the rules that it began with.";
const HOW = "Type the number on each die, with nothing added.";

function prompt({ question, turns, learned }, faces, hasHints, reply) {
  const { kind, prompt: text, options, best, mix = [] } = question;
  const answer = (label, given, style) => button(label, () => reply(given()), { class: style, once: true });
  const share = (option) => (learned ? "about " : "") + percent(mix[options.indexOf(option)]);
  const star = learned ? " ★ seems best" : " ★ best";
  const hint = (option) => (mix.length ? ` (${share(option)} of the time)` : option === best ? star : "");
  const label = (option) => capital(option.replaceAll("_", " ")) + (hasHints ? hint(option) : "");
  faces.onkeydown = (event) => {
    if (event.key === "Enter" && !event.repeat) reply(faces.value);
  };
  const choices =
    kind === "dice"
      ? [faces, answer("Enter", () => faces.value, "primary")]
      : options.map((option) => answer(label(option), () => option, "primary"));
  const leaving = answer(
    { choice: "Choose for me", dice: "Roll for me", card: "Draw for me" }[kind],
    () => "",
  );
  const { attacker, target } = turns.at(-1);
  return [
    h("p", { class: "note" }, `${attacker}'s turn, against ${target}`),
    h("p", { class: "headline" }, capital(text)),
    kind === "dice" && h("p", { class: "note" }, HOW),
    line(choices, leaving),
  ];
}

/** A log of part of a fight must not give away how it ends. */
const logOf = (report, { a, b }, blocks, isWhole) =>
  isWhole ? report : { ...report, blocks, headline: `The fight between ${a} and ${b} is unfinished.` };

/** Controls that ask before they end a fight in which the player has made a choice or typed a roll. */
class SetupControls extends Controls {
  constructor(settings, update, fight, onEnded) {
    super(settings, update);
    Object.assign(this, { fight, onEnded });
  }

  /** A unit's own controls ask too. */
  within(settings) {
    return new SetupControls(settings, this.update, this.fight, this.onEnded);
  }

  async set(changes) {
    const question = "This starts a new fight, and discards the one that you are playing.";
    if (this.fight.answers.length && !(await confirmed(question, "Start a new fight"))) return this.refresh();
    Object.assign(this.fight, { answers: [], shown: 0, began: null });
    this.onEnded();
    super.set(changes);
  }
}

/** Only a certainty reads as 0% or 100%. */
function percent(chance) {
  if (chance > 0 && chance < 0.01) return "under 1%";
  return chance > 0.99 && chance < 1 ? "over 99%" : `${Math.round(100 * chance)}%`;
}

/** Its caption keeps it from being read as a health bar. */
function meter({ a }, chance) {
  if (typeof chance !== "number") return null;
  return [
    h("div", { class: "meter" }, h("div", { style: { width: `${100 * chance}%` } })),
    h("p", { class: "note" }, `Chance that ${a} wins from here: ${percent(chance)}`),
  ];
}

/** How the two stand after some of the turns, each of which tells of those that it changed. */
function standings({ a, b, turns, standing, shared }, count, isParty) {
  if (isParty && count < turns.length) {
    const latest = new Map(
      turns.slice(0, count).flatMap((turn) => turn.after.map((text) => [text.split(": ")[0], text])),
    );
    return h(
      "div",
      {},
      h("b", {}, `${a} against ${b}`),
      [...latest.values()].map((text) => h("p", {}, text)),
    );
  }
  const told = (name, some) =>
    some.flatMap((turn) => turn.after).findLast((text) => text.startsWith(`${name}: `));
  const sides = [a, b].map((name, side) => {
    const isFinal = !told(name, turns.slice(count));
    const earlier = told(name, turns.slice(0, count))?.slice(`${name}: `.length) ?? "as at the start";
    return h("p", {}, h("b", {}, name), h("br"), isFinal ? standing[side] : earlier);
  });
  const between = shared[Math.min(count, shared.length - 1)];
  return h(
    "div",
    { class: "standing" },
    sides[0],
    between ? h("p", { class: "between" }, between) : [],
    sides[1],
  );
}

export function play() {
  const settings = settingsOf("play", {
    a: newPick(0),
    b: newPick(1),
    partyA: [newUnit(2)],
    partyB: [newUnit(2, 1)],
    seed: newSeed(),
  });
  // `began` is the question that the fight began with, game and all, as JSON so that no rename reaches it.
  const fight = settingsOf("fight", {
    answers: settings.answers ?? [],
    shown: settings.shown ?? 0,
    began: null,
  });
  const setup = new SetupControls(settings, update, fight, () => {
    faces.value = "";
    put(slip);
  });
  const controls = new Controls(settings, update);
  const panel = new Panel({ draw, onEnd, keepsGame: true });
  const slip = h("p", { class: "error", role: "alert" });
  const kept = h("p", { class: "note" }, KEPT);
  const faces = h("input", {
    type: "text",
    "aria-label": "The dice that you rolled",
    placeholder: "such as 3 5 6",
  });
  let tried = null; // the answers before one that is yet to be accepted
  let wantsFocus = false;

  function act(changes) {
    wantsFocus = true;
    put(slip);
    Object.assign(fight, changes);
    const isBegun = fight.answers.length || fight.shown;
    fight.began = isBegun ? (fight.began ?? JSON.stringify(panel.shown.question)) : null;
    controls.set({});
    if (!panel.job && panel.shown) show();
  }

  function show() {
    panel.draw();
    if (wantsFocus) {
      panel.element.querySelector(".turn input, .turn button")?.focus();
      panel.element.querySelector(".turn").scrollIntoView({ block: "nearest" });
    }
    wantsFocus = false;
  }

  function onEnd({ error }) {
    const before = tried;
    tried = null;
    if (error && before) {
      act({ answers: before }); // what was typed stays in its box, to be corrected
      put(slip, capital(error));
    } else if (!error && panel.shown) {
      if (before) faces.value = "";
      show();
    }
  }

  /** With rolled dice the fight is known ahead, so it is shown a turn at a time. */
  function draw({ report, figures }) {
    const { turns, question, chances } = figures;
    const shown = panel.shown.question.typed_dice ? turns.length : Math.min(fight.shown, turns.length);
    const isWaiting = question && shown >= turns.length - 1;
    const isCaughtUp = isWaiting || shown === turns.length;
    const reply = (text) => {
      if (!panel.isCurrent) return;
      tried = fight.answers;
      act({ answers: [...fight.answers, text], shown: panel.shown.question.typed_dice ? 0 : turns.length });
    };
    const next = line(
      button(shown ? "Next turn" : "Begin", () => act({ shown: shown + 1 }), { class: "primary" }),
      button("Skip ahead", () => act({ shown: turns.length })),
    );
    const ending = h("p", { class: "headline" }, report.headline);
    const log = report.blocks.slice(0, isCaughtUp ? undefined : shown).filter((block) => block.lines.length);
    return [
      h(
        "div",
        { class: "turn" },
        standings(figures, isCaughtUp ? turns.length : shown, Array.isArray(panel.shown.question.a)),
        meter(figures, (isWaiting ? question.chance : null) ?? chances[Math.min(shown, chances.length - 1)]),
        isWaiting ? prompt(figures, faces, settings.hints, reply) : isCaughtUp ? ending : next,
        slip,
      ),
      log.length > 0 &&
        h(
          "div",
          { class: "log" },
          h(
            "div",
            { class: "lead" },
            h("h2", {}, "So far, the latest first"),
            reportDownloads(logOf(report, figures, log, isCaughtUp)),
          ),
          log.toReversed().map(drawRemarks),
        ),
    ];
  }

  /** The last answer, or without any the last turn shown. */
  const back = button("Take back", () => {
    const { answers, shown } = fight;
    const turns = panel.shown?.answer.figures.turns.length ?? shown;
    act(answers.length ? { answers: answers.slice(0, -1) } : { shown: Math.min(shown, turns) - 1 });
  });

  function update() {
    setup.refresh();
    controls.refresh();
    const { seed, first, players, dice, tactics } = settings;
    const isParty = settings.isParty && Boolean(work.draft.rules);
    const [a, b] = isParty ? parties.map((each) => each.units()) : [settings.a, settings.b].map(fielded);
    withParties.hidden = !work.draft.rules;
    for (const each of [whose, skill, hints]) each.hidden = !isParty && !mayChoose();
    [duelists.hidden, groups.hidden] = [isParty, !isParty];
    const asked = {
      kind: "play",
      a,
      b,
      seed,
      first,
      players,
      typed_dice: dice === "typed",
      tactics: [tactics, tactics],
    };
    const { answers } = fight;
    if (answers.length && !fight.began) {
      fight.began = JSON.stringify({ ...asked, game: work.draft.game }); // stored by the first release
      tell("settings");
    }
    const began = JSON.parse(fight.began);
    back.disabled = !answers.length && (dice === "typed" || !fight.shown);
    kept.hidden = !began || began.game === work.draft.game;
    if (began) panel.askOnce({ ...began, answers });
    else panel.ask({ ...asked, answers });
  }

  const duelists = h("div", {}, line(picker(setup, "a", "Fighter A")), line(picker(setup, "b", "Fighter B")));
  const parties = ["A", "B"].map((name) => side(setup, `party${name}`, { title: () => `Side ${name}` }));
  const groups = h("div", { class: "sides" }, elements(parties));
  const withParties = setup.check("isParty", "Several on a side");
  const whose = setup.select("players", "I make", PLAYERS);
  const skill = setup.select("tactics", "The computer's tactics", TACTICS);
  const hints = controls.check("hints", "Mark the best choice");
  hints.addEventListener("change", () => panel.shown && show());
  const newFight = () => {
    wantsFocus = true;
    setup.set({ seed: newSeed() });
  };
  const element = h(
    "div",
    {},
    h(
      "details",
      { class: "figures", open: matchMedia("(min-width: 900px)").matches },
      h("summary", {}, "Fighters and settings"),
      duelists,
      groups,
      line(
        whose,
        setup.select("dice", "Dice", DICE),
        setup.select("first", "First blow", FIRST),
        skill,
        withParties,
      ),
    ),
    line(button("New fight", newFight), back, hints),
    kept,
    panel.element,
  );
  return { element, update };
}
