// Under the rules: how to write what rulebooks usually say. The tests check every example.

import { h } from "../dom.js";
import { highlighted } from "./highlight.js";

const ABOUT =
  "Columns and tracks are declared first, and then a turn is told from top to bottom. " +
  'Lines are indented under their heading. In a turn, "my" is the fighter who acts and "foe" is the other.';

// In this order, the examples make up one set of rules.
const DECLARATIONS = [
  ["Give fighters some columns, each with its default.", "fighter:\n    skill = 2\n    grit = 10"],
  ["A column can also hold dice, or yes and no.", "weapon:\n    damage = 1d6\n    heavy = no"],
  ["Armor has columns too.", "armor:\n    soak = 0"],
  ["Name a number of the whole game.", "options:\n    target = 8"],
  ["Track what changes in a fight.", "tracks:\n    hp = grit\n    stunned = no\n    running = no"],
  ["Say which track is health.", "health hp"],
  ["Say how a fighter loses.", "out when hp = 0\nout when running as fled"],
  ["Roll for who goes first.", "initiative 1d6 + skill"],
  ["Begin the turn. The rest goes under it.", "turn:"],
];
const IN_A_TURN = [
  ["Lose a turn.", "if my.stunned:\n    my.stunned = no\n    stop"],
  ["Roll, add and compare.", "hit = 2d6 + my.skill >= target"],
  ["Keep the better of two dice.", "best = 2d20kh1"],
  ["Roll again on the highest face, and add.", "burst = 1d6!"],
  ["Roll a pool, and count its fives and sixes.", "pool = faces((my.skill)d6)\nhits = count(pool >= 5)"],
  ["Roll the dice in a column.", "damage = roll(my.weapon.damage)"],
  ["Do one thing or another.", "if hit and my.weapon.heavy:\n    foe.stunned = yes\nelse:\n    damage -= 1"],
  ["Let the player choose.", 'swing = choose("safe", "wild")\nif swing = "wild":\n    damage += 2'],
  ["Take off armor, but do at least 1.", "damage -= foe.armor.soak\nfoe.hp -= max(damage, 1)"],
  ["Do something several times.", "repeat 2 times:\n    foe.hp -= 1d4"],
  ["Test morale. Division rounds down.", "if foe.hp < foe.grit / 2:\n    foe.running = 1d6 = 1"],
];

function example([meaning, text]) {
  const lines = text.split("\n").map((line) => h("div", {}, highlighted(line)));
  return [h("dt", {}, meaning), h("dd", {}, lines)];
}

export function phrasebook() {
  const lists = [DECLARATIONS, IN_A_TURN].map((examples) => h("dl", {}, examples.map(example)));
  return h(
    "details",
    { class: "phrasebook", name: "under-rules" },
    h("summary", {}, "How to write rules"),
    h("div", { tabindex: 0 }, h("p", { class: "note" }, ABOUT), lists),
  );
}
