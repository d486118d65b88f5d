"""The phases of a block, as the engine takes them."""

from collections.abc import Callable, Sequence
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
from tiltyard.rules.phases import END, Move, Phase, nothing
from tiltyard.rules.referee import Outcomes

KEPT_SETTINGS = 3  # of each phase, beside the latest


class _Setting(NamedTuple):
    """What a phase keeps for one attacker, target and set of options, for which a table runs it
    many times.
    """

    rows: tuple[Any, ...]
    figures: Values  # the columns and options that it reads
    moves: dict[Any, Any]  # by the message and the tracks that it reads


class Block:
    """`condition` and `shared` are the types of the records that hold the two kinds of track."""

    def __init__(self, cuts: Cuts, condition: type[Record], shared: type[Record]) -> None:
        self.cuts, self.source, self.condition, self.shared = cuts, cuts.source, condition, shared
        self.places = {point: place for place, point in enumerate(self.cuts.stretches)}
        self.messages = {point: self._message(point) for point in self.places}
        self._views: dict[tuple[str, ...], Callable[[Any, Any], Any]] = {(): nothing}
        self.phases = tuple(map(self._phase, self.cuts.stretches.values()))

    def _message(self, point: Point) -> tuple[list[str], type[Record]]:
        """The keys of the values that cross a cut, and the type of the record that carries them."""
        program, keys = self.cuts.program, [*sorted(self.cuts.live[point]), WAITING]
        is_shown = {key for key, type_ in program.types.items() if type_.kind in TOLD}
        return keys, record_type("Message", [program.labels.get(key, "") * (key in is_shown) for key in keys])

    def _phase(self, stretch: Stretch) -> Phase:
        first, rule = stretch.points[0], _Rule(self, stretch)
        name = f"line {self.source.line(self.cuts.program.instructions[first.place].at)}"
        if not stretch.changes and rule.seen not in self._views:
            self._views[rule.seen] = self._view([self.cuts.readings[key] for key in rule.seen], first.side)
        sees = None if stretch.changes else self._views[rule.seen]
        goes_back = any(END < place <= self.places[first] for place, *_ in rule.exits)
        return Phase(
            name, "attacker" if first.side == MY else "target", rule, sees, stretch.mark, goes_back=goes_back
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


class _Rule:
    """The rule of one phase. One that changes tracks works out its readings; any other is handed them."""

    def __init__(self, block: Block, stretch: Stretch) -> None:
        cuts, side = block.cuts, stretch.points[0].side
        self.block, self.program, self.stretch, self.changes = block, cuts.program, stretch, stretch.changes
        own = {key: cuts.readings[key] for point in stretch.points for key in cuts.own_readings(point)}
        self.instead = own if stretch.changes else {}
        self.seen = tuple(
            [f"{side}.{name}" for name in block.condition._fields] if stretch.changes else sorted(own)
        )
        self.heard = block.messages[stretch.points[0]][0]
        self.exits = [
            (block.places.get(each, END), *block.messages.get(each, ([], Record))) for each in stretch.exits
        ]
        self._settings: dict[tuple[int, int, int], _Setting] = {}  # by the identities of its rows

    def _prepare(self) -> None:
        """Make its nodes. That waits for its first run, since most fights reach only some phases."""
        stretch, cuts = self.stretch, self.block.cuts
        numbers = {point: number for number, point in enumerate(stretch.points)}
        numbers |= {point: ~number for number, point in enumerate(stretch.exits)}
        nodes = [self._node(each, [numbers[x] for x in cuts.following[each]]) for each in stretch.points]
        lines = [node.instruction for node in nodes]
        read = [each for expr in (*(x.value for x in lines), *self.instead.values()) for each in reads(expr)]
        self.sets_shared = any(each.target and each.target.scope == "shared" for each in lines)
        uses_shared = self.sets_shared or any(each.scope == "shared" for each in read)
        self.shared = [f"shared.{name}" for name in self.block.shared._fields if uses_shared]
        self.dice = function_of(lines[0].value) if lines[0].kind in CHANCES and not self.sets_shared else None
        tracks = {each.key for each in read if each.scope == "track"}
        self.tracks_read = [place for place, key in enumerate(self.seen) if key in tracks]
        is_certain = self.changes and not uses_shared and not lines[0].branches_out
        self.skips_tracks = is_certain and len(self.tracks_read) < len(self.seen)
        self.nodes, self.figures = nodes, [Figures(read, each) for each in (MY, FOE, "options")]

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

    def __call__(self, ref: Referee, attacker: Any, target: Any, seen: Any, message: Any) -> Any:
        setting = self._settings.get((id(attacker), id(target), id(ref.options)))
        setting = setting or self._new_setting(attacker, target, ref.options)
        if self.skips_tracks and not ref._is_watched:
            return self._from_tracks_read(ref, setting, seen, message)
        values = self._values(ref, setting, message)
        values.update(zip(self.seen, seen or (), strict=True))
        if self.dice and not ref._is_watched:
            return self._every_way(ref, values, self.dice)
        place, told = self._once(ref, values)
        return self.block.condition(map(values.get, self.seen)) if self.changes else None, place, told

    def _new_setting(self, *rows: Any) -> _Setting:
        if not hasattr(self, "figures"):
            self._prepare()
        setting = _Setting(rows, {}, {})
        for figures, row in zip(self.figures, rows, strict=True):
            figures.into(setting.figures, row)
        recent = list(self._settings.items())[-KEPT_SETTINGS:]
        self._settings = dict([*recent, (tuple(map(id, rows)), setting)])  # type: ignore[list-item]
        return setting

    def _values(self, ref: Referee, setting: _Setting, message: Any) -> Values:
        values = setting.figures.copy()
        if message:
            values.update(zip(self.heard, message, strict=False))
            if message.count(None) > 1 or ref._is_watched:  # the last is None unless it is watched
                values = {key: value for key, value in values.items() if value is not None}
        if self.shared:
            values.update(zip(self.shared, ref.shared, strict=True))
        ref._spend(RUN + len(values) // TERMS_IN_A_STEP)
        return values

    def _once(self, ref: Referee, values: Values) -> tuple[int, Any]:
        """Carry out its lines. Gives the next phase's place, and the message for it."""
        block = self.block
        watcher = Watcher(ref, self.program, block.source, self.instead) if ref._is_watched else None
        place, keys, record = self.exits[run(self.nodes, values, ref, watcher, block.source)]
        if self.sets_shared:
            ref.shared = block.shared(map(values.get, self.shared))
        return place, record(map(values.get, keys)) if keys else None

    def _from_tracks_read(self, ref: Referee, setting: _Setting, condition: Any, message: Any) -> Move:
        """What it does depends only on the tracks that it reads, so it runs once for all
        conditions alike in those.
        """
        key = (message, *[condition[place] for place in self.tracks_read])
        if (found := setting.moves.get(key)) is None:
            values = self._values(ref, setting, message)
            values.update((self.seen[place], condition[place]) for place in self.tracks_read)
            way = self._once(ref, values)
            changes = [(place, values[name]) for place, name in enumerate(self.seen) if name in values]
            found = setting.moves[key] = changes, *way
        ref._spend(RUN // 2)
        after = list(condition)
        for place, value in found[0]:
            after[place] = value
        return self.block.condition(after), found[1], found[2]

    def _every_way(self, ref: Referee, values: Values, dice: Function) -> Outcomes:
        """Its one roll comes first, so only what follows is run again for each way that the dice fall."""
        nodes, source, exits, found = self.nodes, self.block.source, self.exits, dict[Any, Any]()
        roll, (after,) = nodes[0].instruction, nodes[0].following
        try:
            outcomes = ref._outcomes(CHANCES[roll.kind], *dice(values))
        except FAULTS as error:
            raise placed(error, roll, source) from None
        ref._spend(len(outcomes) * (1 + len(values) // TERMS_IN_A_STEP))
        key = roll.target.key if roll.target else ""
        for outcome, chance in outcomes:
            own = {**values, key: outcome}
            way = run(nodes, own, ref, None, source, after)
            result = (way, *map(own.get, exits[way][1]))
            found[result] = found.get(result, 0) + chance
        ref._spend(len(found))
        moves = Outcomes()
        for result, chance in found.items():
            place, keys, record = exits[result[0]]
            move = None, place, record(result[1:]) if keys else None
            moves[move] = moves.get(move, 0) + chance
        return moves
