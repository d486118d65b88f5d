"""What a designer needs to write a combat system in Python."""

from tiltyard.names import find as find_name
from tiltyard.names import match as match_name
from tiltyard.names import unknown as unknown_name
from tiltyard.rules.actions import Action
from tiltyard.rules.fields import Count, Dice, Fields, Ratio, field
from tiltyard.rules.referee import Referee, step
from tiltyard.rules.rows import Armor, Fighter, Options, Weapon
from tiltyard.rules.system import Sheet, System

__all__ = [
    "Action",
    "Armor",
    "Count",
    "Dice",
    "Fields",
    "Fighter",
    "Options",
    "Ratio",
    "Referee",
    "Sheet",
    "System",
    "Weapon",
    "field",
    "find_name",
    "match_name",
    "step",
    "unknown_name",
]
