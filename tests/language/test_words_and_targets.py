"""Numbers by word, targets that are picked anew, uses, and rules for parties as a duel runs them."""

from unittest import mock

import pytest
from fights.sampling import agrees
from machine_games import by_whole_positions, game
from systems.random_games import random_game

import tiltyard
from tiltyard import TiltyardError
from tiltyard.fights.matchup import Matchup
from tiltyard.language.program import ONE_ON_ONE
from tiltyard.reports import report_of

HEAD = """
record spell:
    name = ""
    casts = 1
    power = 1
fighter:
    life = 9
    spells = list of spell
    wards = numbers by word
    resists = list of words
    targeting = one of "weakest", "spread", "random" or blank
tracks:
    hp = life
    cast = numbers by word
health hp
"""
ROWS = """a.spells = [{ name = "bolt", casts = 2, power = 3 }, { name = "spark", casts = 9 }]
b = { wards = { Bolt = 1 }, resists = ["piercing"] }
"""
CASTING = """for each _spell in my.spells:
    if my.cast[_spell.name] < _spell.casts:
        say "It casts {_spell.name}."
        my.cast[_spell.name] += 1
        foe.hp -= _spell.power - foe.wards[_spell.name]
        stop"""
USES = """uses left:
    for each spell in my.spells:
        show "{spell.name}": spell.casts - my.cast[spell.name]
"""


def playing(lines, after="", rows=ROWS):
    return game(HEAD + "turn:\n" + "".join(f"    {x}\n" for x in lines.split("\n")) + after, rows)


def both_ways(ask, *arguments, **settings):
    return [ask(*arguments, **settings), by_whole_positions(ask, *arguments, **settings)]


def test_a_track_counts_the_uses_of_each_row_and_a_column_gives_a_number_for_a_word():
    for duel in both_ways(tiltyard.duel, playing(CASTING), "a", "b", first="a"):
        assert duel.rounds.mean == pytest.approx(7)  # two bolts of 2, and five sparks


def test_a_fighter_can_begin_with_numbers_by_word_as_a_list_or_a_table():
    for spent in ["bolt", "Bolt"], {"BOLT": 2}:
        tired = playing(CASTING).set({"fighters.a.start": {"cast": spent}})
        assert tiltyard.duel(tired, "a", "b", first="a").rounds.mean == pytest.approx(9)


def test_numbers_by_word_can_be_counted_searched_and_cleared():
    lines = """_x = numbers by word
_x["fire"] = 1d2
_x["Cold"] += 5
_x["acid"] = 0
words = count(_x)
has_acid = _x has "acid"
total = 0
for each _word in _x:
    total += _x[_word]
_x = 0
left = count(_x)"""
    for attack in both_ways(tiltyard.attack, playing(lines), "a", "b"):
        assert attack.stages["total"] == {6: 0.5, 7: 0.5}
        assert [attack.stages[each] for each in ("words", "has_acid", "left")] == [{2: 1}, {False: 1}, {0: 1}]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("my.cast = 3", "one at a time"),
        ('my.cast["x"] = 1 for 2 rounds', "changed for good"),
        ('foe.wards["x"] = 1', "never changes in a fight"),
        ("foe.hp -= my.cast", r'Name a word, as in my.cast\["fire"\]'),
        ('x = mentions("fire", "fire")', "takes a column that lists words"),
        ('warn "no"', 'belongs under "check fighter:"'),
    ],
)
def test_a_misuse_is_explained(lines, message):
    with pytest.raises(TiltyardError, match=message):
        playing(lines)


@pytest.mark.parametrize("settings", [{"runs": 50}, {"exact": True}])
def test_a_battle_reports_the_uses_that_the_winners_have_left(settings):
    battle = tiltyard.battle(playing(CASTING, USES), "2*a", "b", **settings)
    assert sum(each.uses_left["spark"] for each in battle.fighters[:2]) == pytest.approx(17)
    assert [each.uses_left["bolt"] for each in battle.fighters[:2]] == [0, 0]


@pytest.mark.parametrize("side", ["a", "2*a"])
def test_a_sentence_is_filled_in_only_where_its_braces_hold_names(side):
    told = str(tiltyard.play(playing(f'say "Keep {{these}} braces."\n{CASTING}'), side, "b", seed=1))
    assert "It casts bolt." in told and "Keep {these} braces." in told


@pytest.mark.parametrize(
    ("kind", "resisted"), [("pierce", 1), ("slash or pierce", 1), ("BP", 0), ("fire", 0)]
)
def test_words_are_matched_as_stat_blocks_write_them(kind, resisted):
    lines = f'x = count(alternatives("{kind}") where mentions(foe.resists, it))'
    for attack in both_ways(tiltyard.attack, playing(lines), "a", "b"):
        assert attack.stages["x"] == {resisted: 1}


def test_a_check_can_warn_and_can_see_how_a_fighter_starts():
    checks = """check fighter:
    if my.life > 8:
        warn "{my.name} is tough."
check start:
    if my.cast has "wish":
        refuse "nobody has cast wish."
"""
    found = playing(CASTING, checks)
    assert "a is tough." in str(report_of(tiltyard.duel(found, "a", "b")))
    with pytest.raises(TiltyardError, match="nobody has cast wish"):
        found.set({"fighters.a.start": {"cast": ["wish"]}}).fighter("a")


TWICE = "repeat 2 times:\n    for each foe in targets({}):\n        foe.hp -= my.life = 9"


def taken(lines, a="a", rows="a = {}\nb.life = 50\nc.life = 1\n", b="3*b", **settings):
    battle = tiltyard.battle(playing(lines, rows=rows), a, b, first="a", max_rounds=1, seed=1, **settings)
    return [each.taken for each in battle.fighters if each.side == "b"]


def test_targets_are_picked_anew_by_the_battles_targeting():
    assert taken(TWICE.format(1), runs=2) == [2, 0, 0]
    assert taken(TWICE.format(1), b="b+c", runs=2) == [1, 1]
    assert taken(TWICE.format(2), targeting="spread", runs=2) == [2, 1, 1]
    assert taken(TWICE.format(2), targeting="random", exact=True) == pytest.approx([4 / 3] * 3)
    assert taken(TWICE.format(1), a="4*a", max_attackers=1, runs=2) == [2, 2, 2]


def test_a_column_named_targeting_is_a_fighters_own_way():
    rows = 'a.targeting = "spread"\nb.life = 50\n'
    assert taken(TWICE.format(1), rows=rows, runs=2) == [1, 1, 0]
    assert taken(TWICE.format(1), rows=rows, targeting="weakest", runs=2) == [2, 0, 0]


def test_party_size_counts_the_fallen_too():
    lines = "foe.hp -= party_size if my.life = 9 else 9 * (my.life = 50)"
    battle = tiltyard.battle(playing(lines, rows="a = {}\nb.life = 50\n"), "3*a", "b", first="b", runs=2)
    assert battle.fighters[-1].taken == 2 * 3 + 3


HELPING = """for each _friend in party where it.hp < 4:
    _friend.hp += 1d2 - 1
for each foe in targets(2):
    foe.hp -= 1d3 + count(allies)"""


def test_a_duel_under_rules_for_parties_is_cut_into_phases():
    found = playing(HELPING)
    assert found.system.needs_field and not Matchup.of(found, "a", "b", "a", "plain").system.needs_field
    duel, battle = tiltyard.duel(found, "a", "b", first="a"), as_a_party(found, first="a", runs=20_000)
    assert agrees(battle.win, duel.win, battle.runs) and 0.55 < duel.win < 0.9


def test_a_value_that_may_hold_either_fighter_is_left_to_the_register_machine():
    found = playing("_who = my if 1d2 = 1 else foe\n_who.hp -= 9")
    assert Matchup.of(found, "a", "b", "a", "plain").system.needs_field
    assert tiltyard.duel(found, "a", "b", first="a").win == 0.5


def as_a_party(found, **settings):
    """A battle of one against one, under rules from which nothing has been left out or rewritten."""
    with mock.patch("tiltyard.language.specializing.FactFinder.of", return_value={ONE_ON_ONE: False}):
        return tiltyard.battle(found, "a", "b", tactics="plain", **settings)


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(each, marks=pytest.mark.slow) for each in range(2, 20))]
)
def test_unrolling_a_list_of_actions_changes_no_figure(seed):
    found = random_game("actions", seed).set({"options.closing": False})
    assert as_a_party(found, exact=True).score == pytest.approx(
        tiltyard.duel(found, "a", "b").score, abs=1e-9
    )


def test_each_attack_of_a_turn_can_be_forced_and_counted_apart():
    lines = (
        "for each _n in 1 to 2:\n    _numbered = _n\n    _attacking = yes\n    _die = 1d6\n    foe.hp -= _die"
    )
    for attack in both_ways(tiltyard.attack, playing(lines), "a", "b", given={"die": 1, "die_2": 5}):
        assert attack.lost == {6: 1}
    for attack in both_ways(tiltyard.attack, playing(lines.replace("1d6", "1")), "a", "b"):
        assert attack.blows.attempted.mean == pytest.approx(10)
