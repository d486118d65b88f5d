// Takes the place of the page's transport.js: the same requests and replies, but from workers.

import { draw } from "./site/drawing.js";
import prepared from "./site/prepared.js";
import { ownGames } from "./site/published.js";
import "./site/visit.js";
import { Task } from "./site/workers.js";

const WAIT_MILLISECONDS = 250;
const QUEUED = "Waiting for an earlier question to end";
const ENDINGS = {
  memory: "The browser ran out of memory, but your work is kept. Try a smaller question, or install Tiltyard",
  network:
    "Part of Tiltyard could not be downloaded. Check the connection, or reload the page in case the site " +
    "has been updated",
  failed: "Tiltyard failed at this, but your work is kept. The browser's console has the details",
};

const jobs = new Map();
let lastId = 0;

export const IS_SITE = true;

/** JSON with its keys in order, so that equal requests are spelled alike. */
const spelled = (request) =>
  JSON.stringify(request, (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort(byKey)) : value,
  );
const byKey = ([one], [other]) => (one < other ? -1 : 1);

/** The replies that the first page needs were worked out by the build, so that it shows before Python starts. */
function preparedFor(request) {
  const key = spelled(request);
  return prepared.find((each) => spelled(each.request) === key)?.reply;
}

/** Throwing is how a transport says that no one is there. The page then keeps its edits, and tries again. */
function refusal({ ended, isUnstarted }) {
  if (isUnstarted || ended === "network") throw new Error(ENDINGS[ended]);
  return Response.json({ error: `${ENDINGS[ended]}.` }, { status: 503 });
}

async function call(route, body) {
  const known = preparedFor({ route, body });
  if (route === "games") return Response.json(ownGames(known));
  if (known) return Response.json(known);
  for (const drawn = []; ;) {
    const message = await new Task({ route, body, drawn }, false).ended;
    if (message.draw) drawn.push(await draw(message.draw));
    else if (message.ended) return refusal(message);
    else if (message.file) return new Response(message.file);
    else return Response.json(message.reply, { status: message.status });
  }
}

/** A job's status, once it ends or a moment has passed. */
async function follow(id) {
  const task = jobs.get(id);
  const message = await Promise.race([
    task.ended,
    new Promise((wake) => setTimeout(wake, WAIT_MILLISECONDS)),
  ]);
  if (!message)
    return Response.json({
      id,
      state: "working",
      waiting_for: task.isQueued ? QUEUED : null,
      ...task.progress,
    });
  jobs.delete(id);
  if (message.ended === "stopped") return Response.json({ id, state: "stopped" });
  if (message.ended) return refusal(message);
  if (message.status === 200) return Response.json({ id, state: "done", answer: message.reply });
  return Response.json({ id, state: "failed", error: message.reply.error });
}

function ask(body) {
  const [id, request] = [String(++lastId), { route: "jobs", body }];
  const answer = preparedFor(request);
  if (answer) return Response.json({ id, state: "done", answer });
  jobs.set(id, new Task(request, true));
  return follow(id);
}

export async function transport(method, path, body) {
  const [route, id] = path.split("/");
  if (route !== "jobs") return call(route, body);
  if (method === "POST") return ask(body);
  if (method === "GET") return follow(id);
  jobs.get(id)?.stop();
  return new Response();
}
