"""A game's `[balance]` settings and its `[[goals]]`.

The rows and fighters that they name are looked up only when they are used, so that a table can be replaced or
a row renamed without making the whole game unreadable.
"""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, model_validator

from tiltyard.rules import Fields, field

OTHER = {"weapons": "armor", "armor": "weapons", "fighters": "fighters"}  # what each table is tried against
Flaw = Literal["duplicate", "dominated", "trap", "obvious_choice"]


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _as_range(value: Any) -> Any:
    is_pair = isinstance(value, list | tuple) and len(value) == 2
    if not is_pair or not all(isinstance(each, int) for each in value) or value[0] > value[1]:
        raise ValueError("expected the least and the most as whole numbers, as in [4, 12].")
    return tuple(map(int, value))


Names = Annotated[tuple[str, ...], BeforeValidator(_as_list)]
Range = Annotated[tuple[int, int], BeforeValidator(_as_range)]


class Balance(Fields):
    """How rows are compared, and what tuning may change."""

    reference: str | None = field(None, "The fighter who tries out each row. By default, the first.")
    tactics: str = field("plain", 'Both sides\' tactics: "plain" or "best".')
    threshold: float = field(0.45, "A score under this makes a trap or an obvious choice.", least=0, most=0.5)
    weapons: Names = field((), "The weapons, or classes, that armor is tried against. By default, all.")
    armor: Names = field((), "The armor, or classes, that weapons are tried against. By default, all.")
    long_fight: float = field(30, "A matchup drags if it lasts more rounds than this on average.", least=1)
    ranges: dict[str, Range] = field({}, 'What tuning may set a cell to, as in "weapons.*.dice" = [4, 12].')
    locked: Names = field((), 'What tuning must leave alone, such as "weapons.Mace" or "armor.*.soak".')


class Goal(Fields):
    """One of three kinds: flaws to `forbid`, bounds on a `measure`, or an `order` by a `measure`."""

    name: str = field("", "The goal in your own words.")
    table: Literal["weapons", "armor", "fighters"] | None = field(None, "The table whose rows it is about.")
    rows: Names = field((), "The rows or classes that it is about. By default, all but the bare ones.")
    reach: Literal["any", "melee", "ranged"] = field("any", "Only the melee rows, or only the ranged.")
    forbid: Annotated[tuple[Flaw, ...], BeforeValidator(_as_list)] = field(
        (), 'What no row may be: "duplicate", "dominated", "trap" or "obvious_choice".'
    )
    measure: str | None = field(None, 'What to measure, such as "lost", "blows", "win" or "rounds".')
    at_least: float | None = field(None, "The least that the measure may be. A chance is from 0 to 1.")
    at_most: float | None = field(None, "The most that the measure may be.")
    order: Names = field((), "Rows or classes, from the highest in the measure to the lowest.")
    against: Names = field((), 'Rows of the other table to try each row against, or "all".')
    attacker: str | None = field(None, "Who attacks, with each weapon. By default, the reference fighter.")
    target: str | None = field(None, "Who is attacked, in each armor. By default, the reference fighter.")
    given: dict[str, Any] = field({}, "Rolls or stages of the attack to force, as in { hit = true }.")
    options: dict[str, Any] = field({}, "Options that differ for this goal, as in { range = 25 }.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        is_bound = self.at_least is not None or self.at_most is not None
        if bool(self.forbid) + is_bound + bool(self.order) != 1:
            raise ValueError("a goal needs just one of: forbid; at_least or at_most; order.")
        if self.forbid:
            if self.table not in ("weapons", "armor"):
                raise ValueError('forbid needs table = "weapons" or table = "armor".')
            if unused := [each for each in ("measure", "attacker", "target", "given") if getattr(self, each)]:
                raise ValueError(f"forbid compares rows on the reference fighter, and takes no {unused[0]}.")
        elif not self.measure:
            raise ValueError('this goal needs a measure, such as measure = "blows".')
        if not self.table and (self.rows or self.order or self.against or self.reach != "any"):
            raise ValueError('this goal names rows, so it needs a table, such as table = "weapons".')
        if len(self.order) == 1 or (self.order and self.rows):
            raise ValueError("an order lists two or more rows or classes, in place of rows.")
        if self.at_least is not None and self.at_most is not None and self.at_least > self.at_most:
            raise ValueError("at_least is more than at_most, so nothing could meet this goal.")
        return self
