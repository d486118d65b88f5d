"""Spellings that mean something else in Roll20 or in wargames: how each is read, and what to write."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from tiltyard.dice.spelling import spell
from tiltyard.dice.syntax import (
    Call,
    Chain,
    Condition,
    Explode,
    Group,
    Keep,
    Negative,
    Node,
    Number,
    Pool,
    Reroll,
    Tally,
    adds_dice,
    inclusive,
    is_attack_die,
    terms_of,
)
from tiltyard.dice.words import describe

STRICT = ("<", ">")
MOST_SPELLED_OUT = 20  # dice in a suggestion


def cautions(node: Node) -> Iterator[str]:
    for other in _other_readings(node):
        yield f'"{spell(node)}" is read as {describe(node)}. {other}'
    for part in _parts(node):
        yield from cautions(part)


def _parts(node: Node) -> list[Node]:
    match node:
        case Pool(inner) | Negative(inner):
            return [inner]
        case Group(parts) | Call(_, parts):
            return list(parts)
        case Chain(first, rest):
            return [first, *(part for _, part in rest)]
    return []


def _other_readings(node: Node) -> Iterator[str]:
    match node:
        case Pool(Number(count), range() as faces) if len(faces) in (66, 666):
            digits = "+".join(f"{10**at}*{count}d6" for at in range(len(str(len(faces))) - 1, 0, -1))
            yield f'Wargames roll a d6 for each digit: for that, write "{digits}+{count}d6".'
        case Pool(_, _, _, Tally(success, None)) if is_attack_die(node) and success.sign in (*STRICT, "="):
            die, when = spell(replace(node, tally=None)), inclusive(success)
            yield (
                f'In Roll20, "cs" only marks criticals: for that, write "{die}". '
                f'To test for such a critical, write "{die} {when.sign} {when.number}".'
            )
        case Group((member,), keeps, tally) if (keeps or tally) and _has_several_dice(member):
            yield _among_dice(member, keeps, tally)
        case Chain(Group((member,), keeps, None), ((sign, Number(mark)),)) if sign in (*STRICT, "="):
            yield _among_dice(member, keeps, Tally(inclusive(Condition(sign, mark)), None))
        case Chain(Pool(Number(1)) as die, ((sign, Number(mark)),)) if sign in STRICT:
            yield _includes(f"{spell(die)} {sign}= {mark}")
        case Pool(_, _, (Reroll(_, False), Reroll(_, False), *_)) if (left := _never_ending_on(node)) != node:
            yield f'In Roll20 the die never ends on any of those faces: for that, write "{spell(left)}".'
        case Pool() | Group() if (other := _all_inclusive(node)) != node:
            yield _includes(spell(other))


def _never_ending_on(pool: Pool) -> Pool:
    """The pool without the faces that its first `rr` modifiers reroll, if that leaves a few."""
    rerolls = list(takewhile(lambda each: isinstance(each, Reroll) and not each.once, pool.modifiers))
    tests = [inclusive(each.when) for each in rerolls if isinstance(each, Reroll) and each.when]
    faces = tuple(face for face in pool.faces if not any(test(face) for test in tests))
    is_few = 0 < len(faces) <= MOST_SPELLED_OUT
    return replace(pool, faces=faces, modifiers=pool.modifiers[len(rerolls) :]) if is_few else pool


def _includes(spelling: str) -> str:
    return f'In Roll20, < and > include the number itself: for that, write "{spelling}".'


def _all_inclusive(term: Pool | Group) -> Pool | Group:
    if tally := term.tally:
        term = replace(
            term, tally=Tally(inclusive(tally.success), tally.failure and inclusive(tally.failure))
        )
    if isinstance(term, Group):
        return term
    modifiers = (
        replace(each, when=inclusive(each.when)) if isinstance(each, Explode | Reroll) and each.when else each
        for each in term.modifiers
    )
    return replace(term, modifiers=tuple(modifiers))


def _has_several_dice(node: Node) -> bool:
    pools = [term for _, term in terms_of(node) if isinstance(term, Pool)]
    return len(pools) > 1 or any(
        each.count != Number(1) or any(map(adds_dice, each.modifiers)) for each in pools
    )


def _among_dice(member: Node, keeps: tuple[Keep, ...], tally: Tally | None) -> str:
    """Roll20 applies what follows a group of one to each die within it."""
    lead = "Roll20 looks at each die within the braces, not at their total: for that,"
    if isinstance(member, Pool) and not member.tally:
        return f'{lead} write "{spell(replace(member, modifiers=member.modifiers + keeps, tally=tally))}".'
    dice: list[Node] = []
    for sign, term in terms_of(member):
        match term:
            case Pool(Number(count), _, (), None) if sign > 0 and len(dice) + count <= MOST_SPELLED_OUT:
                dice += [replace(term, count=Number(1))] * count
            case _:
                return f'{lead} list the dice one by one, as in "{{1d6+1,1d6+1,1d8}}kh2".'
    return f'{lead} write "{spell(Group(tuple(dice), keeps, tally))}".'
