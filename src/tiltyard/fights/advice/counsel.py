"""What `tactics` gives, by either method: the advice for each side, and what each option is worth."""

from dataclasses import asdict, dataclass, field

from tiltyard.fights.matchup import Matchup
from tiltyard.fights.method import Basis, WithBasis
from tiltyard.results import Json, Result

NOTHING = 1e-11  # a difference of scores that is only rounding


@dataclass(frozen=True)
class OptionWorth:
    choice: str
    option: str
    score_lost: float
    """When this side alone may not take it, and both still play their best."""
    win_lost: float
    ever_best: bool
    """Whether best play gains by it in any position at all, however that came about."""


@dataclass(frozen=True)
class Counsel:
    """For one side. Each score is that side's, against a foe who plays best."""

    fighter: str
    advice: tuple[str, ...]
    plain_score: float
    advice_score: float
    best_score: float
    options: tuple[OptionWorth, ...]
    orders: str | None = None
    """The advice as tactics that any question takes, if it can be written so."""


@dataclass(frozen=True, repr=False)
class BestPlay(Result, WithBasis):
    """Scores are A's."""

    a: str
    b: str
    score: float
    both_plain_score: float
    sides: dict[str, Counsel]
    """For "a" and "b"."""
    missing_per_roll: float
    _matchup: Matchup
    _basis: Basis = field(default_factory=Basis)

    def to_json(self) -> Json:
        return {
            **{name: getattr(self, name) for name in ("a", "b", "score", "both_plain_score")},
            "first": self._matchup.first,
            **self._basis.to_json(),
            "sides": {name: asdict(counsel) for name, counsel in self.sides.items()},
            "missing_per_roll": self.missing_per_roll,
        }
