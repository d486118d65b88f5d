"""The command that writes the workbench as a static site."""

from typing import Annotated

import typer

from tiltyard.cli.app import Changes, RulesPath, command, open_game, tell
from tiltyard.errors import TiltyardError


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
