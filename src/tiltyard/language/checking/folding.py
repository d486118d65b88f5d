"""Rolling the dice of one sum together, as in `2d6 + my.skill - 2d6`.

The dice notation combines dice far faster than the rules could be run for each way that they fall.
"""

from collections.abc import Iterator
from functools import reduce

from tiltyard.language.reading.syntax import Call, Constant, Dice, Expression, Gap, Name, Operation, walk

PLAIN = ("min", "max", "abs", "floor", "ceil", "round", "sum", "count", "highest", "lowest")
Part = str | Gap | Dice | Call


def is_plain(node: Expression) -> bool:
    """Whether it needs no instruction of its own: it has no dice, no choice, no define and no loop."""
    return not any(
        isinstance(each, Dice)
        or (isinstance(each, Call) and each.name not in PLAIN)
        or (isinstance(each, Operation) and each.sign in ("where", "by", "of"))
        for each in walk(node)
    )


def folded(node: Call | Operation) -> Expression | None:
    """The same sum, `min` or `max` with its several dice as one roll, if that can be done."""
    terms = list(_signed(node, "+"))
    rolled = [(sign, _notation(term)) for sign, term in terms if not is_plain(term)]
    parts = [part for sign, notation in rolled for part in (sign, *(notation or ()))]
    if (
        not all(notation for _, notation in rolled)
        or sum(isinstance(each, Dice | Call) for each in parts) < 2
    ):
        return None
    together: Expression = Dice(node.at, tuple(parts[parts[0] == "+" :]))
    others = [(sign, term) for sign, term in terms if is_plain(term)]
    return reduce(lambda total, each: Operation(node.at, each[0], (total, each[1])), others, together)


def unrolled(node: Expression) -> Dice | None:
    """An expression that has dice in it, such as `(level)d6 + strength`, as one piece of notation."""
    parts = _notation(node)
    return Dice(node.at, tuple(parts)) if parts and not is_plain(node) else None


def _signed(node: Expression, sign: str) -> Iterator[tuple[str, Expression]]:
    if isinstance(node, Operation) and node.sign in ("+", "-") and not is_plain(node):
        yield from _signed(node.arguments[0], sign)
        yield from _signed(node.arguments[1], "+" if sign == node.sign else "-")
    else:
        yield sign, node


def _notation(node: Expression) -> list[Part] | None:
    match node:
        case _ if is_plain(node):
            return [Gap("number", node)]
        case Dice(parts=parts) if all(
            isinstance(each, str) or (isinstance(each, Gap) and is_plain(each.inner)) for each in parts
        ):
            # A sign straight after `1d20cs>19` would make it an attack roll from Roll20, and no count.
            return ["(", node, ")"] if any("cs" in str(each).lower() for each in parts) else [node]
        case Call(name="roll", arguments=(Name() | Constant(),)):
            return ["(", node, ")"]
        case Call(name="min" | "max" as name, arguments=(_, _, *_)):
            return _joined(f"{name}(", ",", node.arguments)
        case Operation(sign="+" | "-"):
            return _joined("(", node.sign, node.arguments)
    return None


def _joined(opening: str, separator: str, arguments: tuple[Expression, ...]) -> list[Part] | None:
    each = [_notation(argument) for argument in arguments]
    parts = [part for notation in each for part in (separator, *(notation or ()))]
    return [opening, *parts[1:], ")"] if all(each) else None
