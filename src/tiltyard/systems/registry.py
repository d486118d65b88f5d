"""Finding a system by name: in a rules file, among the stock systems, or at an installed entry point."""

import importlib
import linecache
import pkgutil
import re
import sys
import threading
import zlib
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from types import ModuleType

from tiltyard import files, names
from tiltyard.errors import RuleError, TiltyardError
from tiltyard.messages import remedy
from tiltyard.rules import System
from tiltyard.rules.faults import blaming_rules
from tiltyard.rules.system import no_house_rules

ENTRY_POINTS = "tiltyard.systems"
MOST_RULES_BYTES = 1_000_000

_running = threading.RLock()


@dataclass(frozen=True)
class RulesFile:
    """A designer's Python file. It carries its text, so that another process or machine can run it too."""

    path: str
    text: str

    @classmethod
    def read(cls, path: str | Path) -> "RulesFile":
        return cls(str(path), files.decode(files.read(path, MOST_RULES_BYTES), str(path)))


Rules = RulesFile | System | None


def find(name: str, rules: Rules = None) -> System:
    system = match(name, rules)
    if system is None:
        fault = names.unknown(name, known(rules), "system")
        raise TiltyardError(f"{fault} " + remedy("own_system"))
    return system


def match(name: str, rules: Rules = None) -> System | None:
    """The system of that name, if any. The designer's own comes before a stock one."""
    own = own_systems(rules)
    if found := names.match(name, own):
        return own[found]
    if found := names.match(name, stock_names()):
        system: System = importlib.import_module(f"tiltyard.systems.{found}").system
        return system
    found = names.match(name, _installed_names())
    return _installed(found) if found else None


def known(rules: Rules = None) -> list[str]:
    return list(dict.fromkeys([*own_systems(rules), *stock_names(), *_installed_names()]))


@cache
def stock_names() -> list[str]:
    return [each.name for each in pkgutil.iter_modules([str(Path(__file__).parent)]) if each.ispkg]


def is_stock(system: System) -> bool:
    return system.is_written and system.name in stock_names()


def under_options(system: System, options: object) -> System:
    """A stock system with the grids that a game's options replace; or any other as it is."""
    if not (is_stock(system) and isinstance(options, dict)):
        return system
    from tiltyard.systems.stock import stock_system

    return stock_system(system.name, options)


def own_systems(rules: Rules) -> dict[str, System]:
    if isinstance(rules, RulesFile):
        with _running:  # or two threads could each make a system of their own from one file
            return _run(rules)
    return {rules.name: rules} if rules else {}


@lru_cache(maxsize=32)
def _run(rules: RulesFile) -> dict[str, System]:
    module = ModuleType(f"tiltyard_rules_{zlib.crc32(repr(rules).encode()):x}")
    module.__file__ = rules.path
    sys.modules[module.__name__] = module  # pydantic and dataclasses look a class's module up by name
    linecache.cache[rules.path] = (len(rules.text), None, rules.text.splitlines(True), rules.path)
    with blaming_rules():
        try:
            exec(compile(rules.text, rules.path, "exec"), vars(module))
        except (ImportError, AttributeError) as error:
            named = re.search(r"'tiltyard\.systems\.(\w+)", str(error))
            if named and named[1] in stock_names():
                raise RuleError(f"{rules.path}: " + no_house_rules(named[1])) from None
            raise
    found = [each for each in vars(module).values() if isinstance(each, System) and not is_stock(each)]
    if not found:
        raise RuleError(f"{rules.path} defines no system. It needs a line such as `system = System(...)`.")
    return {system.name: system for system in found}


def _installed_names() -> list[str]:
    from importlib.metadata import entry_points

    return sorted(entry_points(group=ENTRY_POINTS).names)


def _installed(name: str) -> System:
    from importlib.metadata import entry_points

    point = entry_points(group=ENTRY_POINTS)[name]
    with blaming_rules():
        system = point.load()
    if not isinstance(system, System) or names.key(system.name) != names.key(name):
        raise RuleError(f'the entry point "{name}" ({point.value}) must be a System of that name.')
    return system
