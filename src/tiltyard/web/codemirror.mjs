// The parts of CodeMirror that the rules editor uses. `npm run bundle` makes static/vendor/codemirror.js of this.

import { StyleModule } from "style-mod";

export { acceptCompletion, autocompletion } from "@codemirror/autocomplete";
export { defaultKeymap, history, historyKeymap, indentLess, indentMore } from "@codemirror/commands";
export { indentOnInput, indentService, indentUnit } from "@codemirror/language";
export { setDiagnostics } from "@codemirror/lint";
export {
  Annotation,
  Compartment,
  EditorState,
  StateEffect,
  StateField,
  Transaction,
} from "@codemirror/state";
export {
  Decoration,
  EditorView,
  GutterMarker,
  MatchDecorator,
  ViewPlugin,
  gutter,
  hoverTooltip,
  keymap,
  lineNumbers,
} from "@codemirror/view";

// The page's policy forbids <style> elements. For a root that has no head, CodeMirror adopts a style sheet instead.
const headless = {
  ownerDocument: document,
  get adoptedStyleSheets() {
    return document.adoptedStyleSheets;
  },
  set adoptedStyleSheets(sheets) {
    document.adoptedStyleSheets = sheets;
  },
};
const { mount } = StyleModule;
StyleModule.mount = (_, modules) => mount(headless, modules);
