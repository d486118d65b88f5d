"""A fighter's state, as the reports of a battle count it."""

from tiltyard import names
from tiltyard.rules import System

# One who is DOWN still has turns, one who is FALLEN is out but alive, and one who is GONE has left.
STANDING, DOWN, FALLEN, DEAD, GONE = range(5)
WAYS_TO_LEAVE = ("fled", "yielded", "surrendered", "routed")


def state_of(system: System, ending: str | None, is_down: bool) -> int:
    if ending is None or is_down:
        return DOWN if is_down else STANDING
    return DEAD if system.is_death(ending) else GONE if names.key(ending) in WAYS_TO_LEAVE else FALLEN
