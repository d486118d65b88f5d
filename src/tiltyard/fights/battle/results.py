"""The questions `battle` and `day`, and their results."""

from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Unpack

from tiltyard.fights import figures
from tiltyard.fights.battle import counts as columns
from tiltyard.fights.battle.counts import RISKS
from tiltyard.fights.battle.melee import CUT_OFF, WIN
from tiltyard.fights.battle.runs import run
from tiltyard.fights.battlefield import USUAL_ROUNDS, Battlefield, Engagement, Side
from tiltyard.fights.evaluation import simulated, solved_by_machine
from tiltyard.fights.fought import Fought
from tiltyard.fights.matchup import terms_json
from tiltyard.fights.method import Basis, Flags, Method, WithBasis, interval, margin, margin_of_mean
from tiltyard.fights.running.orders import without_skill
from tiltyard.fights.transitions.index import Longs
from tiltyard.games.game import GameLike
from tiltyard.progress import Progress, reporting_to
from tiltyard.results import Json, Result, once


class Settings(Engagement, Flags, total=False):
    """What a battle takes beside its sides."""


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


class Sampled(Result, WithBasis):
    """What `Battle` and `Day` share. It is solved or simulated as it is made, and if solved has 0 `runs`.

    Chances are A's. A battle that is cut off at the round limit counts as a draw.
    """

    def __init__(
        self, field: Battlefield, method: Method, progress: Progress | None = None, question: Hashable = None
    ) -> None:
        if method.exact or method.scheduler:
            field.check_written("solving a battle" if method.exact else "sharing out a battle")
        self._field, self._method, self.seed, (self.a, self.b) = field, method, method.seed, field.names
        with reporting_to(progress):
            self._fought: Fought | None = None
            by_tables = field.suits_tables and not (method.exact or method.scheduler)
            plain = replace(field, orders=without_skill(field.orders))
            if not (sample := by_tables and run(plain, method, question or object())):
                sample = columns.from_machine(fought := self._on_machine())
                self._fought = fought
        self._sums, self._endings, self.missing_per_roll = sample
        win, lose, both_out, cut_off = outcomes = self._sums.outcomes.tolist()
        self._basis = (
            self._fought.basis if self._fought else Basis(sum(outcomes), margin(outcomes), method.seed)
        )
        self.runs: int = self._basis.runs
        self._whole = self.runs or 1  # what the sums are out of
        self.counts: dict[str, int] = {
            "win": win,
            "lose": lose,
            "draw": both_out + cut_off,
            "cut_off": cut_off,
        }
        self.win, self.lose, self.draw, self.cut_off = (count / self._whole for count in self.counts.values())
        self.score: float = self.win + self.draw / 2
        self._risks: dict[str, int] = dict(zip(RISKS, self._sums.risks.tolist(), strict=True))
        self.any_down, self.any_dead, self.all_down, self.all_dead, self.dead_or_dying = (
            min(1, count / self._whole) for count in self._risks.values()
        )
        self.intervals = {name: self._interval(n) for name, n in (self.counts | self._risks).items()}
        """95% intervals."""

    def _on_machine(self) -> Fought:
        """Solve it if that is asked for, or is quick and saves learning to play. Otherwise simulate it."""
        from tiltyard.fights.machine.job import Job

        field, method = self._field, self._method
        job = Job(field, figures="battle", is_limited=field.max_rounds < USUAL_ROUNDS)
        is_sampled = method.simulate or method.runs or method.precision
        solved = solved_by_machine(job, method) if method.exact or (field.thinks and not is_sampled) else None
        return solved or simulated(replace(job, is_limited=True), method)

    @once
    def plain_score(self) -> float | None:
        """A's score under plain play, from a second battle; None if best play had no choice to make."""
        if not self._fought or not self._fought.has_choices:
            return None
        method = replace(self._method, exact=not self.runs)
        return Sampled(replace(self._field, orders=without_skill(self._field.orders)), method).score

    def _interval(self, count: float) -> tuple[float, float]:
        return interval(count, self.runs) if self.runs else (count, count)

    def _fate(self, fighter: int) -> Fate:
        field, sums, runs = self._field, self._sums.fighters[fighter].tolist(), self._whole
        is_ours = fighter < field.sizes[0]
        wins = self.counts["win" if is_ours else "lose"]
        return Fate(
            name=field.fighter_names[fighter],
            side="a" if is_ours else "b",
            falls=sums[columns.FALLS] / runs,
            interval=self._interval(sums[columns.FALLS]),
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
        return dict(sorted((name, count / self._whole) for name, count in found if name and count))

    def to_json(self) -> Json:
        return {
            **{
                name: getattr(self, name)
                for name in ("a", "b", "runs", "seed", *self.counts, "score", *RISKS)
            },
            **terms_json(self._field.first, self._field.orders),
            **self._basis.to_json(),
            "plain_score": self.plain_score(),
            "counts": self.counts,
            "intervals": self.intervals,
            "missing_per_roll": self.missing_per_roll,
        }


class Battle(Sampled):
    """Chances and risks are A's; a battle cut off at the round limit counts as a draw."""

    def __init__(
        self, field: Battlefield, method: Method, progress: Progress | None = None, question: Hashable = None
    ) -> None:
        super().__init__(field, method, progress, question)
        sums = self._sums
        self.rounds = self._fought.rounds.distribution if self._fought else _shares(sums.rounds)
        """The share of the battles that ended which did so in each round."""
        self.survivors = {side: _shares(each) for side, each in zip("ab", sums.survivors, strict=True)}
        self.endings = {side: self._named(each) for side, each in zip("ab", sums.losses, strict=True)}
        """For "a" and "b": the chance that it loses with its last fighter out in each way, such as "fled"."""
        self.fighters = [self._fate(fighter) for fighter in range(len(field.fighters))]
        self.falls = {each.name: each.falls for each in self.fighters}
        """Each fighter's chance to fall."""
        self.survivors_by_kind: dict[str, dict[str, float]] = {"a": {}, "b": {}}
        """For "a" and "b": the mean number of each kind of fighter that stand at the end."""
        for fate, entrant in zip(self.fighters, field.entrants, strict=True):
            kinds = self.survivors_by_kind[fate.side]
            kinds[entrant.name] = kinds.get(entrant.name, 0) + 1 - fate.falls

    @property
    def _rounds_interval(self) -> tuple[float, float] | None:
        mean, ended = figures.mean(self.rounds), self.runs - self.counts["cut_off"]
        if mean is None or not self.runs or ended < 2:
            return None
        half = margin_of_mean(self.rounds, ended)
        return mean - half, mean + half

    def to_json(self) -> Json:
        return super().to_json() | {
            "rounds": {**figures.summary(self.rounds), "interval": self._rounds_interval},
            "survivors": {side: figures.summary(each) for side, each in self.survivors.items()},
            "survivors_by_kind": self.survivors_by_kind,
            "endings": self.endings,
            "fighters": [asdict(each) for each in self.fighters],
        }


class Day(Sampled):
    """Several fights in a row. A wins by winning them all."""

    def __init__(self, field: Battlefield, method: Method, progress: Progress | None = None) -> None:
        super().__init__(field, method, progress)
        self.fighters = [self._fate(fighter) for fighter in range(field.sizes[0])]
        """Side A's."""
        self.fights = [self._encounter(fight) for fight in range(len(field.sides) - 1)]

    def _encounter(self, fight: int) -> Encounter:
        sums, field = self._sums.fights[fight].tolist(), self._field
        fought = sum(sums[: CUT_OFF + 1])
        return Encounter(
            foes="+".join(map(str, field.sides[fight + 1])),
            win=_mean(sums[WIN], fought),
            past=sums[WIN] / self._whole,
            any_down=sums[columns.DOWN_SO_FAR] / self._whole,
            any_dead=sums[columns.DEAD_SO_FAR] / self._whole,
            dead_or_dying=sums[columns.DYING_SO_FAR] / self._whole,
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
    progress: Progress | None = None,
    **settings: Unpack[Settings],
) -> Battle:
    """The outcome of a fight between two sides, such as "conan+3*joe", its risks, and each fighter's fate.

    It is simulated, unless `exact` is given or best play is quick to solve; the result's `method` says which.
    The `settings` are `first`, `tactics`, `targeting`, `order`, `max_attackers` and `max_rounds`, and the
    flags of `duel` with `scheduler`. `progress` is called with (done, total), and may raise to cancel.

    >>> found = battle("stagger", "conan", "2*joe", tactics="plain", runs=1000, seed=1)
    >>> found.method, found.runs, found.win > 0.9
    ('simulated', 1000, True)
    """
    method, engagement = sorted_out(settings)
    return Battle(Battlefield.of(game, a, b, **engagement), method, progress)


def day(
    game: GameLike,
    a: str,
    foes: str | Sequence[str],
    *,
    rests: str | Sequence[str] = "none",
    progress: Progress | None = None,
    **settings: Unpack[Settings],
) -> Day:
    """Side A against each side of `foes` in turn, carrying over its wounds and its spent abilities.

    A wins the day by winning every fight. `rests` is "none", "short" or "long": one for the whole day, or one
    between each two fights. The other arguments are those of `battle`.

    >>> found = day("stagger", "conan", ["2*joe", "3*joe"], tactics="plain", runs=1000, seed=1)
    >>> found.fights[0].past > found.fights[1].past == found.win
    True
    """
    (method, engagement), fights = sorted_out(settings), [foes] if isinstance(foes, str) else foes
    return Day(Battlefield.of(game, a, *fights, rests=rests, **engagement), method, progress)


def sorted_out(settings: Settings) -> tuple[Method, Any]:
    """Split keywords into the method and the rules of engagement."""
    flags: Any = {name: value for name, value in settings.items() if name in Flags.__annotations__}
    return Method.of(**flags), {name: value for name, value in settings.items() if name not in flags}


def _mean(total: float, count: float) -> float | None:
    return total / count if count else None


def _shares(counts: Longs) -> dict[int, float]:
    return {value: float(counts[value] / counts.sum()) for value in counts.nonzero()[0].tolist()}
