"""The result of an import: the new game, and what was read to make it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from tiltyard.games.game import Game
from tiltyard.results import Json, Result


@dataclass(frozen=True)
class ColumnRead:
    sheet: str
    column: str
    heading: str
    field: str | None
    """A field, "name" or "ignore"; None if its cells were kept only as notes."""
    target: str | None = None
    """The field with any part or conversion, such as "damage.sides" or "defense-10"."""
    also_gives: Sequence[str] = ()
    """The other fields that its cells gave, as keywords and "18-20/x2" do."""


@dataclass(frozen=True)
class Change:
    row: str
    field: str
    old: Any
    new: Any


@dataclass(frozen=True)
class InPlay:
    """What one row does now."""

    row: str
    does: str
    """Its figures in a few words."""
    mean_lost: float | None
    """The health that it takes from the reference fighter in a round; or that an armor's wearer loses."""
    unused: Sequence[str]
    """The traits and phrases of its row that look like rules, but set nothing."""

    def in_words(self, table: str) -> str:
        """As in "3 attacks, +7, 2d6+4 fire: 20.6 a round; hit points 88"."""
        figure = (
            "" if self.mean_lost is None else f"{'takes ' * (table == 'armor')}{self.mean_lost:.3g} a round"
        )
        attack, joint, rest = self.does.partition("; ")
        return ": ".join(filter(None, [attack, figure])) + joint + rest


@dataclass
class TableRead:
    columns: list[ColumnRead] = field(default_factory=list)
    sections: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    kept: dict[str, dict[str, Any]] = field(default_factory=dict)
    """For each row that was already in the game, the values that it keeps since the sheet lacks them."""
    in_play: list[InPlay] = field(default_factory=list)
    reference: str = ""
    """The fighter that the rows were tried on."""


@dataclass(frozen=True, eq=False, repr=False)
class Imported(Result):
    """A game with a spreadsheet read into it. Nothing is written until `game.save`."""

    game: Game
    source: str
    tables: dict[str, TableRead]
    settings: Sequence[str]
    """The options and other sections that a whole game's workbook changed."""
    warnings: Sequence[str]
    """What was read in a way that the designer may not have meant."""
    skipped: Sequence[str]
    """The titles, footers, rows and sheets that were left out."""

    def to_json(self) -> Json:
        return {
            "source": self.source,
            "tables": {table: asdict(read) for table, read in self.tables.items()},
            "settings": list(self.settings),
            "warnings": list(self.warnings),
            "skipped": list(self.skipped),
        }
