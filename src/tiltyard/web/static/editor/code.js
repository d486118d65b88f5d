// The editor for written rules: CodeMirror, with the language's colors, indentation, completion and help.

import { h } from "../dom.js";
import * as cm from "../vendor/codemirror.js";
import { isGridLine, linedUp } from "./grids.js";
import { PIECES, kindOf } from "./highlight.js";
import { helpOn, namesAfter } from "./vocabulary.js";

const INDENT = "    ";
const PATH = /(?:[\p{L}\d_]+\.)*[\p{L}\d_]*$/u;
const fromOutside = cm.Annotation.define();

const unitOf = (text) => /^([ \t]+)[^\s#]/m.exec(text)?.[1] ?? INDENT;
const marginOf = (line) => line.match(/^[ \t]*/)[0];

/** Decorations that `make(view)` works out anew whenever the text or the part in sight changes. */
const decorating = (make) =>
  cm.ViewPlugin.define(
    (view) => ({
      marks: make(view),
      update({ docChanged, viewportChanged }) {
        if (docChanged || viewportChanged) this.marks = make(view);
      },
    }),
    { decorations: ({ marks }) => marks },
  );

const pieces = new cm.MatchDecorator({
  regexp: PIECES,
  decoration: (piece) =>
    ["plain", "name"].includes(kindOf(piece)) ? null : cm.Decoration.mark({ class: `is-${kindOf(piece)}` }),
});

/** A line that wraps goes on under its own indentation, or it would read as another line. */
function hangingIndents({ state: { doc, tabSize }, viewport }) {
  const found = [];
  for (let number = doc.lineAt(viewport.from).number; number <= doc.lineAt(viewport.to).number; number++) {
    const { from, text } = doc.line(number);
    const depth = marginOf(text).replaceAll("\t", " ".repeat(tabSize)).length + 2;
    found.push(cm.Decoration.line({ attributes: { style: `--hang: ${depth}ch` } }).range(from));
  }
  return cm.Decoration.set(found);
}

/** Deeper after a colon, and an `else` under its `if`. */
function indentation(context, at) {
  const line = context.lineAt(at, 1);
  const above = context.state.sliceDoc(0, line.from).trimEnd().split("\n");
  const depth = (text) => context.countColumn(marginOf(text));
  if (/^\s*(else|elif)\b/.test(line.text)) {
    const test = above.findLast((text) => /^\s+(if|elif)\b/.test(text) && depth(text) <= depth(line.text));
    return depth(test ?? line.text);
  }
  const last = context.lineAt(at, -1).text;
  return depth(last) + (/^[^#]*:\s*(#.*)?$/.test(last) ? context.unit : 0);
}

function completions({ state, pos, explicit }) {
  const before = state.sliceDoc(state.doc.lineAt(pos).from, pos);
  const [typed] = PATH.exec(before);
  const path = typed.slice(0, typed.lastIndexOf(".") + 1);
  if (/#|^[^"]*(?:"[^"]*"[^"]*)*"[^"]*$/.test(before) || /^\d/.test(typed) || !(typed || explicit))
    return null;
  const options = namesAfter(path, state.doc.toString(), before === typed);
  return { from: pos - typed.length + path.length, options, validFor: /^[\p{L}\d_]*$/u };
}

function help({ state }, at) {
  const word = state.wordAt(at);
  if (!word) return null;
  const before = state.sliceDoc(state.doc.lineAt(at).from, word.from);
  const text =
    !before.includes("#") &&
    helpOn(PATH.exec(before)[0], state.sliceDoc(word.from, word.to), state.doc.toString());
  return text
    ? { pos: word.from, end: word.to, above: true, create: () => ({ dom: h("p", { class: "help" }, text) }) }
    : null;
}

/** A field that holds whatever was last sent to it, and is `empty` again once the text changes. */
function shownUntilTyping(empty, provide) {
  const effect = cm.StateEffect.define();
  const update = (value, change) =>
    change.effects.find((each) => each.is(effect))?.value ?? (change.docChanged ? empty : value);
  return { effect, field: cm.StateField.define({ create: () => empty, update, provide }) };
}

const lit = shownUntilTyping(cm.Decoration.none, (field) => cm.EditorView.decorations.from(field));
const tallies = shownUntilTyping({});

class Tally extends cm.GutterMarker {
  constructor(tally) {
    super();
    this.tally = tally;
  }

  toDOM() {
    const { often, gives, in_words: title } = this.tally;
    return h("span", { title }, h("span", {}, often), h("b", {}, gives));
  }
}

const tallyGutter = cm.gutter({
  class: "tallies",
  side: "after",
  lineMarker({ state }, { from }) {
    const tally = state.field(tallies.field)[state.doc.lineAt(from).number];
    return tally ? new Tally(tally) : null;
  },
  lineMarkerChange: ({ startState, state }) => startState.field(tallies.field) !== state.field(tallies.field),
});

function indent(view) {
  const { main } = view.state.selection;
  const isInMargin = !view.state.sliceDoc(view.state.doc.lineAt(main.from).from, main.from).trim();
  if (isInMargin || !main.empty) return cm.indentMore(view);
  view.dispatch(view.state.replaceSelection(INDENT));
  return true;
}

/** Left to type over colored text, Chromium copies the color into an inline style, which the page's policy forbids. */
function typeOverSelection({ inputType, data }, view) {
  if (inputType !== "insertText" || !data || view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

export class CodeBox {
  /** `attributes` go on the text. `onInput` hears of the designer's own changes. */
  constructor(attributes, onInput) {
    this.unit = new cm.Compartment();
    this.typedGrid = null; // a place in the grid that is being typed in
    const keys = [
      { key: "Tab", run: cm.acceptCompletion },
      { key: "Tab", run: indent, shift: cm.indentLess },
    ];
    const extensions = [
      cm.lineNumbers(),
      cm.history(),
      cm.EditorView.lineWrapping,
      cm.EditorView.contentAttributes.of({ ...attributes, tabindex: 0 }),
      decorating((view) => pieces.createDeco(view)),
      decorating(hangingIndents),
      this.unit.of(cm.indentUnit.of(INDENT)),
      cm.indentService.of(indentation),
      cm.EditorState.languageData.of(() => [
        { indentOnInput: /^\s+(else:|elif )$/, commentTokens: { line: "#" } },
      ]),
      cm.indentOnInput(),
      // Enter ends a line, so it takes a suggestion only after the arrow keys have chosen one.
      cm.autocompletion({ override: [completions], icons: false, selectOnOpen: false }),
      cm.hoverTooltip(help),
      cm.EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
      cm.keymap.of([...keys, ...cm.defaultKeymap, ...cm.historyKeymap]),
      lit.field,
      tallies.field,
      tallyGutter,
      cm.EditorView.updateListener.of((update) => this.onUpdate(update, onInput)),
    ];
    this.element = h("div", { class: "code" });
    this.view = new cm.EditorView({ extensions, parent: this.element });
  }

  get text() {
    return this.view.state.doc.toString();
  }

  /** Only the part that differs is replaced, so that the caret stays with its line. */
  set text(text) {
    const old = this.text;
    let [from, kept] = [0, 0];
    while (from < old.length && old[from] === text[from]) from++;
    while (kept < Math.min(old.length, text.length) - from && old.at(-1 - kept) === text.at(-1 - kept))
      kept++;
    this.view.dispatch({
      changes: { from, to: old.length - kept, insert: text.slice(from, text.length - kept) },
      effects: this.unit.reconfigure(
        cm.indentUnit.of(/^( +|\t+)$/.test(unitOf(text)) ? unitOf(text) : INDENT),
      ),
      annotations: [fromOutside.of(true), cm.Transaction.addToHistory.of(false)],
    });
    // The turn is what a reader looks for, and in long rules it comes after a screen of columns.
    const turn = old ? -1 : text.search(/^(turn|exchange) *:/m);
    if (turn < 0) return;
    this.view.dispatch({ selection: { anchor: turn } });
    this.showCaret();
  }

  /** An element that is put back into the page has lost its place. */
  showCaret() {
    const { head } = this.view.state.selection.main;
    this.view.dispatch({ effects: cm.EditorView.scrollIntoView(head, { y: "start", yMargin: 100 }) });
  }

  onUpdate({ docChanged, transactions, state, changes }, onInput) {
    const isTyped = docChanged && !transactions.some((each) => each.annotation(fromOutside));
    if (isTyped) onInput();
    const line = state.doc.lineAt(state.selection.main.head);
    if (this.typedGrid !== null) this.typedGrid = changes.mapPos(this.typedGrid);
    if (isGridLine(line.text)) this.typedGrid = isTyped ? line.from : this.typedGrid;
    else if (this.typedGrid !== null) this.lineUpGrid();
  }

  lineUpGrid() {
    const { doc } = this.view.state;
    let first = doc.lineAt(this.typedGrid).number;
    this.typedGrid = null;
    const isIn = (number) => number >= 1 && number <= doc.lines && isGridLine(doc.line(number).text);
    while (isIn(first - 1)) first--;
    const lines = [];
    while (isIn(first + lines.length)) lines.push(doc.line(first + lines.length));
    if (lines.length < 2) return;
    const texts = linedUp(lines.map(({ text }) => text));
    const changes = lines.map(({ from, to }, at) => ({ from, to, insert: texts[at] }));
    this.view.dispatch({ changes: changes.filter(({ insert }, at) => insert !== lines[at].text) });
  }

  /** Make the insertions that `find(text, unit)` gives, and select the last. */
  insert(find) {
    const found = find(this.text, unitOf(this.text));
    const changes = this.view.state.changes(found);
    const { from, insert } = found.at(-1);
    const start = changes.mapPos(from, -1);
    this.view.dispatch({
      changes,
      selection: { anchor: start + insert.search(/\S/), head: start + insert.length },
      scrollIntoView: true,
    });
    this.view.focus();
  }

  placeOf(line, column = 1) {
    const { doc } = this.view.state;
    const { from, text } = doc.line(Math.min(line, doc.lines));
    return from + [...text].slice(0, column - 1).join("").length;
  }

  /** Underline the word at each { line, column, message, kind }. */
  mark(remarks) {
    const { state } = this.view;
    const marks = remarks.map(({ line, column, message, kind }) => {
      const at = this.placeOf(line, column ?? 1);
      const { from, to } = state.wordAt(at) ?? { from: at, to: Math.min(at + 1, state.doc.lineAt(at).to) };
      return { from, to, message, severity: kind };
    });
    this.view.dispatch(cm.setDiagnostics(state, marks));
  }

  /** Show beside each line, by its number, how often it runs and what it gives. */
  tally(byLine) {
    this.view.dispatch({ effects: tallies.effect.of(byLine) });
  }

  light(line) {
    const at = this.placeOf(line);
    const mark = cm.Decoration.set(cm.Decoration.line({ class: "lit" }).range(at));
    this.view.dispatch({ effects: [lit.effect.of(mark), cm.EditorView.scrollIntoView(at)] });
  }

  goTo(line, column = 1) {
    this.view.dispatch({ selection: { anchor: this.placeOf(line, column) } });
    this.view.focus();
    this.light(line);
  }
}
