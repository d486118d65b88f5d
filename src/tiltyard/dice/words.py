"""How an expression was read, in plain words."""

from tiltyard.dice.spelling import TEST, bracket, rank
from tiltyard.dice.syntax import (
    FUDGE,
    Bound,
    Call,
    Chain,
    Condition,
    Explode,
    Group,
    Keep,
    Modifier,
    Negative,
    Node,
    Number,
    Pool,
    Reroll,
)
from tiltyard.names import listed

_SIGNS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by"}
_TESTS = {">=": "at least", "<=": "at most", ">": "more than", "<": "less than", "=": "exactly"}
_CONDITIONS = {">=": "{} or more", "<=": "{} or less", ">": "more than {}", "<": "less than {}", "=": "{}"}
_ROUNDINGS = {"floor": "rounded down", "ceil": "rounded up", "round": "rounded to the nearest (halves up)"}


def describe(node: Node, exact: bool = False) -> str:
    """An expression as a phrase. `exact` says that it stands inside a rounding."""
    match node:
        case Number(value):
            return str(value)
        case Pool():
            return _dice(node) + _modifiers(node)
        case Group(members):
            if len(members) == 1:
                return f"the total of {_list(members, exact)} as one result{_modifiers(node)}"
            return f"the totals of {_list(members, exact)}{_modifiers(node) or ', added up'}"
        case Negative(Number(value)):
            return f"-{value}"
        case Negative(inner):
            return f"the negative of {_part(inner, exact)}"
        case Call(name, (inner,)) if name in _ROUNDINGS:
            return f"{_part(inner, exact=True)}, {_ROUNDINGS[name]}"
        case Call(name, arguments):
            return f"the {'lowest' if name == 'min' else 'highest'} of {_list(arguments, exact)}"
        case Chain():
            return _chain(node, exact)


def _chain(chain: Chain, exact: bool) -> str:
    if rank(chain) == TEST:
        ((sign, target),) = chain.rest
        total = describe(chain.first, exact)
        if isinstance(first := chain.first, Group) and not (
            first.members[1:] or first.modifiers or first.tally
        ):
            total = describe(first.members[0], exact)
        total = bracket(total, chain.first, chain) + ("," if "," in total else "")
        return f"1 if the total of {total} is {_TESTS[sign]} {_part(target, exact)}, otherwise 0"
    text = last = describe(chain.first, exact)
    if isinstance(chain.first, Chain | Call | Group) or (isinstance(chain.first, Negative) and " " in text):
        text, last = f"({text})", ""
    for sign, part in chain.rest:
        pause = "," if "," in last and not last.endswith(")") else ""
        last = describe(part, exact) if isinstance(part, Pool) else _part(part, exact)
        text += f"{pause} {_SIGNS[sign]} {last}" + (" (rounded down)" if sign == "/" and not exact else "")
    return text


def _part(node: Node, exact: bool) -> str:
    """A phrase inside another, in brackets unless it is plain where it ends."""
    text = describe(node, exact)
    plain = " " not in text or (isinstance(node, Pool) and "," not in text)
    return text if plain else f"({text})"


def _list(nodes: tuple[Node, ...], exact: bool) -> str:
    return listed(_part(node, exact) for node in nodes)


def _dice(pool: Pool) -> str:
    noun = "die" if pool.count == Number(1) else "dice"
    if isinstance(pool.faces, range):
        kind = f"{noun} with {len(pool.faces)} side{'s' if len(pool.faces) > 1 else ''}"
    elif pool.faces == FUDGE:
        kind = f"Fudge {noun} (-1, 0 or +1)"
    else:
        kind = f"{noun} marked {listed(map(str, pool.faces))}"
    if isinstance(pool.count, Number):
        return f"{pool.count.value} {kind}"
    return f"as many {kind} as ({describe(pool.count)})"


def _modifiers(term: Pool | Group) -> str:
    steps = [_modifier(modifier) for modifier in term.modifiers]
    if term.tally:
        less = f" less those that show {_when(term.tally.failure)}" if term.tally.failure else ""
        steps.append(f"counting those that show {_when(term.tally.success)}{less}")
    return ", " + ", then ".join(steps) if steps else ""


def _modifier(modifier: Modifier) -> str:
    match modifier:
        case Keep(count, highest, drop):
            few = "" if count == 1 else f" {count}"
            return f"{'dropping' if drop else 'keeping'} the {'highest' if highest else 'lowest'}{few}"
        case Bound(number, minimum):
            return f"treating any {'below' if minimum else 'above'} {number} as {number}"
        case Reroll(test, _, Keep(count, highest)):
            few = f"the {'highest' if highest else 'lowest'}{f' {count}' * (count != 1)}"
            return f"rerolling {few}{f' of those that show {_when(test)}' if test else ''} once"
        case Reroll(test, once):
            return (
                f"rerolling {_when(test) if test else 'each'} {'once' if once else 'as often as it comes up'}"
            )
        case Explode(when, compound, penetrate, once):
            extra = "another roll to the same die" if compound else "another die"
            return f"adding {extra}{' (at -1)' if penetrate else ''} whenever {_when(when)} comes up" + (
                " (once only)" if once else ""
            )


def _when(condition: Condition) -> str:
    return _CONDITIONS[condition.sign].format(condition.number)
