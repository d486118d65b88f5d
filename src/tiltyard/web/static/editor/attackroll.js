// Finding the roll to hit in some written rules, and the changes to their text that make it better or worse.

const NAME = String.raw`[\p{L}_][\p{L}\d_]*`;
const BRACKETS = String.raw`\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*\))*\))*\)`;
const NUMBER = String.raw`(?:\d+|${BRACKETS})`;
const DICE = String.raw`(?<count>${NUMBER})?d${NUMBER}(?:(?:[a-z]+|!+)(?:[<>=]*${NUMBER})?)*`;
const TWICE = String.raw`\((?:max|min)\((?<once>.+), \k<once>\) if .+ else \k<once>\)`; // as `twice` writes it
const SETS_HIT = /^\s+(?:to_)?hits? = /;
const ABOUT_HITTING = /attack(?!s)|skill|fight|_hit\b/;
const PERCENTILE_STEP = 10;

/** The lines of the block at a place, without their comments, each { from, line }. */
function blockAt(text, at) {
  const from = [...text.slice(0, at + 1).matchAll(/^[^\s#]/gm)].at(-1).index;
  const [block] = /^.*(?:\n(?:[ \t#].*)?$)*/m.exec(text.slice(from));
  return [...block.matchAll(/^[ \t][^#\n]*/gm)].map((found) => ({
    from: from + found.index,
    line: found[0],
  }));
}

/** Matches some dice, the roll of a column, or a define that gives a roll. */
function rollPattern(text) {
  const isRoll = new RegExp(String.raw`\breturn\b.*(?<![\p{L}_])(?:${DICE}|roll\()`, "u");
  const defines = [...text.matchAll(new RegExp(`^define +(${NAME})`, "gmu"))]
    .filter(({ index }) => blockAt(text, index).some(({ line }) => isRoll.test(line)))
    .map(([, name]) => name);
  const call = String.raw`(?:${["roll(?![^\\n]* of )", ...defines].join("|")})${BRACKETS}`;
  return new RegExp(String.raw`(?<![\p{L}\d_."])(?:${TWICE}|${call}|${DICE})`, "ud");
}

/** A low roll is the better if it always passes by being less, or ends the turn by being more. */
function isRollUnder(rest, later, name) {
  const usesIt = (line) => line.match(new RegExp(NAME, "gu"))?.includes(name);
  const tests = /[<>]/.test(rest) ? [rest] : later.filter(usesIt);
  const stops = (test) => test.trim().endsWith(":") && later[later.indexOf(test) + 1]?.trim() === "stop";
  return tests.length > 0 && tests.every((test) => /[<>]/.exec(test)?.[0] === (stops(test) ? ">" : "<"));
}

/** A pool is made better or worse by its number of dice. */
function pool(found, from) {
  const [start, end] = found.indices.groups.count;
  const count = found.groups.count.replace(/^\((.*)\)$/, "$1");
  const by = (sign) => (term) => ({
    from: from + start,
    to: from + end,
    insert: `(${count} ${sign} ${term})`,
  });
  return { plus: by("+"), minus: by("-") };
}

function total(found, { from, line }, later) {
  const [dice, start] = [found[0], found.index];
  const [before, rest] = [line.slice(0, start), line.slice(start + dice.length)];
  const [, name] = new RegExp(String.raw`^\s+(${NAME}) = `, "u").exec(line) ?? [];
  const isUnder =
    !dice.includes("cs") &&
    isRollUnder(
      rest,
      later.map((each) => each.line),
      name,
    );
  const step = /d100\b/.test(dice) ? `${PERCENTILE_STEP} * ` : "";
  const instead = (insert) => ({ from: from + start, to: from + start + dice.length, insert });
  const isLone = before.endsWith(" = ") && !rest.trim() && /^(\(\w+\()?1?d\d+(,|$)/.test(dice);
  // A penalty goes where a lone die is added up, so that the die itself still tells of a natural 20.
  const sum = isLone && new RegExp(String.raw`(?<![\p{L}\d_.])${name}(?= [-+] )`, "u");
  const adding = sum && later.find((each) => sum.test(each.line));
  const at = adding ? adding.from + sum.exec(adding.line).index + name.length : instead().to;
  return {
    twice: (test) => instead(`(${isUnder ? "min" : "max"}(${dice}, ${dice}) if ${test} else ${dice})`),
    minus: (term) => ({ from: at, insert: ` ${isUnder ? "+" : "-"} ${step}${term}` }),
  };
}

/** Where nothing that is rolled can be changed, as with cards, the damage is. */
function damage(text, [from, to]) {
  const written = text.slice(from, to);
  const amount = / if /.test(written) ? `(${written})` : written;
  return {
    plus: (term) => ({ from, to, insert: `${amount} + ${term}` }),
    minus: (term) => ({ from, to, insert: `max(${amount} - ${term}, 0)` }),
  };
}

/**
 * The roll to hit, or in an exchange each side's. Each has its `roller` and its `target`, and gives the change
 * that takes a term from it (`minus`), and either rolls it `twice` if a test holds or adds a term (`plus`).
 */
export function attackRolls(text, turn, { victim, amount }) {
  const pattern = rollPattern(text);
  const isExchange = turn[0].startsWith("exchange");
  const rolls = ({ line }) => pattern.test(line);
  const blocks = [turn.index, ...(isExchange ? [amount[0]] : [])].map((at) => blockAt(text, at));
  const own = blocks.find((block) => block.some(rolls));
  const lines = own ?? [...text.matchAll(/^define/gm)].flatMap(({ index }) => blockAt(text, index));
  const rolling = lines.filter(rolls);
  const settingHit = rolling.filter(({ line }) => SETS_HIT.test(line)); // perhaps one for each option
  const likeliest = rolling.find(({ line }) => ABOUT_HITTING.test(line)) ?? (own && rolling[0]);
  const chosen = isExchange ? rolling : settingHit.length ? settingHit : [likeliest].filter(Boolean);
  if (!chosen.length) return [{ roller: "my", target: victim, ...damage(text, amount) }];
  return chosen.map((each) => {
    const found = pattern.exec(each.line);
    const roller = (isExchange && new RegExp(String.raw`(${NAME})\.`, "u").exec(each.line)?.[1]) || "my";
    const isPool = found.groups.count && /faces\($/.test(each.line.slice(0, found.index));
    const ways = isPool ? pool(found, each.from) : total(found, each, lines.slice(lines.indexOf(each) + 1));
    const other = roller === "my" ? "foe" : victim;
    return { roller, target: roller === "foe" ? "my" : other, ...ways };
  });
}
