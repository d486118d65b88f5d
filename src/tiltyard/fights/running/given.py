"""Values that a user forces, such as that an attack hits.

A given value replaces the roll, choice or noted value with its label. This is an intervention, and not
conditioning: the odds of what came before it do not change.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.messages import remedy
from tiltyard.rules.chances import Chance, one_of
from tiltyard.rules.faults import GivenError

T = TypeVar("T")


class Given:
    def __init__(self, values: Mapping[str, Any]) -> None:
        self.values = dict(values)
        self._by_key = {names.key(label): value for label, value in values.items()}
        self._met: dict[str, None] = {}

    def wants(self, label: str) -> bool:
        if not self._by_key:
            return False
        self._met[label] = None
        return names.key(label) in self._by_key

    def numbers_after(self, label: str) -> list[int]:
        """Those that follow a label in the given ones, as 2 does in "hit_2"."""
        ends = (key.removeprefix(names.key(label)) for key in self._by_key)
        return [int(each) for each in ends if re.fullmatch("[0-9]{1,4}", each) and int(each) > 1]

    def of(self, label: str) -> Any:
        return self._by_key[names.key(label)]

    def rolled(self, label: str, chance: Chance) -> Any:
        return self._read(label, chance.force)

    def among(self, label: str, options: Sequence[T]) -> T:
        found: T = self._read(label, lambda given: one_of(given, options))
        return found

    def noted(self, label: str, value: T, among: Sequence[T]) -> T:
        if among or isinstance(value, bool):
            options: Sequence[Any] = among or [True, False]
            flag_or_name: T = self.among(label, options)
            return flag_or_name
        found: T = self._read(label, lambda given: _like(given, value))
        return found

    def check_used(self) -> None:
        """Refuse a label that the rules never reached, which would otherwise be silently ignored."""
        for label in self.values:
            if names.match(label, self._met) is None:
                fault = remedy("given", label=label) + f': this attack never reaches a label "{label}".'
                nearest = "".join(
                    f' Did you mean "{each}"?' for each in names.near(label, self._met, sure=True)
                )
                raise GivenError(fault + f"{nearest} Its labels are: {', '.join(self._met) or 'none'}.")

    def _read(self, label: str, read: Callable[[Any], Any]) -> Any:
        try:
            return read(self.of(label))
        except TiltyardError as error:
            raise GivenError(remedy("given", label=label) + f": {error}") from None


def _like(given: Any, value: Any) -> Any:
    if type(value) is int and (type(given) is not int or abs(given) > 1_000_000):
        raise TiltyardError(f"expected a whole number, up to a million, not {str(given).lower()}.")
    return tuple(given) if isinstance(given, list) else given
