"""The one cache of work that is kept from fight to fight. It shares only what is sure to be right.

Written rules are handed stand-ins that record which figures they read, so a new weapon leaves the
table of wounds standing, and tables last as long as the process. A designer's Python gets the real fighters,
and may read any variable, so its tables serve only fighters who are alike, for one call of the public
interface.
"""

import threading
from collections.abc import Callable, Hashable
from itertools import islice
from typing import Any, TypeVar

from tiltyard.fights.transitions.tables import Tables
from tiltyard.rules import Options, System

KEPT_OPTIONS = 6  # sets of options whose tables are kept
KEPT_SIZE = 4_000_000  # edges in the tables of one set
KEPT_ANSWERS = 100_000
KEPT_ROLLS = 4_096
KEPT_PLAYS = 24  # of 4 MB each

T = TypeVar("T")


class Cache:
    """Written rules read nothing but the game, so their work holds for good.

    A designer's Python may read anything, such as a notebook's variable that has changed since. Its work is
    shared only within one `question`, which is any value that stands for one call of the public interface.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.clear()

    def clear(self) -> None:
        with self._lock:
            self._tables: dict[Hashable, Tables] = {}
            self._answers: dict[Hashable, Any] = {}
            self._rolls: dict[Any, Any] = {}
            self._plays: dict[Hashable, Any] = {}
            self._last_options: tuple[Any, str] = None, ""
            self.last_play: tuple[Hashable, Any] | None = None  # it is asked for again with each answer

    @staticmethod
    def scope(system: System, question: Hashable) -> Hashable:
        """What must be the same, beside the game, for work to be shared."""
        return system if system.is_written else (system, question)

    def tables(self, system: System, options: Options, question: Hashable, in_battle: bool = False) -> Tables:
        key = (self.scope(system, question), self._spelled(options), in_battle)
        with self._lock:
            tables = self._tables.pop(key, None)
            if tables is None or tables.size > KEPT_SIZE or tables.has_run_out:
                tables = Tables(system, options, rolls=self.rolls(system), in_battle=in_battle)
            self._tables[key] = tables
            if len(self._tables) > KEPT_OPTIONS:
                del self._tables[next(iter(self._tables))]
            return tables

    def _spelled(self, options: Options) -> str:
        last = self._last_options
        if last[0] is not options:
            last = self._last_options = options, repr(options)
        return last[1]

    def rolls(self, system: System) -> dict[Any, Any]:
        """The outcomes of each kind of roll."""
        if len(self._rolls) > KEPT_ROLLS:
            self._rolls = {}
        return self._rolls if system.is_written else {}

    def play(self, key: Hashable, learn: Callable[[], T]) -> T:
        """Learned play, which is too large to keep much of."""
        found: T = self._plays.get(key) or learn()
        with self._lock:
            self._plays = dict([*self._plays.items(), (key, found)][-KEPT_PLAYS:])
        return found

    def answer(self, key: Hashable) -> Any:
        """What was kept under a key that begins with a `scope`, or None."""
        return self._answers.get(key)

    def keep(self, key: Hashable, answer: Any) -> None:
        with self._lock:
            self._answers[key] = answer
            if len(self._answers) > KEPT_ANSWERS:
                for old in list(islice(self._answers, KEPT_ANSWERS // 4)):
                    del self._answers[old]


CACHE = Cache()


def clear_cache() -> None:
    """Free the tables and answers that this process has kept. No figure depends on them."""
    CACHE.clear()
