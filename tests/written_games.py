"""Small games with written rules. The rules begin on line 3 of the file, and a turn's lines on line 16."""

import tiltyard
from tiltyard.games.game import from_text

HEAD = """fighter:
    skill = 0
    life = 10
weapon:
    damage = 1d6
    kind = one of "slash", "pierce"
options:
    bonus = 1
tracks:
    hp = life
    down = no
health hp
"""


def turn(lines, after=""):
    return HEAD + "turn:\n" + "".join(f"    {line}\n" for line in lines.split("\n")) + after


def text(rules, tables="[fighters]\na = {}\nb = {}\n"):
    return f"format = 2\nrules = '''\n{rules}'''\n{tables}"


def game(rules, *tables):
    return from_text(text(rules, *tables), "game.toml")


def stage(lines, label="x", after="", **given):
    """The chance of each value of a label in one turn."""
    return tiltyard.attack(game(turn(lines, after)), "a", "b", given=given).stages[label]
