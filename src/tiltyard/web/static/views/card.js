// A game's report card: a line for each thing that a designer would ask first. Each opens its evidence.

import { Panel } from "../answers/panel.js";
import { drawBlocks, drawLead, drawSentence } from "../answers/report.js";
import * as api from "../api.js";
import { button, h, put, saveFile } from "../dom.js";
import { complain } from "../notices.js";
import { fileName } from "../work/file.js";
import { hasGear, work } from "../work/work.js";
import { mayChoose } from "./controls.js";
import { hasGoals } from "./tuning.js";

const card = (line) => ({ kind: "card", line });

// Each is [title, question, the next step, its address, and perhaps whether it fits the game].
const LINES = [
  ["How long is a fight?", card("length"), "Set a goal", "#balance/goals"],
  ["How deadly is it?", card("danger"), "See one attack", "#matchup/attack"],
  ["How swingy is it?", card("swing"), "See a duel", "#matchup/fight"],
  ["What is skill worth?", card("skill"), "See best play", "#matchup/best"],
  [
    "Any obvious choices or traps?",
    { kind: "verdicts", quick: true },
    "See verdicts",
    "#balance/verdicts",
    hasGear,
  ],
  ["Does it meet its goals?", { kind: "check" }, "Tune it", "#balance/goals", hasGoals],
];

function line([title, question, step, href, fits = () => true], onChange) {
  let isOpen = false;
  const draw = ({ report }, before) => {
    const evidence = h("div");
    const fill = () =>
      put(evidence, isOpen && drawBlocks(report, { before, unfolded: panel.unfolded, isFolded: true }));
    const ontoggle = (event) => {
      isOpen = event.target.open;
      fill();
    };
    const summary = h(
      "summary",
      { title: "Show the evidence" },
      drawLead(report, before),
      drawSentence(report),
    );
    fill();
    return h("details", { open: isOpen, ontoggle }, summary, evidence);
  };
  const panel = new Panel({ draw, onChange });
  const next = h("a", { href }, step);
  const element = h("li", {}, h("div", { class: "lead" }, h("h2", {}, title), next), panel.element);
  const update = () => {
    element.hidden = !fits();
    next.hidden = question.line === "skill" && !mayChoose();
    if (element.hidden) panel.drop();
    else panel.ask(question);
  };
  return { title, panel, element, update };
}

/** The lines as one report: all of the answers first, and then the evidence for each. */
function asOneReport(lines) {
  const reports = lines.map(({ title, panel }) => ({ ...panel.shown.answer.report, title }));
  const text = (each) => ({ value: each, text: each });
  const rows = reports.map(({ title, lead = [], headline }) => [title, lead.join(" "), headline].map(text));
  const evidence = reports.flatMap(({ title, blocks, basis }) => [
    { kind: "remarks", title, lines: basis ? [basis] : [] },
    ...blocks,
  ]);
  const blocks = [{ kind: "table", title: "", columns: [], rows }, ...evidence];
  return { title: `Report card for ${work.offer.name}`, headline: work.draft.about, blocks };
}

export function reportCard() {
  const lines = LINES.map((each) => line(each, allowSaving));
  const answered = () => lines.filter(({ panel }) => panel.isCurrent);
  const save = () =>
    api
      .download(asOneReport(answered()), "html")
      .then((file) => saveFile(fileName("report.html"), file), complain);
  const saving = button("Save as a page", save, { title: "One web page, to show to someone else" });
  const about = h("p", { class: "note about" });

  function allowSaving() {
    saving.disabled = !answered().length || lines.some(({ panel }) => panel.job);
  }

  function update() {
    put(about, work.draft.about);
    for (const each of lines) each.update();
    allowSaving();
  }

  const heading = h("div", { class: "lead" }, about, saving);
  return {
    element: h(
      "div",
      { class: "card" },
      heading,
      h(
        "ul",
        {},
        lines.map((each) => each.element),
      ),
    ),
    update,
  };
}
