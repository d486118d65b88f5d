"""Finding how little of a list of faces the rules look at.

Thirteen d10s can fall in 497,420 ways. If the rules only count those of 6 or more and the tens, 105 are left.
"""

from collections.abc import Iterator

from tiltyard.language.program import Const, Expr, Op, Program, Read, can_fail, reads, terms

FROM, ABOVE = ("ceil", 0), ("floor", 1)  # a number may be a fraction, inside a rounding
MARKS = {">=": [FROM], "<": [FROM], ">": [ABOVE], "<=": [ABOVE], "=": [FROM, ABOVE], "!=": [FROM, ABOVE]}
ALL = Const(None)


def narrow(program: Program) -> None:
    """Give each `faces` instruction, after its dice, what the rules need of its list."""
    setting, uses = program.places_that_set(), dict[str, list[Op | None]]()
    doubtful = program.doubtful
    for instruction in program.instructions:
        for read, user in _uses(instruction.value):
            uses.setdefault(read.key, []).append(user)
    for place, instruction in enumerate(program.instructions):
        if instruction.kind != "faces" or not instruction.target or not isinstance(instruction.value, Op):
            continue
        key = instruction.target.key
        is_sole = len(setting[key]) == 1 and key not in doubtful

        def is_settled(expr: Expr, place: int = place, is_sole: bool = is_sole) -> bool:
            """Whether it has the same value at the roll as wherever the list is used."""
            changing = [each.key for each in reads(expr) if each.key in setting]
            is_early = all(max(setting[each]) < place and each not in doubtful for each in changing)
            return not can_fail(expr) and (not changing or (is_sole and is_early))

        users = uses.get(key, [None])  # a define's or a formula's value, or one that is only narrated
        is_narrow = all(each and all(map(is_settled, _numbers(each))) for each in users)
        instruction.value = Op(
            "list", (*instruction.value.arguments, *_needs(users if is_narrow else [None]))
        )


def _uses(expr: Expr) -> Iterator[tuple[Read, Op | None]]:
    """Each read, with the operation that it is handed to if that looks at only part of a list."""
    if isinstance(expr, Read):
        yield expr, None
    for op in terms(expr):
        if isinstance(op, Op):
            user = op if op.name in ("each", "highest", "length", "sum") else None
            yield from ((each, user) for each in op.arguments if isinstance(each, Read))


def _numbers(user: Op) -> tuple[Expr, ...]:
    """What it takes besides the list."""
    return user.arguments[-1:] if user.name in ("each", "highest") else ()


def _needs(users: list[Op | None]) -> tuple[Expr, Expr, Expr]:
    """How many of the highest faces matter, the marks that tell faces apart, and whether the total does."""
    known = [each for each in users if each]
    if len(known) < len(users):
        return ALL, ALL, Const(False)
    kinds = {each.name for each in known}
    tops = [each.arguments[1] for each in known if each.name == "highest"]
    marks = tuple(
        Op("+", (Op(rounding, (number,)), Const(step)))
        for sign, _, number in (each.arguments for each in known if each.name == "each")
        for rounding, step in MARKS[sign.value]  # type: ignore[union-attr]
    )
    return (
        Op("max", (Const(0), *tops)) if tops else Const(0),
        Op("list", marks) if kinds & {"each", "length"} else Const(None),
        Const("sum" in kinds),
    )
