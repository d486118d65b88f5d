"""Small games for the register machine, and ways to put a question to one method alone."""

from unittest import mock

from tiltyard.games.game import from_text

PARTY = """
fighter:
    life = 2
    blow = 1d2
    potions = 0
    bombs = 0
    rises = no
tracks:
    hp = life
    potions_left = potions
    bombs_left = bombs
health hp
down when hp = 0
out when hp = 0 and not rises
turn:
    if my.hp = 0:
        stop
    deed = choose("strike", "bomb" if my.bombs_left > 0, "dose" if my.potions_left > 0)
    if deed = "dose":
        patient = choose(party by it.hp)
        patient.hp += 2
        my.potions_left -= 1
    elif deed = "bomb":
        my.bombs_left -= 1
        for each victim in first(foes by it.hp, 2):
            victim.hp -= 1d2 - 1
    else:
        foe = choose(foes by it.hp)
        if 1d3 >= 2:
            foe.hp -= roll(my.blow)
"""
PARTY_ROWS = """
guard = { life = 4, blow = "1d3", rises = true }
medic = { life = 2, potions = 1, bombs = 1, rises = true }
rat = {}
bear = { life = 5, blow = "1d2+1" }
"""
SIMPLE = """
fighter:
    life = 3
    speed = 0
tracks:
    hp = life
health hp
"""


def game(rules, rows="a = {}\nb = {}\n", more=""):
    return from_text(f"format = 3\nrules = '''{rules}'''\n{more}\n[fighters]\n{rows}", "game.toml")


def by_whole_positions(ask, *arguments, **settings):
    """An exact answer, from the whole-position solver even where the factored one could give it."""
    with mock.patch("tiltyard.language.system.WrittenSystem.needs_field", True):
        return ask(*arguments, exact=True, **settings)
