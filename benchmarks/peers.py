"""The peers' side of each benchmark, each used the fastest way that we found. Imports are not timed."""

import sys
import tempfile
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

Work = Callable[[], float]

DUEL_IN_PRISM = """dtmc
module duel
  a : [0..{points}] init {points};
  b : [0..{points}] init {points};
  turn : bool init true;
  [] turn & a>0 & b>0 -> 0.45 : (turn'=false) + {a_hits};
  [] !turn & a>0 & b>0 -> 0.45 : (turn'=true) + {b_hits};
  [] a=0 | b=0 -> true;
endmodule
"""


def storm_hit_points(points: int) -> Work:
    import stormpy

    def hits(target: str, turn: str) -> str:
        return " + ".join(f"0.06875 : ({target}'=max(0,{target}-{n})) & (turn'={turn})" for n in range(4, 12))

    def work() -> float:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "duel.pm")
            path.write_text(
                DUEL_IN_PRISM.format(points=points, a_hits=hits("b", "false"), b_hits=hits("a", "true"))
            )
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
