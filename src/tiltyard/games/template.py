"""A game file to start from: a stock game, with every option and field explained in comments."""

import re
import textwrap
from pathlib import Path

from tiltyard import files, names
from tiltyard.errors import TiltyardError
from tiltyard.games.game import TABLES, Game, GameLike, check_game_file, load, model_of, tables_of, with_data
from tiltyard.games.phrases import toml
from tiltyard.rules import schema
from tiltyard.systems import registry


def new(
    game: GameLike,
    path: str | Path,
    *,
    force: bool = False,
    empty: bool = False,
    with_rules: bool = False,
    trim: bool = False,
) -> None:
    """Write a game, usually a system's stock game, as a commented file to edit; if `empty`, with no rows.

    `with_rules` writes out a stock system's rules, to be changed. `trim` does too, but leaves out the
    branches of options that the game does not use.
    """
    output, found = check_game_file(path, force=force), load(game)
    found = emptied(found) if empty else found
    if with_rules or trim:
        from tiltyard.games import stock_rules

        found = stock_rules.with_rules(found, trim=trim)
    output.write(commented(found))


def new_system(path: str | Path, *, force: bool = False) -> None:
    """Write a small working system in Python, to grow into your own."""
    if Path(path).suffix != ".py":
        raise TiltyardError(f"a system is a Python file, so end its name with .py, not {path}.")
    files.write(path, (Path(registry.__file__).with_name("starter.py")).read_bytes(), force=force)


def emptied(game: Game) -> Game:
    """A game's rules and options, without its rows or the goals that speak of them."""
    return with_data(
        game, {k: part for k, part in game.data.items() if k not in (*tables_of(game), "balance", "goals")}
    )


def commented(game: Game) -> str:
    text = game.to_toml()
    if "rules" in game.data:  # they explain their own columns and options
        return text
    if not re.search(r"^\[options[].]", text, re.MULTILINE) and "options" not in game.data:
        text = re.sub(r"^(?=(?:#.*\n)*\[)|\Z", "[options]\n\n", text, count=1, flags=re.MULTILINE)
    text = re.sub(
        r"^\[options\]\n", lambda found: found[0] + _options(game), text, count=1, flags=re.MULTILINE
    )
    for table in TABLES:
        if first := re.search(rf"^(?:#.*\n)*\[{table}[].]", text, re.MULTILINE):
            text = text[: first.start()] + _legend(game, table) + text[first.start() :]
        elif model_of(game, table) and table not in game.data:
            text = f"{text.rstrip()}\n\n{_legend(game, table).rstrip()}\n"
    return text


def meaning(field: schema.Field) -> str:
    """A field's explanation, with its choices."""
    choices = names.listed((toml(choice) for choice in field.choices), "or")
    return f"{field.about} ({choices})".strip() if choices else field.about


def _options(game: Game) -> str:
    fields = schema.describe(game.system.options).values()
    unset = [field for field in fields if field.name not in game.data.get("options", {})]
    entries = [
        f"\n{_comment(meaning(field))}\n"
        + f"# {field.name} = {toml(field.default)}\n" * (field.default is not None)
        for field in unset
    ]
    how = "# Each option is shown at its default. To change one, remove its # and edit it.\n"
    return how + "".join(entries) if unset else ""


def _legend(game: Game, table: str) -> str:
    model = model_of(game, table)
    fields = schema.describe(model).values() if model else []
    lines = [_comment(f"{field.name}: {meaning(field)}", "#   ") for field in fields]
    how = "Copy a row to add one" if game.data.get(table) else f"Each begins with a line [{table}.NAME]"
    return "\n".join([f"# ---- {table.capitalize()}. {how}. Its fields:", *lines, "", ""])


def _comment(text: str, lead: str = "# ") -> str:
    return textwrap.fill(text, 110, initial_indent=lead, subsequent_indent=f"{lead}  ")
