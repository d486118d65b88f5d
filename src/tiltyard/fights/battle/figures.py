"""A battle's conditions and messages as rows of numbers, such as health and state, for compiled code."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from tiltyard.errors import LimitError
from tiltyard.fights.states import state_of
from tiltyard.rules import Action, Fighter, System
from tiltyard.rules.action_phases import Carried
from tiltyard.rules.actions import AIMS

MOST_ENDINGS = 31
MOST_HEALTH = 2**31 - 1

ITSELF, STATUS, USES = range(3)  # what is asked about a value. USES + n asks about the nth ability


class Status(NamedTuple):
    health: int
    state: int
    ending: str | None


class UsesLeft(NamedTuple):
    uses: tuple[int, ...]


@dataclass(frozen=True)
class View:
    """A function of a fighter and its condition. Equal views share a table."""

    system: System
    of: int

    def __call__(self, fighter: Fighter, condition: Any) -> Status | UsesLeft:
        system = self.system
        if self.of == USES:
            left = system.uses_of(fighter, condition)
            fresh = system.uses_of(fighter, system.rule("start")(fighter))
            return UsesLeft(tuple(left.get(name, 0) for name in fresh))
        health, ending = system.health_of(fighter, condition), system.ending(fighter, condition)
        if health > MOST_HEALTH:
            raise LimitError(f"a fighter's health is {health:,}, past the limit of {MOST_HEALTH:,}.")
        return Status(health, state_of(system, ending, bool(system.how_out) and ending == "down"), ending)


class Figures:
    """Turns values into numbers. It numbers the endings from 1, as it meets them."""

    def __init__(self) -> None:
        self.endings: list[str | None] = [None]

    def of(self, value: Any) -> tuple[float, ...]:
        if type(value) is Status:
            return value.health, value.state, self._number(value.ending)
        if type(value) is Carried and type(action := value.message) is Action:
            return AIMS.index(action.at), action.targets, action.reaches_down
        if type(value) is UsesLeft:
            return value.uses
        return (value,) if isinstance(value, int | float) and abs(value) < 1e308 else ()

    def _number(self, ending: str | None) -> int:
        if ending not in self.endings:
            if len(self.endings) > MOST_ENDINGS:
                raise LimitError(f"this battle has more than the limit of {MOST_ENDINGS} named endings.")
            self.endings.append(ending)
        return self.endings.index(ending)
