"""Pools of d10s against Wounds On and soak, with effect cards on tens (Action Cards, at Age of Ravens)."""

import math
from typing import Literal, Self, get_args

from pydantic import model_validator

from tiltyard.language.limits import MOST_ROWS
from tiltyard.rules import Count, field
from tiltyard.systems import stock
from tiltyard.systems.rewriting import Text, by_step, word

Class = Literal["light", "medium", "heavy"]
Card = Literal[
    "bleeding", "extra_damage", "stunned", "knockdown", "unbalance", "funny_bone", "crippled", "killed"
]
CLASSES: tuple[Class, ...] = get_args(Class)
CARDS: tuple[Card, ...] = get_args(Card)


class Tables(stock.Tables):
    good_hit: tuple[int, ...] = field((3, 4), "One more die for each of these that the attacker leads by.")
    deck: tuple[Count, ...] = field((2, 3, 5, 7, 5, 2), "How many cards give each step of a pull, from 0 up.")
    effect_cards: dict[Card, Count] = field(dict.fromkeys(CARDS[:6], 1), "The effect deck: card to count.")
    critical_cards: dict[Card, Count] = field(dict.fromkeys(CARDS[6:], 1), "The critical deck.")
    class_move: dict[Class, int] = field(
        {"medium": -1, "heavy": -2}, "What each class of armor adds to its wearer's move, with closing."
    )
    loses_dodge_ties: tuple[Class, ...] = field(CLASSES[1:], "The classes of armor that lose dodge ties.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not any(self.deck):
            raise ValueError("the deck needs at least one card.")
        for counts in self.deck, self.effect_cards.values(), self.critical_cards.values():
            if sum(counts) // (math.gcd(*counts) or 1) > MOST_ROWS:
                raise ValueError(f"a deck is past the limit of {MOST_ROWS:,} cards.")
        return self

    def write(self, text: Text) -> None:
        if self.changes("deck"):
            common = math.gcd(*self.deck)
            steps = (str(step) for step, cards in enumerate(self.deck) for _ in range(cards // common))
            text.set_constant("pull", f"1d{{{','.join(steps)}}}")
        if self.changes("good_hit"):
            leads = [min(self.good_hit, default=0) - 1, *self.good_hit]
            dice = {lead: sum(lead >= each for each in self.good_hit) for lead in leads}
            text.set_grid("table", "good_hits", ["lead", "dice"], by_step(dice))
        if self.changes("class_move", "loses_dodge_ties"):
            rows = (
                (word(each), rank, self.class_move.get(each, 0), each in self.loses_dodge_ties)
                for rank, each in enumerate(CLASSES, 1)
            )
            text.set_grid("table", "classes", ["class", "rank", "move", "loses_dodge_ties"], rows)
        for deck in filter(self.changes, ("effect_cards", "critical_cards")):
            # Cards that were left out are listed with 0, so that they are easy to put back.
            counts = dict.fromkeys(getattr(Tables(), deck), 0) | getattr(self, deck)
            counts |= {} if any(counts.values()) else {"none": 1}
            common = math.gcd(*counts.values()) if sum(counts.values()) > MOST_ROWS else 1
            text.set_grid(
                "deck", deck, ["cards", "card"], [(n // common, word(x)) for x, n in counts.items()]
            )


system = stock.stock_system("pool")
