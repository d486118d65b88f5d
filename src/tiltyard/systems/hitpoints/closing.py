"""The option `closing`: the distance between the sides, and moves across it.

A rule that reads the distance is worked out again for each distance, so rules read it only where it matters.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from tiltyard.rules import Referee

ABOUT_CLOSING = "The sides begin at `range` and may move. Without it, nobody moves."
WITH_CLOSING = {"closing": True}
WORDING = {
    "move.stand": "stay where you are",
    "move.advance": "advance",
    "move.run": "run in without attacking",
    "move.retreat": "fall back",
}

Length = int | Fraction  # exact, so that three moves of a third add up


class Apart(NamedTuple):
    distance: Length


def shared(options: Any) -> Apart | None:
    return Apart(exactly(options.range)) if options.closing else None


def exactly(length: float | Fraction) -> Length:
    """A length as it was written: 0.1 is a tenth."""
    return int(length) if length == int(length) else Fraction(str(length))


def distance(ref: Referee) -> float:
    """How far apart the sides are now, whether or not they may move."""
    return float(ref.shared.distance if ref.options.closing else ref.options.range)


def advance(ref: Referee, length: Length) -> None:
    ref.shared = Apart(exactly(max(0, ref.shared.distance - length)))


def retreat(ref: Referee, length: Length) -> None:
    ref.shared = Apart(exactly(min(exactly(ref.options.range), ref.shared.distance + length)))


def may_retreat(ref: Referee) -> bool:
    """Nobody leaves a melee, or goes back past where the fight began."""
    return bool(0 < distance(ref) < ref.options.range)


def choose_move(ref: Referee, pace: Length, reaches: Callable[[float], bool]) -> str:
    """The choice `move`, which comes before the attack. It makes an advance or a retreat, but not a run.

    `reaches` says whether the attack works from a distance. Plain tactics stand if the attack reaches,
    advance if it then would, and otherwise run.
    """
    now = ref.shared.distance
    closer = []
    if pace and now:
        running = ["run"] if now > pace else []
        closer = ["advance", *running] if reaches(float(max(0, now - pace))) else [*running, "advance"]
    moves = ["stand", *closer] if reaches(float(now)) else [*closer, "stand"]
    move = ref.choose("move", [*moves, *["retreat"] * (pace > 0 and may_retreat(ref))])
    if move in ("advance", "retreat"):
        (advance if move == "advance" else retreat)(ref, pace)
    return move
