"""A system: its fields, and the steps that make up one fighter's turn."""

import dataclasses
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from tiltyard import names
from tiltyard.errors import RuleError
from tiltyard.messages import remedy
from tiltyard.rules import action_phases, conditions, phases
from tiltyard.rules.faults import place_of_rule
from tiltyard.rules.phases import Phase
from tiltyard.rules.read_tracking import unused_parameters, with_real_rows
from tiltyard.rules.referee import Referee, Step
from tiltyard.rules.rows import Armor, Fighter, Gear, Options, Weapon

Sheet = dict[str, Any]
"""What a player writes down: captions to values. A list of like dictionaries is shown as a table."""

Rule = Callable[..., Any]
OUT = "out"  # the ending that has no name of its own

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
    "exchange": ("ref", "first", "second", "first_guard", "second_guard"),
    "shared": ("options",),
    "each_round": ("ref",),
    "initiative": ("ref", "fighter", "condition"),
    "has_actions": ("fighter",),
    "act_again": ("ref", "attacker", "target", "condition", "then"),
    "guard_with_actions": ("fighter", "condition"),
    "how_out": ("fighter", "condition"),
    "targeting": ("fighter",),
    "uses": ("fighter", "condition"),
    "recover": ("ref", "fighter", "condition", "length"),
}


def always_attack(ref: Referee, attacker: Fighter, target: Fighter, condition: Any) -> tuple[Any, bool]:
    return condition, True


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
    guard: Rule = phases.nothing
    """(fighter, condition) -> what an attack needs to know of its target's condition."""
    strike: Rule | None = None
    """(ref, attacker, target, intent, guard) -> the blow that lands, or None for a miss."""
    damage: Rule = blow_is_harm
    """(ref, attacker, target, blow) -> the harm, or None for none."""
    suffer: Rule | None = None
    """(ref, attacker, target, the target's condition, harm) -> its new condition."""
    recoil: Rule | None = None
    """(ref, attacker, target, the attacker's condition, harm) -> its new condition."""
    health: Rule
    """(fighter, condition) -> the whole number that reports count as lost."""
    health_name: str = "health"
    out: Rule | None = None
    """(fighter, condition) -> whether it is out, or how, such as "fled". By default, at 0 health."""
    out_is_dead: bool = False
    """Whether an ending without a name is death. Of named endings, only "dead" is."""
    rest: Rule = nothing_returns
    """(fighter, condition) -> the winner's condition at the start of its next fight."""
    sheet: Rule | None = None
    """(fighter) -> a Sheet. By default, its fields."""

    exchange: Rule | None = None
    """(ref, first, second, the first's guard, the second's) -> (the harm to each, or None for none).

    It takes the place of `act`, `strike`, `damage` and `recoil`, serves both sides, and is a whole round."""
    shared: Rule | None = None
    """(options) -> what the fight itself holds as it begins, or None. Rules read and set `ref.shared`."""
    each_round: Rule | None = None
    """(ref) -> nothing. It runs at the start of every round, before initiative."""
    initiative: Rule | None = None
    """(ref, fighter, condition) -> a number. The higher goes first."""
    initiative_each_round: bool = False

    act_again: Rule | None = None
    """(ref, attacker, target, the attacker's condition, an Action's `then`) -> the same as `act`.

    In a system that has this step, `how_out` or `has_actions`, an intent may be an Action."""
    how_out: Rule | None = None
    """(fighter, condition) -> an ending, or None to leave it to `out`. One who is "down" still has turns."""
    targeting: Rule | None = None
    """(fighter) -> "weakest", "spread" or "random": whom it attacks in a battle that does not say."""
    has_actions: Rule | None = None
    """(fighter) -> whether it can take an Action or be down. A fight without such a fighter is quicker."""
    guard_with_actions: Rule | None = None
    """Takes the place of `guard` in a fight with such a fighter, if only actions give it anything to see."""
    uses: Rule | None = None
    """(fighter, condition) -> a dictionary from each limited ability to its uses left, for reports."""
    recover: Rule | None = None
    """(ref, fighter, condition, "short" or "long") -> its condition after such a rest, which follows `rest`.

    By default a short rest adds nothing, and a long rest restores everything."""

    wording: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """Words for advice: "CHOICE.OPTION" to what a player does, and a field's name to what it is called."""

    _replaced: Mapping[str, Rule] = dataclasses.field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        for name, parameters in PARAMETERS.items():
            if getattr(self, name) is not None:
                _check_fit(name, getattr(self, name), parameters)
        if self.initiative_each_round and not self.initiative:
            raise RuleError(f"in {self.name}, `initiative_each_round` needs the step `initiative`.")
        self.turn  # noqa: B018 (refuses steps that make no turn)

    def house_rule(self, name: str | None = None, /, **replacements: Rule) -> "System":
        """This system with some steps replaced, each by a function that takes the same arguments.

        Without a new name it stands in for the original, so that the same game files serve.
        """
        if self.is_written:
            raise RuleError(no_house_rules(self.name))
        steps = self._named_steps()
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

    # The rest is for the engine.

    def for_fight(
        self, options: Any, fighters: Sequence[Any], is_one_on_one: bool = True, is_one_turn: bool = False
    ) -> "System":
        """The same system without the rules that these fighters, or with none given any, cannot come to.

        With `is_one_turn`, only a first turn will be run, so it skips work that only a whole fight repays.
        """
        return self

    @cached_property
    def turn(self) -> tuple[Phase, ...]:
        """The phases of one fighter's turn, or of an exchange."""
        if not self.suffer or not (self.strike or self.exchange):
            raise RuleError(f"the system {self.name} needs `suffer`, and `strike` or `exchange`.")
        if not self.exchange:
            return phases.five_steps(self)
        if self.act_again or self.how_out or self.has_actions:
            raise RuleError(f"in {self.name}, an `exchange` has no actions, and nobody is down in it.")
        if self.strike or self.recoil or (self.act, self.damage) != (always_attack, blow_is_harm):
            raise RuleError(f"in {self.name}, `exchange` replaces `act`, `strike`, `damage` and `recoil`.")
        return phases.exchange(self)

    @cached_property
    def turn_of_actions(self) -> tuple[Phase, ...]:
        return action_phases.several_actions(self)

    def needs_actions(self, fighters: Iterable[Fighter]) -> bool:
        """Whether a fight among these takes the `turn_of_actions`."""
        if self.has_actions:
            return any(map(self.rule("has_actions"), fighters))
        return bool(self.act_again or self.how_out)

    @property
    def is_exchange(self) -> bool:
        """Whether one turn is a whole round."""
        return self.exchange is not None

    @property
    def is_written(self) -> bool:
        """Whether it was made from written rules, which the register machine can run."""
        return False

    @property
    def gear(self) -> Mapping[str, type[Gear]]:
        """Further tables of gear, by name. Only written rules have any."""
        return {}

    @property
    def has_choices(self) -> bool:
        """Whether its rules may ever offer a choice."""
        return True

    @property
    def needs_field(self) -> bool:
        """Whether a turn sees more than two fighters, so that it has no phases. Only written rules can."""
        return False

    @property
    def tells_rests_apart(self) -> bool:
        """Whether its rules say what a short or a long rest does."""
        return self.recover is not None

    @property
    def lead(self) -> str | None:
        """The side that goes first without a toss, if the sides have roles."""
        return None

    def shared_as_told(self, options: Any, shared: Any) -> dict[str, Any]:
        """What the fight itself holds, by field, as a narrator gives it."""
        return conditions.fields_of(shared)

    def rested(self, ref: Referee, fighter: Fighter, condition: Any) -> Any:
        """A winner's condition at the start of its next fight."""
        return phases.as_condition(self.rest, "rest", self.rule("rest")(fighter, condition), condition)

    @cached_property
    def opening(self) -> tuple[Phase, ...]:
        return phases.each_round(self.rule("each_round")) if self.each_round else ()

    @cached_property
    def round_end(self) -> tuple[Phase, ...]:
        """What each fighter goes through as a round ends. Only written rules have any."""
        return ()

    @cached_property
    def ordering(self) -> tuple[Phase, ...]:
        return (
            phases.initiative(self.rule("initiative"), self.initiative_needs_condition)
            if self.initiative
            else ()
        )

    @property
    def rolls_initiative(self) -> bool:
        return self.initiative is not None and 0 not in unused_parameters(self.initiative)

    def on_a_tie(self, first: str) -> str:
        """Who wins a tie of initiative.

        One toss settles all, unless dice roll it anew, and so its ties too.
        """
        return "each" if first == "toss" and self.initiative_each_round and self.rolls_initiative else first

    @property
    def initiative_needs_condition(self) -> bool:
        return self.initiative is not None and 2 not in unused_parameters(self.initiative)

    def functions(self) -> list[Rule]:
        """Its steps as they were given, with any house rules."""
        return [*filter(None, (getattr(self, name) for name in PARAMETERS)), *self._replaced.values()]

    def rule(self, name: str) -> Any:
        """The function to run for one of `PARAMETERS`, if it has one."""
        return self._rules[name]

    def rule_of(self, step: Step[..., Any]) -> Rule:
        """The function to run for a named step."""
        if step not in self._step_rules:
            self._step_rules[step] = with_real_rows(self._replaced.get(step.name, step.rule))
        return self._step_rules[step]

    def health_of(self, fighter: Fighter, condition: Any) -> int:
        health = self._rules["health"](fighter, condition)
        if not isinstance(health, int):
            raise RuleError(f"{place_of_rule(self.health)}\nHealth is a whole number, not {health!r}.")
        return max(0, health)

    def uses_of(self, fighter: Fighter, condition: Any) -> dict[str, int]:
        uses = self._rules["uses"](fighter, condition) if self.uses else {}
        if self.uses and not (
            isinstance(uses, dict) and all(isinstance(each, int) for each in uses.values())
        ):
            wanted = f"`uses` must return a dictionary from names to whole numbers, not {uses!r}."
            raise RuleError(f"{place_of_rule(self.uses)}\n{wanted}")
        return uses

    def ending(self, fighter: Fighter, condition: Any) -> str | None:
        """How a fighter is out, if it is."""
        if self.how_out and (ending := self._rules["how_out"](fighter, condition)):
            return str(ending)
        out = self._rules["out"](fighter, condition) if self.out else not self.health_of(fighter, condition)
        return (out if isinstance(out, str) else OUT) if out else None

    def is_death(self, ending: str) -> bool:
        return names.key(ending) == "dead" or (ending == OUT and self.out_is_dead)

    @cached_property
    def _step_rules(self) -> dict[Step[..., Any], Rule]:
        return {}

    @cached_property
    def _rules(self) -> dict[str, Any]:
        return {name: self._runnable(getattr(self, name)) for name in PARAMETERS}

    def _runnable(self, rule: Rule | None) -> Rule | None:
        if isinstance(rule, Step):
            return self.rule_of(rule)
        return rule if self.is_written or rule is None or rule is phases.nothing else with_real_rows(rule)

    def _named_steps(self) -> dict[str, Step[..., Any]]:
        """The named steps in the modules that hold this system's rules."""
        found: dict[str, Step[..., Any]] = {}
        rules = self.functions()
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


def no_house_rules(name: str) -> str:
    return f"the rules of {name} are text, so Python cannot change them. " + remedy("with_rules", name=name)
