import numpy as np
import pytest
from games_to_balance import RULES, rows, spar

import tiltyard
from tiltyard.reports import report_of

CIRCLE = """
rock = { damage = "1d6", shape = "rock", beats = "scissors" }
paper = { damage = "1d6", shape = "paper", beats = "rock" }
scissors = { damage = "1d6", shape = "scissors", beats = "paper" }
"""


@pytest.mark.parametrize("tactics", ["plain", "best"])
def test_chain_dominates_light_plate(tactics):
    found = rows(tiltyard.verdicts("stagger", tactics=tactics))
    assert found["light plate"].dominated_by == ["chain"]
    assert not found["chain"].dominated_by


def test_scores_are_duels_averaged_over_the_gear_named():
    game = tiltyard.load("stagger").set(
        {"balance.armor": ["leather", "chain"], "balance.reference": "knight"}
    )
    duels = [
        tiltyard.duel(
            game, f"knight,weapon=light,armor={each}", f"knight,weapon=two-handed,armor={each}"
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
    assert shown(found)["rod"] == ("dominated", "Dominated by club: never better, in a fight or out of it.")
    assert "1 of 2 rows is a trap, dominated or a duplicate" in repr(found)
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
