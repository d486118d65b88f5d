"""Ordinary games that are too large for the factored solver. Each question answers every one of them."""

import pytest
from cases import slow
from fights.sampling import agrees
from machine_games import game

import tiltyard

FIFTH_LEVEL = """
fighter:
    life = 44
    attack = 7
tracks:
    hp = life
    dice_left = 4
    wind_left = 1
    surge_left = 1
    prone = no
health hp
initiative 1d20
turn:
    my.prone = no
    if my.wind_left > 0 and choose("fight on", "second wind") = "second wind":
        my.wind_left = 0
        my.hp += 1d10 + 5
    blows = 2
    if my.surge_left > 0 and choose("wait", "surge") = "surge":
        my.surge_left = 0
        blows = 4
    repeat blows times:
        die = 2d20kh1 if foe.prone else 1d20
        if die = 20 or die + my.attack >= 17:
            foe.hp -= 4d6 + 4 if die = 20 else 2d6 + 4
            if my.dice_left > 0 and choose("keep", "trip") = "trip":
                my.dice_left -= 1
                foe.hp -= 1d8
                foe.prone = 1d20 < 11
"""
CONDITIONS = """
fighter:
    life = 30
    attack = 50
tracks:
    hp = life
    bleeding = 0 up to 10
    stunned = 0 up to 5
    fatigue = 0 up to 6
    advantage = 0 up to 10
health hp
turn:
    my.hp -= my.bleeding
    if my.stunned > 0:
        my.stunned -= 1
        my.fatigue += 1
        stop
    ours = 1d100
    lead = (my.attack + 10 * (my.advantage - my.fatigue)) / 10 - ours / 10 - (foe.attack / 10 - 1d100 / 10)
    if lead > 0:
        my.advantage += 1
        foe.advantage = 0
        foe.hp -= lead
        if ours / 11 * 11 = ours:
            foe.bleeding += 1d3 - 1
            foe.stunned += 1d2 - 1
"""
DECK = """
fighter:
    life = 26
    attack = 3
deck modifiers:
    cards | bonus | times | reshuffle
    6     | 0     | 1     |
    5     | 1     | 1     |
    5     | -1    | 1     |
    1     | 2     | 1     |
    1     | -2    | 1     |
    1     | 0     | 2     | yes
    1     | 0     | 0     | yes
tracks:
    hp = life
    pile = modifiers
health hp
turn:
    card = draw(my.pile)
    foe.hp -= (my.attack + card.bonus) * card.times
    if card.reshuffle:
        shuffle(my.pile)
"""
FACE_TO_FACE = """
fighter:
    life = 2
    attack = 12
tracks:
    hp = life
health hp
exchange:
    ours = faces(3d20)
    theirs = faces(2d20)
    best = 0
    for each die in theirs:
        if die <= foe.attack:
            best = max(best, die)
    top = 0
    for each die in ours:
        if die <= my.attack:
            top = max(top, die)
            if die > best and 1d20 <= 13:
                foe.hp -= 1
    for each die in theirs:
        if die <= foe.attack and die > top and 1d20 <= 13:
            my.hp -= 1
"""
SWAP = """
fighter:
    life = 12
    attack = 0
tracks:
    hp = life
health hp
exchange:
    ours = faces(5d10)
    theirs = faces(5d10)
    lead = my.attack - foe.attack
    for each die in ours:
        lead += die
    for each die in theirs:
        lead -= die
    if choose("keep", "swap") = "swap":
        lead += 2 * (min(highest(theirs, 3)) - min(ours))
    foe.hp -= max(lead, 0) / 3
    my.hp -= max(-lead, 0) / 3
"""
GAMES = {name: rules for name, rules in list(globals().items()) if name.isupper()}


def rows(rules):
    fighters = game(rules, "a = {}\nb = {}\n")
    return fighters.set({"fighters.a.attack": fighters.fighters["a"].attack + 1}), "a", "b"


@pytest.mark.parametrize("name", [slow(each) if each == "CONDITIONS" else each for each in GAMES])
def test_a_duel_is_answered_and_other_dice_agree(name):
    duel = tiltyard.duel(*rows(GAMES[name]), tactics="plain")
    again = tiltyard.duel(*rows(GAMES[name]), tactics="plain", simulate=True, seed=2, runs=2_000)
    assert duel.margin <= 0.005 and agrees(again.win, duel.win, 1_900)


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
def test_every_question_about_one_fighter_is_answered(name):
    sides = rows(GAMES[name])
    duel = tiltyard.duel(*sides)
    assert sum(tiltyard.attack(*sides).lost.values()) == pytest.approx(1)
    assert tiltyard.gauntlet(sides[0], "a", ["b"]).win == pytest.approx(duel.win, abs=0.03)
    assert f"a scores {duel.score:.1%}" in repr(tiltyard.tactics(*sides))
