"""The parts of a game that a system gives fields to: its options, weapons, armor and fighters."""

from collections.abc import Callable
from typing import Any, ClassVar

import pydantic

from tiltyard import names
from tiltyard.rules.fields import Fields, field

FILLED_IN = ("name", "options")  # a row's fields that the game supplies, and a game file does not
LIKE, INHERITS = "like", "like another"  # a field that names a row to copy: in a game file, and in Python
BARE_NAMES = frozenset({"none", "unarmed", "barehands", "unarmored", "unarmoured", "noarmor", "noarmour"})


class Options(Fields):
    """A system's optional rules and the numbers that belong to no row."""

    _retired: ClassVar[tuple[str, ...]] = ()  # options that a release once had, which stored games may set


class Row(Fields):
    """A named row of one of a game's tables."""

    name: str = pydantic.Field("", exclude=True)
    cost: float = field(0, "What it costs outside the fight, in any unit.", also=["price"], drawback="more")
    note: str = field("", "A remark. It does not touch a fight.", also=["notes", "special", "comment"])

    def __hash__(self) -> int:
        return hash(self.name)


class Gear(Row):
    """A weapon or an armor. A fighter's field of this type is filled in by naming a row."""

    table: ClassVar[str]
    kind_name: ClassVar[str]

    bare: bool = field(False, "It stands for bare hands or no armor, which balance reports leave out.")

    @property
    def is_bare(self) -> bool:
        return self.bare or names.key(self.name) in BARE_NAMES

    @property
    def is_ranged(self) -> bool:
        """Ranged rows are compared apart from melee. Override this if no field is named `ranged`."""
        return bool(getattr(self, "ranged", False))

    @pydantic.model_validator(mode="wrap")
    @classmethod
    def _look_up(cls, value: Any, check: Callable[[Any], Any], info: pydantic.ValidationInfo) -> Any:
        if not isinstance(value, str):
            return check(value)
        rows = (info.context or {}).get(cls.table, {})
        return rows[names.find(value, rows, cls.kind_name)]


class Weapon(Gear):
    """A row of the `weapons` table."""

    table = "weapons"
    kind_name = "weapon"


class Armor(Gear):
    """A row of the `armor` table."""

    table = "armor"
    kind_name = "armor"


class Fighter(Row):
    """A fighter's fixed figures. What changes in a fight belongs in its condition."""

    options: Any = None
    start: dict[str, Any] = field({}, "Fields of its condition to begin with, if it begins hurt.")

    def unfit(self) -> str | None:
        """Why this fighter cannot fight under the game's options, if so. The rest of the game still can."""
        return None

    def misreadings(self) -> list[str]:
        """Warnings about fields that people often mean another way: how each is read, and what to write."""
        return []
