"""The stock systems: each is the text `rules.txt` in its package, followed by those that several share.

A game file of a stock system can replace a few of the text's grids from its `[options]`, as in
`effect_cards = { bleeding = 2 }`. A system's `Tables` declares those options, and writes them into the text.
"""

import hashlib
import os
import pickle
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, lru_cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

import pydantic

from tiltyard import language
from tiltyard.language.checking.rules import CheckedRules
from tiltyard.language.reading.source import Source
from tiltyard.language.system import WrittenSystem, system_of, unkept
from tiltyard.rules import Options
from tiltyard.systems.rewriting import Text

FOLDER = Path(__file__).parent
MOST_KEPT = 60  # files for one system, of about 200 kB each. Each set of options in use makes a few


class Tables(Options):
    """The options of a stock game that stand for grids of its rules."""

    def write(self, text: Text) -> None:
        """Put into the rules each of these that is not at its default."""

    def changes(self, *names: str) -> bool:
        plain = type(self)()
        return any(repr(getattr(self, each)) != repr(getattr(plain, each)) for each in names)


def tables_of(name: str) -> type[Tables]:
    found: type[Tables] = getattr(import_module(f"{__package__}.{name}"), "Tables", Tables)
    return found


def stock_system(name: str, options: Mapping[str, Any] | None = None) -> WrittenSystem:
    """The system for a game with these options.

    A fault in them is left for the game's own check to report.
    """
    model, text = tables_of(name), Text(text_of(name))
    if given := {key: value for key, value in (options or {}).items() if key in model.model_fields}:
        with suppress(pydantic.ValidationError):
            model.model_validate(given).write(text)
    return _system(name, text.rules)


@cache
def text_of(name: str) -> str:
    own = (FOLDER / name / "rules.txt").read_text("utf-8")
    shared = ["units.txt"] if "record model:" in own else []
    return own + "".join((FOLDER / each).read_text("utf-8") for each in (*shared, "closing.txt"))


@lru_cache(maxsize=64)
def _system(name: str, text: str) -> WrittenSystem:
    keeps = partial(_kept, name) if text == text_of(name) else unkept
    checked = keeps("checked", lambda: CheckedRules(Source(text)))
    stock = FOLDER / name / f"{name}.toml"
    return system_of(
        checked, partial(_system, name, text), tables_of(name), name=name, stock=stock, keeps=keeps
    )


def _kept(name: str, what: str, make: Callable[[], Any]) -> Any:
    """What is made of a stock text, kept on disk as Python keeps byte code, since checking takes 0.2 s."""
    path = _cache_folder(name) / f"{hashlib.sha256(f'{FOLDER} {what}'.encode()).hexdigest()[:24]}.pickle"
    stamp = hashlib.sha256((_language_stamp() + text_of(name)).encode()).digest()
    with suppress(Exception):  # it is missing, or damaged in any way
        kept = path.read_bytes()
        if kept[:32] == hashlib.sha256(stamp + kept[32:]).digest():
            return pickle.loads(kept[32:])
    packed = pickle.dumps(found := make())
    with suppress(OSError):  # the disk may be full
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(hashlib.sha256(stamp + packed).digest() + packed)
        for old in sorted(path.parent.glob("*.pickle"), key=os.path.getmtime)[:-MOST_KEPT]:
            old.unlink()
    return found


def _cache_folder(name: str) -> Path:
    """Beside the text; or in the user's cache if the package is read-only, as with compiled code."""
    if os.access(FOLDER / name, os.W_OK):
        return FOLDER / name / "__pycache__"
    from platformdirs import user_cache_path

    return user_cache_path("tiltyard") / "rules" / name


@cache
def _language_stamp() -> str:
    """It changes with any file of the packages that read and check rules."""
    top = Path(language.__file__).parent
    folders = (each for package in (top, top.with_name("dice")) for each in os.walk(package))
    files = (
        Path(folder, name) for folder, _, names in folders if "__pycache__" not in folder for name in names
    )
    return repr(sorted((each.name, (stat := each.stat()).st_mtime_ns, stat.st_size) for each in files))
