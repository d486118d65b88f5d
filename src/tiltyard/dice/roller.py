"""Roll an expression die by die, keeping what happened to each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

from tiltyard.dice.limits import MOST_THROWS
from tiltyard.dice.spelling import bracket, spell_dice, spell_modifiers
from tiltyard.dice.syntax import (
    ROUNDINGS,
    Bound,
    Call,
    Chain,
    Explode,
    Group,
    Keep,
    Negative,
    Node,
    Number,
    Pool,
    Reroll,
    Tally,
    Value,
    kept,
    operation,
)
from tiltyard.errors import LimitError, TiltyardError

Face = Callable[[Sequence[int]], int]


@dataclass(frozen=True)
class RolledDie:
    """One die as it fell. A die that was rerolled does not count, and nor does one that was dropped."""

    sides: int
    face: int
    dropped: bool = False
    exploded: bool = False
    rerolled: bool = False


@dataclass(frozen=True)
class Roll:
    """A total, how it came about, and every die in the order thrown."""

    total: int
    text: str
    dice: tuple[RolledDie, ...]


def roll(node: Node, face: Face) -> Roll:
    roller = _Roller(face)
    total, text = roller.roll(node, exact=False)
    dice = (
        RolledDie(sides, shown, at in roller.dropped, at in roller.exploded, at in roller.rerolled)
        for at, (sides, shown) in enumerate(roller.thrown)
    )
    return Roll(int(total), text, tuple(dice))


@dataclass(eq=False)
class _Item:
    """A die in a pool or a member of a group, with the places of its throws."""

    value: Value
    text: str
    throws: list[int]
    counts: bool = True


class _Roller:
    def __init__(self, face: Face) -> None:
        self.face = face
        self.thrown: list[tuple[int, int]] = []  # sides and face; the sets hold places in this list
        self.dropped: set[int] = set()
        self.exploded: set[int] = set()
        self.rerolled: set[int] = set()

    def roll(self, node: Node, exact: bool) -> tuple[Value, str]:
        match node:
            case Number(value):
                return value, str(value)
            case Pool():
                return self._pool(node)
            case Group():
                return self._group(node, exact)
            case Negative(inner):
                total, text = self.roll(inner, exact)
                return -total, "-" + bracket(text, inner, node)
            case Call(name, (inner,)) if name in ROUNDINGS:
                total, text = self.roll(inner, exact=True)
                return ROUNDINGS[name](total), f"{name}({text})"
            case Call(name, arguments):
                totals, texts = zip(*(self.roll(each, exact) for each in arguments), strict=True)
                return reduce(operation(name, exact), totals), f"{name}({', '.join(texts)})"
            case Chain(first, rest):
                total, text = self.roll(first, exact)
                text = bracket(text, first, node, leading=True)
                for sign, part in rest:
                    other, other_text = self.roll(part, exact)
                    total = operation(sign, exact)(total, other)
                    text += f" {sign} {bracket(other_text, part, node)}"
                return total, text

    def _group(self, group: Group, exact: bool) -> tuple[Value, str]:
        items = []
        for member in group.members:
            start = len(self.thrown)
            items.append(_Item(*self.roll(member, exact), list(range(start, len(self.thrown)))))
        for keep in group.modifiers:
            self._keep(items, keep)
        total, text = _result(items, group.tally)
        return total, "{" + text + "}" + spell_modifiers(group)

    def _pool(self, pool: Pool) -> tuple[Value, str]:
        count, count_text = self.roll(pool.count, exact=False)
        items = [self._throw(pool.faces) for _ in range(int(count))]
        for modifier in pool.modifiers:
            if isinstance(modifier, Keep):
                self._keep(items, modifier)
            else:
                touched = _touched(items, modifier)
                items = [
                    each
                    for item in items
                    for each in (self._modify(item, modifier, pool.faces) if item in touched else [item])
                ]
        total, text = _result(items, pool.tally)
        count_text = count_text if isinstance(pool.count, Number) else f"({count_text})"
        return total, f"{count_text}{spell_dice(pool)} [{text}]"

    def _throw(self, faces: Sequence[int]) -> _Item:
        if len(self.thrown) >= MOST_THROWS:
            raise LimitError(f"this roll passed the limit of {MOST_THROWS:,} dice thrown.")
        face = self.face(faces)
        if face not in faces:
            known = f"1 to {len(faces)}" if isinstance(faces, range) else ", ".join(map(str, faces))
            raise TiltyardError(f"this die cannot show {face!r}. Its faces are {known}.")
        face = int(face)
        self.thrown.append((len(faces), face))
        return _Item(face, str(face), [len(self.thrown) - 1])

    def _keep(self, items: list[_Item], keep: Keep) -> None:
        # Among equals the later die is the one dropped.
        live = [item for item in items if item.counts]
        ranked = sorted(live[::-1] if keep.highest != keep.drop else live, key=lambda item: item.value)
        places = kept(len(ranked), [keep])
        for item in ranked[: places.start] + ranked[places.stop :]:
            item.counts = False
            self.dropped.update(item.throws)

    def _modify(self, item: _Item, modifier: Bound | Reroll | Explode, faces: Sequence[int]) -> list[_Item]:
        """The dice that stand in this one's place after a modifier."""
        if isinstance(modifier, Reroll):
            return self._reroll(item, modifier, faces)
        if isinstance(modifier, Explode):
            return self._explode(item, modifier, faces)
        if modifier(item.value) != item.value:
            item.value, item.text = modifier.number, f"{item.text}->{modifier.number}"
        return [item]

    def _reroll(self, item: _Item, reroll: Reroll, faces: Sequence[int]) -> list[_Item]:
        items = [item]
        while reroll.applies_to(item.value) and not (reroll.once and len(items) > 1):
            item.counts, item.text = False, item.text + "r"
            self.rerolled.update(item.throws)
            items.append(item := self._throw(faces))
        return items

    def _explode(self, item: _Item, explode: Explode, faces: Sequence[int]) -> list[_Item]:
        items = [item]
        while explode.when(item.value) and not (explode.once and len(items) > 1):
            item.text += "!"
            self.exploded.add(item.throws[-1])
            items.append(item := self._throw(faces))
        if explode.penetrate:
            for extra in items[1:]:
                extra.value, extra.text = extra.value - explode.penalty, f"{extra.text}-{explode.penalty}"
        if not explode.compound:
            return items
        throws = [at for each in items for at in each.throws]
        return [_Item(sum(each.value for each in items), "+".join(each.text for each in items), throws)]


def _touched(items: list[_Item], modifier: Bound | Reroll | Explode) -> set[_Item]:
    """The dice that a modifier may change."""
    live = [item for item in items if item.counts]
    if isinstance(modifier, Reroll) and modifier.among:
        live = [item for item in live if modifier.applies_to(item.value)]
        live = sorted(live, key=lambda item: item.value, reverse=modifier.among.highest)[
            : modifier.among.count
        ]
    return set(live)


def _result(items: list[_Item], tally: Tally | None) -> tuple[Value, str]:
    """The total of the items that count, and all of them as text."""
    total = sum(tally(item.value) if tally else item.value for item in items if item.counts)
    marks = {1: "*", 0: "", -1: "f"}
    texts = (
        item.text + (marks[tally(item.value)] if tally else "") if item.counts else f"({item.text})"
        for item in items
    )
    return total, ", ".join(texts)
