// A link's fragment, which a browser sends to no server: "#share=FORMAT.DATA".
// In format 1, DATA is gzipped JSON in base64url: { name, game, view, settings }, and perhaps `base`.
// Links are stored data. Whatever changes, every later version must still open those of each format.

const FORMAT = 1;
const MARK = "#share=";
const MOST_CHARACTERS = 60_000; // which every browser takes
const MOST_BYTES = 4_000_000; // once unpacked

const DAMAGED = "This link is damaged, or was cut short. Ask for the whole link again, or for the game file.";
const tooLarge = () => new RangeError("This link holds more than Tiltyard can open. Ask for the game file.");

export async function pack(shared) {
  const json = new Blob([JSON.stringify(shared)]);
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer();
  const letters = Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join("");
  const data = btoa(letters).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  if (data.length > MOST_CHARACTERS || json.size > MOST_BYTES)
    throw new Error("This game is too large for a link. Download the game file, and send that.");
  return `${MARK}${FORMAT}.${data}`;
}

/** Some mail and chat programs rewrite a link's marks, so that "=" arrives as "%3D". */
const unescaped = (text) => text.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(`0x${hex}`));

export const isLink = (fragment) => /^#share\b/.test(fragment);

/** What a link holds. Anything after its data, such as the period that ended a sentence, is ignored. */
export async function unpack(link) {
  const [, format, data] = /#share=(\d+)\.([\w-]*)/.exec(unescaped(link)) ?? [];
  if (format > FORMAT)
    throw new Error("This link was made by a later version of Tiltyard. Open it there, or update this one.");
  if (data?.length > MOST_CHARACTERS) throw tooLarge();
  const shared = await unzipped(data).catch((error) => {
    if (error instanceof RangeError) throw error;
  });
  if (Number(format) !== FORMAT || !isWhole(shared)) throw new Error(DAMAGED);
  return shared;
}

async function unzipped(data) {
  const bytes = Uint8Array.from(atob(data.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
  const reader = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")).getReader();
  const pieces = [];
  for (let size = 0, piece; (piece = (await reader.read()).value); pieces.push(piece))
    if ((size += piece.length) > MOST_BYTES) throw tooLarge();
  return JSON.parse(await new Blob(pieces).text());
}

const isRecord = (value) => value instanceof Object && !Array.isArray(value);
const isView = (name) => /^[a-z]+$/.test(name);

function isWhole(shared) {
  const { name, game, base = "", view, settings } = shared ?? {};
  if ([name, game, base, view].some((each) => typeof each !== "string") || !isRecord(settings)) return false;
  return isView(view) && Object.entries(settings).every(([key, each]) => isView(key) && isRecord(each));
}
