"""From a game of `bruise` to its written rules."""

from tiltyard import names
from tiltyard.systems.bruise import joules
from tiltyard.systems.conversion import Conversion, by_face, by_step, word
from tiltyard.systems.suits import layers_at


def convert(to: Conversion) -> None:
    options = to.options
    to.take_options("plates", "grades", "slash_share", "serious_joules")  # plates become joules, below
    if to.take_options("joules_per_point"):
        to.replace(r"(?<=padding\) / )25", f"{options.joules_per_point:.9f}".rstrip("0").rstrip("."))
    if to.take_options("modifiers"):
        to.set_grid("table", "modifiers", ["score", "modifier"], by_step(options.modifiers))
    if to.take_options("vital"):
        rows = [*((word(at), more) for at, more in options.vital.items()), ("else", 0)]
        to.set_grid("table", "vital_locations", ["location", "deals_more"], rows)
        if not options.vital:  # a table with no word among its keys would be one of numbers
            to.replace(r"vital_locations\(location\)", "vital_locations(0)")
    if to.take_options("locations"):
        die = f"1d{len(options.locations)}"
        to.set_grid("table", "locations", [die, "location"], by_face(options.locations))
        to.set_words("armor = layers for each of", dict.fromkeys(options.locations))
        to.replace(r"(?<=location_die = )1d6", die)
    for name, armor in to.game.armor.items():
        if armor.thickness:
            _plate_as_joules(to, name)
    for name, fighter in to.game.fighters.items() if to.may_close else ():
        slowest = min(sum(each.move for each in layers_at(fighter.armor, at)) for at in options.locations)
        if fighter.pace != max(0, fighter.move + slowest):
            to.refuse(
                f"the fighter {names.quoted(name)} has armors at several locations that change its move."
            )


def _plate_as_joules(to: Conversion, name: str) -> None:
    """Written rules have no powers, so a plate's joules are worked out here. Its note keeps what it was."""
    armor, row, per_point = to.game.armor[name], to.data["armor"][name], to.options.joules_per_point
    stops = round(to.options.plate_joules(armor.thickness, armor.grade), 3)
    if joules.points(stops + armor.padding, per_point) != joules.points(armor.stops(to.options), per_point):
        to.refuse(
            f"the plate {names.quoted(name)} lies on the edge between two soaks, so give its soak instead."
        )
    plate = ", ".join(filter(None, [f"{row.pop('thickness'):g} mm plate", row.pop("grade", "")]))
    row.update(joules=stops, metal=True, note=f"{armor.note} ({plate})" if armor.note else plate)
