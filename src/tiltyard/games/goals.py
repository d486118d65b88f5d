"""A game's `[balance]` settings and its `[[goals]]`.

The rows and fighters that they name are looked up only when they are used, so that a table can be replaced or
a row renamed without making the whole game unreadable.
"""

import math
import re
from functools import cache
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, create_model, model_validator

from tiltyard.rules import Fields, field

Flaw = Literal["duplicate", "dominated", "trap", "obvious_choice"]
Counted = Literal["modifiers", "modified_rows", "different_rows"]
Kind = Literal["forbid", "spread", "no_worse_than", "column", "measure"] | Counted

# The fields that only some kinds of goal take.
TAKES: dict[Kind, tuple[str, ...]] = {
    "measure": ("measure", "attacker", "target", "given", "order", "against", "options", "over"),
    "forbid": ("against", "options"),
    "spread": ("against", "options"),
    "no_worse_than": ("against", "options"),
    "different_rows": ("count", "against", "options"),
    "modifiers": ("count", "modifiers"),
    "modified_rows": ("count", "modifiers"),
    "column": ("column", "order"),
}
RATE = re.compile(r"\s*(\d*\.?\d+)\s*(%?)\s*(?:(?:per|/)\s*(\d*\.?\d+)\s*)?")


def other_table(table: str) -> str:
    """What a table's rows are tried against."""
    return {"armor": "weapons", "fighters": "fighters"}.get(table, "armor")


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _as_range(value: Any) -> Any:
    is_pair = isinstance(value, list | tuple) and len(value) == 2
    if not is_pair or not all(isinstance(each, int) for each in value) or value[0] > value[1]:
        raise ValueError("expected the least and the most as whole numbers, as in [4, 12].")
    return tuple(map(int, value))


def _as_rate(value: Any) -> float:
    """What one unit adds to an even score. Several multiply the odds, so "2% per 10" is not just 0.2%."""
    found = RATE.fullmatch(f"{value:.12f}" if isinstance(value, float) else str(value))
    worth, units = (float(found[1]) / (100 if found[2] else 1), float(found[3] or 1)) if found else (1, 0)
    if worth >= 0.5 or not units or (rate := math.tanh(math.atanh(2 * worth) / units) / 2) >= 0.5:
        raise ValueError('expected what it is worth in score, under 50%, as in 0.05, "5%" or "2% per 10".')
    return rate


Rate = Annotated[float, BeforeValidator(_as_rate)]
Names = Annotated[tuple[str, ...], BeforeValidator(_as_list)]
Range = Annotated[tuple[int, int], BeforeValidator(_as_range)]


class Balance(Fields):
    """How rows are compared, and what tuning may change."""

    reference: str | None = field(None, "The fighter who tries out each row. By default, the first.")
    tactics: str = field("best", 'Both sides\' tactics: "best" or "plain".')
    threshold: float = field(0.45, "A score under this makes a trap or an obvious choice.", least=0, most=0.5)
    weapons: Names = field((), "The weapons, or classes, that armor is tried against. By default, all.")
    armor: Names = field((), "The armor, or classes, that weapons are tried against. By default, all.")
    long_fight: float = field(30, "A matchup drags if it lasts more rounds than this on average.", least=1)
    rates: dict[str, Rate] = field({}, 'What a drawback is worth in score, as in cost = "2% per 10".')
    ranges: dict[str, Range] = field({}, 'What tuning may set a cell to, as in "weapons.*.dice" = [4, 12].')
    locked: Names = field((), 'What tuning must leave alone, such as "weapons.Mace" or "armor.*.soak".')


class Goal(Fields):
    """One thing that the designer wants of a game. The fields that are filled in decide its `kind`."""

    name: str = field("", "The goal in your own words.")
    table: Literal["weapons", "armor", "fighters"] | None = field(None, "The table whose rows it is about.")
    rows: Names = field((), "The rows or classes that it is about. By default, all but the bare ones.")
    reach: Literal["any", "melee", "ranged"] = field("any", "Only the melee rows, or only the ranged.")
    forbid: Annotated[tuple[Flaw, ...], BeforeValidator(_as_list)] = field(
        (), 'What no row may be: "duplicate", "dominated", "trap" or "obvious_choice".'
    )
    measure: str | None = field(None, 'What to measure, such as "lost", "blows", "win" or "rounds".')
    column: str | None = field(None, "A column of the table to bound or to order, in place of a measure.")
    count: Counted | None = field(
        None, "What to count: each row's modifiers, the rows that have any, or each class's different rows."
    )
    modifiers: Names = field((), "The columns that count as modifiers where they are not at their default.")
    spread: float | None = field(
        None, "The widest gap between two rows of a class in any one gear: 0.2 is 60 to 40.", least=0, most=1
    )
    no_worse_than: Names = field((), "Rows or classes that these rows must at least match, in every gear.")
    at_least: float | None = field(None, "The least that the measure may be. A chance is from 0 to 1.")
    at_most: float | None = field(None, "The most that the measure may be.")
    order: Names = field((), "Rows or classes, from the highest in the measure to the lowest.")
    against: Names = field((), 'Rows of the other table to try each row against, or "all".')
    attacker: str | None = field(
        None, "Who attacks, with each weapon, or a side such as 4*hero. By default, the reference fighter."
    )
    target: str | None = field(
        None, "Who is attacked, in each armor, or a side. By default, the reference fighter."
    )
    over: str | None = field(
        None, 'Something to vary, at each value of which it must hold: "both.level=1..20".'
    )
    given: dict[str, Any] = field({}, "Rolls or stages of the attack to force, as in { hit = true }.")
    options: dict[str, Any] = field({}, "Options that differ for this goal, as in { range = 25 }.")

    @property
    def kind(self) -> Kind:
        if self.forbid or self.no_worse_than or self.spread is not None:
            return "forbid" if self.forbid else "no_worse_than" if self.no_worse_than else "spread"
        return self.count or ("column" if self.column else "measure")

    @property
    def compares_rows(self) -> bool:
        """Whether it is judged by duels between copies of the reference fighter that differ in one row."""
        return self.kind in ("forbid", "spread", "no_worse_than", "different_rows")

    @model_validator(mode="after")
    def _check(self) -> Self:
        is_bound = self.at_least is not None or self.at_most is not None
        if (
            sum(map(bool, (self.forbid, is_bound, self.order, self.spread is not None, self.no_worse_than)))
            != 1
        ):
            raise ValueError(
                "a goal needs just one of: forbid; at_least or at_most; order; spread; no_worse_than."
            )
        self._check_kind()
        if not self.table and (self.rows or self.order or self.against or self.reach != "any"):
            raise ValueError('this goal names rows, so it needs a table, such as table = "weapons".')
        if self.over and self.order:
            raise ValueError("over goes with at_least or at_most, and not with an order.")
        if len(self.order) == 1 or (self.order and self.rows):
            raise ValueError("an order lists two or more rows or classes, in place of rows.")
        if self.at_least is not None and self.at_most is not None and self.at_least > self.at_most:
            raise ValueError("at_least is more than at_most, so nothing could meet this goal.")
        return self

    def _check_kind(self) -> None:
        kind = self.kind
        called = f'count = "{kind}"' if kind == self.count else kind
        if self.compares_rows and self.table in (None, "fighters"):
            raise ValueError(f'{called} needs table = "weapons" or table = "armor".')
        if kind != "measure" and not self.table:
            raise ValueError(f'{called} needs a table, such as table = "weapons".')
        others = (each for own in TAKES.values() for each in own if each not in TAKES[kind])
        if unused := next((each for each in others if getattr(self, each)), None):
            why = " compares rows on the reference fighter, and" * self.compares_rows
            raise ValueError(f"{called}{why} takes no {unused}.")
        if kind == "measure" and not self.measure:
            raise ValueError('this goal needs a measure, such as measure = "blows", or a column or a count.')
        if "modifiers" in TAKES[kind] and not self.modifiers:
            raise ValueError(f'{called} needs the columns that count, as in modifiers = ["attack", "parry"].')
        if kind == "no_worse_than" and not self.rows:
            raise ValueError('no_worse_than needs the rows that it is about, as in rows = "Greatsword".')


@cache
def goal_model(further_tables: tuple[str, ...]) -> type[Goal]:
    """The fields of a goal, in a game whose rules declare these further tables of gear."""
    if not further_tables:
        return Goal
    tables: Any = Literal[("weapons", "armor", *further_tables, "fighters")]
    return create_model(
        "Goal", __base__=Goal, table=(tables | None, field(None, "The table whose rows it is about."))
    )
