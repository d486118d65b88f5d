"""Blows to fell: a duel in which the target lets every turn go by."""

from collections.abc import Mapping
from typing import Any

from tiltyard.fights import figures
from tiltyard.fights.matchup import A, B, Matchup
from tiltyard.fights.running.given import Given
from tiltyard.fights.solver.fight import Fight
from tiltyard.fights.solver.round_by_round import Clock
from tiltyard.fights.solver.rows import ATTACK, LANDED
from tiltyard.fights.solver.tally import Tally
from tiltyard.fights.transitions.cache import Library, library_for


def blows_to_fell(matchup: Matchup, given: Mapping[str, Any]) -> tuple[Tally, Tally, float]:
    """The attacks attempted, those landed, and the chance that the target never falls."""
    system, options = matchup.game.system, matchup.game.options
    library = Library(system, options, Given(given)) if given else library_for(system, options)
    fight = Fight(library, (matchup.a, matchup.b), matchup.orders, [A], idle=True, lump=True)
    felled = fight.winners != B
    beginning, ends = fight.beginning({A: 1.0}), fight.chance_of(felled)
    visits, reached = fight.visits(beginning), fight.reached[fight.endings]
    arrivals = visits[fight.endings]
    chances = [arrivals[felled].sum(), arrivals[~felled].sum() + visits[fight.endless].sum()]
    possible = [bool(reached[felled].any()), bool(reached[~felled].any() or len(fight.endless))]
    falls, never = figures.honest(chances, possible)

    def tally(mark: int) -> Tally:
        counted = fight.mark == mark
        mean = float((visits * ends)[counted].sum()) / falls if falls else None
        return Tally(mean, falls, lambda: [Clock(fight, beginning, counted, felled)])

    return tally(ATTACK), tally(LANDED), never
