"""Writing a game's data into its file's text, so that the designer's comments and layout stay.

tomlkit (0.15) cannot do this. It files a comment under the table above, so removing a row deletes the next
row's comment, and a new field lands below that comment. It cannot rename a row in place or give a key's line.
An edit to 500 rows also takes it 2.4 times the CPU time (74 ms against 31).
"""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from tiltyard.games.layout import Statement, statements
from tiltyard.games.phrases import TOKENS, Path, toml, toml_key
from tiltyard.rules import schema

NOT_ROWS = ("options", "balance", "goals")  # any other table at the top of a game holds named rows
GONE = object()


def rewritten(text: str, data: Mapping[str, Any]) -> str:
    old, data = tomllib.loads(text), schema.plain(dict(data))
    if same(old, data):
        return text
    written = _Edit(text, old, data).text()
    with suppress(ValueError):
        if not text or same(tomllib.loads(written), data):
            return written
    # The edit failed on an unusual layout. The data must be right, so write it afresh under the comments.
    return _comments(text) + rewritten("", data)


def same(one: Any, other: Any) -> bool:
    """Equal as TOML, in which 1 is not true."""
    if isinstance(one, Mapping) and isinstance(other, Mapping):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(same, one, other))
    return isinstance(one, bool) == isinstance(other, bool) and one == other


@dataclass
class _Section:
    """A header's lines through its last setting, then the comments that lead to the next header."""

    path: Path
    body: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    """New sections, which go between the two."""


class _Edit:
    def __init__(self, text: str, old: Mapping[str, Any], data: Mapping[str, Any]) -> None:
        self.renamed = dict(renamed_rows(old, data))
        self.data = {key: _aligned(old.get(key), value) for key, value in data.items()}
        self.sections = [_Section(())]
        self.headed = {Path(): self.sections[0]}
        self.last: dict[Path, _Section] = {}  # the last section at or under each path
        self.settled: set[Path] = set()
        self.dotted: set[Path] = set()
        for statement in self._without_removed_rows(list(statements(text))):
            self._keep(statement)
        self._add(self.data, (), self.sections[0])

    def text(self) -> str:
        parts = []
        for section in self.sections:
            gap = ["\n"] * bool(section.added and section.after[:1] != ["\n"])
            parts += [*section.body, *section.added, *gap, *section.after]
        return "".join(parts).strip("\n") + "\n"

    def _without_removed_rows(self, lines: list[Statement]) -> Iterator[Statement]:
        """A removed row or goal takes with it the comments inside it, and those that touch it."""
        above, passed = None, list[Statement]()
        for line in [*lines, None]:
            if line and line.kind == "comment":
                passed.append(line)
                continue
            blanks = [at for at, each in enumerate(passed) if not each.lead.strip()]
            first, last = (blanks[0], blanks[-1]) if blanks else (0, -1) if line else (len(passed),) * 2
            is_gone_above, is_gone = self._is_removed(above), self._is_removed(line)
            if not (above and line and is_gone and above.path[:2] == line.path[:2]):
                yield from passed[first if is_gone_above else 0 : last + 1 if is_gone else None]
            if line and not is_gone:
                yield line
            above, passed = line, []

    def _is_removed(self, line: Statement | None) -> bool:
        row = line.path[:2] if line and line.path[0] not in ("options", "balance") else ()
        return len(row) == 2 and _at(self.data, self.renamed.get(row, row)) is GONE

    def _keep(self, statement: Statement) -> None:
        section = self.sections[-1]
        path = (*self.renamed.get(statement.path[:2], statement.path[:2]), *statement.path[2:])
        value = _at(self.data, path)
        if statement.kind == "comment":
            if statement.lead != "\n" or section.after[-1:] != ["\n"] or statement.path == section.path:
                section.after.append(statement.lead)
        elif value is GONE or (statement.kind == "header" and not isinstance(value, Mapping)):
            # The line that names the system gives way to its rules, but a remark on it is about the game.
            if path == ("system",) and "#" in statement.tail:
                section.body += [*section.after, statement.tail.lstrip()]
                section.after = []
        elif statement.kind == "header":
            header = statement.lead if path == statement.path else _header(path)
            self.headed[path] = _Section(path, [header + statement.tail])
            self.sections.append(self.headed[path])
            self.last.update({path[:depth]: self.headed[path] for depth in range(1, len(path) + 1)})
        else:
            lead = statement.lead
            if path[len(section.path) :] != statement.path[len(section.path) :]:
                lead = f"{_dotted(path[len(section.path) :])} = "
            section.body += [*section.after, _setting(statement, lead, value)]
            section.after = []
            self.settled.add(path)
            self.dotted.update(path[:depth] for depth in range(len(section.path) + 1, len(path)))

    def _add(self, value: Any, path: Path, section: _Section) -> None:
        """Write whatever at or under a path has no line yet."""
        section = self.headed.get(path, section)
        if value is GONE or path in self.settled:
            return
        if path in self.headed or path in self.last or path in self.dotted:
            entries = dict(enumerate(value)) if isinstance(value, list) else value
            if isinstance(value, Mapping) and path not in self.headed and path not in self.dotted:
                section = _Section(path)  # only its parts have headers so far
            for key, part in entries.items():
                self._add(part, (*path, key), section)
            if section.body and section.path == path and path not in self.headed:
                self.last[path].added += [f"\n{_header(path)}\n", *section.body]
        elif _is_section(value, path) and path[:-1] not in self.dotted:
            self.last.get(path[:-1], self.sections[-1]).added += _sections(value, path)
        else:
            section.body.append(f"{_dotted(path[len(section.path) :])} = {_spelled(value, path)}\n")


def renamed_rows(old: Mapping[str, Any], data: Mapping[str, Any]) -> Iterator[tuple[Path, Path]]:
    """Each renamed row's old and new path. A row counts as renamed if a new one has the same fields."""
    for table in (each for each in old if each not in NOT_ROWS):
        before, after = _rows(old[table]), _rows(data.get(table))
        fresh: dict[str, list[str]] = {}
        for name in reversed([name for name in after if name not in before]):
            fresh.setdefault(toml(sorted(after[name].items())), []).append(name)
        for name in before:
            if name not in after and (twins := fresh.get(toml(sorted(before[name].items())))):
                yield (table, name), (table, twins.pop())


def _rows(table: Any) -> dict[str, Mapping[str, Any]]:
    entries = table.items() if isinstance(table, Mapping) else ()
    return {name: row for name, row in entries if isinstance(row, Mapping)}


def _aligned(old: Any, new: Any) -> Any:
    """Repeated sections, with GONE for each that was removed, so that the others keep their comments."""
    if not (_is_repeated(old) and _is_repeated(new)):
        return new
    aligned = list(new)
    for index, section in enumerate(old):
        if index <= len(aligned) < len(old) and not any(same(section, each) for each in aligned[index:][:1]):
            aligned.insert(index, GONE)
    return aligned


def _at(data: Any, path: Path) -> Any:
    for key in path:
        if isinstance(key, int):
            data = data[key] if isinstance(data, list) and key < len(data) else GONE
        else:
            data = data.get(key, GONE) if isinstance(data, Mapping) else GONE
    return [each for each in data if each is not GONE] if isinstance(data, list) else data


def _setting(statement: Statement, lead: str, value: Any) -> str:
    if statement.value == toml(value) or same(tomllib.loads(f"old = {statement.value}")["old"], value):
        return lead + statement.value + statement.tail
    return _comments(statement.value) + lead + _spelled(value, statement.path) + statement.tail


def _spelled(value: Any, path: Path) -> str:
    """Written rules stand line for line, as typed."""
    if path != ("rules",) or not isinstance(value, str):
        return toml(value)
    if "'''" not in value and value.replace("\t", "").replace("\n", "").isprintable():
        return f"'''\n{value}'''"
    return '"""\n' + "\n".join(toml(line)[1:-1] for line in value.split("\n")) + '"""'


def _comments(text: str) -> str:
    return "".join(f"{token[0]}\n" for token in TOKENS.finditer(text) if token[0].startswith("#"))


def _is_repeated(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, Mapping) for each in value)


def _is_section(value: Any, path: Path) -> bool:
    """Whether it has a header of its own. What is inside a row is written inline."""
    if isinstance(value, Mapping):
        return isinstance(path[-1], int) or len(path) <= (1 if path[0] in NOT_ROWS else 2)
    return len(path) == 1 and _is_repeated(value)


def _sections(value: Any, path: Path) -> Iterator[str]:
    entries = dict(enumerate(value)) if isinstance(value, list) else value
    inner = {key: part for key, part in entries.items() if _is_section(part, (*path, key))}
    if len(inner) < len(entries) or not entries:
        yield f"\n{_header(path)}\n"
    yield from (f"{_dotted((key,))} = {toml(part)}\n" for key, part in entries.items() if key not in inner)
    for key, part in inner.items():
        yield from _sections(part, (*path, key))


def _header(path: Path) -> str:
    return f"[[{_dotted(path)}]]" if isinstance(path[-1], int) else f"[{_dotted(path)}]"


def _dotted(path: Path) -> str:
    return ".".join(toml_key(key) for key in path if isinstance(key, str))
