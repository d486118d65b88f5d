// A fight at the table. It is a seed and the players' answers, so taking one back is one answer fewer.

import { Panel, reportDownloads } from "../answers/panel.js";
import { drawRemarks } from "../answers/report.js";
import { button, capital, h, put } from "../dom.js";
import { Controls, FIRST, TACTICS, newSeed, line, settingsOf } from "./controls.js";
import { fielded, newPick, picker } from "./fighters.js";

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
const AFRESH = { answers: [], shown: 0 };

function prompt({ kind, prompt: text, options, best }, hasHints, reply) {
  const label = (option) =>
    capital(option.replaceAll("_", " ")) + (hasHints && option === best ? " ★ best" : "");
  const onkeydown = (event) => event.key === "Enter" && reply(faces.value);
  const faces = h("input", {
    type: "text",
    "aria-label": "The dice that you rolled",
    placeholder: "such as 3 5 6",
    onkeydown,
  });
  const choices =
    kind === "dice"
      ? [faces, button("Enter", () => reply(faces.value), { class: "primary" })]
      : options.map((option) => button(label(option), () => reply(option), { class: "primary" }));
  const leaving = button({ choice: "Choose for me", dice: "Roll for me", card: "Draw for me" }[kind], () =>
    reply(""),
  );
  return [h("p", { class: "headline" }, capital(text)), line(choices, leaving)];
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
function standings({ a, b, turns, standing }, count) {
  const told = (name, some) =>
    some.flatMap((turn) => turn.after).findLast((text) => text.startsWith(`${name}: `));
  const sides = [a, b].map((name, side) => {
    const isFinal = !told(name, turns.slice(count));
    const earlier = told(name, turns.slice(0, count))?.slice(`${name}: `.length) ?? "as at the start";
    return h("p", {}, h("b", {}, name), h("br"), isFinal ? standing[side] : earlier);
  });
  return h("div", { class: "standing" }, sides);
}

export function play() {
  const settings = settingsOf("play", { a: newPick(0), b: newPick(1), seed: newSeed(), ...AFRESH });
  const controls = new Controls(settings, update);
  const panel = new Panel({ draw, onEnd });
  const slip = h("p", { class: "error", role: "alert" });
  let tried = null; // the answers before one that is yet to be accepted
  let wantsFocus = false;

  function act(changes) {
    wantsFocus = true;
    put(slip);
    controls.set(changes);
    if (!panel.job && panel.shown) show();
  }

  function show() {
    panel.draw();
    if (wantsFocus) panel.element.querySelector(".turn input, .turn button")?.focus();
    wantsFocus = false;
  }

  function onEnd({ error }) {
    const before = tried;
    tried = null;
    if (error && before) {
      controls.set({ answers: before });
      put(slip, capital(error));
    } else if (!error && panel.shown) show();
  }

  /** With rolled dice the fight is known ahead, so it is shown a turn at a time. */
  function draw({ report, figures }) {
    const { turns, question, chances } = figures;
    const shown = settings.dice === "typed" ? turns.length : Math.min(settings.shown, turns.length);
    const isWaiting = question && shown >= turns.length - 1;
    const isCaughtUp = isWaiting || shown === turns.length;
    const reply = (text) => {
      if (panel.job) return;
      tried = settings.answers;
      act({ answers: [...settings.answers, text], shown: turns.length });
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
        standings(figures, isCaughtUp ? turns.length : shown),
        meter(figures, chances[Math.min(shown, chances.length - 1)]),
        isWaiting ? prompt(question, settings.hints, reply) : isCaughtUp ? ending : next,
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
            reportDownloads({ ...report, blocks: log }),
          ),
          log.toReversed().map(drawRemarks),
        ),
    ];
  }

  /** The last answer, or without any the last turn shown. */
  const back = button("Take back", () => {
    const { answers, shown } = settings;
    const turns = panel.shown?.answer.figures.turns.length ?? shown;
    act(answers.length ? { answers: answers.slice(0, -1) } : { shown: Math.min(shown, turns) - 1 });
  });

  function update() {
    controls.refresh();
    const { a, b, seed, first, players, dice, tactics, answers } = settings;
    back.disabled = !answers.length && (dice === "typed" || !settings.shown);
    panel.ask({
      kind: "play",
      a: fielded(a),
      b: fielded(b),
      seed,
      first,
      players,
      typed_dice: dice === "typed",
      tactics: [tactics, tactics],
      answers,
    });
  }

  const afresh = () => AFRESH;
  const hints = controls.check("hints", "Mark the best choice");
  hints.addEventListener("change", () => panel.shown && show());
  const element = h(
    "div",
    {},
    line(picker(controls, "a", "Fighter A", AFRESH)),
    line(picker(controls, "b", "Fighter B", AFRESH)),
    line(
      controls.select("players", "I make", PLAYERS, afresh),
      controls.select("dice", "Dice", DICE, afresh),
      controls.select("first", "First blow", FIRST, afresh),
      controls.select("tactics", "The computer's tactics", TACTICS, afresh),
    ),
    line(
      button("New fight", () => act({ seed: newSeed(), ...AFRESH })),
      back,
      hints,
    ),
    panel.element,
  );
  return { element, update };
}
