"""The places where fighters, balance settings and goals name a row."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.games import phrases
from tiltyard.games.game import TABLES
from tiltyard.games.goals import other_table
from tiltyard.games.nesting import Node
from tiltyard.games.phrases import Path

IN_BALANCE = {
    "weapons": "weapons",
    "armor": "armor",
    "reference": "fighter",
    "locked": "path",
    "ranges": "path",
}
Change = Callable[[Path, str, str], str]  # from a reference's place, table and name to its new name


def map_references(data: dict[str, Any], fields: Mapping[str, Node], change: Change) -> None:
    """Pass each reference through `change`, in place. `fields` are a fighter's."""

    def respelled(value: Any, at: Path, kind: str) -> Any:
        if isinstance(value, list):
            return [respelled(part, at, kind) for part in value]
        if isinstance(value, dict) and kind == "path":
            return {respelled(key, at, kind): part for key, part in value.items()}
        if isinstance(value, dict):
            return {key: respelled(part, at, kind) for key, part in value.items()}
        with suppress(TiltyardError):  # text that does not parse refers to nothing
            if isinstance(value, str) and kind not in ("path", "side", "fighter"):
                return change(at, kind, value)
            if isinstance(value, str):
                return {"path": path, "side": side, "fighter": fighter}[kind](value, at)
        return value

    def gear(value: Any, at: Path, node: Node) -> Any:
        """A fighter's field, which may name rows at any depth."""
        if node.fields and isinstance(value, dict):
            return {
                key: gear(part, at, node.fields[key]) if key in node.fields else part
                for key, part in value.items()
            }
        if node.about.table:
            return respelled(value, at, node.about.table)
        if node.item and isinstance(value, dict):
            return {key: gear(part, at, node.item) for key, part in value.items()}
        return (
            [gear(part, at, node.item) for part in value] if node.item and isinstance(value, list) else value
        )

    def path(text: str, at: Path) -> str:
        """As in `weapons.Mace.dice`."""
        top, *rest = phrases.path(text)
        if (
            rest
            and (table := names.match(top, [*TABLES, *data]))
            and (new := change(at, table, rest[0])) != rest[0]
        ):
            return ".".join([top, phrases.spell_key(new), *phrases.split(text, ".")[2:]])
        return text

    def side(text: str, at: Path) -> str:
        """As in `hero+3*goblin`; but a fighter's own name may hold a + too."""
        units = phrases.side(text)
        whole = fighter(text, at) if "=" not in text or units == [(1, text)] else text
        if whole != text or units == [(1, text)] or text in data.get("fighters", {}):
            return whole
        renamed = [(count, fighter(each, at)) for count, each in units]
        spelled = (f"{count}*" * (count != 1) + _in_a_side(each) for count, each in renamed)
        return text if renamed == units else "+".join(spelled)

    def fighter(text: str, at: Path) -> str:
        """As in `hero,weapon=Mace`."""
        if "=" not in text:
            name = change(at, "fighters", phrases.unquoted(text))
            return text if name == phrases.unquoted(text) else name
        name, changes = before = phrases.fighter(text)
        name, changes = change(at, "fighters", name), dict(changes)
        for field, value in changes.items():
            if slot := names.match(phrases.path(field)[0], fields):
                changes[field] = gear(value, at, fields[slot])
        spelled = [f"{field}={phrases.spell_value(value)}" for field, value in changes.items()]
        return text if (name, changes) == before else ",".join([phrases.spell_value(name), *spelled])

    for name, row in data.get("fighters", {}).items():
        for field in fields.keys() & row.keys():
            row[field] = gear(row[field], ("fighters", name, field), fields[field])
    for at, row, kinds in _settings(data):
        for field in filter(row.__contains__, kinds):
            row[field] = respelled(row[field], (*at, field), kinds[field])


def _in_a_side(fighter: str) -> str:
    return fighter if "=" in fighter or fighter[0] in "\"'" else phrases.spell_value(fighter)


def _settings(data: dict[str, Any]) -> Iterator[tuple[Path, Any, Mapping[str, str]]]:
    """The balance settings and each goal, with what their fields name: rows, a fighter or a path."""
    yield ("balance",), data.get("balance", {}), IN_BALANCE
    for index, goal in enumerate(data.get("goals", [])):
        kinds = {"attacker": "side", "target": "side"}
        if (table := str(goal.get("table"))) in (*TABLES, *data):
            kinds |= {"rows": table, "order": table, "no_worse_than": table, "against": other_table(table)}
        yield ("goals", index), goal, kinds
