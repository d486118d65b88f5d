"""The interface that a combat system is written against. The stock systems use nothing else."""

from tiltyard.rules.fields import Count, Dice, Fields, Ratio, field
from tiltyard.rules.referee import Referee, step
from tiltyard.rules.rows import Armor, Fighter, Options, Weapon
from tiltyard.rules.system import Sheet, System

__all__ = [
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
    "step",
]
