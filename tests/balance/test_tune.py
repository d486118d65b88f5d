import json
from itertools import product
from pathlib import Path

import pytest
from games_to_balance import RULES, spar, text

import tiltyard
from tiltyard import TiltyardError
from tiltyard.balance.matchups import bouts
from tiltyard.cli import main

WEAPONS = """
sword = { damage = "1d6+3" }  # The king of weapons.
club = { damage = "1d6", aim = 0 }
stick = { damage = "1d6" }
"""
ARMOR = "[armor]\nshirt = {}\nmail = { soak = 2 }\n"
FAIR = '[[goals]]\ntable = "weapons"\nforbid = ["duplicate", "dominated", "trap", "obvious_choice"]\n'


def bound(**limits):
    lines = "".join(f"{name} = {value}\n" for name, value in limits.items())
    return f'[[goals]]\nname = "{next(iter(limits))}"\ntable = "weapons"\nmeasure = "lost_per_blow"\n{lines}'


def edits(tuning):
    return {".".join(edit.path[1:]): edit.after for edit in tuning.edits}


def test_it_meets_the_goals_with_no_edit_to_spare_and_no_duel_solved_twice_and_repeats_itself(monkeypatch):
    game, solved, solve = spar(WEAPONS, FAIR.replace('"dominated", ', "")), [], bouts.solve
    monkeypatch.setattr("tiltyard.balance.matchups.workers._cores", lambda: 1)
    monkeypatch.setattr(bouts, "solve", lambda bout: solved.append(bout) or solve(bout))
    tuning = tiltyard.tune(game, budget=200)
    duels = [frozenset([each.a.key, each.b.key]) for each in solved if each.kind == "duel"]
    assert len(duels) == len(set(duels)) > 20
    assert tuning.passed
    assert not tuning.before.passed
    tiltyard.clear_cache()
    assert tiltyard.check(tuning.game).passed
    assert tiltyard.tune(game, budget=200).to_json() == tuning.to_json()
    for edit in tuning.edits:
        assert not tiltyard.check(tuning.game.set({edit.path: edit.before})).passed


@pytest.mark.slow
def test_odd_dice_are_tried_where_the_usual_ones_cannot_meet_a_goal():
    tuning = tiltyard.tune(spar(WEAPONS, ARMOR + FAIR))
    assert tuning.passed and tiltyard.check(tuning.game).passed


@pytest.mark.slow
def test_no_single_edit_would_have_done_where_it_takes_two():
    game = spar('sword = { damage = "1d6+1", aim = 0 }\nclub = { damage = "1d6+1" }', ARMOR + FAIR)
    singles = [{"damage": f"1d{sides}{bonus:+}"} for sides, bonus in product((4, 6, 8), range(-1, 4))]
    singles += [{"aim": aim} for aim in range(3)]
    could = any(
        tiltyard.check(game.set({("weapons", "club", name): value})).passed
        for each in singles
        for name, value in each.items()
    )
    tuning = tiltyard.tune(game)
    assert tuning.passed
    assert len(tuning.edits) == (1 if could else 2)


def test_dice_move_by_the_smallest_step():
    assert edits(tiltyard.tune(spar(WEAPONS, bound(at_most=5.5)))) == {"sword.damage": "1d6+2"}


def test_rows_keep_their_order_and_none_become_alike():
    game = spar(WEAPONS, bound(at_least=6.4)).set({"fighters.pat.health": 20, "weapons.stick.damage": "1d4"})
    tuning = tiltyard.tune(game)
    assert tuning.passed
    sword, club, stick = (row.damage.distribution().mean for row in tuning.game.weapons.values())
    assert sword > club > stick >= 6.4


GUNS = """
pistol = { damage = "1d4" }
rifle = { damage = "1d6", cost = 1 }
carbine = { damage = "1d6+1", cost = 1 }
scope = { damage = "1d8", aim = 1, cost = 2 }
cannon = { damage = "1d8+2", cost = 2 }
"""


def test_point_costs_are_tried_first_at_a_rate_that_is_written_with_them():
    tuning = tiltyard.tune(spar(GUNS, FAIR))
    assert {each.path[-1] for each in tuning.edits} == {"weapons.cost", "cost"}
    assert tiltyard.check(spar(GUNS, FAIR).set({each.path: each.after for each in tuning.edits})).passed
    assert tuning.game.weapons["pistol"].cost == 0
    refused = tiltyard.tune(spar(GUNS, FAIR), refuse='balance.rates."weapons.cost"', budget=20)
    assert not refused.game.balance.rates


def test_a_special_rule_stays_with_its_row_but_for_a_table_that_says_it_is_out_of_character():
    game = spar(GUNS).set({"goals": [goal("surer", rows="rifle", measure="landed", at_least=0.6)]})
    tuning = tiltyard.tune(game, budget=200)
    assert (tuning.passed, tuning.edits) == (False, [])
    assert tuning.tables[-1].merits == ("out of character",)
    assert "rifle gains the special rule aim." in repr(tuning)
    assert edits(tiltyard.tune(game, budget=200, prefer="out-of-character")) == {"rifle.aim": 1}
    assert edits(tiltyard.tune(game.set({"balance.ranges": {"weapons.*.aim": [0, 1]}}))) == {"rifle.aim": 1}


@pytest.mark.slow
def test_locks_and_ranges_are_kept():
    settings = '[balance]\nlocked = "weapons.sword"\nranges = { "weapons.*.aim" = [0, 1] }\n'
    tuning = tiltyard.tune(spar(WEAPONS, ARMOR + settings + FAIR))
    assert tuning.passed
    assert not any(name.startswith("sword") for name in edits(tuning))
    assert {row.aim for row in tuning.game.weapons.values()} <= {0, 1}


def test_a_range_opens_a_fighter_or_an_option():
    goal = {
        "table": "weapons",
        "rows": "light",
        "against": "chain",
        "measure": "massive_damage",
        "at_least": 0.2,
    }
    settings = {
        "reference": "soldier",
        "locked": ["weapons", "armor"],
        "ranges": {"options.massive_margin": [0, 9]},
    }
    tuning = tiltyard.tune(tiltyard.load("stagger").set({"goals": [goal], "balance": settings}))
    assert (tuning.passed, edits(tuning)) == (True, {"massive_margin": 2})
    settings = '[balance]\nlocked = "weapons"\nranges = { "fighters.pat.health" = [1, 60] }\n'
    goal = '[[goals]]\nmeasure = "blows"\nat_least = 10\n'
    assert edits(tiltyard.tune(spar('axe = { damage = "4" }', settings + goal))) == {"pat.health": 37}


def test_goals_that_conflict_are_named():
    tuning = tiltyard.tune(spar('club = { damage = "1d6" }', bound(at_least=5) + bound(at_most=4)))
    assert not tuning.passed
    assert [sorted([each.goal, *each.with_goals]) for each in tuning.conflicts] == [["at_least", "at_most"]]


def test_a_goal_out_of_reach_is_told_from_a_conflict():
    tuning = tiltyard.tune(spar('club = { damage = "1d6" }', bound(at_least=50)))
    assert [each.with_goals for each in tuning.conflicts] == [None]


def test_a_game_that_passes_or_cannot_change_is_left_alone():
    assert "met already" in repr(tiltyard.tune(spar(WEAPONS, bound(at_least=1))))
    assert "No cell may change" in repr(
        tiltyard.tune(spar(WEAPONS, '[balance]\nlocked = "weapons"\n' + FAIR))
    )


@pytest.mark.parametrize("budget", [1, 7, 60])
def test_the_budget_is_kept(budget):
    assert tiltyard.tune(spar(WEAPONS, ARMOR + FAIR), budget=budget).evaluations <= budget


@pytest.mark.parametrize("after", [0, 3, 100])
def test_an_interrupt_keeps_the_best_so_far(after):
    def progress(done, total):
        if done >= after and not stopped:
            stopped.append(done)
            raise KeyboardInterrupt

    stopped = []
    game = spar(WEAPONS, bound(at_most=5.5) + bound(at_least=50))
    tiltyard.clear_cache()
    tuning = tiltyard.tune(game, progress=progress)
    assert (tuning.interrupted, tuning.passed) == (True, False)
    assert repr(tuning).startswith("Interrupted")
    assert bool(tuning.edits) == (after == 100)
    assert all(each.reason for each in tuning.edits)


@pytest.mark.parametrize("pattern", ["weapons.sord", "weapons.*.dmg", "spells.x", "weapons.a.b.c"])
def test_a_lock_on_nothing_is_refused(pattern):
    with pytest.raises(TiltyardError, match=r"balance\.locked"):
        tiltyard.tune(spar(WEAPONS, FAIR).set({"balance.locked": pattern}))


@pytest.mark.slow
def test_the_command_writes_a_file_with_its_comments(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spar.py").write_text(RULES)
    (tmp_path / "game.toml").write_text(text(WEAPONS, bound(at_most=5.5)))
    tune = ["tune", "game.toml", "--rules", "spar.py", "-o", "tuned.toml"]
    assert main([*tune, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["edits"][0]["after"] == "1d6+2"
    tuned = (tmp_path / "tuned.toml").read_text()
    assert "# The king of weapons." in tuned
    assert main(["check", "tuned.toml", "--rules", "spar.py"]) == 0
    assert main(tune) == 2
    assert (tmp_path / "tuned.toml").read_text() == tuned
    assert main([*tune, "--force", "--set", "goals.1.at_most=-1"]) == 1


PAIR = 'sword = { damage = "1d6+1" }\nclub = { damage = "1d6" }'
UNDOMINATED = '[[goals]]\nname = "armor"\ntable = "armor"\nforbid = ["duplicate", "dominated"]\n'


def test_a_stuck_search_opens_the_columns_that_no_row_fills_in_unless_they_are_locked():
    goal = '[[goals]]\ntable = "weapons"\nrows = "club"\nmeasure = "landed"\nat_least = 0.6\n'
    game = spar(PAIR, goal)
    assert edits(tiltyard.tune(game)) == {"club.aim": 1}
    for setting in {"locked": "weapons.*.aim"}, {"ranges": {"weapons.*.aim": [0, 0]}}:
        tuning = tiltyard.tune(game.set({"balance": setting}))
        assert (tuning.passed, tuning.edits) == (False, [])


def test_no_cost_is_invented_to_escape_domination_but_in_a_table_out_of_character():
    armor = "[armor]\ncloth = { soak = 1 }\nmail = { soak = 2 }\nplate = { soak = 3 }\n"
    game = spar(PAIR, "[balance]\nlocked = 'weapons'\n" + armor + UNDOMINATED)
    tuning = tiltyard.tune(game)
    assert (tuning.passed, tuning.edits) == (False, [])
    other = tuning.tables[-1]
    assert (edits(other), other.check.passed) == ({"mail.cost": 1, "plate.cost": 2}, True)
    assert other.gives_up == ["It sets armor apart by cost, which no fight reads and no rate values."]


def test_a_drawback_that_the_table_has_comes_before_cost():
    weapons = 'sword = { damage = "1d6+1", weight = 1 }\nclub = { damage = "1d6", weight = 1 }'
    game = spar(weapons, UNDOMINATED.replace("armor", "weapons")).set({"balance.rates.weight": "1%"})
    assert edits(tiltyard.tune(game)) in ({"sword.weight": 2}, {"club.weight": 0})


@pytest.mark.slow
def test_edits_that_meet_no_goal_are_not_kept():
    tuning = tiltyard.tune(spar(PAIR, bound(at_least=50)))
    assert tuning.edits == []
    assert repr(tuning).startswith("No edit tried meets a further goal")
    assert 'No table tried in character meets "at_least".' in repr(tuning)


@pytest.mark.slow
def test_a_goal_out_of_reach_conflicts_with_none_and_does_not_hold_the_rest_back():
    tuning = tiltyard.tune(spar(WEAPONS, bound(at_least=50) + bound(at_most=5.5)))
    assert list(edits(tuning)) == ["sword.damage"]
    assert [(each.goal, each.with_goals) for each in tuning.conflicts] == [("at_least", None)]


def test_a_conflict_is_named_only_among_goals_that_can_be_met():
    hopeless = bound(at_least=50).replace('"at_least"', '"hopeless"')
    tuning = tiltyard.tune(spar('club = { damage = "1d6" }', hopeless + bound(at_least=5) + bound(at_most=4)))
    assert {each.goal: each.with_goals for each in tuning.conflicts} == {
        "hopeless": None,
        "at_least": ["at_most"],
    }
    assert tuning.edits == []


def goal(name, **fields):
    return {"name": name, "table": "weapons", **fields}


def test_the_main_figure_comes_before_a_new_modifier_and_a_refused_edit_is_not_made():
    game = spar('club = { damage = "1d6" }\nfoil = { damage = "1d4", aim = 1 }\npin = { damage = "1" }')
    game = game.set({"balance.ranges": {"weapons.*.aim": [0, 3]}})
    game = game.set({"goals": [goal("harder", rows="club", measure="lost", at_least=2.6)]})
    assert edits(tiltyard.tune(game)) == {"club.damage": "1d6+2"}
    again = tiltyard.tune(game, refuse=["weapons.club.damage"])
    assert (edits(again), again.game.balance.locked) == ({"club.aim": 2}, ())
    with pytest.raises(TiltyardError, match="refused edit"):
        tiltyard.tune(game, refuse="weapons.clb.damage")


def test_a_column_of_penalties_gets_no_bonus_unless_a_range_allows_it():
    game = spar('axe = { damage = "3", aim = -1 }\nclub = { damage = "2" }')
    game = game.set({"goals": [goal("surer", rows="club", measure="landed", at_least=0.6)]})
    assert not tiltyard.tune(game).passed
    assert edits(tiltyard.tune(game.set({"balance.ranges": {"weapons.*.aim": [-1, 1]}}))) == {"club.aim": 1}


def test_each_edit_says_why_it_was_made():
    game = spar(PAIR, "[balance]\nlocked = 'weapons.club'\n" + FAIR.replace('"duplicate", "dominated", ', ""))
    game = game.set({"weapons.sword.damage": "1d6+3", "weapons.sword.aim": -1, "weapons.club.damage": "1d4"})
    why = {each.path[1:]: each.reason for each in tiltyard.tune(game).edits}
    assert "sword was the obvious choice and made a trap of club, so this makes it weaker." in why.values()
    (edit,) = tiltyard.tune(spar(WEAPONS, bound(at_most=5.5))).edits
    assert edit.reason == 'It is needed for the goal "at_most".'


def test_a_drawback_with_a_rate_is_set_to_what_makes_the_rows_even():
    armor = "[armor]\ncloth = { soak = 0 }\nmail = { soak = 1 }\nplate = { soak = 2 }\n"
    settings = '[balance]\nlocked = "weapons"\nrates = { cost = "5% per 10" }\n'
    tuning = tiltyard.tune(spar(PAIR, armor + settings + FAIR.replace("weapons", "armor")))
    assert list(edits(tuning)) == ["mail.cost", "plate.cost"]
    assert all(each.after % 5 == 0 for each in tuning.edits)
    scores = tiltyard.verdicts(tuning.game).classes[1].scores_with_drawbacks
    assert max(map(max, scores)) < 0.53


@pytest.mark.slow
def test_the_tables_on_offer_all_pass_and_each_has_the_merit_that_it_claims():
    weapons = (
        'sword = { damage = "1d6+3" }\nfoil = { damage = "1d3+2", aim = 2 }\n'
        'club = { damage = "1d8" }\naxe = { damage = "1d12-1", aim = -1 }\nmace = { damage = "2d4" }'
    )
    game = spar(weapons).set({"goals": [goal("fair", forbid=["duplicate", "trap"])]})
    game = game.set({"balance.ranges": {"weapons.*.aim": [-2, 3]}})
    tuning = tiltyard.tune(game, prefer="simplest")
    best = {merit: table for table in tuning.tables for merit in table.merits}
    assert len({repr(table.edits) for table in tuning.tables}) == len(tuning.tables) > 1
    assert tuning.game is best["simplest"].game
    for table in tuning.tables:
        assert tiltyard.check(table.game).passed
        assert table.modifiers == sum(row.aim != 0 for row in table.game.weapons.values())
        assert table.lopsided == pytest.approx(max(map(max, tiltyard.verdicts(table.game).classes[0].scores)))
        assert len(best["fewest edits"].edits) <= len(table.edits)
        assert best["simplest"].modifiers <= table.modifiers
        assert best["most even"].lopsided <= table.lopsided + 0.003


def test_the_smallest_conflict_leaves_out_the_goals_that_have_no_part_in_it():
    goals = [
        goal("bystander", column="weight", at_most=0),
        goal("weak", column="damage", at_most=4),
        goal("unaimed", column="aim", at_most=0),
        goal("loose", measure="lost", at_least=1),
        goal("deadly", measure="lost", at_least=2.5),
    ]
    tuning = tiltyard.tune(spar('club = { damage = "4", aim = 0 }').set({"goals": goals}))
    assert [sorted([each.goal, *each.with_goals]) for each in tuning.conflicts] == [
        ["deadly", "unaimed", "weak"]
    ]


@pytest.mark.slow
def test_the_nearest_table_is_shown_and_may_be_preferred():
    game = spar(PAIR, bound(at_least=50))
    tuning = tiltyard.tune(game, prefer="nearest")
    assert [table.merits for table in tuning.tables] == [("most goals met",), ("nearest",)]
    assert tuning.after.goals[0].findings[0].value > tuning.before.goals[0].findings[0].value
    assert "Where the nearest table falls short" in repr(tiltyard.tune(game))


@pytest.fixture
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spar.py").write_text(RULES)
    (tmp_path / "game.toml").write_text(text(WEAPONS, bound(at_most=5.5)))
    return tmp_path


def test_a_file_edited_during_the_search_is_kept_and_the_edits_are_still_shown(
    in_folder, monkeypatch, capsys
):
    tune, file = tiltyard.tune, in_folder / "game.toml"
    edited = file.read_text() + "# Written meanwhile.\n"
    monkeypatch.setattr(
        tiltyard, "tune", lambda *a, **k: file.write_text(edited) and tune(*a, **k), raising=False
    )
    assert main(["tune", "game.toml", "--rules", "spar.py", "-o", "game.toml", "--force"]) == 2
    printed = capsys.readouterr()
    assert (file.read_text(), "1d6+2" in printed.out, "changed" in printed.err) == (edited, True, True)


def refuse(path):
    raise PermissionError(13, "Permission denied")


def test_a_file_that_cannot_be_written_is_refused_before_the_search(in_folder, monkeypatch, capsys):
    monkeypatch.setattr(tiltyard, "tune", lambda *a, **k: pytest.fail("it searched"), raising=False)
    monkeypatch.setattr(Path, "touch", refuse)  # as a read-only folder would, even for a superuser
    assert main(["tune", "game.toml", "--rules", "spar.py", "-o", "tuned.toml"]) == 2
    assert "cannot write" in capsys.readouterr().err


def test_many_rows_out_of_bounds_are_each_mended_within_a_small_budget():
    weapons = "\n".join(f'w{n} = {{ damage = "{n + 4}", shape = "s{n}" }}' for n in range(4))
    tuning = tiltyard.tune(spar(weapons, bound(at_most=4)).set({"weapons.w0.damage": "5"}), budget=200)
    assert (tuning.passed, list(edits(tuning).values())) == (True, ["2", "2", "3", "4"])


def test_far_cells_are_brought_to_a_goal_and_keep_their_order():
    armor = "[armor]\n" + "".join(f"a{n} = {{ soak = {n} }}\n" for n in (26, 28, 30))
    game = spar('axe = { damage = "12" }', armor)
    on_paper = {"table": "armor", "column": "soak", "at_most": 9}
    assert list(edits(tiltyard.tune(game.set({"goals": [on_paper]}))).values()) == [7, 8, 9]
    # No small step has any effect, since the axe cannot hurt through a soak of 12 or more.
    fought = {"goals": [{"table": "armor", "measure": "lost_per_blow", "at_least": 3}]}
    tuning = tiltyard.tune(game.set(fought | {"balance.ranges": {"armor.*.soak": [0, 99]}}), budget=200)
    assert list(edits(tuning).values()) == [7, 8, 9]


def test_dice_keep_to_the_kinds_that_their_column_has():
    def tuned(other):
        game = spar(f'club = {{ damage = "1d4" }}\nmaul = {{ damage = "{other}" }}')
        return edits(
            tiltyard.tune(game.set({"goals": [goal("weak", rows="club", column="damage", at_most=2)]}))
        )

    assert [tuned(each) for each in ("3d3", "2d8-1")] == [{"club.damage": "1d3"}, {"club.damage": "1d4-1"}]


def test_under_the_usual_goals_a_row_that_no_figure_can_save_is_priced_at_a_rate():
    game = spar('club = { damage = "1d6" }', "[armor]\ncloth = { soak = 1 }\nmail = { soak = 2 }\n")
    tuning = tiltyard.tune(game)
    assert (tuning.passed, list(edits(tuning))) == (True, ["rates.armor.cost", "mail.cost"])
    assert tiltyard.verdicts(tuning.game).classes[1].scores_with_drawbacks[0][1] == pytest.approx(
        0.5, abs=0.01
    )
    assert not tiltyard.tune(game, refuse='balance.rates."armor.cost"').passed
