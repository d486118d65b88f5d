"""Remedies in the terminal's words: flags and commands."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from tiltyard.messages import Wording, worded


def say(text: Any) -> Any:
    return worded(text, TERMINAL)


def _simulate(
    game: str,
    a: str,
    b: str,
    settings: Mapping[str, Any],
    was_best: bool,
    rules: str | None,
    changes: Sequence[str],
) -> str:
    words = ["tiltyard", "battle", game, a, b]
    for name, value in {**settings, "rules": rules}.items():
        if name == "tactics":
            pinned = [(side, each) for side, each in zip("ab", value, strict=True) if each != "plain"]
            words += [word for side, each in pinned for word in (f"--tactics-{side}", each)]
        elif value is not None:
            words += [f"--{name.replace('_', '-')}", str(value)]
    words += [word for change in changes for word in ("--set", change)]
    return f"Simulate it instead{', under plain tactics' * was_best}:\n    {shlex.join(words)}"


TERMINAL: Wording = {
    "force": "Choose another name, or replace it with --force.",
    "port": "Otherwise choose another port with --port.",
    "own_system": "A system of your own needs --rules FILE.py.",
    "rules_file": "Give its name, and add --rules {path}.",
    "import": lambda path: (
        f"Make one from it: tiltyard import SYSTEM all {shlex.quote(path)} -o my-game.toml"
    ),
    "export": "For a workbook, use tiltyard export.",
    "simulate": _simulate,
    "best_tactics": "A choice may change that: try --tactics best.",
    "match_column": 'If the column "{heading}" gives {field}, add --map "{heading}={field}".',
    "match_columns": 'Match your own headings with --map "HEADING=FIELD".',
    "keep_as_note": 'To keep this column as a note, add --map "{heading}=note".',
    "choose_sheets": "Choose with --sheet, once for each to read.",
    "replace_rows": "To drop the rows that the sheet lacks, add --replace.",
    "change_first": "To drop it, change that first, in the game file or with --set.",
    "complete": "To fight them all, add --complete.",
    "given": "--given {label}",
}
