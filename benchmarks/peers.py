"""The peers' side of each benchmark, each used the fastest way that we found. Imports are not timed."""

import sys
import tempfile
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

Work = Callable[[], float]

MODEL_IN_PRISM = """dtmc
module duel
  a : [0..{points}] init {points};
  b : [0..{points}] init {points};
  turn : [0..2] init 0;
  {rules};
  [] a=0 | b=0 -> true;
endmodule
"""
GOING = "a>0 & b>0"


def _attack(target: str, then: int, hit: str = "0.55", share: float = 1, least: int = 4) -> str:
    """A turn in which 1d8 and a bonus is dealt with the chance `hit`."""
    lost = (f"({target}'=max(0,{target}-{n}))" for n in range(least, least + 8))
    hits = " + ".join(f"{share / 8}*{hit} : {each} & (turn'={then})" for each in lost)
    return f"{share}*(1-{hit}) : (turn'={then}) + {hits}"


def storm_hit_points(points: int) -> Work:
    turns = f"[] turn=0 & {GOING} -> {_attack('b', 1)}", f"[] turn=1 & {GOING} -> {_attack('a', 0)}"
    return _storm(points, *turns)


def storm_initiative() -> Work:
    """Equal dice with tossed ties are one coin, and that is thrown as part of the round's first turn."""
    return _storm(
        200,
        f"[] turn=0 & {GOING} -> {_attack('b', 1, share=0.5)} + {_attack('a', 2, share=0.5)}",
        f"[] turn=1 & {GOING} -> {_attack('a', 0)}",
        f"[] turn=2 & {GOING} -> {_attack('b', 0)}",
    )


def storm_closing() -> Work:
    return _storm(
        200,
        "d : [0..60] init 60",
        f"[] turn=0 & {GOING} -> {_attack('b', 1, '((11-floor(d/10))/20)', least=3)}",
        f"[] turn=1 & d>0 & {GOING} -> (d'=max(0,d-3)) & (turn'=0)",
        f"[] turn=1 & d=0 & {GOING} -> {_attack('a', 0)}",
    )


def _storm(points: int, *rules: str) -> Work:
    import stormpy

    def work() -> float:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "duel.pm")
            path.write_text(MODEL_IN_PRISM.format(points=points, rules=";\n".join(rules)))
            program = stormpy.parse_prism_program(str(path))
        wanted = stormpy.parse_properties("P=? [F b=0]", program)
        model = stormpy.build_model(program, wanted)
        found = stormpy.model_checking(model, wanted[0], only_initial_states=True)
        return float(found[model.initial_states[0]])

    return work


def icepool_hit_points(points: int) -> Work:
    """By a shortcut that holds only for this game: each side's hits to kill are apart from all else."""
    from icepool import d8, d20

    def work() -> float:
        needed, hit = (d8 + 3).time_to_sum(points), (d20 + 5 >= 15).simplify()
        killed = [float((turns @ hit >= needed).probability(True)) for turns in range(20 + points * 2 // 5)]
        return sum((by - before) * (1 - before) for before, by in pairwise(killed))

    return work


def icepool_risk(armies: int) -> Work:
    import icepool

    @cache
    def losses(ours: int, theirs: int) -> Any:
        def lost(high: tuple[int, ...], low: tuple[int, ...]) -> tuple[int, int]:
            won = sum(a > b for a, b in zip(high[::-1], low[::-1], strict=False))
            return min(ours, theirs) - won, won

        return icepool.map(lost, icepool.d6.pool(ours), icepool.d6.pool(theirs))

    def throw(ours: int, theirs: int) -> Any:
        if not ours or not theirs:
            return ours, theirs
        return losses(min(ours, 3), min(theirs, 2)).map(lambda a, b: (ours - a, theirs - b))

    def work() -> float:
        end = icepool.Die([(armies, armies)]).map(throw, repeat=2 * armies)
        return float(end.marginals[1].probability(0))

    return work


def icepool_sum(number: int, outcome: int) -> Work:
    from icepool import d6

    sys.setrecursionlimit(2 * number)  # it adds one die at a time, recursively
    return lambda: float((number @ d6).probability(outcome))


def dyce_sum(number: int, outcome: int) -> Work:
    from dyce import H

    def work() -> float:
        odds = number @ H(6)
        return float(odds[outcome] / odds.total)

    return work


def icepool_keep(number: int, kept: int, outcome: int) -> Work:
    from icepool import d20

    return lambda: float(d20.pool(number).highest(kept).sum().probability(outcome))


def numba_five_tracks(runs: int) -> Work:
    """The duel of games/five-tracks.toml, as a loop written for that game alone."""
    import numba
    import numpy as np

    @numba.njit
    def wins(runs: int) -> float:
        prowess, sides, weight, block, won = (1, 0), (10, 12), (1, 2), (3, 1), 0
        life, breath, shield, gashes, edge = np.zeros((5, 2), np.int64)
        for _ in range(runs):
            life[0], life[1], shield[0], shield[1], breath[:], gashes[:], edge[:] = 32, 38, 6, 3, 9, 0, 0
            my, foe = 1, 0
            while life[0] > 0 and life[1] > 0:
                my, foe = foe, my
                life[my] -= gashes[my]
                if life[my] > 0 and breath[my] < weight[my]:
                    breath[my] = min(9, breath[my] + np.random.randint(1, 7))
                elif life[my] > 0:
                    breath[my] -= weight[my]
                    dice = np.random.randint(216)
                    if dice % 6 + dice // 6 % 6 + dice // 36 + 3 + prowess[my] + edge[my] - edge[foe] > 10:
                        wound = max(0, np.random.randint(1, sides[my] + 1) - block[foe] * (shield[foe] > 0))
                        edge[my], gashes[foe] = min(3, edge[my] + 1), min(3, gashes[foe] + (wound > 5))
                        life[foe] -= wound
                        shield[foe] -= 1
                    else:
                        edge[my] = 0
            won += life[0] > 0
        return won / runs

    wins(1)
    return lambda: float(wins(runs))
