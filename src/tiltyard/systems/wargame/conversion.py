"""From a game of `wargame` to its written rules."""

from tiltyard.systems import units
from tiltyard.systems.conversion import Conversion
from tiltyard.systems.wargame.fields import most


def convert(to: Conversion) -> None:
    units.check_conversion(to, lambda weapon: most(weapon.attacks) > 0)
    charge = to.options.charge_roll.distribution()
    if to.may_close and (charge.missing or 2 * charge.mean != min(charge.weights) + max(charge.weights)):
        to.refuse("the average of its charge_roll is not midway between its lowest and its highest.")
