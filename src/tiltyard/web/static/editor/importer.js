// Reading a pasted table or a spreadsheet file into the game, with a preview before anything changes.

import { Panel } from "../answers/panel.js";
import { base64 } from "../api.js";
import { button, chooseFile, debounced, dialog, h, put, setOptions, words } from "../dom.js";
import { complain, toast } from "../notices.js";
import { on, propose, work } from "../work/work.js";

const ENDINGS = ".csv,.tsv,.txt,.md,.xlsx,.xls,.ods";
const MOST_BYTES = 5_000_000;
const TABLES = ["weapons", "armor", "fighters"];

export const chooseSheet = (table) => chooseFile(ENDINGS, (file) => importFile(table, file));
export const importFile = (table, file) => new Importer(table, "").take(file);
export const importText = (table, text) => new Importer(table, text).preview();

class Importer {
  constructor(table, text) {
    const preview = () => this.preview();
    this.columns = new Map();
    this.file = null;
    this.table = h("select", { onchange: preview });
    const tables = TABLES.filter((each) => work.draft.parts[each]).map((each) => [each, words(each)]);
    setOptions(this.table, [...tables, ["all", "Every table"]]);
    this.table.value = table;
    const placeholder = "Paste rows from a spreadsheet, with their headings.";
    this.text = h("textarea", {
      rows: 6,
      placeholder,
      "aria-label": "Pasted table",
      spellcheck: "false",
      wrap: "off",
      value: text,
    });
    this.text.addEventListener("input", debounced(preview, 200));
    this.text.addEventListener("input", () => (this.applying.disabled = true));
    this.replacing = h("input", { type: "checkbox", onchange: preview });
    this.mapping = h("div", { class: "controls" });
    this.panel = new Panel({ isPlain: true, onAnswer: (answer) => this.offer(answer) });
    this.applying = button("Import", () => this.apply(), { class: "primary", disabled: true });
    this.dialog = dialog(
      { "aria-label": "Import a table" },
      h("h2", {}, "Import a table"),
      h(
        "div",
        { class: "controls" },
        h("label", { class: "control" }, h("span", {}, "Into"), this.table),
        button("Choose a file…", () => chooseFile(ENDINGS, (file) => this.take(file))),
        h("label", { class: "check" }, this.replacing, "Remove the rows that it lacks"),
      ),
      this.text,
      h("div", { class: "preview" }, this.mapping, this.panel.element),
      h(
        "footer",
        {},
        button("Cancel", () => this.dialog.close()),
        this.applying,
      ),
    );
    on("change", () => this.panel.isCurrent || preview(), { signal: this.dialog.signal });
    this.text.focus();
  }

  take(file) {
    if (file.size > MOST_BYTES) {
      this.dialog.close();
      return complain(
        new Error(`${file.name} is past the limit of ${MOST_BYTES / 1e6} MB for a spreadsheet.`),
      );
    }
    this.file = file;
    this.text.hidden = true;
    this.columns.clear();
    this.preview();
  }

  async preview() {
    this.applying.disabled = true;
    if (!this.file && !this.text.value.trim()) return;
    const content = await base64(this.file ?? new Blob([this.text.value]));
    this.panel.run({
      kind: "import",
      game: work.draft.game,
      table: this.table.value,
      name: this.file?.name ?? "the pasted text",
      content,
      columns: Object.fromEntries(this.columns),
      replace: this.replacing.checked,
    });
  }

  /** A column that was not understood can be given its field. */
  offer(answer) {
    this.applying.disabled = false;
    const selects = Object.entries(answer.figures.tables).flatMap(([table, { columns }]) =>
      columns
        .filter(({ heading, field }) => heading && (!field || this.columns.has(heading)))
        .map(({ heading }) => this.mapper(table, heading)),
    );
    put(this.mapping, selects.length > 0 && h("h3", {}, "Columns"), selects);
  }

  mapper(table, heading) {
    const onchange = () => {
      if (select.value) this.columns.set(heading, select.value);
      else this.columns.delete(heading);
      this.preview();
    };
    const select = h("select", { onchange });
    const fields = work.draft.parts[table].columns.map(({ name }) => [name, words(name)]);
    setOptions(select, [["", "Keep as a note"], ["ignore", "Ignore"], ...fields]);
    select.value = this.columns.get(heading) ?? "";
    return h("label", { class: "control" }, h("span", {}, heading), select);
  }

  async apply() {
    this.dialog.close();
    const { question, answer } = this.panel.shown;
    if (await propose({ before: question.game, after: answer.game })) toast(answer.report.headline);
  }
}
