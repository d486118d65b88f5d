"""Commands that start a game file and show one."""

from typing import TYPE_CHECKING, Annotated

import typer

import tiltyard
from tiltyard.cli.app import Changes, Force, RulesPath, command, open_game, tell
from tiltyard.errors import TiltyardError
from tiltyard.results import Result

if TYPE_CHECKING:
    from tiltyard.games.game import Game


@command(
    "new d20 my-game.toml",
    "new pool my-game.toml",
    "new hitpoints my-game.toml --empty",
    "new system my-rules.py",
)
def new(
    system: Annotated[
        str,
        typer.Argument(
            metavar="SYSTEM", help='A starter or a system to copy, or "system" to write one in Python.'
        ),
    ],
    file: Annotated[str, typer.Argument(metavar="FILE", help="The file to write.")],
    empty: Annotated[bool, typer.Option("--empty", help="Leave out the sample rows and goals.")] = False,
    changes: Changes = None,
    rules: RulesPath = None,
    force: Force = False,
) -> None:
    """Write a commented game file, or a starter system, to edit."""
    if system == "system":
        if changes or rules or empty:
            raise TiltyardError(
                "a starter system is always the same, so it takes no --set, --rules or --empty."
            )
        tiltyard.new_system(file, force=force)
        tell(f"Wrote {file}. Try: tiltyard show starter --rules {file}")
    else:
        tiltyard.new(open_game(system, changes, rules), file, force=force, empty=empty)
        step = f"import {file} weapons SHEET -o {file} --force" if empty else f"show {file}"
        tell(f"Wrote {file}. Try: tiltyard {step}{f' --rules {rules}' if rules else ''}")


@command("show stagger")
def show(game: "Game") -> Result:
    """A game's tables and options, with what each means."""
    return game
