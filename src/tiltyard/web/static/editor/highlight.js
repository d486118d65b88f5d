// Coloring written rules, a line at a time. This only colors: the server alone says what the rules mean.

import { h } from "../dom.js";

const KINDS = {
  comment: /#.*/,
  word: /"[^"]*"?/,
  heading:
    /^(?:fighter|weapon|armor|options|tracks|shared|turn|exchange|each round|rest|health|out when|initiative|define)\b/,
  keyword:
    /\b(?:if|elif|else|repeat|times|stop|say|return|and|or|not|as|one of|down to|up to|each round)\b(?! *[+-]?=)/,
  dice: /(?:\b\d*|(?<=\)))[dD](?:\d+|%|F\b|(?=[({]))(?:[a-z!]+(?:[<>]?=?\d+|[<>]?=?(?=\())?)*/,
  number: /\b(?:\d+|yes|no)\b/,
  fighter: /\b(?:my|foe)(?:\.[\p{L}\d_]+)+/u,
  name: /[\p{L}_][\p{L}\d_]*/u,
};
const PIECES = new RegExp(
  Object.entries(KINDS)
    .map(([kind, pattern]) => `(?<${kind}>${pattern.source})`)
    .concat(".")
    .join("|"),
  "gu",
);

/** A line's pieces as elements. The one at the column `marked`, counted from 1, is underlined. */
export function highlighted(line, marked) {
  const at = marked && Math.min([...line].slice(0, marked - 1).join("").length, line.trimEnd().length - 1);
  return [...line.matchAll(PIECES)].map(({ 0: text, index, groups }) => {
    const kind = Object.keys(groups).find((each) => groups[each]);
    const isMarked = marked && index <= at && at < index + text.length;
    return kind || isMarked ? h("span", { class: `${kind ?? ""}${isMarked ? " marked" : ""}` }, text) : text;
  });
}
