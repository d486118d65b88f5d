"""Commands that read spreadsheets into a game, and write a game as one."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

import tiltyard
from tiltyard.cli.app import Force, Output, command, tell
from tiltyard.errors import TiltyardError
from tiltyard.results import Result

if TYPE_CHECKING:
    from tiltyard.games.game import Game


@command(
    "import pool weapons weapons.xlsx -o my-game.toml",
    'import my-game.toml armor armor.csv --map "Stops=soak" -o my-game.toml --force',
    name="import",
    doing=None,
)
def import_(
    game: "Game",
    table: Annotated[str, typer.Argument(metavar="TABLE", help="weapons, armor, fighters or all.")],
    path: Annotated[
        str,
        typer.Argument(
            metavar="SHEET", help="A CSV, TSV, XLSX, XLS, ODS or Markdown file; - for pasted text."
        ),
    ],
    output: Output,
    maps: Annotated[
        list[str] | None,
        typer.Option(
            "--map", metavar="HEADING=FIELD", help="A column's field, name, note or ignore. Repeatable."
        ),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Drop the rows and fields that it lacks.")
    ] = False,
    sheets: Annotated[
        list[str] | None,
        typer.Option("--sheet", metavar="NAME", help="The tab of a workbook to read. Repeatable."),
    ] = None,
    force: Force = False,
) -> Result:
    """Read a spreadsheet's rows into a game, merging them by name."""
    from tiltyard import files
    from tiltyard.games.game import check_game_file
    from tiltyard.spreadsheets.layout.finding import MOST_BYTES

    files.check_apart(path, output)
    check_game_file(output, force=force)
    imported = tiltyard.import_sheet(
        game,
        table,
        "the pasted text" if path == "-" else path,
        content=sys.stdin.buffer.read(MOST_BYTES + 1) if path == "-" else None,
        columns=dict(map(_mapping, maps or [])),
        replace=replace,
        sheets=sheets or (),
    )
    imported.game.save(output, force=force)
    tell(f"Wrote {output}.")
    return imported


def _mapping(text: str) -> tuple[str, str]:
    heading, _, field = (part.strip() for part in text.rpartition("="))
    if not heading or not field:
        raise TiltyardError(f'--map expects HEADING=FIELD, as in --map "Stops=soak", not "{text}".')
    return heading, field


@command("export my-game.toml -o my-game.xlsx")
def export(game: "Game", output: Output, force: Force = False) -> None:
    """Write a whole game as one workbook, to edit and import again."""
    tiltyard.export(game, output, force=force)
    tell(f"Wrote {output}. Read it back with: tiltyard import GAME all {output} -o FILE")
