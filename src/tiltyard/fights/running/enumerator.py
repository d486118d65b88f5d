"""Every outcome of a rule, found by running it again for each way that its dice can fall.

This is exact inference by enumeration, as in a probabilistic programming language: a depth-first search that
replays the rule with a recorded list of answers. The result is a *spread*, which lists each outcome with its
chance. A choice under best play is left open, with a spread for each option. A *step* is a part of a rule
that is memoized by its arguments, and a *stage* is a labeled value that reports show.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from tiltyard import progress
from tiltyard.errors import RuleError, TooLargeError
from tiltyard.fights.running.given import Given
from tiltyard.fights.running.orders import PLAIN, Orders
from tiltyard.language.limits import ALLOWANCE
from tiltyard.rules import Fields, Referee, System
from tiltyard.rules.chances import TINY, Chance
from tiltyard.rules.faults import DESIGNERS, owner_of, place_of_rule
from tiltyard.rules.referee import UNREAD, H, Headcount, NeedsShared, R, Role, Step

MOST_ROLLS = 400  # in one run of one step
MOST_RUNS = 150_000  # of one step for one input
WORK_TO_JUDGE = 10_000  # steps, between estimates of those still to come
RUNS_BETWEEN_CHECKS = 8_192

Spread = Sequence[tuple[Any, Any]]
"""Outcomes with their chances. An outcome is the rule's result, a Changed, or a Choice still to be made."""

Stages = dict[str, dict[Any, Any]]
"""For each label, the chance that it is noted with each value."""


class Choice(NamedTuple):
    """A player's decision, with what follows from each option."""

    label: str
    by: Role
    options: tuple[Any, ...]
    spreads: tuple[Spread, ...]


class Changed(NamedTuple):
    """The result of a run that set the fight's shared state."""

    result: Any
    shared: Any


class OverchargedError(TooLargeError):
    """The allowance ran out, but partly for tables that other fights had filled. New ones might do."""


class TooLargeToListError(TooLargeError):
    """Even one fighter's outcomes are too many, so listing whole positions is no use either."""


class Enumerator:
    """Enumerates a system's rules under fixed options and orders, remembering each named step's outcomes."""

    def __init__(
        self,
        system: System,
        options: Any,
        orders: tuple[Orders, Orders] = (PLAIN, PLAIN),
        given: Given | None = None,
        *,
        staged: bool = False,
        exact: bool = False,
        in_battle: bool = False,
        rolls: dict[Any, Any] | None = None,
    ) -> None:
        self.in_battle = in_battle
        self.system, self.options, self.staged, self.exact = system, options, staged, exact
        self.orders: Mapping[Role, Orders] = {"attacker": orders[0], "target": orders[1]}
        self.given = given or Given({})
        self.known: dict[Any, tuple[Spread, Stages, float] | None] = {}  # None if it needs the shared state
        self.rolls: dict[Any, tuple[Spread, float, int]] = {} if rolls is None else rolls
        self.among: dict[str, Sequence[Any]] = {}  # if staged: the values that each label could have
        self.seen: dict[str, set[Any]] = defaultdict(set)  # and those that it has had
        self.passed_over: dict[tuple[str, Any], None] = {}  # if staged: each choice and option not taken
        self.missing = 0.0  # the most that was cut off any one roll
        self.runs = 0
        self.refill()

    def refill(self) -> None:
        """Begin another fight's allowance of work."""
        self.work_left = ALLOWANCE.get().steps if self.system.is_written else math.inf
        self._judged_at = self.work_left
        self.has_run_out = self._has_inherited = False
        self._rolls_paid: set[int] = set()

    def spend(self, work: float, foreseen: float = 0) -> None:
        self.work_left -= work
        if self.work_left < foreseen:
            self.has_run_out = True
            error = OverchargedError if self._has_inherited else TooLargeError
            raise error("its rules take too many steps to work out")

    def foresee(self, had: float, share: float) -> None:
        """Give up early if work that began with `had` steps left, and is this far done, will run out."""
        if self.work_left < min(had, self._judged_at) - WORK_TO_JUDGE:
            self._judged_at = self.work_left
            self.spend(0, foreseen=(had - self.work_left) * (1 / share - 1) / 2)
            progress.checkpoint()

    def inherit(self, work: float) -> None:
        """Pay for work that was done earlier, so that what is cached cannot decide what is solved."""
        self._has_inherited |= work > 0
        self.spend(work)

    def spread(self, rule: Callable[..., Any], *arguments: Any, shared: Any = None) -> Spread:
        return Runs(self).spread(rule, arguments, [], shared)

    def with_stages(self, rule: Callable[..., Any], *arguments: Any, shared: Any) -> tuple[Spread, Stages]:
        runs = Runs(self)
        return runs.spread(rule, arguments, [], shared), runs.stages

    def step(
        self, step: Step[..., Any], arguments: tuple[Any, ...], named: dict[str, Any], shared: Any
    ) -> tuple[Spread, Stages]:
        """A step is worked out for each shared state only if it reads that."""
        # The types are in the key because 1 == True, and named tuples of unlike types can be equal.
        key = (step, arguments, *map(_kind, arguments))
        if named:
            key += (*named.items(), *map(_kind, named.values()))
        outer = self.missing
        try:
            found = self.known.get(key)
        except TypeError as error:
            raise TypeError(f"the arguments of the step {step.name} must be hashable ({error})") from None
        if found is None and key not in self.known:
            found = self.known[key] = self._work(step, arguments, named, None if shared is None else UNREAD)
        if found is None and shared is not UNREAD:
            found = self.known.get((key, shared)) or self._work(step, arguments, named, shared)
            self.known[key, shared] = found
        self.missing = max(outer, found[2] if found else 0)
        if found is None:
            raise NeedsShared
        return found[:2]

    def roll(self, make: Callable[..., Chance], arguments: tuple[Any, ...]) -> Spread:
        found = self.rolls.get((make, arguments))
        if found is None:
            found = self.rolls[make, arguments] = _outcomes(make(*arguments), self.exact)
        if id(found) not in self._rolls_paid:
            self._rolls_paid.add(id(found))
            self.spend(found[2])
        if found[1] > self.missing:
            self.missing = found[1]
        return found[0]

    def _work(
        self, step: Step[..., Any], arguments: tuple[Any, ...], named: dict[str, Any], shared: Any
    ) -> tuple[Spread, Stages, float] | None:
        rule, self.missing = self.system.rule_of(step), 0.0
        try:
            found = self.with_stages(partial(rule, **named) if named else rule, *arguments, shared=shared)
        except NeedsShared:
            return None
        return *found, self.missing


def _kind(value: Any) -> Any:
    """What tells a designer's equal values apart. Equal rows may list a table's keys in another order."""
    if isinstance(value, tuple):
        return type(value), *map(_kind, value)
    return id(value) if isinstance(value, Fields) else type(value)


class _Fork(BaseException):
    """Stops a run at a choice. Not an Exception, so that a rule's own `except` lets it by."""


class Runs(Referee):
    """The runs of one rule on one input.

    Each run replays a path of answers, then takes the last outcome of each new roll and leaves the others for
    later runs. The last tends to lead to most further dice, so a rule that is too large shows it at once.
    """

    def __init__(self, enumerator: Enumerator) -> None:
        self.enumerator, self.options = enumerator, enumerator.options
        self.stages: Stages = {}
        self._spend = enumerator.spend  # type: ignore[method-assign]
        self._keeps_stages = enumerator.staged
        self._plans = any(each.best for each in enumerator.orders.values())
        self._is_watched = enumerator.staged or bool(enumerator.given.values)

    def spread(
        self, rule: Callable[..., Any], arguments: tuple[Any, ...], path: list[Any], shared: Any
    ) -> Spread:
        outcomes: dict[tuple[Any, ...], Any] = {}
        later: list[tuple[int, Any, Any]] = []
        self._path, self._later, self._weight = path, later, 1
        for runs in itertools.count(1):
            self._depth, self._replayed, self._shared = 0, len(path), shared
            try:
                result = rule(self, *arguments)
                if self._shared is not shared:
                    result = Changed(result, self._shared)
            except _Fork as fork:
                label, by, options = fork.args
                fresh = Runs(self.enumerator)
                after = (fresh.spread(rule, arguments, [*path, option], shared) for option in options)
                result = Choice(label, by, options, tuple(after))
            try:
                if runs == 1 and not later:  # as most are
                    self.enumerator.runs += 1
                    hash(result)
                    return ((result, 1),)
                key = (result, *map(type, result)) if type(result) is tuple else (result, type(result))
                outcomes[key] = outcomes.get(key, 0) + self._weight
            except TypeError:
                fix = "Return a number, a tuple, a NamedTuple or a frozen dataclass"
                raise RuleError(
                    f"{place_of_rule(rule)}\n{_unhashable(result)!r} is not hashable. {fix}."
                ) from None
            if not later:
                break
            depth, answer, self._weight = later.pop()
            path[depth:] = (answer,)
            if not runs % RUNS_BETWEEN_CHECKS:
                _check_runs(rule, runs, later)
        self.enumerator.runs += runs
        return tuple([(key[0], weight or TINY) for key, weight in reversed(outcomes.items())])

    def _answer(self, label: str, make: Callable[..., Chance], *arguments: Any) -> Any:
        depth = self._depth
        if depth < self._replayed:
            self._depth = depth + 1
            return self._path[depth]
        enumerator = self.enumerator
        if enumerator.given.wants(label):
            return self._branch([(enumerator.given.rolled(label, make(*arguments)), 1)])
        return self._branch(enumerator.roll(make, arguments))

    def _take(self, step: Step[..., R], arguments: tuple[Any, ...], named: dict[str, Any]) -> R:
        depth = self._depth
        if depth < self._replayed:
            self._depth = depth + 1
            result = self._path[depth]
        else:
            spread, stages = self.enumerator.step(step, arguments, named, self._shared)
            for label, values in stages.items():
                for value, chance in values.items():
                    self._stage(label, value, chance)
            result = self._branch(spread)
        while result.__class__ is Choice:
            option = self._fork(result.label, result.by, result.options)
            result = self._follow(result.spreads[result.options.index(option)])
        if result.__class__ is Changed:
            result, self._shared = result
        return result  # type: ignore[no-any-return]

    def choose(self, label: str, options: Sequence[H], by: Role = "attacker") -> H:
        if not options or isinstance(options, str):
            raise ValueError(f"the choice {label} needs a list of options, not {options!r}")
        if by not in ("attacker", "target"):
            raise ValueError(f'a choice is made by "attacker" or "target", not {by!r}')
        enumerator = self.enumerator
        if enumerator.given.wants(label):
            return enumerator.given.among(label, options)
        allowed = enumerator.orders[by].allowed(label, options)
        if enumerator.staged:
            enumerator.passed_over |= {(label, each): None for each in options if each not in allowed}
        chosen: H = allowed[0] if len(allowed) == 1 else self._fork(label, by, tuple(allowed))
        return chosen

    def note(self, label: str, value: H, among: Sequence[H] = ()) -> H:
        enumerator = self.enumerator
        if enumerator.given.wants(label):
            value = enumerator.given.noted(label, value, among)
        if enumerator.staged and self._depth >= self._replayed:
            self._stage(label, value, 1)
            if among or isinstance(value, bool):
                enumerator.among[label] = among or (True, False)
                enumerator.seen[label].add(value)
        return value

    def _field_has(self, number: int, of: Headcount) -> bool:
        """In a battle both answers are worked out, as the options of a choice that the field will make."""
        if not self.enumerator.in_battle:
            return super()._field_has(number, of)
        return bool(self._fork(of, "attacker", (0, number)))

    def _forced(self, label: str, like: Any, among: Sequence[Any]) -> Any:
        given = self.enumerator.given
        return given.noted(label, like, among) if given.wants(label) else None

    def _outcomes(self, make: Callable[..., Chance], *arguments: Any) -> Spread:
        return self.enumerator.roll(make, arguments)

    def _stage(self, label: str, value: Any, chance: Any) -> None:
        self.stages.setdefault(label, defaultdict(int))[value] += self._weight * chance or TINY

    def _fork(self, label: str, by: Role, options: tuple[Any, ...]) -> Any:
        if self._depth >= self._replayed:
            raise _Fork(label, by, options)
        return self._follow(())

    def _follow(self, spread: Spread) -> Any:
        if self._depth >= self._replayed:
            return self._branch(spread)
        self._depth += 1
        return self._path[self._depth - 1]

    def _branch(self, spread: Spread) -> Any:
        depth, weight = self._depth, self._weight
        if depth >= MOST_ROLLS:
            raise RuntimeError("this rule can roll without end. Bound its loop, or use exploding dice")
        if len(spread) > 1:
            self._later += [(depth, answer, weight * chance) for answer, chance in spread[:-1]]
        answer, chance = spread[-1]
        self._path.append(answer)
        self._depth, self._weight = depth + 1, weight * chance
        return answer


def _unhashable(result: Any) -> Any:
    """The part of a phase's result that the designer's rule gave."""
    for part in result if type(result) in (tuple, Changed) else ():
        try:
            hash(part)
        except TypeError:
            return _unhashable(part)
    return result


def _outcomes(chance: Chance, exact: bool) -> tuple[Spread, float, int]:
    """With the chance that was cut off, and the steps that listing them took."""
    weights = [(value, weight) for value, weight in chance.weights() if weight]
    total = sum(weight for _, weight in weights)
    spread = [
        (x, Fraction(weight, total) if exact else float(weight / total) or TINY) for x, weight in weights
    ]
    return spread, chance.missing, chance.work


def _check_runs(rule: Callable[..., Any], done: int, later: list[tuple[int, Any, Any]]) -> None:
    """Judge the runs to come as if each outcome left led to as many as the present one still does."""
    progress.checkpoint()
    left = math.prod(1 + count for count in Counter(depth for depth, _, _ in later).values())
    if done + left / 2 > MOST_RUNS:
        size = f"the dice of one step can fall in more ways than the limit of {MOST_RUNS:,}"
        advice = f". Split this rule into steps, whose like outcomes are merged.\n{place_of_rule(rule)}"
        raise TooLargeError(size + advice * (owner_of(rule) == DESIGNERS))
