"""How many foes make an even fight, or give a chosen risk, by exponential search and bisection."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal, Unpack

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.fights.battle.results import Battle, Settings, sorted_out
from tiltyard.fights.battlefield import MOST_FIGHTERS, Battlefield
from tiltyard.fights.method import Method, WarmStart
from tiltyard.games.game import GameLike
from tiltyard.progress import Progress
from tiltyard.results import Json, Result

Risk = Literal["any_down", "any_dead", "dead_or_dying", "all_down", "lose"]

RISKS = ("any_down", "any_dead", "dead_or_dying", "all_down", "lose")
USUAL_PRECISION = 0.01
USUAL_RUNS = 20_000  # for a risk, which `precision` does not watch
PILOT_RUNS, PILOT_EFFORT = 200, 0.1  # of each battle, in a first search for the numbers at which to learn


@dataclass(frozen=True, repr=False)
class EvenFight(Result):
    """Battles against different numbers of B's last unit."""

    foe: str
    count: int
    """The number at which A's score is nearest to a half."""
    battles: dict[int, Battle]

    def to_json(self) -> Json:
        battles = {str(count): each.to_json() for count, each in self.battles.items()}
        nearest = self.battles[self.count]
        return {
            "a": nearest.a,
            "b": nearest.b,
            **nearest._basis.to_json(),
            "seed": nearest.seed,
            "foe": self.foe,
            "count": self.count,
            "battles": battles,
        }


@dataclass(frozen=True, repr=False)
class FoesForRisk(EvenFight):
    """Its `count` is the number at which the risk to A is nearest to the chance."""

    risk: str
    chance: float

    def to_json(self) -> Json:
        return super().to_json() | {"risk": self.risk, "chance": self.chance}


def even_fight(
    game: GameLike,
    a: str,
    b: str,
    *,
    progress: Progress | None = None,
    **settings: Unpack[Settings],
) -> EvenFight:
    """How many of B's last unit make an even fight. It assumes that more of them are harder."""
    method, engagement = sorted_out(settings)
    if not (method.runs or method.precision or method.exact):
        method = replace(method, precision=USUAL_PRECISION)
    field = Battlefield.of(game, a, b, **engagement)
    return EvenFight(*_search(field, method, progress, lambda each: each.score - 0.5, stops_at_peak=False))


def foes_for_risk(
    game: GameLike,
    a: str,
    b: str,
    risk: Risk = "any_down",
    chance: float | str = "1/3",
    *,
    progress: Progress | None = None,
    **settings: Unpack[Settings],
) -> FoesForRisk:
    """How many of B's last unit give side A a risk with a chance such as 0.25, "1/3" or "10%"."""
    method, engagement = sorted_out(settings)
    if not (method.runs or method.precision or method.exact):
        method = replace(method, runs=USUAL_RUNS)
    name, wanted = names.find(risk, RISKS, "risk"), _chance(chance)
    field = Battlefield.of(game, a, b, **engagement)
    found = _search(field, method, progress, lambda each: wanted - getattr(each, name), stops_at_peak=True)
    return FoesForRisk(*found, name, wanted)


def _chance(chance: float | str) -> float:
    text = str(chance).strip()
    try:
        value = float(Fraction(text.removesuffix("%")[:40].replace(" in ", "/").replace(" ", "")))
    except (ValueError, ArithmeticError):
        value = 0
    value /= 100 if text.endswith("%") else 1
    if not 0 < value < 1:
        raise TiltyardError(f"a risk's chance lies between 0 and 1, such as 0.25, 1/3 or 10%, not {text}.")
    return value


def _search(
    field: Battlefield,
    method: Method,
    progress: Progress | None,
    ease: Callable[[Battle], float],
    stops_at_peak: bool,
) -> tuple[str, int, dict[int, Battle]]:
    """Double the foes and then bisect, to where `ease` falls to 0. Gives an EvenFight's fields."""
    if method.effort > PILOT_EFFORT and not method.exact and field.thinks:
        pilot = replace(method, runs=PILOT_RUNS, precision=None, effort=PILOT_EFFORT, scheduler=None)
        near = _search(field, pilot, progress, ease, stops_at_peak)[1]
        method = replace(method, warm_start=WarmStart.of([field.with_last(near)], method.seed))
    battles, question = dict[int, Battle](), object()
    most = MOST_FIGHTERS - field.with_last(0).sizes[1]

    def margin(count: int) -> float:
        if count not in battles:
            battles[count] = Battle(field.with_last(count), method, progress, question)
        return ease(battles[count])

    too_few, enough = 0, 1
    while margin(enough) > 0 and enough < most and not (stops_at_peak and battles[enough].lose == 1):
        too_few, enough = enough, min(2 * enough, most)
    if margin(enough) > 0 and stops_at_peak:
        # Deaths grow rarer again once a side is swept away too fast for them. Their peak may lie between.
        peak = min(battles, key=margin)
        while (better := min(max(1, peak - 1), peak, min(peak + 1, most), key=margin)) != peak:
            if margin(better) == margin(peak):
                break
            peak = better
        too_few, enough = (peak, peak) if margin(peak) > 0 else (0, peak)
    while enough - too_few > 1 and margin(enough) <= 0:
        middle = (too_few + enough) // 2
        too_few, enough = (middle, enough) if margin(middle) > 0 else (too_few, middle)
    count = min({max(1, too_few), enough}, key=lambda each: abs(margin(each)))
    for neighbor in range(max(1, count - 1), min(count + 1, most) + 1):
        margin(neighbor)
    return field.units[-1].entrant.name, count, dict(sorted(battles.items()))
