"""What can ever happen in some fights, to find the rules that never come into play."""

from tiltyard.balance.matchups.loadouts import Loadout
from tiltyard.fights.matchup import Matchup
from tiltyard.fights.running.chain import SIDES, after_a_tie
from tiltyard.fights.running.orders import both
from tiltyard.fights.transitions.tables import Tables
from tiltyard.rules import Options, System, conditions


class Occurrences:
    """Each value of a label, and each flag of a condition, that any turn of some fights can have."""

    def __init__(self, system: System, options: Options, tactics: str) -> None:
        self._tactics, self._tables = tactics, Tables(system, options, staged=True)
        enumerator = self._tables.enumerator(both(tactics))
        self.among, self.seen = enumerator.among, enumerator.seen
        self.flags: dict[str, bool] = {}

    def add(self, a: Loadout, b: Loadout) -> None:
        from tiltyard.fights.transitions.reachable import Reachable

        matchup = Matchup.of(a.game, a.fighter, b.fighter, "toss", self._tactics)
        begins = [matchup.start(link) for link in after_a_tie(matchup.chain, "toss")]
        found = Reachable(self._tables, matchup.chain, matchup.entrants, matchup.orders, begins)
        for condition in (each for side in SIDES.values() for each in found.conditions(side)):
            for name, value in conditions.fields_of(condition).items():
                if isinstance(value, bool):
                    self.flags[name] = value or self.flags.get(name, False)
