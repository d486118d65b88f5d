"""Blows to fell: a duel in which the target never takes a turn."""

from collections.abc import Mapping
from typing import Any

from tiltyard.fights import figures
from tiltyard.fights.matchup import Matchup
from tiltyard.fights.running.chain import B, attack_chain
from tiltyard.fights.running.given import Given
from tiltyard.fights.solver.fight import Fight
from tiltyard.fights.solver.round_by_round import Counter
from tiltyard.fights.solver.tally import Tally
from tiltyard.fights.transitions.reachable import Reachable
from tiltyard.fights.transitions.tables import Tables
from tiltyard.rules.phases import ATTACK, LANDED


def blows_to_fell(matchup: Matchup, given: Mapping[str, Any]) -> tuple[Tally, Tally, float]:
    """The attacks attempted, those landed, and the chance that the target never falls."""
    system, chain = matchup.game.system, attack_chain(matchup.game.system, "a", matchup.has_actions)
    tables = Tables(system, matchup.game.options, given=Given(given)) if given else matchup.tables
    found = Reachable(tables, chain, matchup.entrants, matchup.orders, [matchup.start(chain.begins["a"])])
    fight = Fight(found, [1.0], counted=ATTACK | LANDED, lump=True)
    felled = fight.winners != B
    beginning, ends = fight.beginning(), fight.chance_of(felled)
    visits, reached = fight.visits(beginning), fight.reached[fight.endings]
    arrivals = visits[fight.endings]
    chances = [arrivals[felled].sum(), arrivals[~felled].sum() + visits[fight.endless].sum()]
    possible = [bool(reached[felled].any()), bool(reached[~felled].any() or len(fight.endless))]
    falls, never = figures.honest(chances, possible)

    def tally(mark: int) -> Tally:
        counted = fight.marked(mark)
        mean = float((visits * ends)[counted].sum()) / falls if falls else None
        return Tally(mean, falls, lambda: [Counter(fight, beginning, counted, felled)])

    return tally(ATTACK), tally(LANDED), never
