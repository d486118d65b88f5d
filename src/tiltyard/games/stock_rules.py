"""Making a stock system's rules a game's own, as written rules that its designer can change."""

import re
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache
from typing import Any

from tiltyard.errors import NotWrittenError, TiltyardError
from tiltyard.games.document import rewritten
from tiltyard.games.faults import GameError
from tiltyard.games.game import NEWEST_FORMAT, TABLES, Game, from_text, origin_of
from tiltyard.rules import schema
from tiltyard.systems import registry


def with_rules(game: Game, *, trim: bool = False) -> Game:
    """The same game with `rules` in place of `system`, or a NotWrittenError that says why it cannot be.

    With `trim`, the rules leave out the branches of options that the game does not use.
    """
    if "rules" in game.data and not trim:
        return game
    if not registry.is_stock(game.system):
        kind = "has written rules already" if game.system.is_written else "has its rules in a Python file"
        raise TiltyardError(
            f"{game.source} {kind}. Only a stock system's rules can be written out or trimmed."
        )
    try:
        whole = _whole(game)
    except NotWrittenError as error:
        raise NotWrittenError(
            f"{game.source} cannot have its rules written out yet: {error} It still works as it is."
        ) from None
    return _trimmed(whole) if trim else whole


@lru_cache(maxsize=4)
def _whole(game: Game) -> Game:
    from tiltyard.systems import stock

    data, system = deepcopy({key: x for key, x in game.data.items() if key != "system"}), game.system
    rules, gone = system.checked.source.text, list(stock.tables_of(system.name).model_fields)  # type: ignore[attr-defined]
    for option in gone:
        if any(option in goal.options for goal in game.goals):
            raise NotWrittenError(f"a goal sets the option {option}, which the written rules do not have.")
        data.get("options", {}).pop(option, None)
    try:
        return _built(game, data | {"format": NEWEST_FORMAT, "rules": rules})
    except GameError as error:
        fault = error.faults[0]
        raise NotWrittenError(f"in {'.'.join(map(str, fault.path))}, {fault.message}") from None


def in_the_terms_of(game: Game, other: Game) -> Game:
    """A game, with its stock rules written out if the other's rules began as those, so that cells compare."""
    if registry.is_stock(game.system) and "rules" in other.data:
        with suppress(NotWrittenError):
            written = with_rules(game)
            if len(_names(other) & _names(written)) * 2 > len(_names(other)):
                return written
    return game


def _names(game: Any) -> set[str]:
    """A written game's tracks, and its fighters' columns."""
    return {*game.system.checked.tracks, *game.system.checked.declared.columns["fighter"]}


def _built(game: Game, data: dict[str, Any]) -> Game:
    return from_text(rewritten(origin_of(game).text, data), game.source)


def _trimmed(whole: Game) -> Game:
    """What a goal or a balance setting names is kept, and so is any column that a row fills in."""
    from tiltyard.language.trimming import trimmed, unused_columns  # a stock game does without the parser

    data = dict(whole.data)
    asked = [{key: part for key, part in goal.items() if key != "name"} for goal in data.get("goals", [])]
    named = set(re.findall(r"\w+", str([asked, data.get("balance")])))
    varied = {name for goal in whole.goals for name in (*goal.options, *re.findall(r"\w+", goal.over or ""))}
    settings: dict[str, Any] = {
        name: getattr(whole.options, field.attribute)
        for name, field in schema.describe(whole.system.options).items()
        if field.kind in ("flag", "choice") and name not in varied
    }
    tables = {kind: data.get(table, {}) for table, kind in TABLES.items()}
    system: Any = whole.system
    used = {*named, *(name for row in tables["fighter"].values() for name in (*row, *row.get("start", ())))}
    settings |= {name: each for name, each in unused_columns(system.checked).items() if name not in used}

    def is_kept(table: str, name: str) -> bool:
        if (table, name) in system.checked.unmentioned:  # such as a weight that counts outside the fight
            return True
        if table == "options":
            return name in varied
        return name in named or any(name in row for row in tables.get(table, {}).values())

    rules = trimmed(data["rules"], settings, is_kept)
    declared = re.findall(r"(?m)^ +(\w+) =", re.findall(r"(?m)^options:\n((?: .*\n)*)", rules)[0])
    if "options" in data:
        data["options"] = {name: each for name, each in data["options"].items() if name in declared}
    return _built(whole, data | {"rules": rules})
