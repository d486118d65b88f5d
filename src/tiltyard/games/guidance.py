"""What the owner of an empty or half-filled game should do next."""

from collections.abc import Iterable

from tiltyard.games.game import Game, model_of, rows_of
from tiltyard.messages import remedy

PURPOSES = {
    "weapons": "",
    "fighters": "Every question needs at least one. ",
    "armor": "Fights can be worked out without any. ",
}


def next_step(game: Game, tables: Iterable[str] = PURPOSES) -> str:
    """How to fill the first of these tables that is still empty; or nothing if none is."""
    for table in tables:
        if model_of(game, table) and not rows_of(game, table):
            how = remedy("add_rows", table=table, game=game.source)
            return f"The game has no {table} yet. {PURPOSES[table]}" + how
    return ""
