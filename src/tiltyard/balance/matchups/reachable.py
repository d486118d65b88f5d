"""What can ever happen in some fights, to find the rules that never come into play."""

from collections import defaultdict
from typing import Any

from tiltyard.balance.matchups.loadouts import Loadout
from tiltyard.fights.running.enumerator import Enumerator, Runs
from tiltyard.fights.running.orders import both
from tiltyard.fights.running.turn import Entrant
from tiltyard.fights.transitions.cache import Library
from tiltyard.rules import Options, System, conditions


class Survey(Enumerator):
    """Notes each value of a label, and each flag of a condition, that any turn of some fights can have."""

    def __init__(self, system: System, options: Options, tactics: str) -> None:
        self._orders = both(tactics)
        super().__init__(system, options, self._orders)
        self.seen: dict[str, set[Any]] = defaultdict(set)
        self.flags: dict[str, bool] = {}
        self._library = Library(system, options)
        self._library._enumerators[self._orders] = self
        self._conditions: set[int] = set()

    def add(self, a: Loadout, b: Loadout) -> None:
        from tiltyard.fights.transitions.reachable import Reach, Turns, explore

        library, entrants = self._library, [Entrant.of(self.system, each.fighter) for each in (a, b)]
        ours, theirs = (Reach(library, each, [each.start]) for each in entrants)
        turns = Turns(library, ours, theirs, self._orders), Turns(library, theirs, ours, self._orders)
        explore(turns, True, lambda: None)
        for number in sorted({*ours.is_out, *theirs.is_out} - self._conditions):
            self._conditions.add(number)
            for name, value in conditions.fields_of(library.forest.values[number]).items():
                if isinstance(value, bool):
                    self.flags[name] = value or self.flags.get(name, False)

    def referee(self) -> Runs:
        return _Noting(self)


class _Noting(Runs):
    enumerator: Survey

    def note(self, label: str, value: Any, among: Any = ()) -> Any:
        if among or isinstance(value, bool):
            self.enumerator.seen[label].add(value)
            self.enumerator.among[label] = among or (True, False)
        return value
