"""Finding how little of a list of faces the rules look at.

Thirteen d10s can fall in 497,420 ways. If the rules only count those of 6 or more and the tens, 105 are left.
"""

from collections.abc import Iterator

from tiltyard.language.program import Const, Expr, Op, Program, Read, can_fail, reads, terms

STEPS = {
    ">=": (0,),
    "<": (0,),
    ">": (1,),
    "<=": (1,),
    "=": (0, 1),
    "!=": (0, 1),
}  # from a number to its marks
ALL = Const(None)


def narrow(program: Program) -> None:
    """Give each `faces` instruction, after its dice, how many of the highest matter and the marks that do."""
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
        is_narrow = all(
            each and is_settled(each.arguments[-1] if each.name != "length" else ALL) for each in users
        )
        instruction.value = Op(
            "list", (*instruction.value.arguments, *_needs(users if is_narrow else [None]))
        )


def _uses(expr: Expr) -> Iterator[tuple[Read, Op | None]]:
    """Each read, with the operation that it is handed to if that looks at only part of a list."""
    if isinstance(expr, Read):
        yield expr, None
    for op in terms(expr):
        if isinstance(op, Op):
            user = op if op.name in ("each", "highest", "length") else None
            yield from ((each, user) for each in op.arguments if isinstance(each, Read))


def _needs(users: list[Op | None]) -> tuple[Expr, Expr]:
    """How many of the highest faces matter, and the marks that tell faces apart."""
    known = [each for each in users if each]
    kinds = {each.name if each else None for each in users}
    if kinds == {"highest"}:
        return Op("max", (Const(0), *(each.arguments[1] for each in known))), ALL
    if kinds <= {"each", "length"}:
        compared = [each.arguments for each in known if each.name == "each"]
        marks = (Op("+", (number, Const(step))) for sign, _, number in compared for step in STEPS[sign.value])  # type: ignore[union-attr]
        return ALL, Op("list", tuple(marks))
    return ALL, ALL
