"""Read what follows a die or a group: keeps, explosions, rerolls, bounds and counting."""

import re
from collections.abc import Sequence

from tiltyard.dice.limits import MOST_MODIFIERS
from tiltyard.dice.scanner import Scanner
from tiltyard.dice.syntax import (
    COMPARISONS,
    Bound,
    Condition,
    Explode,
    Keep,
    Modifier,
    Reroll,
    Tally,
    inclusive,
)

HIGH, LOW = ("highest", "high", "best"), ("lowest", "low", "worst")
CRITICAL_MARK = re.compile(r"c[sf]([<>]?)([0-9]{1,3})(?![0-9])")
MOST_CRITICAL_FACES = 6


def read_modifiers(scan: Scanner, faces: Sequence[int] | None) -> tuple[Modifier, ...]:
    """The modifiers of dice with these faces, or of a group if there are none."""
    modifiers: list[Modifier] = []
    while modifier := _modifier(scan, faces):
        modifiers.append(modifier)
        if len(modifiers) > MOST_MODIFIERS:
            raise scan.past_limit(f"a term can have at most {MOST_MODIFIERS} modifiers.")
    return tuple(modifiers)


def skip_critical_marks(scan: Scanner, sides: int, is_kept: bool) -> None:
    """Step over the `cs` and `cf` of an attack roll from Roll20, as in `1d20cs>19cf<2+5`.

    A lone `1d20cs>19` is left to be counted, since it must agree with `2d20cs>19` and larger pools.
    """
    end = scan.at
    while mark := CRITICAL_MARK.match(scan.text, end):
        from_top, from_bottom = sides + 1 - int(mark[2]), int(mark[2])
        faces = {">": from_top, "<": from_bottom}.get(mark[1], min(from_top, from_bottom))
        if not 1 <= faces <= MOST_CRITICAL_FACES:
            return
        end = mark.end()
    is_attack = is_kept or "cf" in scan.text[scan.at : end] or scan.text.startswith(("+", "-"), end)
    if is_attack and not scan.text.startswith("df", end):
        scan.at = end


def read_tally(scan: Scanner, faces: Sequence[int] | None) -> Tally | None:
    """Any counting of successes, which comes after the modifiers."""
    start = scan.at
    tally = _tally(scan)
    end = scan.at
    if _modifier(scan, faces):
        better = scan.rewritten(start, scan.at, scan.between(end, scan.at) + scan.between(start, end))
        raise scan.fault(f"counting comes last, as no dice are left to change. Write {better}.", end)
    return tally


def read_sign(scan: Scanner) -> str:
    """The comparison that comes next, if any."""
    return "=" if scan.take("==") else scan.take(*COMPARISONS)


def _modifier(scan: Scanner, faces: Sequence[int] | None) -> Modifier | None:
    if scan.sees("keep", "drop"):
        return _keep_in_words(scan)
    if not scan.sees("df") and (name := scan.take("kh", "kl", "k", "dh", "dl", "d")):
        count = scan.number("a count") if scan.sees_digit() else 1
        return Keep(count, highest=name in ("kh", "k", "dh"), drop=name[0] == "d")
    if not scan.sees("!", "xo", "r", "min", "max") or scan.sees("round"):
        return None
    if faces is None:
        raise scan.fault("a group can only keep, drop and count. Put this on the dice inside it.")
    if name := scan.take("min", "max"):
        return Bound(scan.number(f'a number, as in "{name}2"', signed=True), minimum=name == "min")
    return _explode(scan, faces) if scan.sees("!", "xo") else _reroll(scan, faces)


def _keep_in_words(scan: Scanner) -> Keep:
    """As in "drop lowest", "keep the highest 3" or "keep 2 best dice"."""
    start, drop = scan.at, scan.take("keep", "drop") == "drop"
    scan.take("ping", "ing")
    scan.take("the")
    count = scan.number("a count") if scan.sees_digit() else None
    end = scan.take(*HIGH, *LOW)
    if not end:
        raise scan.fault('say which dice, as in "4d6 drop lowest" or "4d6 keep highest 3".', start)
    if count is None:
        count = scan.number("a count") if scan.sees_digit() else 1
    scan.take("dice", "die")
    return Keep(count, highest=end in HIGH, drop=drop)


def _explode(scan: Scanner, faces: Sequence[int]) -> Explode:
    start = scan.at
    if scan.sees("!!!"):
        raise scan.fault('write "!" to explode or "!!" to compound.')
    if scan.sees("!=") and scan.spaced(start) and not scan.spaced(start + 1):
        raise scan.fault(
            'this could explode or mean "is not". Write it as in "1d6!3" to explode on 3, '
            'or as in "1-(1d6 = 3)" to test for anything but 3.'
        )
    compound = scan.take("!!", "!", "x") == "!!"
    marks = scan.take("po", "op", "p", "o")
    tests_total = scan.spaced(scan.at) and not scan.spaced(start)  # as in `2d6! >= 10`
    stated = scan.sees_digit() or (scan.sees(*COMPARISONS) and not tests_total)
    when = _condition(scan) if stated else Condition("=", faces[-1])
    if "o" not in marks and _always(when, faces):
        raise scan.fault("every face explodes, so the roll would never end.", start)
    return Explode(when, compound, penetrate="p" in marks, once="o" in marks)


def _reroll(scan: Scanner, faces: Sequence[int]) -> Reroll:
    start = scan.at
    if scan.sees("reroll", "re-roll"):
        raise scan.fault(
            'write "ro1" to reroll 1s once, "rr1" as often as they come up, or "rol1" for the lowest die.'
        )
    name = scan.take("rol", "roh", "ro", "rr", "r")
    if name in ("rol", "roh"):
        few = Keep(scan.number("a count") if scan.sees_digit() else 1, highest=name == "roh", drop=False)
        is_tested = scan.sees(*COMPARISONS) and not scan.spaced(scan.at)  # with a space, it tests the total
        return Reroll(_condition(scan) if is_tested else None, once=True, among=few)
    if name == "r":
        raise scan.fault(f'"r" is ambiguous. {_each_reroll(scan, faces, start)}', start)
    when = _condition(scan)
    if name == "rr" and _always(when, faces):
        raise scan.fault("every face is rerolled, so the roll would never end.", start)
    return Reroll(when, once=name == "ro")


def _each_reroll(scan: Scanner, faces: Sequence[int], start: int) -> str:
    """How to write a run of `r`, such as `r2r4`: as Foundry reads it, once, and as Roll20 does."""
    tests: list[Condition] = []
    while scan.sees_digit() or scan.sees(*COMPARISONS):
        tests.append(_condition(scan))
        if scan.sees("ro", "rr") or not scan.take("r"):
            break
    once, again = (
        scan.rewritten(start, scan.at, scan.text[start : scan.at].replace("r", each)) for each in ("ro", "rr")
    )
    left = [face for face in faces if not any(inclusive(test)(face) for test in tests)]
    if len(tests) == 1 and inclusive(tests[0]) != tests[0] and left:
        again = scan.rewritten(start, scan.at, f"rr{inclusive(tests[0]).sign}{tests[0].number}")
    elif len(tests) > 1 and left:  # each `rr` could bring back a face that an earlier one removed
        first, last = scan.last_faces
        die = "{" + ",".join(map(str, left)) + "}"
        again = scan.rewritten(first, scan.at, die + scan.between(last, start))
    return f"Write {once} to reroll once, or {again} to reroll as often as it applies."


def _tally(scan: Scanner) -> Tally | None:
    start = scan.at
    conditions: dict[str, Condition] = {}
    while name := scan.take("cs", "df"):
        if name in conditions:
            raise scan.fault(f'"{name}" can stand only once on a term.', scan.at - len(name))
        conditions[name] = _condition(scan)
    if conditions and "cs" not in conditions:
        raise scan.fault('"df" deducts from a count of successes, as in "5d10cs>=6df=1".', start)
    return Tally(conditions["cs"], conditions.get("df")) if conditions else None


def _condition(scan: Scanner) -> Condition:
    sign = read_sign(scan)
    wanted = "a number" if sign else 'a face or a comparison, such as "1" or ">=5"'
    return Condition(sign or "=", scan.number(wanted, signed=True))


def _always(when: Condition, faces: Sequence[int]) -> bool:
    return when(faces[0]) and when(faces[-1])
