"""Commands that read spreadsheets into a game, and write a game as one."""

import dataclasses
import sys
from typing import TYPE_CHECKING, Annotated

import typer

import tiltyard
from tiltyard.cli.app import command, tell
from tiltyard.cli.flags import (
    Force,
    Output,
)
from tiltyard.errors import TiltyardError
from tiltyard.results import Result

if TYPE_CHECKING:
    from tiltyard.games.game import Game


@command(
    "import pool weapons weapons.xlsx -o my-game.toml",
    'import my-game.toml armor armor.csv --map "Stops=soak" -o my-game.toml --force',
    'import my-game.toml fighters monsters.json --where "CR<=2" --skip-bad-rows -o my-game.toml --force',
    name="import",
    doing=None,
)
def import_(
    game: "Game",
    table: Annotated[
        str, typer.Argument(metavar="TABLE", help="weapons, armor, fighters, a table of your rules, or all.")
    ],
    path: Annotated[
        str,
        typer.Argument(
            metavar="SHEET", help="A CSV, TSV, XLSX, XLS, ODS, JSON or Markdown file; - for pasted text."
        ),
    ],
    output: Output,
    maps: Annotated[
        list[str] | None,
        typer.Option(
            "--map",
            metavar="COLUMN=FIELD",
            help="Read a column, by heading or letter, as a field, name, note or ignore. Repeatable.",
        ),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Drop the rows and fields that it lacks.")
    ] = False,
    sheets: Annotated[
        list[str] | None,
        typer.Option("--sheet", metavar="NAME", help="The tab of a workbook to read. Repeatable."),
    ] = None,
    header: Annotated[
        str | None,
        typer.Option("--header", metavar="ROW", help='The number of the header\'s row, or "none".'),
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(
            "--where",
            metavar="FILTER",
            help='Only the rows that meet it: "Type=undead", "CR<=2", "Name~orc". Repeatable.',
        ),
    ] = None,
    rows: Annotated[
        list[str] | None, typer.Option("--rows", metavar="ROWS", help="Only these rows, as in 2-40,55.")
    ] = None,
    skip_bad_rows: Annotated[
        bool, typer.Option("--skip-bad-rows", help="Leave out and list the rows that cannot be read.")
    ] = False,
    encoding: Annotated[
        str | None,
        typer.Option("--encoding", metavar="NAME", help="The code page of a text file, such as cp1251."),
    ] = None,
    force: Force = False,
) -> Result:
    """Read a spreadsheet's rows into a game, merging them by name.

    Rows with the same name merge if their figures agree, and are otherwise numbered, as in "Cleaver (2)". A
    fighter's weapon or armor that the game lacks waits in its note until you import that table. Mixed coins
    are changed into gold, at 10 cp to 1 sp and 10 sp to 1 gp. A cell that no fight uses never stops an
    import.

    The first 60 rows are each tried in one attack, against the reference fighter with 200 hit points.
    """
    from tiltyard import files
    from tiltyard.games.game import output_for
    from tiltyard.spreadsheets.formats.opening import MOST_BYTES

    files.check_apart(path, output)
    file = output_for(game, output, force=force)
    imported = tiltyard.import_sheet(
        game,
        table,
        "the pasted text" if path == "-" else path,
        content=sys.stdin.buffer.read(MOST_BYTES + 1) if path == "-" else None,
        columns=dict(map(_mapping, maps or [])),
        replace=replace,
        sheets=sheets or (),
        header=None if header is None else _header(header),
        where=where or (),
        rows=rows or None,
        skip_bad_rows=skip_bad_rows,
        encoding=encoding,
    )
    file.write(imported.game.to_toml())
    tell(f"Wrote {output}.")
    # Any next step is to be taken on the new file.
    return dataclasses.replace(imported, game=dataclasses.replace(imported.game, source=str(output)))


def _header(text: str) -> int:
    if text.lower() != "none" and not (text.isascii() and text.isdigit() and len(text) < 10):
        raise TiltyardError(f'--header expects a row\'s number or "none", not "{text}".')
    return 0 if text.lower() == "none" else int(text)


def _mapping(text: str) -> tuple[str, str]:
    heading, _, field = (part.strip() for part in text.rpartition("="))
    if not heading or not field:
        raise TiltyardError(f'--map expects COLUMN=FIELD, as in "Stops=soak" or C=soak, not "{text}".')
    return heading, field


@command("export my-game.toml -o my-game.xlsx", "export my-game.toml --table weapons -o weapons.csv")
def export(
    game: "Game",
    output: Output,
    table: Annotated[
        str | None, typer.Option("--table", metavar="TABLE", help="Only this table, as CSV.")
    ] = None,
    force: Force = False,
) -> None:
    """Write a whole game as one workbook, or one table as CSV, to edit and import again.

    A CSV file that keeps exactly the exported headings is read back cell for cell, with nothing inferred.
    """
    tiltyard.export(game, output, table=table, force=force)
    tell(f"Wrote {output}. Read it back with: tiltyard import GAME {table or 'all'} {output} -o FILE")
