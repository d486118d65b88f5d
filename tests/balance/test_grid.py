import pytest
from games_to_balance import spar

import tiltyard
from tiltyard import LimitError, TiltyardError
from tiltyard.balance.vary import steps
from tiltyard.dice import parse

STOCK = ["pool", "stagger", "bruise", "firepower", "hitpoints", "wargame"]


@pytest.mark.parametrize("name", STOCK)
def test_quick_figures_are_those_of_the_whole_attack(name):
    game = tiltyard.load(name)
    if name == "wargame":  # whose whole units take long to list
        game = game.set({("fighters", each, "models"): 3 for each in game.fighters})
    found = {
        each: tiltyard.grid(game, "a", "b", measure=each).values for each in ("lost", "out", "landed", "hurt")
    }
    for row, a in list(enumerate(game.fighters))[:4]:
        for column, b in enumerate(game.fighters):
            attack = tiltyard.attack(game, a, b)
            hurt = sum(chance for lost, chance in attack.lost.items() if lost > 0)
            for measure, value in zip(
                found, (attack.mean_lost, attack.out, attack.landed, hurt), strict=True
            ):
                assert found[measure][row][column] == pytest.approx(value, rel=1e-11, abs=0)


def test_by_default_it_is_weapons_by_armor():
    grid = tiltyard.grid("pool")
    assert (len(grid.values), len(grid.values[0])) == (21, 11)
    for weapon, armor in ("Spear", "Chainmail"), ("War Mattock", "Full Plate"), ("Unarmed", "Unarmored"):
        attack = tiltyard.attack("pool", f"hero,weapon={weapon}", f"hero,armor={armor}")
        cell = grid.values[grid.rows.values.index(weapon)][grid.columns.values.index(armor)]
        assert cell == pytest.approx(attack.mean_lost, abs=1e-12)


def test_without_an_armor_table_it_is_weapons_by_targets():
    assert tiltyard.grid("firepower").columns.values == tuple(tiltyard.load("firepower").fighters)


def test_the_firepower_chart_follows_its_formula():
    grid = tiltyard.grid(
        "firepower", "b.toughness=0..6", "a.weapon.firepower=1..6", measure="hurt", given={"penetrations": 1}
    )
    for toughness, row in enumerate(grid.values):
        assert row == pytest.approx([((7 - firepower) / 6) ** toughness for firepower in range(1, 7)])
    three = tiltyard.grid("firepower", "b.toughness=1,6", "given.penetrations=3", measure="hurt")
    assert [round(row[0], 3) for row in three.values] == [0.875, 0.952]


def test_a_field_of_gear_changes_for_one_side_but_a_row_changes_for_both():
    one = tiltyard.grid("stagger", "a.weapon.damage=1d6,1d6+1", measure="win").values
    both = tiltyard.grid("stagger", "weapons.one-handed.damage=1d6,1d6+1", measure="win").values
    assert one[1][0] == pytest.approx(
        tiltyard.duel("stagger", "soldier,weapon=two-handed", "soldier", tactics="best").win
    )
    assert [one[0][0], both[0][0], both[1][0]] == pytest.approx([0.5] * 3)


def test_duels_blows_effects_and_options_match_their_own_commands():
    for column, to_hit in enumerate(["d6", "d20"]):
        game = tiltyard.load("stagger").set({"options.to_hit": to_hit})
        duel, attack = (
            tiltyard.duel(game, "joe", "conan", tactics="best"),
            tiltyard.attack(game, "joe", "conan"),
        )
        expected = {
            "win": duel.win,
            "score": duel.score,
            "rounds": duel.rounds.mean,
            "blows": attack.blows.landed.mean,
            "attacks": attack.blows.attempted.mean,
            "staggered": attack.effects["staggered"],
            "Location=Head": attack.stages["location"]["head"],
        }
        for measure, value in expected.items():
            grid = tiltyard.grid(
                "stagger", "options.to_hit", a="joe", b="conan", measure=measure, tactics="best"
            )
            assert grid.values[column][0] == pytest.approx(value, abs=1e-9), measure


def test_never_is_null():
    game = spar('pin = { damage = "1" }', "[armor.wall]\nsoak = 5")
    assert tiltyard.grid(game, measure="blows").to_json()["values"] == [[None]]
    assert "never" in repr(tiltyard.grid(game, measure="blows"))


def test_an_effect_that_these_attacks_lack_is_zero():
    assert tiltyard.grid("stagger", "options.range=5", measure="massive_damage").values == [[0]]


@pytest.mark.parametrize(
    ("varied", "asked", "message"),
    [
        (["a.strenght=1..2"], {}, 'Did you mean "strength"'),
        (["a.strength"], {}, "say which values"),
        (["a.strength=1..x"], {}, "range of whole numbers"),
        (["weapons=sord"], {}, "no weapon or class"),
        (["weapons", "a.weapon"], {}, "both vary"),
        (["weapons.bow=1"], {}, "names no one value"),
        (["a.martial=-1"], {}, "0 or more"),
        (["a.weapon.strength=1"], {"a": "bear"}, "has no weapon"),
        ([], {"measure": "stagered"}, 'Did you mean "staggered"'),
        ([], {"measure": "win", "given": {"hit": True}}, "cannot go with win"),
        ([], {"tactics": "best,never=chnk"}, 'Did you mean "chink"'),
    ],
)
def test_slips_are_named(varied, asked, message):
    with pytest.raises(TiltyardError, match=message):
        tiltyard.grid("stagger", *varied, **asked)


@pytest.mark.parametrize("varied", [["a.strength=1..999999999"], ["a.strength=1..101", "b.savvy=1..100"]])
def test_there_is_a_limit_on_cells(varied):
    with pytest.raises(LimitError, match="10,000"):
        tiltyard.grid("stagger", *varied)


@pytest.mark.parametrize(
    "text", ["1d6", "1d6+1", "2d6-1", "3", "4d6kh3", "1d6+1d4", "2*1d6", "2*1d6+1", "-1d4"]
)
def test_a_step_of_dice_adds_one_to_the_roll(text):
    dice = parse(text)
    for by in -1, 1, 2:
        assert parse(str(steps.stepped(dice, by))).distribution().mean == dice.distribution().mean + by


def test_worth_by_hand():
    """Hitting 4 times in 6 for 3.5 is hitting half the time for 4 2/3, which is 7/6 of a point more."""
    game = spar('club = { damage = "1d6" }')
    assert tiltyard.worth(game, "a.weapon.aim+=1", "a.weapon.damage").rates[0].worth == pytest.approx(7 / 6)
    assert tiltyard.worth(game, "a.weapon.damage=1d6+2", "a.weapon.damage").rates[0].worth == 2
    assert tiltyard.worth(game, "a.weapon.aim-=1,a.rage=1", "a.weapon.aim").rates[0].worth == pytest.approx(
        -3 / 7
    )
    assert tiltyard.worth(game, "a.weapon.weight=9", "a.rage").rates[0].worth == 0
    assert tiltyard.worth(game, "a.weapon.damage=9d6", "a.weapon.aim").rates[0].worth is None


def test_worth_lies_between_the_whole_steps_that_bracket_it():
    rates = tiltyard.worth("pool", "a.weapon.wounds_on-=1", "a.weapon.dice").rates
    assert [rate.against for rate in rates] == list(tiltyard.load("pool").armor)
    for rate in rates:
        fewer, more = (
            tiltyard.attack("pool", f"hero,bonus_dice={dice}", f"hero,armor={rate.against}").mean_lost
            for dice in (int(rate.worth), int(rate.worth) + 1)
        )
        assert fewer < rate.after < more


def test_diff_lists_the_edit_and_what_it_moves():
    game = tiltyard.load("stagger")
    changed = game.set({"armor.chain.soak": 4, "weapons.pistol": None})
    diff = tiltyard.diff(game, changed)
    assert [edit.path for edit in diff.edits] == [("weapons", "pistol"), ("armor", "chain", "soak")]
    most = diff.matchups[0]
    before, after = (tiltyard.duel(each, most.a, most.b, tactics="best") for each in (game, changed))
    assert (most.score_before, most.score_after) == pytest.approx((before.score, after.score))
    assert (most.rounds_before, most.rounds_after) == pytest.approx((before.rounds.mean, after.rounds.mean))
    assert not next(each for each in diff.matchups if (each.a, each.b) == ("knight", "bear")).has_moved
    assert repr(tiltyard.diff(game, game)).startswith("None of")


def test_diff_says_what_it_could_not_compare():
    game = tiltyard.load("stagger")
    diff = tiltyard.diff(game, game.set({"options.hit_locations": False}))
    assert any("conan" in reason for reason in diff.skipped)
    assert any(each.rounds_after is None for each in diff.matchups)
    assert "never" in repr(diff)


def test_worth_says_what_it_cannot_price():
    game = spar('pin = { damage = "1" }', "[armor]\nplate = { soak = 9 }")
    with pytest.raises(TiltyardError, match=r"is a row.* Try a\.weapon\.damage or a\.weapon\.aim\.$"):
        tiltyard.worth(game, "a.rage+=1", "a.weapon")
    never = tiltyard.worth(game, "a.rage+=1", "a.weapon.damage", measure="blows")
    assert never.rates[0].worth is None
    assert "has no rate" in repr(never)
    assert "is worth 1 step of" in repr(tiltyard.worth(game, "a.rage+=1", "a.weapon.damage", over="none"))
