"""What is known of a fight in progress: the chance of winning from here, and what each option is worth.

The narrator asks an **outlook** for these. One kind reads them from the solved fight. The other has only
learned play, and simulates fights on from the position (rollouts).
"""

from functools import cached_property
from typing import Any, Protocol

import numpy as np

from tiltyard.fights import figures
from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine import learner
from tiltyard.fights.machine.assembly import Assembly, Start
from tiltyard.fights.machine.features import Senses, senses_of
from tiltyard.fights.machine.network import Mind, new_mind
from tiltyard.fights.machine.simulator import SCORES, Play, Simulation
from tiltyard.fights.machine.solver import WholeFight
from tiltyard.fights.method import Basis, margin
from tiltyard.fights.running.chain import A
from tiltyard.fights.solver import passes
from tiltyard.fights.transitions.index import Floats

# The fights simulated from a position are WORK over the square of the fighters, within these bounds.
MOST_RUNS, LEAST_RUNS, WORK = 2_000, 100, 100_000
MOST_HINTS = 12


class Outlook(Protocol):
    """Each method takes a machine that has stopped.

    In a secret choice, side 0 is the one whose options come first.
    """

    assembly: Assembly
    basis: Basis

    def win(self, machine: k.Machine) -> float | None:
        """A's chance to win, if that is known."""

    def mixes(self, machine: k.Machine) -> tuple[Floats, Floats]:
        """At a choice: how likely good play is to take each option, for the first side and for any second."""

    def scores(self, machine: k.Machine) -> Floats | None:
        """At a choice: A's score after each of its outcomes, if those are known."""

    def estimates(self, machine: k.Machine) -> Floats:
        """As `scores`, but always known, and quick: from the network itself, where play is learned."""


def shape(machine: k.Machine) -> tuple[int, int]:
    """At a choice: how many options the first side has, and the second. In an open choice, that has one."""
    code, memory, pc = machine.code, machine.memory, machine.memory[k.PC]
    return int(memory[code[pc + 2]]), int(memory[code[pc + k.WIDTH + 2]]) if code[pc] == k.SECRET else 1


def _sure(option: int, options: int) -> Floats:
    return np.asarray(np.arange(options) == option, float)


class SolvedOutlook:
    """Its figures are exact."""

    basis = Basis()

    def __init__(self, fight: WholeFight) -> None:
        self.fight, self.assembly = fight, fight.assembly

    def win(self, machine: k.Machine) -> float | None:
        node = self._node(machine)
        return None if node is None else figures.settled(self._wins[node])

    def mixes(self, machine: k.Machine) -> tuple[Floats, Floats]:
        node, (rows, columns), secrets = self._node(machine), shape(machine), self.fight.secrets
        if node is not None and secrets and machine.code[machine.memory[k.PC]] == k.SECRET:
            first = int(self.fight.positions.listed.decider[node])
            return secrets.mix(node, first), secrets.mix(node, A + (first == A))
        return _sure(0 if node is None else int(self.fight.graph.pick[node]), rows), _sure(0, columns)

    def scores(self, machine: k.Machine) -> Floats | None:
        node = self._node(machine)
        return None if node is None else self.fight.options(node)

    def estimates(self, machine: k.Machine) -> Floats:
        return self.fight.options(self._node(machine) or 0)

    def _node(self, machine: k.Machine) -> int | None:
        """That of the next roll, choice or mark.

        Only a roll beyond the cut-off of exploding dice has none.
        """
        if machine.code[machine.memory[k.PC]] in (k.CHOOSE, k.SECRET):
            return self.fight.positions.node_of(machine)
        ahead = self.assembly.host.brought_up(machine._replace(memory=machine.memory.copy()))
        ahead.memory[k.WATCHED] = 0
        while (stop := k.advance(ahead)) in (k.ASK, k.FAULT):
            ahead = self.assembly.host.served(ahead, stop)
        return self.fight.positions.node_of(ahead)

    @cached_property
    def _wins(self) -> Floats:
        value = _sure(k.WIN, len(self.fight.graph.row))
        passes.backward(self.fight.graph, self.fight.every_option, value, 0.0)
        return value


class LearnedOutlook:
    """Its figures are those of fights that are simulated on from the position, all with the same dice."""

    def __init__(self, assembly: Assembly, play: Play | None, seed: int) -> None:
        self.assembly, self.play, self._seed = assembly, play, seed
        self._runs = min(MOST_RUNS, WORK // len(assembly.layout.fighters) ** 2)
        runs = max(self._runs, LEAST_RUNS)
        self.basis = Basis(runs, margin([runs // 2, runs - runs // 2]), seed, bool(play and play.is_learned))
        self._known: dict[bytes, Any] = {}  # a fight is played afresh after each answer

    def win(self, machine: k.Machine) -> float | None:
        return float(self._simulated(machine)[k.WIN]) if self._runs >= LEAST_RUNS else None

    def mixes(self, machine: k.Machine) -> tuple[Floats, Floats]:
        (first, second), (rows, columns) = shape(machine), self._weigh(machine)
        ours, theirs = self._mind.mixes[:rows], self._mind.mixes[rows : rows + columns]
        return np.append(ours, [0] * (first - rows)), np.append(theirs, [0] * (second - columns))

    def estimates(self, machine: k.Machine) -> Floats:
        """The network's own. An option that it does not consider counts as the first."""
        rows, columns = self._weigh(machine)
        found = np.full(shape(machine), self._mind.scores[0])
        found[:rows, :columns] = self._mind.scores[: rows * columns].reshape(rows, columns)
        return (1 - found if machine.memory[machine.code[machine.memory[k.PC] + 3]] else found).ravel()

    def _weigh(self, machine: k.Machine) -> tuple[int, int]:
        assert self.play
        return learner.weigh(self._mind, self.play.network, machine, self._senses)

    @cached_property
    def _mind(self) -> Mind:
        return new_mind(self.play.plain if self.play else (False, False))

    def scores(self, machine: k.Machine) -> Floats | None:
        rows, columns = shape(machine)
        if self._runs < LEAST_RUNS or max(rows, columns) > MOST_HINTS:
            return None
        found = []
        for outcome in range(rows * columns):
            k.answer(after := machine._replace(memory=machine.memory.copy()), outcome)
            found.append(self._simulated(after) @ SCORES)
        return np.array(found)

    @cached_property
    def _senses(self) -> Senses:
        return senses_of(self.assembly)

    def _simulated(self, machine: k.Machine) -> Floats:
        """The share of each outcome."""
        start: Start = self.assembly.start_at(machine.memory)
        if (key := start.values.tobytes()) not in self._known:
            simulation = Simulation(self.assembly, self._seed, self.play, counts=False, start=start)
            self._known[key] = simulation.run_to(self._runs).tally / self._runs
        return self._known[key]  # type: ignore[no-any-return]
