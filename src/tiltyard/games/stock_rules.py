"""Making a stock system's rules a game's own, as written rules that its designer can change."""

import importlib
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

from tiltyard.errors import NotWrittenError, TiltyardError
from tiltyard.games.document import rewritten
from tiltyard.games.faults import GameError
from tiltyard.games.game import NEWEST_FORMAT, TABLES, Game, from_text, origin_of
from tiltyard.rules import schema
from tiltyard.systems import registry
from tiltyard.systems.conversion import Conversion, ConversionError


def with_rules(game: Game, *, trim: bool = False) -> Game:
    """The same game with `rules` in place of `system`, or a message that says why it cannot be.

    With `trim`, the rules leave out the branches of options that the game does not use.
    """
    if game.system.is_written and not trim:
        return game
    if not registry.is_stock(game.system):
        kind = "has written rules already" if game.system.is_written else "has its rules in a Python file"
        raise TiltyardError(
            f"{game.source} {kind}. Only a stock system's rules can be written out or trimmed."
        )
    to = Conversion(game)
    importlib.import_module(f"tiltyard.systems.{game.system.name}.conversion").convert(to)
    try:
        whole = _built(to, to.text)
    except GameError as error:
        fault = error.faults[0]
        to.refuse(f"in {'.'.join(map(str, fault.path))}, {fault.message}")
    return _trimmed(to, whole) if trim else whole


def written_out(game: Game, need: str) -> Game:
    """A stock game under its system's text. Otherwise a message, which begins with what needs that."""
    if not registry.is_stock(game.system):
        raise NotWrittenError(f"{need} needs written rules, and this system is in Python.")
    try:
        return _remembered_with_rules(game)
    except ConversionError as error:
        cause = str(error).removesuffix(" It still works as it is.")
        raise NotWrittenError(f"{need} needs written rules, and {cause}") from None


_remembered_with_rules = lru_cache(maxsize=4)(with_rules)


def in_the_terms_of(game: Game, other: Game) -> Game:
    """A game, with its stock rules written out if the other's rules began as those, so that cells compare."""
    if registry.is_stock(game.system) and other.system.is_written:
        with suppress(ConversionError):
            written = with_rules(game)
            if len(_names(other) & _names(written)) * 2 > len(_names(other)):
                return written
    return game


def _names(game: Any) -> set[str]:
    """A written game's tracks, and its fighters' columns."""
    return {*game.system.checked.tracks, *game.system.checked.declared.columns["fighter"]}


def _built(to: Conversion, rules: str) -> Game:
    data = {key: part for key, part in to.data.items() if key != "system"}
    data |= {"format": NEWEST_FORMAT, "rules": rules}
    return from_text(rewritten(origin_of(to.game).text, data), to.game.source)


def _trimmed(to: Conversion, whole: Game) -> Game:
    """What a goal or a balance setting names is kept, and so is any column that a row fills in."""
    from tiltyard.language.trimming import trimmed  # it loads the parser, which a stock game does without

    asked = [{key: part for key, part in goal.items() if key != "name"} for goal in to.data.get("goals", [])]
    named = set(re.findall(r"\w+", str([asked, to.data.get("balance")])))
    varied = {name for goal in whole.goals for name in (*goal.options, *re.findall(r"\w+", goal.over or ""))}
    settings: dict[str, Any] = {
        name: getattr(whole.options, field.attribute)
        for name, field in schema.describe(whole.system.options).items()
        if field.kind in ("flag", "choice") and name not in varied
    }
    tables = {kind: to.data.get(table, {}) for table, kind in TABLES.items()}

    def is_kept(table: str, name: str) -> bool:
        if table == "options":
            return name in varied
        return name in named or any(name in row for row in tables[table].values())

    rules = trimmed(to.text, settings, is_kept)
    declared = re.findall(r"(?m)^ +(\w+) =", re.findall(r"(?m)^options:\n((?: .*\n)*)", rules)[0])
    if "options" in to.data:
        to.data["options"] = {name: each for name, each in to.data["options"].items() if name in declared}
    return _built(to, rules)
