"""What a battle, or a day of them, comes to over many runs."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass
from typing import Unpack

from tiltyard.dice.questions import seed_or_new
from tiltyard.fights import figures
from tiltyard.fights.battle import counts as columns
from tiltyard.fights.battle.battlefield import Battlefield, Engagement, Side
from tiltyard.fights.battle.counts import RISKS
from tiltyard.fights.battle.melee import CUT_OFF, WIN
from tiltyard.fights.battle.runs import Plan, Z, interval, run
from tiltyard.fights.matchup import terms_json
from tiltyard.fights.transitions.index import Longs
from tiltyard.games.game import GameLike
from tiltyard.progress import Progress, reporting_to
from tiltyard.results import Json, Result


@dataclass(frozen=True)
class Fate:
    """How one fighter fares: chances, and means over all the runs unless it says otherwise."""

    name: str
    side: str
    falls: float
    """It is out at the end, in any way."""
    interval: tuple[float, float]
    down: float
    """It is down or dead at any time."""
    dead: float
    endings: dict[str, float]
    dealt: float
    taken: float
    healed: float
    """The health that it gives back, to itself or others."""
    health_left: float | None
    """When its side wins, as are its uses."""
    uses_left: dict[str, float | None]


@dataclass(frozen=True)
class Encounter:
    """One fight of a day."""

    foes: str
    win: float | None
    """The chance to win it, having come this far."""
    past: float
    """The chance to win it and all before it."""
    any_down: float
    """In the day so far, as are the next two."""
    any_dead: float
    dead_or_dying: float
    rounds: float | None
    health_left: float | None
    """The whole side's, after a win and before the rest."""
    rest: str | None


class Sampled(Result):
    """Sampled figures. Chances are A's; a battle cut off at the round limit counts as a draw."""

    def __init__(
        self, field: Battlefield, plan: Plan, progress: Progress | None = None, question: Hashable = None
    ) -> None:
        with reporting_to(progress):
            self._sums, self._endings, self.missing_per_roll = run(field, plan, question or object())
        self._field, self.seed, (self.a, self.b) = field, plan.seed, field.names
        win, lose, both_out, cut_off = self._sums.outcomes.tolist()
        self.runs: int = win + lose + both_out + cut_off
        self.counts: dict[str, int] = {
            "win": win,
            "lose": lose,
            "draw": both_out + cut_off,
            "cut_off": cut_off,
        }
        self.win, self.lose, self.draw, self.cut_off = (count / self.runs for count in self.counts.values())
        self.score: float = self.win + self.draw / 2
        self._risks: dict[str, int] = dict(zip(RISKS, self._sums.risks.tolist(), strict=True))
        self.any_down, self.any_dead, self.all_down, self.all_dead, self.dead_or_dying = (
            count / self.runs for count in self._risks.values()
        )
        self.intervals = {name: interval(n, self.runs) for name, n in (self.counts | self._risks).items()}
        """95% intervals."""

    def _fate(self, fighter: int) -> Fate:
        field, sums, runs = self._field, self._sums.fighters[fighter].tolist(), self.runs
        is_ours = fighter < field.sizes[0]
        wins = self.counts["win" if is_ours else "lose"]
        return Fate(
            name=field.fighter_names[fighter],
            side="a" if is_ours else "b",
            falls=sums[columns.FALLS] / runs,
            interval=interval(sums[columns.FALLS], runs),
            down=sums[columns.GOES_DOWN] / runs,
            dead=sums[columns.DIES] / runs,
            endings=self._named(self._sums.endings[fighter]),
            dealt=sums[columns.DEALT] / runs,
            taken=sums[columns.TAKEN] / runs,
            healed=sums[columns.HEALED] / runs,
            health_left=_mean(sums[columns.HEALTH], wins),
            uses_left={
                name: _mean(sums[column], wins)
                for column, name in enumerate(field.limited[fighter], columns.USES)
            },
        )

    def _named(self, counts: Longs) -> dict[str, float]:
        found = zip(self._endings, counts.tolist(), strict=False)
        return dict(sorted((name, count / self.runs) for name, count in found if name and count))

    def to_json(self) -> Json:
        return {
            **{
                name: getattr(self, name)
                for name in ("a", "b", "runs", "seed", *self.counts, "score", *RISKS)
            },
            **terms_json(self._field.first, self._field.orders),
            "counts": self.counts,
            "intervals": self.intervals,
            "missing_per_roll": self.missing_per_roll,
        }


class Battle(Sampled):
    """Sampled figures. Chances and risks are A's; a battle cut off at the round limit counts as a draw."""

    def __init__(
        self, field: Battlefield, plan: Plan, progress: Progress | None = None, question: Hashable = None
    ) -> None:
        super().__init__(field, plan, progress, question)
        sums = self._sums
        self.rounds = _shares(sums.rounds)
        """The share of the battles that ended which did so in each round."""
        self.survivors = {side: _shares(each) for side, each in zip("ab", sums.survivors, strict=True)}
        self.endings = {side: self._named(each) for side, each in zip("ab", sums.losses, strict=True)}
        """For "a" and "b": the chance that it loses with its last fighter out in each way, such as "fled"."""
        self.fighters = [self._fate(fighter) for fighter in range(len(field.fighters))]
        self.falls = {each.name: each.falls for each in self.fighters}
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
        return super().to_json() | {
            "rounds": {**figures.summary(self.rounds), "interval": self._rounds_interval},
            "survivors": {side: figures.summary(each) for side, each in self.survivors.items()},
            "endings": self.endings,
            "fighters": [asdict(each) for each in self.fighters],
        }


class Day(Sampled):
    """Sampled figures of several fights in a row. A wins by winning them all."""

    def __init__(self, field: Battlefield, plan: Plan, progress: Progress | None = None) -> None:
        super().__init__(field, plan, progress)
        self.fighters = [self._fate(fighter) for fighter in range(field.sizes[0])]
        """Side A's."""
        self.fights = [self._encounter(fight) for fight in range(len(field.sides) - 1)]

    def _encounter(self, fight: int) -> Encounter:
        sums, field = self._sums.fights[fight].tolist(), self._field
        fought = sum(sums[: CUT_OFF + 1])
        return Encounter(
            foes="+".join(map(str, field.sides[fight + 1])),
            win=_mean(sums[WIN], fought),
            past=sums[WIN] / self.runs,
            any_down=sums[columns.DOWN_SO_FAR] / self.runs,
            any_dead=sums[columns.DEAD_SO_FAR] / self.runs,
            dead_or_dying=sums[columns.DYING_SO_FAR] / self.runs,
            rounds=_mean(sums[columns.ROUNDS], fought),
            health_left=_mean(sums[columns.HEALTH_LEFT], sums[WIN]),
            rest=(*field.rests, None)[fight],
        )

    def to_json(self) -> Json:
        return super().to_json() | {
            "fights": [asdict(each) for each in self.fights],
            "fighters": [asdict(each) for each in self.fighters],
        }


def battle(
    game: GameLike,
    a: Side,
    b: Side,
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


def day(
    game: GameLike,
    a: str,
    foes: str | Sequence[str],
    *,
    rests: str | Sequence[str] = "none",
    runs: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
    **settings: Unpack[Engagement],
) -> Day:
    """Simulate a side against each side of `foes` in turn, carrying its wounds and uses over.

    `rests` is "none", "short" or "long": one for the whole day, or one between each two fights.
    """
    plan = Plan(runs, precision, seed_or_new(seed), workers)
    fights = [foes] if isinstance(foes, str) else foes
    return Day(Battlefield.of(game, a, *fights, rests=rests, **settings), plan, progress)


def _mean(total: int, count: int) -> float | None:
    return total / count if count else None


def _shares(counts: Longs) -> dict[int, float]:
    total = int(counts.sum())
    return {value: int(counts[value]) / total for value in counts.nonzero()[0].tolist()}
