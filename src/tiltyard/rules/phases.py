"""Phases: the parts that a round is cut into, each of which sees one fighter's condition.

A phase is handed a message by the phase before it, and says which phase comes next. Since none sees both
conditions, each is worked out once for each input, and Python never runs for each pair of conditions.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from tiltyard.errors import RuleError
from tiltyard.rules import conditions
from tiltyard.rules.actions import Action
from tiltyard.rules.faults import place_of_rule
from tiltyard.rules.referee import Referee, Role
from tiltyard.rules.rows import Fighter

Move = tuple[Any, int, Any]
"""What a phase comes to: the new condition or None if unchanged, the next phase's place, and its message."""

Listed = Callable[[Any, Any], Sequence[tuple[Move, float]]]
"""From what a phase sees and its message, to each move with its chance."""

END = -1  # in place of a next phase: the turn is over
B_LEADS, A_LEADS, TIE = -1, -2, -3  # likewise, once initiative is settled
ATTACK, LANDED = 8, 16  # a turn that comes to a phase with this mark has attacked, or has landed a blow


def nothing(fighter: Fighter, condition: Any) -> None:
    """What a phase sees if it needs no condition."""


@dataclass(frozen=True, eq=False)
class Phase:
    """A turn begins at its first phase, with no message. It may go back, but never to the same message."""

    name: str
    who: Role
    rule: Callable[[Referee, Any, Any, Any, Any], Move]
    """(ref, attacker, target, what it sees, message). The fight's own state is `ref.shared`."""
    sees: Callable[[Any, Any], Any] | None = None
    """(fighter, condition) -> the part that it needs. By default it sees the whole, and may change it."""
    mark: int = 0
    swapped: bool = False
    """The turn's target is this phase's attacker."""
    leads_to: tuple[int, ...] | None = None
    """The places that can come next, if they are known."""
    lister: Callable[[Referee, Any, Any], Listed | None] | None = None
    """(ref, attacker, target) -> a quicker way to all the outcomes than replaying the rule, or None."""


class Rules(Protocol):
    """The part of a `System` that phases are made from."""

    @property
    def turn(self) -> tuple[Phase, ...]: ...

    @property
    def rest(self) -> Any: ...

    def rule(self, name: str) -> Any: ...

    def ending(self, fighter: Fighter, condition: Any) -> str | None: ...

    def health_of(self, fighter: Fighter, condition: Any) -> int: ...

    def rested(self, ref: Referee, fighter: Fighter, condition: Any) -> Any: ...


def five_steps(system: Rules) -> tuple[Phase, ...]:
    """A turn of `act`, `strike`, `damage`, `suffer` and `recoil`."""
    act, strike, damage, suffer, recoil = map(system.rule, ("act", "strike", "damage", "suffer", "recoil"))

    @functools.wraps(act)
    def acting(ref: Referee, attacker: Fighter, target: Fighter, now: Any, _: None) -> Move:
        after, intent = as_decision(act, "act", act(ref, attacker, target, now), now)
        if type(intent) is Action:
            wanted = "An Action needs a system with `act_again`, or a fighter for whom `has_actions` holds."
            raise RuleError(f"{place_of_rule(act)}\n{wanted}")
        passes = intent is None or (after is not now and system.ending(attacker, after))
        return after, END if passes else 1, intent

    @functools.wraps(strike)
    def striking(ref: Referee, attacker: Fighter, target: Fighter, guard: Any, intent: Any) -> Move:
        blow = strike(ref, attacker, target, intent, guard)
        return None, END if blow is None else 2, blow

    @functools.wraps(damage)
    def damaging(ref: Referee, attacker: Fighter, target: Fighter, _: None, blow: Any) -> Move:
        harm = damage(ref, attacker, target, blow)
        return None, END if harm is None else 3, harm

    return (
        Phase("act", "attacker", acting),
        Phase("strike", "target", striking, system.rule("guard"), ATTACK),
        Phase("damage", "target", damaging, nothing, LANDED),
        _harming("suffer", "target", suffer, 4 if recoil else END),
        *([_harming("recoil", "attacker", recoil, END)] if recoil else []),
    )


def _harming(name: str, who: Role, rule: Callable[..., Any], then: int) -> Phase:
    @functools.wraps(rule)
    def harming(ref: Referee, attacker: Fighter, target: Fighter, now: Any, harm: Any) -> Move:
        after = rule(ref, attacker, target, now, harm)
        return after if type(after) is type(now) else as_condition(rule, name, after, now), then, harm

    return Phase(name, who, harming)


def exchange(system: Rules) -> tuple[Phase, ...]:
    """A round in which one step serves both sides, and then each suffers its own harm."""
    rule, guard, suffer = map(system.rule, ("exchange", "guard", "suffer"))

    @functools.wraps(rule)
    def exchanging(ref: Referee, first: Fighter, second: Fighter, theirs: Any, ours: Any) -> Move:
        harms = rule(ref, first, second, ours, theirs)
        if not isinstance(harms, tuple) or len(harms) != 2:
            wanted = "(the harm to the first, the harm to the second)"
            raise RuleError(f"{place_of_rule(rule)}\n`exchange` must return {wanted}, not {harms!r}.")
        return (None, 3, harms[0]) if harms[1] is None else (None, 2, harms)

    def suffering(ref: Referee, attacker: Fighter, target: Fighter, now: Any, harm: Any) -> Any:
        if harm is not None:
            return as_condition(suffer, "suffer", suffer(ref, attacker, target, now, harm), now)
        return None

    @functools.wraps(suffer)
    def second_suffers(ref: Referee, first: Fighter, second: Fighter, now: Any, harms: Any) -> Move:
        return suffering(ref, first, second, now, harms[1]), 3, harms[0]

    @functools.wraps(suffer)
    def first_suffers(ref: Referee, second: Fighter, first: Fighter, now: Any, harm: Any) -> Move:
        return suffering(ref, second, first, now, harm), END, None

    return (
        Phase("guard", "attacker", lambda ref, first, second, ours, _: (None, 1, ours), guard),
        Phase("exchange", "target", exchanging, guard, ATTACK),
        Phase("suffer", "target", second_suffers, mark=LANDED),
        Phase("suffer", "target", first_suffers, swapped=True),
    )


def initiative(rule: Callable[..., Any], needs_condition: bool) -> tuple[Phase, ...]:
    """A works out its initiative, and then B. These phases take A for the attacker."""

    def worked_out(ref: Referee, fighter: Fighter, now: Any) -> float:
        value = rule(ref, fighter, now)
        if not isinstance(value, int | float):
            raise RuleError(f"{place_of_rule(rule)}\nInitiative is a number, not {value!r}.")
        return value

    @functools.wraps(rule)
    def first(ref: Referee, a: Fighter, b: Fighter, now: Any, _: None) -> Move:
        return None, 1, worked_out(ref, a, now)

    @functools.wraps(rule)
    def second(ref: Referee, a: Fighter, b: Fighter, now: Any, ours: float) -> Move:
        theirs = worked_out(ref, b, now)
        return None, TIE if ours == theirs else A_LEADS if ours > theirs else B_LEADS, None

    if needs_condition:
        return Phase("initiative", "attacker", first), Phase("initiative", "target", second)
    # The round then need not pass to B, which would cost a position for each of A's results.
    return Phase("initiative", "attacker", first, nothing), Phase("initiative", "attacker", second, nothing)


def each_round(rule: Callable[..., Any]) -> tuple[Phase, ...]:
    @functools.wraps(rule)
    def opening(ref: Referee, *_: Any) -> Move:
        if rule(ref) is not None:
            wanted = "`each_round` returns nothing. To change what the fight holds, set `ref.shared`."
            raise RuleError(f"{place_of_rule(rule)}\n{wanted}")
        return None, END, None

    return (Phase("each_round", "attacker", opening, nothing),)


def resting(system: Rules, length: str) -> tuple[Phase, ...]:
    """What passes between two fights of a day: the step `rest`, and then any longer rest."""
    rest, recover = system.rest, system.rule("recover")

    @functools.wraps(recover or rest)
    def rested(ref: Referee, fighter: Fighter, _: Fighter, now: Any, message: None) -> Move:
        now = system.rested(ref, fighter, now)
        if recover and length != "none":
            now = as_condition(recover, "recover", recover(ref, fighter, now, length), now)
        elif length == "long":
            now = system.rule("start")(fighter)
        return now, END, None

    return (Phase("rest", "attacker", rested),)


def unharming(system: Rules) -> tuple[Phase, ...]:
    """Gives the attacker back the health that it began the fight with, and leaves its other tracks alone."""

    def unharmed(ref: Referee, fighter: Fighter, _: Fighter, now: Any, message: None) -> Move:
        def fitness(condition: Any) -> tuple[bool, int]:
            return not system.ending(fighter, condition), system.health_of(fighter, condition)

        start = conditions.changed(system.rule("start")(fighter), fighter.start)
        for name, value in conditions.fields_of(start).items() if type(start) is type(now) else ():
            now = max(now, conditions.changed(now, {name: value}), key=fitness)
        return max(now, start, key=fitness), END, None

    return (Phase("unharm", "attacker", unharmed),)


def _tossing(ref: Referee, *_: Any) -> Move:
    return None, A_LEADS if ref.chance("side_a_wins_the_toss", 0.5) else B_LEADS, None


TOSS = (Phase("toss", "attacker", _tossing, nothing),)


def as_decision(rule: Callable[..., Any], name: str, result: Any, before: Any) -> tuple[Any, Any]:
    if type(result) is not tuple or len(result) != 2 or not _is_like(result[0], before):
        raise RuleError(f"{place_of_rule(rule)}\n`{name}` must return (condition, intent), not {result!r}.")
    return result


def as_condition(rule: Callable[..., Any], name: str, result: Any, before: Any) -> Any:
    if not _is_like(result, before):
        wanted = f"`{name}` must return the new condition, such as {before!r}, not {result!r}."
        raise RuleError(f"{place_of_rule(rule)}\n{wanted}")
    return result


def _is_like(condition: Any, before: Any) -> bool:
    """Two conditions may be of different classes, but not a record and a plain value."""
    if type(condition) is type(before):
        return True
    return condition is not None and conditions.is_record(condition) == conditions.is_record(before)
