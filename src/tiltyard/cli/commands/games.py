"""Commands that start a game file, and show one or its tables."""

from typing import TYPE_CHECKING, Annotated

import typer

import tiltyard
from tiltyard import files
from tiltyard.cli.app import command, open_game, tell
from tiltyard.cli.flags import (
    Changes,
    Force,
    RulesPath,
)
from tiltyard.errors import TiltyardError
from tiltyard.results import Result

if TYPE_CHECKING:
    from tiltyard.games.game import Game


@command(
    "new d20 my-game.toml",
    "new pool my-game.toml",
    "new pool my-game.toml --with-rules --trim",
    "new hitpoints my-game.toml --empty",
    "new system my-rules.py",
)
def new(
    system: Annotated[
        str,
        typer.Argument(
            metavar="SYSTEM",
            help='A starter, a system or a game file to copy, or "system" to write one in Python.',
        ),
    ],
    file: Annotated[str, typer.Argument(metavar="FILE", help="The file to write.")],
    empty: Annotated[bool, typer.Option("--empty", help="Leave out the sample rows and goals.")] = False,
    with_rules: Annotated[
        bool,
        typer.Option("--with-rules", help="Write out the stock system's rules, so that you can change them."),
    ] = False,
    trim: Annotated[
        bool,
        typer.Option("--trim", help="The same, without the branches of options that the game does not use."),
    ] = False,
    changes: Changes = None,
    rules: RulesPath = None,
    force: Force = False,
) -> None:
    """Write a commented game file, or a starter system, to edit."""
    if system == "system":
        if changes or rules or empty or with_rules or trim:
            raise TiltyardError(
                "a starter system is always the same, so it takes no --set, --rules, --empty, "
                "--with-rules or --trim."
            )
        tiltyard.new_system(file, force=force)
        tell(f"Wrote {file}. Try: tiltyard show starter --rules {file}")
    else:
        tiltyard.new(
            open_game(system, changes, rules),
            file,
            force=force,
            empty=empty,
            with_rules=with_rules,
            trim=trim,
        )
        step = f"import {file} weapons SHEET -o {file} --force" if empty else f"show {file}"
        if (with_rules or trim) and not empty and not files.is_same(system, file):
            step = f"diff {system} {file}, once you have changed a rule"
        tell(f"Wrote {file}. Try: tiltyard {step}{f' --rules {rules}' if rules else ''}")


@command("show stagger")
def show(game: "Game") -> Result:
    """A game's tables and options, with what each means."""
    return game


@command("rulebook pool", 'rulebook pool weapons --notation "dice={}d10" --save weapons.md')
def rulebook(
    game: "Game",
    table: Annotated[str, typer.Argument(metavar="TABLE", help="weapons, armor, fighters or all.")] = "all",
    notation: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=TEXT", help="How to write a column, with {} for its value. Repeatable."),
    ] = None,
) -> Result:
    """A game's tables as they would stand in a rulebook or a blog post."""
    if unclear := [each for each in notation or () if "=" not in each]:
        raise TiltyardError(f'expected a column and how to write it, as in "dice={{}}d", not "{unclear[0]}".')
    return tiltyard.rulebook(game, table, notation=dict(each.split("=", 1) for each in notation or ()))
