"""Armor worn in layers and by location, as `stagger` and `bruise` both have it."""

from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator

from tiltyard.rules import Armor, field, unknown_name

EVERYWHERE = "everywhere"


class Layer(Armor):
    underlayer: bool = field(False, "It may be worn under another armor.", also=["stacks"])


L = TypeVar("L", bound=Layer)


def _by_location(worn: Any) -> Any:
    table = worn if isinstance(worn, dict) else {EVERYWHERE: worn}
    return {at: layers if isinstance(layers, list | tuple) else [layers] for at, layers in table.items()}


Suit = Annotated[dict[str, tuple[L, ...]], BeforeValidator(_by_location)]
"""The layers worn at each location."""

ABOUT_SUIT = "One armor or several layers, worn all over; or a table that says what covers each location."


def layers_at(suit: Mapping[str, Sequence[L]], location: str) -> tuple[L, ...]:
    return tuple(suit.get(location, suit.get(EVERYWHERE, ())))


def check_suit(suit: Mapping[str, Sequence[Layer]], locations: Collection[str]) -> None:
    for location, layers in suit.items():
        if location not in (*locations, EVERYWHERE):
            raise ValueError(f"in its armor, {unknown_name(location, locations, 'location')}")
        outer = [f'"{layer.name}"' for layer in layers if not layer.underlayer]
        if len(outer) > 1:
            raise ValueError(f"its armor has {' and '.join(outer)} together, but only an underlayer stacks.")
