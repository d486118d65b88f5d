// The menu that saves a report, or one table of it, as a file.

import * as api from "../api.js";
import { menu, saveFile } from "../dom.js";
import { complain } from "../notices.js";

const FORMS = {
  html: "Web page",
  xlsx: "Excel workbook",
  csv: "CSV",
  md: "Markdown",
  png: "Chart as PNG",
  svg: "Chart as SVG",
};

const stem = (title) =>
  title
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.join("-")
    .slice(0, 80) ?? "tiltyard";

/** `report` is called when a form is chosen. */
export function downloads(report, forms, title) {
  const save = (form) => {
    const wanted = report();
    api.download(wanted, form).then((file) => saveFile(`${stem(wanted.title)}.${form}`, file), complain);
  };
  const label = `Download ${title}`;
  return menu(
    "↓",
    forms.map((form) => [FORMS[form], () => save(form)]),
    { class: "icon", "aria-label": label, title: label },
  );
}
