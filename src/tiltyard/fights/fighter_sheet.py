"""The question `sheet`: what a player writes down for a fighter."""

from dataclasses import dataclass

from tiltyard import names
from tiltyard.fights.matchup import FighterLike
from tiltyard.fights.running.entrant import Entrant
from tiltyard.games.game import GameLike, load
from tiltyard.results import Json, Result
from tiltyard.rules import Fields, Sheet, schema
from tiltyard.rules.faults import blaming_rules
from tiltyard.rules.rows import Row


@dataclass(frozen=True, repr=False)
class FighterSheet(Result):
    fighter: str
    system: str
    health: int
    health_name: str
    entries: Sheet

    def to_json(self) -> Json:
        return dict(vars(self))


def sheet(game: GameLike, fighter: FighterLike) -> FighterSheet:
    """A fighter's derived figures as its rules list them, or else its fields. `entries` has them by caption.

    >>> sheet("d20", "soldier,hit_points=30").health
    30
    """
    game = load(game)
    system, entrant = game.system, Entrant.of(game.system, game.fighter(fighter))
    with blaming_rules():
        entries = dict((system.sheet or _fields)(entrant.fighter))
        if entrant.fighter.start:
            entries["Begins with"] = entrant.in_words(entrant.start)
        health = entrant.health(system.start(entrant.fighter))
    if entrant.fighter.note:
        entries["Note"] = entrant.fighter.note
    return FighterSheet(entrant.name, system.name, health, system.health_name, schema.plain(entries))


def _fields(row: Fields) -> Sheet:
    """For a system without a sheet of its own: the fighter's fields, and those of its gear."""
    entries: Sheet = {}
    for name, field in schema.describe(type(row)).items():
        value, caption = getattr(row, field.attribute), names.words(name).capitalize()
        if gear := [
            each for each in (value if isinstance(value, tuple) else [value]) if isinstance(each, Row)
        ]:
            entries[caption] = [{"Name": each.name, **_fields(each)} for each in gear]
        elif field.table and isinstance(value, dict):
            worn = [(location, each) for location, layers in value.items() for each in layers]
            entries[caption] = [
                {"Location": at, "Name": each.name, **_fields(each)} for at, each in worn
            ] or "none"
        elif name not in schema.COMMON and value is not None:
            entries[caption] = value
    return entries
