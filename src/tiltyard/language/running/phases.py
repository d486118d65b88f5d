"""Turning a cut program into the phases that the engine takes.

Each stretch that `cutting` finds becomes a phase. Its *rule* carries out the lines once, with dice from a
referee. Its *lister* gives all the outcomes of an input at once, for a transition table, and is much quicker
than replaying the rule for each way that the dice fall. A lister memoizes lines by the values that they read,
and merges the small rolls that follow into its own, so that the solver has fewer phases to pair up.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from tiltyard.language.program import FOE, MY, TOLD, Expr, Instruction, reads
from tiltyard.language.running.cutting import Cuts, Point, Stretch
from tiltyard.language.running.evaluation import Function, Values, function_of
from tiltyard.language.running.interpreter import (
    CHANCES,
    FAULTS,
    RUN,
    TERMS_IN_A_STEP,
    Figures,
    node_of,
    placed,
    run,
)
from tiltyard.language.running.nodes import Node
from tiltyard.language.running.records import Record, record_type
from tiltyard.language.running.watcher import WAITING, Watcher
from tiltyard.rules import Referee
from tiltyard.rules.chances import TINY
from tiltyard.rules.phases import END, Listed, Move, Phase, nothing

MOST_MERGED = 64  # outcomes so far, past which a further roll is left to a table of its own


class Block:
    """`condition` and `shared` are the types of the records that hold the two kinds of track."""

    def __init__(self, cuts: Cuts, condition: type[Record], shared: type[Record]) -> None:
        self.cuts, self.source, self.condition, self.shared = cuts, cuts.source, condition, shared
        self.places = {point: place for place, point in enumerate(self.cuts.stretches)}
        self.messages = {point: self._message(point) for point in self.places}
        self._views: dict[tuple[str, ...], Callable[[Any, Any], Any]] = {(): nothing}
        self.rules = [_Rule(self, stretch) for stretch in cuts.stretches.values()]
        for rule in reversed(self.rules):
            self._lead_in(rule)
        self.phases = tuple(map(self._phase, self.rules))

    def _message(self, point: Point) -> tuple[list[str], type[Record]]:
        """The keys of the values that cross a cut, and the type of the record that carries them."""
        program, keys = self.cuts.program, [*sorted(self.cuts.live[point]), WAITING]
        is_shown = {key for key, type_ in program.types.items() if type_.kind in TOLD}
        return keys, record_type("Message", [program.labels.get(key, "") * (key in is_shown) for key in keys])

    def _lead_in(self, rule: "_Rule") -> None:
        """A phase that only leads in to another takes on its view and its mark, so that the two can merge."""
        places = [place for place, *_ in rule.exits]
        later = self.rules[max(places)] if len({*places} - {END}) == 1 and max(places) > rule.place else None
        if not later or rule.branches_out or rule.changes or later.changes or later.side != rule.side:
            return
        ways_in = sum(place == later.place for each in self.rules for place, *_ in each.exits)
        if not rule.mark and END not in places and ways_in == 1:
            rule.mark, later.mark = later.mark, 0
        if not later.mark:
            rule.seen = tuple(sorted({*rule.seen, *later.seen}))

    def _phase(self, rule: "_Rule") -> Phase:
        stretch, first = rule.stretch, rule.stretch.points[0]
        name = f"line {self.source.line(self.cuts.program.instructions[first.place].at)}"
        if not stretch.changes and rule.seen not in self._views:
            self._views[rule.seen] = self._view([self.cuts.readings[key] for key in rule.seen], first.side)
        return Phase(
            name,
            "attacker" if first.side == MY else "target",
            rule,
            None if stretch.changes else self._views[rule.seen],
            rule.mark,
            leads_to=tuple(place for place, *_ in rule.exits if place != END),
            lister=rule.lister,
        )

    def _view(self, readings: Sequence[Expr], side: str) -> Callable[[Any, Any], Any]:
        read = [each for reading in readings for each in reads(reading)]
        columns, options = Figures(read, side), Figures(read, "options")
        tracks, functions = (
            [f"{side}.{name}" for name in self.condition._fields],
            list(map(function_of, readings)),
        )

        def view(fighter: Any, condition: Record) -> tuple[Any, ...]:
            values = dict(zip(tracks, condition, strict=True))
            columns.into(values, fighter)
            if options.keys:
                options.into(values, fighter.options)
            return tuple([function(values) for function in functions])

        return view


class _Code(NamedTuple):
    """The lines of a phase, ready to run."""

    nodes: list[Node]
    figures: list[Figures]  # of the attacker, the target and the options
    tracks_read: list[int]  # their places in a condition
    shared: list[str]  # the keys of the shared tracks, if it uses any
    sets_shared: bool


class _Rule:
    """The rule of one phase. One that changes tracks works out its readings; any other is handed them."""

    def __init__(self, block: Block, stretch: Stretch) -> None:
        cuts, first = block.cuts, stretch.points[0]
        self.block, self.program, self.stretch, self.changes = block, cuts.program, stretch, stretch.changes
        own = {key: cuts.readings[key] for point in stretch.points for key in cuts.own_readings(point)}
        self.instead = own if stretch.changes else {}
        self.seen = tuple(
            [f"{first.side}.{name}" for name in block.condition._fields] if stretch.changes else sorted(own)
        )
        self.side, self.mark = first.side, stretch.mark
        self.branches_out = cuts.program.instructions[first.place].branches_out and not cuts.passes(first)
        self.place, self.heard = block.places[first], block.messages[first][0]
        self.exits = [
            (block.places.get(each, END), *block.messages.get(each, ([], Record))) for each in stretch.exits
        ]

    @cached_property
    def code(self) -> _Code:
        """Made at the first run, since most fights reach only some phases."""
        stretch, cuts = self.stretch, self.block.cuts
        numbers = {point: number for number, point in enumerate(stretch.points)}
        numbers |= {point: ~number for number, point in enumerate(stretch.exits)}
        nodes = [self._node(each, [numbers[x] for x in cuts.following[each]]) for each in stretch.points]
        lines = [node.instruction for node in nodes]
        read = [each for expr in (*(x.value for x in lines), *self.instead.values()) for each in reads(expr)]
        sets_shared = any(each.target and each.target.scope == "shared" for each in lines)
        uses_shared = sets_shared or any(each.scope == "shared" for each in read)
        tracks = {each.key for each in read if each.scope == "track"}
        return _Code(
            nodes,
            [Figures(read, each) for each in (MY, FOE, "options")],
            [place for place, key in enumerate(self.seen) if key in tracks],
            [f"shared.{name}" for name in self.block.shared._fields if uses_shared],
            sets_shared,
        )

    def _node(self, point: Point, following: list[int]) -> Node:
        cuts = self.block.cuts
        if not cuts.passes(point):
            return node_of(self.program, point.place, following, self.instead)
        taken = [(key, function_of(self.instead[key])) for key in cuts.own_readings(point) if self.changes]

        def take_readings(values: Values, _: Referee) -> None:
            values.update([(key, function(values)) for key, function in taken])

        passing = Instruction("jump", self.program.instructions[point.place].at)
        return Node(
            None, "", take_readings, tuple(following), len(taken), point.place, (point.place,), passing
        )

    def __call__(self, ref: Referee, attacker: Any, target: Any, seen: Any, message: Any) -> Move:
        block, code = self.block, self.code
        values = self.values(ref, self.figures(attacker, target, ref.options), message)
        values.update(zip(self.seen, seen or (), strict=True))
        watcher = Watcher(ref, self.program, block.source, self.instead) if ref._is_watched else None
        _, place, told = self.carry_out(ref, values, watcher)
        if code.sets_shared:
            ref.shared = block.shared(map(values.get, code.shared))
        return block.condition(map(values.get, self.seen)) if self.changes else None, place, told

    def lister(self, ref: Referee, attacker: Any, target: Any) -> Listed | None:
        """None if the phase has an open choice or sets a shared track, and so must be replayed."""
        if self.code.sets_shared or (ref._plans and "choose" in self.code.nodes[0].instruction.kind):
            return None
        return (_Changes if self.changes else _Rolls)(self, ref, attacker, target)

    def figures(self, *rows: Any) -> Values:
        """The columns and options that it reads."""
        found: Values = {}
        for figures, row in zip(self.code.figures, rows, strict=True):
            figures.into(found, row)
        return found

    def values(self, ref: Referee, figures: Values, message: Any) -> Values:
        """What its lines begin with, but for what it sees."""
        values = figures.copy()
        for key, value in zip(self.heard, message or (), strict=False):
            if value is not None:
                values[key] = value
        if self.code.shared:
            values.update(zip(self.code.shared, ref.shared, strict=True))
        ref._spend(RUN + len(values) // TERMS_IN_A_STEP)
        return values

    def carry_out(self, ref: Referee, values: Values, watcher: Watcher | None = None, at: int = 0) -> Move:
        """Run its lines from the node `at`. Any change of a track is left in `values`."""
        place, keys, record = self.exits[run(self.code.nodes, values, ref, watcher, self.block.source, at)]
        return None, place, record(map(values.get, keys)) if keys else None


class _Changes:
    """Lists a phase that changes tracks. It runs once for conditions that agree in the tracks it reads."""

    def __init__(self, rule: _Rule, ref: Referee, *fighters: Any) -> None:
        self.rule, self.ref, self.figures = rule, ref, rule.figures(*fighters, ref.options)
        self.read, self.known = rule.code.tracks_read, dict[Any, Any]()

    def __call__(self, condition: Any, message: Any) -> Sequence[tuple[Move, float]]:
        rule, ref = self.rule, self.ref
        if len(self.read) == len(condition) or rule.code.shared:  # no other input would share the work
            values = rule.values(ref, self.figures, message)
            values.update(zip(rule.seen, condition, strict=True))
            _, place, told = rule.carry_out(ref, values)
            return (((rule.block.condition(map(values.get, rule.seen)), place, told), 1),)
        key = (message, *map(condition.__getitem__, self.read))
        changes, place, told = self.known.get(key) or self.known.setdefault(
            key, self._work(condition, message)
        )
        ref._spend(RUN // 2)
        after = list(condition)
        for track, value in changes:
            after[track] = value
        return (((rule.block.condition(after), place, told), 1),)

    def _work(self, condition: Any, message: Any) -> tuple[list[tuple[int, Any]], int, Any]:
        rule = self.rule
        values = rule.values(self.ref, self.figures, message)
        values.update((rule.seen[track], condition[track]) for track in self.read)
        _, place, told = rule.carry_out(self.ref, values)
        return [(track, values[key]) for track, key in enumerate(rule.seen) if key in values], place, told


class _Rolls:
    """Lists a phase that changes no track. It has one roll at most, which comes first."""

    def __init__(self, rule: _Rule, ref: Referee, *fighters: Any) -> None:
        self.rule, self.ref, self.fighters = rule, ref, fighters
        self.figures, first = rule.figures(*fighters, ref.options), rule.code.nodes[0]
        self.dice: Function | None = first.arguments if first.instruction.kind in CHANCES else None
        self.has_fixed_dice = all(each.scope in ("column", "option") for each in first.instruction.reads())
        self.rolled = first.instruction.target.key if first.instruction.target else ""
        cuts = rule.block.cuts
        live = cuts.live[cuts.following[rule.stretch.points[0]][0]] - {self.rolled}
        self.needed = [*live, *rule.seen, *rule.code.shared]  # by the lines after the roll
        self.known: dict[Any, dict[Any, Move]] = {}  # by those values, and then by the roll's outcome
        self.later: dict[int, _Rolls | None] = {}  # by place

    def __call__(self, seen: Any, message: Any) -> Sequence[tuple[Move, float]]:
        readings, done = dict(zip(self.rule.seen, seen or (), strict=True)), self.rule.place
        found = self._own(readings, message, 1, {})
        while len(found) <= MOST_MERGED and (done := min((x[1] for x in found if x[1] > done), default=0)):
            later = self.later[done] if done in self.later else self.later.setdefault(done, self._later(done))
            if later and (len(found) == 1 or later.has_fixed_dice):
                for move in [each for each in found if each[1] == done]:
                    later._own(readings, move[2], found.pop(move), found)
        return list(found.items())

    def _later(self, place: int) -> "_Rolls | None":
        """The lister of a later phase, if that sees no more than this one and marks nothing."""
        rule, other = self.rule, self.rule.block.rules[place]
        if other.side != rule.side or other.changes or other.mark or not {*other.seen} <= {*rule.seen}:
            return None
        if other.code.shared and not rule.code.shared:
            return None
        lister = other.lister(self.ref, *self.fighters)
        return lister if isinstance(lister, _Rolls) else None

    def _own(
        self, readings: Values, message: Any, chance: float, found: dict[Move, float]
    ) -> dict[Move, float]:
        """Add to `found` the outcomes of this phase alone, for an input that has the given chance."""
        rule, ref, first = self.rule, self.ref, self.rule.code.nodes[0]
        values = rule.values(ref, self.figures, message) | readings
        if not self.dice:
            move = rule.carry_out(ref, values)
            found[move] = found.get(move, 0) + chance
            return found
        try:
            outcomes = ref._outcomes(CHANCES[first.instruction.kind], *self.dice(values))
        except FAULTS as error:
            raise placed(error, first.instruction, rule.block.source) from None
        ref._spend(len(outcomes))
        known = self.known.setdefault(tuple(map(values.get, self.needed)), {})
        for outcome, share in outcomes:
            if outcome not in known:
                ref._spend(1 + len(values) // TERMS_IN_A_STEP)
                known[outcome] = rule.carry_out(ref, {**values, self.rolled: outcome}, at=first.following[0])
            move = known[outcome]
            found[move] = found.get(move, 0) + (chance * share or TINY)
        return found
