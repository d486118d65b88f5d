// The JSON API. All of the page's requests go through `send`.

import { IS_SITE, transport } from "./transport.js";

/** A request that was refused. Its status is 0 if the server could not be reached. */
export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

let servedFile = ""; // as it follows "tiltyard serve"

async function send(method, path, body) {
  const response = await transport(method, path, body).catch((error) => {
    throw new Refusal(error.message + (IS_SITE ? "" : servedFile), 0);
  });
  if (response.ok) return response;
  const reply = await response.json().catch(() => ({}));
  throw new Refusal(reply.error ?? "Tiltyard failed at this. Its terminal has the details.", response.status);
}

const json = async (...request) => (await send(...request)).json();
const file = async (...request) => (await send("POST", ...request)).blob();

export function base64(blob) {
  return new Promise((resolve, onerror) => {
    const reader = new FileReader();
    Object.assign(reader, { onload: () => resolve(reader.result.split(",")[1] ?? ""), onerror });
    reader.readAsDataURL(blob);
  });
}

export async function games() {
  const listed = await json("GET", "games");
  const name = listed.games.find(({ id }) => id === listed.served)?.name;
  servedFile = name ? ` ${/\s/.test(name) ? `"${name}"` : name}` : "";
  return listed;
}

export const draft = (game, edits = []) => json("POST", "draft", { game, edits });
export const read = async (file) => json("POST", "draft", { game: "", content: await base64(file) });
export const save = (id, game, replaces) => send("PUT", "file", { id, game, replaces });
export const workbook = (game) => file("workbook", { game });
export const download = (report, form) => file("download", { report, form });

/** Ask a question. `ended` gives its last status; after `stop`, a tuning still answers with its best so far. */
export function ask(question, onProgress) {
  let id = null;
  let isStopped = false;
  const tell = () => send("DELETE", `jobs/${id}`).catch(() => {}); // a job that is gone needs no stopping
  const follow = async () => {
    let status = await json("POST", "jobs", question);
    id = status.id;
    if (isStopped) tell();
    while (status.state === "working") {
      onProgress(status);
      status = await json("GET", `jobs/${id}`);
    }
    return status;
  };
  const stop = () => {
    isStopped = true;
    if (id) tell();
  };
  return {
    ended: follow().catch((error) => ({ state: "failed", error: error.message, mayPass: true })),
    stop,
  };
}
