"""From a game of `stagger` to its written rules."""

import re
from collections.abc import Iterator, Mapping

from tiltyard.systems.conversion import Conversion, by_face, grid, word
from tiltyard.systems.stagger.fields import CHINK, Body

HUMANOID = "humanoid"  # the body of a fighter that names none


def convert(to: Conversion) -> None:
    options = to.options
    to.need_whole("yards_per_inch")
    for name, weapon in to.game.weapons.items():
        if weapon.bands:  # it is ranged, whatever the row says
            to.data["weapons"][name].pop("ranged", None)
    if to.take_options("load_moves", "load_dodge"):
        moves, lost = options.load_moves, options.load_dodge
        last = max(len(moves), len(lost) - 1)
        rows = (
            (f"{band}{' or more' * (band == last)}", (*moves[band:], 0)[0], (0, *lost[: band + 1])[-1])
            for band in range(last + 1)
        )
        to.set_grid("table", "load_bands", ["band", "move", "dodge"], rows)
    if to.take_options("bodies"):
        _set_bodies(to, dict(sorted(options.bodies.items(), key=lambda each: each[0] != HUMANOID)))


def _set_bodies(to: Conversion, bodies: Mapping[str, Body]) -> None:
    locations = list(dict.fromkeys(at for body in bodies.values() for at in body.locations))
    if not bodies or {"advance", "wait", "retreat"} & set(locations):
        to.refuse('it needs a body, and no location can be named "advance", "wait" or "retreat".')
    to.set_words("body = one of", bodies)
    to.set_words("armor = layers for each of", locations)
    tables = {name: re.sub(r"\W", "_", f"body_{name}") for name in bodies}
    to.replace(r"^table quadruped:\n(?: .*\n)+\n", "")
    to.set_declaration(
        HUMANOID,
        "\n".join(
            grid("table", tables[name], [f"1d{len(body.faces)}", "location"], by_face(body.faces))
            for name, body in bodies.items()
        ),
    )
    rolls = {
        name: [f"location_die = 1d{len(body.faces)}", f"return {tables[name]}(location_die).location"]
        for name, body in bodies.items()
    }
    to.set_declaration("hit_location", _by_body("hit_location()", "foe", rolls))
    effects = {name: [f"return {_effects(body)}"] for name, body in bodies.items()}
    to.set_declaration("effect_at", _by_body("effect_at(location)", "foe", effects))
    weights = {name: [f"return {_weight(body)}"] for name, body in bodies.items()}
    to.set_declaration("armor_weight", _by_body("armor_weight()", "my", weights))
    to.replace(r"(?:^.* if aims\b.*\n)+", "".join(_called_shots(bodies, [*locations, CHINK])))


def _by_body(define: str, whose: str, lines: Mapping[str, list[str]]) -> str:
    """A define with a branch for each body."""
    *others, last = lines
    branches = (
        f"    if {whose}.body = {word(name)}:\n" + "".join(f"        {line}\n" for line in lines[name])
        for name in others
    )
    return f"define {define}:\n" + "".join(branches) + "".join(f"    {line}\n" for line in lines[last])


def _effects(body: Body) -> str:
    return (
        "".join(f"{word(each)} if location = {word(at)} else " for at, each in body.effects.items())
        + '"none"'
    )


def _weight(body: Body) -> str:
    shares = {at: body.share(at) for at in body.locations}
    return " + ".join(
        f"my.armor.weight[{word(at)}] * {share.numerator} / {share.denominator}"
        for at, share in shares.items()
    )


def _called_shots(bodies: Mapping[str, Body], locations: list[str]) -> Iterator[str]:
    for at in locations:
        tests = [f"foe.body = {word(name)}" for name, body in bodies.items() if at in body.aims]
        only = f" and ({' or '.join(tests)})" * (len(tests) < len(bodies))
        if tests:
            yield f"        {word(at)} if aims{only},\n"
