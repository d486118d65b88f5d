"""Assembling a job into a program, from which any number of machines can be started."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine import symmetry
from tiltyard.fights.machine.assembler import Assembler
from tiltyard.fights.machine.host import Host
from tiltyard.fights.machine.job import Job
from tiltyard.fights.machine.layout import Layout
from tiltyard.fights.machine.order import OrderOfBattle
from tiltyard.fights.machine.upkeep import Upkeep
from tiltyard.fights.running.orders import with_test
from tiltyard.fights.transitions.index import Floats, Longs
from tiltyard.language.system import WrittenSystem

Totals = dict[tuple[Any, ...], float]


class Start(NamedTuple):
    """What to put into memory to begin a fight, or to go on from some point of one."""

    addresses: Longs
    values: Longs


class Assembly:
    """A job's program: its code, its first memory, and the `layout` and `host` that give them meaning."""

    def __init__(self, job: Job) -> None:
        system = job.field.system
        assert isinstance(system, WrittenSystem)
        checked, self.job, self.asm = system.checked, job, Assembler()
        self.host = Host(self.asm, checked.source)
        tests = {
            with_test(order)[1] for each in job.field.orders for order in (*each.always, *each.never)
        } - {""}
        formulas = [*checked.formulas.values(), *checked.downs, *(each for each, _ in checked.outs)]
        self.layout = Layout(
            job.field,
            self.host,
            [*checked.blocks.values(), *formulas, *map(checked.condition, sorted(tests))],
        )
        self.upkeep = Upkeep(job, self.layout)
        OrderOfBattle(self.upkeep).emit()
        self.upkeep.given.check_used()
        self.code, self.memory = self.asm.code(), self.asm.memory()
        self.merges_fighters = job.is_listed and symmetry.is_applied(self.upkeep)
        """Whether like fighters change places, so that only their mean figures are right."""

    @cached_property
    def start(self) -> Start:
        """The start of a fight."""
        return self._start(self.memory, [])

    def start_at(self, memory: Longs) -> Start:
        """A start from the position at which a machine has stopped."""
        return self._start(memory, self.asm.registers)

    def _start(self, memory: Longs, registers: Sequence[int]) -> Start:
        lists = [
            *self.layout.state_lists,
            *(each for each in registers if each in self.asm.lists and memory[each] <= k.LIST_ROOM),
        ]
        items = (cell for each in lists for cell in range(each, each + 1 + memory[each]))
        addresses = np.array([k.PC, k.STREAM, k.FUEL, *self.layout.state, *registers, *items], np.int64)
        return Start(addresses, memory[addresses])

    @cached_property
    def live(self) -> dict[int, list[int]]:
        """By the number of each instruction that can stop: the registers that may yet be read."""
        return self.asm.live_at_stops()

    @property
    def has_choices(self) -> bool:
        """Whether the program holds any choice for a side to make."""
        return bool(self.upkeep.choices)

    def machine(self, *flags: int) -> k.Machine:
        """A machine at the start of the fight, with some of SAMPLING, WATCHED and COUNTING set."""
        memory = self.memory.copy()
        memory[list(flags)] = 1
        machine = self.host.brought_up(k.Machine(self.code, memory, memory[:0], self.host.pool, np.zeros(1)))
        machine.totals[0] = k.COUNTING in flags
        return machine

    def totals(self, sums: Floats) -> Totals:
        """A machine's `totals` by their keys (see `counting`), without those that are 0."""
        cells = self.host.cells.items()
        return {key: float(sums[cell]) for key, cell in cells if cell < len(sums) and sums[cell]}
