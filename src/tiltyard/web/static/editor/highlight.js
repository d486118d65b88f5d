// Coloring written rules, a line at a time. This only colors: the server alone says what the rules mean.

import { h } from "../dom.js";

const KINDS = {
  comment: /#.*/,
  word: /"[^"]*"?/,
  heading:
    /^(?:fighter|weapon|armor|options|tracks|shared|turn|exchange|each round|end of round|each side|rest|health|out when|down when|unfit when|initiative|define|table|die|deck|gear|record|sheet|check|wording|tell|narrate briefly|out is dead)\b(?! *[+-]?=)/,
  keyword:
    /\b(?:if|elif|else|repeat|times|stop|say|show a row of|show|refuse|is|return|and|or|not|as|one of|down to|up to|each round|for each|in secret|in|of|while|where|by|has|list of)\b(?! *[+-]?=)/,
  dice: /(?:\b\d*|(?<=\)))[dD](?:\d+|%|F\b|(?=[({]))(?:[a-z!]+(?:[<>]?=?\d+|[<>]?=?(?=\())?)*/,
  number: /\b(?:\d+(?:\.\d+)?|yes|no)\b/,
  fighter: /\b(?:my|foe)(?:\.[\p{L}\d_]+)+/u,
  name: /[\p{L}_][\p{L}\d_]*/u,
};
export const PIECES = new RegExp(
  Object.entries(KINDS)
    .map(([kind, pattern]) => `(?<${kind}>${pattern.source})`)
    .concat("(?<plain>[^\\p{L}\\d_])")
    .join("|"),
  "gu",
);

export const kindOf = ({ groups }) => Object.keys(groups).find((each) => groups[each]);

/** A line's pieces as elements. */
export const highlighted = (line) =>
  [...line.matchAll(PIECES)].map((piece) => h("span", { class: `is-${kindOf(piece)}` }, piece[0]));
