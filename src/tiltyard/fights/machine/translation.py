"""Translating a block or a formula of written rules into the kernel's instructions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

from tiltyard.errors import LimitError
from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine import layout as f
from tiltyard.fights.machine.assembler import COMPARISONS, Label
from tiltyard.fights.machine.expressions import FIGHTER, FIGHTERS, LIST, Expressions
from tiltyard.fights.machine.host import UNSET
from tiltyard.fights.machine.job import ATTACK, LANDED, LOOP, Choice, Note
from tiltyard.fights.machine.targeting import open_to_attack
from tiltyard.fights.machine.upkeep import Upkeep
from tiltyard.fights.running.orders import Orders, means, with_test
from tiltyard.language.limits import MOST_REPEATS
from tiltyard.language.program import (
    CHANCES,
    FOE,
    MY,
    NUMBERED,
    RESULT,
    TOLD,
    Const,
    Expr,
    Instruction,
    Op,
    Program,
    Read,
    Type,
)
from tiltyard.language.running.rolls import Listing, Sum, counted
from tiltyard.language.running.watcher import forced, numbered


def formula(upkeep: Upkeep, program: Program, known: dict[str, int]) -> int:
    """Emit a formula, and give the address of its value."""
    translation, (only, *others) = Translation(upkeep, program, known), program.instructions
    if not others and only.kind == "set":
        return translation.value(only.value)
    translation.emit()
    return translation.register(RESULT)


class Translation(Expressions):
    def __init__(
        self, upkeep: Upkeep, program: Program, known: dict[str, int], is_a_turn: bool = False
    ) -> None:
        super().__init__(upkeep.layout, program, known)
        self.upkeep, self.job, self.is_a_turn = upkeep, upkeep.job, is_a_turn
        self._labels = [Label() for _ in range(len(program.instructions) + 1)]
        self._noted: dict[str, int] = {}  # by key: the register of the total that its value was counted in

    def emit(self, at: int | None = None) -> None:
        """Faults are put at their own lines, or else all `at` one place in the rules."""
        asm, program, lines = self.asm, self.program, self.program.instructions
        for key in sorted(program.doubtful & self.kinds.keys()):
            asm.set(self.register(key), UNSET)
        if NUMBERED in self.kinds:
            asm.set(self.register(NUMBERED), 1)
        self._forget_stages(range(len(lines)))
        shortcuts = {} if self.job.is_watched or self.job.goal != "fight" else dict(self._shortcuts())
        for place, line in enumerate(lines):
            asm.place(self._labels[place])
            asm.at, loops = line.at if at is None else at, [each for each in program.loops if place in each]
            if len(loops) > 1 and place == loops[0].start:
                asm.emit(k.BURN)
            for loop in (each for each in loops if each.start == place):
                self._forget_stages(loop)
            if line.kind == "secret":
                self._secret(*lines[place + 1 : place + 3])
            elif place in shortcuts:
                shortcuts[place]()
            elif not any(each.kind == "secret" for each in lines[max(0, place - 2) : place]):
                self._line(place, line)
        asm.place(self._labels[-1])

    def _shortcuts(self) -> Iterator[tuple[int, Callable[[], Any]]]:
        """By place: what to emit instead of a line, where one instruction does the work of several."""
        lines, labels = self.program.instructions, self._labels
        for loop in self.program.loops:
            match lines[loop.start].value:
                case Op("item", (members, Read() as index)):  # it goes through a group
                    yield from dict.fromkeys([loop.start, loop.stop - 2], list).items()
                    yield loop.start - 1, partial(self.asm.jump, labels[loop.stop - 1])
                    yield (
                        loop.stop - 1,
                        partial(self._next, lines[loop.start], members, index, labels[loop.start]),
                    )
        targets = {each.to for each in lines if each.kind in ("test", "jump")}
        for place, (line, after) in enumerate(pairwise(lines)):
            if (line.kind, line.to, after.kind) == ("test", place + 2, "jump") and place + 1 not in targets:
                yield place, partial(self.jump, line.value, labels[after.to], when=True)
                yield place + 1, list

    def _next(self, line: Instruction, members: Expr, index: Read, body: Label) -> None:
        self.asm.emit(k.NEXT, self._target(line), self.listed(members), self.register(index.key), to=body)

    def _line(self, place: int, line: Instruction) -> None:
        asm = self.asm
        is_attack = line.kind in CHANCES and not self._says_when_attacking and self._may_land[place]
        for mark in self.upkeep.marks.values() if (line.kind, self.job.goal) == ("attack", "blows") else ():
            asm.set(mark, 0)  # it begins another attack
        if is_attack or line.kind == "attack":
            self.upkeep.mark(ATTACK)
        past = Label()
        for number, value in self._given(line):
            with self._when_numbered(number):
                (self.listed if isinstance(value, tuple) else self.value)(Const(value), self._target(line))
                asm.jump(past)
        self._carry_out(line)
        asm.place(past)
        self._count_stage(line)

    def _carry_out(self, line: Instruction) -> None:
        asm = self.asm
        if line.kind == "test":
            self._test(line)
        elif line.kind == "jump":
            asm.jump(self._labels[line.to])
        elif line.kind in CHANCES:
            self._chance(line)
        elif line.kind in ("choose", "foe.choose"):
            self._choose(line)
        elif line.kind == "loop":
            self._loop(line)
        elif line.kind == "land":
            self.upkeep.mark(LANDED)
        elif line.kind == "say":
            if self.job.is_watched:
                self._tell(line, self.value(line.value))
        elif line.target and line.target.scope not in ("value", "fighter"):
            self._set_track(line)
        elif line.target:
            self._set_value(line, line.target)

    def _target(self, line: Instruction) -> int:
        assert line.target
        return (
            self.known[line.target.key] if line.target.scope == "fighter" else self.register(line.target.key)
        )

    def _tell(self, line: Instruction, *values: int) -> None:
        self.upkeep.note(Note("line", values, line, self.program))

    def _test(self, line: Instruction) -> None:
        test, to = line.value, self._labels[line.to]
        if not self.job.is_watched or not line.label:
            self.jump(test, to, when=False)
            return
        is_compared = (
            isinstance(test, Op) and test.name in COMPARISONS and not any(map(self.kind, test.arguments))
        )
        sides = list(map(self.value, test.arguments)) if isinstance(test, Op) and is_compared else []
        self._tell(line, holds := self.value(test), *sides)
        self.asm.jump_if(holds, "=", self.asm.constant(0), to)

    def _loop(self, line: Instruction) -> None:
        """The solver follows a loop for as long as it matters, so only a simulated one is counted."""
        asm, count = self.asm, self._target(line)
        if self.job.is_listed:
            asm.emit(k.MARK, LOOP) if line.value == Const(1) else None
        elif line.value == Const(0):
            asm.set(count, 0)
        else:
            asm.add(count, 1)
            with asm.when(count, ">", asm.constant(MOST_REPEATS)):
                self.host.fail(LimitError(f'this "while" is past the limit of {MOST_REPEATS:,} repeats.'))

    # Setting values and tracks

    def _set_value(self, line: Instruction, target: Read) -> None:
        if line.value == Const(None):
            if target.key in self.program.doubtful:
                self.asm.set(self._target(line), UNSET)
            return
        is_list = self.kinds.get(target.key, 0) >= LIST
        (self.listed if is_list else self.value)(line.value, self._target(line))
        if target.key in self.program.labels:
            self._tell(line, self._target(line))

    def _set_track(self, line: Instruction) -> None:
        asm, upkeep, track = self.asm, self.upkeep, line.target
        assert track
        is_list = self.layout.is_list(track)
        base, offset = self.place(Op("of", (line.owner, track)) if line.owner else track, line.against)
        fighter = self.known.get(track.side, 0)
        is_direct = base in asm.constants and line.kind == "set" and not self.job.is_watched
        value = (
            self.listed(line.value)
            if is_list
            else self.value(line.value, asm.constants[base] + offset if is_direct else None)
        )
        cell = partial(asm.apply, k.ADD, base, asm.constant(offset))
        if line.kind == "lasts":
            # An exchange is a whole round for both, so the rounds that count are those after it.
            rounds = asm.apply(k.ADD, value, asm.constant(self.layout.system.is_exchange))
            upkeep.start_timer(cell(), self.known.get(MY) or asm.constant(self.layout.fighters[0]), rounds)
            return
        if (track.scope, track.name) in upkeep.timed:
            upkeep.stop_timer(cell())
        if self.job.is_watched:
            self._tell(line, cell(), value)
        if is_list:
            asm.emit(k.STORE_LIST, value, base, asm.constant(offset))
        else:
            asm.store(base, offset, value)
        if track.scope == "track":
            self._after_changing(fighter, track)
        elif self.is_a_turn and harms_side(line) and not self._says_when_landed:
            upkeep.mark(LANDED)

    def _after_changing(self, fighter: int, track: Read) -> None:
        asm, upkeep, me = self.asm, self.upkeep, self.known[MY]
        if track.name in upkeep.judged:
            is_struck_back = self.layout.system.is_exchange and track.side == MY and FOE in self.known
            cause = (
                asm.constant(0) if "long_rest" in self.known else self.known[FOE] if is_struck_back else me
            )
            upkeep.judge(fighter, cause)
        if upkeep.tracks_attacks and self.is_a_turn and track.side != MY and not self._says_when_landed:
            with asm.when(
                self.layout.fixed(fighter, f.SIDE), "!=", self.layout.fixed(self.known["actor"], f.SIDE)
            ):
                upkeep.mark(LANDED)

    @cached_property
    def _says_when_landed(self) -> bool:
        return any(each.kind == "land" for each in self.program.instructions)

    @cached_property
    def _says_when_attacking(self) -> bool:
        return any(each.kind == "attack" for each in self.program.instructions)

    @cached_property
    def _may_land(self) -> list[bool]:
        """By place: whether a blow can land from there on."""
        program, lines = self.program, self.program.instructions
        harms = [x.changes not in (None, MY) or harms_side(x) for x in lines]
        lands = [x.kind == "land" for x in lines] if self._says_when_landed else harms
        found, before = [self.is_a_turn and each for each in lands] + [False], None
        while found != before:
            before = list(found)
            for place in reversed(range(len(lines))):
                found[place] |= any(found[to] for to in program.following(place))
        return found

    # Chance

    def _chance(self, line: Instruction) -> None:
        asm, host, target, past = self.asm, self.host, self._target(line), Label()
        assert isinstance(line.value, Op)
        if line.kind == "pick":
            among = self._open(line, self.listed(line.value.arguments[0]))
            self.upkeep.note(Note("chance", [target, among], line, self.program, past=past))
            asm.emit(k.PICK, target, among)
        else:
            # Lists that the rules cannot tell apart are merged for the solver, but a narrator's are real.
            is_merged = line.kind != "faces" or (self.job.is_listed and not self.job.is_watched)
            whole = Op("list", (line.value.arguments[0], Const(None), Const(None), Const(False)))
            arguments, evaluate = self.template(line.value if is_merged else whole)
            self.upkeep.note(Note("chance", [target, *arguments], line, self.program, evaluate, past))
            if line.kind == "roll":
                asm.emit(k.ROLL, target, host.ask(lambda *numbers: self._dice(*evaluate(numbers)), arguments))
            elif line.kind == "counts":
                dice = host.ask(
                    lambda *numbers: host.dice(how := evaluate(numbers), counted(*how)), arguments
                )
                if line.value.arguments[3:]:
                    asm.emit(k.EXTEND, asm.set(target, 0), asm.result(k.ROLL, dice))
                else:
                    asm.emit(k.ROLL, target, dice)
            else:
                self._faces(target, host.ask(lambda *numbers: self._handfuls(*evaluate(numbers)), arguments))
        asm.place(past)

    def _dice(self, text: object) -> int:
        return self.host.dice(str(text), Sum(text))

    def _handfuls(self, text: object, *needs: Any) -> int:
        """A list of the dice to throw. The solver takes them all at once, and the simulator die by die."""
        whole = Listing(str(text), *needs)
        parts = [whole] if self.job.is_listed else whole.apart()
        return self.host.listed([self.host.dice((str(each), *needs), each) for each in parts])

    def _faces(self, target: int, handfuls: int) -> None:
        asm = self.asm
        asm.emit(k.EXTEND, listed := asm.new_list(), handfuls)
        asm.set(target, 0)
        with asm.each(listed) as dice:
            asm.emit(k.EXTEND, target, asm.result(k.ROLL, dice))
        asm.emit(k.SORT_DOWN, target)

    # Choices

    def _choose(self, line: Instruction) -> None:
        side = self.layout.fixed(self.side(line.kind == "foe.choose"), f.INDEX)
        offered = self._pick(line, side, self._target(line))
        self.upkeep.note(Note("chose", [self._target(line), offered, side], line, self.program))

    def _pick(self, line: Instruction, side: int, into: int) -> int:
        """Have the side at an address pick an option. Gives the address of those that were on offer."""
        offered, allowed = self._options(line, side)
        if any(orders.best for _, orders in self._sides(side)):
            self._offer(k.CHOOSE, line, allowed, side, into)
        else:
            self.asm.emit(k.ITEM, into, allowed, self.asm.constant(0))
        return offered

    def _secret(self, first: Instruction, second: Instruction) -> None:
        """A side that only follows orders does so after the other has picked, so its dice stay hidden."""
        asm, lines, done = self.asm, (first, second), Label()
        own = self.layout.fixed(self.side(), f.INDEX)
        for index, _ in self._sides(own):
            with asm.when(own, "=", asm.constant(index)):
                self._pick_in_secret(lines, (index, 1 - index))
                asm.jump(done)
        asm.place(done)
        for line in lines:
            offered, side = self.listed(line.value), self.layout.fixed(self.side(line is second), f.INDEX)
            self.upkeep.note(Note("chose", [self._target(line), offered, side], line, self.program))
            self._count_stage(line)

    def _pick_in_secret(self, lines: Sequence[Instruction], sides: Sequence[int]) -> None:
        asm, orders = self.asm, [self.job.field.orders[each] for each in sides]
        picks = [asm.register() for _ in lines]
        if all(each.best for each in orders):
            found = [
                self._options(line, asm.constant(side))[1] for line, side in zip(lines, sides, strict=True)
            ]
            for op, line, allowed, side, pick in zip(
                (k.SECRET, k.CHOOSE), lines, found, sides, picks, strict=True
            ):
                self._offer(op, line, allowed, asm.constant(side), pick)
        else:
            for at in sorted(range(2), key=lambda each: not orders[each].best):
                self._pick(lines[at], asm.constant(sides[at]), picks[at])
        for line, pick in zip(lines, picks, strict=True):
            asm.move(self._target(line), pick)

    def _offer(self, op: int, line: Instruction, allowed: int, side: int, into: int) -> None:
        values = {key: (self.register(key), kind) for key, kind in self.kinds.items()}
        values |= {FOE: (self.known[FOE], FIGHTER)} if FOE in self.known else {}
        choice = Choice(line, values, self.known[MY], self.kind(line.value) == FIGHTERS)
        self.upkeep.choices[len(self.asm.lines)] = choice
        self.asm.emit(op, into, allowed, side, reads=[self.known[MY]])

    def _sides(self, side: int) -> list[tuple[int, Orders]]:
        """The sides that the one at an address may be, with their orders."""
        return [
            each
            for each in enumerate(self.job.field.orders)
            if self.asm.constants.get(side, each[0]) == each[0]
        ]

    def _options(self, line: Instruction, side: int) -> tuple[int, int]:
        """The addresses of the options on offer, and of those that the side's orders allow."""
        asm = self.asm
        offered, sides = self._open(line, self.listed(line.value)), self._sides(side)
        if self.job.figures == "offers":
            with asm.when(offered, ">", asm.constant(1)), asm.each(offered) as option:
                self._count_option("offer", line, side, option)
        elif self.job.goal == "attack" and not self.upkeep.given.wants(line.label):
            with (
                asm.each(offered) as option,
                asm.when(option, "!=", asm.result(k.ITEM, offered, asm.constant(0))),
            ):
                self._count_option("passed", line, side, option)
        if self.upkeep.given.wants(line.label) and self.is_a_turn:
            sides = [(index, Orders(always=(str(self.upkeep.given.of(line.label)),))) for index, _ in sides]
        if {orders for _, orders in sides} in ({Orders()}, {Orders(best=True)}):
            return offered, offered
        allowed = asm.result(k.COPY, offered, into=asm.list_register())
        for index, orders in sides:
            with asm.when(side, "=", asm.constant(index)):
                self._follow(orders, line, allowed)
        return offered, allowed

    def _count_option(self, name: str, line: Instruction, side: int, option: int) -> None:
        cell = self.host.ask(
            lambda x, y: self.host.cell(name, x, line.label, self.option(line, y)), [side, option]
        )
        self.asm.emit(k.COUNT, cell, self.asm.constant(1), 0)

    def _follow(self, orders: Orders, line: Instruction, allowed: int) -> None:
        """As `Orders.allowed` does: a ban that would leave nothing is set aside, and the first pin counts."""
        asm, done = self.asm, Label()
        if orders.never:
            left = asm.result(k.COPY, allowed, into=asm.list_register())
            for order in orders.never:
                with self._each_meant(order, line, allowed) as option:
                    asm.emit(k.REMOVE, left, option)
            with asm.when(left, ">", asm.constant(0)):
                asm.emit(k.COPY, allowed, left)
        for order in orders.always:
            with self._each_meant(order, line, allowed) as option:
                asm.set(allowed, 0)
                asm.emit(k.APPEND, allowed, option)
                asm.jump(done)
        if not orders.best:
            asm.set(allowed, 1)
        asm.place(done)

    @contextmanager
    def _each_meant(self, order: str, line: Instruction, options: int) -> Iterator[int]:
        """What is emitted inside runs for each option that an order names, if the order's test holds."""
        asm, (name, test), zero = self.asm, with_test(order), self.asm.constant(0)
        meant = asm.new_list()
        with asm.each(options) as option:
            is_meant = self.host.ask(lambda x: means(name, line.label, self.option(line, x)), [option])
            with asm.when(is_meant, "!=", zero):
                asm.emit(k.APPEND, meant, option)
        with (
            asm.when(meant, ">", zero),
            asm.when(self._holds(test, line), "!=", zero),
            asm.each(meant) as option,
        ):
            yield option

    def _holds(self, test: str, line: Instruction) -> int:
        """In an order's test, `my` is the one who chooses, and `foe` the one that it faces."""
        asm, me, foe = self.asm, self.known[MY], self.known.get(FOE)
        if not test:
            return asm.constant(1)
        if line.kind == "foe.choose" and foe:
            me, foe = foe, me
        at, inner = (
            asm.at,
            Translation(self.upkeep, self.layout.checked.condition(test), {MY: me, FOE: foe or me}),
        )
        for key in (each for each in self.kinds if each in self.program.labels):
            inner.registers[key], inner.kinds[key] = self.register(key), self.kinds[key]
        inner.emit(at)
        return inner.register(RESULT)

    def option(self, line: Instruction, number: int) -> Any:
        """An option as orders name it. A fighter goes by the name of its kind."""
        if self.kind(line.value) == FIGHTERS:
            return self.layout.field.entrants[self.layout.initial(number + f.NUMBER)].name
        return bool(number) if line.offers and line.offers.kind == "flag" else self.host.decoded(number)

    def _open(self, line: Instruction, options: int) -> int:
        """Of the fighters that `foe` may become, those that have room for another attacker."""
        asm, most = self.asm, self.job.field.max_attackers
        if not most or not line.target or line.target.scope != "fighter":
            return options
        found = open_to_attack(self.layout, options)
        asm.jump_if(found, "=", asm.constant(0), self._labels[-1])
        return found

    # The report of one attack

    def _given(self, line: Instruction) -> Iterator[tuple[int, Any]]:
        """Each value that is forced on what a line sets, after the number of the attack that it is for."""
        given, key = self.upkeep.given, line.target.key if line.target else ""
        label = self.program.labels.get(key) or line.label * (line.kind in ("roll", "counts"))
        if line.kind not in ("set", *CHANCES) or not label or line.value == Const(None):
            return
        type_ = self.program.types.get(key, Type("number")) if key in self.program.labels else Type("number")
        type_ = Type("faces") if line.kind == "counts" and self.kinds[key] == LIST else type_
        for number in [1, *(given.numbers_after(label) if NUMBERED in self.kinds else ())]:
            value = forced(
                numbered(label, number),
                type_,
                lambda *how: given.noted(*how) if given.wants(how[0]) else None,
            )
            yield from [(number, value)] * (value is not None)

    def _when_numbered(self, number: int) -> AbstractContextManager[None]:
        if NUMBERED not in self.kinds:
            return nullcontext()
        return self.asm.when(self.register(NUMBERED), "=" if number > 1 else "<=", self.asm.constant(number))

    def _count_stage(self, line: Instruction) -> None:
        """Count a working value as it is set, and take back the count of the value that this replaces."""
        asm, key = self.asm, line.target.key if line.target and line.value != Const(None) else ""
        if key not in self._noted or line.kind == "loop":
            return
        label, noted = self.program.labels[key], self._noted[key]
        read: Callable[[int], Any] = bool if self.program.types[key].kind == "flag" else self.host.decoded
        with asm.when(noted, "!=", asm.constant(0)):
            asm.emit(k.COUNT, noted, asm.constant(-1), 0)
        self.host.ask(
            lambda x, number: self.host.cell("stage", numbered(label, number), type(read(x)), read(x)),
            [self.register(key), self.register(NUMBERED) if NUMBERED in self.kinds else asm.constant(1)],
            noted,
        )
        asm.emit(k.COUNT, noted, asm.constant(1), 0)

    def _forget_stages(self, among: Sequence[int]) -> None:
        """A value that is set only among these places is a new one each time that they are come to."""
        program = self.program
        for key, places in program.places_that_set().items() if self.job.goal == "attack" else ():
            if (
                key in program.labels
                and program.types[key].kind in TOLD
                and all(each in among for each in places)
            ):
                self.asm.set(self._noted.setdefault(key, self.asm.register()), 0)


def harms_side(line: Instruction) -> bool:
    """Whether it changes a track of the other side, such as the hits that it takes as the round ends."""
    return line.target is not None and (line.target.scope, line.target.side) == ("side", "their")
