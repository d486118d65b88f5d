// The game that a site opens on, and a visitor's edits to those that it opened on before.

import { notice } from "../notices.js";
import { allStored, hasEdits, stored } from "../work/storage.js";

// Sites on one host share their storage, and two of them may publish the same game.
const HERE = ` ${new URL("../..", import.meta.url).pathname}`;
const ENDING = /( \(earlier[ \d]*\))?(\.toml)?$/i;

const isPublishedHere = ({ id }) => id.startsWith("site:") && id.endsWith(HERE);

/** A published game's id changes with its text, so that old edits neither hide a new version nor get lost. */
function earlierGames(current) {
  const records = allStored().filter(
    (each) => each.id !== current && isPublishedHere(each) && hasEdits(each),
  );
  records.sort((one, other) => (one.created ?? 0) - (other.created ?? 0) || (one.id < other.id ? -1 : 1));
  return records.map(({ id, name, base }, at) => ({
    id,
    name: name.replace(ENDING, ` (earlier${at ? ` ${at + 1}` : ""})`),
    game: base,
  }));
}

/** The build's list of games, as this visitor has it. */
export function ownGames({ games, served, ...rest }) {
  const current = served && served + HERE;
  const earlier = earlierGames(current);
  if (current && earlier.length && !stored(current))
    notice(
      "republished",
      `This site's game has changed. Your edits are kept under My games, as "${earlier.at(-1).name}".`,
    );
  const own = games.map((each) => (each.id === served ? { ...each, id: current } : each));
  return { ...rest, games: [...own, ...earlier], served: current };
}
