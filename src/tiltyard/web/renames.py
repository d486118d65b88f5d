"""Keeping fighters, balance settings and goals pointed at a row whose name has changed."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from tiltyard import names
from tiltyard.balance.matchups.loadouts import OTHER
from tiltyard.errors import TiltyardError
from tiltyard.games import phrases
from tiltyard.web.drafts import Work


def follow_rename(work: Work, table: str, old: str, new: str) -> None:
    rename = _Rename(work, table, old, new)
    for _, fighter in work.rows("fighters"):
        _change(fighter, rename.slots, rename.name)
    balance = work.data.get("balance", {})
    _change(balance, [table], rename.name)
    _change(balance, ["reference"], rename.fighter)
    _change(balance, ["locked"], rename.path)
    if isinstance(balance.get("ranges"), dict):
        balance["ranges"] = {rename.path(path): span for path, span in balance["ranges"].items()}
    for _, goal in work.rows("goals"):
        _change(goal, ["attacker", "target"], rename.fighter)
        if goal.get("table") == table:
            _change(goal, ["rows", "order"], rename.name)
        if goal.get("table") == OTHER[table]:
            _change(goal, ["against"], rename.name)


class _Rename:
    """The new spelling of each kind of text that can name a row."""

    def __init__(self, work: Work, table: str, old: str, new: str) -> None:
        self.table, self.old, self.new = table, old, new
        self.slots = [name for name, field in work.fields("fighters").items() if field.table == table]

    def name(self, text: str) -> str:
        return self.new if names.match(text, [self.old]) else text

    def path(self, text: str) -> str:
        """As in `weapons.Mace.dice`."""
        top, *rest = phrases.path(text)
        if names.match(top, [self.table]) and rest and names.match(rest[0], [self.old]):
            return ".".join([top, phrases.spell_key(self.new), *phrases.split(text, ".")[2:]])
        return text

    def fighter(self, text: str) -> str:
        """As in `hero,weapon=Mace`."""
        if "=" not in text:
            return self.name(text) if self.table == "fighters" else text
        name, changes = before = phrases.fighter(text)
        changes = dict(changes)
        slots = [path for path in changes if names.match(phrases.path(path)[0], self.slots)]
        _change(changes, slots, self.name)
        name = self.name(name) if self.table == "fighters" else name
        spelled = [f"{path}={phrases.spell_value(value)}" for path, value in changes.items()]
        return text if (name, changes) == before else ",".join([phrases.spell_value(name), *spelled])


def _change(row: dict[str, Any], fields: list[str], change: Callable[[str], str]) -> None:
    for field in set(fields) & set(row):
        with suppress(TiltyardError):  # text that does not parse refers to nothing
            row[field] = _each_text(row[field], change)


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _each_text(part, change) for key, part in value.items()}
    if isinstance(value, list):
        return [_each_text(part, change) for part in value]
    return change(value) if isinstance(value, str) else value
