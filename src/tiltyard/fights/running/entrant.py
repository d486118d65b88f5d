"""A fighter as it enters a fight: its row, its system and its first condition."""

from dataclasses import dataclass
from typing import Any

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.fights.running import purity_check
from tiltyard.rules import Fighter, System, conditions
from tiltyard.rules.faults import blaming_rules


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
            conditions.check_hashable(start, "A condition", system.start)
            entrant = cls(system, fighter, start)
            is_out = entrant.is_out(start)
        if is_out:
            raise TiltyardError(f"{fighter.name} would begin the fight already out. Change its `start`.")
        return entrant

    @property
    def name(self) -> str:
        return self.fighter.name

    def health(self, condition: Any) -> int:
        return self.system.health_of(self.fighter, condition)

    def is_out(self, condition: Any) -> bool:
        return self.system.ending(self.fighter, condition) is not None

    def in_words(self, condition: Any, fresh: Any = None) -> str:
        """Health, then whatever else has happened to it since it was `fresh`: "7 wounds left, bleeding"."""
        health = self.health(condition)
        fresh = self.system.start(self.fighter) if fresh is None else fresh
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
        state = [names.words(ending)] if (ending := self.system.ending(self.fighter, condition)) else rest
        return ", ".join([f"{health} of {self.health(fresh)} {self.system.health_name} left", *state])
