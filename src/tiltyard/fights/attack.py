"""The question `attack`: the odds of the attacker's whole first turn.

Where the rules cut into phases, every way that the turn can go is listed. Otherwise the register machine
solves or simulates it. A **stage** is a value that the rules note on the way, such as whether the attack
hits.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, Unpack

import numpy as np

from tiltyard import names
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.fights import figures
from tiltyard.fights.battlefield import Battlefield, check_orders
from tiltyard.fights.evaluation import by_machine, by_phases, simulated
from tiltyard.fights.fought import Fought, Solved
from tiltyard.fights.idle import changes_instead
from tiltyard.fights.matchup import FighterLike, Matchup, Tactics
from tiltyard.fights.method import Basis, Flags, Method, WithBasis, margin
from tiltyard.fights.running import purity_check, walks
from tiltyard.fights.running.enumerator import Enumerator, Spread, Stages
from tiltyard.fights.running.given import Given
from tiltyard.fights.running.orders import PLAIN, without_skill
from tiltyard.fights.solver.tally import Tally
from tiltyard.fights.transitions.cache import CACHE
from tiltyard.games.game import GameLike
from tiltyard.results import Json, Result, once
from tiltyard.rules import conditions
from tiltyard.rules.chances import spell
from tiltyard.rules.faults import GivenError, blaming_rules
from tiltyard.rules.phases import ATTACK, LANDED

MOST_RUNS_IN_FRACTIONS = 5_000
MOST_PASSED_OVER = 12
ROUNDING = 1e-14

T = TypeVar("T")


@dataclass(frozen=True)
class Blows:
    """The attacks that it takes to fell a target that does not act, given that it falls."""

    attempted: Tally
    landed: Tally
    never: float
    """The chance that it never falls."""
    _basis: Basis = field(default_factory=Basis)

    def to_json(self) -> Json:
        counts = {"attempted": self.attempted.to_json(), "landed": self.landed.to_json()}
        return {**counts, "never": self.never, "method": self._basis.method}


class _Turn(NamedTuple):
    """Both fighters' conditions after it."""

    attacker: Any
    target: Any
    landed: bool


class _Figures(NamedTuple):
    """One attack as either method has it. Each list has outcomes, which may repeat, with their chances."""

    health: tuple[Spread, Spread]  # the attacker's and the target's, afterward
    endings: tuple[Spread, Spread]  # likewise; None for one who stands
    flags: dict[str, Spread]  # the target's
    landed: Spread
    changed: Spread  # whether the target's condition did
    stages: Stages
    among: Mapping[str, Sequence[Any]]  # by stage: its values in order, if they are words
    missing: float


class Attack(Result, WithBasis):
    """The figures of one attack. `blows` and `out_fraction` are worked out when they are first read."""

    def __init__(self, matchup: Matchup, given: Mapping[str, Any], method: Method | None = None) -> None:
        self._matchup, self._given, self._method = matchup, dict(given), method or Method()
        (self.a, self.b), self._basis = matchup.names, Basis()
        self._enumerator: Enumerator | None = None
        self._field = Battlefield.of_duel(matchup)
        found = self._figures = self._by_phases(self._listed, "turn") or self._from_machine()
        with blaming_rules():
            own, before = (each.health(each.start) for each in matchup.entrants)
        self.lost: dict[int, float] = figures.merged((before - left, p) for left, p in found.health[1])
        """The chance of each loss of the target's health."""
        self.attacker_lost = figures.merged((own - left, p) for left, p in found.health[0])
        """The chance of each loss of the attacker's own health; a gain is below 0."""
        self.attacker_out, self.out = (
            figures.chance_that([(bool(way), p) for way, p in each]) for each in found.endings
        )
        """`out` is the chance that the target is."""
        ways = figures.merged((way or "", p) for way, p in found.endings[1])
        self.endings: dict[str, float] = {way: p for way, p in ways.items() if way}
        """`out`, split by the name of the ending, such as "fled". An unnamed way is "out"."""
        unset = [name for name, value in conditions.fields_of(matchup.b.start).items() if value is False]
        self.effects = {
            name: figures.chance_that(found.flags[name])
            for name in unset
            if name in found.flags and name != "out"
        }
        """The chance that it sets each flag of the target's condition."""
        self.landed = figures.chance_that(found.landed)
        """The chance that a blow lands."""
        self.missing_per_roll, self.mean_lost = found.missing, figures.mean(self.lost) or 0.0
        self.stages = {
            label: _stage(each, found.among.get(label, ())) for label, each in found.stages.items()
        }
        """For each label that the rules note, the chance that the attack comes to it with each value."""

    @cached_property
    def out_fraction(self) -> Fraction | None:
        """`out` as a fraction, unless the attack is large or its dice unbounded."""
        if not self._enumerator or self._enumerator.runs > MOST_RUNS_IN_FRACTIONS or self._enumerator.missing:
            return None
        _, turns, _ = self._enumerate(exact=True)
        return Fraction(sum(chance for turn, chance in turns if self._matchup.b.is_out(turn.target)))

    @cached_property
    def blows(self) -> Blows:
        from tiltyard.fights.factored import blows_to_fell

        if (orders := without_skill(self._matchup.orders)) != self._matchup.orders:
            # Against a target that never acts, every way to play wins, so none is the best.
            return Attack(replace(self._matchup, orders=orders), self._given, self._method).blows
        found = self._by_phases(lambda: Blows(*blows_to_fell(self._matchup, self._given)), "blows")
        return found or self._blows_from_machine()

    @once
    def _blows_or_why_not(self) -> Blows | str:
        """`blows`, or else why a run of attacks is too large or cannot be forced, though one attack can."""
        try:
            return self.blows
        except (LimitError, GivenError) as error:
            return str(error)

    @cached_property
    def _passed_over(self) -> list[str]:
        """The options that plain tactics were offered in this turn and did not take."""
        if self._matchup.orders != (PLAIN, PLAIN):
            return []
        if self._enumerator:
            found = list(self._enumerator.passed_over)
        else:
            found = [key[2:] for key in self._fought.totals if key[0] == "passed"]
        return list(
            dict.fromkeys(f"{spell(option)} for {names.words(str(label))}" for label, option in found)
        )[:MOST_PASSED_OVER]

    def _by_phases(self, solve: Callable[[], T], what: str) -> T | None:
        """What `solve` gives, or None if the machine must answer. A system in Python has no machine."""
        if not self._matchup.system.is_written:
            return solve()
        is_best = any(each.best for each in self._matchup.orders) and self._matchup.system.has_choices
        return None if is_best else by_phases(self._field, self._method, solve, (what, repr(self._given)))

    def _listed(self) -> _Figures:
        enumerator, turns, stages = self._enumerate(exact=False)
        self._enumerator, (a, b) = enumerator, self._matchup.entrants
        ending = self._matchup.system.ending
        with blaming_rules():
            ours = [(a.health(t.attacker), p) for t, p in turns]
            theirs = [(b.health(t.target), p) for t, p in turns]
            our_ways = [(ending(a.fighter, t.attacker), p) for t, p in turns]
            their_ways = [(ending(b.fighter, t.target), p) for t, p in turns]
        health, ways = (ours, theirs), (our_ways, their_ways)
        after = [(conditions.fields_of(turn.target), chance) for turn, chance in turns]
        flags: Any = {
            name: [(bool(each.get(name)), p) for each, p in after] for name in conditions.fields_of(b.start)
        }
        landed, changed = [(t.landed, p) for t, p in turns], [(t.target != b.start, p) for t, p in turns]
        return _Figures(health, ways, flags, landed, changed, stages, enumerator.among, enumerator.missing)

    def _on_machine(self, goal: Any) -> Fought:
        """Solve or simulate a job. Best play is that of the whole fight, so it is learned and simulated."""
        from tiltyard.fights.machine.job import Job

        job = Job(self._field, goal, is_limited=False, given=self._given)
        if any(each.best for each in self._matchup.orders) and self._matchup.system.has_choices:
            if self._method.exact:
                raise TiltyardError(
                    "best play in one attack is learned from the whole fight, so it cannot be exact."
                )
            return simulated(job, self._method)
        return by_machine(job, self._method)

    def _from_machine(self) -> _Figures:
        fought = self._fought = self._on_machine("attack")
        layout, runs = fought.assembly.layout, fought.basis.runs
        stages: Stages = {}
        for key, share in fought.totals.items():
            if key[0] == "stage" and share > ROUNDING:  # what was counted and then taken back leaves a trace
                _, label, _, value = key
                stages.setdefault(str(label), {})[value] = share
        health, states = (
            [list(fought.shares(name, side).items()) for side in range(2)] for name in ("health", "state")
        )
        ways = [[(layout.endings[state], p) for state, p in each] for each in states]
        flags: Any = {name: list(fought.shares("flag", 1, name).items()) for name in layout.flags}
        out = round(sum(p for state, p in states[1] if state) * runs)
        self._basis = replace(fought.basis, margin=margin([out, runs - out]) if runs else 0.0)
        landed, changed = (list(fought.shares(each).items()) for each in ("landed", "changed"))
        return _Figures(
            (health[0], health[1]), (ways[0], ways[1]), flags, landed, changed, stages, {}, fought.missing
        )

    def _blows_from_machine(self) -> Blows:
        fought = self._on_machine("blows")
        falls, never = fought.chances[0], min(1.0, sum(fought.chances[1:]))
        if isinstance(fought, Solved):
            felled = np.arange(len(fought.fight.endings)) == 0
            return Blows(fought.tally(ATTACK, felled, falls), fought.tally(LANDED, felled, falls), never)
        return Blows(
            Tally.of(fought.shares("blows", ATTACK)),
            Tally.of(fought.shares("blows", LANDED)),
            never,
            fought.basis,
        )

    def to_json(self) -> Json:
        blows, fraction = self._blows_or_why_not(), self.out_fraction
        return {
            "a": self._matchup.a.name,
            "b": self._matchup.b.name,
            "given": self._given,
            **self._basis.to_json(),
            "out": self.out,
            "out_fraction": None if fraction is None else f"{fraction.numerator}/{fraction.denominator}",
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
        """List the ways that the turn can end; in fractions, if `exact`."""
        matchup, system, found = self._matchup, self._matchup.system, []
        chain, start = matchup.attacks()
        rolls = {} if exact else CACHE.rolls(system)
        # A designer's Python is run twice, to catch a rule that keeps state.
        for _ in range(1 if exact or system.is_written else 2):
            options, given = matchup.game.options, Given(self._given)
            enumerator = Enumerator(
                system, options, matchup.orders, given, staged=not exact, exact=exact, rolls=rolls
            )
            with blaming_rules():
                found.append(walks.forward(chain, enumerator, matchup.entrants, start))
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


def attack(
    game: GameLike,
    a: FighterLike,
    b: FighterLike,
    *,
    given: Mapping[str, Any] | None = None,
    tactics: Tactics = "plain",
    **flags: Unpack[Flags],
) -> Attack:
    """The odds of A's first turn against B, both fresh: the health lost, and the chance that B goes out.

    `given` forces the value of a label, such as {"hit": True}. `tactics` and the flags are those of `duel`.
    The result's `blows` counts the attacks that it takes to fell B, and is solved when it is first read.

    >>> attack("stagger", "conan", "joe").out_fraction
    Fraction(40, 81)
    """
    matchup = Matchup.of(game, a, b, "a", tactics)
    if any(each.best for each in matchup.orders) and not matchup.system.is_written:
        raise TiltyardError(
            "best play in one attack needs written rules. Name an option, as in plain,always=OPTION."
        )
    check_orders(matchup)
    return Attack(matchup, given or {}, Method.of(**flags))


def _stage(chances: Mapping[Any, float], among: Sequence[Any]) -> dict[Any, float]:
    """A stage's chances in order: numbers ascending, and words as the rules list them in `among`."""
    if all(isinstance(value, int | float) for value in chances):
        order = sorted(chances)
    else:
        order = sorted(chances, key=lambda value: among.index(value) if value in among else len(among))
    if abs(sum(chances.values()) - 1) > 1e-12:  # not every attack comes this far
        return {value: float(chances[value]) for value in order}
    return dict(
        zip(order, figures.honest([chances[value] for value in order], [True] * len(order)), strict=True)
    )


def _key(value: Any) -> str:
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)
