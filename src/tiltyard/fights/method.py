"""How a question about a fight is to be answered (`Method`), and how it was (`Basis`).

A simulated share has Wilson's 95% interval. A **margin** is half of such an interval.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypedDict, Unpack

from tiltyard.errors import LimitError, TiltyardError
from tiltyard.results import Json

if TYPE_CHECKING:
    from tiltyard.fights.battlefield import Battlefield

EXACT, SIMULATED = "exact", "simulated"
USUAL_SEED = 1
USUAL_PRECISION = 0.005
MOST_RUNS = 100_000_000
FINEST = 0.0001
MOST_WORKERS = 256
Z = 1.959963984540054  # for 95% intervals


class Sampling(TypedDict, total=False):
    """What every question about one fight or many takes. `Method` says what each means."""

    exact: bool
    simulate: bool
    runs: int | None
    precision: float | None
    seed: int | None


class Flags(Sampling, total=False):
    """What a question about one fight takes."""

    workers: int | None
    scheduler: str | None


@dataclass(frozen=True)
class WarmStart:
    """Neighboring fights, in which play is learned once so that it need only be fine-tuned for each."""

    fields: "tuple[Battlefield, ...]" = field(compare=False, repr=False)
    key: tuple[str, ...]
    seed: int
    """For all the learning, so that more runs of a fight, with other dice, have the same play."""
    effort: float

    @classmethod
    def of(cls, fields: "Sequence[Battlefield]", seed: int, effort: float = 1) -> "WarmStart":
        return cls(tuple(fields), tuple(each.spelled() for each in fields), seed, effort)


@dataclass(frozen=True)
class Method:
    """By default a fight is solved exactly if that is quick, and is otherwise simulated to half a point."""

    exact: bool = False
    """Solve it, even if that takes a minute, or refuse."""
    simulate: bool = False
    """Solve nothing. Best play is then learned."""
    runs: int | None = None
    """How many fights to simulate; or with a precision, the most."""
    precision: float | None = None
    """Simulate until the chances of a win, a loss and a draw are each within this much."""
    seed: int = USUAL_SEED
    workers: int | None = None
    """Cores to use; by default, all."""
    effort: float = 1
    """How long to learn for, as a share of the usual. With a warm start it may be 0."""
    warm_start: WarmStart | None = None
    scheduler: str | None = None
    """The address of a Dask cluster to simulate on."""

    @classmethod
    def of(cls, **flags: Unpack[Flags]) -> "Method":
        for name in flags.keys() - Flags.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {name!r}")
        return cls(**{name: value for name, value in flags.items() if value is not None})  # type: ignore[arg-type]

    def __post_init__(self) -> None:
        if self.exact and (self.simulate or self.runs is not None or self.precision is not None):
            raise TiltyardError("an exact answer is not simulated, so it takes no runs and no precision.")
        if self.runs is not None and not 1 <= self.runs <= MOST_RUNS:
            raise LimitError(f"runs must be from 1 to the limit of {MOST_RUNS:,}, not {self.runs:,}.")
        if self.precision is not None and not FINEST <= self.precision < 0.5:
            example = "0.005 is half a point either way"
            raise LimitError(
                f"precision must be from {FINEST} to below 0.5, not {self.precision}: {example}."
            )
        if self.workers is not None and not 1 <= self.workers <= MOST_WORKERS:
            raise TiltyardError(f"workers must be from 1 to {MOST_WORKERS}, not {self.workers}.")

    def needed(self, outcomes: Sequence[int], usual: int) -> int:
        """The runs to make, given the wins, losses and kinds of draw so far.

        By default it is at least `usual`.
        """
        if self.runs and not self.precision:
            return self.runs
        win, lose, *draws = outcomes
        if not (done := sum(outcomes)):
            return 1
        ends = (abs(end - each / done) for each in (win, lose, sum(draws)) for end in interval(each, done))
        widest = max(*ends, margin(outcomes))
        needed = math.ceil(done * (widest / (self.precision or USUAL_PRECISION)) ** 2)
        return min(self.runs or MOST_RUNS, needed if self.precision else max(needed, usual))


def interval(count: float, runs: int) -> tuple[float, float]:
    """Wilson's 95% interval of a share, which stays sound near 0 and 1.

    >>> [round(end, 3) for end in interval(0, 100)]
    [0.0, 0.037]
    """
    share, pull = count / runs, Z * Z / runs
    middle = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull)
    return max(0.0, middle - half) if count else 0.0, min(1.0, middle + half) if count < runs else 1.0


def margin(outcomes: Sequence[int]) -> float:
    """Half the 95% interval of a score, from the wins, the losses and each kind of draw.

    With no draws it is Wilson's.
    """
    (win, _, *draws), runs = outcomes, sum(outcomes)
    score, pull = (win + sum(draws) / 2) / runs, Z * Z / runs
    variance = max(0.0, (win + sum(draws) / 4) / runs - score * score)
    return math.sqrt(pull * (variance + pull / 4)) / (1 + pull)


def margin_of_mean(shares: Mapping[int, float], runs: float) -> float:
    """Half the 95% interval of the mean of some counts, given the share of the runs that had each."""
    mean = sum(each * share for each, share in shares.items())
    variance = sum(share * (each - mean) ** 2 for each, share in shares.items())
    return Z * math.sqrt(variance / max(1, runs - 1)) if runs else 0.0


@dataclass(frozen=True)
class Basis:
    """How an answer was come by."""

    runs: int = 0  # 0 if it is exact
    margin: float = 0.0
    seed: int | None = None
    is_learned: bool = False

    @property
    def method(self) -> str:
        return SIMULATED if self.runs else EXACT

    def to_json(self) -> Json:
        sampled = {"runs": self.runs, "seed": self.seed, "learned": self.is_learned}
        return {"method": self.method, "margin": self.margin, **(sampled if self.runs else {})}


class WithBasis:
    """An answer that says how it was come by."""

    _basis: Basis

    @property
    def method(self) -> str:
        """Either "exact" or "simulated"."""
        return self._basis.method

    @property
    def margin(self) -> float:
        """Half the 95% interval of the answer's main chance, or 0 if it is exact."""
        return self._basis.margin
