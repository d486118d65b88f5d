"""How a fight feels at the table: its rolls, its turns in which nothing happens, and its comebacks."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import count, islice
from typing import Any, NamedTuple

import numpy as np

from tiltyard import progress
from tiltyard.fights.battle import melee as m
from tiltyard.fights.battle.figures import Figures
from tiltyard.fights.battle.story import OUTCOMES, NarratedBattle
from tiltyard.fights.battlefield import Battlefield
from tiltyard.fights.evaluation import machine_outlook
from tiltyard.fights.method import Method, Z
from tiltyard.fights.running.narrator import Narrator, SeededHand
from tiltyard.fights.running.players import Players
from tiltyard.rules.chances import Chance
from tiltyard.rules.faults import blaming_rules

MOST_TURNS = 10_000  # in all, which take about a second
LEAST_FIGHTS = 20


class Watched(NamedTuple):
    """One fight."""

    rolls: int
    has_happened: list[bool]  # by turn: whether it changed anything
    healths: list[list[int]]  # each fighter's, after each round that did not end the fight
    outcome: str


def feel(field: Battlefield, runs: int, seed: int) -> dict[str, tuple[float, float]]:
    """The mean `rolls`, and the shares of `idle_turns` and `comebacks`, each with half its 95% interval."""
    with blaming_rules():
        full = [each.health(field.system.start(each.fighter)) for each in field.entrants]
    counts, work = [], 0
    for fight in islice((_by_rules if field.suits_tables else _on_machine)(field, seed), runs):
        behind, turns = _underdog(fight.healths, full, field.sizes[0]), fight.has_happened
        came_back = behind is not None and fight.outcome == OUTCOMES[behind]
        counts.append((fight.rolls, len(turns), turns.count(False), behind is not None, came_back))
        progress.checkpoint()
        if (work := work + len(turns)) >= MOST_TURNS and len(counts) >= LEAST_FIGHTS:
            break
    rolls, every, idle, underdogs, comebacks = np.array(counts, float).T
    return {
        "rolls": _ratio(rolls, np.ones(len(counts))),
        "idle_turns": _ratio(idle, every),
        "comebacks": _ratio(comebacks, underdogs),
    }


def _underdog(healths: Sequence[Sequence[int]], full: Sequence[int], size: int) -> int | None:
    """The side with less of its health, after the first round that leaves either with half or less."""
    sides = slice(size), slice(size, None)
    for health in healths:
        shares = [sum(max(0, each) for each in health[side]) / max(1, sum(full[side])) for side in sides]
        if min(shares) <= 0.5:
            return None if shares[0] == shares[1] else shares.index(min(shares))
    return None


def _on_machine(field: Battlefield, seed: int) -> Iterator[Watched]:
    from tiltyard.fights.machine.watcher import Watcher

    outlook = machine_outlook(field, Method(simulate=True, seed=seed))
    for own in count(seed << 32):
        watcher = Watcher(outlook, players := _CountingPlayers(own))
        outcome = watcher.run(field.max_rounds)
        yield Watched(players.counted.rolls, watcher.has_happened, watcher.healths, outcome)


def _by_rules(field: Battlefield, seed: int) -> Iterator[Watched]:
    for own in count(seed << 32):
        battle = _WatchedBattle(field, own)
        battle.run()
        turns, outcome = list(battle.has_happened.values()), OUTCOMES[m.outcome(battle.melee)]
        yield Watched(battle.counted.rolls, turns, battle.healths, outcome)


def _ratio(parts: Any, wholes: Any) -> tuple[float, float]:
    """A ratio of sums over fights, with its margin by the delta method. Infinity if nothing was counted."""
    if not (whole := wholes.sum()):
        return math.inf, 0
    ratio = parts.sum() / whole
    return float(ratio), float(Z * math.sqrt(((parts - ratio * wholes) ** 2).sum() + 1) / whole)


class _CountingHand(SeededHand):
    """Dice that are thrown together are one roll, and so is a card. A fixed number is none."""

    rolls = 0

    def card(self, cards: Sequence[tuple[Any, Fraction]]) -> Any:
        self.throws += 1
        return super().card(cards)

    def roll(self, label: str, chance: Chance) -> tuple[Any, str]:
        before, found = self.throws, super().roll(label, chance)
        self.rolls += self.throws > before
        return found


class _CountingPlayers(Players):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.hand = self.counted = _CountingHand(seed)

    def roll(self, label: str, chance: Chance, thrower: str = "") -> tuple[Any, str]:
        return self.hand.roll(label, chance)


class _WatchedBattle(NarratedBattle):
    def __init__(self, field: Battlefield, seed: int) -> None:
        super().__init__(field, Figures(), seed)
        self.hand = self.counted = _CountingHand(seed)
        self.has_happened: dict[int, bool] = {}  # by turn
        self.healths: list[list[int]] = []

    def tell(self, entry: int, attacker: int, target: int, shared: int, narrator: Narrator) -> None:
        clock, at = self.melee.clock, narrator.at
        if clock[m.ROUND] > len(self.healths) + 1:
            self.healths.append(self.melee.fighters[:, m.HEALTH].tolist())
        if entry not in (m.EACH_ROUND, m.INITIATIVE):
            before = (self.condition(attacker), self.condition(target)), self.catalog.values[shared]
            turn = int(clock[m.TURNS])
            self.has_happened[turn] = self.has_happened.get(turn) or (at.conditions, at.shared) != before
