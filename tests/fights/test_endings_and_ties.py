"""What the rules leave unsaid is never guessed: who dies, who wins a tie, and what an exchange counts."""

from functools import cache

import pytest
from fights.sampling import agrees
from written_games import game

import tiltyard

TIES = """tracks:
    hp = 2
    open = no
health hp
initiative 0 each round
turn:
    if foe.open:
        foe.hp -= 2
    foe.open = yes
    my.open = no
    foe.hp -= 1d2 - 1
"""
BOXING = """tracks:
    hp = 3
health hp
out when hp = 0 as unconscious
turn:
    foe.hp -= 1d2 - 1
rest:
    my.hp += 3
"""
BOTH_STRIKE = """fighter:
    life = 10
    damage = 1d6
tracks:
    hp = life
    arrows = 99
health hp
exchange:
    if my.arrows:
        foe.hp -= roll(my.damage)
    my.arrows -= 1
    my.hp -= roll(foe.damage)
"""
MAN_AND_OGRE = '[fighters]\nman = {}\nogre = { life = 30, damage = "2d6" }\n'


@pytest.mark.parametrize("first", ["toss", "each", "a", "b"])
def test_initiative_that_always_ties_changes_nothing(first):
    tied, without = game(TIES), game(TIES.replace("initiative 0 each round\n", ""))
    duel, plain = (tiltyard.duel(each, "a", "b", first=first) for each in (tied, without))
    assert (duel.win, duel.rounds.mean) == pytest.approx((plain.win, plain.rounds.mean))
    battle = tiltyard.battle(tied, "a", "b", first=first, runs=20_000, seed=1)
    assert agrees(battle.rounds[2], plain.rounds.distribution[2], battle.runs)


@pytest.mark.parametrize("ending", [" as unconscious", ""])
def test_nobody_dies_unless_the_rules_say_so(ending):
    rules = game(BOXING.replace(" as unconscious", ending))
    day = tiltyard.day(rules, "2*a", ["2*b", "2*b"], rests="long", runs=20_000, seed=1)
    assert day.any_dead == day.dead_or_dying == 0 < day.any_down and agrees(day.win, 0.25, day.runs)
    assert "dies" not in tiltyard.reports.report_of(day).headline


def test_an_ending_named_dead_is_death_and_no_rest_undoes_it():
    rules = game(BOXING.replace("unconscious", "dead"))
    day = tiltyard.day(rules, "2*a", ["2*b", "2*b"], rests="long", runs=20_000, seed=1)
    assert day.any_dead == day.any_down > 0.9 and day.win < 0.15


def attacks(rules):
    grid = tiltyard.grid(game(rules, MAN_AND_OGRE), "b.life=30", a="man", b="ogre", measure="attacks")
    return grid.values[0][0]


def test_attacks_to_fell_in_an_exchange_do_not_depend_on_surviving_it():
    @cache
    def rolls(left):
        return 1 + sum(rolls(left - face) for face in range(1, 7)) / 6 if left > 0 else 0

    assert attacks(BOTH_STRIKE) == pytest.approx(rolls(30)) == pytest.approx(9.05, abs=0.005)


def test_a_target_that_seldom_falls_counts_as_never_falling():
    assert attacks(BOTH_STRIKE.replace("99", "5")) is None
