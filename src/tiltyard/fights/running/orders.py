"""A side's orders: plain or best tactics, with any options pinned or banned."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.games import phrases
from tiltyard.rules.chances import spell

T = TypeVar("T")


@dataclass(frozen=True)
class Orders:
    """Written `plain` or `best`, then any number of `,always=OPTION` and `,never=OPTION`.

    An option is named alone, or as `CHOICE.OPTION` where two choices share a name. Under written rules it
    may be followed by `if TEST`, and the order then holds only when the test does.
    """

    best: bool = False
    always: tuple[str, ...] = ()
    never: tuple[str, ...] = ()

    @classmethod
    def read(cls, text: str) -> "Orders":
        parts = phrases.split(text, ",")
        base = "plain" if "=" in parts[0] else names.find(parts.pop(0), ["plain", "best"], "tactics")
        found: dict[str, tuple[str, ...]] = {"always": (), "never": ()}
        for order, option in map(phrases.assignment, parts):
            found[names.find(order, found, "order")] += (phrases.unquoted(option),)
        for option in found["always"]:
            if names.match(option, found["never"]):
                raise TiltyardError(f"the tactics {text} both pin and ban {option}.")
        return cls(base == "best", **found)

    @property
    def has_tests(self) -> bool:
        return any(with_test(each)[1] for each in (*self.always, *self.never))

    def allowed(self, label: str, options: Sequence[T]) -> Sequence[T]:
        """The options left to pick from. A ban that would leave none is set aside."""
        if self.never:
            options = [
                each for each in options if not any(means(n, label, each) for n in self.never)
            ] or options
        for name in self.always:
            if pinned := [each for each in options if means(name, label, each)]:
                return pinned[:1]
        return options if self.best else options[:1]

    def __str__(self) -> str:
        orders = [f"always={name}" for name in self.always] + [f"never={name}" for name in self.never]
        return ",".join(["best" if self.best else "plain", *orders])


PLAIN = Orders()
BEST = Orders(best=True)


def means(name: str, label: str, option: Any) -> bool:
    """Whether `name` stands for this option of this choice."""
    choice, _, wanted = name.rpartition(".")
    if choice and names.key(choice) != names.key(label):
        return False
    if option is int:  # stands for any number that the rules may work out
        return bool(re.fullmatch(r"-?[0-9]+", wanted))
    if isinstance(option, bool):
        return wanted.lower() in (spell(option), str(option).lower())
    return wanted == str(option) or (
        not isinstance(option, int) and names.key(wanted) == names.key(str(option))
    )


def with_test(order: str) -> tuple[str, str]:
    """The option that an order names, and its test or ""."""
    name, *test = re.split(r"\s+(?:if|when)\s+", order, maxsplit=1)
    return phrases.unquoted(name), "".join(test)


def without_skill(orders: tuple[Orders, Orders]) -> tuple[Orders, Orders]:
    """Plain tactics, with the same options pinned and banned."""
    return replace(orders[0], best=False), replace(orders[1], best=False)


def both(tactics: str | tuple[str, str]) -> tuple[Orders, Orders]:
    """Each side's orders, from one text for both or a text each."""
    if isinstance(tactics, str):
        tactics = (tactics, tactics)
    if len(tactics) != 2:
        raise TiltyardError("tactics are one text for both sides, or a pair.")
    return Orders.read(tactics[0]), Orders.read(tactics[1])
