"""Counting as one the positions that differ only in which of some like fighters is which.

Between turns, each unit's fighters are put in a standard order. That must not change any figure, and the
order in which fighters are listed can matter: it is the order of their turns, and it breaks ties. So those
who are out move to the end, which is always sound; and the rest are sorted only where `_are_interchangeable`.
"""

from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine import layout as f
from tiltyard.fights.machine.assembler import Label
from tiltyard.fights.machine.counting import Gather
from tiltyard.fights.machine.upkeep import Upkeep
from tiltyard.language.program import IT, MY, RESULT, Const, Expr, Instruction, Op, Program, Read, terms


def put_in_order(upkeep: Upkeep, actor: int | None = None) -> None:
    """As a round begins; or before a turn, for each unit whose fighters have all had theirs, or none has."""
    layout, asm, field = upkeep.layout, upkeep.asm, upkeep.job.field
    for number, unit in enumerate(field.units) if is_applied(upkeep) else ():
        if unit.count > 1 and unit.count * len(layout.changing_offsets()) <= k.LIST_ROOM:
            records = [
                each for each, own in zip(layout.fighters, field.fighters, strict=True) if own == number
            ]
            is_between, past = Label(), Label()
            if actor:
                asm.jump_if(actor, "<=", asm.constant(records[0]), is_between)
                asm.jump_if(actor, "<=", asm.constant(records[-1]), past)
            asm.place(is_between)
            _sort(layout, records, _are_interchangeable(upkeep, number))
            asm.place(past)


def _sort(layout: f.Layout, records: list[int], by_health: bool) -> None:
    asm, offsets = layout.asm, layout.changing_offsets()
    fighters, keys, cells = asm.new_list(*map(asm.constant, records)), asm.new_list(), asm.new_list()
    with asm.each(fighters) as fighter:
        key = asm.load(fighter, f.HEALTH, asm.register()) if by_health else asm.set(asm.register(), 0)
        with asm.when(state := asm.load(fighter, f.STATE), ">=", asm.constant(f.OUT)):
            asm.apply(k.ADD, state, asm.constant(10**8), key)
            for offset in layout.track_cells("track"):
                if offset not in layout.use_tracks.values():  # nothing reads the others again
                    asm.store(fighter, offset, asm.constant(0))
        asm.emit(k.APPEND, keys, key)
    asm.emit(k.SORT, fighters, keys)
    with asm.each(fighters) as fighter:
        for offset in offsets:
            asm.emit(k.APPEND, cells, asm.load(fighter, offset))
    for place, cell in enumerate(record + offset for record in records for offset in offsets):
        asm.emit(k.ITEM, cell, cells, asm.constant(place))


def is_applied(upkeep: Upkeep) -> bool:
    """Not where anything else in a position names a fighter, or where one who is out can come back."""
    checked, job = upkeep.layout.checked, upkeep.job
    has_lists = any(each.is_for_each_foe or each.type.kind == "pile" for each in checked.tracks.values())
    return not (
        job.is_watched or job.field.rests or has_lists or upkeep.timed or "initiative" in checked.formulas
    )


def count_attacks_from_the_least(layout: f.Layout, gathered: Gather) -> None:
    """Spread targeting needs only the differences between the counts, which themselves never stop rising."""
    asm = layout.asm
    for side in map(asm.constant, layout.sides):
        with asm.when(
            least := asm.result(k.LEAST, gathered(side, most=f.DOWN), asm.constant(f.ATTACKED)),
            "!=",
            asm.constant(0),
        ):
            fewest = asm.load(least, f.ATTACKED)
            with asm.each(gathered(side)) as fighter:
                left = asm.apply(k.SUBTRACT, asm.load(fighter, f.ATTACKED), fewest)
                is_in = asm.compare(asm.load(fighter, f.STATE), "<", asm.constant(f.OUT))
                asm.store(fighter, f.ATTACKED, asm.apply(k.MULTIPLY, left, is_in))


def _are_interchangeable(upkeep: Upkeep, unit: int) -> bool:
    """Whether the order of a unit's fighters can make no difference. That is so if all of these hold:

    - They differ only in health, which is one track, so any two of equal health are the same.
    - None is ever down, and what one does with its turn neither depends on that track nor changes it.
    - Whatever takes fighters in their listed order has first sorted them by that track.
    """
    layout, checked, job = upkeep.layout, upkeep.layout.checked, upkeep.job
    health, bounds = checked.formulas.get("health"), layout.fresh[unit].bounds
    varying = [
        name
        for name in checked.tracks
        if ("track", name) in layout.changed
        and bounds.get(f"{name} least", 0) != bounds.get(f"{name} most", 1)
    ]
    if not health or len(varying) != 1 or bounds.get(f"{varying[0]} least") != 0:
        return False
    (track,), row = varying, job.field.units[unit].entrant.fighter
    if [(each.target, each.value) for each in health.instructions] != [
        (Read("value", RESULT), Read("track", f"{MY}.{track}"))
    ]:
        return False
    if (
        job.field.order != "side"
        or bounds[f"{track} most"] > 10_000
        or set(layout.changing_offsets()) & {f.FOUGHT, f.MOBBED, f.ATTACKED, f.DUE}
    ):
        return False
    fresh = layout.fresh[unit].start._replace(**row.start)
    endings = [
        layout.system.ending(row, fresh._replace(**{track: each}))
        for each in range(bounds[f"{track} most"] + 1)
    ]
    if endings[0] in (None, layout.endings[f.DOWN]) or any(endings[1:]):
        return False
    has_orders = any(each.always or each.never for each in job.field.orders)
    is_free = all(each.best for each in job.field.orders) and not has_orders
    blocks = [program for name, program in checked.blocks.items() if name != "each round"]
    return (
        "end of round" not in checked.blocks
        and not has_orders
        and all(_ignores_order(each, track, is_free) for each in blocks)
    )


def _ignores_order(program: Program, track: str, is_free: bool) -> bool:
    """`is_free` says that every choice is played best, so that the order of its options does not count."""
    own, lines = Read("track", f"{MY}.{track}"), program.instructions
    is_zero = [Op(sign, (own, Const(0))) for sign in ("=", "<=", ">", "!=")]  # the same for all who stand
    for line in lines:
        found = list(terms(line.value))
        if (
            line.target
            and line.target.scope == "fighter"
            and _comes_from(program, line.value, ("party",), set())
        ):
            return False
        if (
            line.target == own
            or (line.target and line.target.key == MY)
            or found.count(own) > sum(map(found.count, is_zero))
        ):
            return False
        if Read("fighter", MY) in [*found, line.owner] or Op("allies", ()) in found:
            return False
        if line.owner and _comes_from(program, line.owner, ("party",), set()) and not _only_heals(line):
            return False  # whether the one who falls has had its turn would matter
        if (
            line.kind in ("choose", "foe.choose")
            and not is_free
            and not _is_in_order(program, line.value, track)
        ):
            return False
        if any(
            isinstance(x, Op) and x.name == "first" and not _is_in_order(program, x.arguments[0], track)
            for x in found
        ):
            return False
    return all(_is_sound_loop(program, loop, track) for loop in program.loops)


def _only_heals(line: Instruction) -> bool:
    match line.value:
        case Op("within", (Op("+", (Op("of"), Const(amount))), *_)):
            return bool(amount >= 0)
    return False


def _sources(program: Program, expr: Expr) -> list[Instruction]:
    return [each for each in program.instructions if each.target == expr]


def _is_in_order(program: Program, group: Expr, track: str) -> bool:
    """Whether a group holds no fighters, or is sorted by the track."""
    match group:
        case Op("sorted", (_, keys)):
            own = [
                each.value.arguments[1]
                for each in _sources(program, keys)
                if isinstance(each.value, Op) and each.value.name == "append"
            ]
            return all(_is_the_track(each, track) for each in own)
        case Op("first", (inner, _)):
            return _is_in_order(program, inner, track)
        case Read("value") if not any(group in terms(each.value) for each in _sources(program, group)):
            return all(_is_in_order(program, each.value, track) for each in _sources(program, group))
    return not _comes_from(program, group, ("foes", "party"), set())


def _comes_from(program: Program, expr: Expr, groups: tuple[str, ...], seen: set[Expr]) -> bool:
    """Whether a fighter or a list may have been taken from one of these groups. It errs toward yes."""
    match expr:
        case Op(name, ()):
            return name in groups
        case Op("if", (_, *parts)) | Op("list" | "joined" | "append" | "first" | "sorted" | "item", parts):
            return any(_comes_from(program, each, groups, seen) for each in parts)
        case Read("value" | "fighter") if expr not in seen:
            return any(
                _comes_from(program, each.value, groups, seen | {expr}) for each in _sources(program, expr)
            )
    return False


def _is_the_track(key: Expr, track: str) -> bool:
    match key:
        case Op("negative", (inner,)):
            return _is_the_track(inner, track)
        case Op("of", (_, read)):
            return read == Read("track", f"{IT}.{track}")
    return False


def _is_sound_loop(program: Program, loop: range, track: str) -> bool:
    """A loop over fighters may sift them, or go through them in sorted order.

    What else it does might depend on order.
    """
    first = program.instructions[loop.start].value
    if not (isinstance(first, Op) and first.name == "item") or _is_in_order(
        program, first.arguments[0], track
    ):
        return True
    body = (program.instructions[place] for place in loop)
    return all(
        each.kind in ("set", "test") and (not each.target or each.target.key.startswith("#")) for each in body
    )
