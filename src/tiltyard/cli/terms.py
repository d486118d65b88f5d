"""How the terminal words the remedies in messages, which is with flags and commands."""

import shlex
from pathlib import Path
from typing import Any

from tiltyard.messages import Wording, worded


def say(text: Any) -> Any:
    return worded(text, TERMINAL)


TERMINAL: Wording = {
    "force": "Choose another name, or replace it with --force.",
    "port": "Otherwise choose another port with --port.",
    "own_system": "A system of your own needs --rules FILE.py.",
    "with_rules": 'Write them out with "tiltyard new {name} my-game.toml --with-rules", and edit that file.',
    "rules_file": "Give its name, and add --rules {path}.",
    "import": lambda path: (
        f"Make one from it: tiltyard import SYSTEM all {shlex.quote(path)} -o my-game.toml"
    ),
    "export": "For a workbook, use tiltyard export.",
    "simulate": "Leave out --exact to have it simulated.",
    "out_of_character": "To write it, add --prefer out-of-character.",
    "attack_tactics": "To take one, add --tactics always=OPTION.",
    "best_tactics": "A choice may change that: try --tactics best.",
    "match_column": 'If the column "{heading}" gives {field}, add --map "{heading}={field}".',
    "match_columns": 'Match your own headings with --map "HEADING=FIELD".',
    "keep_as_note": 'To keep this column as a note, add --map "{heading}=note".',
    "choose_sheets": "Choose with --sheet, once for each to read.",
    "replace_rows": "To drop the rows that the sheet lacks, add --replace.",
    "no_header": 'Match your own headings with --map "HEADING=FIELD", or letters, as in --map A=name.',
    "other_reading": 'To read "{heading}" as {meaning}, add --map "{heading}={target}".',
    "skip_bad_rows": "To import the other rows without these, add --skip-bad-rows.",
    "filter_rows": 'Pick the ones that you want, as with --where "CR<=2" or --rows 2-40.',
    "choose_encoding": "If it is in another code page, name that, as in --encoding cp1251 or cp1250.",
    "drop_samples": "To keep none of the samples, start from: tiltyard new SYSTEM FILE --empty",
    "set_option": lambda option, value: f"Set that with --set options.{option}={str(value).lower()}.",
    "add_rows": lambda table, game: (
        f"Add them to the file, or import them: tiltyard import {shlex.quote(game)} {table} SHEET "
        + (f"-o {shlex.quote(game)} --force" if Path(game).is_file() else "-o my-game.toml")
    ),
    "change_first": "To drop it, change that first, in the game file or with --set.",
    "complete": "To fight them all, add --complete.",
    "given": "--given {label}",
}
