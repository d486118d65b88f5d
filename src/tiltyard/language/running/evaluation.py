"""Working out expressions. Each is turned once into a function of the values in hand."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any

from tiltyard import dice, names
from tiltyard.dice.syntax import ROUNDINGS
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.language.limits import MOST_REPEATS, MOST_ROWS, MOST_VALUE
from tiltyard.language.program import Const, Expr, Pile, Read, Row, word_key

Values = dict[str, Any]  # by key
Function = Callable[[Values], Any]

COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}


def within_limit(number: Any) -> Any:
    if not -MOST_VALUE <= number <= MOST_VALUE:
        raise LimitError(f"a number here has grown past the limit of {MOST_VALUE:,}.")
    return number


def _divided(top: Any, bottom: Any) -> Fraction:
    quotient = Fraction(top, bottom)
    within_limit(quotient.denominator)
    return quotient


def _repeats(times: int, around: int) -> int:
    if times * around > MOST_REPEATS:
        raise LimitError(
            f"{times * around:,} repeats, counting any around it, are past the limit of {MOST_REPEATS:,}."
        )
    return times * around


def _one_of(word: str, words: tuple[str, ...]) -> str:
    for each in words:
        if word_key(each) == word_key(word):
            return each
    raise TiltyardError(names.unknown(word, words, "such word as"))


def _numbers(low: int, high: int) -> tuple[int, ...]:
    if high - low >= MOST_ROWS:
        raise LimitError(f"{low:,} to {high:,} is past the limit of {MOST_ROWS:,} numbers in a range.")
    return tuple(range(low, high + 1))


def _place(word: str, parts: tuple[str, ...]) -> int:
    return parts.index(names.find(word, parts, "part"))


def _without(pile: Pile, card: Row) -> Pile:
    """A card that was forced on the draw may not be in the pile."""
    at = pile.index(card) if card in pile else len(pile)
    return Pile(pile[:at] + pile[at + 1 :])


def _cell(row: str, table: str, name: str) -> Any:
    """A choice may offer plain words beside the rows of a table."""
    if not isinstance(row, Row):
        raise TiltyardError(f'"{row}" is a word and not a row of "{table}", so it has no "{name}".')
    return row.cells[name]


def _as_dice(text: object) -> dice.Dice:
    return dice.parse(str(text))


def _extreme(rolled: dice.Dice, pick: Callable[[Iterable[int]], int]) -> int:
    """The highest or the lowest total of some dice."""
    if pick is max and rolled.distribution().missing:
        raise TiltyardError(f"{rolled} has no highest roll, since its dice explode.")
    return pick(rolled.distribution().weights)


def _as_chance(chance: Any) -> dice.Dice:
    """Dice that give 1 with some chance, and otherwise 0."""
    chance = Fraction(min(max(chance, 0), 1))
    return _as_dice(chance if chance.denominator == 1 else f"1d{chance.denominator}cs<={chance.numerator}")


def _extra_dice(text: object, extra: int, keep: str) -> dice.Dice:
    """So many more dice, of which as many are kept as there were."""
    if (plain := _as_dice(text).simple) is None:
        raise TiltyardError(f'only plain dice such as "2d6+1" can have dice added to them, not {text}.')
    count, sides, plus = plain
    return _as_dice(f"{count + max(extra, 0)}d{sides}{keep}{count}{plus:+}".removesuffix("+0"))


def _among(value: Any, listed: Iterable[Any]) -> bool:
    return word_key(value) in map(word_key, listed) if isinstance(value, str) else value in listed


OPERATIONS: dict[str, Callable[..., Any]] = {
    **COMPARISONS,
    **ROUNDINGS,
    "+": operator.add,
    "-": operator.sub,
    "*": lambda left, right: within_limit(left * right),
    "//": operator.floordiv,
    "/": _divided,
    "negative": operator.neg,
    "not": operator.not_,
    "min": min,
    "max": max,
    "abs": abs,
    "whole": math.floor,
    "within": lambda number, least, most: (
        least if number <= least else most if number >= most else int(number)
    ),
    "same word": lambda one, other: word_key(one) == word_key(other),
    "one of": _one_of,
    "repeats": _repeats,
    "text": lambda *parts: "".join([str(int(each) if type(each) is bool else each) for each in parts]),
    "list": lambda *items: items,
    "sum": sum,
    "length": len,
    "highest": lambda faces, many: faces[: max(many, 0)],
    "lowest": lambda faces, many: faces[-many:] if many > 0 else (),
    "each": lambda sign, faces, number: tuple([COMPARISONS[sign](face, number) for face in faces]),
    "pairs": lambda sign, ours, theirs: tuple(map(COMPARISONS[sign], ours, theirs)),
    "descending": lambda numbers: tuple(sorted(numbers, reverse=True)),
    # Groups
    "first": lambda group, many: group[: max(many, 0)],
    "range": _numbers,
    "item": operator.getitem,
    "among": _among,
    "append": lambda group, member: (*group, member),
    "joined": lambda *groups: tuple(member for each in groups for member in each),
    "sorted": lambda group, keys: tuple(group[at] for at in sorted(range(len(keys)), key=keys.__getitem__)),
    # Rows, parts and piles
    "look up": lambda grid, key: grid.row_for(key),
    "cell": _cell,
    "name": lambda row: "".join(row),
    "place": _place,
    "nth": lambda place, *parts: parts[place],
    "without": _without,
    "step": lambda steps, number, below: steps.at(number, below),
    "count steps": lambda steps: len(steps.steps),
    # Dice that are not yet rolled
    "as dice": _as_dice,
    "as chance": _as_chance,
    "extra dice": _extra_dice,
    "doubled": lambda text: _as_dice(text).doubled(),
    "highest roll": lambda rolled: _extreme(rolled, max),
    "lowest roll": lambda rolled: _extreme(rolled, min),
}


def function_of(expr: Expr, instead: Mapping[str, Expr] | None = None) -> Function:
    """`instead` has expressions to work out in place of some keys."""
    if isinstance(expr, Const):
        value = expr.value
        return lambda _: value
    if isinstance(expr, Read):
        return (
            function_of(instead[expr.key])
            if instead and expr.key in instead
            else operator.itemgetter(expr.key)
        )
    parts = [function_of(each, instead) for each in expr.arguments]
    if expr.name in ("and", "or", "if"):
        return _lazy(expr.name, *parts)
    apply = OPERATIONS[expr.name]
    match parts, expr.arguments:
        case [only], _:
            return lambda values: apply(only(values))
        case [left, _], [_, Const(right)]:
            return lambda values: apply(left(values), right)
        case [left, other], _:
            return lambda values: apply(left(values), other(values))
        case [left, other, third], _:
            return lambda values: apply(left(values), other(values), third(values))
    return lambda values: apply(*[part(values) for part in parts])


def _lazy(name: str, first: Function, second: Function, *third: Function) -> Function:
    if name == "and":
        return lambda values: bool(first(values) and second(values))
    if name == "or":
        return lambda values: bool(first(values) or second(values))
    (otherwise,) = third
    return lambda values: second(values) if first(values) else otherwise(values)
