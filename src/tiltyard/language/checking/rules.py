"""Checking a whole text, before anything runs."""

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from tiltyard import names
from tiltyard.language.checking import grids, lists
from tiltyard.language.checking.columns import SINGLE
from tiltyard.language.checking.declarations import GEAR, declared
from tiltyard.language.checking.expressions import Findings, KindError
from tiltyard.language.checking.lines import Compiler, gives_value
from tiltyard.language.checking.misreadings import misreadings
from tiltyard.language.checking.ranges import EITHER, Known, Range, Survey
from tiltyard.language.checking.rows import parts_named
from tiltyard.language.checking.scopes import GROUPS, PARTS, Names, Typed, assigned
from tiltyard.language.program import (
    ABSENT,
    BARE,
    FOE,
    KINDS,
    MY,
    RESULT,
    Const,
    Expr,
    Instruction,
    Op,
    Program,
    Read,
    Type,
    terms,
    word_key,
)
from tiltyard.language.reading import syntax
from tiltyard.language.reading.parser import parse, parse_expression
from tiltyard.language.reading.source import Remark, Source

READ_BY_REPORTS = ("class", "ranged", "cost")  # columns that balance reports go by
OUTSIDE_FIGHTS = ("outside the fight", "drawback:")  # in the comment of a column that is not meant to be read


class Track(NamedTuple):
    """A track with parts is one of these for each, with names such as "left[head]"."""

    type: Type
    start: Program
    least: Program | None
    most: Program | None
    is_for_each_foe: bool = False


class CheckedRules:
    """The programs of a text. Making one raises a WritingError at the first fault."""

    def __init__(self, source: Source) -> None:
        self.source, self.declared = source, declared(source, parse(source))
        self._names, self._programs = Names(self.declared), list[Program]()
        self._tables: dict[Program, str] = {}  # of each column that is worked out from others
        bodies = [each.body for each in self.declared.with_lines]
        self._findings = Findings({names.key(name) for body in bodies for name in assigned(body)})
        self.derived = {
            table: dict(self._columns(table))
            for table in (*self.declared.gear, *GEAR, "fighter")
            if table in self.declared.columns
        }
        """By table: the program of each column that is worked out from others."""
        self.unfits = [
            (self._number(each.value, "unfit", "unfit"), each.ending) for each in self.declared.unfits
        ]
        self.tracks, self.shared, self.sides = (dict(self._tracks(each)) for each in self.declared.tracks)
        self.formulas = {
            name: self._number(each.value, name, name) for name, each in self.declared.formulas.items()
        }
        self.outs = [(self._number(each.value, "out", "out"), each.ending) for each in self.declared.outs]
        self.downs = [self._number(each.value, "down", "down") for each in self.declared.downs]
        self.blocks = {
            name: self._kept(self._compiler(name).block(each.body))
            for name, each in self.declared.blocks.items()
        }
        self._survey()
        self._check_unused_defines()
        self.unread: set[tuple[str, str]] = set()  # the table and the name of each column that is never read
        self._warn_of_unread()
        self._findings.warnings.update(misreadings(self.declared))
        for grid in self.declared.grids.values():
            self._findings.warnings.update(grids.doubts(grid))

    @property
    def warnings(self) -> list[Remark]:
        return [self.source.remark(*each) for each in sorted(self._findings.warnings.items())]

    @property
    def keywords(self) -> dict[str, set[str]]:
        """By table: the cells that stand for keywords, such as "#has rending" and "#number lethal"."""
        return self._findings.keywords

    @cached_property
    def sees_groups(self) -> bool:
        """Whether a line can read or change any fighter but `my` and the `foe` that a turn begins with."""
        lines = [each for program in self.blocks.values() for each in program.instructions]
        return self.declared.changes_foe or any(
            isinstance(term, Op) and term.name in (*GROUPS, "of") for each in lines for term in _terms(each)
        )

    @cached_property
    def needs_field(self) -> bool:
        """Whether only the register machine can run these rules, since they do not cut into phases."""
        lines = [each for program in self._programs for each in program.instructions]
        reads = [read for each in lines for read in each.reads()]
        return bool(
            self.sees_groups
            or self.downs
            or self.sides
            or "end of round" in self.blocks
            or syntax.LATE_LOSSES in self.declared.settings
            or any(each.is_for_each_foe for each in self.tracks.values())
            or any(each.kind in ("secret", "lasts", "loop") for each in lines)
            or any(
                each.scope == "fighter" or each.key == "facing" or each.name[:1] == "#"
                for each in reads
                if each.scope in ("fighter", "fight", "track")
            )
        )

    @cached_property
    def is_format_3(self) -> bool:
        found, newer = self.declared, ("parts", "group", "keywords", "fraction", "steps")
        columns = [column for each in found.columns.values() for column in each.values()]
        reads = [read for program in self._programs for each in program.instructions for read in each.reads()]
        return bool(
            self._findings.is_format_3
            or self.needs_field
            or found.grids
            or found.gear
            or found.settings
            or found.unfits
            or found.layers
            or any("[" in name for name in (*self.tracks, *self.shared))
            or any(
                each.type.kind in newer
                or each.default is None
                or each.is_number_or_dice
                or (each.least, each.most) != (None, None)
                for each in columns
            )
            or any(each.scope == "fight" or each.key.endswith(("#row", BARE, ABSENT)) for each in reads)
        )

    def condition(self, text: str) -> Program:
        """The test of a standing order, such as `count(foes) >= 3`. It sees the turn's working values too."""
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

    def _number(self, node: syntax.Expression, part: str, name: str, one_part: str = "") -> Program:
        compiler = self._compiler(part, one_part)
        program = compiler.formula(node, name)
        compiler.as_number(node, Typed(Read("value", RESULT), program.types[RESULT]))
        return self._kept(program)

    def _columns(self, table: str) -> Iterator[tuple[str, Program]]:
        """Make a table's columns known, in order.

        A fighter's can be worked out from its gear and the options.
        """
        known, columns = self._names, self.declared.columns[table]
        if table != "fighter":
            known = Names(self.declared, table)
            known.options = {}
        for name, column in columns.items():
            if column.formula:
                program = self._kept(
                    Compiler(known, PARTS["column"], self._findings).formula(column.formula, name)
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
        if type_.kind not in ("number", "flag", "word", "pile") or (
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

    def _survey(self) -> None:
        ranges, reached, warnings = self._declared_ranges(), {-1}, self._findings.warnings
        for program in self._programs:
            survey = Survey(program, ranges)
            for read in survey.unset:
                name = program.labels.get(read.key, read.key)
                raise self.source.fault(
                    read.at, f'"{name}" is used before it is set: no line that sets it leads here.'
                )
            for read in reversed(survey.doubtful):
                if name := program.labels.get(read.key, ""):
                    warnings[read.at] = (
                        f'"{name}" might not be set here. Give it a value before any "if" or "repeat".'
                    )
            unreached = (
                each for place, each in enumerate(program.instructions) if place not in survey.reached
            )
            program.doubtful = {
                read.key for read in chain(survey.doubtful, *(each.reads() for each in unreached))
            }
            lists.narrow(program)
            reached.update(at for at, _, place in program.lines if place in survey.reached)
        for at, previous, _ in (line for program in self._programs for line in program.lines):
            if at not in reached and previous in reached:
                is_branch = not self.source.text[at - 1].isspace() and self.source.text[at - 1] != ":"
                warnings[at - is_branch] = f"this {'branch' if is_branch else 'line'} can never be reached."

    def _declared_ranges(self) -> Known:
        known = self._names
        types = {f"{side}.{name}": type_ for name, (_, type_) in known.own.items() for side in (MY, FOE)}
        types |= {f"options.{name}": type_ for name, type_ in known.options.items()}
        types |= {f"shared.{name}": type_ for name, type_ in known.shared.items()}
        ranges = {key: EITHER for key, type_ in types.items() if type_.kind == "flag"}
        ranges |= {
            key: Range(words=frozenset(map(word_key, each.words)))
            for key, each in types.items()
            if each.words
        }
        for heading, owners in ("tracks", (MY, FOE)), ("shared", ("shared",)):
            for name, entry in self.declared.tracks[heading].items():
                if types[f"{owners[0]}.{name}"].kind == "number":
                    ranges |= dict.fromkeys((f"{owner}.{name}" for owner in owners), _bounds(entry))
        return ranges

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

    def _warn_of_unread(self) -> None:
        found = [read for program in self._programs for each in program.instructions for read in each.reads()]
        read = {
            cell
            for program in self._programs
            for each in program.instructions
            for term in _terms(each)
            if (cell := _column_read(term, self._tables.get(program, "fighter")))
        }
        for table, columns in self.declared.columns.items():
            kind = "option" if table == "options" else "column"
            for name, column in columns.items():
                is_for_reports = name in READ_BY_REPORTS and kind == "column"
                is_asked_for = column.type.kind == "keywords" and table in self.keywords
                if (table, name) not in read and not is_for_reports and not is_asked_for:
                    self.unread.add((table, name))
                    if any(each in column.about.lower() for each in OUTSIDE_FIGHTS):
                        continue
                    self._findings.warnings[column.at] = (
                        f'the {kind} "{name}" is never read, so it makes no difference to a fight.'
                    )
        values = {each.key.partition("#")[0] for each in found if each.scope == "value"}
        for program in self.blocks.values():
            for each in program.instructions:
                name = program.labels.get(each.target.key, "") if each.target else ""
                if name in self.tracks and name not in values:
                    self._findings.warnings[each.at] = (
                        f'this sets a working value, not a track. Did you mean "my.{name}" or "foe.{name}"?'
                    )


def _terms(instruction: Instruction) -> Iterator[Expr]:
    return (term for each in (instruction.value, instruction.owner) if each for term in terms(each))


def _column_read(term: Expr, own_table: str) -> tuple[str, str] | None:
    """The table and the name of the column or the option that a term reads, if it does."""
    match term:
        case Op("cell", (_, Const(table), Const(name))):
            return table, name.partition("[")[0]
        case Read("option" | "column"):
            table, _, name = term.name.rpartition(".")
            return "options" if term.scope == "option" else table or own_table, name.partition("[")[0]
    return None


def _bounds(entry: syntax.Entry) -> Range:
    """Those of a number track, where they are written as plain numbers."""
    start, least, most = (
        each.value if isinstance(each, syntax.Constant) else None
        for each in (entry.value, entry.least, entry.most)
    )
    if not isinstance(start, int) or (entry.least and least is None) or (entry.most and most is None):
        return Range()
    ends = [start, int(least or 0), int(most or 0)]
    return Range(min(ends), max(ends))
