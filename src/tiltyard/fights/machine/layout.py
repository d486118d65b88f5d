"""Where a fight lies in the machine's memory: a record for each fighter, one for each side, and shared
tracks.

The cells that can change are the **state**. A position is the state, the place in the program, and the
registers that are live there.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tiltyard.fights.battlefield import Battlefield
from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine.host import Host
from tiltyard.language.checking.rules import Track
from tiltyard.language.formulas import DOWN as DOWN_ENDING
from tiltyard.language.program import FOUGHT as FOUGHT_TRACK
from tiltyard.language.program import Program, Read
from tiltyard.language.running.evaluation import getter_of
from tiltyard.language.system import WrittenSystem
from tiltyard.rules.actions import TARGETINGS
from tiltyard.rules.system import OUT as OUT_ENDING

# A fighter's record begins with these fields. Its tracks follow, and then the columns in which fighters
# differ.
STATE, HEALTH, SIDE, NUMBER, UNIT, AIM, CELLS = range(7)  # CELLS is the first of its own totals
RANK = 7  # by initiative, from 0
FOUGHT, MOBBED, ATTACKED = 8, 9, 10  # its turns and its attackers in this round, and those in this fight
DUE = 11  # it was not out when the round began
WAS_DOWN = 12
FIELDS = 13
STANDING, DOWN, OUT = range(3)  # states. Each way of being out has its own, from OUT on
ANY_STATE = 1_000_000
# A side's record, after LOW and HIGH. Its tracks follow.
INDEX, OTHER, FACING, STAND, LAST_ENDING, WEAKEST, SIDE_FIELDS = range(2, 9)  # WEAKEST is 0 if not known


class Layout:
    def __init__(self, field: Battlefield, host: Host, programs: Sequence[Program]) -> None:
        """`programs` are all that the fight will run."""
        system = field.system
        assert isinstance(system, WrittenSystem)
        self.field, self.system, self.checked, self.host, self.asm = (
            field,
            system,
            system.checked,
            host,
            host.asm,
        )
        self.endings = [
            None,
            DOWN_ENDING,
            *([each or OUT_ENDING for _, each in self.checked.outs] or [OUT_ENDING]),
        ]
        """By state."""
        self.state: list[int] = []  # the address of each cell of the state that holds one value
        self.state_lists: list[int] = []
        lines = [line for program in programs for line in program.instructions]
        self.changed = {(line.target.scope, line.target.name) for line in lines if line.target}
        self.reads = {(read.scope, read.name or read.key) for line in lines for read in line.reads()}
        self.sides = [self.asm.reserve([], SIDE_FIELDS + self._room(self.checked.sides)) for _ in range(2)]
        self.offsets: dict[tuple[str, str], int] = {("track", FOUGHT_TRACK): FOUGHT}  # by scope and name
        self.bounds: list[dict[str, int]] = []  # of each side's tracks
        for grid in self.checked.declared.grids.values():  # now, so that no number depends on how fights go
            list(map(host.encoded, grid.rows))
        self.shared = self.asm.reserve([], self._room(self.checked.shared))
        self._fill(
            "shared",
            self.checked.shared,
            self.shared,
            0,
            system.models.fresh("shared", field.game.options).start,
        )
        self._lay_fighters([name for scope, name in sorted(self.reads) if scope == "column"])
        self._lay_sides()
        self.fight = self.new_cell() if field.rests else self.asm.constant(0)  # of a day, from 0

    @property
    def flags(self) -> list[str]:
        """The names of a fighter's tracks that hold one yes or no."""
        return [
            name
            for name, each in self.checked.tracks.items()
            if each.type.kind == "flag" and not each.is_for_each_foe
        ]

    @property
    def places(self) -> list[str]:
        """The tracks that say where a fighter is: numbers whose start depends on the way that it faces."""
        reads = {
            name: [x.key for line in each.start.instructions for x in line.reads()]
            for name, each in self.checked.tracks.items()
        }
        return [
            name
            for name, each in self.checked.tracks.items()
            if "facing" in reads[name] and each.type.kind == "number"
        ]

    @property
    def use_tracks(self) -> dict[str, int]:
        """The tracks that change and that `uses left` reads, each with its offset."""
        lines = self.checked.uses.instructions if self.checked.uses else ()
        read = {each.name for line in lines for each in line.reads() if each.scope == "track"}
        return {
            name: self.offsets["track", name]
            for name, track in self.checked.tracks.items()
            if name in read and ("track", name) in self.changed and track.type.kind != "pile"
        }

    def is_list(self, read: Read) -> bool:
        if read.scope == "column":
            return isinstance(self.columns[read.name][0], tuple)
        tracks = {"track": self.checked.tracks, "shared": self.checked.shared, "side": self.checked.sides}
        track = tracks.get(read.scope, {}).get(read.name)
        return track is not None and track.type.kind == "pile"

    def column(self, fighter: int, name: str, into: int | None = None) -> int:
        """A column of a fighter.

        It is a constant if all the fighters agree, or if it is known which this is.
        """
        asm = self.asm
        if ("column", name) not in self.offsets:
            return asm.move(into, asm.constant(self.host.encoded(self.columns[name][0])))
        if fighter in asm.constants:
            return asm.move(
                into, asm.constant(self.initial(asm.constants[fighter] + self.offsets["column", name]))
            )
        return asm.load(fighter, self.offsets["column", name], into)

    def fixed(self, base: int, offset: int) -> int:
        """A field that never changes, of a fighter or a side."""
        asm = self.asm
        return (
            asm.constant(self.initial(asm.constants[base] + offset))
            if base in asm.constants
            else asm.load(base, offset)
        )

    def option(self, name: str) -> Any:
        return getattr(self.field.game.options, f"({name})")

    def initial(self, address: int) -> int:
        return self.asm.initial.get(address, 0)

    def keep(self, *fields: int) -> None:
        """Make some fields of every fighter part of the state."""
        self.state += [each + field for each in self.fighters for field in fields]
        self._kept += fields

    def changing_offsets(self) -> list[int]:
        """Those of a fighter's cells that are part of the state."""
        return [*self._kept, *self.track_cells("track")]

    def fighter_at(self, cell: int) -> int:
        """The record that holds a cell, or 0 if that is no fighter's."""
        number = (cell - self.fighters[0]) // self.stride
        return self.fighters[number] if 0 <= number < len(self.fighters) else 0

    def fresh_value(self, cell: int) -> int:
        """What a track's cell holds when nothing has happened, even for a fighter who begins hurt."""
        if not (fighter := self.fighter_at(cell)):
            return self.initial(cell)
        start, values = self.fresh[self.initial(fighter + UNIT)].start, list[int]()
        for track, value in zip(self.checked.tracks.values(), start, strict=True):
            values += self._cells_of(track, value)
        return values[cell - fighter - FIELDS]

    def new_cell(self, value: int = 0) -> int:
        self.state.append(address := self.asm.reserve([value]))
        return address

    def track_cells(self, scope: str) -> list[int]:
        """The offsets of the cells that the tracks of a fighter, a side or the fight can change."""
        tracks = {"track": self.checked.tracks, "shared": self.checked.shared, "side": self.checked.sides}[
            scope
        ]
        return [
            self.offsets[scope, name] + place
            for name, track in tracks.items()
            if (scope, name) in self.changed
            for place in range(self._room({name: track}))
        ]

    def _room(self, tracks: Mapping[str, Track]) -> int:
        grids = self.checked.declared.grids
        return sum(
            len(self.field.fighters)
            if each.is_for_each_foe
            else 1 + (len(grids[each.type.table].pile) if each.type.table else 0)
            for each in tracks.values()
        )

    def _fill(
        self, scope: str, tracks: Mapping[str, Track], base: int, offset: int, starts: Iterable[Any]
    ) -> int:
        """Lay some tracks in a record from an offset on. Gives the offset after them."""
        for (name, track), start in zip(tracks.items(), starts, strict=True):
            values, is_pile = self._cells_of(track, start), track.type.kind == "pile"
            self.asm.initial.update(enumerate(values, base + offset))
            if (scope, name) in self.changed:
                cells = self.state_lists if is_pile else self.state
                cells += range(base + offset, base + offset + (1 if is_pile else len(values)))
            self.offsets[scope, name], offset = offset, offset + self._room({name: track})
        return offset

    def _cells_of(self, track: Track, value: Any) -> list[int]:
        """What a track's cells hold when it has a value."""
        room = self._room({"": track})
        if track.type.kind == "pile":
            return [len(value), *map(self.host.encoded, value), *[0] * room][:room]
        return [self.host.encoded(value)] * room

    def _lay_fighters(self, read: Sequence[str]) -> None:
        field, asm, models = self.field, self.asm, self.system.models
        facings = [1 if place < len(field.sides[0]) else -1 for place in range(len(field.units))]
        rows = [unit.entrant.fighter for unit in field.units]
        self.fresh = [models.fresh("tracks", row, facing) for row, facing in zip(rows, facings, strict=True)]
        """By unit, as are `columns`."""
        self.columns = {
            name: [
                fresh.bounds[name] if name in fresh.bounds else getter_of(name)(row)
                for row, fresh in zip(rows, self.fresh, strict=True)
            ]
            for name in read
        }
        differing = [
            name for name, values in self.columns.items() if any(each != values[0] for each in values)
        ]
        first = FIELDS + self._room(self.checked.tracks)
        self.offsets |= {("column", name): offset for offset, name in enumerate(differing, first)}
        self.stride = asm.initial[k.STRIDE] = first + len(differing)
        self.fighters = [asm.reserve([], self.stride) for _ in field.fighters]
        for number, (record, unit) in enumerate(zip(self.fighters, field.fighters, strict=True)):
            start = self.fresh[unit].start._replace(**rows[unit].start)
            self._fill("track", self.checked.tracks, record, FIELDS, start)
            own = {HEALTH: self.system.health_of(rows[unit], start), SIDE: self.sides[facings[unit] < 0]}
            own |= {NUMBER: number, UNIT: unit, AIM: TARGETINGS.index(field.aims[unit])}
            own |= {
                self.offsets["column", name]: self.host.encoded(self.columns[name][unit])
                for name in differing
            }
            asm.initial.update((record + offset, value) for offset, value in own.items())
        self._kept = list[int]()
        self.keep(STATE, HEALTH)

    def _lay_sides(self) -> None:
        for index, record in enumerate(self.sides):
            fresh = self.system.models.fresh("each side", self.field.game.options, 1 - 2 * index)
            self._fill("side", self.checked.sides, record, SIDE_FIELDS, fresh.start)
            self.bounds.append(fresh.bounds)
            low, high = self.span(index)
            own = {
                k.LOW: low,
                k.HIGH: high,
                INDEX: index,
                OTHER: self.sides[1 - index],
                FACING: 1 - 2 * index,
            }
            self.asm.initial.update((record + offset, value) for offset, value in own.items())
            self.asm.initial[record + STAND] = self.field.sizes[index]
            self.state += [record + STAND, record + LAST_ENDING]

    def span(self, place: int) -> tuple[int, int]:
        """The records of side A, or of its foes in one fight, counting those from 1."""
        low = self.fighters[sum(self.field.sizes[:place])]
        return low, low + self.stride * self.field.sizes[place]
