"""How a fight feels at the table: its rolls, its turns in which nothing happens, and its comebacks."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from tiltyard.fights.battle import melee as m
from tiltyard.fights.battle.battlefield import Battlefield
from tiltyard.fights.battle.figures import Figures
from tiltyard.fights.battle.runs import Z
from tiltyard.fights.battle.story import NarratedBattle
from tiltyard.fights.running.narrator import Narrator, SeededHand
from tiltyard.rules.chances import Chance

MOST_WALKS = 10_000  # turns and actions in all, which take about a second
LEAST_FIGHTS = 20


class Felt(NamedTuple):
    """One fight."""

    rolls: int
    turns: int
    idle_turns: int
    has_underdog: bool
    """One side was behind, at the end of the first round that left either with half of its health or less."""
    came_back: bool


def feel(field: Battlefield, runs: int) -> dict[str, tuple[float, float]]:
    """The mean `rolls`, and the shares of `idle_turns` and `comebacks`, each with half its 95% interval."""
    fights, work = list[Felt](), 0
    while len(fights) < runs and (work < MOST_WALKS or len(fights) < LEAST_FIGHTS):
        battle = _WatchedBattle(field, f"feel {len(fights)}")
        battle.run()
        fights.append(battle.felt())
        work += battle.turns
    rolls, turns, idle, underdogs, comebacks = np.array(fights, float).T
    return {
        "rolls": _ratio(rolls, np.ones(len(fights))),
        "idle_turns": _ratio(idle, turns),
        "comebacks": _ratio(comebacks, underdogs),
    }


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


class _WatchedBattle(NarratedBattle):
    def __init__(self, field: Battlefield, seed: str) -> None:
        super().__init__(field, Figures(), seed)
        self.hand = self._counted = _CountingHand(seed)
        self._has_happened: dict[int, bool] = {}  # by turn
        self._round, self._behind = 1, list[int]()  # the sides with the least share of health, once noted

    def tell(self, entry: int, attacker: int, target: int, shared: int, narrator: Narrator) -> None:
        clock, at = self.melee.clock, narrator.at
        if clock[m.ROUND] > self._round and not self._behind:
            self._round, self._behind = clock[m.ROUND], self._least_healthy()
        if entry not in (m.EACH_ROUND, m.INITIATIVE):
            before = (self.condition(attacker), self.condition(target)), self.catalog.values[shared]
            turn = int(clock[m.TURNS])
            self._has_happened[turn] = self._has_happened.get(turn) or (at.conditions, at.shared) != before

    def felt(self) -> Felt:
        turns, has_underdog = list(self._has_happened.values()), len(self._behind) == 1
        came_back = has_underdog and m.outcome(self.melee) == (m.WIN, m.LOSE)[self._behind[0]]
        return Felt(self._counted.rolls, len(turns), turns.count(False), has_underdog, came_back)

    def _least_healthy(self) -> list[int]:
        """The sides with the least share of their health, once that is half or less."""
        sides = [list(m.on_side(self.melee, side)) for side in range(2)]
        shares = [
            self.melee.fighters[each, m.HEALTH].sum() / max(1, self.terms.full[each].sum()) for each in sides
        ]
        return [side for side, share in enumerate(shares) if share == min(shares) <= 0.5]
