"""The exact duel: who wins, how long it takes, and how hurt the winner is."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from typing import Any

import numpy as np

from tiltyard.errors import LimitError
from tiltyard.fights import figures
from tiltyard.fights.matchup import FighterLike, First, Matchup, Tactics, check_rounds, terms_json
from tiltyard.fights.running.chain import SIDES, A, B
from tiltyard.fights.solver.fight import Fight
from tiltyard.fights.solver.graph import Nodes
from tiltyard.fights.solver.round_by_round import Counter
from tiltyard.fights.solver.tally import Tally
from tiltyard.fights.transitions.index import Floats
from tiltyard.games.game import GameLike
from tiltyard.results import Json, Result
from tiltyard.rules import conditions
from tiltyard.rules.faults import blaming_rules

MOST_ROUNDS = 100_000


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


class Duel(Result):
    """Chances are A's. A draw is both sides out at once, or a fight that goes on forever."""

    def __init__(self, matchup: Matchup, rounds: int | None = None, *, lump: bool = True) -> None:
        self._matchup, self._after, (self.a, self.b) = matchup, rounds, matchup.names
        fight = self._fight = matchup.fight(lump=lump)
        self._visits = fight.visits(fight.beginning())
        self._arrivals, endless = self._visits[fight.endings], float(self._visits[fight.endless].sum())
        ways = [fight.reached[fight.endings] & (fight.winners == side) for side in (A, B, 0)]
        chances = [*(self._arrivals[way].sum() for way in ways), endless]
        possible = [*(bool(way.any()) for way in ways), len(fight.endless) > 0]
        self.win, self.lose, both_out, self.endless = figures.honest(chances, possible)
        self.draw = figures.honest([both_out + self.endless, 1], [any(possible[2:]), any(possible[:2])])[0]
        self.score = self.win + self.draw / 2
        self.missing_per_roll = fight.missing
        self._ends = self.win + self.lose + both_out

    @cached_property
    def rounds(self) -> Tally:
        """The round that it ends in, over the fights that end."""
        fight = self._fight
        if not self._ends:
            return Tally(None, 0, list)
        ends = fight.chance_of(np.ones(len(fight.endings), np.bool_))
        visits = dict.fromkeys(fight.leads, self._visits)
        if len(visits) > 1:
            visits[A] = fight.visits(fight.beginning(A))
            visits[B] = self._visits - visits[A]
        turns = sum(float((each * ends)[fight.marked(lead)].sum()) for lead, each in visits.items())
        # Not a method of this duel: that cycle would keep its arrays until the garbage is next collected.
        return Tally(turns / self._ends, self._ends, partial(_counters, fight))

    @cached_property
    def health_left(self) -> dict[str, dict[int, float]]:
        """For "a" and "b": its health at the end, given that it wins."""
        fight = self._fight
        won = {name: fight.reached[fight.endings] & (fight.winners == side) for name, side in SIDES.items()}
        return {
            name: self._health(fight.endings[way], self._arrivals[way], SIDES[name])
            for name, way in won.items()
        }

    @cached_property
    def endings(self) -> dict[str, dict[str, float]]:
        """For "a" and "b": the chance that it loses in each way, such as "fled". An unnamed way is "out"."""
        return {
            "a": ways_lost(self._fight, self._arrivals, A, self.lose),
            "b": ways_lost(self._fight, self._arrivals, B, self.win),
        }

    def after(self, rounds: int) -> Standing:
        """Where things stand after some whole rounds."""
        check_rounds(rounds, 0, MOST_ROUNDS)
        if self._fight.is_lumped:
            return self._in_full.after(rounds)
        fight, ended = self._fight, np.zeros(len(self._fight.endings))
        nodes, chances = [], []
        for counter in _counters(fight):
            count = -1
            for count, (endings, waiting) in enumerate(islice(counter.counts(), rounds + 1)):
                ended += endings
                if not waiting.any():
                    count = rounds
                    break
            if count < rounds:
                raise LimitError(f"this duel is too large to follow for more than {count:,} rounds.")
            nodes.append(counter.nodes[waiting > 0])
            chances.append(waiting[waiting > 0])
        at, going = np.concatenate(nodes), np.concatenate(chances)
        totals = [*(ended[fight.winners == side].sum() for side in (A, B, 0)), going.sum()]
        may_go_on = (
            totals[3] > 0 or self.rounds.missing > 0 or rounds < max(self.rounds.distribution, default=0)
        )
        win, lose, draw, still = figures.honest(
            totals, [*(bool(total > 0) for total in totals[:3]), bool(may_go_on)]
        )
        health = {name: self._health(at, going, side) for name, side in SIDES.items()}
        states = {name: self._states(at, going, side) for name, side in SIDES.items()}
        return Standing(rounds, win, lose, draw, still, health, states)

    def to_json(self) -> Json:
        matchup = self._matchup
        return {
            "a": matchup.a.name,
            "b": matchup.b.name,
            **terms_json(matchup.first, matchup.orders),
            **{name: getattr(self, name) for name in ("win", "lose", "draw", "endless", "score")},
            "rounds": self.rounds.to_json(),
            "health_left": {name: figures.summary(each) for name, each in self.health_left.items()},
            "endings": self.endings,
            "missing_per_roll": self.missing_per_roll,
            **({} if self._standing is None else {"after": self._standing.to_json()}),
        }

    @cached_property
    def _in_full(self) -> "Duel":
        return Duel(self._matchup, lump=False)

    @cached_property
    def _standing(self) -> Standing | None:
        return None if self._after is None else self.after(self._after)

    def _health(self, nodes: Nodes, chances: Floats, side: int) -> dict[int, float]:
        health = self._fight.entrants[side].health
        with blaming_rules():
            return figures.merged(
                (health(each), chance) for each, chance in shares(self._fight, nodes, chances, side)
            )

    def _states(self, nodes: Nodes, chances: Floats, side: int) -> dict[str, float]:
        """The chance that each flag of a side's condition is set."""
        found: dict[str, list[tuple[bool, float]]] = defaultdict(list)
        for condition, chance in shares(self._fight, nodes, chances, side):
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


def duel(
    game: GameLike,
    a: FighterLike,
    b: FighterLike,
    *,
    first: First = "toss",
    tactics: Tactics = "plain",
    rounds: int | None = None,
) -> Duel:
    """Solve a fight exactly. With `rounds`, its report also says where it stands after so many."""
    matchup = Matchup.of(game, a, b, first, tactics)
    if rounds is not None:
        check_rounds(rounds, 0, MOST_ROUNDS)
    matchup.check_orders()
    return Duel(matchup, rounds, lump=rounds is None)
