"""The figures of a fight on the register machine, whether it was `Solved` or `Simulated`.

Its **totals** are the mean per fight of each thing that the program counts, by keys such as ("rounds", 3).
"""

from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from tiltyard.fights import figures
from tiltyard.fights.method import Basis, Method, margin
from tiltyard.fights.solver.tally import Tally

if TYPE_CHECKING:  # the machine is imported only when it is needed, so that a small duel starts quickly
    from tiltyard.fights.machine.assembly import Assembly, Totals
    from tiltyard.fights.machine.simulator import Simulation
    from tiltyard.fights.machine.solver import WholeFight


class Fought:
    """What a fight comes to on the machine, by either of its methods."""

    assembly: "Assembly"
    basis: Basis
    has_choices: bool  # that a side made as best it could
    chances: list[float]
    """Of a win, a loss, both sides out, and no end: none at all, or none within the limit on rounds."""

    @cached_property
    def totals(self) -> "Totals":
        raise NotImplementedError

    @cached_property
    def rounds(self) -> Tally:
        """The round that it ends in, over the fights that end."""
        return Tally.of(self.shares("rounds"))

    def shares(self, *key: Hashable) -> dict[Any, float]:
        """The totals whose keys begin so, by the rest of their keys, in order."""
        found = {each[len(key) :]: total for each, total in self.totals.items() if each[: len(key)] == key}
        return {rest[0] if len(rest) == 1 else rest: found[rest] for rest in sorted(found)}

    def after(self, rounds: int, method: Method) -> tuple[list[float], dict[Hashable, dict[int, float]]]:
        """A duel's `chances` after some rounds, and the shares of health and flags if it goes on."""
        raise NotImplementedError

    def _watched(self) -> dict[tuple[Hashable, ...], int]:
        """The keys of those shares, with the address of what each is about."""
        from tiltyard.fights.machine.layout import HEALTH

        layout, found = self.assembly.layout, dict[tuple[Hashable, ...], int]()
        for side, fighter in enumerate(layout.fighters):
            found["going", side] = fighter + HEALTH
            found |= {("flag", side, name): fighter + layout.offsets["track", name] for name in layout.flags}
        return found

    @property
    def missing(self) -> float:
        """The most that was cut off any one roll."""
        return self.assembly.host.missing


class Solved(Fought):
    def __init__(self, fight: "WholeFight") -> None:
        self.fight, self.assembly, self.basis = fight, fight.assembly, Basis()
        self.has_choices = bool(
            len(fight.choices) or (fight.secrets and len(fight.secrets.edges) > len(fight.secrets.nodes))
        )
        (win, lose, draw, cut_off), reached = fight.all_visits[:4].tolist(), fight.reached[:4].tolist()
        endless = float(fight.all_visits[fight.endless].sum())
        self.chances = figures.honest(
            [win, lose, draw, cut_off + endless], [*reached[:3], reached[3] or len(fight.endless) > 0]
        )

    @cached_property
    def totals(self) -> "Totals":
        return self.fight.totals

    @cached_property
    def rounds(self) -> Tally:
        from tiltyard.fights.machine.job import ROUND

        return self.tally(ROUND, np.arange(len(self.fight.endings)) < 3, sum(self.chances[:3]))

    def after(self, rounds: int, method: Method) -> tuple[list[float], dict[Hashable, dict[int, float]]]:
        from tiltyard.fights.machine.job import ROUND
        from tiltyard.fights.solver.round_by_round import Counter

        fight, ended = self.fight, np.zeros(len(self.fight.endings))
        counter = Counter(fight, fight.beginning(), fight.marked(ROUND), np.ones(len(ended), np.bool_))
        waiting = counter.after(rounds, ended)
        totals, nodes = [*ended[:3], waiting.sum()], counter.nodes[waiting > 0]
        going: dict[Hashable, dict[int, float]] = {}
        for key, address in self._watched().items():
            values, index = np.unique(fight.positions.values(nodes, address), return_inverse=True)
            going[key] = dict(
                zip(values.tolist(), np.bincount(index, waiting[waiting > 0]).tolist(), strict=True)
            )
        return figures.honest(totals, [bool(each > 0) for each in totals]), going

    def tally(self, mark: int, goal: Any, chance: float) -> Tally:
        """How often a mark is passed in the fights that reach a `goal`, which has this `chance`."""
        from tiltyard.fights.solver.round_by_round import Counter

        fight, counted = self.fight, self.fight.marked(mark)
        mean = float((fight.all_visits * fight.chance_of(goal))[counted].sum()) / chance if chance else None
        return Tally(mean, chance, lambda: [Counter(fight, fight.beginning(), counted, goal)])


class Simulated(Fought):
    def __init__(self, simulation: "Simulation") -> None:
        self.simulation, self.assembly, tally = simulation, simulation.assembly, simulation.tally.tolist()
        self.basis = Basis(simulation.runs, margin(tally), simulation.seed, simulation.is_learned)
        self.has_choices = self.basis.is_learned
        self.chances = [each / simulation.runs for each in tally]

    @cached_property
    def totals(self) -> "Totals":
        return self.simulation.totals()

    def after(self, rounds: int, method: Method) -> tuple[list[float], dict[Hashable, dict[int, float]]]:
        from tiltyard.fights.machine.assembly import Assembly
        from tiltyard.fights.machine.simulator import Simulation

        job, whole = self.assembly.job, self.simulation
        cut_short = Assembly(replace(job, field=replace(job.field, max_rounds=rounds)))
        found = Simulated(
            Simulation(cut_short, whole.seed, whole.play, workers=method.workers).run_to(whole.runs)
        )
        return found.chances, {key: found.shares(*key) for key in self._watched()}
