"""What a battle comes to over many runs, and how many foes make it even."""

import math
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from tiltyard.dice.questions import seed_or_new
from tiltyard.fights import figures
from tiltyard.fights.battle.battlefield import MOST_FIGHTERS, Battlefield, Engagement
from tiltyard.fights.battle.runs import Plan, Z, interval, run
from tiltyard.fights.matchup import terms_json
from tiltyard.games.game import GameLike
from tiltyard.progress import Progress, reporting_to
from tiltyard.results import Json, Result

EVEN_PRECISION = 0.01


class Battle(Result):
    """Sampled figures. Chances are A's; a battle cut off at the round limit counts as a draw."""

    def __init__(self, field: Battlefield, plan: Plan, progress: Progress | None = None) -> None:
        with reporting_to(progress):
            counts, self.missing_per_roll = run(field, plan)
        self._field, self.seed, (self.a, self.b) = field, plan.seed, field.names
        win, lose, both_out, cut_off = counts.outcomes.tolist()
        self.runs: int = win + lose + both_out + cut_off
        self.counts: dict[str, int] = {
            "win": win,
            "lose": lose,
            "draw": both_out + cut_off,
            "cut_off": cut_off,
        }
        self.win, self.lose, self.draw, self.cut_off = (count / self.runs for count in self.counts.values())
        self.score: float = self.win + self.draw / 2
        self.intervals = {name: interval(count, self.runs) for name, count in self.counts.items()}
        """95% intervals."""
        self.rounds = _shares(counts.rounds)
        """The share of the battles that ended which did so in each round."""
        self.survivors = {side: _shares(each) for side, each in zip("ab", counts.survivors, strict=True)}
        self._falls: dict[str, int] = dict(zip(field.fighter_names, counts.falls.tolist(), strict=True))
        self.falls = {name: count / self.runs for name, count in self._falls.items()}
        """Each fighter's chance to fall."""

    @property
    def _rounds_interval(self) -> tuple[float, float] | None:
        mean, ended = figures.mean(self.rounds), self.runs - self.counts["cut_off"]
        if mean is None or ended < 2:
            return None
        half = Z * math.sqrt(
            sum(share * (each - mean) ** 2 for each, share in self.rounds.items()) / (ended - 1)
        )
        return mean - half, mean + half

    def to_json(self) -> Json:
        sides = ["a"] * self._field.sizes[0] + ["b"] * self._field.sizes[1]
        return {
            **{name: getattr(self, name) for name in ("a", "b", "runs", "seed", *self.counts, "score")},
            **terms_json(self._field.first, self._field.orders),
            "counts": self.counts,
            "intervals": self.intervals,
            "rounds": {**figures.summary(self.rounds), "interval": self._rounds_interval},
            "survivors": {side: figures.summary(each) for side, each in self.survivors.items()},
            "fighters": [
                {
                    "name": name,
                    "side": side,
                    "falls": count / self.runs,
                    "interval": interval(count, self.runs),
                }
                for side, (name, count) in zip(sides, self._falls.items(), strict=True)
            ],
            "missing_per_roll": self.missing_per_roll,
        }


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
            "seed": nearest.seed,
            "foe": self.foe,
            "count": self.count,
            "battles": battles,
        }


def battle(
    game: GameLike,
    a: str,
    b: str,
    *,
    runs: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
    **settings: Unpack[Engagement],
) -> Battle:
    """Simulate two sides, such as "conan+3*joe", for a number of runs or until a precision is reached.

    The `settings` are `first`, `tactics`, `targeting`, `order`, `max_attackers` and `max_rounds`.
    """
    plan = Plan(runs, precision, seed_or_new(seed), workers)
    return Battle(Battlefield.of(game, a, b, **settings), plan, progress)


def even_fight(
    game: GameLike,
    a: str,
    b: str,
    *,
    runs: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
    **settings: Unpack[Engagement],
) -> EvenFight:
    """How many of B's last unit make an even fight. It assumes that more of them are harder."""
    plan = Plan(runs, precision if runs or precision else EVEN_PRECISION, seed_or_new(seed), workers)
    field, battles = Battlefield.of(game, a, b, **settings), dict[int, Battle]()
    most = MOST_FIGHTERS - field.with_last(0).sizes[1]

    def score(count: int) -> float:
        if count not in battles:
            battles[count] = Battle(field.with_last(count), plan, progress)
        return battles[count].score

    too_few, enough = 0, 1
    while score(enough) > 0.5 and enough < most:
        too_few, enough = enough, min(2 * enough, most)
    while enough - too_few > 1 and score(enough) <= 0.5:
        middle = (too_few + enough) // 2
        too_few, enough = (middle, enough) if score(middle) > 0.5 else (too_few, middle)
    count = min({max(1, too_few), enough}, key=lambda each: abs(score(each) - 0.5))
    for neighbor in range(max(1, count - 1), min(count + 1, most) + 1):
        score(neighbor)
    return EvenFight(field.units[-1].entrant.name, count, dict(sorted(battles.items())))


def _shares(counts: "np.ndarray[tuple[int], np.dtype[np.int64]]") -> dict[int, float]:
    total = int(counts.sum())
    return {value: int(counts[value]) / total for value in np.flatnonzero(counts).tolist()}
