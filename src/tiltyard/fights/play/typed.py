"""Dice and cards as a player types them."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from tiltyard.errors import TiltyardError
from tiltyard.rules.chances import Chance, spell, spelled_as


class TypedHand:
    def __init__(self, text: str) -> None:
        self.text, self.words = text, re.findall(r"[^\s,;]+", text)[::-1]
        self.typed = len(self.words)

    def face(self, faces: Sequence[int]) -> int:
        if not self.words:
            raise TiltyardError(
                f"that is too few dice ({self.typed}). Type every face, rerolls and explosions too."
            )
        word = self.words.pop()
        face = int(word) if re.fullmatch(r"[+-]?[0-9]{1,18}", word) else None
        if face == 0 and face not in faces and len(faces) in (10, 100):
            return faces[-1]  # as such dice are printed
        if face is None or face not in faces:
            raise TiltyardError(
                f"{word} is not a face of this die, which runs from {min(faces)} to {max(faces)}."
            )
        return face

    def card(self, cards: Sequence[tuple[Any, Fraction]]) -> Any:
        self.words.clear()
        return spelled_as(self.text, [card for card, _ in cards], "result")


def perform(chance: Chance, text: str) -> tuple[Any, str]:
    hand = TypedHand(text)
    outcome = chance.perform(hand)
    if hand.words:
        raise TiltyardError(f"that is too many dice: {chance} takes {hand.typed - len(hand.words)} here.")
    return outcome


class _Peek:
    """A hand that stops at the first thing asked of it."""

    class AskedError(Exception):
        pass

    def face(self, faces: Sequence[int]) -> int:
        raise self.AskedError

    def card(self, cards: Sequence[tuple[Any, Fraction]]) -> Any:
        if len(cards) > 1:
            raise self.AskedError(*(spell(card) for card, _ in cards))
        return cards[0][0]


def asks_for(chance: Chance) -> tuple[str, ...] | None:
    """The cards to pick among, or () for dice. None if there is nothing to roll."""
    try:
        chance.perform(_Peek())
    except _Peek.AskedError as asked:
        return asked.args
    return None
