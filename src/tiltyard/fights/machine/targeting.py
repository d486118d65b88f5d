"""The instructions that pick among foes by a battle's targeting: the weakest, the least attacked, or any."""

from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine import layout as f
from tiltyard.fights.machine.assembler import Label
from tiltyard.rules.actions import TARGETINGS


def pick_foe(layout: f.Layout, actor: int, foes: int, into: int) -> None:
    """One of a list of foes that is not empty, by the targeting of the fighter at `actor`."""
    asm, aims = layout.asm, list(dict.fromkeys(layout.field.aims))
    picked = Label()
    for aim in aims:
        if aim != aims[-1]:
            asm.jump_if(
                layout.fixed(actor, f.AIM), "!=", asm.constant(TARGETINGS.index(aim)), other := Label()
            )
        if aim == "random":
            asm.emit(k.PICK, into, foes)
        else:
            asm.emit(k.LEAST, into, foes, asm.constant(f.HEALTH if aim == "weakest" else f.ATTACKED))
        if aim != aims[-1]:
            asm.jump(picked)
            asm.place(other)
    asm.place(picked)


def open_to_attack(layout: f.Layout, fighters: int, struck: int | None = None) -> int:
    """A list of those of some fighters that have room for another attacker in this round.

    Those in the list `struck` have already counted this one.
    """
    asm, most = layout.asm, layout.field.max_attackers
    if not most:
        return fighters
    found = asm.new_list()
    with asm.each(fighters) as fighter:
        attackers = asm.load(fighter, f.MOBBED, asm.register())
        if struck:
            with asm.each(struck) as other:
                asm.apply(k.SUBTRACT, attackers, asm.compare(other, "=", fighter), attackers)
        with asm.when(attackers, "<", asm.constant(most)):
            asm.emit(k.APPEND, found, fighter)
    return found


def pick_targets(layout: f.Layout, me: int, foe: int, struck: int, many: int, found: int) -> None:
    """Fill the empty list `found` with up to so many standing foes, and count an attack on each.

    `struck` lists the turn's targets so far. The first is `foe`, toward whom the fighter may have moved.
    """
    asm, zero, done = layout.asm, layout.asm.constant(0), Label()
    side = layout.fixed(layout.fixed(me, f.SIDE), f.OTHER)
    asm.jump_if(many, "<=", zero, done)
    with (
        asm.when(struck, "=", zero),
        asm.when(foe, "!=", zero),
        asm.when(layout.fixed(foe, f.SIDE), "=", side),
        asm.when(asm.load(foe, f.STATE), "=", asm.constant(f.STANDING)),
    ):
        if layout.field.max_attackers:
            asm.jump_if(asm.load(foe, f.MOBBED), ">=", asm.constant(layout.field.max_attackers), done)
        _take(layout, foe, struck, found)
        asm.jump_if(found, ">=", many, done)
    asm.emit(k.GATHER, foes := asm.new_list(), side, asm.constant(f.STANDING))
    foes, picked = open_to_attack(layout, foes, struck), asm.register()
    with asm.when(found, "!=", zero):
        asm.emit(k.REMOVE, foes, foe)
    again = asm.place()
    asm.jump_if(foes, "=", zero, done)
    pick_foe(layout, me, foes, picked)
    _take(layout, picked, struck, found)
    asm.jump_if(found, ">=", many, done)
    asm.emit(k.REMOVE, foes, picked)
    asm.jump(again)
    asm.place(done)


def _take(layout: f.Layout, foe: int, struck: int, found: int) -> None:
    asm, one, counted = layout.asm, layout.asm.constant(1), layout.changing_offsets()
    asm.emit(k.APPEND, found, foe)
    if f.ATTACKED in counted:
        asm.increase(foe, f.ATTACKED, one)
    if f.MOBBED not in counted:  # then it matters only that the list is not empty
        asm.set(struck, 0)
        asm.emit(k.APPEND, struck, one)
        return
    before = asm.move(asm.register(), struck)
    asm.emit(k.REMOVE, struck, foe)
    asm.increase(foe, f.MOBBED, asm.compare(struck, "=", before))
    asm.emit(k.APPEND, struck, foe)
