"""The figures that a program counts for a report. Each is a total, whose mean over all fights is the figure.

A total's key is a name, and then the values that it is the share of: ("health", 0, 7) is the share of fights
that side A wins with 7 health left. The simulator and the solver add up the very same totals.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine import layout as f
from tiltyard.fights.machine.job import ATTACK, LANDED
from tiltyard.fights.machine.upkeep import HEALED, Upkeep
from tiltyard.fights.states import DEAD, DOWN, FALLEN, state_of

WAS_DOWN, HEALTH_AFTER_A_WIN, FIRST_STATE = range(HEALED + 1, HEALED + 4)  # a fighter's further totals
Gather = Callable[..., int]  # emits a list of the fighters of some sides, or of both


class Counting:
    def __init__(self, upkeep: Upkeep) -> None:
        self.upkeep, self.layout, self.job = upkeep, upkeep.layout, upkeep.job
        self.asm, self.host, layout = upkeep.asm, upkeep.host, self.layout
        self.is_battle = self.job.figures == "battle"
        self.states = [
            state_of(layout.system, each, state == f.DOWN) for state, each in enumerate(layout.endings)
        ]
        """By the machine's state: that of a battle's report, which tells the dead from the fled."""
        for number, fighter in enumerate(layout.fighters) if self.is_battle else ():
            cells = [
                self.host.cell("fighter", number, each) for each in range(FIRST_STATE + len(layout.endings))
            ]
            self.asm.initial[fighter + f.CELLS] = cells[0]
        layout.keep(*[f.WAS_DOWN] * self.is_battle)

    @contextmanager
    def _if_counting(self) -> Iterator[None]:
        with self.asm.when(k.COUNTING, "!=", self.asm.constant(0)):
            yield

    def _is(self, fighter: int, *states: int) -> int:
        table = self.asm.constant_list(each in states for each in self.states)
        return self.asm.result(k.ITEM, table, self.asm.load(fighter, f.STATE))

    def round(self, fight: int) -> None:
        if self.is_battle:
            self.host.count(("rounds of fight",), fight)

    def falls(self) -> None:
        """Note who is down as a turn ends."""
        asm = self.asm
        if self.is_battle:
            with asm.each(self.upkeep.fallen) as fighter:
                is_down = self._is(fighter, DOWN, FALLEN, DEAD)
                asm.store(fighter, f.WAS_DOWN, asm.apply(k.MAXIMUM, asm.load(fighter, f.WAS_DOWN), is_down))

    def fight(self, fight: int, outcome: int, gathered: Gather) -> None:
        """Count side A's risks and its health, as one fight ends."""
        asm, side = self.asm, self.asm.constant(self.layout.sides[0])
        if not self.is_battle:
            return
        with self._if_counting():
            flags = [asm.set(asm.register(), start) for start in (0, 0, 0, 1, 1)]
            health = asm.set(asm.register(), 0)
            with asm.each(gathered(side)) as fighter:
                is_dead, is_down = (
                    self._is(fighter, DEAD),
                    self._is(fighter, DOWN, FALLEN, DEAD),
                )
                own = asm.load(fighter, f.WAS_DOWN), is_dead, self._is(fighter, DOWN), is_down, is_dead
                for flag, value, op in zip(flags, own, (*[k.MAXIMUM] * 3, k.MINIMUM, k.MINIMUM), strict=True):
                    asm.apply(op, flag, value, flag)
                asm.apply(k.ADD, health, asm.load(fighter, f.HEALTH), health)
            self.host.count(("fight",), fight, outcome, *flags)
            self.host.count(("health after fight",), fight, outcome, amount=health)

    def rest(self, fight: int) -> None:
        if self.is_battle:
            self.host.count(("health after rest",), fight, amount=self.layout.fighters[0] + f.HEALTH)

    def end(self, outcome: int, rounds: int, gathered: Gather) -> None:
        asm, host = self.asm, self.host
        with self._if_counting():
            if self.job.is_limited:
                with asm.when(outcome, "!=", asm.constant(k.CUT_OFF)):
                    host.count(("rounds",), rounds)
            if self.job.figures in ("duel", "battle"):
                for index in range(2):
                    self._side_at_end(index, outcome, gathered)

    def _side_at_end(self, index: int, outcome: int, gathered: Gather) -> None:
        asm, host, side = self.asm, self.host, self.layout.sides[index]
        wins, loses = map(asm.constant, (k.LOSE, k.WIN) if index else (k.WIN, k.LOSE))
        with asm.when(outcome, "=", loses):
            host.count(("lost", index), side + f.LAST_ENDING)
        if not self.is_battle:
            fighter = self.layout.fighters[index]
            with asm.when(outcome, "=", wins):
                host.count(("health", index), fighter + f.HEALTH)
            with asm.when(outcome, "=", asm.constant(k.CUT_OFF)):
                host.count(("going", index), fighter + f.HEALTH)
                self._flags(index)
            return
        host.count(("survivors", index), side + f.STAND)
        has_won = asm.compare(outcome, "=", wins)
        with asm.each(gathered(asm.constant(side))) as fighter:
            cells = asm.load(fighter, f.CELLS)
            asm.emit(k.COUNT, cells, asm.load(fighter, f.WAS_DOWN), WAS_DOWN)
            asm.emit(
                k.COUNT,
                cells,
                asm.apply(k.MULTIPLY, asm.load(fighter, f.HEALTH), has_won),
                HEALTH_AFTER_A_WIN,
            )
            asm.emit(
                k.COUNT, asm.apply(k.ADD, cells, asm.load(fighter, f.STATE)), asm.constant(1), FIRST_STATE
            )
            if any(self.layout.field.limited):
                tracks = (asm.load(fighter, each) for each in self.layout.use_tracks.values())
                host.count(("uses",), asm.load(fighter, f.NUMBER), has_won, *tracks)

    def _flags(self, index: int) -> None:
        for name in self.layout.flags:
            self.host.count(
                ("flag", index, name), self.layout.fighters[index] + self.layout.offsets["track", name]
            )

    def attack(self) -> None:
        asm, host, layout = self.asm, self.host, self.layout
        with self._if_counting():
            for index, fighter in enumerate(layout.fighters):
                host.count(("health", index), fighter + f.HEALTH)
                host.count(("state", index), fighter + f.STATE)
            self._flags(1)
            host.count(("landed",), self.upkeep.marks[LANDED])
            changed = asm.set(asm.register(), 0)
            for cell in (layout.fighters[1] + each for each in layout.track_cells("track")):
                asm.apply(
                    k.MAXIMUM, changed, asm.compare(cell, "!=", asm.constant(layout.initial(cell))), changed
                )
            host.count(("changed",), changed)

    def blows(self) -> None:
        for mark in (ATTACK, LANDED) if not self.job.is_listed else ():
            self.host.count(("blows", mark), self.upkeep.blows[mark])
