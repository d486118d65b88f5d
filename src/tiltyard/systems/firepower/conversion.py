"""From a game of `firepower` to its written rules."""

from tiltyard import names
from tiltyard.systems import units
from tiltyard.systems.conversion import Conversion, word
from tiltyard.systems.firepower.fields import Terrain


def convert(to: Conversion) -> None:
    to.rename_starts(models="left", gone_to_ground="grounded", at_the_double="running")
    units.check_conversion(to, lambda weapon: weapon.shots > 0)
    if to.take_options("terrain"):
        given = to.options.terrain
        terrain = {names.match("open", given) or "open": Terrain()} | given  # the first is the default
        to.set_words("terrain = one of", terrain)
        rows = ((word(name), each.cover, each.concealed, each.toughness) for name, each in terrain.items())
        to.set_grid("table", "terrains", ["terrain", "cover", "concealed", "toughness"], rows)
