"""A system: its fields, and the steps that make up one fighter's turn."""

import dataclasses
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from tiltyard import names
from tiltyard.errors import RuleError
from tiltyard.rules.faults import place_of_rule
from tiltyard.rules.referee import Referee, Step
from tiltyard.rules.rows import Armor, Fighter, Options, Weapon

Sheet = dict[str, Any]
"""What a player writes down: captions to values. A list of like dictionaries is shown as a table."""

Rule = Callable[..., Any]

# What each of a system's functions is called with.
PARAMETERS = {
    "start": ("fighter",),
    "act": ("ref", "attacker", "target", "condition"),
    "guard": ("fighter", "condition"),
    "strike": ("ref", "attacker", "target", "intent", "guard"),
    "damage": ("ref", "attacker", "target", "blow"),
    "suffer": ("ref", "attacker", "target", "condition", "harm"),
    "recoil": ("ref", "attacker", "target", "condition", "harm"),
    "health": ("fighter", "condition"),
    "out": ("fighter", "condition"),
    "rest": ("fighter", "condition"),
    "sheet": ("fighter",),
}


def always_attack(ref: Referee, attacker: Fighter, target: Fighter, condition: Any) -> tuple[Any, bool]:
    return condition, True


def no_guard(fighter: Fighter, condition: Any) -> None:
    return None


def blow_is_harm(ref: Referee, attacker: Fighter, target: Fighter, blow: Any) -> Any:
    return blow


def nothing_returns(fighter: Fighter, condition: Any) -> Any:
    return condition


@dataclass(frozen=True, kw_only=True, eq=False)
class System:
    """A combat system. A turn runs `act`, `strike`, `damage`, `suffer` and `recoil`, in that order.

    Each step sees at most one fighter's condition, which is what lets whole fights be solved. Conditions,
    intents, guards, blows and harms are any small hashable values.
    """

    name: str
    about: str = ""
    fighter: type[Fighter]
    weapon: type[Weapon] | None = None
    armor: type[Armor] | None = None
    options: type[Options] = Options
    stock: str | Path = ""
    """The stock game: a game file's text, or its path."""

    start: Rule
    """(fighter) -> its condition when unhurt."""
    act: Rule = always_attack
    """(ref, attacker, target, the attacker's condition) -> (its new condition, an intent or None)."""
    guard: Rule = no_guard
    """(fighter, condition) -> what an attack needs to know of its target's condition."""
    strike: Rule
    """(ref, attacker, target, intent, guard) -> the blow that lands, or None for a miss."""
    damage: Rule = blow_is_harm
    """(ref, attacker, target, blow) -> the harm, or None for none."""
    suffer: Rule
    """(ref, attacker, target, the target's condition, harm) -> its new condition."""
    recoil: Rule | None = None
    """(ref, attacker, target, the attacker's condition, harm) -> its new condition."""
    health: Rule
    """(fighter, condition) -> the whole number that reports count as lost."""
    health_name: str = "health"
    out: Rule | None = None
    """(fighter, condition) -> whether it is out of the fight. By default, at 0 health."""
    rest: Rule = nothing_returns
    """(fighter, condition) -> the winner's condition at the start of its next fight."""
    sheet: Rule | None = None
    """(fighter) -> a Sheet. By default, its fields."""

    wording: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """Words for advice: "CHOICE.OPTION" to what a player does, and a field's name to what it is called."""

    _replaced: Mapping[str, Rule] = dataclasses.field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        for name, parameters in PARAMETERS.items():
            if getattr(self, name) is not None:
                _check_fit(name, getattr(self, name), parameters)

    def house_rule(self, name: str | None = None, /, **replacements: Rule) -> "System":
        """This system with some steps replaced, each by a function that takes the same arguments.

        Without a new name it stands in for the original, so that the same game files serve.
        """
        steps = self._steps()
        own: dict[str, Any] = {"name": name or self.name}
        replaced = dict(self._replaced)
        for step, rule in replacements.items():
            rule = rule.rule if isinstance(rule, Step) else rule
            if step in PARAMETERS:
                own[step] = rule
            elif step in steps:
                _check_fit(step, rule, tuple(inspect.signature(steps[step].rule).parameters))
                replaced[step] = rule
            else:
                raise RuleError(f"in {self.name}, {names.unknown(step, [*steps, *PARAMETERS], 'step')}")
        return dataclasses.replace(self, **own, _replaced=replaced)

    def _rule(self, step: Step[..., Any]) -> Rule:
        """The function that this system runs for a step."""
        return self._replaced.get(step.name, step.rule)

    def _steps(self) -> dict[str, Step[..., Any]]:
        """The named steps in the modules that hold this system's rules."""
        found: dict[str, Step[..., Any]] = {}
        rules = [getattr(self, name) for name in PARAMETERS] + list(self._replaced.values())
        while rules:
            beside = list(getattr(inspect.unwrap(rules.pop()), "__globals__", {}).values())
            beside += [
                part for each in beside if isinstance(each, ModuleType) for part in vars(each).values()
            ]
            for each in beside:
                if isinstance(each, Step) and each.name not in found:
                    found[each.name] = each
                    rules.append(each)
        return found


def _check_fit(name: str, rule: Rule, parameters: tuple[str, ...]) -> None:
    try:
        inspect.signature(rule).bind(*parameters)
    except TypeError:
        wanted = f"`{name}` must be a function of ({', '.join(parameters)})."
        raise RuleError(f"{place_of_rule(rule)}\n{wanted}") from None
