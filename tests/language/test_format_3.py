"""Format 3 as a designer meets it: its starters, its slips, and every command that shows or
changes a game.
"""

import re
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
from written_games import game

import tiltyard
from tiltyard.games import starters
from tiltyard.games.game import from_text, with_data
from tiltyard.games.template import emptied

EXAMPLES = Path(__file__).parents[2] / "examples"
RULES = """fighter:
    life = 4
    spells = list of spell
gear spell:
    power = 1
weapon:
    traits = keywords
armor:
    soak = 0 for each of "head", "body"
table location:
    roll   | part
    1 to 2 | "head"
    3 to 6 | "body"
die red:
    faces | hit
    3     | 1
    3     |
each side:
    luck = 1
tracks:
    hp = life
    stunned = no
    taunted = no for each foe
health hp
turn:
"""
TABLES = '[spell]\nbolt = { power = 2 }\n[fighters]\na = { spells = ["bolt"] }\nb = {}\n'


def with_turn(lines):
    return game(RULES + "".join(f"    {line}\n" for line in lines.split("\n")), TABLES)


def test_a_rulebooks_sentence_goes_in_as_it_reads():
    """Roll 2d10 plus Skill against 11 plus Dodge. Doubles that hit do maximum damage. Heavy weapons are -1 to
    hit. At half Life or less you are -1 to everything.
    """
    rules = game(
        """fighter:
    skill = 2
    dodge = 1
    life = 20
weapon:
    damage = 2d4
    traits = keywords
tracks:
    left = life
health left
define weary(who):
    return who.left <= who.life / 2
turn:
    dice = faces(2d10)
    if sum(dice) + my.skill - (my.weapon has "heavy") - weary(my) >= 11 + foe.dodge - weary(foe):
        damage = max(my.weapon.damage) if max(dice) = min(dice) else roll(my.weapon.damage)
        foe.left -= damage - weary(my)
""",
        '[weapons]\nmaul = { traits = "Heavy" }\nclub = {}\n[fighters]\na = {}\n',
    )
    for weapon, ours, theirs in product(("maul", "club"), (10, 11), (10, 11)):
        needs = 10 + (weapon == "maul") + (ours == 10) - (theirs == 10)
        hits = [(x, y) for x, y in product(range(1, 11), repeat=2) if x + y >= needs]
        mean = Fraction(sum((8 if x == y else 5) - (ours == 10) for x, y in hits), 100)
        attack = tiltyard.attack(
            rules, f"a,weapon={weapon},start={{left={ours}}}", f"a,start={{left={theirs}}}"
        )
        assert attack.mean_lost == pytest.approx(float(mean), abs=1e-12)


@pytest.mark.parametrize(
    ("foes", "figures"),
    [(["6*goblin+ogre"], (0.990, 0.620, 0.020)), (["4*goblin+ogre"] * 3, (0.615, 0.983, 0.182))],
)
def test_a_written_party_gives_the_figures_of_a_simulator_written_apart(foes, figures):
    party = "fighter+rogue+cleric+wizard"
    day = tiltyard.day(EXAMPLES / "party-written.toml", party, foes, tactics="plain", runs=20_000)
    for found, known in zip((day.win, day.any_down, day.any_dead), figures, strict=True):
        assert found == pytest.approx(known, abs=0.0005 + 4 * (known * (1 - known) / 20_000) ** 0.5)


@pytest.mark.parametrize(
    ("name", "a", "b"),
    [("ranks", "swordsman+archer", "swordsman+pikeman"), ("armies", "2*infantry+guns", "3*infantry")],
)
def test_a_starter_for_groups_is_solved_as_it_is_simulated(name, a, b):
    solved, sampled = (
        tiltyard.battle(name, a, b, tactics="plain", **{how: True}) for how in ("exact", "simulate")
    )
    assert 0.2 < solved.win < 0.8
    assert sampled.win == pytest.approx(solved.win, abs=2 * sampled.margin)


def test_a_format_2_game_may_use_the_new_words_as_names():
    words = "table die deck gear first party foes allies it our facing by where has to of random draw while"
    lines = "".join(f"    {word} = 1d2 - 1\n    foe.hp -= {word}\n" for word in words.split())
    rules = game("tracks:\n    hp = 30\nhealth hp\nturn:\n" + lines)
    assert rules.data["format"] == 2
    assert tiltyard.attack(rules, "a", "b").mean_lost == pytest.approx(len(words.split()) / 2)


@pytest.mark.parametrize("how", [{}, {"simulate": True, "runs": 200}], ids=["exact", "simulated"])
def test_a_choice_can_offer_a_word_beside_rows(how):
    rules = with_turn('act = choose(my.spells, "punch")\nfoe.hp -= 1 if act = "punch" else act.power')
    assert [tiltyard.attack(rules, each, "a", **how).mean_lost for each in "ab"] == [2, 1]
    with pytest.raises(tiltyard.TiltyardError, match='"punch" is a word and not a row of "spell"'):
        tiltyard.attack(with_turn('act = choose("punch", my.spells)\nfoe.hp -= act.power'), "a", "b", **how)


def test_written_dice_can_be_doubled():
    lost = tiltyard.attack(with_turn("foe.hp -= roll(doubled(1d2 - 1))"), "a", "b").lost
    assert lost == {1: 0.25, 2: 0.5, 3: 0.25}


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("x = foe.armor.soak.head", 'as in foe.armor.soak["head"]'),
        ("foe.hp -= roll(2 of red)", 'after a dot, as in ".hit"'),
        ("foe.hp -= location(1d6)", 'after a dot, as in ".part"'),
        ("x = roll(2 of red, 1d6)", "rolled apart from other dice"),
        ('if my.weapon has not "heavy": stop', 'not my.weapon has "heavy"'),
        ('if "heavy" in my.weapon.traits: stop', 'my.weapon has "heavy"'),
        ('if my.weapon.traits = "heavy": stop', 'Test for one with "has"'),
        ("for each foe: stop", '"for each victim in foes:"'),
        ("for each x in enemies: stop", 'The groups are "foes"'),
        ("foes.hp -= 1", '"for each one in foes:"'),
        ("x = foes where hp > 1", 'Did you mean "it.hp"?'),
        ("x = first(foes, 1).hp", "Take one member"),
        ("foe.stunned = yes until next turn", '"until my next turn"'),
        ("foe.stunned = yes for 2 turns", '"for 3 rounds"'),
        ("my.taunted = yes", '"my.taunted[foe]"'),
        ("if my.taunted: stop", '"my.taunted[foe]"'),
        ("my.luck -= 1", '"our.luck"'),
    ],
)
def test_a_slip_is_met_with_what_to_write(line, advice):
    with pytest.raises(tiltyard.TiltyardError, match=f"line 28, .*{re.escape(advice)}"):
        with_turn(line)


@pytest.mark.parametrize("heading", ["table location", "table hit location:", "Table location:"])
def test_a_slip_in_a_grids_heading_is_found_there(heading):
    with pytest.raises(tiltyard.TiltyardError, match="line 12, column 1: the heading of a grid"):
        game(RULES.replace("table location:", heading) + "    stop\n", TABLES)


def test_a_card_goes_by_its_name_when_it_is_forced_typed_or_set():
    attack = tiltyard.attack("cards", "berserker", "warden", given={"card": "mighty"})
    assert (attack.lost, attack.to_json()["blows"]["attempted"]["mean"]) == ({6: 1}, 2)
    play = tiltyard.play(
        "cards", "berserker", "warden", first="a", typed_dice=True, answers=["mighty", "weak"]
    )
    assert play.standing[1].startswith("3 of 9")
    cards = tiltyard.load("cards")
    assert cards.set({"fate.mighty.bonus": 9}).data == cards.set({"fate.3.bonus": 9}).data != cards.data


def sections(name, table="all"):
    return {each.title: [each.columns, *each.rows] for each in tiltyard.rulebook(name, table).sections}


def test_the_rulebook_prints_further_gear_grids_and_figures_that_are_worked_out():
    assert sections("spells", "spell")["Spell"][4][:4] == ["fireball", "3", "8", "2d4"]
    assert sections("criticals")["Location Table"][::4] == [["Roll", "Part", "Danger"], ["10", "head", "3"]]
    assert sections("actions")["Fighters"][3] == ["foreman", "8", "16", "18", "pick", "Level 2"]


def test_a_game_shows_its_further_gear_its_grids_and_what_a_row_inherits():
    assert re.search(r"(?s)4 spells.*fireball +3 +8 +2d4", repr(tiltyard.load("spells")))
    assert re.search(r"(?s)Fate deck.*1 +mighty +3", repr(tiltyard.load("cards")))
    assert re.search(r"foreman .* 18 +pick +miner", repr(tiltyard.load("actions")))


def test_a_sheet_names_the_gear_that_a_fighter_lists():
    spells = tiltyard.sheet("spells", "witch").entries["Spells"]
    assert [(each["Name"], each["Price"], len(each)) for each in spells] == [("leech", 2, 6), ("dart", 1, 6)]


def test_an_empty_game_has_no_rows_of_further_gear():
    assert set(emptied(tiltyard.load("spells")).data) == {"format", "rules"}


def test_a_row_of_further_gear_keeps_its_comment_when_renamed_and_takes_it_when_removed():
    text = starters.text_of("spells").replace("[spell]\n", "[spell]\n# Too cheap?\nspark = { price = 0 }\n")
    mine = from_text(text, "game.toml")
    spells = {"glint" if name == "spark" else name: row for name, row in mine.data["spell"].items()}
    assert with_data(mine, {**mine.data, "spell": spells}).to_toml() == text.replace("spark", "glint")
    assert mine.set({"spell.spark": None}).to_toml() == starters.text_of("spells")


@pytest.mark.slow
def test_advice_is_given_where_a_ban_would_leave_no_best_mix():
    advice = tiltyard.tactics(tiltyard.load("scripts"), "master,life=2", "bravo,life=2")
    assert advice.method == "exact"
    assert advice.sides["a"].advice[0].startswith("Pick at random")


def test_a_told_turn_names_only_a_target_that_was_picked_and_says_each_thing_once():
    turns = tiltyard.play("armies", "2*infantry+guns", "3*infantry", seed=2, tactics="plain").turns
    assert {turn.target == turn.attacker for turn in turns} == {True, False}
    for turn in turns:
        assert (turn.target != turn.attacker) == (turn.lines.count("hit: yes") == 1)
    assert any(line.startswith("loss: 3*infantry chooses") for turn in turns for line in turn.lines)


def test_a_duel_of_several_is_pointed_to_a_battle():
    with pytest.raises(tiltyard.TiltyardError, match="make a battle"):
        tiltyard.duel("healer", "knight+cleric", "ogre")
