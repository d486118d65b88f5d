"""The stated limits on written rules, which make a stranger's game safe to open."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import NamedTuple

MOST_CHARACTERS = 100_000
MOST_NESTING = 16  # of brackets, and of blocks
MOST_DEPTH = 80  # of operations inside one another, through every define
MOST_NAME = 60  # characters
TOO_LONG = f"a word can have at most {MOST_NAME} plain characters."
MOST_TEXT = 2_000  # characters in one line of a sheet or one message
MOST_COLUMNS = 200  # under one heading
MOST_NUMBER = 1_000_000  # as written
MOST_VALUE = 1_000_000_000  # as worked out
MOST_REPEATS = 1_000  # of one line, counting the repeats around its own
MOST_TERMS = 25_000  # names, numbers and operations, with each define written out wherever it is used
MOST_INSTRUCTIONS = 4_000  # in the program of one block
MOST_PHASES = 2_000  # that a turn is cut into
MOST_WORK = 200_000  # terms worked out between one roll and the next
MOST_ROWS = 1_000  # of a lookup table; and faces of a die, cards of a deck and options of a choice
MOST_PARTS = 50  # of one column or track
MOST_FACES = 200  # dice in one list
MOST_FORMULA_WORK = 2_000  # terms worked out for a fighter's health, an ending or the start of a track


class Allowance(NamedTuple):
    """What the factored solver may spend on a fight before it is left to another method.

    A step is about one outcome of a roll, or 3 microseconds.
    """

    steps: int = 700_000
    steps_for_a_roll: int = 350_000  # to list the ways that some dice can fall
    is_hopeless: Callable[[], bool] = bool  # asked if the fight turns out to be large


ALLOWANCE = ContextVar("allowance", default=Allowance())  # noqa: B039 (it cannot be changed)
