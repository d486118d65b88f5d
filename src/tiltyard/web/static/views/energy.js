// Joules into damage dice and soak.

import { Panel } from "../answers/panel.js";
import { h, put } from "../dom.js";
import { work } from "../work/work.js";
import { Controls, line, settingsOf } from "./controls.js";

// Each way to give a strike or an armor, with the settings that it sends.
const STRIKES = { joules: ["joules"], motion: ["mass", "speed"] };
const ARMORS = { none: [], joules: ["armor"], plate: ["thickness", "grade"] };

const UNITS = { mass: "kg", speed: "m/s", thickness: "mm" }; // of a number that is typed without one

export function energy() {
  const settings = settingsOf("energy", {
    strike: "joules",
    protection: "none",
    joules: "40-130",
    mass: "70 g",
    speed: "55",
    armor: "80",
    thickness: "1.5",
  });
  const controls = new Controls(settings, update);
  const panel = new Panel();
  const assumed = h("p", { class: "note" });
  // The game's metals come from a question that names none, and so cannot fail over one.
  let grades = [settings.grade].filter(Boolean);
  const metals = new Panel({
    draw: () => null,
    onAnswer: ({ figures }) => {
      grades = Object.keys(figures.grades);
      const same = (each) => each === settings.grade || each === `${settings.grade} steel`;
      controls.set({ grade: grades.find(same) ?? "" });
    },
  });
  const metal = () => [["", "As the reference plate"], ...grades.map((each) => [each, each])];
  const fields = {
    joules: controls.text("joules", "Joules, or a range"),
    mass: controls.text("mass", "Mass (kg, or g, lb, oz, gr)"),
    speed: controls.text("speed", "Speed (m/s, or mph, fps)"),
    armor: controls.text("armor", "Joules that it stops"),
    thickness: controls.text("thickness", "Thickness (mm, in)"),
    grade: controls.select("grade", "Metal", metal),
    padding: controls.text("padding", "Padding, in joules", { placeholder: "none" }),
  };

  function update() {
    controls.refresh();
    const used = [...STRIKES[settings.strike], ...ARMORS[settings.protection], "padding"];
    for (const [name, field] of Object.entries(fields)) field.hidden = !used.includes(name);
    const given = Object.fromEntries(used.map((name) => [name, settings[name]?.trim() || undefined]));
    const question = { kind: "energy", game: work.draft.faults.length ? undefined : work.draft.game };
    metals.askOnce(question);
    const bare = used.filter((name) => UNITS[name] && /^[\d.,\s-]+$/.test(given[name] ?? ""));
    put(
      assumed,
      bare.map((name) => `The ${name} is read as ${given[name]} ${UNITS[name]}. `),
    );
    panel.askOnce({ ...question, ...given });
  }

  const inputs = h(
    "div",
    { class: "inputs" },
    h("h2", {}, "A strike"),
    line(
      controls.tabs(
        "strike",
        "How the strike is given",
        [
          ["joules", "By energy"],
          ["motion", "By mass and speed"],
        ],
        "segments",
      ),
    ),
    line(fields.joules, fields.mass, fields.speed),
    h("h2", {}, "An armor of your own"),
    line(
      controls.tabs(
        "protection",
        "How the armor is given",
        [
          ["none", "None"],
          ["joules", "By energy"],
          ["plate", "A plate"],
        ],
        "segments",
      ),
    ),
    line(fields.armor, fields.thickness, fields.grade, fields.padding),
    h(
      "p",
      { class: "note" },
      "This uses the scale of the bruise system, with your options if your game is of that system.",
    ),
  );
  return {
    element: h("div", { class: "split" }, inputs, h("div", {}, assumed, panel.element)),
    update,
    isAlone: true,
  };
}
