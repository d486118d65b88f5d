"""Reviewing rules for lines that cannot run, values that may be unset, unread columns and likely slips."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain

from tiltyard.language.checking import lists
from tiltyard.language.checking.columns import Column
from tiltyard.language.checking.declarations import Declarations
from tiltyard.language.checking.expressions import Findings
from tiltyard.language.checking.ranges import EITHER, Known, Range, Survey
from tiltyard.language.checking.scopes import Names
from tiltyard.language.program import FOE, MY, Const, Expr, Instruction, Op, Program, Read, terms, word_key
from tiltyard.language.reading import syntax
from tiltyard.rules import schema
from tiltyard.rules.actions import TARGETINGS

READ_BY_REPORTS = ("class", "ranged", "is_ranged", "cost")  # columns that balance reports go by
OUTSIDE_FIGHTS = ("outside the fight", "drawback:")  # in the comment of a column that is not meant to be read

Cells = set[tuple[str, str]]  # each a table and the name of one of its columns


def survey(programs: Sequence[Program], known: Names, warnings: dict[int, str]) -> None:
    """Refuse a value that is never set, and add warnings by place.

    Each program is told its doubtful values.
    """
    ranges, reached, source = _declared_ranges(known), {-1}, known.source
    for program in programs:
        found = Survey(program, ranges)
        for read in found.unset:
            name = read.key.partition("#")[0]
            raise source.fault(
                read.at, f'"{name}" is used before it is set: no line that sets it leads here.'
            )
        for read in reversed(found.doubtful):
            if name := read.key.partition("#")[0]:
                warnings[read.at] = (
                    f'"{name}" might not be set here. Give it a value before any "if" or "repeat".'
                )
        unreached = (each for place, each in enumerate(program.instructions) if place not in found.reached)
        program.doubtful = {read.key for read in chain(found.doubtful, *(each.reads() for each in unreached))}
        lists.narrow(program)
        reached.update(at for at, _, place in program.lines if place in found.reached)
    for at, previous, _ in (line for program in programs for line in program.lines):
        if at not in reached and previous in reached:
            is_branch = not source.text[at - 1].isspace() and source.text[at - 1] != ":"
            warnings[at - is_branch] = f"this {'branch' if is_branch else 'line'} can never be reached."


def _declared_ranges(known: Names) -> Known:
    types = {f"{side}.{name}": type_ for name, (_, type_) in known.own.items() for side in (MY, FOE)}
    types |= {f"options.{name}": type_ for name, type_ in known.options.items()}
    types |= {f"shared.{name}": type_ for name, type_ in known.shared.items()}
    ranges = {key: EITHER for key, type_ in types.items() if type_.kind == "flag"}
    ranges |= {
        key: Range(words=frozenset(map(word_key, each.words))) for key, each in types.items() if each.words
    }
    for heading, owners in ("tracks", (MY, FOE)), ("shared", ("shared",)):
        for name, entry in known.declared.tracks[heading].items():
            if types[f"{owners[0]}.{name}"].kind == "number":
                ranges |= dict.fromkeys((f"{owner}.{name}" for owner in owners), _bounds(entry))
    return ranges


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


def unread_columns(
    programs: Sequence[Program],
    texts: Sequence[Program],
    tables: Mapping[Program, str],
    declared: Declarations,
    findings: Findings,
) -> tuple[Cells, Cells]:
    """Those that no program of a fight reads, with a warning for each; and those that nothing mentions.

    `tables` has the table of each program that is about a row of gear.
    """
    read, told = _columns_read(programs, tables), _columns_read([*texts, findings.handed], tables)
    unread: Cells = set()
    for table, columns in declared.columns.items():
        kind = "option" if table == "options" else "column"
        for name, column in columns.items():
            is_for_reports = (name in READ_BY_REPORTS and kind == "column") or is_targeting(name, column)
            is_asked_for = column.type.kind == "keywords" and table in findings.keywords
            if (table, name) in read or is_for_reports or is_asked_for:
                continue
            unread.add((table, name))
            is_for_texts = (table, name) in told and (column.is_fixed or kind == "option")
            if not is_for_texts and not is_excused(column):
                findings.warnings[column.at] = (
                    f'the {kind} "{name}" is never read, so it makes no difference to a fight.'
                )
    return unread, unread - told


def is_targeting(name: str, column: Column) -> bool:
    """Whether a column or an option says whom fighters attack in a battle."""
    return name == "targeting" and set(column.type.words or [""]) <= set(TARGETINGS)


def is_excused(column: Column) -> bool:
    return bool(schema.ONLY_IF.search(column.about)) or any(x in column.about.lower() for x in OUTSIDE_FIGHTS)


def _columns_read(programs: Sequence[Program], tables: Mapping[Program, str]) -> Cells:
    return {
        cell
        for program in programs
        for each in program.instructions
        for term in terms_of(each)
        if (cell := _column_read(term, tables.get(program, "fighter")))
    }


def terms_of(instruction: Instruction) -> Iterator[Expr]:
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


def values_named_as_tracks(programs: Sequence[Program], tracks: Collection[str]) -> Iterator[tuple[int, str]]:
    """A warning, after its place, for each line that sets a working value that has a track's name
    and no use.
    """
    lines = [(program, each) for program in programs for each in program.instructions]
    read = {x.key.partition("#")[0] for _, each in lines for x in each.reads() if x.scope == "value"}
    for program, each in lines:
        name = program.labels.get(each.target.key, "") if each.target else ""
        if name in tracks and name not in read:
            yield (
                each.at,
                f'this sets a working value, not a track. Did you mean "my.{name}" or "foe.{name}"?',
            )


def misreadings(declared: Declarations) -> Iterator[tuple[int, str]]:
    """Warnings, each after its place, of text that is sound but seldom means what its writer thinks."""
    for tracks in declared.tracks.values():
        for name, entry in tracks.items():
            if _number(entry.value) == 0 and not (entry.least or entry.most):
                fix = f'Say how high it can go, as in "{name} = 0 up to 5".'
                yield (
                    entry.at,
                    f'"{name}" can never change, since a track stays between 0 and its start. {fix}',
                )
    formulas = [each.value for each in (*declared.formulas.values(), *declared.outs, *declared.downs)]
    for node in syntax.walk(*formulas, *(line for each in declared.with_lines for line in each.body)):
        match node:
            case syntax.Operation(sign="or", arguments=(_, right)) if _number(right):
                yield right.at, 'a number alone is not a comparison. Repeat it, as in "die = 5 or die = 6".'
            case syntax.Dice(parts=parts) if any(isinstance(each, str) and "!=" in each for each in parts):
                yield node.at, '!= stuck to dice makes them explode. For "is not", put spaces around it.'


def _number(node: object) -> int | None:
    return node.value if isinstance(node, syntax.Constant) and type(node.value) is int else None
