// Common rules, to insert by name. Each is fitted to the rules in hand: to the line that harms the foe, or to the roll to hit.

import { attackRolls } from "./attackroll.js";
import { declared } from "./vocabulary.js";

const blowAt = (victim, signs) =>
  new RegExp(
    String.raw`^([ \t]+)(${victim})\.([\p{L}\d_]+)(\[[^\]\n]*\])? *([${signs}])= *([^#\n]*[^#\s]).*$`,
    "mud",
  );
const BLOWS = [blowAt("foe", "-+"), blowAt(String.raw`(?!my\.|our\.)[\p{L}\d_]+`, "-")]; // the likelier first
const TURN = /^(?:turn|exchange) *:[ \t]*(?:#.*)?$/m;

// Each gives any new `tracks`, `ending` and `define`, the lines for the `start` of a turn or for `after` its blow,
// and what becomes of the `roll` to hit.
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
    define: [
      "# Advantage: a fighter attacks better when its target is badly hurt.",
      `define ${name("advantage")}(target):`,
      `\treturn ${isHurt("target")}`,
    ],
    roll: ({ target, twice, plus }) => (twice ?? plus)(`${name("advantage")}(${target})`),
  }),
  "Wound penalty": ({ name, isHurt }) => ({
    define: [
      "# Wound penalty: a badly hurt fighter attacks less well.",
      `define ${name("wound_penalty")}(fighter):`,
      `\treturn 1 if ${isHurt("fighter")} else 0`,
    ],
    roll: ({ roller, minus }) => minus(`${name("wound_penalty")}(${roller})`),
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
      ...heal("2d4").map((line) => `\t\t${line}`),
      "\t\tstop",
    ],
  }),
};

/** How a fighter's track stands now and when it is full, as the rules would write them. It may have parts. */
function healthOf(all, track, hasParts) {
  const valueOf = (heading, name) =>
    all.find((each) => each.heading === heading && each.name === name)?.value;
  const start = valueOf("tracks", track) ?? "";
  const [, full = "4"] = /^([\p{L}\d_]+)(?: (?:down to|up to|for each) .*)?$/u.exec(start) ?? [];
  const column = valueOf("fighter", full);
  const whole = (who) => (column ? `${who}.${full}` : full);
  if (!hasParts) return { now: (who) => `${who}.${track}`, whole };
  const count = start.split(",").length;
  return {
    now: (who) => `sum(${who}.${track})`,
    whole: (who) => (column?.includes("for each") ? `sum(${whole(who)})` : `${count} * ${whole(who)}`),
  };
}

/** The words in which these rules harm and heal, on a track that counts down or up. */
function termsOf(text, [, , victim, track, part = "", sign, amount]) {
  const { now, whole } = healthOf(declared(text), track, Boolean(part));
  const taken = new Set(text.replace(/#.*|"[^"\n]*"/g, "").match(/[\p{L}\d_]+/gu));
  const name = (wanted) => {
    let free = wanted;
    for (let number = 2; taken.has(free); number++) free = `${wanted}_${number}`;
    return free;
  };
  const mend = sign === "-" ? "+=" : "-=";
  return {
    amount,
    victim,
    name,
    harm: (by) => `${victim}.${track}${part} ${sign}= ${by}`,
    heal: (by) =>
      part
        ? [`for each ${name("limb")} in my.${track}:`, `\tmy.${track}[${name("limb")}] ${mend} 1`]
        : [`my.${track} ${mend} ${by}`],
    isHurt: (who) => `${now(who)} ${sign === "+" ? ">= 2" : `<= ${whole(who)} / 2`}`,
  };
}

/** The changes, each { from, to, insert }, that add a recipe. The last is the one to show. */
export function insertions(recipe, text, unit) {
  const [turn, heading] = [TURN.exec(text), /^tracks *:.*(?:\n[ \t]+\S.*)*/m.exec(text)];
  const inTurn = turn && " ".repeat(turn.index) + text.slice(turn.index);
  const blow = turn && BLOWS.map((each) => each.exec(inTurn) ?? each.exec(text)).find(Boolean);
  if (!blow || !heading)
    throw new Error('A recipe needs tracks, and a turn with a line such as "foe.hp -= damage".');
  const { tracks = [], ending, define, roll, start = [], after = [] } = recipe(termsOf(text, blow));
  const end = (found) => found.index + found[0].length;
  const marginUnder = (found) => /\n([ \t]+)\S/.exec(text.slice(found.index))?.[1] ?? unit;
  const lines = (some, margin) => some.map((line) => `\n${margin}${line.replaceAll("\t", unit)}`).join("");
  // Without an ending of their own, rules end at 0 health. That must be said once there is another.
  const usual = !/^out when/m.test(text) && /^health +([^#\n]*[^#\s])/m.exec(text);
  const above = ending ? [...(usual ? [`out when ${usual[1]} <= 0`] : []), ending] : define;
  const comments = /(?<=^|\n)(?:#.*\n)*$/.exec(text.slice(0, turn.index))[0]; // which stay with the turn
  const rolls = roll ? attackRolls(text, turn, { victim: blow[2], amount: blow.indices[6] }) : [];
  return [
    { from: end(heading), insert: lines(tracks, marginUnder(heading)) },
    { from: turn.index - comments.length, insert: above && `${lines(above, "").slice(1)}\n\n` },
    { from: end(turn), insert: lines(start, marginUnder(turn)) },
    { from: end(blow), insert: lines(after, blow[1]) },
    ...rolls.map((each) => roll(each)),
  ].filter(({ insert }) => insert);
}
