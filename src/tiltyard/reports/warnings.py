"""Warnings that several reports share."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import compress
from typing import TYPE_CHECKING, Any

from tiltyard.dice import Dice
from tiltyard.reports.model import Remarks
from tiltyard.results import Result

if TYPE_CHECKING:
    from tiltyard.fights.matchup import Matchup

MOST_SHOWN = 12


def about_readings(result: Result) -> list[Remarks]:
    """Dice and rules behind an answer that their writer may have meant another way."""
    lines = list(dict.fromkeys(_readings(_inputs(result))))
    more = [f"... and {len(lines) - MOST_SHOWN} more."] * (len(lines) > MOST_SHOWN)
    return [Remarks("Check how these were read", lines[:MOST_SHOWN] + more, "warning")] if lines else []


def about_idle(matchups: Iterable["Matchup"]) -> list[Remarks]:
    """Say which A cannot attack, hit or hurt its B."""
    return _remarks(_idle(each, *each.names) for each in matchups)


def about_either(matchups: Iterable["Matchup"], winless: tuple[bool, bool] | None = None) -> list[Remarks]:
    """Likewise of both sides; or, given whether each is known never to win, only of such a side."""
    from tiltyard.fights.idle import swapped

    sides = (
        side
        for each in matchups
        for side in compress([(each, each.names), (swapped(each), each.names[::-1])], winless or (True, True))
    )
    return _remarks(_idle(side, *called, never=bool(winless)) for side, called in sides)


def _remarks(lines: Iterable[str | None]) -> list[Remarks]:
    said = list(dict.fromkeys(filter(None, lines)))
    return [Remarks("", said[:MOST_SHOWN], "warning")] if said else []


def _idle(matchup: "Matchup", a: str, b: str, never: bool = False) -> str | None:
    from tiltyard.fights.idle import futility, why_idle
    from tiltyard.fights.matchup import shared_at_start

    def cannot(verb: str, may_change: bool = False) -> str:
        # What the fight itself holds, such as a distance, may change that later.
        is_lasting = never and not may_change and shared_at_start(matchup.game) is None
        return f"{a} can never {verb} {b}" if is_lasting else f"{a} cannot {verb} {b} as the fight begins"

    if (why := why_idle(matchup)) is not None:
        return " ".join([f"{cannot('attack')}.", *why])
    found, orders = futility(matchup), matchup.orders[0]
    if found is None or (found.has_choices and orders.best and not never):
        return None
    tactics = "these tactics" if orders.always or orders.never else "plain tactics"
    return f"{cannot(found.cannot, found.changes_itself)}{f', with {tactics}' * found.has_choices}."


def _inputs(result: Any) -> list[Any]:
    """The dice, the fighters or the whole game that an answer rests on."""
    if hasattr(result, "dice"):
        return [result.dice]
    if matchup := getattr(result, "_matchup", None):
        matchups = getattr(result, "_matchups", [matchup])
        return [entrant.fighter for each in matchups for entrant in each.entrants]
    if field := getattr(result, "_field", None):
        return [unit.entrant.fighter for unit in field.units]
    game = getattr(result, "_game", None) or getattr(result, "game", result)
    return [getattr(game, part, None) for part in ("options", "weapons", "armor", "fighters")]


def _readings(things: Iterable[Any]) -> Iterator[str]:
    for thing in things:
        if isinstance(thing, Dice):
            yield from thing.warnings
        elif isinstance(thing, Mapping):
            yield from _readings(thing.values())
        elif isinstance(thing, list | tuple):
            yield from _readings(thing)
        elif fields := getattr(type(thing), "model_fields", None):
            yield from _readings(getattr(thing, name) for name in fields)
            yield from getattr(thing, "misreadings", list)()
