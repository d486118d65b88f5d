"""The stated limits on dice, and the budget that refuses odds too costly to work out."""

from tiltyard import progress
from tiltyard.errors import LimitError

MOST_CHARACTERS = 1_000
MOST_NESTING = 30
MOST_MODIFIERS = 12  # on one term
MOST_DICE = 10_000  # in one term
MOST_SIDES = 100_000
MOST_THROWS = 100_000  # in one roll, explosions and rerolls included
LARGEST_NUMBER = 10**18  # typed or reached on the way

MOST_OUTCOMES = 250_000
MOST_DIGITS = 4_000  # in a chance's denominator: Python refuses to print more than 4,300
MOST_WORK = 1_000_000_000  # in units of about a nanosecond


class Work:
    """A budget that is charged before each step, so a refusal is quick and the same on every machine."""

    def __init__(self, text: str, budget: float = MOST_WORK) -> None:
        self.text = text
        self.left = budget

    def spend(self, cost: float) -> None:
        progress.checkpoint()
        self.left -= cost
        if self.left < 0:
            raise self._refusal("take more work than the limit allows")

    def allow_outcomes(self, outcomes: int) -> None:
        if outcomes > MOST_OUTCOMES:
            raise self._refusal(f"have more outcomes than the limit of {MOST_OUTCOMES:,}")

    def allow_bits(self, bits: float) -> None:
        if bits * 0.30103 > MOST_DIGITS:
            raise self._refusal(f"need fractions longer than the limit of {MOST_DIGITS:,} digits")

    def _refusal(self, cause: str) -> LimitError:
        return LimitError(f"the exact odds of {shown(self.text)} {cause}. Use fewer or smaller dice.")


def shown(text: str) -> str:
    """Text as a message quotes it: on one line, and not too long."""
    plain = "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text[:61])
    return f'"{plain[:57]}..."' if len(plain) > 60 else f'"{plain}"'
