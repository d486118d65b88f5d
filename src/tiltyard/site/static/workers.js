// Sharing requests among workers. One does everything until some work proves long; then others start beside it.

const MOST_WORKERS = 4; // of which one is always left for edits
const MOST_IN_LANES = 2; // so that one is also left for the view that the designer turns to
// Questions that may take minutes. As on the desktop, those of one lane take turns and share their answers.
const LANES = {
  card: "card",
  verdicts: "judgment",
  check: "judgment",
  tune: "tune",
  price: "price",
  matters: "search",
  encounters: "search",
  builds: "search",
};
const PATIENCE_MILLISECONDS = 1500; // a question waits so long for the first worker, whose caches are warm
const RETRY_MILLISECONDS = 5000; // after a worker has failed to start

const workers = [];
const waiting = [];
let failure = null; // of the latest worker to start, until it is worth trying again
let state = null;

/** Tells of each new "state": "starting", "failed" (to start), "busy" or "idle".
 * Also of the solver's "download", as { done, total } bytes. */
export const events = new EventTarget();

export class Task {
  /** `ended` gives the worker's last message. A question may be long, and anything else is taken to be quick. */
  constructor(request, isQuestion) {
    const { promise, resolve } = Promise.withResolvers();
    Object.assign(this, { request, isQuestion, resolve, ended: promise, progress: {}, isStopped: false });
    this.lane = isQuestion && LANES[request.body.kind];
    this.wanted = URL.createObjectURL(new Blob(["wanted"]));
    promise.then(() => URL.revokeObjectURL(this.wanted));
    waiting.push(this);
    assign();
  }

  /** Whether it cannot start until another question ends. */
  get isQueued() {
    if (!this.isQuestion || !waiting.includes(this)) return false;
    const asked = workers.map((each) => each.task).filter((task) => task?.isQuestion);
    const lanes = asked.map((task) => task.lane).filter(Boolean);
    if (this.lane && (lanes.includes(this.lane) || lanes.length >= MOST_IN_LANES)) return true;
    return asked.length >= MOST_WORKERS - 1;
  }

  stop() {
    this.isStopped = true;
    URL.revokeObjectURL(this.wanted);
    if (waiting.includes(this)) waiting.splice(waiting.indexOf(this), 1)[0].resolve({ ended: "stopped" });
    workers.find((each) => each.task === this)?.allowTime();
  }
}

class PythonWorker {
  constructor() {
    Object.assign(this, { isReady: false, task: null, isSlow: false, timer: null });
    this.worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    this.worker.onmessage = ({ data }) => this.hear(data);
    this.worker.onerror = (event) => this.hear({ ended: event.message ? "failed" : "network" });
  }

  get isFree() {
    return this.isReady && !this.task;
  }

  run(task) {
    this.task = task;
    this.worker.postMessage({ request: JSON.stringify(task.request), wanted: task.wanted });
    this.allowTime();
  }

  /** For its task to end, or to notice that it has been stopped. */
  allowTime() {
    this.isSlow = false;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.isSlow = true;
      assign();
    }, PATIENCE_MILLISECONDS);
  }

  /** One long compiled pass notices nothing. A search's best so far is worth waiting for. */
  get isDeaf() {
    return this.isSlow && this.task?.isStopped && !["tune", "search"].includes(this.task.lane);
  }

  hear(message) {
    if (message.download)
      return events.dispatchEvent(new CustomEvent("download", { detail: message.download }));
    if (message.progress) return this.task && (this.task.progress = message.progress);
    clearTimeout(this.timer);
    // After a fault its state is in doubt, and only ending it gives its memory back.
    if (message.ended && message.ended !== "stopped") this.end();
    if (message.isReady) this.isReady = true;
    else if (!this.isReady) {
      failure = { ...message, isUnstarted: true };
      setTimeout(() => (failure = null), RETRY_MILLISECONDS);
    }
    this.task?.resolve(message);
    this.task = null;
    assign();
  }

  end() {
    this.worker.terminate();
    if (workers.includes(this)) workers.splice(workers.indexOf(this), 1);
  }
}

function workerFor(task) {
  if (!task.isQuestion) return workers.find((each) => each.isFree);
  if (task.isQueued) return undefined;
  const first = workers.find((each) => !each.task || !each.isSlow);
  return first?.isFree ? first : undefined;
}

function assign() {
  // A deaf worker is ended only when another can take its place, since it may yet be the first to be free.
  for (const deaf of workers.filter((each) => each.isDeaf)) {
    if (!workers.some((each) => each.isReady && each !== deaf)) break;
    deaf.end();
    deaf.task.resolve({ ended: "stopped" });
  }
  for (const task of waiting.toSorted((one, other) => one.isQuestion - other.isQuestion))
    workerFor(task)?.run(...waiting.splice(waiting.indexOf(task), 1));
  const areAllHeld = workers.every((each) => each.task && each.isSlow);
  if (failure && !workers.length) for (const task of waiting.splice(0)) task.resolve(failure);
  else if (!failure && areAllHeld && workers.length < MOST_WORKERS) workers.push(new PythonWorker());
  tellState();
}

function tellState() {
  const isBusy = waiting.length || workers.some((each) => each.task);
  const isStarted = workers.some((each) => each.isReady);
  const now = isStarted ? (isBusy ? "busy" : "idle") : workers.length ? "starting" : "failed";
  if (now !== state) events.dispatchEvent(new CustomEvent("state", { detail: (state = now) }));
}

assign();
