"""Starters: small games with written rules, to copy and change."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent.parent / "language" / "starters"
TITLES = {  # the one to begin with, and then the most familiar first
    "smallest": "The smallest game",
    "d20": "A d20 against armor",
    "parry": "Roll under, with parry and hit locations",
    "degrees": "Degrees of success, with damage on a miss",
    "soak": "Opposed success pools, with soak",
    "push": "A pool that can be pushed",
    "raises": "Exploding trait dice, with raises",
    "dwindle": "Dwindling dice",
    "guard": "Guard, then strength, with morale",
    "saves": "Hits and criticals against saves",
    "criticals": "Hit locations, with a critical table",
    "symbols": "Dice with symbols",
    "cards": "A deck of modifiers",
    "spells": "Spells and mana",
    "scripts": "A duel of secret moves",
    "actions": "Three actions a turn, with keywords",
    "healer": "A party with a healer",
    "ranks": "A skirmish with ranks and ranges",
    "armies": "Armies whose owners pick the losses",
}


class Starter(NamedTuple):
    name: str
    title: str
    about: str


def names() -> list[str]:
    return list(TITLES)


@cache
def text_of(name: str) -> str:
    return (FOLDER / f"{name}.toml").read_text("utf-8")


def starters() -> list[Starter]:
    """Each is described by the comment that opens its rules."""
    abouts = {name: re.findall(r"'''\n((?:#.*\n)+)", text_of(name))[0] for name in TITLES}
    return [
        Starter(name, title, " ".join(abouts[name].replace("#", "").split()))
        for name, title in TITLES.items()
    ]
