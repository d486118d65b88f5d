"""Only the fronts speak of flags, commands and controls. The core gives remedies, which they word."""

import re
from pathlib import Path

import typer

import tiltyard
from tiltyard.cli import main
from tiltyard.cli.app import app

SOURCE = Path(tiltyard.__file__).parent
# The starter and an exported workbook are files that users are given, which tell them what to type.
# Building a site runs other programs, with their flags.
EXEMPT = ("cli/", "systems/starter.py", "spreadsheets/workbook.py", "web/server.py", "site/")


def test_no_module_but_the_command_line_names_a_flag_or_a_command():
    main(["--version"])
    commands = "|".join(typer.main.get_command(app).commands)
    typed = re.compile(rf"(?<![\w-])--[a-z]{{2}}|(?<!from )tiltyard (?:{commands})\b")
    found = [
        f"{name}: {line.strip()}"
        for path in SOURCE.rglob("*.py")
        if not (name := path.relative_to(SOURCE).as_posix()).startswith(EXEMPT)
        for line in path.read_text(encoding="utf-8").splitlines()
        if typed.search(line)
    ]
    assert not found
