// Common rules, to insert by name. Each is fitted to the rules in hand, around the line that harms the foe.

import { declared } from "./vocabulary.js";

const blowAt = (victim, signs) =>
  new RegExp(String.raw`^([ \t]+)(${victim})\.([\p{L}\d_]+) *([${signs}])= *([^#\n]*[^#\s]).*$`, "mu");
const BLOWS = [blowAt("foe", "-+"), blowAt(String.raw`(?!my\.|our\.)[\p{L}\d_]+`, "-")]; // the likelier first
const TURN = /^(?:turn|exchange) *:[ \t]*(?:#.*)?$/m;

// Each gives any new `tracks` and `ending`, and the lines for the `start` of a turn or for `after` its blow.
export const RECIPES = {
  "Critical hits": ({ name, harm, amount }) => ({
    after: [
      "# Critical hits: one blow in ten does its damage twice.",
      `${name("critical")} = 1d10 = 10`,
      `if ${name("critical")}:`,
      `\t${harm(amount)}`,
    ],
  }),
  Advantage: ({ name, isHurt }) => ({
    start: [
      `# Advantage: against a hurt foe, keep the better of two dice. Use ${name("best_die")} in your roll to hit.`,
      `${name("best_die")} = 2d20kh1 if ${isHurt("foe")} else 1d20`,
    ],
  }),
  "Wound penalty": ({ name, isHurt }) => ({
    start: [
      `# Wound penalty: 1 when badly hurt. Subtract ${name("penalty")} from your roll to hit.`,
      `${name("penalty")} = 1 if ${isHurt("my")} else 0`,
    ],
  }),
  "Hit locations": ({ name, harm, victim }) => ({
    tracks: [`${name("winded")} = no`],
    start: [`if my.${name("winded")}:`, `\tmy.${name("winded")} = no`, "\tstop"],
    after: [
      "# Hit locations: a blow to the head does 2 more, and one to the gut costs the foe a turn.",
      `${name("location")} = 1d6`,
      `if ${name("location")} = 6:`,
      `\t${harm(2)}`,
      `elif ${name("location")} = 5:`,
      `\t${victim}.${name("winded")} = yes`,
    ],
  }),
  Morale: ({ name, isHurt, victim }) => ({
    tracks: [`${name("running")} = no`],
    ending: `out when ${name("running")} as fled`,
    after: [
      "# Morale: a badly hurt foe runs unless it rolls 7 or less.",
      `if ${isHurt(victim)} and 2d6 > 7:`,
      `\t${victim}.${name("running")} = yes`,
    ],
  }),
  Healing: ({ name, isHurt, heal }) => ({
    tracks: [`${name("potions")} = 1`],
    start: [
      "# Healing: a badly hurt fighter may spend its turn on a potion.",
      `if my.${name("potions")} > 0 and ${isHurt("my")}:`,
      `\t${name("remedy")} = choose("drink", "fight on")`,
      `\tif ${name("remedy")} = "drink":`,
      `\t\tmy.${name("potions")} -= 1`,
      `\t\t${heal("2d4")}`,
      "\t\tstop",
    ],
  }),
};

/** The words in which these rules harm and heal, on a track that counts down or up. */
function termsOf(text, [, , victim, track, sign, amount]) {
  const all = declared(text);
  const start = all.find(({ heading, name }) => heading === "tracks" && name === track)?.value ?? "";
  const [, full = "4"] = /^([\p{L}\d_]+)(?: down to .*| up to .*)?$/u.exec(start) ?? [];
  const isColumn = all.some(({ heading, name }) => heading === "fighter" && name === full);
  return {
    amount,
    victim,
    harm: (by) => `${victim}.${track} ${sign}= ${by}`,
    heal: (by) => `my.${track} ${sign === "-" ? "+" : "-"}= ${by}`,
    isHurt: (who) =>
      `${who}.${track} ${sign === "+" ? ">= 2" : `<= ${isColumn ? `${who}.` : ""}${full} / 2`}`,
    name: (wanted) => {
      let free = wanted;
      for (let number = 2; all.some(({ name }) => name === free); number++) free = `${wanted}_${number}`;
      return free;
    },
  };
}

/** The insertions, each { from, insert }, that add a recipe. Its own lines are the last. */
export function insertions(recipe, text, unit) {
  const [turn, heading] = [TURN.exec(text), /^tracks *:.*(?:\n[ \t]+\S.*)*/m.exec(text)];
  const blow =
    turn && BLOWS.map((each) => each.exec(text.slice(turn.index)) ?? each.exec(text)).find(Boolean);
  if (!blow || !heading)
    throw new Error('A recipe needs tracks, and a turn with a line such as "foe.hp -= damage".');
  const { tracks = [], ending, start = [], after = [] } = recipe(termsOf(text, blow));
  const end = (found) => found.index + found[0].length + text.length - found.input.length;
  const marginUnder = (found) => /\n([ \t]+)\S/.exec(text.slice(found.index))?.[1] ?? unit;
  const lines = (some, margin) => some.map((line) => `\n${margin}${line.replaceAll("\t", unit)}`).join("");
  // Without an ending of their own, rules end at 0 health. That must be said once there is another.
  const usual = !/^out when/m.test(text) && /^health +([^#\n]*[^#\s])/m.exec(text);
  const endings = ending ? [...(usual ? [`out when ${usual[1]} <= 0`] : []), ending, ""] : [];
  return [
    { from: end(heading), insert: lines(tracks, marginUnder(heading)) },
    { from: turn.index, insert: endings.map((line) => `${line}\n`).join("") },
    { from: end(turn), insert: lines(start, marginUnder(turn)) },
    { from: end(blow), insert: lines(after, blow[1]) },
  ].filter(({ insert }) => insert);
}
