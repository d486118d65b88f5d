"""Dice rolled for their total, and one of a list picked at random."""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cached_property

from tiltyard import dice
from tiltyard.rules.chances import Chance, Counts, Draw, Hand, Successes, Total, Weights

NEGLIGIBLE = 10**14  # exploding dice leave out their least likely totals, up to a chance of 1 in this
NANOSECONDS_IN_A_STEP = 3_000


class Sum(Chance):
    """Every total is carried through the lines that follow, so an endless tail is cut short."""

    def __init__(self, text: object) -> None:
        self._whole = Total(dice.parse(str(text)))

    def __str__(self) -> str:
        return str(self._whole)

    def perform(self, hand: Hand) -> tuple[int, str]:
        return self._whole.perform(hand)

    def weights(self) -> list[tuple[int, int]]:
        return list(self._weights.items())

    @property
    def missing(self) -> float:
        total = self._whole.dice.distribution().total
        return (total - sum(self._weights.values())) / total

    @cached_property
    def _weights(self) -> dict[int, int]:
        found = self._whole.dice.distribution()
        weights, spare = dict(found.weights), found.total // NEGLIGIBLE if found.missing else 0
        self.work = int(found._work // NANOSECONDS_IN_A_STEP) + len(weights)
        for total in sorted(weights, key=weights.__getitem__) if spare else ():
            spare -= weights[total]
            if spare < 0:
                break
            del weights[total]
        return weights


class Pick(Chance):
    """A face of a die with symbols, a card of a pile, or a member of a group.

    Each is as likely as the next.
    """

    def __init__(self, items: Sequence[Hashable], what: str) -> None:
        self._draw, self._what = Draw(tuple(Counter(items).items())), what

    def __str__(self) -> str:
        return self._what

    def perform(self, hand: Hand) -> tuple[Hashable, str]:
        return self._draw.perform(hand)[0], self._what

    def weights(self) -> Weights:
        return self._draw.weights()


def counted(number: int, die: object, *marks: int) -> Chance:
    """Like dice, rolled for how many reach a mark, or each of several."""
    kind = Counts if marks[1:] else Successes
    return kind(max(number, 0), dice.parse(str(die)), tuple(sorted(marks)))
