// Reading a pasted table or a spreadsheet file into the game, with a preview before anything changes.

import { Panel } from "../answers/panel.js";
import { base64, draft } from "../api.js";
import { button, capital, chooseFile, debounced, dialog, h, setOptions, words } from "../dom.js";
import { complain, toast } from "../notices.js";
import { tablesOf } from "../work/rows.js";
import { on, propose, tell, work } from "../work/work.js";
import { drawGrid, drawQuestion } from "./preview.js";

const ENDINGS = ".csv,.tsv,.txt,.md,.json,.xlsx,.xls,.ods";
const MOST_BYTES = 10_000_000;
const ENCODINGS = [
  ["cp1252", "Western (Windows-1252)"],
  ["cp1250", "Central European (Windows-1250)"],
  ["cp1251", "Cyrillic (Windows-1251)"],
  ["cp1253", "Greek (Windows-1253)"],
  ["cp1254", "Turkish (Windows-1254)"],
  ["cp1255", "Hebrew (Windows-1255)"],
  ["cp1256", "Arabic (Windows-1256)"],
  ["cp1257", "Baltic (Windows-1257)"],
  ["mac_roman", "Western (old Mac)"],
  ["cp932", "Japanese (Shift JIS)"],
  ["gb18030", "Simplified Chinese (GB 18030)"],
  ["cp950", "Traditional Chinese (Big5)"],
  ["cp949", "Korean (Windows-949)"],
];

export const chooseSheet = (table) => chooseFile(ENDINGS, (file) => importFile(table, file));
export const importFile = (table, file) => new Importer(table, "").take(file);
export const importText = (table, text) => new Importer(table, text).preview();

function labeled(label, input) {
  input.setAttribute("aria-label", label); // or a list's name would include all of its options
  return h("label", { class: "control" }, h("span", {}, label), input);
}

class Importer {
  constructor(table, text) {
    this.file = null;
    this.declared = []; // new columns of the rules, which the game gets only with the import
    this.forgetChoices();
    this.panel = new Panel({
      doing: "Reading",
      keepsGame: true,
      draw: (answer) => this.draw(answer),
      onEnd: (status) => this.settle(status),
    });
    this.text = this.textBox(text);
    this.applying = button("Import", () => this.apply(), { class: "primary", disabled: true, once: true });
    this.dialog = dialog(
      { "aria-label": "Import a table", class: "importer" },
      h("h2", {}, "Import a table"),
      this.controls(table),
      this.text,
      h("div", { class: "preview" }, this.panel.element),
      h(
        "footer",
        {},
        button("Cancel", () => this.dialog.close()),
        this.applying,
      ),
    );
    on("change", () => this.before === work.draft.game || this.preview(), { signal: this.dialog.signal });
    this.dialog.signal.addEventListener("abort", () => this.panel.drop());
    this.text.focus();
  }

  /** A table in `ticked` imports exactly those rows. Any other imports what the filter shows, less `unticked`. */
  forgetChoices() {
    this.columns = {};
    this.ticked = {};
    this.unticked = new Set();
  }

  /** An input handler that previews once the typing has paused. */
  afterTyping() {
    const later = debounced(() => this.preview(), 200);
    return () => {
      this.panel.drop();
      this.applying.disabled = true;
      later();
    };
  }

  textBox(value) {
    return h("textarea", {
      rows: 4,
      placeholder: "Paste rows from a spreadsheet, with their headings.",
      "aria-label": "Pasted table",
      spellcheck: "false",
      wrap: "off",
      value,
      oninput: this.afterTyping(),
    });
  }

  controls(table) {
    const onchange = () => this.preview();
    const afresh = () => {
      this.forgetChoices();
      this.preview();
    };
    [this.table, this.sheet, this.header] = [0, 1, 2].map(() => h("select", { onchange: afresh }));
    this.encoding = h("select", { onchange });
    this.filter = h("input", {
      type: "search",
      placeholder: "goblin, or CR<=2",
      oninput: this.afterTyping(),
    });
    this.replacing = h("input", { type: "checkbox", onchange });
    this.skipping = h("input", { type: "checkbox", onchange });
    this.offerTables(tablesOf(work.draft), table);
    setOptions(this.encoding, [["", "Automatic"], ...ENCODINGS]);
    const element = h(
      "div",
      { class: "controls" },
      button("Choose a file…", () => chooseFile(ENDINGS, (file) => this.take(file))),
      labeled("Into", this.table),
      labeled("Sheet", this.sheet),
      labeled("Header", this.header),
      labeled("Encoding", this.encoding),
      labeled("Filter", this.filter),
      h("label", { class: "check" }, this.skipping, "Leave out rows with faults"),
      h("label", { class: "check" }, this.replacing, "Remove the rows that it lacks"),
    );
    this.offerChoices({ sheets: [], lines: [], encoding: null });
    return element;
  }

  offerTables(tables, chosen) {
    const listed = [...new Set([...tables, chosen])].filter((each) => each !== "all");
    setOptions(this.table, [...listed.map((each) => [each, words(each)]), ["all", "Every table"]]);
    this.table.value = chosen;
  }

  /** The lists that depend on the file. One with nothing to choose from is hidden. */
  offerChoices({ sheets, lines, header, encoding }) {
    const offer = (select, isUseful, options) => {
      const { value } = select;
      setOptions(select, options);
      select.value = options.some(([each]) => each === value) ? value : "";
      select.parentElement.hidden = !isUseful;
    };
    const found = header ? `Automatic (row ${header})` : "Automatic";
    offer(this.sheet, sheets.length > 1, [["", "Automatic"], ...sheets.map((name) => [name, name])]);
    offer(this.header, lines.length, [
      ["", this.header.value ? "Automatic" : found],
      ["0", "None"],
      ...lines.map(({ number, text }) => [`${number}`, `Row ${number}: ${text}`]),
    ]);
    this.encoding.parentElement.hidden = encoding === null && !this.encoding.value;
  }

  take(file) {
    if (file.size > MOST_BYTES) {
      this.dialog.close();
      return complain(
        new Error(`${file.name} is past the limit of ${MOST_BYTES / 1e6} MB for a spreadsheet.`),
      );
    }
    this.file = { name: file.name, content: base64(file) };
    this.text.hidden = true;
    for (const each of [this.sheet, this.header, this.encoding, this.filter]) each.value = "";
    this.forgetChoices();
    this.preview();
  }

  async preview() {
    this.applying.disabled = true;
    if (!this.dialog.open || (!this.file && !this.text.value.trim())) return;
    const content = await (this.file?.content ?? base64(new Blob([this.text.value])));
    const [before, turn] = [work.draft.game, (this.turn = {})];
    const declared = this.declared.length > 0 && (await draft(before, this.declared).catch(this.undeclare));
    if (turn !== this.turn) return;
    this.before = before;
    this.panel.run({
      kind: "preview",
      game: declared?.game ?? before,
      table: this.table.value,
      name: this.file?.name ?? "the pasted text",
      content,
      columns: { ...this.columns },
      replace: this.replacing.checked,
      skip_bad_rows: this.skipping.checked,
      sheets: this.sheet.value ? [this.sheet.value] : [],
      header: this.header.value ? Number(this.header.value) : null,
      encoding: this.encoding.value || null,
      where: this.filter.value.split(";"),
      ticked: Object.fromEntries(Object.entries(this.ticked).map(([table, rows]) => [table, [...rows]])),
      unticked: [...this.unticked],
    });
  }

  declare(part, declaration) {
    this.declared.push({ kind: "declare", part, ...declaration });
    this.preview();
  }

  undeclare = (error) => {
    this.declared.pop();
    this.preview();
    complain(error);
  };

  grids() {
    return [...this.dialog.querySelectorAll(".scroll")];
  }

  /** A redrawn preview keeps its place, so that rows can be ticked one after another. */
  settle({ answer, error }) {
    if (answer) this.grids().forEach((each, at) => each.scrollTo(...(this.scrolled[at] ?? [0, 0])));
    this.applying.disabled = !answer?.game;
    if (answer) this.offerChoices(answer.figures);
    if (answer) this.offerTables(answer.figures.tables, this.table.value);
    if (error && this.file) this.encoding.parentElement.hidden = false; // it may not be text in any other
    if (this.focused)
      this.dialog.querySelector(`[data-key="${CSS.escape(this.focused)}"]`)?.focus({ preventScroll: true });
  }

  draw({ report, figures, game }) {
    this.focused = document.activeElement.dataset.key;
    this.scrolled = this.grids().map((each) => [each.scrollLeft, each.scrollTop]);
    const list = (lines, kind) => lines.map((line) => h("p", { class: kind }, capital(line)));
    const actions = {
      choose: (column, target, others) => this.choose(column, target, others),
      declare: work.draft.rules && ((part, declaration) => this.declare(part, declaration)),
      tick: (table, id, isTicked) => this.tick(table, id, isTicked),
      tickAll: (table, isTicked) => this.tickAll(table, isTicked),
    };
    return [
      game && h("p", { class: "headline" }, report.headline),
      list(figures.faults, "error"),
      figures.questions.map((question) => drawQuestion(question, actions)),
      figures.grids.map((grid) => drawGrid(grid, actions)),
      list(figures.warnings, "warning"),
      list(figures.remarks, "note"),
    ];
  }

  /** A field has one column, so any other that was chosen for it goes back to being a note. */
  choose(column, target, others) {
    const field = (text) => text.replace(/^\d+-|[-+]\w+$/, "");
    for (const { key } of others) {
      const isShared = ["note", "ignore"].includes(target);
      if (!isShared && field(this.columns[key] ?? "") === field(target)) this.columns[key] = "note";
    }
    this.columns[column.key] = target;
    this.preview();
  }

  tick(table, id, isTicked) {
    const [rows, isListed] = this.ticked[table] ? [this.ticked[table], isTicked] : [this.unticked, !isTicked];
    if (isListed) rows.add(id);
    else rows.delete(id);
    this.preview();
  }

  tickAll(table, isTicked) {
    this.unticked.clear();
    if (isTicked) delete this.ticked[table];
    else this.ticked[table] = new Set();
    this.preview();
  }

  async apply() {
    const { question, answer } = this.panel.shown;
    this.dialog.close();
    if (!(await propose({ before: this.before, after: answer.game }))) return;
    toast(answer.report.headline);
    if (work.draft.parts[question.table]) tell("edit-part", question.table);
  }
}
