import random

import numpy as np
import pytest
from cases import slow
from games_to_balance import RULES, rows, spar

import tiltyard
from tiltyard.balance.matchups.cache import MatchupCache
from tiltyard.reports import report_of

CIRCLE = """
rock = { damage = "1d6", shape = "rock", beats = "scissors" }
paper = { damage = "1d6", shape = "paper", beats = "rock" }
scissors = { damage = "1d6", shape = "scissors", beats = "paper" }
"""


@pytest.mark.parametrize("tactics", ["best", slow("plain")])
def test_chain_dominates_light_plate(tactics):
    found = rows(tiltyard.verdicts("stagger", tactics=tactics))
    assert found["light plate"].dominated_by == ["chain"]
    assert not found["chain"].dominated_by


def test_scores_are_duels_averaged_over_the_gear_named():
    game = tiltyard.load("stagger").set(
        {"balance.armor": ["leather", "chain"], "balance.weapons": "light", "balance.reference": "knight"}
    )
    duels = [
        tiltyard.duel(
            game,
            f"knight,weapon=light,armor={each}",
            f"knight,weapon=two-handed,armor={each}",
            tactics="best",
        ).score
        for each in ("leather", "chain")
    ]
    assert tiltyard.verdicts(game).classes[0].scores[0][2] == pytest.approx(np.mean(duels), abs=1e-9)


def test_rock_paper_scissors_is_mixed_evenly_and_each_is_needed():
    game = spar(CIRCLE)
    edge = tiltyard.duel(game, "pat,weapon=rock", "pat,weapon=scissors").score - 0.5
    for row in rows(tiltyard.verdicts(game)).values():
        assert (row.share, row.score) == pytest.approx((1 / 3, 0.5))
        assert row.banned == pytest.approx(0.5 - edge / 3)
        assert not row.dominated_by


def test_the_threshold_is_a_setting():
    game = spar('sword = { damage = "1d6+1" }\nclub = { damage = "1d6" }')
    assert [row.verdict for row in rows(tiltyard.verdicts(game)).values()] == ["obvious_choice", "trap"]
    eased = game.set({"balance.threshold": 0.2})
    assert [row.verdict for row in rows(tiltyard.verdicts(eased)).values()] == ["fair", "fair"]


def test_duplicates_are_judged_as_one_row():
    game = spar('sword = { damage = "1d6+1" }\nsaber = { damage = "1+1d6" }\nclub = { damage = "1d6" }')
    found = rows(tiltyard.verdicts(game))
    assert (found["sword"].duplicates, found["sword"].dominated_by) == (["saber"], [])
    assert found["sword"].verdict == found["saber"].verdict == "obvious_choice"


@pytest.mark.parametrize("drawback", ["weight", "cost"])
def test_a_drawback_counts(drawback):
    game = spar('sword = { damage = "1d6+1" }\nclub = { damage = "1d6" }\nstick = { damage = "1d6" }')
    assert rows(tiltyard.verdicts(game))["club"].dominated_by == ["sword"]
    found = rows(
        tiltyard.verdicts(game.set({f"weapons.sword.{drawback}": 1, f"weapons.stick.{drawback}": 1}))
    )
    assert (found["club"].dominated_by, found["club"].duplicates) == ([], [])
    assert found["stick"].dominated_by == ["sword", "club"]


def test_a_row_that_suits_some_gear_is_situational():
    weapons = 'maul = { damage = "5", aim = -1 }\nfoil = { damage = "3", aim = 1 }'
    found = rows(
        tiltyard.verdicts(
            spar(weapons, "[armor]\nshirt = {}\nmail = { soak = 2 }\n[balance]\nthreshold = 0.4")
        )
    )
    assert (found["maul"].verdict, found["maul"].best_against, found["maul"].poor_against) == (
        "situational",
        ["mail"],
        ["shirt"],
    )


def test_rules_that_go_by_a_name_are_not_taken_for_duplicates():
    rules = RULES.replace("+ edge", '+ edge + (attacker.weapon.name == "flail")')
    found = rows(
        tiltyard.verdicts(spar('club = { damage = "1d6" }\nflail = { damage = "1d6" }', rules=rules))
    )
    assert found["club"].dominated_by == ["flail"]


def test_each_fault_in_the_rules_is_warned_of():
    weapons = 'club = { damage = "1d6" }\npin = { damage = "1d2" }\ntack = { damage = "1d2", aim = 1 }'
    game = spar(weapons, "[armor]\nshirt = {}\nplate = { soak = 5 }")
    warnings = {each.kind: each.text for each in tiltyard.verdicts(game).warnings}
    assert "pin against tack, both in plate" in warnings["stall"]
    assert "both in plate" in warnings["drag"]
    assert "pin or tack cannot hurt plate" in warnings["harmless"]
    assert '"miracle" never happens' in warnings["never"]
    assert "rage from 1 to 2" in warnings["backfire"]
    assert '"try" is always right' in warnings["always_right"]


@pytest.mark.slow
def test_sound_rules_draw_no_warning():
    assert tiltyard.verdicts("bruise").warnings == []


def test_conditions_that_only_a_choice_brings_are_missed_by_plain_tactics_alone():
    texts = {each: str(tiltyard.verdicts("stagger", tactics=each).warnings) for each in ("plain", "best")}
    assert "crippled" in texts["plain"]
    assert "crippled" not in texts["best"]


def test_a_system_without_gear_has_only_warnings():
    found = tiltyard.verdicts(tiltyard.load("risk", rules="examples/risk.py"))
    assert found.classes == []
    assert "no weapons or armor" in repr(found)


def shown(found):
    """By row, the report's verdict and its reason."""
    table = report_of(found).blocks[0]
    return {row[0]: (row[1].text, row[-1]) for row in table.rows}


def test_a_flawed_row_is_shown_as_such_and_not_praised():
    found = tiltyard.verdicts(spar('club = { damage = "1d6" }\nrod = { damage = "1d6", cost = 1 }'))
    assert rows(found)["rod"].verdict == "fair"
    assert shown(found)["rod"] == (
        "dominated",
        "Dominated by club: for pat it is never better, against any fighter or in any cost or merit.",
    )
    assert "1 of 2 rows is dominated." in repr(found)
    twins = tiltyard.verdicts(spar('club = { damage = "1d6" }\nrod = { damage = "1d6" }'))
    assert shown(twins)["rod"] == ("duplicate", "A duplicate of club.")


def test_rows_that_counter_each_other_are_said_to():
    verdict, why = shown(tiltyard.verdicts(spar(CIRCLE).set({"balance.threshold": 0.49})))["rock"]
    assert verdict == "obvious choice"
    assert why.endswith("counter each other: it beats scissors, and loses to paper.")


def test_what_never_happens_under_plain_tactics_points_to_best_only_if_there_are_choices():
    def hinted(rules, tactics):
        found = tiltyard.verdicts(spar('club = { damage = "1d6" }', rules=rules), tactics=tactics)
        return ['tactics="best"' in each.text for each in found.warnings if each.kind == "never"]

    assert hinted(RULES, "plain") == [True]
    assert hinted(RULES, "best") == [False]
    assert hinted(RULES.replace('ref.choose("effort", ["try", "dawdle"])', '"try"'), "plain") == [False]


@pytest.mark.slow
def test_a_verdict_says_for_whom_it_holds_and_where_it_does_not():
    found = tiltyard.verdicts(
        tiltyard.load("wargame").set({"balance.armor": "flak", "balance.weapons": "rifle"})
    )
    cannon = next(row for table in report_of(found).tables for row in table.rows if row[0] == "cannon")
    assert report_of(found).headline.startswith("For troopers, ")
    assert cannon[1].text == "trap"  # and not dominated
    assert "It has an edge against champions and tank." in cannon[-1]


def test_a_long_roster_without_gear_is_not_fought_each_against_each(monkeypatch):
    fighters = {f"m{n}": {"hit_points": 5 + n, "attack": n % 9, "damage": "1d8"} for n in range(300)}
    game = tiltyard.load("hitpoints").set({"fighters": fighters, "weapons": None, "armor": None})
    asked, attempt = [], MatchupCache.attempt
    monkeypatch.setattr(MatchupCache, "attempt", lambda self, jobs: asked.extend(jobs) or attempt(self, jobs))
    assert "no weapons or armor" in repr(tiltyard.verdicts(game.set({"balance": None, "goals": None})))
    assert 0 < len(asked) < 1000


PRICED = spar('sword = { damage = "1d6+1", cost = 30 }\nclub = { damage = "1d6", cost = 10 }')


def test_a_rate_counts_in_the_odds():
    plain = tiltyard.duel(PRICED, "pat,weapon=sword", "pat,weapon=club").score
    odds = plain / (1 - plain) * (45 / 55) ** 2
    (found,) = tiltyard.verdicts(PRICED.set({"balance.rates": {"cost": "5% per 10"}})).classes
    assert found.scores[0][1] == pytest.approx(plain)
    assert found.scores_with_drawbacks[0][1] == pytest.approx(odds / (1 + odds))
    assert [row.verdict for row in found.rows] == ["fair", "fair"]
    (other,) = tiltyard.verdicts(PRICED.set({"balance.rates": {"armor.cost": 0.3}})).classes
    assert other.scores_with_drawbacks == other.scores


def test_without_a_rate_a_row_is_fair_just_within_the_rates_that_are_named():
    found = tiltyard.verdicts(PRICED)
    (ends,) = rows(found)["sword"].fair_if
    rates = ends.least * 0.99, ends.least, ends.most, ends.most * 1.01
    verdicts = [
        rows(tiltyard.verdicts(PRICED.set({"balance.rates": {"cost": each}})))["sword"] for each in rates
    ]
    assert [each.verdict for each in verdicts] == ["obvious_choice", "fair", "fair", "trap"]
    assert "fair if 10 points of cost were worth" in shown(found)["sword"][1]


@pytest.mark.parametrize(
    ("rates", "message"),
    [
        ({"cots": 0.1}, 'Did you mean "cost"'),
        ({"aim": 0.1}, "no drawback"),
        ({"cost": 5}, "under 50%"),
        ({"cost": "1% per 0"}, "under 50%"),
    ],
)
def test_a_faulty_rate_is_refused(rates, message):
    with pytest.raises(tiltyard.TiltyardError, match=message):
        tiltyard.verdicts(PRICED.set({"balance.rates": rates}))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_a_quick_comparison_has_the_same_verdicts_from_fewer_duels(seed):
    """The rows counter each other, tie, come in copies, and have costs that count."""
    pick, shapes = random.Random(seed).choice, ["", "rock", "paper", "scissors"][: 1 + 3 * (seed % 2)]
    weapons = {
        f"w{n}": {"damage": pick(["1", "2", "1+1", "1d3", "1d4", "2d2", "1d6", "3"]), "aim": pick([-1, 0, 1])}
        | {"shape": pick(shapes), "beats": pick(shapes), "cost": pick([0, 1])}
        for n in range(34 - 12 * (seed % 2))
    }
    game = spar('w0 = { damage = "1" }', "[armor]\nshirt = {}\nmail = { soak = 1 }")
    game = game.set(
        {"weapons": weapons, "fighters.pat.health": 5, "balance.rates": {"cost": 0.1 * (seed > 1)}}
    )
    told = []
    quick, whole = (
        tiltyard.verdicts(game, quick=True, early=told.append).classes[0],
        tiltyard.verdicts(game).classes[0],
    )
    for ours, theirs in zip(quick.rows, whole.rows, strict=True):
        for name in "verdict", "share", "score", "banned", "best_against", "poor_against":
            assert getattr(ours, name) == pytest.approx(getattr(theirs, name), abs=1e-9)
        assert set(ours.dominated_by) <= set(theirs.dominated_by)
        assert set(ours.duplicates) <= set(theirs.duplicates)
    found, true = (np.array(each.scores_by_gear, float) for each in (quick, whole))
    assert (quick.complete, whole.complete, np.isnan(found).mean() > 0.2) == (False, True, True)
    assert found[~np.isnan(found)] == pytest.approx(true[~np.isnan(found)], abs=1e-9)
    best = told[0].partition("both in shirt: ")[2].split(",")[0].split()[0].strip(".")
    assert "shirt" in next(row for row in whole.rows if row.row == best).best_against


def test_where_duels_are_slow_every_class_has_a_first_finding_and_the_same_verdicts(monkeypatch):
    told = []
    usual = tiltyard.verdicts("dwindle", early=told.append).to_json()
    assert told == []
    monkeypatch.setattr("tiltyard.balance.verdicts.SLOW_FIGHT", 0)
    assert tiltyard.verdicts("dwindle", quick=True, early=told.append).to_json() == usual
    assert told[0].startswith("Best of the weapons") and told[0].endswith(": flail.")


SWORD_AND_MACE = {
    "weapons": {
        "sword": {"damage": "1d8", "kind": "slashing"},
        "mace": {"damage": "1d8", "kind": "bludgeoning"},
    },
    "armor": {},
    "goals": [],
    "balance": {},
}
GUARD = {"hit_points": 12, "attack": 4, "defense": 13, "weapon": "sword"}


@pytest.mark.parametrize("guards", [1, 14])
def test_a_duplicate_or_dominated_row_is_so_against_the_other_fighters_too(guards):
    def judged(**immune):
        fighters = {f"guard {n}": GUARD for n in range(guards)}
        fighters |= {name: {**GUARD, "immune": [kind]} for name, kind in immune.items()}
        game = tiltyard.load("hitpoints").set({**SWORD_AND_MACE, "fighters": fighters})
        found = rows(tiltyard.verdicts(game))
        flaws = {name: (row.duplicates, row.dominated_by, row.better_against) for name, row in found.items()}
        return flaws, tiltyard.check(game).passed

    assert judged() == ({"sword": (["mace"], [], []), "mace": (["sword"], [], [])}, False)
    assert judged(skeleton="slashing") == (
        {"sword": ([], ["mace"], []), "mace": ([], [], ["skeleton"])},
        False,
    )
    both = {"sword": ([], [], ["ooze"]), "mace": ([], [], ["skeleton"])}
    assert judged(skeleton="slashing", ooze="bludgeoning") == (both, True)


def lazy_first():
    """Only a thinking fighter raises its aim by 2 with a weapon of the shape "bow"."""
    aimed = ' + 2 * (attacker.weapon.shape == "bow" and ref.choose("aim", ["snap", "steady"]) == "steady")'
    rules = RULES.replace("+ attacker.weapon.aim", "+ attacker.weapon.aim" + aimed)
    return spar('axe = { damage = "1d6+1" }\nbow = { damage = "1d6", shape = "bow" }', rules=rules)


def test_rows_are_judged_under_best_play_and_a_verdict_that_turns_on_skill_says_so():
    game = lazy_first()
    found, plain = tiltyard.verdicts(game), tiltyard.verdicts(game, tactics="plain")
    assert [rows(each)["bow"].verdict for each in (found, plain)] == ["obvious_choice", "trap"]
    assert rows(found)["bow"].plain.score == rows(plain)["bow"].score
    assert rows(found)["axe"].score == pytest.approx(
        tiltyard.duel(game, "pat", "pat,weapon=bow", tactics="best").score
    )
    assert "Skill decides the verdict on axe and bow" in report_of(found).headline
    assert "if nobody plans it is a trap" in shown(found)["bow"][1]
    assert tiltyard.verdicts(game.set({"balance.tactics": "plain"})).classes == plain.classes
    assert rows(plain)["bow"].plain is None


def test_a_grid_and_a_goal_that_turn_on_skill_give_the_plain_result_too():
    game = lazy_first().set({"goals": [{"table": "weapons", "measure": "score", "at_least": 0.5}]})
    found, plain = (tiltyard.grid(game, "weapons", measure="score", tactics=each) for each in (None, "plain"))
    assert (found.plain_values, plain.plain_values) == (plain.values, None)
    assert "Skill counts most for bow" in repr(found)
    (goal,) = tiltyard.check(game).goals
    assert (goal.passed, goal.passed_plain) == (True, False)
