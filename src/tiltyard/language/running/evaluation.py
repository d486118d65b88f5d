"""Working out expressions, by closure compilation: each is turned once into nested Python functions.

Such a function takes the *values* in hand, a dictionary from each key that the expression reads to its value.
`OPERATIONS` gives the meaning of every operation in the language.
"""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any

from tiltyard import dice, names
from tiltyard.dice.limits import MOST_SIDES
from tiltyard.dice.syntax import ROUNDINGS
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.language import words
from tiltyard.language.limits import MOST_NUMBER, MOST_REPEATS, MOST_ROWS, MOST_TEXT, MOST_VALUE
from tiltyard.language.program import ByWord, Const, Expr, Pile, Read, Row, word_key
from tiltyard.rules.chances import spell

Values = dict[str, Any]  # by key
Function = Callable[[Values], Any]

MOST_GROWTH = 50  # keeps a wild extrapolation finite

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


def _divided(top: Any, bottom: Any) -> Any:
    if not top % bottom:  # whole numbers are far quicker to go on with
        return top // bottom
    quotient = Fraction(top, bottom)
    within_limit(quotient.denominator // 10**30)  # room for a spreadsheet's 0.33333333333333331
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


@lru_cache(maxsize=1024)
def _extreme(rolled: dice.Dice, pick: Callable[[Iterable[int]], int]) -> int:
    """The highest or the lowest total of some dice."""
    if pick is max and rolled.distribution().missing:
        raise TiltyardError(f"{rolled} has no highest roll, since its dice explode.")
    return pick(rolled.distribution().weights)


@lru_cache(maxsize=256)
def _mean(text: object) -> Fraction:
    return Fraction(_as_dice(text).distribution().mean).limit_denominator(MOST_NUMBER)


def _as_chance(chance: Any) -> dice.Dice:
    """Dice that give 1 with some chance, and otherwise 0."""
    chance = Fraction(min(max(chance, 0), 1))
    if abs((near := chance.limit_denominator(MOST_SIDES)) - chance) < 1e-9:  # a spreadsheet's 0.333333333333
        chance = near
    return _as_dice(chance if chance.denominator == 1 else f"1d{chance.denominator}cs<={chance.numerator}")


@lru_cache(maxsize=1024)
def _share_reaching(text: object, low: int, high: int) -> dice.Dice:
    """Dice that give 1 as often as a die that has reached one mark reaches a higher one."""
    weights = _as_dice(text).distribution().weights
    reaching = (sum(weight for face, weight in weights.items() if face >= mark) for mark in (high, low))
    return _as_chance(Fraction(next(reaching), next(reaching) or 1))


def _extra_dice(text: object, extra: int, keep: str) -> dice.Dice:
    """So many more dice, of which as many are kept as there were."""
    if (plain := _as_dice(text).simple) is None:
        raise TiltyardError(f'only plain dice such as "2d6+1" can have dice added to them, not {text}.')
    count, sides, plus = plain
    return _as_dice(f"{count + max(extra, 0)}d{sides}{keep}{count}{plus:+}".removesuffix("+0"))


@lru_cache(maxsize=4096)
def _times(number: int, text: object) -> dice.Dice:
    """Dice that give the sum of so many rolls."""
    rolled, number = _as_dice(text), max(number, 0)
    count, sides, plus = rolled.simple or (0, 0, 0)
    if rolled.text.isdigit() or not number:
        return _as_dice(number and number * int(rolled.text))
    if count:
        return _as_dice(f"{number * count}d{sides}{number * plus:+}".removesuffix("+0"))
    return _as_dice("+".join([f"({rolled})"] * _repeats(number, 1)))


def along_curve(x: float, points: Iterable[tuple[float, float]]) -> float:
    """A power law through the two points on either side of `x`, or through the nearest two."""
    spans = list(pairwise(sorted(points)))
    (left, low), (right, high) = next((span for span in spans if x <= span[1][0]), spans[-1])
    if min(x, left, low, high) <= 0 or left == right:
        raise TiltyardError("a curve needs numbers above 0, and points that differ.")
    growth = math.log(x / left) / math.log(right / left) * math.log(high / low)
    return round(low * math.exp(min(growth, MOST_GROWTH)), 9)


def _curve(x: Any, *points: Any) -> Fraction:
    found = along_curve(x, zip(points[::2], points[1::2], strict=True))
    return Fraction(f"{min(found, MOST_NUMBER * 100):.4f}")


def _shown(value: Any) -> Any:
    """A value as a sheet holds it."""
    if isinstance(value, Fraction):
        return float(value) if value.denominator > 1 else int(value)
    return value if isinstance(value, int) else "".join(str(value))


def _spelled(value: Any, form: str) -> str:
    value = _shown(value)
    if isinstance(value, str) or (isinstance(value, bool) and not form):
        return spell(value) if isinstance(value, bool) else value
    return format(value, form if isinstance(value, int) or "g" in form else f"{form}g")


def _listed(between: str, *groups: Iterable[Any]) -> str:
    text = between.join(filter(None, (_spelled(each, "") for group in groups for each in group)))
    if len(text) > MOST_TEXT:
        raise LimitError(f"this text is past the limit of {MOST_TEXT:,} characters.")
    return text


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
    "same word": lambda one, other: one is other or word_key(one) == word_key(other),
    "one of": _one_of,
    "repeats": _repeats,
    "text": lambda *parts: "".join([str(int(each) if type(each) is bool else each) for each in parts]),
    "list": lambda *items: items,
    "sum": sum,
    "length": len,
    "highest": lambda faces, many: faces[: max(many, 0)],
    "lowest": lambda faces, many: faces[-many:] if many > 0 else (),
    "face": lambda faces, place: faces[place - 1] if 0 < place <= len(faces) else 0,
    "each": lambda sign, faces, number: tuple([COMPARISONS[sign](face, number) for face in faces]),
    "pairs": lambda sign, ours, theirs: tuple(map(COMPARISONS[sign], ours, theirs)),
    "descending": lambda numbers: tuple(sorted(numbers, reverse=True)),
    "curve": _curve,
    # Text
    "shown": _shown,
    "spelled": _spelled,
    "listed": _listed,
    # Groups
    "first": lambda group, many: group[: max(many, 0)],
    "range": _numbers,
    "item": operator.getitem,
    "among": _among,
    "append": lambda group, member: (*group, member),
    "joined": lambda *groups: tuple(member for each in groups for member in each),
    "sorted": lambda group, keys: tuple(group[at] for at in sorted(range(len(keys)), key=keys.__getitem__)),
    # Words, and numbers by word
    "alternatives": words.alternatives,
    "mentions": words.mentions,
    "number for": ByWord.number_for,
    "has word": ByWord.has,
    "with number": lambda numbers, word, number: numbers.with_number(word, within_limit(number)),
    "words": ByWord.words,
    "count words": len,
    # Rows, parts and piles
    "look up": lambda grid, key: grid.row_for(key),
    "cell": _cell,
    "name": lambda row: "".join(row),
    "place": _place,
    "nth": lambda place, *parts: parts[place],
    "without": _without,
    "step": lambda steps, number, below: steps.at(number, below),
    "step starts": lambda steps: tuple(start for start, _ in steps.steps),
    "count steps": lambda steps: len(steps.steps),
    # Dice that are not yet rolled
    "as dice": _as_dice,
    "as chance": _as_chance,
    "share reaching": _share_reaching,
    "extra dice": _extra_dice,
    "times": _times,
    "mean top": lambda text: _mean(text).numerator,
    "mean bottom": lambda text: _mean(text).denominator,
    "is plain": lambda text: _as_dice(text).simple is not None or str(text).isdigit(),
    "explodes": lambda text: bool(_as_dice(text).distribution().missing),
    "doubled": lambda text: _as_dice(text).doubled(),
    "highest roll": lambda rolled: _extreme(rolled, max),
    "lowest roll": lambda rolled: _extreme(rolled, min),
}


@lru_cache(maxsize=4096)
def getter_of(name: str) -> Callable[[Any], Any]:
    """What fetches a column, such as "weapon.dice", from a row.

    A model has each under its name in brackets.
    """
    return operator.attrgetter(".".join(f"({part})" for part in name.split(".")))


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
    # The commonest shapes fetch their own values, which saves a call for each.
    plain = [
        instead.get(each.key, each) if instead and isinstance(each, Read) else each for each in expr.arguments
    ]
    match parts, plain:
        case _, [Read(key=key)]:
            return lambda values: apply(values[key])
        case _, [Read(key=key), Const(right)]:
            return lambda values: apply(values[key], right)
        case _, [Read(key=key), Read(key=other_key)]:
            return lambda values: apply(values[key], values[other_key])
        case [left, _, _], [_, Read(key=key), Read(key=other_key)]:
            return lambda values: apply(left(values), values[key], values[other_key])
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
