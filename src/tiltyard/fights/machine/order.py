"""The order of a battle: fights, rounds, initiative and rests. Every method runs this one program."""

from collections.abc import Iterator
from contextlib import contextmanager

from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine import layout as f
from tiltyard.fights.machine import symmetry
from tiltyard.fights.machine.job import ROUND, Note
from tiltyard.fights.machine.translation import formula, harms_side
from tiltyard.fights.machine.turns import Turns
from tiltyard.fights.machine.upkeep import Upkeep
from tiltyard.language.program import FOE, MY, Program

ROUNDS_A_FIGHT = 1 << 20  # so that each fight of a day has random streams of its own


class OrderOfBattle(Turns):
    """Emits the whole program."""

    def __init__(self, upkeep: Upkeep) -> None:
        super().__init__(upkeep)
        self.initiative = self.checked.formulas.get("initiative")
        self.is_rerolled = bool(self.initiative and self.layout.system.initiative_each_round)
        self.is_day, self.fight = len(self.field.sides) > 2, self.layout.fight
        self.first = self.layout.system.on_a_tie(self.field.first)
        self.lead = self.layout.new_cell()  # the side that goes first among equals: 0 for A
        self.layout.keep(*[f.RANK] * bool(self.initiative))

    def emit(self) -> None:
        if self.job.is_listed:
            self.asm.emit(k.MARK, 0)  # the first position
        if self.job.goal == "fight":
            self._day()
        else:
            self._attacks()
        self.upkeep.emit_judges(lambda program, fighter: formula(self.upkeep, program, {MY: fighter}))

    # Fights

    def _day(self) -> None:
        asm, zero = self.asm, self.asm.constant(0)
        again, outcome = asm.place(), asm.register()
        self._rounds()
        asm.place(self.over)
        a_stands, b_stands = (asm.compare(asm.load(side, f.STAND), ">", zero) for side in self.sides)
        outcomes = asm.constant_list([k.DRAW, k.LOSE, k.WIN, k.CUT_OFF])
        asm.emit(k.ITEM, outcome, outcomes, asm.apply(k.ADD, asm.apply(k.ADD, a_stands, a_stands), b_stands))
        self.counting.fight(self.fight, outcome, self.gathered)
        if self.is_day:
            with (
                asm.when(outcome, "=", asm.constant(k.WIN)),
                asm.when(self.fight, "<", asm.constant(len(self.field.rests))),
            ):
                self._rest()
                self._next_foes()
                asm.jump(again)
        if self.job.rests_last:
            with asm.when(outcome, "=", asm.constant(k.WIN)):
                self._rest()
        self.counting.end(outcome, self.round, self.gathered)
        for each in k.WIN, k.LOSE, k.DRAW:
            with asm.when(outcome, "=", asm.constant(each)):
                asm.emit(k.END, each)
        asm.emit(k.END, k.CUT_OFF)

    def _rest(self) -> None:
        """A long rest restores everything, unless the rules say for themselves what it does."""
        asm, layout, upkeep, zero = self.asm, self.layout, self.upkeep, self.asm.constant(0)
        upkeep.tick(None)
        lengths = {
            f"{length}_rest": [each == length for each in (*self.field.rests, "none")]
            for length in ("short", "long")
        }
        known = {
            name: asm.result(k.ITEM, asm.constant_list(each), self.fight) for name, each in lengths.items()
        }
        living = asm.constant_list(not (each and layout.system.is_death(each)) for each in layout.endings)
        with (
            asm.each(self.gathered(self.sides[0])) as fighter,
            asm.when(asm.result(k.ITEM, living, asm.load(fighter, f.STATE)), "!=", zero),
        ):
            self._block("rest", {MY: fighter, **known})
            if ("fight", "long_rest") not in layout.reads:
                with asm.when(known["long_rest"], "!=", zero):
                    self._refresh(fighter, "track")
                    upkeep.judge(fighter, zero)
        with asm.when(known["long_rest"], "!=", zero):
            self._refresh(self.sides[0], "side")
        self.counting.rest(self.fight)

    def _refresh(self, record: int, scope: str) -> None:
        """Put the tracks of a fighter, a side or the fight back to their starts."""
        asm = self.asm
        with asm.each(asm.constant_list(self.layout.track_cells(scope))) as offset:
            cell = asm.apply(k.ADD, record, offset)
            asm.store(cell, 0, self.upkeep.host.ask(self.layout.fresh_value, [cell]))

    def _next_foes(self) -> None:
        asm, layout, foes, zero = self.asm, self.layout, self.sides[1], self.asm.constant(0)
        if self.job.is_listed:  # how the last foes fell makes no difference to what follows
            with asm.each(self.gathered(foes)) as fighter:
                for offset in layout.changing_offsets():
                    asm.store(fighter, offset, zero)
        lows, highs = zip(*map(layout.span, range(2, len(self.field.sides))), strict=True)
        for offset, values in (k.LOW, lows), (k.HIGH, highs), (f.STAND, self.field.sizes[2:]):
            asm.store(foes, offset, asm.result(k.ITEM, asm.constant_list(values), self.fight))
        layout.state += [layout.sides[1] + k.LOW, layout.sides[1] + k.HIGH]
        asm.store(foes, f.LAST_ENDING, zero)
        asm.store(foes, f.WEAKEST, zero)
        self._refresh(foes, "side")
        self._refresh(asm.constant(layout.shared), "shared")
        self._clear(f.ATTACKED, f.RANK)
        asm.add(self.fight, 1)

    def _clear(self, *fields: int) -> None:
        if kept := [each for each in fields if each in self.layout.changing_offsets()]:
            is_duel = len(self.layout.fighters) == 2
            for listed in map(self.asm.constant, self.layout.fighters) if is_duel else [None]:
                with self._each_or(listed) as fighter:
                    for each in kept:
                        self.asm.store(fighter, each, self.asm.constant(0))

    @contextmanager
    def _each_or(self, one: int | None) -> Iterator[int]:
        if one:
            yield one
        else:
            with self.asm.each(self.gathered()) as fighter:
                yield fighter

    # Rounds

    def _rounds(self) -> None:
        asm, job = self.asm, self.job
        asm.set(self.round, 0)
        asm.apply(k.MULTIPLY, self.fight, asm.constant(ROUNDS_A_FIGHT), self.clock)
        self._seek(asm.constant(0))
        self._settle()
        if self.first != "each":
            self._toss()
        if self.initiative and not self.is_rerolled:
            self._roll_initiative(self.initiative)
        is_fixed = not (self.is_rerolled or self.is_alternating or self.first == "each")
        queue = self._queue() if is_fixed else None
        again = asm.place()
        if job.is_limited:
            asm.jump_if(self.round, ">=", asm.constant(self.field.max_rounds), self.over)
            asm.add(self.round, 1)
        self._begin_round()
        self._turns(queue or self._queue())
        self._end_round()
        asm.jump(again)

    def _begin_round(self) -> None:
        asm = self.asm
        self._clear(*self.by_round)
        if self.first == "each":
            asm.set(self.lead, 0)
        self._clear(*[f.RANK] * self.is_rerolled)
        if self.has_late_losses:
            with asm.each(self.gathered()) as fighter:
                asm.store(fighter, f.DUE, asm.compare(asm.load(fighter, f.STATE), "<", asm.constant(f.OUT)))
        if self.job.is_listed:
            if "spread" in self.field.aims:
                symmetry.count_attacks_from_the_least(self.layout, self.gathered)
            symmetry.put_in_order(self.upkeep)
            asm.emit(k.MARK, ROUND)
        else:
            asm.add(self.clock, 1)
        self._seek(asm.constant(0))
        self.counting.round(self.fight)
        self.upkeep.note(Note("round"))
        self._block("each round", {})
        if self.first == "each":
            self._toss()
        if self.initiative and self.is_rerolled:
            self._roll_initiative(self.initiative)

    def _end_round(self) -> None:
        asm = self.asm
        if "end of round" in self.checked.blocks:
            self._seek(asm.constant(0xFFFF))
            with asm.each(self.gathered(most=f.DOWN)) as fighter:
                self.upkeep.note(Note("turn", [fighter, fighter]))
                self._end_round_for(fighter)
                self.upkeep.note(Note("done", [fighter]))
        if self.has_late_losses or "end of round" in self.checked.blocks:
            self._settle()

    def _end_round_for(self, fighter: int) -> None:
        asm = self.asm
        self._refuel()
        self._block("end of round", {MY: asm.move(asm.register(), fighter), FOE: asm.set(asm.register(), 0)})

    def _toss(self) -> None:
        asm, first = self.asm, self.first
        if first in ("a", "b"):
            asm.set(self.lead, first == "b")
        else:
            asm.emit(k.PICK, self.lead, asm.constant_list([0, 1]))
            self.upkeep.note(Note("toss", [self.lead]))

    def _roll_initiative(self, initiative: Program) -> None:
        """Each fighter gets its rank. Only the order is kept, so that like rolls come to one position."""
        asm, fighters, keys = self.asm, self.gathered(), self.asm.new_list()
        # A tie goes to the lead. If that is settled for good, and sides do not alternate, it is settled here.
        is_settled = not self.is_alternating and (self.first != "each" or self.is_rerolled)
        with asm.each(fighters) as fighter:
            key = asm.set(asm.register(), 0)
            with asm.when(asm.load(fighter, f.STATE), "<", asm.constant(f.OUT)):
                self.upkeep.note(Note("initiative", [fighter]))
                asm.apply(k.SUBTRACT, key, rolled := formula(self.upkeep, initiative, {MY: fighter}), key)
                self.upkeep.note(Note("initiative", [fighter, rolled]))
            asm.emit(k.APPEND, keys, self._behind_lead(key, fighter) if is_settled else key)
        asm.emit(k.SORT, fighters, asm.result(k.COPY, keys, into=asm.list_register()))
        asm.emit(k.SORT, keys, asm.result(k.COPY, keys, into=asm.list_register()))
        rank, index, last = (
            asm.set(asm.register(), 0),
            asm.set(asm.register(), 0),
            asm.result(k.ITEM, keys, asm.constant(0)),
        )
        with asm.each(fighters) as fighter:
            key = asm.result(k.ITEM, keys, index)
            asm.apply(k.ADD, rank, asm.constant(1) if is_settled else asm.compare(key, "!=", last), rank)
            asm.store(fighter, f.RANK, rank)
            asm.move(last, key)
            asm.add(index, 1)
        if is_settled and not self.is_rerolled:
            asm.set(self.lead, 0)

    def _behind_lead(self, key: int, fighter: int) -> int:
        """A key to sort by, made a little greater for one who is not of the side that has the lead."""
        asm, side = self.asm, self.layout.fixed(self.layout.fixed(fighter, f.SIDE), f.INDEX)
        return asm.apply(k.ADD, asm.apply(k.ADD, key, key), asm.compare(side, "!=", self.lead))

    def _queue(self) -> int:
        """Every fighter, in the order of their turns."""
        asm = self.asm
        leading = asm.result(k.ITEM, asm.constant_list(self.layout.sides), self.lead)
        queue = self.gathered(leading, asm.load(leading, f.OTHER))
        if self.initiative:
            keys = asm.new_list()
            with asm.each(queue) as fighter:
                asm.emit(k.APPEND, keys, asm.load(fighter, f.RANK))
            asm.emit(k.SORT, queue, keys)
        elif self.first != "each" and not self.is_alternating:
            asm.set(self.lead, 0)  # the queue says it from here on
        return queue

    # One fighter's attacks, on a target that takes no turns

    def _attacks(self) -> None:
        asm, upkeep, layout, zero = self.asm, self.upkeep, self.layout, self.asm.constant(0)
        a, b = map(asm.constant, layout.fighters)
        for each in self.round, self.clock, *upkeep.blows.values():
            asm.set(each, 0)
        again = asm.place()
        if self.job.is_listed:
            asm.emit(k.MARK, ROUND)
        self._clear(*self.by_round)
        self._seek(zero)
        self._block("each round", {})
        upkeep.tick(a)
        self._act(a, b)
        if self.job.goal == "attack":
            if any(map(harms_side, self.checked.blocks[self.layout.system.turn_heading].instructions)):
                self._end_round_for(b)
            self.counting.attack()
            asm.emit(k.END, k.WIN)
            return
        upkeep.tick(b)
        for fighter in [b] if self.is_exchange else [a, b]:
            asm.jump_if(asm.load(fighter, f.STATE), "!=", asm.constant(f.STANDING), self.over)
        for fighter in a, b:
            self._end_round_for(fighter)
        asm.place(self.over)
        with asm.when(asm.load(b, f.STATE), "!=", asm.constant(f.STANDING)):
            self.counting.blows()
            asm.emit(k.END, k.WIN)
        for name in (
            sorted(upkeep.judged) if self.is_exchange else ()
        ):  # the target's blows must not end the count
            asm.set(cell := layout.fighters[0] + layout.offsets["track", name], layout.initial(cell))
        upkeep.judge(a, zero)
        asm.set(upkeep.fallen, 0)
        with asm.when(asm.load(a, f.STATE), "!=", asm.constant(f.STANDING)):
            asm.emit(k.END, k.LOSE)
        if not self.job.is_listed:
            asm.add(self.clock, 1)
            with asm.when(self.clock, ">=", asm.constant(self.field.max_rounds)):
                asm.emit(k.END, k.CUT_OFF)
        asm.jump(again)
