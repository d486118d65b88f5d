"""The canonical spelling of an expression."""

import re
from collections.abc import Sequence

from tiltyard.dice.syntax import (
    COMPARISONS,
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
    is_attack_die,
)

TEST, SUM, PRODUCT, SIGNED, TERM = range(5)
ROLL20_COUNT = re.compile(r"cs[<>]\d+$")


def spell(node: Node) -> str:
    """The one spelling that parses back to this expression."""
    match node:
        case Number(value):
            return str(value)
        case Pool(count):
            return (spell(count) if isinstance(count, Number) else f"({spell(count)})") + spell_dice(node)
        case Group(members):
            return "{" + ",".join(map(spell, members)) + "}" + spell_modifiers(node)
        case Negative(inner):
            return "-" + bracket(spell(inner), inner, node)
        case Call(name, arguments):
            return f"{name}({','.join(map(spell, arguments))})"
        case Chain(first, rest):
            gap = " " if rank(node) == TEST else ""
            others = (gap + sign + gap + bracket(spell(part), part, node) for sign, part in rest)
            return bracket(spell(first), first, node, leading=True) + "".join(others)


def rank(node: Node) -> int:
    """An expression's level of precedence."""
    if isinstance(node, Chain):
        sign = node.rest[0][0]
        return TEST if sign in COMPARISONS else SUM if sign in "+-" else PRODUCT
    return SIGNED if isinstance(node, Negative) else TERM


def bracket(text: str, part: Node, whole: Node, leading: bool = False) -> str:
    """The text of a part, in brackets if the whole would otherwise read differently."""
    if is_attack_die(part) and ROLL20_COUNT.search(text):  # a sign after it would make `cs` a mere mark
        return f"({text})"
    flows = leading and rank(part) == rank(whole) != TEST
    return text if flows or rank(part) > rank(whole) else f"({text})"


def spell_dice(pool: Pool) -> str:
    """A pool without its count: `d6kh3`."""
    return "d" + _spell_faces(pool.faces) + spell_modifiers(pool)


def spell_modifiers(term: Pool | Group) -> str:
    # Of several explosions each spells out its condition, or `!` and `!` would read as `!!`.
    explosions = sum(isinstance(modifier, Explode) for modifier in term.modifiers)
    top = term.faces[-1] if isinstance(term, Pool) and explosions == 1 else None
    text = "".join(_spell_modifier(modifier, top) for modifier in term.modifiers)
    if term.tally:
        for name, when in (("cs", term.tally.success), ("df", term.tally.failure)):
            text += f"{name}{when.sign}{when.number}" if when else ""
    return text


def _spell_faces(faces: Sequence[int]) -> str:
    if isinstance(faces, range):
        return str(len(faces))
    return "F" if faces == FUDGE else "{" + ",".join(map(str, faces)) + "}"


def _spell_modifier(modifier: Modifier, top: int | None) -> str:
    match modifier:
        case Keep(count, highest, drop):
            return f"{'d' if drop else 'k'}{'h' if highest else 'l'}{count}"
        case Bound(number, minimum):
            return f"{'min' if minimum else 'max'}{number}"
        case Reroll(test, _, Keep(count, highest)):
            return f"ro{'h' if highest else 'l'}{count}" + (f"{test.sign}{test.number}" if test else "")
        case Reroll(test, once):
            return ("ro" if once else "rr") + (_spell_condition(test) if test else "")
        case Explode(when, compound, penetrate, once):
            mark = ("!!" if compound else "!") + ("p" if penetrate else "") + ("o" if once else "")
            return mark if (when.sign, when.number) == ("=", top) else mark + _spell_condition(when)


def _spell_condition(when: Condition) -> str:
    return str(when.number) if when.sign == "=" and when.number >= 0 else f"{when.sign}{when.number}"
