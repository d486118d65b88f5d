"""A three-way merge: the changes between two versions of a game, made to the game as it is now."""

import difflib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.games import phrases
from tiltyard.games.document import renamed_rows, rewritten, same
from tiltyard.games.editable import SINGLE, ConflictError, EditableGame
from tiltyard.games.phrases import Path

MISSING = object()
MOST_LISTED = 5


def merged(before: EditableGame, after: EditableGame, now: EditableGame, *, force: bool = False) -> str:
    """The text of `now`, with what changed from `before` to `after`. The three games are used up.

    Where `now` has changed the same cell in another way, `force` overwrites it; otherwise this raises.
    """
    if now.to_toml() in (before.text, after.text):
        return after.text
    if not before.system.name == after.system.name == now.system.name:
        if force:
            return after.text
        raise ConflictError("the game's system has changed meanwhile.")
    text = merged_lines(before.text, after.text, now.text)
    _share_renames(before, after, now)
    _share_renames(before, now, after)
    conflicts: list[Path] = []
    parts = dict.fromkeys([*now.tables, *after.tables, *before.tables, *SINGLE, "goals"])
    versions: list[Any] = [
        {part: {} for part in parts} | _keyed(each.data, before.data) for each in (before, after, now)
    ]
    data = _merged_value(versions, (), conflicts)
    if conflicts and not force:
        places = [", ".join(map(_in_words, path)) for path in conflicts[:MOST_LISTED]]
        more = f"; and {len(conflicts) - MOST_LISTED} more" * (len(conflicts) > MOST_LISTED)
        raise ConflictError(f"these have been changed in another way meanwhile: {'; '.join(places)}{more}.")
    data["goals"] = _in_order(data["goals"], list(versions[1]["goals"]), versions[2]["goals"])
    data = {key: part for key, part in data.items() if part or key not in parts or now.data.get(key) == part}
    with suppress(ValueError):
        if text is not None:
            phrases.parse(text)
            return rewritten(text, data)
    return rewritten(now.text, data)


def _share_renames(before: EditableGame, changed: EditableGame, other: EditableGame) -> None:
    """Make one side's renames in the other two, so that a row has one name in all three."""
    for (table, old), (_, new) in list(renamed_rows(before.data, changed.data)):
        with suppress(TiltyardError):  # the other side has deleted the row, or taken the name
            other.rename(str(table), str(old), str(new))
            before.rename(str(table), str(old), str(new))


def _merged_value(versions: list[Any], at: Path, conflicts: list[Path]) -> Any:
    before, after, now = versions
    if same(before, after):
        return now
    if same(before, now) or same(after, now):
        return after
    if at == ("rules",) and all(isinstance(each, str) for each in versions):
        if (text := merged_lines(*versions)) is None:
            conflicts.append(at)
        return text or _forced_lines(*versions)
    if not all(isinstance(each, dict) for each in versions):
        conflicts.append(at)
        return after
    parts = {
        key: _merged_value([each.get(key, MISSING) for each in versions], (*at, key), conflicts)
        for key in now | after
    }
    return {key: part for key, part in parts.items() if part is not MISSING}


def _keyed(data: dict[str, Any], before: dict[str, Any]) -> dict[str, Any]:
    """A game's data with each goal under the number that it had before."""
    old, new = dict(enumerate(before.get("goals", []))), data.get("goals", [])
    keys: dict[int, Any] = {}
    for is_same_goal in same, _has_same_name, _is_alike:
        for index, goal in enumerate(new):
            found = (number for number, each in old.items() if is_same_goal(goal, each))
            if index not in keys and (number := next(found, None)) is not None:
                keys[index] = number
                del old[number]
    goals = {
        keys.get(index, (phrases.toml(goal), new[:index].count(goal))): goal for index, goal in enumerate(new)
    }
    return {**data, "goals": goals}


def _in_order(goals: dict[Any, Any], after: list[Any], now: dict[Any, Any]) -> list[Any]:
    """The merged goals. A new one goes where it stood, so that Undo puts a goal back in its place."""
    listed = [goal for key, goal in goals.items() if key in now]
    for index, key in enumerate(after):
        if key in goals and key not in now:
            listed.insert(index, goals[key])
    return listed


def _has_same_name(goal: dict[str, Any], other: dict[str, Any]) -> bool:
    return bool(goal.get("name")) and goal["name"] == other.get("name")


def _is_alike(goal: dict[str, Any], other: dict[str, Any]) -> bool:
    return 2 * sum(same(value, other.get(field)) for field, value in goal.items()) >= len(goal | other)


def merged_lines(before: str, after: str, now: str) -> str | None:
    """Both sides' changes to the text, comments included, unless they overlap."""
    lines = before.splitlines(keepends=True)
    return _patched(lines, {*_hunks(lines, after), *_hunks(lines, now)})


def _forced_lines(before: str, after: str, now: str) -> str:
    """Both sides' changes to the text. A line that both have changed is as `after` has it."""
    lines = before.splitlines(keepends=True)
    ours, theirs = (
        {part for hunk in _hunks(lines, text) for part in _line_by_line(lines, hunk)} for text in (after, now)
    )
    kept = {each for each in theirs if not any(each.start < own.end and own.start < each.end for own in ours)}
    return _patched(lines, ours | kept) or after


class _Hunk(NamedTuple):
    """Text that takes the place of the lines from `start` up to `end`."""

    start: int
    end: int
    text: str


def _hunks(lines: list[str], text: str) -> Iterator[_Hunk]:
    changed = text.splitlines(keepends=True)
    for kind, start, end, first, last in difflib.SequenceMatcher(None, lines, changed).get_opcodes():
        if kind != "equal":
            yield _Hunk(start, end, "".join(changed[first:last]))


def _line_by_line(lines: list[str], hunk: _Hunk) -> Iterator[_Hunk]:
    """A hunk split wherever a new line is much like an old one, so that a clash costs that line alone."""
    start, new = hunk.start, hunk.text.splitlines(keepends=True)
    for at in range(hunk.start, hunk.end):
        for alike in difflib.get_close_matches(lines[at], new, 1):
            place = new.index(alike)
            yield from (_Hunk(start, at, "".join(new[:place])), _Hunk(at, at + 1, alike))
            start, new = at + 1, new[place + 1 :]
    yield _Hunk(start, hunk.end, "".join(new))


def _patched(lines: list[str], hunks: set[_Hunk]) -> str | None:
    pieces, done = [], 0
    for start, end, text in sorted(hunks):
        if start < done:
            return None
        pieces += [*lines[done:start], text]
        done = end
    return "".join(pieces + lines[done:])


def _in_words(key: str | int) -> str:
    return f"number {key + 1}" if isinstance(key, int) else names.words(key)
