"""Warnings that several reports share."""

from collections.abc import Iterable, Iterator, Mapping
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


def about_idle(matchups: Iterable["Matchup"], never: bool = False) -> list[Remarks]:
    """Say which A cannot attack its B, and why. `never` is for one that is known never to win, too."""
    from tiltyard.fights.idle import why_idle
    from tiltyard.fights.matchup import shared_at_start

    lines = []
    for matchup in matchups:
        if (why := why_idle(matchup)) is not None:
            a, b = matchup.names
            # What the fight itself holds, such as a distance, may change that later.
            is_lasting = never and shared_at_start(matchup.game) is None
            said = (
                f"{a} can never attack {b}." if is_lasting else f"{a} cannot attack {b} as the fight begins."
            )
            lines.append(" ".join([said, *why]))
    return [Remarks("", list(dict.fromkeys(lines))[:MOST_SHOWN], "warning")] if lines else []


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
