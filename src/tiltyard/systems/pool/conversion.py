"""From a game of `pool` to its written rules."""

from tiltyard.systems.conversion import Conversion, by_step, word
from tiltyard.systems.pool.fields import CLASSES

MOST_CARDS = 1_000


def convert(to: Conversion) -> None:
    options = to.options
    to.rename_starts(focus="focus_left", out="unconscious")
    if to.take_options("deck"):
        if sum(options.deck) > MOST_CARDS:
            to.refuse(f"its deck has more than {MOST_CARDS:,} cards.")
        steps = (str(step) for step, cards in enumerate(options.deck) for _ in range(cards))
        to.replace(r"(?<=pull = )\S+", f"1d{{{','.join(steps)}}}")
    if to.take_options("good_hit"):
        leads = [min(options.good_hit, default=0) - 1, *options.good_hit]
        dice = {lead: sum(lead >= each for each in options.good_hit) for lead in leads}
        to.set_grid("table", "good_hits", ["lead", "dice"], by_step(dice))
    if to.take_options("class_move", "loses_dodge_ties"):
        rows = (
            (word(each), rank, options.class_move.get(each, 0), each in options.loses_dodge_ties)
            for rank, each in enumerate(CLASSES, 1)
        )
        to.set_grid("table", "classes", ["class", "rank", "move", "loses_dodge_ties"], rows)
    for deck in ("effect_cards", "critical_cards"):
        if to.take_options(deck):
            # Cards that were left out are listed with 0, so that they are easy to put back.
            counts = dict.fromkeys(getattr(type(options)(), deck), 0) | getattr(options, deck)
            counts |= {} if any(counts.values()) else {"none": 1}
            to.set_grid("deck", deck, ["cards", "card"], [(n, word(card)) for card, n in counts.items()])
