"""A true figure must not stand under false words."""

import re
from fractions import Fraction
from functools import partial

import pytest

import tiltyard
from tiltyard.errors import TooLargeError
from tiltyard.fights.matchup import Matchup
from tiltyard.games.game import from_text
from tiltyard.reports import charts, numbers, report_of
from tiltyard.reports.model import text_of
from tiltyard.systems import starter

AT_RANGE = tiltyard.load("stagger").set({"options.range": 1})
NO_LUCKY_HITS = tiltyard.load("hitpoints").set({"options.always_hits": 21})


def figures(attack):
    (table,) = (each for each in report_of(attack).tables if each.title == "Figures along the way")
    return {row[0]: dict(zip(table.columns, row, strict=True)) for row in table.rows}


def means(attack):
    return {name: row["Mean, all attacks"].value for name, row in figures(attack).items()}


def test_a_mean_is_over_all_attacks():
    slain = figures(tiltyard.attack("wargame", "tank", "elites"))["models slain"]
    assert (slain["Mean, all attacks"].text, slain["Mean if reached"].text) == ("0.46", "1")
    game = tiltyard.load("wargame").set(
        {
            "weapons.gun": {"attacks": 6, "skill": 3, "wound_on": 3, "damage": "1d6"},
            "fighters.x": {"weapon": "gun", "models": 1},
            "fighters.y": {"weapon": "gun", "models": 10, "wounds": 2},
        }
    )
    assert means(tiltyard.attack(game, "x", "y"))["models slain"] == pytest.approx(2.265560384, abs=1e-9)


def test_mean_kills_never_exceed_mean_penetrations():
    game = tiltyard.load("firepower")
    for a in game.fighters:
        found = means(tiltyard.attack(game, a, a))
        assert found["kills"] <= found["penetrations"] + 1e-12


def test_a_figure_that_recurs_in_one_attack_adds_up():
    game = tiltyard.load("hitpoints").set(
        {
            "options.critical": "none",
            "fighters.x": {"hit_points": 99, "attacks": 3, "attack": 30, "damage": "1d4"},
        }
    )
    attack = tiltyard.attack(game, "x", "x")
    assert means(attack)["damage"] == pytest.approx(attack.mean_lost)
    assert figures(attack)["damage"]["Reached"].text == "2.85 times"


@pytest.mark.parametrize(
    ("ask", "named"),
    [
        (lambda: tiltyard.duel(AT_RANGE, "archer", "soldier"), ["archer", "soldier", "(range 1)"]),
        (
            lambda: tiltyard.duel("stagger", "conan", "joe", first="b", tactics=("best", "plain")),
            ["joe goes first", "tactics: best against plain"],
        ),
        (
            lambda: tiltyard.duel(AT_RANGE.set({"armor.chain.soak": 4}), "conan", "joe"),
            ["range 1", "armor.chain.soak=4"],
        ),
        (lambda: tiltyard.attack("stagger", "conan", "joe", given={"hit": True}), ["given hit = yes"]),
        (lambda: tiltyard.tactics("stagger", "conan", "joe", first="a"), ["joe", "conan goes first"]),
        (lambda: tiltyard.gauntlet("stagger", "conan", "2*joe+soldier"), ["2 of joe, then soldier"]),
        (
            lambda: tiltyard.battle(
                "stagger", "conan", "9*joe", runs=99, max_attackers=2, targeting="random", tactics="plain"
            ),
            ["simulated, ±", "at most 2 on one target", "targeting: random"],
        ),
        (
            lambda: tiltyard.even_fight(
                "stagger", "conan+archer", "2*soldier+3*joe", runs=99, tactics="plain"
            ),
            ["2*soldier+", "conan+archer", "simulated, ±"],
        ),
        (
            lambda: tiltyard.even_fight("stagger", "conan", "5*knight+joe", runs=99, tactics="plain"),
            ["5*knight+joe has the upper hand"],
        ),
        (
            lambda: tiltyard.worth("stagger", "a.savvy+=1", "a.strength", a="conan", b="joe"),
            ["A is conan; B is joe"],
        ),
    ],
)
def test_a_headline_names_every_fighter_and_unusual_setting(ask, named):
    headline = report_of(ask()).headline
    assert all(each in headline for each in named), headline


def test_a_report_that_gives_a_score_says_what_that_is():
    small = from_text('format = 1\nsystem = "hitpoints"\nfighters.x.hit_points = 2', "small.toml")
    for answer in tiltyard.diff(small, small), tiltyard.grid(small, "a.hit_points=1,2", measure="score"):
        assert "A score is the share of fights won" in report_of(answer).basis


def test_a_plain_duel_has_a_plain_report():
    report = report_of(tiltyard.duel("stagger", "conan", "joe"))
    assert "(" not in report.headline
    assert len(report.tables) == len(report.blocks)


def test_a_side_that_cannot_attack_is_named():
    assert "soldier can never attack archer. A melee" in repr(tiltyard.duel(AT_RANGE, "archer", "soldier"))
    for answer in (
        tiltyard.attack(AT_RANGE, "soldier", "archer"),
        tiltyard.gauntlet(AT_RANGE, "archer", "joe+soldier"),
        tiltyard.battle(AT_RANGE, "archer", "archer+soldier", runs=9, tactics="plain"),
    ):
        assert "soldier cannot attack archer" in repr(answer)
        assert "archer cannot" not in repr(answer)


@pytest.mark.parametrize(
    ("game", "a", "b", "verb"),
    [
        (NO_LUCKY_HITS, "goblin", "fighter,defense=40", "hit"),
        ("hitpoints", "goblin", "skeleton,immune=[pierce]", "hurt"),
        ("stagger", "joe,weapon=light", "knight,stamina=9", "hurt"),
    ],
)
def test_a_side_that_rolls_in_vain_is_named(game, a, b, verb):
    for answer in tiltyard.duel(game, a, b), tiltyard.duel(game, b, a, tactics="best"):
        (said,) = report_of(answer).blocks[0].lines
        assert said.startswith(f"{a} can never {verb} {b}")
    for ask in tiltyard.gauntlet, tiltyard.battle:
        answer = ask(game, b, f"2*{a}", tactics="plain", runs=9)
        (said,) = report_of(answer).blocks[0].lines
        assert said.startswith(f"{a} cannot {verb} {b} as the fight begins")


def test_of_two_fighters_of_one_name_the_right_one_cannot_attack():
    twin = AT_RANGE.fighter("soldier").model_copy(update={"name": "archer"})
    assert "archer (B) can never attack archer (A)" in repr(tiltyard.duel(AT_RANGE, "archer", twin))


def test_best_play_names_a_side_that_cannot_attack():
    assert "soldier can never attack archer" in repr(tiltyard.tactics(AT_RANGE, "archer", "soldier"))


def test_a_side_that_seldom_hits_is_not_said_never_to():
    game = tiltyard.load("hitpoints").set({"fighters.troll.attack": -50})  # a natural 20 still hits
    assert "cannot" not in repr(tiltyard.battle(game, "troll", "troll,attack=0", runs=9))


def test_a_gauntlet_too_large_to_solve_is_simulated_and_says_so(monkeypatch):
    def refuse(*_, **__):
        raise TooLargeError("it is vast")

    ask = partial(
        tiltyard.gauntlet, starter.system, "knight,health=30", "2*brute", first="a", tactics="plain"
    )
    exact = ask()
    monkeypatch.setattr(Matchup, "fight", refuse)
    simulated = ask()
    assert "simulated, ±" in report_of(simulated).headline
    assert simulated.win == pytest.approx(exact.win, abs=2 * simulated.margin)
    with pytest.raises(tiltyard.LimitError, match="too large to solve exactly: it is vast"):
        ask(exact=True)


def test_a_games_dice_are_explained_wherever_they_count():
    game = tiltyard.load("stagger").set({"weapons.two-handed.damage": "1d6ro<2"})
    for answer in (
        game,
        tiltyard.duel(game, "conan", "joe"),
        tiltyard.gauntlet(game, "joe", "joe+conan"),
        tiltyard.even_fight(game, "conan", "joe", runs=9, tactics="plain"),
        tiltyard.grid(game),
        tiltyard.import_sheet("stagger", "weapons", "pasted", content="Name,Damage\nWhip,1d6ro<2"),
    ):
        assert repr(answer).count('write "1d6ro<=2"') == 1
    assert "Roll20" not in repr(tiltyard.duel(game, "joe", "joe"))


@pytest.mark.parametrize(
    ("chance", "text"),
    [
        (1 / 46_656, "1 in 46,656"),
        (1 / 5_935_501_848, "1 in 5.94 billion"),
        (1 / 17_276_196, "1 in 17.3 million"),
    ],
)
def test_a_chance_and_its_opposite_print_the_same_digits(chance, text):
    assert numbers.percent(chance) == text
    assert numbers.percent(1 - chance + 2e-16) == f"all but {text}"
    assert numbers.percent(Fraction(1, 6**10)) == "1 in 60,466,176"


def test_small_and_sampled_figures_read_as_plain_decimals():
    assert numbers.points(8.1e-7) == "+0.000081"
    assert numbers.amount(-8.1e-5) == "-0.000081"
    assert numbers.amount(1e-30) == "under 0.0000001"
    assert [numbers.sampled(wins / 10_000) for wins in (9_998, 9_990, 1)] == ["99.98%", "99.9%", "0.01%"]
    said = repr(tiltyard.battle("stagger", "conan", "3*joe", runs=10_000, seed=1, tactics="plain"))
    assert not re.search(r"1 in \d|\de-\d|100\.0+%", said)


def drawn(result):
    (table,) = (each for each in report_of(result).tables if each.chart)
    return table, charts.described(table)


@pytest.mark.parametrize("show", ["exactly", "at-least", "at-most"])
def test_an_exploding_die_does_not_stretch_its_chart(show):
    table, chart = drawn(tiltyard.odds("1d6!", show=show))
    x = chart["encoding"]["x"]
    assert 18 < x["scale"]["domain"][1] < 30 < int(text_of(table.rows[-1][0]))
    assert "left off" in x["title"]


def test_values_typed_out_of_order_are_drawn_in_order():
    _, chart = drawn(tiltyard.grid("stagger", "a.strength=3,1,2"))
    assert [point["x"] for point in chart["data"]["values"]] == [1, 2, 3]


def test_two_checks_are_compared_by_their_chances_and_a_strike_says_if_it_gets_through():
    checks = repr(tiltyard.odds("1d20+5>=15", "2d6 >= 7")).replace("\n", " ")
    assert "passes 55.0% of the time; 2d6 >= 7 passes 58.3%" in checks
    for joules, word in ("40", "no"), ("500", "yes"):
        assert f"Piercing, {word};" in " ".join(
            repr(tiltyard.energy("bruise", joules=joules, armor="60")).split()
        )
