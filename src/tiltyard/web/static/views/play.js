// A fight at the table. It is a seed and the players' answers, so taking one back is one answer fewer.

import { Panel, reportDownloads } from "../answers/panel.js";
import { drawRemarks } from "../answers/report.js";
import { button, capital, h, put } from "../dom.js";
import { Controls, FIRST, TACTICS, newSeed, row, settingsOf } from "./controls.js";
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
  return [h("p", { class: "headline" }, capital(text)), row(choices, leaving)];
}

function meter({ a, b }, chance) {
  if (typeof chance !== "number") return null;
  const bar = h(
    "div",
    { class: "meter", title: "Each side's chance to win from here" },
    h("div", { style: { width: `${100 * chance}%` } }),
  );
  return h("div", { class: "odds" }, h("b", {}, a), bar, h("b", {}, b));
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
    const { turns, question, chances, standing } = figures;
    const shown = settings.dice === "typed" ? turns.length : Math.min(settings.shown, turns.length);
    const isWaiting = question && shown >= turns.length - 1;
    const isCaughtUp = isWaiting || shown === turns.length;
    const reply = (text) => {
      if (panel.job) return;
      tried = settings.answers;
      act({ answers: [...settings.answers, text], shown: turns.length });
    };
    const next = row(
      button(shown ? "Next turn" : "Begin", () => act({ shown: shown + 1 }), { class: "primary" }),
      button("Skip ahead", () => act({ shown: turns.length })),
    );
    const ending = h("p", { class: "headline" }, report.headline);
    const log = report.blocks.slice(0, isCaughtUp ? undefined : shown).filter((block) => block.lines.length);
    return [
      h(
        "div",
        { class: "turn" },
        meter(figures, chances[Math.min(shown, chances.length - 1)]),
        isCaughtUp &&
          h(
            "div",
            { class: "odds note" },
            standing.map((each) => h("span", {}, each)),
          ),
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

  const back = button("Take back", () => act({ answers: settings.answers.slice(0, -1) }));

  function update() {
    controls.refresh();
    const { a, b, seed, first, players, dice, tactics, answers } = settings;
    back.disabled = !answers.length;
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
    row(picker(controls, "a", "Fighter A", AFRESH)),
    row(picker(controls, "b", "Fighter B", AFRESH)),
    row(
      controls.select("players", "I make", PLAYERS, afresh),
      controls.select("dice", "Dice", DICE, afresh),
      controls.select("first", "First blow", FIRST, afresh),
      controls.select("tactics", "The computer's tactics", TACTICS, afresh),
    ),
    row(
      button("New fight", () => act({ seed: newSeed(), ...AFRESH })),
      back,
      hints,
    ),
    panel.element,
  );
  return { element, update };
}
