"""Tables in the shapes that published games give them. Their names and figures are invented."""

import json
import tomllib
from pathlib import Path

import pytest
from spreadsheets.saving import empty, faults, figures, imported, said

import tiltyard
from tiltyard.cli import main

SHEETS = Path(__file__).parents[1] / "data" / "sheets"
COAT, SCALE, HARNESS = "Quilted coat", "Horn scale", "Iron harness"

# Each file, with its game, table and flags; then the fields that its rows get; then what the report says.
CASES = {
    "armor-class.csv hitpoints armor": (
        {COAT: {"defense": 1, "class": None}, HARNESS: {"defense": 6, "cost": 900}},
        [],
    ),
    "total-ac.csv hitpoints armor": (
        {COAT: {"defense": 2}, HARNESS: {"defense": 7}},
        ["totals that include the base of 10", '--map "AC=defense"'],
    ),
    "total-ac.csv hitpoints armor --map AC=defense-10": ({COAT: {"defense": 2}, HARNESS: {"defense": 7}}, []),
    "base-size.csv wargame fighters": (
        {"Marsh Reeve": {"models": None, "invulnerable": 5}, "Bog Runner": {"invulnerable": None}},
        ['"40mm" does not fit models'],
    ),
    "double-space-heading.tsv hitpoints armor": ({COAT: {"defense": 1}, SCALE: {"defense": 3}}, []),
    "dice-and-sides.csv hitpoints weapons": (
        {"Reed knife": {"damage": "1d4"}, "Boar sword": {"damage": "1d10"}, "Post maul": {"damage": "2d6"}},
        [],
    ),
    "stock-leftovers.csv hitpoints weapons": (
        {"dagger": {"attack": 1}, "Bodkin": {"attack": None}},
        ['"dagger" keeps the sample\'s class = light, attack = 1, critical_on = 19'],
    ),
    "no-hit-points.csv hitpoints fighters": (
        {"Fen rat": {"hit_points": None, "damage": "1d2", "defense": 11}, "Crag wyrm": {"attacks": 3}},
        ["Nothing gives the hit points", "descending", '--map "AC=defense"', '--map "Atk=attack"'],
    ),
    "no-hit-points.csv hitpoints fighters --map AC=19-defense --map Atk=attacks": (
        {"Fen rat": {"defense": 11}, "Crag wyrm": {"defense": 18, "attacks": 3}},
        ["Nothing gives the hit points"],
    ),
    "shots-in-type.csv wargame weapons": (
        {"Spark gun": {"attacks": 3, "class": "Assault"}, "Slag mortar": {"attacks": "1d6"}},
        [],
    ),
    "keywords.csv wargame weapons": (
        {
            "Tar sprayer": {"auto_hit": True, "auto_wound": None, "skill": None},
            "Paired rifles": {"auto_hit": None, "reroll_wounds": "failed", "auto_wound": True, "skill": 3},
        },
        [],
    ),
    "coins.csv hitpoints weapons": ({"Cudgel": {"cost": 0.3}, "Star blade": {"cost": 1200}}, ["into gold"]),
    "one-odd-row.csv hitpoints weapons --skip-bad-rows": (
        {"Hanger": {"damage": "1d6"}, "Snare": None, "Ash staff": None, "Sand pouch": None},
        ["row 3 (Snare)", "row 4 (Ash staff)", "row 5 (Sand pouch)"],
    ),
    "no-header.csv hitpoints weapons --map A=name --map C=damage": (
        {"Bill hook": {"damage": "1d8+1"}, "Skinning knife": {"damage": "1d3+2"}},
        [],
    ),
    "camel-heading.csv hitpoints weapons": ({"Bill hook": {"damage": "1d10", "kind": "Slashing"}}, []),
    "ac-with-words.csv hitpoints armor": (
        {COAT: {"defense": 1}, SCALE: {"defense": 3, "note": "Defense: 3 + Agility (max 1)"}},
        ["join the note"],
    ),
    "crit-range.csv hitpoints weapons": (
        {
            "Hanger": {"critical_on": 18, "critical_multiplier": 2},
            "Beak axe": {"critical_on": None, "critical_multiplier": 3},
        },
        ["--set options.critical=roll_again"],
    ),
    "crit-multiplier.csv hitpoints weapons --map Critical=critical_on --set options.critical=multiply": (
        {"Beak axe": {"critical_on": None, "critical_multiplier": 3}},
        [],
    ),
    "units-without-weapon.csv wargame fighters": (
        {"Marsh Reeve": {"wounds": 6}},
        ["Nothing gives the weapon"],
    ),
    "repeated-names.csv wargame weapons": (
        {"Cleaver": {"attacks": 3}, "Cleaver (2)": {"attacks": 4}, "Cleaver (3)": None},
        ["merged", '"Cleaver (2)"'],
    ),
    "armor-bonus.csv hitpoints fighters": (
        {"crag wyrm": {"armor": None, "defense": 18, "hit_points": 120}},
        ["does not fit armor"],
    ),
    "second-table.md hitpoints armor": (
        {SCALE: {"defense": 3, "note": None}, "Soft": None, "Kind": None},
        ["row 10 on: another table"],
    ),
    "monsters.json hitpoints fighters": (
        {"Fen rat": {"defense": 11, "hit_points": 3}},
        ["Nothing gives the damage"],
    ),
}


@pytest.mark.parametrize("command", CASES)
def test_a_table_comes_in_right_or_says_what_to_check(command, tmp_path, capsys):
    (file, system, table, *flags), (expected, phrases) = command.split(), CASES[command]
    output = tmp_path / "game.toml"
    assert main(["import", system, table, str(SHEETS / file), "-o", str(output), *flags]) == 0
    report, rows = " ".join(capsys.readouterr().out.split()), tomllib.loads(output.read_text("utf-8"))[table]
    for name, values in expected.items():
        assert (values and {key: rows[name].get(key) for key in values}) == values
        assert (name in rows) == bool(values)
    assert [each for each in phrases if each not in report] == []
    assert phrases or "Check these" not in report


def monster(heading, cell, lead="Name\tHP\tAC"):
    result = imported(f"{lead}\t{heading}\nImp\t7\t12\t{cell}", "fighters", empty("hitpoints"))
    return {
        key: value for key, value in figures(result)["Imp"].items() if key not in ("hit_points", "defense")
    }


BITE = "Bite. Melee Weapon Attack: +4 to hit, reach 5 ft., one target. Hit: 5 (1d6 + 2) piercing damage"
BOW = "Bow. Ranged Weapon Attack: +3 to hit, range 80/320 ft., one target. Hit: 4 (1d8) piercing damage."
ATTACKS = {
    f"{BITE}.": (4, "1d6+2", 1),
    f"{BOW} {BITE}.": (4, "1d6+2", 1),
    f"Multiattack. The imp makes two attacks. {BITE} plus 7 (2d6) fire damage.": (4, "1d6+2", 2),
    f"{BITE} plus 7 (2d6) fire damage if it is hidden.": (4, "1d6+2", 1),
    "<em>Melee Weapon Attack:</em> +0 to hit, reach 5 ft. <em>Hit:</em> 1 piercing damage.": (0, "1", 1),
    "*Melee Attack Roll:* +5, reach 5 ft. *Hit:* 2 (1d6 \u2212 1) Slashing damage.": (5, "1d6-1", 1),
    "Club \u22121 melee (1d4\u22121)": (-1, "1d4-1", 1),
    "2 claws +9 melee (1d6+6) and bite +4 melee (1d6+3)": (9, "1d6+6", 2),
    "sling +3 ranged (1d4) or short sword +2 melee (1d6/19-20)": (2, "1d6", 1),
}


@pytest.mark.parametrize("heading", ["Actions", "Attack", "Description"])
@pytest.mark.parametrize("line", ATTACKS)
def test_an_attack_line(heading, line):
    row = monster(heading, line)
    assert (row["attack"], row["damage"], row["attacks"]) == ATTACKS[line]


def test_a_column_counts_before_a_sentence():
    assert monster("Damage\tActions", f"2d4\t{BOW}") == {
        "damage": "2d4",
        "damage_kind": "piercing",
        "attack": 3,
        "attacks": 1,
        "ranged": True,
    }
    assert monster("Attack\tFull Attack", "Claw +9 (1d6+6)\t2 claws +9 (1d6+6)")["attacks"] == 2
    assert monster("Damage", "5 (1d6 + 2)") == {"damage": "1d6+2"}
    assert monster("Actions", "It gains +2 to hit while it flies.") == {}


@pytest.mark.parametrize(
    ("heading", "cell", "field", "value"),
    [
        ("Hit Points", "11 (2d8 + 2)", "hit_points", 11),
        ("Hit Points", "11 hp", "hit_points", 11),
        ("HP", "2d8+2 (11)", "hit_points", 11),
        ("HP", "2d8+2", "hit_points", 11),
        ("Hit Dice", "2d8+2 (11 hp)", "hit_points", 11),
        ("HD", "2", "hit_points", None),
        ("Armor Class", "15 (leather armor, shield)", "defense", 15),
        ("Armor Class", "12 (15 with a spell)", "defense", 12),
        ("AC", "15, touch 12, flat-footed 14", "defense", 15),
        ("AC", "7 [12]", "defense", 12),
    ],
)
def test_a_stat_blocks_figures(heading, cell, field, value):
    result = imported(f"Name\tDamage\t{heading}\nImp\t1d4\t{cell}", "fighters", empty("hitpoints"))
    assert figures(result)["Imp"].get(field) == value


def test_a_total_beside_the_gear_that_it_counts():
    result = imported("Name,AC,HP,Damage\nGoblin,15,7,1d6+2", "fighters", "hitpoints")
    assert "Both the defense and the armor" in said(result)
    assert "Both the damage and the weapon" in said(result)
    assert result.tables["fighters"].kept["goblin"]["weapon"] == "shortsword"


def test_json_with_inner_objects_and_a_wrapper():
    kind = {"index": "piercing", "name": "Piercing", "url": "/piercing"}
    bow = {"name": "Horn bow", "weapon_range": "Ranged", "cost": {"quantity": 5, "unit": "gp"}, "weight": 2.5}
    bow |= {"two_handed": {"damage_dice": "1d12"}, "damage": {"damage_dice": "1d8", "damage_type": kind}}
    result = imported(json.dumps({"count": 1, "results": [bow]}), game=empty("hitpoints"))
    assert figures(result) == {
        "Horn bow": {"damage": "1d8", "kind": "Piercing", "cost": 5, "weight": 2.5, "ranged": True}
    }
    imp = {"armor_class": [{"type": "natural", "value": 15}], "hp": {"average": 7, "formula": "2d6"}}
    imp |= {"size": "S", "damage_immunities": ["fire", "cold"], "actions": [{"name": "Bite", "desc": BITE}]}
    read = figures(imported(json.dumps({"Imp": imp}), "fighters", empty("hitpoints")))["Imp"]
    assert (read["defense"], read["hit_points"], read["immune"], read["attack"]) == (
        15,
        7,
        ["fire", "cold"],
        4,
    )


@pytest.mark.parametrize(
    ("content", "reason"),
    [('[{"name": "A",}]', "not valid JSON"), ('{"a": 1}', "no list of objects"), ('{"a":' * 9999, "nesting")],
    ids=range(3),
)
def test_json_that_is_no_table(content, reason):
    with pytest.raises(tiltyard.TiltyardError, match=reason):
        imported(content)


@pytest.mark.parametrize(
    ("headings", "cells", "dice"),
    [
        ("Num Dice,Die Size", "2,d6", "2d6"),
        ("dice_count,dice_sides,damage_bonus", "2,6,-1", "2d6-1"),
        ("Die,Number of Dice", "8,2", "2d8"),
        ("Damage Die,Dice", "4,3", "3d4"),
        ("Damage Die", "8", "1d8"),
        ("Qty,Die", "2,d6", "2d6"),
        ("Damage,Weight", "2,6", 2),
        ("Damage,Size", "2,4", 2),
    ],
)
def test_dice_in_several_columns(headings, cells, dice):
    assert (
        figures(imported(f"Name,{headings}\nMaul,{cells}", game=empty("hitpoints")))["Maul"]["damage"] == dice
    )


def test_flat_damage_that_may_be_a_count_of_dice():
    content = "Name,Damage,Wurf\nPin,1,4\nAwl,1,6\nMaul,2,6"
    assert "outside the usual" in said(imported(content, game="hitpoints"))
    result = imported(content, game="hitpoints", columns={"B": "damage.count", "Wurf": "damage.sides"})
    assert (figures(result)["Maul"], said(result)) == ({"damage": "2d6"}, "")


@pytest.mark.parametrize(
    ("cell", "values"),
    {
        "19\u201320/\u00d72": (19, 2),
        "19-20": (19, None),
        "20/x4": (20, 4),
        "18-20 (x2)": (18, 2),
        "X3": (None, 3),
        "3x": (None, 3),
        "19-20/2x": (19, 2),
        "20x1.5": (20, 1.5),
        "19+": (19, None),
        "1-2": (2, None),
    }.items(),
)
def test_criticals(cell, values):
    row = figures(imported(f"Name,Damage,Crit\nPick,1d6,{cell}", game="hitpoints"))["Pick"]
    assert (row.get("critical_on"), row.get("critical_multiplier")) == values


@pytest.mark.parametrize(
    ("cell", "is_ranged"),
    {"Ranged": True, "Simple Ranged Weapons": True, "Martial Melee": False, "Melee or Ranged": False}.items(),
)
@pytest.mark.parametrize("heading", ["Category", "Type"])
def test_a_category_that_says_ranged(heading, cell, is_ranged):
    pick = imported(f"Name,{heading},Damage\nPick,{cell},1d6", game="hitpoints").game.weapons["Pick"]
    assert (pick.ranged, pick.kind) == (is_ranged, "")


def test_a_critical_of_three_may_be_a_multiplier():
    result = imported("Name,Damage,Critical\nAwl,1d4,2\nPick,1d6,4", game="hitpoints")
    assert figures(result)["Pick"] == {"damage": "1d6", "critical_multiplier": 4}
    assert "{'Critical': 'critical_on'}" in said(result)


def test_wargame_keywords():
    content = "Name|A|S|Keywords\nGun|2|4|[SUSTAINED HITS D3], [Ignores Cover], Rapid Fire 1, anti-tank 4+\n"
    result = imported(content + "Cup|1|3|Not a torrent", game="wargame")
    assert figures(result) == {
        "Gun": {"attacks": 2, "strength": 4, "extra_hits": "1d3", "ignores_cover": True, "rapid_fire": 1},
        "Cup": {"attacks": 1, "strength": 3},
    }
    assert 'Not used: "anti-tank 4+" of "Gun"' in said(result)


def test_a_strength_that_builds_on_the_bearers_is_no_strength():
    content = "Name,A,S\nGun,1,4\nFist,1,x2\nAxe,1,+1\nBlade,1,User"
    assert list(faults(content, game="wargame")) == ["C3", "C4", "C5"]


@pytest.mark.parametrize(
    ("system", "content"), {"wargame": "Name,T,W\nCrate,4,2", "firepower": "Name,T\nCrate,1"}.items()
)
def test_a_unit_without_a_weapon_is_a_target(system, content):
    game = imported(content, "fighters", system).game
    assert tiltyard.duel(game, next(iter(game.fighters)), "Crate").win == pytest.approx(1)


def test_a_shield_among_totals_is_already_a_bonus():
    content = "Armor\tArmor Class (AC)\nLight Armor\nQuilt\t11 + Dex modifier\nShield\nTarge\t+2"
    result = imported(content, "armor", "hitpoints", columns={"B": "defense-10"})
    assert figures(result) == {
        "Quilt": {"defense": 1, "class": "light"},
        "Targe": {"defense": 2, "class": "shield"},
    }


def test_armor_that_counts_downward():
    content = "Armour,AC,Cost (gp)\nJack,7,20\nMail,5,40\nHarness,3,60"
    assert figures(imported(content, "armor", "hitpoints"))["Harness"]["defense"] == 6
    result = imported(content, "armor", "hitpoints", columns={"AC": "9-defense"})
    assert ([row["defense"] for row in figures(result).values()], said(result)) == ([2, 4, 6], "")


@pytest.mark.parametrize("cell", ["2d6", "2", "1/2", "2d8+2 (11 hp)"])
def test_a_monsters_hit_dice_beside_its_hit_points_are_only_a_note(cell):
    assert monster("Hit Dice", cell) == {}


@pytest.mark.parametrize(
    ("cell", "row"),
    {
        "1d8 (1d10)": {"damage": "1d8"},
        "1d6+1 (1d8+1) slashing": {"damage": "1d6+1", "kind": "slashing"},
        "1d6 piercing (1d8 two-handed)": {"damage": "1d6", "kind": "piercing"},
    }.items(),
)
def test_a_second_grip_in_brackets_joins_the_note(cell, row):
    result = imported(f"Name,Damage\nGlaive,{cell}", game=empty("hitpoints"))
    assert (figures(result), result.game.weapons["Glaive"].note) == ({"Glaive": row}, cell)
    assert "read as its first dice" in said(result)


@pytest.mark.parametrize("cell", ["2-8", "1-4/1-4", "1-6/1-6/3-18", "2-8+1", "1-6 x2"])
def test_a_range_of_damage_is_no_sum(cell):
    assert "is a range" in faults(f"Name,Damage\nAwl,1d4\nFlail,{cell}", game="hitpoints")["B3"]


@pytest.mark.parametrize(
    ("heading", "cell", "row"),
    [
        ("Sv", "4+/5++", {"save": 4, "invulnerable": 5}),
        ("Save", "3+ (4++)", {"save": 3, "invulnerable": 4}),
        ("Sv", "2+ 4++ 6+++", {"save": 2, "invulnerable": 4, "ignore_wounds": 6}),
        ("Sv", "-/5++", {"invulnerable": 5}),
        ("Invul", "4++", {"invulnerable": 4}),
        ("FNP", "5+++", {"ignore_wounds": 5}),
    ],
)
def test_saves_are_told_apart_by_their_pluses(heading, cell, row):
    result = imported(f"Unit,W,{heading}\nReeve,2,{cell}", "fighters", empty("wargame"))
    assert figures(result) == {"Reeve": {"wounds": 2, **row}}


def test_two_saves_of_one_sort_are_refused():
    assert list(faults("Unit,Sv\nReeve,4+\nRunner,4++/5++", "fighters", "wargame")) == ["B3"]


def test_keywords_after_a_name():
    content = "Weapon|A|S\nSprayer [TORRENT, BLAST]|2|4\nRifle (twin-linked)|1|4\nAxe (old)|1|4"
    result = imported(content, game=empty("wargame"))
    sprayer, rifle, axe = result.game.weapons.values()
    assert (sprayer.auto_hit, rifle.reroll_wounds, axe.auto_hit) == (True, "failed", False)
    assert said(result).startswith('No field stands for "blast", so')


@pytest.mark.parametrize(("system", "field"), {"hitpoints": "defense", "d20": "bonus"}.items())
@pytest.mark.parametrize("heading", ["Armor Bonus", "Armour Class Bonus", "AC Bonus"])
def test_headings_of_an_armor_bonus(system, field, heading):
    assert figures(imported(f"Name,{heading}\nJack,+2", "armor", empty(system))) == {"Jack": {field: 2}}


def test_hit_points_after_a_count_of_hit_dice():
    result = imported("Name,AC,HD\nOgrin,5 [14],4+1* (19hp)", "fighters", empty("hitpoints"))
    assert figures(result) == {"Ogrin": {"defense": 14, "hit_points": 19}}


def test_a_stat_block_fights_in_the_d20_starter():
    content = f"Name\tAC\tHP\tActions\nImp\t15 (hide)\t100\tMultiattack. It makes two attacks. {BITE}"
    result = imported(content, "fighters", empty("d20"))
    assert figures(result) == {
        "Imp": {"armor_class": 15, "hit_points": 100, "attack": 4, "damage": "1d6+2", "attacks": 2}
    }
    # Each of two bites hits on 11 or more, and a 20 rolls its damage twice.
    assert tiltyard.attack(result.game, "Imp", "Imp").mean_lost == pytest.approx(2 * (10 + 1) / 20 * 5.5)


def test_written_rules_notice_a_descending_armor_class():
    result = imported("Monster,AC,HD\nFen rat,8,1\nCrag wyrm,1,11", "fighters", empty("d20"))
    assert figures(result)["Crag wyrm"] == {"armor_class": 18}


def test_an_older_editions_ap_is_pointed_out():
    result = imported("Weapon,A,S,AP\nGun,1,4,5\nCannon,2,7,4\nLance,1,9,2", game=empty("wargame"))
    assert "The ap figures, 2 to 5, are mostly outside" in said(result)


@pytest.mark.parametrize("heading", ["Save", "Morale"])
def test_figures_meant_for_another_roll_are_pointed_out(heading):
    result = imported(f"Name,{heading}\nFen rat,17\nOgrin,13", "fighters", empty("hitpoints"))
    assert "13 to 17, are mostly outside" in said(result)
