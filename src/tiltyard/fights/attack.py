"""One attack, exactly: the attacker's whole first turn under plain tactics."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from tiltyard.errors import LimitError, TooLargeError
from tiltyard.fights import figures
from tiltyard.fights.idle import changes_instead
from tiltyard.fights.matchup import FighterLike, Matchup
from tiltyard.fights.running import purity_check, walks
from tiltyard.fights.running.chain import attack_chain
from tiltyard.fights.running.enumerator import Enumerator, Spread, Stages
from tiltyard.fights.running.given import Given
from tiltyard.fights.solver.tally import Tally
from tiltyard.fights.transitions.cache import CACHE
from tiltyard.games.game import GameLike
from tiltyard.results import Json, Result
from tiltyard.rules import conditions
from tiltyard.rules.faults import GivenError, blaming_rules
from tiltyard.rules.phases import LANDED

MOST_RUNS_IN_FRACTIONS = 5_000


@dataclass(frozen=True)
class Blows:
    """The attacks that it takes to fell a target that does not act, given that it falls."""

    attempted: Tally
    landed: Tally
    never: float
    """The chance that it never falls."""

    def to_json(self) -> Json:
        return {"attempted": self.attempted.to_json(), "landed": self.landed.to_json(), "never": self.never}


class _Turn(NamedTuple):
    """Both fighters' conditions after it."""

    attacker: Any
    target: Any
    landed: bool


class Attack(Result):
    def __init__(self, matchup: Matchup, given: Mapping[str, Any]) -> None:
        self._matchup, self._given = matchup, dict(given)
        self.a, self.b = matchup.names
        target = matchup.b
        try:
            self._enumerator, turns, stages = self._enumerate(exact=False)
        except TooLargeError as error:
            raise matchup.too_large("attack", error, max_rounds=1) from None
        with blaming_rules():
            before = target.health(target.start)
            self.lost: dict[int, float] = figures.merged(
                (before - target.health(t.target), p) for t, p in turns
            )
            """The chance of each loss of the target's health."""
            self.out = _chance([(target.is_out(turn.target), p) for turn, p in turns])
            """The chance that the target is out."""
            ways = [(target.system.ending(target.fighter, turn.target) or "", p) for turn, p in turns]
            self.endings: dict[str, float] = {way: p for way, p in figures.merged(ways).items() if way}
            """`out`, split by the name of the ending, such as "fled". An unnamed way is "out"."""
            self.attacker_out = _chance([(matchup.a.is_out(turn.attacker), p) for turn, p in turns])
            own = matchup.a.health(matchup.a.start)
            self.attacker_lost = figures.merged((own - matchup.a.health(t.attacker), p) for t, p in turns)
            """The chance of each loss of the attacker's own health; a gain is below 0."""
            self.effects = self._effects(turns)
            """The chance that it sets each flag of the target's condition."""
        self.landed = _chance([(turn.landed, p) for turn, p in turns])
        """The chance that a blow lands."""
        self.missing_per_roll = self._enumerator.missing
        self.mean_lost = figures.mean(self.lost) or 0.0
        self.stages: dict[str, dict[Any, float]] = {
            label: self._stage(label, each) for label, each in stages.items()
        }
        """For each label that the rules note, the chance that the attack comes to it with each value."""

    @cached_property
    def out_fraction(self) -> Fraction | None:
        """`out` as a fraction, unless the attack is large or its dice unbounded."""
        if self._enumerator.runs > MOST_RUNS_IN_FRACTIONS or self._enumerator.missing:
            return None
        _, turns, _ = self._enumerate(exact=True)
        return Fraction(sum(chance for turn, chance in turns if self._matchup.b.is_out(turn.target)))

    @cached_property
    def blows(self) -> Blows:
        from tiltyard.fights.solver.blows import blows_to_fell

        return Blows(*blows_to_fell(self._matchup, self._given))

    @cached_property
    def _blows_or_why_not(self) -> Blows | str:
        """One attack can be sound though a run of them is too large, or cannot be forced the same way."""
        try:
            return self.blows
        except (LimitError, GivenError) as error:
            return str(error)

    def to_json(self) -> Json:
        blows = self._blows_or_why_not
        return {
            "a": self._matchup.a.name,
            "b": self._matchup.b.name,
            "given": self._given,
            "out": self.out,
            "out_fraction": None
            if self.out_fraction is None
            else "{}/{}".format(*self.out_fraction.as_integer_ratio()),
            "endings": self.endings,
            "lost": figures.keyed(self.lost),
            "mean_lost": self.mean_lost,
            "landed": self.landed,
            "attacker_out": self.attacker_out,
            "attacker_lost": figures.keyed(self.attacker_lost),
            "effects": self.effects,
            "stages": {
                label: {_key(value): p for value, p in each.items()} for label, each in self.stages.items()
            },
            "blows": blows.to_json() if isinstance(blows, Blows) else None,
            "missing_per_roll": self.missing_per_roll,
        }

    def _enumerate(self, exact: bool) -> tuple[Enumerator, Spread, Stages]:
        system, options, found = self._matchup.game.system, self._matchup.game.options, []
        chain = attack_chain(system, "end", self._matchup.has_actions)
        rolls = {} if exact else CACHE.rolls(system)
        for _ in range(1 if exact or system.is_built_in else 2):
            enumerator = Enumerator(
                system, options, given=Given(self._given), staged=True, exact=exact, rolls=rolls
            )
            with blaming_rules():
                found.append(
                    walks.forward(
                        chain, enumerator, self._matchup.entrants, self._matchup.start(chain.begins["a"])
                    )
                )
        purity_check.agree(system.rule("strike") or system.rule("exchange"), found[0], found[-1])
        try:
            enumerator.given.check_used()
        except GivenError as error:
            if not (changes := changes_instead(self._matchup)):
                raise
            why = f"{self.a} makes no attack in its first turn, which ends with {changes[0]}"
            raise GivenError(f"{error} {why}.") from None
        ends, stages = found[0]
        turns = [
            (_Turn(*at.conditions, bool(marks & LANDED)), chance) for (at, marks), chance in ends.items()
        ]
        return enumerator, turns, stages

    def _effects(self, turns: Spread) -> dict[str, float]:
        before = conditions.fields_of(self._matchup.b.start)
        after = [(conditions.fields_of(turn.target), chance) for turn, chance in turns]
        flags = [name for name, value in before.items() if value is False and name != "out"]
        return {
            name: _chance([(bool(fields.get(name)), chance) for fields, chance in after]) for name in flags
        }

    def _stage(self, label: str, chances: Mapping[Any, float]) -> dict[Any, float]:
        among = list(self._enumerator.among.get(label, ()))
        if all(isinstance(value, int | float) for value in chances):
            order = sorted(chances)
        else:
            order = sorted(chances, key=lambda value: among.index(value) if value in among else len(among))
        if abs(sum(chances.values()) - 1) > 1e-12:  # not every attack comes this far
            return {value: float(chances[value]) for value in order}
        return dict(
            zip(order, figures.honest([chances[value] for value in order], [True] * len(order)), strict=True)
        )


def attack(
    game: GameLike, a: FighterLike, b: FighterLike, *, given: Mapping[str, Any] | None = None
) -> Attack:
    """The odds of A's first turn against B. `given` forces the value of a label, such as {"hit": True}."""
    return Attack(Matchup.of(game, a, b, "a", "plain"), given or {})


def _chance(outcomes: list[tuple[bool, float]]) -> float:
    return figures.merged(outcomes).get(True, 0.0)


def _key(value: Any) -> str:
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)
