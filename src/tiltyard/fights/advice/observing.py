"""Watching good play on the register machine: its decisions, and what a player could notice at each."""

import random
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tiltyard import names
from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine import layout as f
from tiltyard.fights.machine.outlook import Outlook, shape
from tiltyard.language.program import FOE, Instruction, Type
from tiltyard.rules.chances import spell

MOST_DECISIONS, MOST_STOPS, MOST_STOPS_A_FIGHT = 4_000, 60_000, 3_000
EXPLORING = 0.15  # so that positions come up that advice, which is not quite best play, may lead to


class Quantity(NamedTuple):
    """Something that a player can check at a glance. Both of its forms have {} for the comparison."""

    test: str  # in the rules' own words
    words: str
    kind: str  # "number", "flag" or "word"


class Decision(NamedTuple):
    side: int  # 0 for A
    label: str
    options: list[Any]  # a fighter goes by the name of its kind
    scores: list[float]  # the chooser's, after each option
    mix: list[float] | None  # in a secret choice: how often good play takes each
    noticed: dict[Quantity, Any]
    is_first: bool  # of its fight


def decisions(outlook: Outlook, seed: int) -> list[Decision]:
    """The decisions of some fights in which both sides play well, but sometimes pick at random."""
    assembly, rng, found = outlook.assembly, random.Random(seed), list[Decision]()
    machine, (addresses, values), stops, began = assembly.machine(), assembly.start, 0, 0
    for _ in range(MOST_STOPS):
        stop, stops = k.advance(machine), stops + 1
        if stop in (k.ASK, k.FAULT):
            machine = assembly.host.served(machine, stop)
        elif stop == k.END or stops > MOST_STOPS_A_FIGHT:
            if len(found) >= MOST_DECISIONS:
                break
            machine.memory[addresses], stops, began = values, 0, len(found)
        elif stop in (k.CHOOSE, k.SECRET):
            mixes = outlook.mixes(machine)
            found += _made_here(outlook, machine, mixes, is_first=len(found) == began)
            ours, theirs = (_drawn(rng, each) for each in mixes)
            k.answer(machine, ours * len(mixes[1]) + theirs)
        else:
            k.answer(machine, _rolled(machine, rng))
    return found


def _rolled(machine: k.Machine, rng: random.Random) -> int:
    code, memory, pc = machine.code, machine.memory, machine.memory[k.PC]
    if code[pc] == k.ROLL:
        dice, bits = memory[code[pc + 2]], rng.getrandbits(k.RANDOM_BITS)
        count = machine.pool[dice]
        return int(np.searchsorted(machine.pool[dice + 1 + count : dice + 1 + 2 * count], bits, side="right"))
    return int(rng.random() * k.outcomes(machine))


def _drawn(rng: random.Random, mix: Any) -> int:
    return rng.choices(range(len(mix)), None if rng.random() < EXPLORING else mix)[0]


def _made_here(
    outlook: Outlook, machine: k.Machine, mixes: tuple[Any, Any], is_first: bool
) -> Iterator[Decision]:
    """One decision; or at a secret choice, one for each side."""
    code, memory, pc, assembly = machine.code, machine.memory, machine.memory[k.PC], outlook.assembly
    table, is_secret = outlook.estimates(machine).reshape(shape(machine)), code[pc] == k.SECRET
    for number, scores in enumerate([table @ mixes[1], mixes[0] @ table][: 1 + is_secret]):
        place = pc // k.WIDTH + number
        listed, side = code[place * k.WIDTH + 2], int(memory[code[place * k.WIDTH + 3]])
        line = assembly.upkeep.choices[place].line
        options = [
            _option(assembly, memory, each, line)
            for each in memory[listed + 1 : listed + 1 + memory[listed]].tolist()
        ]
        own, mix = (1 - scores if side else scores).tolist(), mixes[number].tolist() if is_secret else None
        if len(set(options)) > 1:
            yield Decision(
                side, line.label, options, own, mix, dict(_noticed(assembly, memory, place, side)), is_first
            )


def _option(assembly: Any, memory: Any, number: int, line: Instruction) -> Any:
    if line.offers and line.offers.kind == "fighter":
        return assembly.layout.field.entrants[memory[number + f.NUMBER]].name
    return _value(assembly, number, line.offers)


def _value(assembly: Any, number: Any, type_: Type | None) -> Any:
    return bool(number) if type_ and type_.kind == "flag" else assembly.host.decoded(int(number))


def _noticed(assembly: Any, memory: Any, place: int, side: int) -> Iterator[tuple[Quantity, Any]]:
    """Each quantity that the chooser could check at the choice at `place` in the program, with its value."""
    layout, choice, live = assembly.layout, assembly.upkeep.choices[place], assembly.live[place]
    is_known = {
        name: address in live or address in assembly.asm.constants
        for name, (address, _) in choice.values.items()
    }
    me, foe = memory[choice.me], memory[choice.values[FOE][0]] if is_known.get(FOE) else 0
    me, foe = (foe, me) if choice.line.kind == "foe.choose" else (me, foe)
    records = {"my": ("track", me), "foe": ("track", foe), "": ("shared", layout.shared)}
    records |= {"our": ("side", layout.sides[side]), "their": ("side", layout.sides[1 - side])}
    for whose, (scope, record) in records.items():
        tracks = {
            "track": layout.checked.tracks,
            "side": layout.checked.sides,
            "shared": layout.checked.shared,
        }[scope]
        for name, track in tracks.items() if record else ():
            if (scope, name) in layout.changed and track.type.kind != "pile" and not track.is_for_each_foe:
                value = _value(assembly, memory[record + layout.offsets[scope, name]], track.type)
                yield _quantity(whose, name, track.type.kind, layout.system), value
    turn = layout.checked.blocks[layout.system.turn_heading]
    for name, (address, _) in choice.values.items():
        type_ = turn.types.get(name)
        if (
            is_known[name]
            and turn.labels.get(name) == name
            and type_
            and type_.kind in ("number", "flag", "word", "row")
        ):
            yield _quantity("", name, type_.kind, layout.system), _value(assembly, memory[address], type_)
    if len(layout.fighters) > 2:
        yield from _of_the_field(layout, memory, side)


def _quantity(whose: str, name: str, kind: str, system: Any) -> Quantity:
    written = ".".join(filter(None, [whose, name.replace("[", '["').replace("]", '"]')]))
    word = (
        system.health_name
        if system.health_track == name
        else names.words(name.replace("[", " (").replace("]", ")"))
    )
    has = {"my": "you have", "foe": "your foe has", "our": "your side has", "their": "the other side has"}
    if kind == "flag":
        subject = {"my": "you are", "foe": "your foe is"}.get(whose)
        return Quantity(
            f"{{}}{written}",
            f"{subject} {{}}{word}" if subject else f"{whose} {word} is {{}}so".strip(),
            kind,
        )
    if kind == "number" and whose:
        return Quantity(f"{written} {{}}", f"{has[whose]} {{}} {word}", kind)
    owner = {"my": "your", "foe": "your foe's", "": "the"}.get(whose, whose)
    return Quantity(f"{written} {{}}", f"{owner} {word} is {{}}", "number" if kind == "number" else "word")


def _of_the_field(layout: f.Layout, memory: Any, side: int) -> Iterator[tuple[Quantity, Any]]:
    ours = np.arange(memory[layout.sides[side] + k.LOW], memory[layout.sides[side] + k.HIGH], layout.stride)
    states, foes = memory[ours + f.STATE], int(memory[layout.sides[1 - side] + f.STAND])
    yield (
        Quantity("{}count(party where not it.standing)", "someone of your side is {}down", "flag"),
        bool((states == f.DOWN).any()),
    )
    yield Quantity("count(foes) {}", "the foes who stand number {}", "number"), foes
    yield (
        Quantity("count(party where it.standing) {}", "those of your side who stand number {}", "number"),
        int((states == f.STANDING).sum()),
    )
    if (track := layout.system.health_track) and (states < f.OUT).any():
        least = int(memory[ours[states < f.OUT] + f.HEALTH].min())
        yield (
            Quantity(
                f"count(party where it.{track} {{}})",
                f"someone of your side has {{}} {layout.system.health_name}",
                "least",
            ),
            least,
        )


def signs(quantity: Quantity, values: list[Any]) -> Iterator[tuple[str, str, Any]]:
    """Each test of a quantity that is worth trying: as rules, in plain words, and where it holds."""
    known = sorted({each for each in values if each is not None})

    def sign(test: str, words: str, holds: Any) -> tuple[str, str, Any]:
        return (
            quantity.test.format(test),
            quantity.words.format(words),
            np.array([x is not None and holds(x) for x in values]),
        )

    if quantity.kind == "flag":
        yield from (sign("", "", bool), sign("not ", "not ", lambda x: not x))
    for each in known[:: 1 + len(known) // 16] if quantity.kind != "flag" else ():
        if quantity.kind == "word":
            yield sign(f'= "{each}"', spell(each), each.__eq__)
            continue
        yield sign(f"<= {each}", f"at most {each}", each.__ge__)
        if quantity.kind == "number":
            yield sign(f">= {each}", f"at least {each}", each.__le__)
