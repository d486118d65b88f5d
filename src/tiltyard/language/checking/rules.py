"""Checking a whole text, before anything runs."""

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from functools import cached_property
from typing import Any, NamedTuple

from tiltyard import names
from tiltyard.language.checking import grids
from tiltyard.language.checking.columns import SINGLE
from tiltyard.language.checking.declarations import GEAR, declared
from tiltyard.language.checking.expressions import Findings, KindError
from tiltyard.language.checking.lines import Compiler, gives_value
from tiltyard.language.checking.review import (
    misreadings,
    survey,
    terms_of,
    unread_columns,
    values_named_as_tracks,
)
from tiltyard.language.checking.rows import parts_named
from tiltyard.language.checking.scopes import GROUPS, PARTS, Names, Typed, assigned
from tiltyard.language.program import (
    ABSENT,
    BARE,
    FOE,
    KINDS,
    PARTY_SIZE,
    RESULT,
    Op,
    Program,
    Read,
    Type,
)
from tiltyard.language.reading import syntax
from tiltyard.language.reading.source import Remark, Source


class Track(NamedTuple):
    """A track with parts is one of these for each, with names such as "left[head]"."""

    type: Type
    start: Program
    least: Program | None
    most: Program | None
    is_for_each_foe: bool = False


class Programs(NamedTuple):
    """Those that differ from fight to fight."""

    blocks: dict[str, Program]
    outs: list[tuple[Program, str | None]]
    downs: list[Program]
    is_duel: bool = False


class CheckedRules:
    """The programs of a text. Making one raises a WritingError at the first fault."""

    is_duel = False  # its programs are for one fighter a side, so that one who is down has lost

    def __init__(self, source: Source) -> None:
        from tiltyard.language.reading.parser import parse  # rules that were checked before do without Lark

        self.source, self.declared = source, declared(source, parse(source))
        self._names, self._programs = Names(self.declared), list[Program]()
        self._tables: dict[Program, str] = {}  # of each program that is about one row
        self._texts = list[Program]()  # those that make text for people, and play no part in a fight
        bodies = [each.body for each in self.declared.with_lines]
        self._findings = Findings({names.key(name) for body in bodies for name in assigned(body)})
        self.derived = {table: dict(self._columns(table)) for table in (*self.declared.in_order, "fighter")}
        """By table: the program of each column that is worked out from others."""
        self.unfits = [
            (self._number(each.value, "unfit", "unfit"), self._reason(each.reason))
            for each in self.declared.unfits
            if each.reason
        ]
        self.checks = {
            name: self._check(each) for name, each in self.declared.checks.items() if name != "start"
        }
        """By table: the program that may refuse one of its rows."""
        self.sheet = self._shown("sheet")
        self.tracks, self.shared, self.sides = (dict(self._tracks(each)) for each in self.declared.tracks)
        self.uses = self._shown("uses left")
        if start := self.declared.checks.get("start"):  # it sees tracks, so it comes after them
            self.checks["start"] = self._for_people(self._compiler("check").block(start.body))
        self.told = {
            name: self._for_people(self._compiler("tell").formula(each.value, name))
            for name, each in self.declared.told.items()
        }
        self.formulas = {
            name: self._number(each.value, name, name) for name, each in self.declared.formulas.items()
        }
        self.outs = [(self._number(each.value, "out", "out"), each.ending) for each in self.declared.outs]
        self.downs = [self._number(each.value, "down", "down") for each in self.declared.downs]
        self.blocks = {
            name: self._kept(self._compiler(name).block(each.body))
            for name, each in self.declared.blocks.items()
        }
        survey([*self._programs, *self._texts], self._names, self._findings.warnings)
        self._check_unused_defines()
        self.unread, self.unmentioned = unread_columns(
            self._programs, self._texts, self._tables, self.declared, self._findings
        )
        """The table and name of each column that no fight reads; and of those that no sheet or
        check reads either.
        """
        self._findings.warnings.update(values_named_as_tracks(self._programs, self.tracks))
        self._findings.warnings.update(misreadings(self.declared))
        for grid in self.declared.grids.values():
            self._findings.warnings.update(grids.doubts(grid))

    def __getstate__(self) -> dict[str, Any]:
        """With what every game asks of its rules, so that those kept on disk open quickly."""
        return {**vars(self), "keys_read": self.keys_read, "needs_field": self.needs_field}

    @property
    def warnings(self) -> list[Remark]:
        return [self.source.remark(*each) for each in sorted(self._findings.warnings.items())]

    @property
    def keywords(self) -> dict[str, set[str]]:
        """By table: the cells that stand for keywords, such as "#has rending" and "#number lethal"."""
        return self._findings.keywords

    def with_programs(self, programs: Programs) -> "CheckedRules":
        """The same rules with other programs for their blocks and endings, such as those of one fight."""
        found = copy(self)
        for name in "changes_foe", "sees_groups", "needs_field", "keys_read":
            vars(found).pop(name, None)
        others = (each for each in self._programs if each not in self.blocks.values())
        found.blocks, found.outs, found.downs, found.is_duel = programs
        found._programs = [*others, *found.blocks.values()]
        return found

    @cached_property
    def keys_read(self) -> frozenset[str]:
        """The keys of all that its blocks, its formulas and its endings read or set."""
        programs = [*self.blocks.values(), *self.formulas.values(), *self.downs, *(x for x, _ in self.outs)]
        lines = (each for program in programs for each in program.instructions)
        return frozenset(each.key for line in lines for each in (*line.reads(), line.target) if each)

    @cached_property
    def changes_foe(self) -> bool:
        """Whether `foe` or `my` can come to mean another fighter in the course of a turn."""
        lines = (each for program in self.blocks.values() for each in program.instructions)
        return any(each.target and each.target.scope == "fighter" for each in lines)

    @cached_property
    def sees_groups(self) -> bool:
        """Whether a line can read or change any fighter but `my` and the `foe` that a turn begins with."""
        lines = [each for program in self.blocks.values() for each in program.instructions]
        return self.changes_foe or any(
            each.owner or (isinstance(term, Op) and term.name in (*GROUPS, "targets", "of"))
            for each in lines
            for term in terms_of(each)
        )

    @cached_property
    def needs_field(self) -> bool:
        """Whether only the register machine can run these rules, since they do not cut into phases."""
        lines = [each for program in self._programs for each in program.instructions]
        reads, end = [read for each in lines for read in each.reads()], self.blocks.get("end of round")
        return bool(
            self.sees_groups
            or (self.downs and not self.is_duel)
            or self.sides
            or (end and ("exchange" in self.blocks or any("choose" in x.kind for x in end.instructions)))
            or syntax.LATE_LOSSES in self.declared.settings
            or any(each.is_for_each_foe for each in self.tracks.values())
            or any(each.kind in ("secret", "lasts", "loop") for each in lines)
            or any(
                each.scope == "fighter" or each.key in ("facing", PARTY_SIZE) or each.name[:1] == "#"
                for each in reads
                if each.scope in ("fighter", "fight", "track")
            )
        )

    @cached_property
    def is_format_3(self) -> bool:
        found, newer = self.declared, ("parts", "group", "keywords", "fraction", "steps", "by word")
        columns = [column for each in found.columns.values() for column in each.values()]
        reads = [read for program in self._programs for each in program.instructions for read in each.reads()]
        return bool(
            self._findings.is_format_3
            or self.needs_field
            or "end of round" in self.blocks
            or found.grids
            or found.gear
            or found.settings
            or found.unfits
            or found.slots
            or found.constants
            or found.wording
            or self._texts
            or self.tracks.keys() & found.columns["fighter"].keys()
            or any("[" in name for name in (*self.tracks, *self.shared))
            or any(
                each.type.kind in newer
                or each.default is None
                or each.is_number_or_dice
                or each.is_fixed
                or (each.least, each.most) != (None, None)
                for each in columns
            )
            or any(each.scope == "fight" or each.key.endswith(("#row", BARE, ABSENT)) for each in reads)
        )

    def condition(self, text: str) -> Program:
        """The test of a standing order, such as `count(foes) >= 3`. It sees the turn's working values too."""
        from tiltyard.language.reading.parser import parse_expression

        known = copy(self._names)
        known.source = Source(text, title=f"the order's test {names.quoted(text)}")
        compiler = Compiler(known, PARTS["order"], Findings(set()))
        turn = self.blocks.get("turn") or self.blocks["exchange"]
        for key, name in turn.labels.items():
            if key == name != FOE and key in turn.types:
                compiler.scope.values[name] = Typed(Read("value", key), turn.types[key])
        node = parse_expression(known.source)
        program = compiler.formula(node, "order")
        compiler.as_number(node, Typed(Read("value", RESULT), program.types[RESULT]), "a test")
        for table, cells in compiler.findings.keywords.items():
            if not cells <= self.keywords.get(table, set()):
                raise known.source.fault(0, "an order can use only the keywords that the rules do.")
        return program

    def _compiler(self, part: str, one_part: str = "") -> Compiler:
        compiler = Compiler(self._names, PARTS[part], self._findings)
        compiler.one_part = one_part
        return compiler

    def _kept(self, program: Program) -> Program:
        self._programs.append(program)
        return program

    def _for_people(self, program: Program) -> Program:
        self._texts.append(program)
        return program

    def _shown(self, heading: str) -> Program | None:
        block = self.declared.shown.get(heading)
        return self._for_people(self._compiler(heading).block(block.body)) if block else None

    def _reason(self, node: syntax.Expression) -> Program:
        return self._for_people(self._compiler("unfit").formula(node, "reason"))

    def _check(self, check: syntax.Check) -> Program:
        known, part = self._names, PARTS["check options" if check.name == "options" else "check"]
        if check.name not in ("fighter", "options"):
            known = self._names_of_gear(check.name)
            for name, column in self.declared.columns[check.name].items():
                known.add_column(name, column)
        program = self._for_people(Compiler(known, part, self._findings).block(check.body))
        self._tables[program] = check.name
        return program

    def _names_of_gear(self, table: str) -> Names:
        """A row of gear is read before the options are."""
        known = Names(self.declared, table)
        known.options = {}
        return known

    def _number(self, node: syntax.Expression, part: str, name: str, one_part: str = "") -> Program:
        compiler = self._compiler(part, one_part)
        program = compiler.formula(node, name)
        compiler.as_number(node, Typed(Read("value", RESULT), program.types[RESULT]))
        return self._kept(program)

    def _columns(self, table: str) -> Iterator[tuple[str, Program]]:
        """Make a table's columns known, in order.

        A fighter's can be worked out from its gear and the options.
        """
        known = self._names if table == "fighter" else self._names_of_gear(table)
        columns = self.declared.columns[table]
        for name, column in columns.items():
            if column.formula or column.is_fixed:
                compiler = Compiler(known, PARTS["column"], self._findings)
                program = self._kept(
                    compiler.formula(column.formula, name) if column.formula else compiler.constant(column)
                )
                type_ = Type(program.types[RESULT].kind)
                if type_.kind not in SINGLE:
                    raise self.source.fault(
                        column.at, f"a column cannot be worked out as {KINDS[type_.kind]}."
                    )
                columns[name], self._tables[program] = column._replace(type=type_), table
                yield name, program
            known.add_column(name, columns[name])
            if table in GEAR:
                self._names.add_column(f"{table}.{name}", columns[name])

    def _tracks(self, heading: str) -> Iterator[tuple[str, Track]]:
        known = self._names
        for name, entry in self.declared.tracks[heading].items():
            if isinstance(entry.value, syntax.ListOf):
                raise self.source.fault(entry.value.at, "only a column can list the rows of a table.")
            node = (
                syntax.Constant(entry.at, entry.value[0]) if isinstance(entry.value, tuple) else entry.value
            )
            parts = entry.parts or parts_named(
                [node], known.options | {key: each[1] for key, each in known.own.items()}
            )
            for part in parts or [""]:
                track = self._track(heading, entry, node, part)
                yield f"{name}[{part}]" if part else name, track
            type_ = Type("parts", parts, member=track.type) if parts else track.type
            type_ = Type("each foe", member=type_) if track.is_for_each_foe else type_
            if heading == "tracks":
                known.own[name] = (True, type_)
            else:
                (known.shared if heading == "shared" else known.sides)[name] = type_

    def _track(self, heading: str, entry: syntax.Entry, node: syntax.Expression, part: str) -> Track:
        start = self._kept(self._compiler(heading, part).formula(node, entry.name))
        found = start.types[RESULT]
        type_ = Type(found.kind, entry.value if isinstance(entry.value, tuple) else None, table=found.table)
        if type_.kind not in ("number", "flag", "word", "pile", "by word") or (
            type_.kind == "pile" and entry.parts == ()
        ):
            held = "dice" if type_.kind == "dice" else KINDS[type_.kind]
            raise self.source.fault(node.at, f"a track cannot hold {held}. Start it at a number.")
        if type_.kind != "number" and (bound := entry.least or entry.most):
            raise self.source.fault(bound.at, "only a track that starts at a number can have bounds.")
        self._findings.used.add(type_.table)
        least, most = (
            self._number(each, heading, entry.name, part) if each else None
            for each in (entry.least, entry.most)
        )
        return Track(type_, start, least, most, entry.parts == ())

    def _check_unused_defines(self) -> None:
        """What such a define would be handed is not known, so only its names are checked."""
        unused = [each for name, each in self.declared.defines.items() if name not in self._findings.used]
        for define in unused:
            call = syntax.Call(
                define.at, define.name, (syntax.Constant(define.at, 1),) * len(define.parameters)
            )
            with suppress(KindError):
                line = syntax.Assignment(define.at, "#", "=", call) if gives_value(define) else call
                self._kept(self._compiler("turn").block((line,)))
            self._findings.warnings[define.at] = f'"{define.name}" is never used.'
        for name in self.declared.grids.keys() - self._findings.used:
            self._findings.warnings[self.declared.grids[name].written.at] = f'"{name}" is never used.'
