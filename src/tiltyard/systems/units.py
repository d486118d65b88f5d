"""Units of several kinds of model, as `wargame` and `firepower` share them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, cast

from tiltyard.rules import Fields, Fighter, field

if TYPE_CHECKING:
    from tiltyard.systems.conversion import Conversion

F = TypeVar("F", bound=Fighter)
MOST_KINDS = 12  # of model in a unit, and of weapon on a model
ABOUT_WEAPONS = "Further weapons that each of its own models uses, in this order, after `weapon`."
ABOUT_MODELS = "Other kinds of model, such as a leader. They fall in this order, after its own `models`."


class Models(Fields):
    """Some models that differ from the rest of their unit. What is left out is as the unit has it."""

    name: str = field("", "What its sheet calls them.")
    models: int = field(1, "How many there are.", least=1, most=200)
    falls_first: bool = field(False, "They are casualties before the unit's own models.")


def kinds_of(unit: F, others: Sequence[Any], **for_others: Any) -> tuple[F, ...]:
    """Each kind of model as a unit of its own: the unit's own models, and then the others as listed."""
    own: dict[str, Any] = {name: getattr(unit, name) for name in type(unit).model_fields}
    found: list[dict[str, Any]] = [own | {"other_models": ()}]
    for other in others:
        differing = {name: value for name, value in other if value is not None and name in own}
        found.append(found[0] | for_others | ({"other_weapons": ()} if other.weapon else {}) | differing)
    return cast(tuple[F, ...], tuple(type(unit).model_construct(**each) for each in found))


def casualty_order(others: Sequence[Models]) -> list[int]:
    """The places of a unit's kinds, from the first to fall."""
    places = [(place, each.falls_first) for place, each in enumerate(others, 1)]
    return [*(at for at, early in places if early), 0, *(at for at, early in places if not early)]


def survivors(sizes: Sequence[int], order: Sequence[int], left: int) -> list[int]:
    """What each kind has of its size, in models or wounds, when the whole unit has so much left."""
    found = [0] * len(sizes)
    for place in reversed(order):
        found[place] = min(left, sizes[place])
        left -= found[place]
    return found


def majority(values: Iterable[tuple[int, int]]) -> int:
    """Of (value, models) in the order of casualties: the value of most models, or on a tie, of the first."""
    counts = Counter[int]()
    for value, models in values:
        if models:
            counts[value] += models
    return max(counts, key=counts.__getitem__)


def check_size(unit: Any) -> None:
    lists = [unit.other_models, unit.other_weapons, *(each.other_weapons or () for each in unit.other_models)]
    if max(map(len, lists)) > MOST_KINDS:
        raise ValueError(f"other_models and other_weapons can each list at most {MOST_KINDS}.")


def check_conversion(to: "Conversion", can_attack: Callable[[Any], bool]) -> None:
    """Refuse the units that written rules would get wrong."""
    to.refuse_fields("other_models")
    for name, unit in to.game.fighters.items():
        if len({each.name for each in unit.weapons}) < len(unit.weapons):
            to.refuse(f'the unit "{name}" lists one weapon twice.')
        if unit.other_weapons and not all(map(can_attack, unit.weapons)):
            to.refuse(
                f'the unit "{name}" has several weapons, so each needs an attack, and one must be its weapon.'
            )
