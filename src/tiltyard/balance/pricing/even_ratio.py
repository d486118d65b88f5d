"""How many of one fighter make an even battle against some of another, found by sampling.

The numbers are bracketed by galloping and bisection, with a few runs and then with all. The ratio is read
between the two nearest battles, in log odds.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any, Literal, NamedTuple

from tiltyard import progress
from tiltyard.balance.matchups.bouts import battlefield
from tiltyard.balance.vary.steps import first_true
from tiltyard.fights.battlefield import Battlefield
from tiltyard.fights.method import Method, WarmStart
from tiltyard.games.game import Game

MOST_COUNT = 200  # on a side
COUNTS = sorted({min(MOST_COUNT, round(1.1**power)) for power in range(57)})  # that are tried, a tenth apart
PILOT_RUNS = 24  # of each battle that only narrows the search

EFFORT, PILOT_EFFORT = 0.5, 0.1  # of the usual time for learning, in a full search and in a rough one

Counts = tuple[int, int]


class EvenRatio(NamedTuple):
    outcome: Literal["even", "a_always", "b_always", "stalemate"]
    """Whether there is an even battle, or one side wins at any numbers, or neither can win."""
    log_ratio: float = 0  # of B's number to A's; where one side always wins, the furthest that was tried
    variance: float = 0  # of that, from sampling
    is_learned: bool = False  # whether play was


class RatioSearch(NamedTuple):
    """A job for a worker. The fighters are spelled as in a side, and `guess` is a log ratio."""

    game: Game
    a: str
    b: str
    number: int  # of A, unless one B is too many for them
    guess: float
    runs: int
    seed: int
    settings: Mapping[str, Any]
    tactics: tuple[str, str]

    @property
    def is_cheap(self) -> bool:
        return False

    def solve(self) -> EvenRatio:
        """Good play is learned once, at the numbers guessed to be even, and serves for all the others."""
        steps = [(n, 1) for n in COUNTS[::-1] if n > self.number] + [(self.number, n) for n in COUNTS]
        guessed = min(steps, key=lambda each: abs(math.log(each[1] / each[0]) - self.guess))
        effort = EFFORT if self.runs > PILOT_RUNS else PILOT_EFFORT
        # Where the rules give the sides roles, each row takes each role in half of the battles.
        roles, learned = (False, True) if self.game.system.lead else (False,), []
        starts = (WarmStart.of([self._field(guessed, each)], self.seed, effort) for each in roles)
        methods = [Method(workers=1, effort=0, warm_start=each) for each in starts]

        @cache
        def fought(counts: Counts, runs: int) -> Counts:
            """A's wins and losses."""
            from tiltyard.fights.battle.results import Battle

            dice = (self.seed * 1_000_003 + counts[0] * 1_009 + counts[1]) % 2**31
            wins = losses = 0
            for is_swapped, method in zip(roles, methods, strict=True):
                share = replace(method, runs=-(-runs // len(roles)), seed=dice)
                with progress.subtask():
                    found = Battle(self._field(counts, is_swapped), share)
                learned.append(found._basis.is_learned)
                wins += found.counts["lose" if is_swapped else "win"]
                losses += found.counts["win" if is_swapped else "lose"]
            return wins, losses

        return self._searched(steps, fought)._replace(is_learned=any(learned))

    def _field(self, counts: Counts, is_swapped: bool) -> Battlefield:
        sides = [(f"{counts[0]}*{self.a}", self.tactics[0]), (f"{counts[1]}*{self.b}", self.tactics[1])]
        (a, ours), (b, theirs) = reversed(sides) if is_swapped else sides
        return battlefield(self.game, a, b, (ours, theirs), **self.settings)

    def _searched(self, steps: list[Counts], fought: Callable[[Counts, int], Counts]) -> EvenRatio:
        """Bracket the even battle with few runs, then with all, and read between the two in log odds."""
        ratios = [math.log(b / a) for a, b in steps]

        def crossing(start: int, runs: int) -> int:
            return first_true(lambda at: _is_lost(*fought(steps[at], runs)), start, len(steps))

        near = crossing(bisect_left(ratios, self.guess), min(PILOT_RUNS, self.runs))
        runs = self.runs if 0 < near < len(steps) else min(PILOT_RUNS, self.runs)
        at = crossing(near, runs)
        if at in (0, len(steps)):
            end = min(at, len(steps) - 1)
            if at == 0 and not any(fought(steps[bisect_left(ratios, 0)], runs) + fought(steps[0], runs)):
                return EvenRatio("stalemate")
            return EvenRatio("a_always" if at else "b_always", ratios[end])
        before, after = fought(steps[at - 1], runs), fought(steps[at], runs)
        if not any(after):  # A wins until there are too many for it to finish, and B never does
            return EvenRatio("a_always", ratios[-1])
        return _between(ratios[at - 1], ratios[at], before, after)


def _is_lost(wins: int, losses: int) -> bool:
    return wins <= losses


def _between(low: float, high: float, before: Counts, after: Counts) -> EvenRatio:
    """Where the log odds cross 0 on the line between two battles, with its variance by the delta method."""
    (ahead, one), (behind, other) = (
        (math.log((wins + 0.5) / (losses + 0.5)), 1 / (wins + 0.5) + 1 / (losses + 0.5))
        for wins, losses in (before, after)
    )
    drop, width = ahead - behind, high - low
    variance = width**2 * (behind**2 * one + ahead**2 * other) / drop**4
    return EvenRatio("even", low + width * ahead / drop, min(variance, width**2))
