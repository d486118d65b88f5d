"""Checking a whole text, before anything runs."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from tiltyard import names
from tiltyard.language.checking import lists
from tiltyard.language.checking.declarations import GEAR, declared
from tiltyard.language.checking.expressions import Findings, KindError
from tiltyard.language.checking.lines import Compiler, gives_value
from tiltyard.language.checking.misreadings import misreadings
from tiltyard.language.checking.ranges import EITHER, Known, Range, Survey
from tiltyard.language.checking.scopes import PARTS, Names, Typed, assigned
from tiltyard.language.program import FOE, MY, RESULT, Program, Read, Type, reads, word_key
from tiltyard.language.reading import syntax
from tiltyard.language.reading.parser import parse
from tiltyard.language.reading.source import Remark, Source

READ_BY_REPORTS = ("class", "ranged", "cost")  # columns that balance reports go by


class Track(NamedTuple):
    type: Type
    start: Program
    least: Program | None
    most: Program | None


class CheckedRules:
    """The programs of a text. Making one raises a WritingError at the first fault."""

    def __init__(self, source: Source) -> None:
        self.source, self.declared = source, declared(source, parse(source))
        self._names, self._programs = Names(self.declared), list[Program]()
        bodies = [each.body for each in self.declared.with_lines]
        self._findings = Findings({names.key(name) for body in bodies for name in assigned(body)})
        self.tracks, self.shared = (dict(self._tracks(heading)) for heading in ("tracks", "shared"))
        self.formulas = {
            name: self._number(each.value, name, name) for name, each in self.declared.formulas.items()
        }
        self.outs = [(self._number(each.value, "out", "out"), each.ending) for each in self.declared.outs]
        self.blocks = {
            name: self._kept(self._compiler(name).block(each.body))
            for name, each in self.declared.blocks.items()
        }
        self._survey()
        self._check_unused_defines()
        self.unread: set[tuple[str, str]] = set()  # the table and the name of each column that is never read
        self._warn_of_unread()
        self._findings.warnings.update(misreadings(self.declared))

    @property
    def warnings(self) -> list[Remark]:
        return [self.source.remark(*each) for each in sorted(self._findings.warnings.items())]

    def _compiler(self, part: str) -> Compiler:
        return Compiler(self._names, PARTS[part], self._findings)

    def _kept(self, program: Program) -> Program:
        self._programs.append(program)
        return program

    def _number(self, node: syntax.Expression, part: str, name: str) -> Program:
        compiler = self._compiler(part)
        program = compiler.formula(node, name)
        compiler.as_number(node, Typed(Read("value", RESULT), program.types[RESULT]))
        return self._kept(program)

    def _tracks(self, heading: str) -> Iterator[tuple[str, Track]]:
        for name, entry in self.declared.tracks[heading].items():
            is_listed = isinstance(entry.value, tuple)
            node = (
                syntax.Constant(entry.at, entry.value[0]) if isinstance(entry.value, tuple) else entry.value
            )
            start = self._kept(self._compiler(heading).formula(node, name))
            type_ = Type(start.types[RESULT].kind, entry.value if is_listed else None)  # type: ignore[arg-type]
            if type_.kind == "dice":
                raise self.source.fault(node.at, "a track cannot hold dice. Start it at a number.")
            if type_.kind != "number" and (bound := entry.least or entry.most):
                raise self.source.fault(bound.at, "only a track that starts at a number can have bounds.")
            bounds = entry.least, entry.most
            least, most = (self._number(each, heading, name) if each else None for each in bounds)
            if heading == "tracks":
                self._names.own[name] = (True, type_)
            else:
                self._names.shared[name] = type_
            yield name, Track(type_, start, least, most)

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
                read.key for read in chain(survey.doubtful, *(reads(each.value) for each in unreached))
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

    def _warn_of_unread(self) -> None:
        found = [
            read for program in self._programs for each in program.instructions for read in reads(each.value)
        ]
        read = {(each.scope, each.name) for each in found}
        for table, columns in self.declared.columns.items():
            kind = "option" if table == "options" else "column"
            for name, column in columns.items():
                is_for_reports = name in READ_BY_REPORTS and kind == "column"
                if (kind, f"{table}.{name}" if table in GEAR else name) not in read and not is_for_reports:
                    self.unread.add((table, name))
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
