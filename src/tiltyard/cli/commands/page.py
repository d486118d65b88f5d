"""Commands that serve the workbench page, or write it as a static site."""

import sys
from typing import Annotated

import typer

from tiltyard.cli.app import command, open_game, tell
from tiltyard.cli.flags import (
    Changes,
    RulesPath,
)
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
    from tiltyard.web import server

    if changes and name is None:
        raise TiltyardError("--set needs a GAME to change.")
    server.serve(
        None if name is None else open_game(name, changes, rules),
        rules,
        port=server.PORT if port is None else port,
        browser=sys.stdin.isatty() and sys.stdout.isatty() and not no_browser,
    )


@command("site public", "site public my-game.toml", doing="Building the site")
def site(
    folder: Annotated[str, typer.Argument(metavar="FOLDER", help="Where to write index.html and the rest.")],
    name: Annotated[
        str | None,
        typer.Argument(metavar="GAME", help="A game file or a stock system for the site to open on."),
    ] = None,
    changes: Changes = None,
    rules: RulesPath = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace an index.html that is not Tiltyard's.")
    ] = False,
) -> None:
    """Write the workbench as static files, for any web host. Its visitors install nothing."""
    from tiltyard.site.builder import write_site

    if name is None and (changes or rules):
        raise TiltyardError("--set and --rules need a GAME.")
    write_site(folder, None if name is None else open_game(name, changes, rules), force=force)
    tell(f'Wrote the site into {folder}. To try it: python -m http.server --bind 127.0.0.1 -d "{folder}"')
