// Work kept in the browser, a record for each game: { format, id, name, base, game, settings, at }.

import { notice } from "../notices.js";
import { carried, carry } from "./cookies.js";

const FORMAT = 1;
const PREFIX = `tiltyard:${FORMAT}:`; // in the key too, so that no version writes over another's work

function checked(record) {
  const isWhole = ["id", "name", "base", "game"].every((key) => typeof record?.[key] === "string");
  return isWhole && record.format === FORMAT && record.settings instanceof Object ? record : null;
}

function read(key) {
  try {
    return checked(JSON.parse(localStorage.getItem(key)));
  } catch {
    return null;
  }
}

function write(record) {
  try {
    localStorage.setItem(PREFIX + record.id, JSON.stringify(record));
  } catch {
    notice("storage", "This browser cannot keep your work. Save it before you close the page.");
  }
}

export const kept = (id) => read(PREFIX + id);

/** Every record, the latest first. */
export function allKept() {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return keys
      .map(read)
      .filter(Boolean)
      .sort((one, other) => other.at - one.at);
  } catch {
    return [];
  }
}

export function keep(fields) {
  const record = { format: FORMAT, ...fields, at: Date.now() };
  write(record);
  carry(record);
}

/** Take up the latest work from another port, unless this one's is later. */
export async function collect() {
  const record = checked(await carried());
  if (record && record.at > (kept(record.id)?.at ?? 0)) write(record);
}

/** Hear of the records that another tab writes. */
export function onKeptElsewhere(listener) {
  addEventListener("storage", ({ key }) => {
    const record = key?.startsWith(PREFIX) && read(key);
    if (record) listener(record);
  });
}
