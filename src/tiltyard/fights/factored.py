"""The figures of a duel, and the blows that it takes to fell a target, from the factored solver.

That solver (`transitions` and `solver`) runs the rules for each fighter's conditions apart, and pairs them up
only in compiled code.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tiltyard.fights import figures
from tiltyard.fights.matchup import Matchup
from tiltyard.fights.method import Basis
from tiltyard.fights.running.chain import SIDES, A, B
from tiltyard.fights.running.given import Given
from tiltyard.fights.solver.fight import Fight
from tiltyard.fights.solver.graph import Nodes
from tiltyard.fights.solver.round_by_round import Counter
from tiltyard.fights.solver.tally import Tally
from tiltyard.fights.transitions.index import Floats
from tiltyard.fights.transitions.search import Reachable
from tiltyard.fights.transitions.tables import Tables
from tiltyard.results import Json
from tiltyard.rules import conditions
from tiltyard.rules.faults import blaming_rules
from tiltyard.rules.phases import ATTACK, LANDED


@dataclass(frozen=True)
class Standing:
    """Where a duel stands after some rounds. Health and conditions are given that it is still going."""

    rounds: int
    win: float
    lose: float
    draw: float
    going: float
    health: dict[str, dict[int, float]]
    conditions: dict[str, dict[str, float]]

    def to_json(self) -> Json:
        return {**vars(self), "health": {side: figures.summary(each) for side, each in self.health.items()}}


class Factored:
    """One duel, which is solved when this is made.

    If `lump`, conditions that play alike are merged, which is quicker and gives the same figures.
    """

    basis = Basis()

    def __init__(self, matchup: Matchup, lump: bool) -> None:
        self._matchup = matchup
        self._unlumped: Factored | None = None
        fight = self.fight = matchup.fight(lump=lump)
        self._visits = fight.visits(fight.beginning())
        self._arrivals, endless = self._visits[fight.endings], float(self._visits[fight.endless].sum())
        ways = [fight.reached[fight.endings] & (fight.winners == side) for side in (A, B, 0)]
        chances = [*(self._arrivals[way].sum() for way in ways), endless]
        self.chances = figures.honest(chances, [*(bool(way.any()) for way in ways), len(fight.endless) > 0])
        self.missing = fight.missing
        self.has_choices = len(fight.choices) > 0
        self.size = len(fight.graph.row)

    def rounds(self) -> Tally:
        fight, ending = self.fight, sum(self.chances[:3])
        if not ending:
            return Tally(None, 0, list)
        ends = fight.chance_of(np.ones(len(fight.endings), np.bool_))
        visits = dict.fromkeys(fight.leads, self._visits)
        if len(visits) > 1:
            visits[A] = fight.visits(fight.beginning(A))
            visits[B] = self._visits - visits[A]
        turns = sum(float((each * ends)[fight.marked(lead)].sum()) for lead, each in visits.items())
        # Not a method of this duel: that cycle would keep its arrays until the garbage is next collected.
        return Tally(turns / ending, ending, partial(_counters, fight))

    def health_left(self, side: int) -> dict[int, float]:
        fight = self.fight
        won = fight.reached[fight.endings] & (fight.winners == side)
        return self._health(fight.endings[won], self._arrivals[won], side)

    def ways_lost(self, side: int) -> dict[str, float]:
        return ways_lost(self.fight, self._arrivals, side, self.chances[2 - side])

    def after(self, rounds: int) -> Standing:
        if self.fight.is_lumped:
            self._unlumped = self._unlumped or Factored(self._matchup, lump=False)
            return self._unlumped.after(rounds)
        fight, ended = self.fight, np.zeros(len(self.fight.endings))
        nodes, chances = [], []
        for counter in _counters(fight):
            waiting = counter.after(rounds, ended)
            nodes.append(counter.nodes[waiting > 0])
            chances.append(waiting[waiting > 0])
        at, going = np.concatenate(nodes), np.concatenate(chances)
        totals = [*(ended[fight.winners == side].sum() for side in (A, B, 0)), going.sum()]
        length = self.rounds()
        may_go_on = totals[3] > 0 or length.missing > 0 or rounds < max(length.distribution, default=0)
        win, lose, draw, still = figures.honest(
            totals, [*(bool(total > 0) for total in totals[:3]), bool(may_go_on)]
        )
        health = {name: self._health(at, going, side) for name, side in SIDES.items()}
        states = {name: self._states(at, going, side) for name, side in SIDES.items()}
        return Standing(rounds, win, lose, draw, still, health, states)

    def _health(self, nodes: Nodes, chances: Floats, side: int) -> dict[int, float]:
        health = self.fight.entrants[side].health
        with blaming_rules():
            return figures.merged(
                (health(each), chance) for each, chance in shares(self.fight, nodes, chances, side)
            )

    def _states(self, nodes: Nodes, chances: Floats, side: int) -> dict[str, float]:
        """The chance that each flag of a side's condition is set."""
        found: dict[str, list[tuple[bool, float]]] = defaultdict(list)
        for condition, chance in shares(self.fight, nodes, chances, side):
            for name, value in conditions.fields_of(condition).items():
                if isinstance(value, bool):
                    found[name].append((value, chance))
        return {name: share for name, each in found.items() if (share := figures.merged(each).get(True))}


def _counters(fight: Fight) -> list[Counter]:
    goal = np.ones(len(fight.endings), np.bool_)
    return [Counter(fight, fight.beginning(lead), fight.marked(lead), goal) for lead in fight.leads]


def ways_lost(fight: Fight, arrivals: Floats, side: int, chance: float) -> dict[str, float]:
    """A side's chance to lose, split by the name of the ending."""
    ways = fight.legend.message[fight.graph.row[fight.endings]]
    lost = fight.reached[fight.endings] & (fight.winners == A + B - side)
    split = {fight.values[way]: arrivals[lost & (ways == way)].sum() for way in set(ways[lost].tolist())}
    return dict.fromkeys(split, chance) if len(split) == 1 else figures.merged(split.items())


def shares(fight: Fight, nodes: Nodes, chances: Floats, side: int) -> list[tuple[Any, float]]:
    """A side's conditions at some nodes, each with its share of their chances."""
    numbers, index = np.unique(fight.conditions(nodes, side), return_inverse=True)
    totals = np.maximum(np.bincount(index, chances), figures.LEAST)
    return list(zip((fight.values[each] for each in numbers), (totals / totals.sum()).tolist(), strict=True))


def blows_to_fell(matchup: Matchup, given: Mapping[str, Any]) -> tuple[Tally, Tally, float]:
    """If the target never acts: the attacks attempted, those landed, and the chance that it never falls."""
    chain, start = matchup.attacks(then="a")
    tables = Tables(matchup.system, matchup.game.options, given=Given(given)) if given else matchup.tables
    found = Reachable(tables, chain, matchup.entrants, matchup.orders, [start])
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
