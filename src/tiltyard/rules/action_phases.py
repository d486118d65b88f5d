"""The phases of a turn of several actions."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from tiltyard.errors import RuleError
from tiltyard.rules import phases
from tiltyard.rules.actions import Action
from tiltyard.rules.faults import place_of_rule
from tiltyard.rules.phases import END, Move, Phase, Rules
from tiltyard.rules.referee import Referee
from tiltyard.rules.rows import Fighter

MOST_ACTIONS = 100  # in one turn

# Marks of the two phases that know of one foe only. A battle stops at them, and picks its own targets.
AIMING, ACTED = 64, 128


class Carried(NamedTuple):
    """A message within an action, with what the rest of the turn needs."""

    message: Any
    then: Any
    taken: int  # actions so far, which bounds the turn
    kinds: tuple[type, ...]  # of what it holds, since 1 == True

    def holding(self, message: Any) -> "Carried":
        return Carried(message, self.then, self.taken, (type(message), type(self.then)))


def several_actions(system: Rules) -> tuple[Phase, ...]:
    """The five steps, for a plain intent. An Action goes on to copies of them that carry its `then`."""
    _, strike, *later = system.turn
    steps = replace(strike, sees=system.rule("guard_with_actions") or strike.sees), *later
    aiming = len(system.turn)
    nobody, own = aiming + 1, aiming + 2
    other = own + len(steps)
    acted = other + len(steps)

    def aim(ref: Referee, attacker: Fighter, target: Fighter, _: None, carried: Carried) -> Move:
        return None, {"foes": other, "allies": nobody}.get(carried.message.at, own), carried

    def onward(carried: Carried) -> tuple[int, Carried | None]:
        return (END, None) if carried.then is None else (acted, carried.holding(None))

    def pass_over(ref: Referee, attacker: Fighter, target: Fighter, _: None, carried: Carried) -> Move:
        return None, *onward(carried)

    def unless_won(ref: Referee, attacker: Fighter, target: Fighter, is_out: bool, carried: Carried) -> Move:
        return None, END if is_out else acted + 1, carried

    return (
        _deciding(system, "act", aiming),
        *steps,
        Phase("aim", "attacker", aim, phases.nothing, AIMING),
        Phase("at nobody", "attacker", pass_over, phases.nothing),
        *_carrying(steps, own, onward, at_self=True),
        *_carrying(steps, other, onward, at_self=False),
        Phase("acted", "target", unless_won, lambda fighter, now: bool(system.ending(fighter, now)), ACTED),
        _deciding(system, "act_again", aiming),
    )


def _deciding(system: Rules, name: str, aiming: int) -> Phase:
    rule = system.rule(name) or system.rule("act")  # without `act_again`, no action has a `then`

    @functools.wraps(rule)
    def deciding(ref: Referee, attacker: Fighter, target: Fighter, now: Any, before: Carried | None) -> Move:
        if before and system.ending(attacker, now):
            return None, END, None
        result = rule(ref, attacker, target, now, before.then) if before else rule(ref, attacker, target, now)
        after, intent = phases.as_decision(rule, name, result, now)
        if intent is None or system.ending(attacker, after):
            return after, END, None
        if type(intent) is not Action:
            return after, 1, intent
        taken = before.taken + 1 if before else 1
        if (intent.then, intent.then_if_landed) != (None, None) and not system.rule("act_again"):
            raise RuleError(f"{place_of_rule(rule)}\nAn action with `then` needs the step `act_again`.")
        if taken > MOST_ACTIONS:
            raise RuleError(f"{place_of_rule(rule)}\nA turn can hold at most {MOST_ACTIONS} actions.")
        kinds = type(intent.intent), type(intent.then), type(intent.then_if_landed)
        return after, aiming, Carried(intent, intent.then, taken, kinds)

    return Phase(name, "attacker", deciding)


def _carrying(steps: Sequence[Phase], first: int, onward: Callable[..., Any], at_self: bool) -> list[Phase]:
    """Copies of the steps from `strike` on, to stand at the place `first`."""

    def carrying(rule: Callable[..., Move], begins: bool) -> Callable[..., Move]:
        @functools.wraps(rule)
        def carry(ref: Referee, attacker: Fighter, target: Fighter, seen: Any, carried: Carried) -> Move:
            message = carried.message.intent if begins else carried.message
            after, place, message = rule(ref, attacker, attacker if at_self else target, seen, message)
            if place == END:
                return after, *onward(carried)
            if begins and carried.message.then_if_landed is not None:
                carried = carried._replace(then=carried.message.then_if_landed)
            return after, first + place - 1, carried.holding(message)

        return carry

    copies = [replace(each, rule=carrying(each.rule, each is steps[0])) for each in steps]
    if at_self:
        return [replace(each, name=f"{each.name} at self", who="attacker", mark=0) for each in copies]
    return [replace(each, name=f"{each.name} at other") for each in copies]
