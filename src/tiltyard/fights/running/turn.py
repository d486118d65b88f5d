"""One fighter's whole turn, put together from its system's steps, for the readers that follow one fight."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from tiltyard.errors import RuleError, TiltyardError
from tiltyard.fights.running import purity_check
from tiltyard.rules import Fighter, Referee, System, conditions
from tiltyard.rules.faults import blaming_rules, place_of_rule
from tiltyard.rules.referee import Step


@dataclass(frozen=True)
class Entrant:
    """A fighter in a fight: what its system says of its conditions."""

    system: System
    fighter: Fighter
    start: Any

    @classmethod
    def of(cls, system: System, fighter: Fighter) -> "Entrant":
        purity_check.check(system)
        with blaming_rules():
            start = conditions.changed(system.start(fighter), fighter.start)
            try:
                hash(start)
            except TypeError:
                fix = "Use a number, a NamedTuple or a frozen dataclass, with tuples for lists"
                raise RuleError(
                    f"{place_of_rule(system.start)}\nA condition must be hashable. {fix}."
                ) from None
            entrant = cls(system, fighter, start)
            is_out = entrant.is_out(start)
        if is_out:
            raise TiltyardError(f"{fighter.name} would begin the fight already out. Change its `start`.")
        return entrant

    @property
    def name(self) -> str:
        return self.fighter.name

    def health(self, condition: Any) -> int:
        health = self.system.health(self.fighter, condition)
        if not isinstance(health, int):
            raise RuleError(f"{place_of_rule(self.system.health)}\nHealth is a whole number, not {health!r}.")
        return max(0, health)

    def is_out(self, condition: Any) -> bool:
        out = self.system.out
        return bool(out(self.fighter, condition)) if out else self.health(condition) == 0

    def guard(self, condition: Any) -> Any:
        return self.system.guard(self.fighter, condition)

    def in_words(self, condition: Any) -> str:
        """Health, then whatever else has happened to it: "7 wounds left, bleeding"."""
        health = self.health(condition)
        fresh = self.system.start(self.fighter)
        lost = self.health(fresh) - health
        before, now = conditions.fields_of(fresh), conditions.fields_of(condition)
        # The field that health is read from would only say it twice.
        rest = [
            conditions.field_in_words(name, value)
            for name, value in now.items()
            if value != before.get(name)
            and name != "out"
            and not (lost and self.health(conditions.changed(condition, {name: before[name]})) != health)
        ]
        state = ["out"] if self.is_out(condition) else rest
        return ", ".join([f"{health} of {self.health(fresh)} {self.system.health_name} left", *state])


class Turn(NamedTuple):
    """Both fighters' conditions after a turn."""

    attacker: Any
    target: Any
    attacked: bool = False
    landed: bool = False


def take_turn(ref: Referee, attacker: Entrant, target: Entrant, ours: Any, theirs: Any) -> Turn:
    system, pair = attacker.system, (attacker.fighter, target.fighter)
    ours, intent = as_move(system, _step(system.act)(ref, *pair, ours), ours)
    if intent is None or attacker.is_out(ours):
        return Turn(ours, theirs)
    blow = _step(system.strike)(ref, *pair, intent, target.guard(theirs))
    harm = None if blow is None else _step(system.damage)(ref, *pair, blow)
    if harm is not None:
        theirs = as_condition(system, "suffer", _step(system.suffer)(ref, *pair, theirs, harm), theirs)
        if system.recoil:
            ours = as_condition(system, "recoil", _step(system.recoil)(ref, *pair, ours, harm), ours)
    return Turn(ours, theirs, True, blow is not None)


def as_move(system: System, result: Any, before: Any) -> tuple[Any, Any]:
    if type(result) is not tuple or len(result) != 2 or not _is_like(result[0], before):
        raise RuleError(
            f"{place_of_rule(system.act)}\n`act` must return (condition, intent), not {result!r}."
        )
    return result


def as_condition(system: System, step: str, result: Any, before: Any) -> Any:
    if not _is_like(result, before):
        where = place_of_rule(getattr(system, step))
        raise RuleError(
            f"{where}\n`{step}` must return the new condition, such as {before!r}, not {result!r}."
        )
    return result


def _is_like(condition: Any, before: Any) -> bool:
    """Two conditions may be of different classes, but not a record and a plain value."""
    if type(condition) is type(before):
        return True
    return condition is not None and conditions.is_record(condition) == conditions.is_record(before)


@cache
def _step(rule: Callable[..., Any]) -> Step[..., Any]:
    return rule if isinstance(rule, Step) else Step(rule)
