"""Text with parts that each front words in its own way: remedies here, and labels in games/labels.py.

The same remedy is `force=True` in Python, a flag in the terminal and a button on the page. A `Message` is a
`str` in Python's wording that remembers such parts. `+`, `joined`, `str(error)` and pickling keep them;
an f-string or `str.join` keeps only the text.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, Self

Wording = Mapping[str, str | Callable[..., str]]
"""How a front words each kind of term: a template for `str.format`, or a function of the term's facts."""
Say = Callable[[str], str]
"""Puts any text into one front's words."""


class Term(NamedTuple):
    """A remedy or a label, before it is worded."""

    kind: str
    facts: Mapping[str, Any]

    def worded(self, wording: Wording) -> str:
        words = wording.get(self.kind, PYTHON.get(self.kind, "{typed}"))
        return words.format(**self.facts) if isinstance(words, str) else words(**self.facts)


class Message(str):
    parts: tuple[str | Term, ...]

    def __new__(cls, *parts: str | Term) -> Self:
        flat = tuple(each for part in parts for each in getattr(part, "parts", [part]))
        message = super().__new__(cls, _spelled(flat, PYTHON))
        message.parts = flat
        return message

    def __add__(self, other: str) -> "Message":
        return Message(self, other)

    def __radd__(self, other: str) -> "Message":
        return Message(other, self)

    def __str__(self) -> str:
        return self


def remedy(kind: str, /, **facts: Any) -> str:
    """A way out of an error or a warning, of one of the kinds in `PYTHON`."""
    return Message(Term(kind, facts))


def joined(separator: str, texts: Iterable[str]) -> Message:
    return Message(*[part for text in texts for part in (separator, text)][1:])


def worded(text: Any, wording: Wording) -> Any:
    """A text, or all the texts in some JSON, in one front's words."""
    if isinstance(text, dict):
        return {key: worded(each, wording) for key, each in text.items()}
    if isinstance(text, list | tuple):
        return [worded(each, wording) for each in text]
    return _spelled(text.parts, wording) if isinstance(text, Message) else text


def _spelled(parts: Iterable[str | Term], wording: Wording) -> str:
    return "".join(part.worded(wording) if isinstance(part, Term) else part for part in parts)


def _rules_line(line: int, column: int, in_file: int | None) -> str:
    return f"line {in_file}, column {column}" if in_file else f"line {line} of the rules, column {column}"


PYTHON: Wording = {
    "force": "Choose another name, or replace it with force=True.",
    "port": "Otherwise choose another port, as in port=8001.",
    "own_system": 'A system of your own needs load(game, rules="FILE.py").',
    "rules_file": "Give its name, and add rules={path!r}.",
    "with_rules": "Write them out with tiltyard.new({name!r}, PATH, with_rules=True), and edit that file.",
    "import": 'Make one from it with tiltyard.import_sheet(SYSTEM, "all", {path!r}).',
    "export": "For a workbook, use tiltyard.export.",
    "simulate": "Leave out exact=True to have it simulated.",
    "out_of_character": 'To have it, use prefer="out of character".',
    "attack_tactics": 'To take one, add tactics="always=OPTION".',
    "best_tactics": 'A choice may change that: try tactics="best".',
    "match_column": "If the column {heading!r} gives {field}, add columns={{{heading!r}: {field!r}}}.",
    "match_columns": 'Match your own headings with columns={{"HEADING": "FIELD"}}.',
    "keep_as_note": 'To keep this column as a note, add columns={{{heading!r}: "note"}}.',
    "choose_sheets": "Choose which to read with sheets=[NAME, ...].",
    "replace_rows": "To drop the rows that the sheet lacks, add replace=True.",
    "no_header": 'Match your own headings with columns={{"HEADING": "FIELD"}}, or letters if it has none.',
    "other_reading": "To read {heading!r} as {meaning}, add columns={{{heading!r}: {target!r}}}.",
    "skip_bad_rows": "To import the other rows without these, add skip_bad_rows=True.",
    "filter_rows": 'Pick the ones that you want with where=["CR<=2"] or rows=["2-40"].',
    "choose_encoding": 'If it is in another code page, name that, as in encoding="cp1251".',
    "drop_samples": "To keep none of the samples, start from a game made with tiltyard.new(..., empty=True).",
    "set_option": "Set that with game.set({{'options.{option}': {value!r}}}).",
    "add_rows": 'Read some in with tiltyard.import_sheet(game, "{table}", PATH).',
    "change_first": "To drop it, change that first, in the game file or with game.set.",
    "complete": "To fight them all, leave out quick=True.",
    "add_goals": "It has no [[goals]] of its own.",
    # These name a place or an argument, within a sentence.
    "line": ", line {line}",
    "rules_line": _rules_line,
    "given": "given {label}",
    "ranges": "balance.ranges",
    "ranges_and_locked": "balance.ranges and balance.locked",
}
