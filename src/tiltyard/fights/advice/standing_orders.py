"""Advice for any fight of written rules, as standing orders that are then followed and scored.

Orders are proposed by how much regret they remove from the decisions that were observed, and each is kept
only if the side really does better with it.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tiltyard import names
from tiltyard.fights.advice.adviser import best_signs
from tiltyard.fights.advice.observing import Decision, signs
from tiltyard.fights.running.orders import Orders
from tiltyard.rules.chances import spell

MOST_ORDERS, MOST_TRIALS = 6, 20
WORTH_A_LINE = 0.004  # of score
WORTH_A_SIGN = 1.15  # times the regret that an order removes without it


class Order(NamedTuple):
    label: str
    option: Any
    tests: tuple[tuple[str, str], ...]  # each in the rules' words, and in plain words
    applies: Any  # by decision of its choice

    def __str__(self) -> str:
        return f"{self.label}.{self.option}" + f" if {' and '.join(test for test, _ in self.tests)}" * bool(
            self.tests
        )


class _Choice:
    """The decisions of one open choice.

    Of like options, the first stands for them all, as it does in an order.
    """

    def __init__(self, label: str, made: Sequence[Decision]) -> None:
        self.label = label
        self.options = list(dict.fromkeys(option for each in made for option in each.options))
        regrets = [
            {x: max(each.scores) - each.scores[each.options.index(x)] for x in each.options} for each in made
        ]
        self.regret = np.array([[each.get(option, np.nan) for option in self.options] for each in regrets])
        self.first = np.array([self.options.index(each.options[0]) for each in made])
        quantities = dict.fromkeys(quantity for each in made for quantity in each.noticed)
        found = (
            sign
            for quantity in quantities
            for sign in signs(quantity, [each.noticed.get(quantity) for each in made])
        )
        self.signs = list(
            {
                holds.tobytes(): (test, words, holds)
                for test, words, holds in reversed(list(found))
                if holds.any() and not holds.all()
            }.values()
        )

    def proposals(self, orders: Sequence[Order]) -> Iterator[tuple[float, Order]]:
        """For each option, the best order to put before the others, with the regret that it removes."""
        taken = self.first.copy()
        for order in (each for each in reversed(orders) if each.label == self.label):
            taken[order.applies] = self.options.index(order.option)
        now = self.regret[np.arange(len(taken)), taken]
        holds = np.array([each[2] for each in self.signs], float).reshape(-1, len(taken))
        for number, option in enumerate(self.options):
            gain, best = np.nan_to_num(now - self.regret[:, number]), None
            for needed in (sorted(set(each)) for each in list(best_signs(holds, gain))[:3]):
                applies = holds[needed].all(axis=0) & ~np.isnan(self.regret[:, number])
                if (total := float(gain[applies].sum())) > (best[0] * WORTH_A_SIGN if best else 0):
                    best = (
                        total,
                        Order(self.label, option, tuple(self.signs[each][:2] for each in needed), applies),
                    )
            yield from [best] if best else []


def advise(made: Sequence[Decision], score_of: Callable[[Orders], float]) -> tuple[Orders, list[str]]:
    """One side's orders, built from its decisions; and the same in plain words.

    `score_of` gives the side's score under any orders.
    """
    by_label = {
        label: [each for each in made if each.label == label]
        for label in dict.fromkeys(x.label for x in made)
    }
    secret = {label: own for label, own in by_label.items() if own[0].mix is not None}
    choices = [_Choice(label, own) for label, own in by_label.items() if label not in secret]
    if len({frozenset(x for each in own for x in each.options) for own in secret.values()}) == 1:
        secret = {"": [each for own in secret.values() for each in own]}  # one choice, whoever goes first
    mixed = [order for label, own in secret.items() for order in _mixing(label, _mean_mix(own))]

    def as_orders(orders: Sequence[Order]) -> Orders:
        return Orders(always=(*map(str, orders), *mixed))

    orders, tried = list[Order](), set[str]()
    score = score_of(as_orders(orders))
    while len(orders) < MOST_ORDERS and len(tried) < MOST_TRIALS:
        proposed = [
            each for choice in choices for each in choice.proposals(orders) if str(each[1]) not in tried
        ]
        if not proposed:
            break
        tried.add(str(order := max(proposed, key=lambda each: each[0])[1]))
        if (better := score_of(as_orders([order, *orders]))) > score + WORTH_A_LINE:
            orders, score = [order, *orders], better
    lines = [
        line
        for choice in choices
        for line in _in_words(choice, [x for x in orders if x.label == choice.label])
    ]
    return as_orders(orders), lines + [
        line for label, own in secret.items() for line in _mix_in_words(label, own)
    ]


def _in_words(choice: _Choice, orders: Sequence[Order]) -> Iterator[str]:
    label, left, lines = names.words(choice.label), np.ones(len(choice.first), np.bool_), []
    for order in (each for each in orders if (each.applies & left).any()):
        left &= ~order.applies
        when = f" when {names.listed(words for _, words in order.tests)}" if order.tests else ""
        lines.append(f"choose {spell(order.option)}" + (when or " whenever you can" * bool(left.any())))
    if len(firsts := set(choice.first[left].tolist())) == 1:
        lines.append(f"choose {spell(choice.options[firsts.pop()])}")
    elif firsts:
        lines.append("take the first option on offer")
    for place, line in enumerate(lines):
        yield f"Otherwise {line}." if place else f"For {label}, {line}."


def _mean_mix(made: Sequence[Decision]) -> dict[Any, int]:
    """Each option's share of the picks, in whole percent."""
    totals = Counter[Any]()
    for each in made:
        for option, share in zip(each.options, each.mix or (), strict=True):
            totals[option] += 100 * share / len(made)  # type: ignore[assignment]
    bounds = np.rint(np.cumsum([0, *totals.values()])).astype(int)
    return {option: share for option, share in zip(totals, np.diff(bounds).tolist(), strict=True) if share}


def _mixing(label: str, mix: dict[Any, int]) -> Iterator[str]:
    """Orders that roll for each option in turn, so that each is taken with its share."""
    left = 100
    for option, share in mix.items():
        yield f"{label}.{option}".lstrip(".") + f" if 1d{left} <= {share}" * (share < left)
        left -= share


def _mix_in_words(label: str, made: Sequence[Decision]) -> Iterator[str]:
    def spelled(own: Sequence[Decision]) -> str:
        return ", ".join(f"{spell(option)} {share}%" for option, share in _mean_mix(own).items())

    yield (
        f"For {names.words(label)}, pick" if label else "Pick"
    ) + f" at random: {(usual := spelled(made))}."
    if (firsts := [each for each in made if each.is_first]) and spelled(firsts) != usual:
        yield f"That is the average. The best mix shifts as the fight goes, and begins as {spelled(firsts)}."
