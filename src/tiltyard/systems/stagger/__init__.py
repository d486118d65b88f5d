"""To-hit, hit location, damage against soak; staggered first, then wounded (Vedron's Potion Shop)."""

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Literal, Self

from pydantic import model_validator

from tiltyard.language.reading.source import declaration
from tiltyard.rules import Count, Fields, Ratio, field, unknown_name
from tiltyard.systems import stock
from tiltyard.systems.rewriting import Text, by_face, grid, word

TORSO, CHINK = "torso", "chink"
HUMANOID = "humanoid"  # the body of a fighter that names none
ACTIONS = {"attack", "recover"}
MOVES = {"advance", "wait", "retreat"}  # the further actions with closing


class Body(Fields):
    faces: tuple[str, ...] = field(..., 'The location for each face of the die; "chink" is the critical.')
    effects: dict[str, Literal["crippled", "disarmed", "disoriented"]] = field(
        {}, "The effect that a wound at a location can be traded for."
    )
    shares: dict[str, Ratio] = field(
        {}, "Each location's share of a suit's weight. By default, of the faces."
    )

    @property
    def locations(self) -> tuple[str, ...]:
        """Where armor can be worn, the torso first."""
        return tuple(dict.fromkeys([TORSO, *(face for face in self.faces if face != CHINK)]))

    @model_validator(mode="after")
    def _check(self) -> Self:
        if TORSO not in self.faces:
            raise ValueError(f'a body needs a "{TORSO}" among its faces.')
        for location in {*self.effects, *self.shares} - set(self.faces):
            raise ValueError(unknown_name(location, dict.fromkeys(self.faces), "location"))
        for location in ACTIONS & set(self.faces):
            raise ValueError(f'"{location}" is an action, and cannot name a location.')
        return self


BODIES = {
    HUMANOID: {
        "faces": ["legs", TORSO, TORSO, "arms", "head", CHINK],
        "effects": {"legs": "crippled", "arms": "disarmed", "head": "disoriented"},
    },
    "quadruped": {
        "faces": ["legs", "legs", TORSO, TORSO, "head", CHINK],
        "effects": {"legs": "crippled", "head": "disoriented"},
    },
}


class Tables(stock.Tables):
    load_moves: tuple[Count, ...] = field((12, 9, 6, 3, 1), "Inches moved in each load band; 0 beyond.")
    load_dodge: tuple[int, ...] = field((0, 1, 2, 3, 4), "Dodge lost in each load band; the last, beyond.")
    bodies: dict[str, Body] = field(BODIES, "Hit location tables, by the name that a fighter's body gives.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        for body in self.bodies.values() if getattr(self, "closing", False) else ():
            for location in MOVES & set(body.faces):
                raise ValueError(f'with closing, "{location}" is an action, and cannot name a location.')
        return self

    def write(self, text: Text) -> None:
        if self.changes("load_moves", "load_dodge"):
            moves, lost = self.load_moves, self.load_dodge
            last = max(len(moves), len(lost) - 1)
            rows = (
                (f"{band}{' or more' * (band == last)}", (*moves[band:], 0)[0], (0, *lost[: band + 1])[-1])
                for band in range(last + 1)
            )
            text.set_grid("table", "load_bands", ["band", "move", "dodge"], rows)
        if self.bodies and self.changes("bodies"):
            _write_bodies(text, dict(sorted(self.bodies.items(), key=lambda each: each[0] != HUMANOID)))


def _write_bodies(text: Text, bodies: Mapping[str, Body]) -> None:
    locations = list(dict.fromkeys(at for body in bodies.values() for at in body.locations))
    text.set_words("body = one of", bodies)
    text.set_words("armor = layers for each of", locations)
    tables = {name: re.sub(r"\W", "_", f"body_{name}") for name in bodies}
    text.replace(declaration("quadruped") + "\n", "")
    grids = (
        grid("table", tables[x], [f"1d{len(b.faces)}", "location"], by_face(b.faces))
        for x, b in bodies.items()
    )
    text.replace(declaration(HUMANOID), "\n".join(grids))
    defines = {
        "location_faces(who)": [str(len(body.faces)) for body in bodies.values()],
        "location_on(who, face)": [f"{each}(face).location" for each in tables.values()],
        "has_part(who, location)": [
            " or ".join(f"location = {word(at)}" for at in dict.fromkeys(body.faces))
            for body in bodies.values()
        ],
        "effect_at(who, location)": list(map(_effects, bodies.values())),
        "armor_weight()": list(map(_weight, bodies.values())),
    }
    for heading, values in defines.items():
        whose = "who" if "who" in heading else "my"
        branches = zip(bodies, values[:-1], strict=False)
        lines = (f"if {whose}.body = {word(name)}:\n        return {value}" for name, value in branches)
        text.set_define(heading, [*lines, f"return {values[-1]}"])
    text.replace(r"(?:^.* if _aims\b.*\n)+", "".join(_called_shots(bodies, [*locations, CHINK])))


def _effects(body: Body) -> str:
    return "".join(f"{word(x)} if location = {word(at)} else " for at, x in body.effects.items()) + '"none"'


def _weight(body: Body) -> str:
    armored = len(body.faces) - body.faces.count(CHINK)
    shares = {at: body.shares.get(at, Fraction(body.faces.count(at), armored)) for at in body.locations}
    return " + ".join(
        f"my.armor.weight[{word(at)}] * {x.numerator} / {x.denominator}" for at, x in shares.items()
    )


def _called_shots(bodies: Mapping[str, Body], locations: list[str]) -> Iterator[str]:
    for at in locations:
        tests = [f"foe.body = {word(name)}" for name, body in bodies.items() if at in body.faces]
        only = f" and ({' or '.join(tests)})" * (len(tests) < len(bodies))
        if tests:
            yield f"        {word(at)} if _aims{only},\n"


system = stock.stock_system("stagger")
