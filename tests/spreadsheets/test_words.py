"""The words in a row: each phrase is understood whole, or the report names it. All tables are invented."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spreadsheets.saving import empty, figures, imported, said

import tiltyard
from tiltyard.cli import main


def line(name, bonus, dice, kind, reach="Melee"):
    return f"{name}. {reach} Weapon Attack: +{bonus} to hit, reach 5 ft. Hit: 9 ({dice}) {kind} damage."


def monster(heading, cell, game="hitpoints", **more):
    rows = [["Name", "AC", "HP", *more, heading], ["Imp", "12", "30", *more.values(), cell]]
    return imported("\n".join(map("\t".join, rows)), "fighters", game)


def lost(result):
    return tiltyard.attack(result.game, "Imp", "fighter,hit_points=200").mean_lost


def mean(bonus, dice, plus):
    """Against the stock fighter's defense of 15, where a 20 doubles the dice."""
    return ((6 + bonus) * (dice + plus) + dice) / 20


ARMS = " ".join(
    [
        line("Bite", 7, "2d10 + 4", "piercing"),
        line("Claw", 6, "2d6", "slashing"),
        line("Bow", 4, "1d8", "piercing", "Ranged"),
    ]
)
BITE, CLAW, BOW = mean(7, 11, 4), mean(6, 7, 0), mean(4, 4.5, 0)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    {
        "It may roar. It then makes three attacks: one with its bite and two with its claws.": BITE
        + 2 * CLAW,
        "It makes a bite attack and two claw attacks.": BITE + 2 * CLAW,
        "It attacks once with its bite and twice with its claws.": BITE + 2 * CLAW,
        "It makes two attacks: one with its bite and one with its claws or bow.": BITE + CLAW,
        "It makes either three melee attacks with its claws or two ranged attacks.": 3 * CLAW,
        "It makes two ranged attacks or three melee attacks.": 3 * BITE,
        "It makes three attacks, using Claw or Bow in any combination.": 3 * CLAW,
        "It strikes three times with its claws.": 3 * CLAW,
        "It makes 4 attacks.": 4 * BITE,
        "It makes two attacks with its bow.": 2 * BOW,
    }.items(),
)
def test_a_multiattack_plays_as_printed(sentence, expected):
    result = monster("Actions", f"Multiattack. {sentence} {ARMS}")
    assert lost(result) == pytest.approx(expected)
    assert "Multiattack" not in said(result)


@pytest.mark.parametrize(
    "sentence",
    [
        "It makes 1d4 Claw attacks",
        "It makes as many bite attacks as it has heads",
        "It makes one bite attack for each head",
        "It makes two attacks, only one of which can be a bite",
        "It makes two attacks: one to bite and one to coil",
        "While it flies, it makes two claw attacks",
    ],
)
def test_a_multiattack_that_is_not_understood_whole_comes_first(sentence):
    result = monster("Actions", f"Spit. A foe takes 1d6 acid damage. Multiattack. {sentence}. {ARMS}")
    assert f'Multiattack, "{sentence}", of "Imp"' in result.warnings[0]


def test_a_game_without_actions_says_which_attack_it_could_not_make():
    result = monster("Actions", f"Multiattack. It makes one bite attack and two claw attacks. {ARMS}", "d20")
    assert figures(result)["Imp"]["attacks"] == 3
    assert "Claw 2d6" in result.warnings[0]


@pytest.mark.parametrize(
    ("cell", "expected"),
    {
        "2 claws +9 melee (1d6+6) and bite +4 melee (1d8)": 2 * mean(9, 3.5, 6) + mean(4, 4.5, 0),
        "sword +11/+6 (1d8+4)": mean(11, 4.5, 4) + mean(6, 4.5, 4),
        "2 x claw (1d4), 1 x bite (1d8)": 2 * mean(0, 2.5, 0) + mean(0, 4.5, 0),
        "Melee jaws +9 (finesse), Damage 1d8+3 piercing plus 1d6 fire": mean(9, 8, 3),
        "Bite +5 (1d6+2), Claws (2) +5 (1d4)": mean(5, 3.5, 2) + 2 * mean(5, 2.5, 0),
        "Claw x2: +5 (1d6+3)": 2 * mean(5, 3.5, 3),
        "Slam +5 (2d6+3) x2": 2 * mean(5, 7, 3),
        "Multiattack (2). Slam +5 (2d6+3)": 2 * mean(5, 7, 3),
        "Sting. Melee Attack: +4 to hit. Hit: 2 (1d4) damage, and it must save, taking 3d6 poison": mean(
            4, 2.5, 0
        ),
    }.items(),
)
def test_a_short_attack_line(cell, expected):
    assert lost(monster("Attacks", cell)) == pytest.approx(expected)


def test_each_kind_of_damage_meets_its_own_immunity():
    fangs = line("Fangs", 5, "1d4 + 2", "piercing").removesuffix(".") + " plus 10 (3d6) poison damage."
    game = monster("Actions", fangs).game
    for immune, expected in {"poison": mean(5, 2.5, 2), "pierce": mean(5, 10.5, 0)}.items():
        attack = tiltyard.attack(game, "Imp", f'fighter,hit_points=200,immune=["{immune}"]')
        assert attack.mean_lost == pytest.approx(expected)


@pytest.mark.parametrize(
    "actions",
    [
        "Touch: +5, 2d6 (fire)",
        "Touch. +5 to hit; 2d6 points of fire damage",
        [{"Name": "Touch", "Content": "Melee Attack: +5 to hit. Hit: 7 (2d6) fire damage."}],
        [
            {
                "name": "Touch",
                "attack_bonus": 5,
                "damage": [{"damage_type": {"name": "Fire"}, "damage_dice": "2d6"}],
            }
        ],
    ],
    ids=range(4),
)
def test_ways_to_give_an_attacks_kind(actions):
    result = imported(json.dumps([{"name": "Imp", "hp": 9, "actions": actions}]), "fighters", "hitpoints")
    assert (figures(result)["Imp"]["damage"], figures(result)["Imp"]["damage_kind"]) == ("2d6", "fire")


def test_a_weapons_damage_of_two_kinds():
    row = figures(imported("Name,Damage\nBrand,1d8 slashing + 2d6 fire", game="hitpoints"))["Brand"]
    assert row == {"damage": "1d8", "kind": "slashing", "extra_damage": "2d6", "extra_kind": "fire"}


CLAW_TEXT = "Melee Weapon Attack: +5 to hit, reach 5 ft., one target. Hit: 12 (2d8 + 3) slashing damage."
ACTIONS = [{"name": "Multiattack", "desc": "It makes two claw attacks."}, {"name": "Claw", "desc": CLAW_TEXT}]
MARKED = "{@atk mw} {@hit 5} to hit, one target. {@h}12 ({@damage 2d8 + 3}) slashing damage."


@pytest.mark.parametrize(
    "keys",
    [
        {"actions": ACTIONS},
        {"actions": str(ACTIONS)},
        {
            "action": [
                {"name": "Multiattack", "entries": ["Two claws."]},
                {"name": "Claw", "entries": [MARKED]},
            ]
        },
        {"Actions": f"<p><b>Multiattack.</b> It makes two attacks.</p><p><b>Claw.</b> {CLAW_TEXT}</p>"},
        {"attacks": [{"name": "claw", "bonus": 5, "count": 2, "damage": "2d8+3"}]},
        {"attack": {"bonus": 5, "count": 2, "damage": "2d8+3"}},
        {"melee": {"to_hit": 5, "times": 2, "damage": {"count": 2, "sides": 8, "bonus": 3}}},
        {"stats": {"ac": 12, "toHit": 5, "attacksPerRound": 2, "damage": "2d8+3"}},
    ],
    ids=range(8),
)
def test_one_monster_in_many_shapes_of_json(keys):
    thorns = {"name": "Thorns", "desc": "Who grabs it takes 1d4 damage.", "damage": [{"damage_dice": "1d4"}]}
    result = imported(
        json.dumps([{"name": "Imp", "special_abilities": [thorns], **keys}]), "fighters", "hitpoints"
    )
    assert lost(result) == pytest.approx(2 * mean(5, 9, 3))
    assert result.warnings[0] == 'Not used: Thorns, "Who grabs it takes 1d4 damage", of "Imp".'


@pytest.mark.parametrize(
    ("cell", "points", "is_reported"),
    [
        ("Regeneration. The imp regains 6 hit points at the start of its turn.", 6, False),
        ("Troll Blood. At the start of each of its turns it recovers 4 hit points.", 4, False),
        ("Regeneration (5/round)", 5, False),
        ("Regenerates 3 hp per round", 3, False),
        ("Regeneration. It regains 9 hit points each round unless it is burned.", 9, True),
        ("Regeneration. It regains 1d6 hit points at the start of its turn.", None, True),
        ("Second Wind. It regains 10 hit points.", None, True),
        ("Regeneration", None, True),
    ],
)
def test_regeneration(cell, points, is_reported):
    result = monster("Traits", cell, Attack="+3", Damage="1d6")
    assert (figures(result)["Imp"].get("regeneration"), bool(result.warnings)) == (points, is_reported)


def gun(rules):
    result = imported(f"Name\tRange\tA\tS\tRules\nGun\t12\t2\t4\t{rules}", game="wargame")
    return {
        k: v for k, v in figures(result)["Gun"].items() if k not in ("range", "attacks", "strength")
    }, result


@pytest.mark.parametrize(
    ("rules", "expected"),
    {
        "Each time an attack is made with this weapon, that attack automatically hits.": {"auto_hit": True},
        "Shred (re-roll failed wound rolls)": {"reroll_wounds": "failed"},
        "Autohit": {"auto_hit": True},
        "No hit roll is needed": {"auto_hit": True},
        "Reroll - Wounds - 1": {"reroll_wounds": "ones"},
        "Plague Weapon: re-roll 1s to wound": {"reroll_wounds": "ones"},
        "You can re-roll failed wound rolls for this weapon.": {"reroll_wounds": "failed"},
        "Re-roll hit and wound rolls of 1": {"reroll_hits": "ones", "reroll_wounds": "ones"},
        "Rapid Fire 1; -1 to hit": {"rapid_fire": 1, "hit_modifier": -1},
        "Rapid Fire": {"rapid_fire": 2},
    }.items(),
)
def test_a_rule_in_any_wording(rules, expected):
    values, result = gun(rules)
    assert (values, result.warnings) == (expected, [])


@pytest.mark.parametrize(
    "rules",
    [
        "Re-roll one hit roll",
        "Re-roll a wound roll",
        "Re-roll wound rolls against Vehicles",
        "If the target is Infantry, re-roll wound rolls of 1",
        "This weapon does not automatically hit",
        "Torrent (if within 6 inches)",
        "Within half range, re-roll wounds",
        "Melta 2",
    ],
)
def test_a_rule_with_any_other_word_sets_nothing_and_is_named(rules):
    values, result = gun(rules)
    assert (values, result.warnings) == ({}, [f'Not used: "{rules}" of "Gun".'])


def test_one_line_for_each_cause_and_none_for_what_is_no_rule():
    content = "Name,S,A,Rules,Page,Lore\nA,4,1,Melta 2,9,Old\nB,4,1,Melta 4,9,Made in 1904\nC,-,1,,10,"
    melta, strength = imported(content, game="wargame").warnings
    assert melta == 'Not used: "Melta 2" of "A" and "B", or the like.'
    assert '"C" no strength' in strength


def test_a_column_of_combat_figures_that_gives_no_field():
    result = monster("Breath DC", "19", Attack="+1", Damage="1d6", Speed="30 ft.", Skills="Stealth +4")
    assert result.warnings == ['Not used: the column "Breath DC", as in "19" of "Imp".']


def test_a_resistance_with_a_condition():
    result = monster("Resistances", "cold; piercing, and slashing from nonmagical attacks")
    assert figures(result)["Imp"]["resists"] == ["cold", "piercing", "slashing"]
    assert 'Read only in part: "slashing from nonmagical attacks"' in said(result)


def test_the_report_says_what_each_row_does(tmp_path, capsys):
    sheet = tmp_path / "beasts.csv"
    sheet.write_text(
        f'Name,HP,Actions\nWyrm,9,"Multiattack. Three bites. {line("Bite", 7, "2d6+4", "fire")}"'
    )
    assert main(["import", "hitpoints", "fighters", str(sheet), "-o", str(tmp_path / "game.toml")]) == 0
    figure = 3 * mean(7, 7, 4)
    assert f"3 attacks, +7, 2d6+4 fire: {figure:.3g} a round; hit points 9" in capsys.readouterr().out


def test_rows_are_tried_in_a_game_without_fighters():
    (row,) = imported("Name,Damage\nPick,1d6", game=empty("hitpoints")).tables["weapons"].in_play
    assert row.mean_lost == pytest.approx((19 + 1) / 20 * 3.5)


def test_rows_far_out_of_line_with_their_level():
    rows = [f"Beast {n},{n},12,{10 * n},+4,{n}d6" for n in range(1, 8)]
    header = "Name,Level,AC,HP,To Hit,Damage"
    assert not imported("\n".join([header, *rows]), "fighters", "hitpoints").warnings
    odd = [*rows, "Wyrm,9,12,90,+4,1d4", "Imp,1,12,100,+4,1d6"]
    wyrm, imp = imported("\n".join([header, *odd]), "fighters", "hitpoints").warnings
    assert wyrm.startswith('"Wyrm" deals 1.3') and "Level of 9" in wyrm
    assert imp.startswith('"Imp" has 100 hit points, where about 10')
    many = [f"Beast {n},{n},12,{10 * n},+4,{n}d6" for n in range(1, 70)]
    (wyrm,) = imported("\n".join([header, *many, odd[-2]]), "fighters", "hitpoints").warnings
    assert wyrm.startswith('"Wyrm" rolls 2.5 damage a round, where about 31.5')


PIECES = "Multiattack. |Bite. |makes |two |0 |99 |attacks |or |and |+5 |to hit |Hit: |(|)|1d6|0d6|+|/|x2 "
PIECES += "|plus |fire |damage|, |: |Regeneration |hp |name: |; desc: |[{'|reroll |Rapid Fire |-|\n|bite "


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(
    st.lists(st.sampled_from(PIECES.split("|")), max_size=20).map("".join),
    st.sampled_from(["Attacks", "Traits"]),
)
def test_any_words_give_a_game_or_our_own_error(text, heading):
    with suppress(tiltyard.TiltyardError):
        assert imported(
            json.dumps([{"name": "Imp", "hp": 9, heading: text}]), "fighters", "d20"
        ).game.to_toml()
