"""The command that opens the workbench page."""

import sys
from typing import Annotated

import typer

import tiltyard
from tiltyard.cli.app import Changes, RulesPath, command, open_game
from tiltyard.errors import TiltyardError


@command("serve", "serve my-game.toml", "serve --rules my-rules.py --port 9000", doing=None)
def serve(
    name: Annotated[
        str | None, typer.Argument(metavar="GAME", help="A game file to edit and save, or a stock system.")
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", help="The port to listen on, usually 8458; 0 takes any free one."),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    changes: Changes = None,
    rules: RulesPath = None,
) -> None:
    """Open the workbench in your browser: edit the tables, and see the answers move."""
    from tiltyard.web.server import PORT

    if changes and name is None:
        raise TiltyardError("--set needs a GAME to change.")
    tiltyard.serve(
        None if name is None else open_game(name, changes, rules),
        rules,
        port=PORT if port is None else port,
        browser=sys.stdin.isatty() and sys.stdout.isatty() and not no_browser,
    )
