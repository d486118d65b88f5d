// What only a site's visitor needs: the progress of the solver's download, and a copy for use offline.

import { h, put } from "../dom.js";
import { dismiss, notice, toast } from "../notices.js";
import { events } from "./workers.js";

const NOTICE_MILLISECONDS = 700;
const QUIET_MILLISECONDS = 2000;
const RETRY_MILLISECONDS = 60_000;
const READY = "Tiltyard is ready to work offline.";

const text = h("span", { "aria-hidden": true }, "Starting the solver…"); // or each step would be read aloud
const bar = h("progress", { "aria-label": "Starting the solver" });
let nextTry = 0;
let timer = null;
let isStarting = false;

/** Browsers allow it only over HTTPS and on localhost. Without it, the site still works online. */
async function keepForOffline() {
  if (!navigator.serviceWorker || Date.now() < nextTry) return;
  nextTry = Date.now() + RETRY_MILLISECONDS;
  const registration = await navigator.serviceWorker.register("service-worker.js").catch(console.warn);
  const worker = registration?.installing;
  worker?.addEventListener("statechange", () => worker.state === "installed" && toast(READY));
  if (!registration) return;
  await navigator.serviceWorker.ready;
  nextTry = Infinity;
  document.body.classList.add("offline-ready");
}

events.addEventListener("download", ({ detail: { done, total } }) => {
  const megabytes = (bytes) => (bytes / 1e6).toFixed(1);
  put(
    text,
    done < total
      ? `Downloading the solver: ${megabytes(done)} of ${megabytes(total)} MB`
      : "Starting the solver…",
  );
  if (done < total) Object.assign(bar, { max: total, value: done });
  else bar.removeAttribute("value");
});

function showState(state) {
  const wasStarting = isStarting;
  isStarting = state === "starting";
  if (isStarting && wasStarting) return;
  clearTimeout(timer);
  dismiss("starting");
  if (isStarting)
    timer = setTimeout(
      () => notice("starting", h("span", { class: "progress" }, text, bar), []),
      NOTICE_MILLISECONDS,
    );
  // The rest of the site is fetched once no answer is waiting on the connection.
  if (state === "idle") timer = setTimeout(keepForOffline, QUIET_MILLISECONDS);
}

events.addEventListener("state", ({ detail }) => showState(detail));
addEventListener("online", () => {
  if (nextTry < Infinity) nextTry = 0;
  if (!isStarting) keepForOffline();
});
showState("starting");
