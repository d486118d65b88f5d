"""What the owner of an empty or half-filled game should do next."""

from tiltyard.errors import TiltyardError
from tiltyard.games.game import Game, model_of, rows_of
from tiltyard.messages import remedy

PURPOSES = {
    "weapons": "Without them, every fighter is unarmed.",
    "fighters": "Every question needs at least one.",
    "armor": "Fights can be worked out without it, but no armor can be compared.",
}


def next_step(game: Game) -> str | None:
    """How to fill the first table that is still empty; None if there is none."""
    empty = (table for table in PURPOSES if model_of(game, table) and not rows_of(game, table))
    return next(
        (f"The game has no {table} yet. {PURPOSES[table]} " + _how(game, table) for table in empty), None
    )


def require_rows(game: Game, table: str) -> None:
    """Refuse a question about a table that is still empty, and say how to fill it."""
    if not rows_of(game, table):
        raise TiltyardError(f"{game.source} has no {table} yet. " + _how(game, table))


def _how(game: Game, table: str) -> str:
    return remedy("add_rows", table=table, game=game.source)
