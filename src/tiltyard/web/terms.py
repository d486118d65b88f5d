"""Remedies and labels in the page's words: its controls, and prose in place of typed spellings."""

from collections.abc import Mapping, Sequence
from typing import Any

from tiltyard import names
from tiltyard.messages import Wording, worded

GEAR = {"weapon": "with", "armor": "in"}


def say(text: str) -> str:
    said: str = worded(text, PAGE)
    return said.replace("t", "T", 1) if said.startswith("this game") else said


def _fighter(name: str, changes: Mapping[str, Any], **_: Any) -> str:
    """As in "hero with Mace in Chainmail"."""
    parts = (f"{GEAR.get(field) or f'with {names.words(field)}'} {value}" for field, value in changes.items())
    return " ".join([name, *parts])


def _side(units: Sequence[tuple[int, str]], **_: Any) -> str:
    return " + ".join(f"{count} \u00d7 " * (count > 1) + worded(name, PAGE) for count, name in units)


def _path(path: Sequence[str], **_: Any) -> str:
    """`a.weapon.wounds_on` is "A's weapon wounds on"."""
    top, *rest = path
    if top == "both":
        return " ".join(["both sides'" if rest else "both sides", *map(names.words, rest)])
    if top in ("a", "b"):
        return " ".join([f"{top.upper()}'s" if rest else top.upper(), *map(names.words, rest)])
    owner = [f"{rest.pop(0)}'s"] if top not in ("options", "given") else []
    return " ".join([*owner, *map(names.words, rest)])


def _changes(made: Sequence[tuple[Sequence[str], str, Any]], **_: Any) -> str:
    return names.listed(f"{_path(path)} {'= ' if how == '=' else how}{value}" for path, how, value in made)


REMEDIES: Wording = {
    "own_system": "For a system of your own, start Tiltyard with its rules file.",
    "simulate": "It can be simulated instead.",
    "out_of_character": "To have it, choose Out of character among the tables on offer.",
    "attack_tactics": "To take one, write it under Given, as in CHOICE=OPTION.",
    "best_tactics": "A choice may change that: set tactics to best, under Goals.",
    "match_column": 'If the column "{heading}" gives {field}, choose that under its heading.',
    "match_columns": "Choose each column's field under its heading.",
    "no_header": "Choose its table and the row of its headings, or none.",
    "keep_as_note": 'To keep the column "{heading}" as a note, choose that under its heading.',
    "choose_sheets": "Choose the sheet to read.",
    "other_reading": 'To read "{heading}" as {meaning}, choose that under its heading.',
    "skip_bad_rows": "Untick these rows, or choose to leave out the rows with faults.",
    "filter_rows": "Filter them down to the ones that you want.",
    "choose_encoding": "If it is in another code page, choose that under Encoding.",
    "drop_samples": "To keep none of the samples, start from New game, without sample rows.",
    "set_option": "Set that under Options.",
    "add_rows": "Add or import them in the editor's table of {table}.",
    "replace_rows": "To drop the rows that the sheet lacks, choose to replace the table.",
    "change_first": "To drop it, change that first.",
    "complete": 'To fight them all, tick "Fight every duel".',
    "add_goals": "It has no goals of its own.",
    "line": "",
    "rules_line": "line {line} of the rules",
    "ranges": "the ranges under Goals",
    "ranges_and_locked": "the ranges and locked cells under Goals",
}
PAGE: Wording = {**REMEDIES, "fighter": _fighter, "side": _side, "path": _path, "changes": _changes}
