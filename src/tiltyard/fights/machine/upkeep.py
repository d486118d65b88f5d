"""What the machine keeps up as the rules run: who is standing, what wears off, and what has been struck."""

from collections.abc import Callable

from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine import layout as f
from tiltyard.fights.machine.assembler import Label
from tiltyard.fights.machine.job import ATTACK, LANDED, Choice, Job, Note
from tiltyard.fights.machine.layout import Layout
from tiltyard.fights.running.given import Given
from tiltyard.language.program import Program

DEALT, TAKEN, HEALED = range(3)  # a fighter's first totals
CROWD = 8  # on one side
Formula = Callable[[Program, int], int]  # emits a formula about a fighter, and gives its value's address


class Upkeep:
    def __init__(self, job: Job, layout: Layout) -> None:
        self.job, self.layout, self.asm, self.host = job, layout, layout.asm, layout.host
        checked, asm = layout.checked, self.asm
        self.given = Given(job.given)
        self.choices: dict[int, Choice] = {}  # by place in the program
        self.notes: list[Note] = []
        self.fallen = asm.reserve([], 1 + k.LIST_ROOM)
        """The fighters whose state has changed since the fight was last judged."""
        layout.state_lists.append(self.fallen)
        is_crowded = max(job.field.sizes) > CROWD and not job.is_listed and not job.field.max_attackers
        self.remembers_weakest = is_crowded and "weakest" in job.field.aims
        layout.state += [each + f.WEAKEST for each in layout.sides if self.remembers_weakest]
        self.tracks_attacks = (
            job.goal != "fight" or bool(job.field.max_attackers) or "spread" in job.field.aims
        )
        self.marks = {ATTACK: asm.register(), LANDED: asm.register()}  # set once this turn has done so
        self.blows = {ATTACK: asm.register(), LANDED: asm.register()}  # how many turns have
        formulas = [
            *checked.downs,
            *(each for each, _ in checked.outs),
            *[checked.formulas.get("health") or Program()],
        ]
        reads = (read for program in formulas for line in program.instructions for read in line.reads())
        self.judged = {read.name for read in reads if read.scope == "track"}
        """The tracks that health and state depend on."""
        lines = (line for program in checked.blocks.values() for line in program.instructions)
        self.timed = {
            (line.target.scope, line.target.name) for line in lines if line.kind == "lasts" and line.target
        }
        self.timers = asm.reserve([], 1 + k.LIST_ROOM * bool(self.timed))
        """For each change that will wear off: its cell, the fighter whose turns count, and rounds left."""
        layout.state_lists += [self.timers] * bool(self.timed)
        self._subject, self._cause, self._way_back = asm.register(), asm.register(), asm.register()
        self._judges: dict[int, Label] = {}  # by the address of the fighter that each is for

    def note(self, note: Note) -> None:
        if self.job.is_watched:
            self.asm.emit(k.NOTE, len(self.notes), reads=note.values)
            self.notes.append(note)

    def mark(self, mark: int) -> None:
        """This turn has attacked, or has landed a blow and so attacked too."""
        asm = self.asm
        for each in (ATTACK, LANDED)[: 1 + (mark == LANDED)] if self.tracks_attacks else ():
            with asm.when(self.marks[each], "=", asm.constant(0)):
                asm.set(self.marks[each], 1)
                if self.job.goal == "blows" and self.job.is_listed:
                    asm.emit(k.MARK, each)
                elif self.job.goal == "blows":
                    asm.add(self.blows[each], 1)

    # Health and state

    def judge(self, fighter: int, cause: int) -> None:
        """Work out a fighter's health and state afresh. `cause` is the fighter that changed them, or 0."""
        asm = self.asm
        subject = fighter if fighter in asm.constants else asm.move(self._subject, fighter)
        if self.job.figures == "battle":
            asm.move(self._cause, cause)
        asm.emit(k.CALL, self._way_back, to=self._judges.setdefault(subject, Label()))

    def emit_judges(self, formula: Formula) -> None:
        """The subroutines that `judge` calls."""
        asm, health = self.asm, self.layout.checked.formulas.get("health")
        for fighter, label in self._judges.items():
            asm.place(label)
            left = formula(health, fighter) if health else None
            if left and not self._is_never_negative():
                left = asm.apply(k.MAXIMUM, left, asm.constant(0))
            state = self._state(fighter, left, formula)
            left = left or asm.compare(state, "=", asm.constant(f.STANDING))
            if self.remembers_weakest:
                self._keep_weakest(fighter, left, state)
            self._keep_health(fighter, left)
            with asm.when(state, "!=", before := asm.load(fighter, f.STATE)):
                self._change_state(fighter, before, state)
            asm.emit(k.RETURN, self._way_back)

    def _is_never_negative(self) -> bool:
        track = self.layout.system.health_track
        return all(each.bounds.get(f"{track} least", -1) >= 0 for each in self.layout.fresh)

    def _state(self, fighter: int, health: int | None, formula: Formula) -> int:
        asm, checked, zero = self.asm, self.layout.checked, self.asm.constant(0)
        tests = [
            *enumerate((each for each, _ in checked.outs), f.OUT),
            *((f.DOWN, each) for each in checked.downs),
        ]
        if not tests and health:
            return asm.apply(k.MULTIPLY, asm.compare(health, "=", zero), asm.constant(f.OUT))
        state, done = asm.register(), Label()
        for number, test in tests:
            asm.set(state, number)
            asm.jump_if(formula(test, fighter), "!=", zero, done)
        asm.set(state, f.STANDING)
        asm.place(done)
        return state

    def _keep_health(self, fighter: int, health: int) -> None:
        asm, zero = self.asm, self.asm.constant(0)
        if self.job.figures == "battle":
            with asm.when(self._cause, "!=", zero):
                lost, causes = (
                    asm.apply(k.SUBTRACT, asm.load(fighter, f.HEALTH), health),
                    asm.load(self._cause, f.CELLS),
                )
                with asm.when(lost, ">", zero):
                    asm.emit(k.COUNT, asm.load(fighter, f.CELLS), lost, TAKEN)
                    with asm.when(asm.load(self._cause, f.SIDE), "!=", asm.load(fighter, f.SIDE)):
                        asm.emit(k.COUNT, causes, lost, DEALT)
                with asm.when(lost, "<", zero):
                    asm.emit(k.COUNT, causes, asm.apply(k.SUBTRACT, zero, lost), HEALED)
        asm.store(fighter, f.HEALTH, health)

    def _change_state(self, fighter: int, before: int, state: int) -> None:
        asm, side, standing = self.asm, self.layout.fixed(fighter, f.SIDE), self.asm.constant(f.STANDING)
        with asm.when(before, "=", standing):
            asm.increase(side, f.STAND, asm.constant(-1))
            asm.store(side, f.LAST_ENDING, state)
        with asm.when(state, "=", standing):
            asm.increase(side, f.STAND, asm.constant(1))
        asm.store(fighter, f.STATE, state)
        asm.emit(k.REMOVE, self.fallen, fighter)
        asm.emit(k.APPEND, self.fallen, fighter)

    def _keep_weakest(self, fighter: int, health: int, state: int) -> None:
        """A side's weakest stays so while it alone loses health, which spares a search in each turn."""
        asm, side, done = self.asm, self.asm.load(fighter, f.SIDE), Label()
        asm.jump_if(weakest := asm.load(side, f.WEAKEST), "=", asm.constant(0), done)
        with asm.when(weakest, "!=", fighter):
            asm.jump_if(health, ">", asm.load(weakest, f.HEALTH), done)
        with asm.when(weakest, "=", fighter), asm.when(state, "=", asm.constant(f.STANDING)):
            asm.jump_if(health, "<=", asm.load(fighter, f.HEALTH), done)
        asm.store(side, f.WEAKEST, asm.constant(0))
        asm.place(done)

    # What wears off

    def start_timer(self, cell: int, owner: int, rounds: int) -> None:
        for each in cell, owner, rounds:
            self.asm.emit(k.APPEND, self.timers, each)

    def stop_timer(self, cell: int) -> None:
        self._sift_timers(lambda own, owner, rounds, dropped: self.asm.jump_if(own, "=", cell, dropped))

    def tick(self, fighter: int | None) -> None:
        """Count a round off what this fighter began. With no fighter, everything wears off."""
        asm = self.asm

        def count_down(cell: int, owner: int, rounds: int, dropped: Label) -> None:
            kept = Label()
            if fighter:
                asm.jump_if(owner, "!=", fighter, kept)
                asm.add(rounds, -1)
                asm.jump_if(rounds, ">", asm.constant(0), kept)
            self._wear_off(cell)
            asm.jump(dropped)
            asm.place(kept)

        if self.timed:
            self._sift_timers(count_down)

    def _wear_off(self, cell: int) -> None:
        asm, layout = self.asm, self.layout
        before = asm.load(cell, 0)
        asm.store(cell, 0, self.host.ask(layout.fresh_value, [cell]))
        self.note(Note("wears off", [cell, before]))
        with asm.when(bearer := self.host.ask(layout.fighter_at, [cell]), "!=", asm.constant(0)):
            self.judge(bearer, asm.constant(0))

    def _sift_timers(self, visit: Callable[[int, int, int, Label], None]) -> None:
        """Keep each timer, unless `visit` jumps to the label that it is handed."""
        asm, done = self.asm, Label()
        asm.jump_if(self.timers, "=", asm.constant(0), done)
        before, index = asm.result(k.COPY, self.timers, into=asm.list_register()), asm.set(asm.register(), 0)
        asm.set(self.timers, 0)
        again = asm.place()
        asm.jump_if(index, ">=", before, done)
        cell, owner, rounds = (
            asm.result(k.ITEM, before, asm.apply(k.ADD, index, asm.constant(n))) for n in range(3)
        )
        asm.add(index, 3)
        visit(cell, owner, rounds, again)
        self.start_timer(cell, owner, rounds)
        asm.jump(again)
        asm.place(done)
