"""The program for the turns of one round: who acts next, against whom, and whether the fight is over."""

from collections.abc import Iterator
from contextlib import contextmanager

from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine import layout as f
from tiltyard.fights.machine import symmetry
from tiltyard.fights.machine.assembler import Label
from tiltyard.fights.machine.counting import Counting
from tiltyard.fights.machine.expressions import STRUCK
from tiltyard.fights.machine.job import Note
from tiltyard.fights.machine.targeting import open_to_attack, pick_foe
from tiltyard.fights.machine.translation import Translation
from tiltyard.fights.machine.upkeep import Upkeep
from tiltyard.language.limits import MOST_WORK
from tiltyard.language.program import FOE, FOUGHT, MY, Read
from tiltyard.language.reading.syntax import LATE_LOSSES
from tiltyard.rules.actions import TARGETINGS


class Turns:
    """Emits instructions. Only what the rules and the settings call for is kept track of."""

    def __init__(self, upkeep: Upkeep) -> None:
        self.upkeep, self.layout, self.job = upkeep, upkeep.layout, upkeep.job
        self.asm, self.field, self.checked = upkeep.asm, self.job.field, self.layout.checked
        self.counting, asm = Counting(upkeep), self.asm
        self.sides = [asm.constant(each) for each in self.layout.sides]
        self.is_exchange, self.has_late_losses = (
            self.layout.system.is_exchange,
            LATE_LOSSES in self.checked.declared.settings,
        )
        self.is_alternating = self.field.order == "alternating"
        self.round, self.clock, self.over = asm.register(), asm.register(), Label()
        self.by_round = [f.MOBBED] * bool(self.field.max_attackers)  # fields that each round clears
        self.by_round += [f.FOUGHT] * (self.is_exchange or ("track", FOUGHT) in self.layout.reads)
        self.layout.keep(*self.by_round, *[f.ATTACKED] * ("spread" in self.field.aims))
        self.layout.keep(*[f.DUE] * self.has_late_losses)

    def _block(self, name: str, known: dict[str, int]) -> None:
        if name in self.checked.blocks:
            Translation(self.upkeep, self.checked.blocks[name], known, is_a_turn="actor" in known).emit()

    def gathered(self, *sides: int, most: int = f.ANY_STATE) -> int:
        """A list of the fighters of some sides, in order, whose state is at most so much. By default, all."""
        listed = self.asm.new_list()
        for side in sides or self.sides:
            self.asm.emit(k.GATHER, listed, side, self.asm.constant(most))
        return listed

    def _seek(self, number: int) -> None:
        """Each turn has its own random stream, so that two variants of a game meet the same luck."""
        if not self.job.is_listed:
            self.asm.emit(k.SEEK, self.clock, number)

    def _settle(self) -> None:
        """Judge whether the fight is over."""
        asm, zero = self.asm, self.asm.constant(0)
        self.counting.falls()
        asm.set(self.upkeep.fallen, 0)
        for side in self.sides:
            asm.jump_if(asm.load(side, f.STAND), "=", zero, self.over)
        for side in self.sides:
            asm.store(side, f.LAST_ENDING, zero)

    def _turns(self, queue: int) -> None:
        asm = self.asm
        with self._alternating(queue) if self.is_alternating else asm.each(queue) as actor:
            if len(self.layout.fighters) > 2:
                self._turn(actor, None)
                return
            # In a duel, each fighter has a copy of the turn, in which its figures are constants.
            a, b = map(asm.constant, self.layout.fighters)
            with asm.when(actor, "=", a):
                self._turn(a, b)
                asm.jump(done := Label())
            self._turn(b, a)
            asm.place(done)

    @contextmanager
    def _alternating(self, queue: int) -> Iterator[int]:
        """After each turn, the first of the other side with the same initiative goes next, if any."""
        asm, zero, last, done = self.asm, self.asm.constant(0), self.asm.set(self.asm.register(), 0), Label()
        again, found = asm.place(), Label()
        asm.jump_if(queue, "=", zero, done)
        actor = asm.result(k.ITEM, queue, zero)
        self._unless_due(actor, found)
        with asm.when(last, "!=", zero), asm.each(queue) as other:
            self._unless_due(other, passed := Label())
            asm.jump_if(asm.load(other, f.RANK), "!=", asm.load(last, f.RANK), chosen := Label())
            asm.jump_if(asm.load(other, f.SIDE), "=", asm.load(last, f.SIDE), passed)
            asm.move(actor, other)
            asm.jump(chosen)
            asm.place(passed)
        asm.place(chosen)
        asm.move(last, actor)
        asm.place(found)
        asm.emit(k.REMOVE, queue, actor)
        yield actor
        asm.jump(again)
        asm.place(done)

    def _unless_due(self, fighter: int, to: Label) -> None:
        asm, zero = self.asm, self.asm.constant(0)
        if self.has_late_losses:
            asm.jump_if(asm.load(fighter, f.DUE), "=", zero, to)
        elif len(self.layout.fighters) > 2 or self.upkeep.timed:
            asm.jump_if(asm.load(fighter, f.STATE), ">=", asm.constant(f.OUT), to)
        if self.is_exchange:
            asm.jump_if(asm.load(fighter, f.FOUGHT), "!=", zero, to)

    def _turn(self, actor: int, only_foe: int | None) -> None:
        asm, upkeep, done = self.asm, self.upkeep, Label()
        if self.job.is_listed and not (self.is_alternating or self.has_late_losses):
            symmetry.put_in_order(upkeep, actor)
        upkeep.tick(actor)
        self._unless_due(actor, done)
        self._seek(asm.apply(k.ADD, self.layout.fixed(actor, f.NUMBER), asm.constant(1)))
        self._act(actor, only_foe or self._target(actor, done))
        asm.place(done)
        if not self.has_late_losses:
            with asm.when(upkeep.fallen, "!=", asm.constant(0)):
                self._settle()

    def _act(self, actor: int, foe: int) -> None:
        asm, upkeep, zero, one = self.asm, self.upkeep, self.asm.constant(0), self.asm.constant(1)
        me = actor
        if self.checked.changes_foe:
            me = asm.move(asm.register(), actor) if self._has_reactions else actor
            foe = asm.move(asm.register(), foe)
        self._refuel()
        for mark in upkeep.marks.values() if upkeep.tracks_attacks else ():
            asm.set(mark, 0)
        upkeep.note(Note("turn", [actor, foe]))
        struck = asm.new_list() if self._picks_again else zero
        self._block(self.layout.system.turn_heading, {MY: me, FOE: foe, "actor": actor, STRUCK: struck})
        upkeep.note(Note("done", [foe]))
        if f.FOUGHT in self.by_round:
            asm.increase(actor, f.FOUGHT, one)
        if counted := [each for each in (f.MOBBED, f.ATTACKED) if each in self.layout.changing_offsets()]:
            has_attacked = next(iter(upkeep.marks.values()))
            with asm.when(struck, "=", zero), asm.when(has_attacked, "!=", zero), asm.when(foe, "!=", zero):
                for each in counted:
                    asm.increase(foe, each, one)
                if self.is_exchange and f.MOBBED in counted:  # the foe has struck at the actor too
                    asm.increase(actor, f.MOBBED, one)
        if self.is_exchange:
            with asm.when(foe, "!=", zero):
                asm.increase(foe, f.FOUGHT, one)

    @property
    def _has_reactions(self) -> bool:
        return any(
            line.target == Read("fighter", MY)
            for each in self.checked.blocks.values()
            for line in each.instructions
        )

    @property
    def _picks_again(self) -> bool:
        """Whether a turn uses `targets`, which counts the attacks on those that it picks."""
        turn = self.checked.blocks[self.layout.system.turn_heading]
        return any(getattr(line.value, "name", "") == "targets" for line in turn.instructions)

    def _refuel(self) -> None:
        if any(len(program.loops) > 1 for program in self.checked.blocks.values()):
            self.asm.set(k.FUEL, MOST_WORK + 4 * len(self.layout.fighters) ** 2)

    def _target(self, actor: int, waits: Label) -> int:
        """The foe that a turn begins with, or 0 if the rules pick their own before they look."""
        asm, zero, foe, most = self.asm, self.asm.constant(0), self.asm.register(), self.field.max_attackers
        has_tests = any(each.has_tests for each in self.field.orders)
        if self.layout.system.picks_targets() and not (has_tests or self.job.is_watched):
            return asm.set(foe, 0)
        side, picked = self.layout.fixed(self.layout.fixed(actor, f.SIDE), f.OTHER), Label()
        if self.upkeep.remembers_weakest:
            with asm.when(asm.load(actor, f.AIM), "=", asm.constant(TARGETINGS.index("weakest"))):
                asm.jump_if(asm.load(side, f.WEAKEST, foe), "!=", zero, picked)
        foes = self.gathered(side, most=f.STANDING)
        asm.jump_if(foes, "=", zero, waits)
        if most:
            asm.emit(k.ITEM, foe, foes, zero)
            with asm.when(foes := open_to_attack(self.layout, foes), "=", zero):
                # One who is down still has its turn.
                asm.jump_if(asm.load(actor, f.STATE), "=", asm.constant(f.DOWN), picked)
                asm.jump(waits)
        pick_foe(self.layout, actor, foes, foe)
        if self.upkeep.remembers_weakest:
            with asm.when(asm.load(actor, f.AIM), "=", asm.constant(TARGETINGS.index("weakest"))):
                asm.store(side, f.WEAKEST, foe)
        asm.place(picked)
        return foe
