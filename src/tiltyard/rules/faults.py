"""Turning an exception inside a rule into a message that points at the designer's own line."""

import inspect
import linecache
import re
import sysconfig
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import CodeType

from tiltyard import names
from tiltyard.errors import LimitError, RuleError, TiltyardError
from tiltyard.process import IN_BROWSER

PACKAGE = Path(__file__).parent.parent
ENGINE, INSTALLED, DESIGNERS = range(3)  # whose a file is, from least to most likely at fault
LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


class GivenError(TiltyardError):
    """A forced value that does not suit its label: the caller's fault, though it shows inside a rule."""


@contextmanager
def blaming_rules() -> Iterator[None]:
    """Run a system's own code. Whatever it raises becomes a RuleError."""
    try:
        yield
    except (RuleError, LimitError, GivenError):
        raise
    except RecursionError as error:
        raise RuleError(f"{place_of(error)}\nThis rule calls itself without end, or too deeply.") from error
    except Exception as error:
        if IN_BROWSER and isinstance(error, MemoryError):  # there is little there, and any rule may be last
            raise
        raise RuleError(f"{place_of(error)}\n{type(error).__name__}: {error}{_hint(error)}") from error


def _hint(error: Exception) -> str:
    if isinstance(error, AttributeError) and (found := re.search(r"no attribute '(\w+)'", str(error))):
        known = [*dir(error.obj), *getattr(type(error.obj), "model_fields", ())]
        if nearest := names.near(found[1], (each for each in known if not each.startswith(("_", "model_")))):
            return f". Did you mean `{nearest[0]}`?"
    return ""


def place_of(error: BaseException) -> str:
    """The innermost line of a traceback that the designer wrote; failing that, that any system has."""
    if isinstance(error, SyntaxError) and error.filename:
        return place(error.filename, error.lineno or 1)
    frames = traceback.extract_tb(error.__traceback__)
    frame = max(reversed(frames), key=lambda frame: ownership(frame.filename))
    return place(frame.filename, frame.lineno or 1) if ownership(frame.filename) else "in the rules:"


def place(filename: str, line: int) -> str:
    return f"{filename}, line {line}:\n    {linecache.getline(filename, line).strip()}"


def ownership(filename: str) -> int:
    path = Path(filename)
    if path.is_relative_to(PACKAGE):
        return INSTALLED if path.is_relative_to(PACKAGE / "systems") else ENGINE
    if filename.startswith(("<frozen", "<string>")):
        return ENGINE
    if filename.startswith(LIBRARIES):
        return INSTALLED if "-packages" in filename else ENGINE
    return DESIGNERS


def place_of_rule(rule: Callable[..., object]) -> str:
    """Where a rule is defined."""
    code = _code_of(rule)
    return place(code.co_filename, code.co_firstlineno) if code else "in the rules:"


def file_of_rule(rule: Callable[..., object]) -> str:
    code = _code_of(rule)
    return code.co_filename if code else "in the rules"


def owner_of(rule: Callable[..., object]) -> int:
    code = _code_of(rule)
    return ownership(code.co_filename) if code else ENGINE


def _code_of(rule: Callable[..., object]) -> CodeType | None:
    return getattr(inspect.unwrap(getattr(rule, "func", rule)), "__code__", None)
