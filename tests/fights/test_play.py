import io
from pathlib import Path

import pytest
from cases import slow

import tiltyard
from tiltyard.cli import main
from tiltyard.fights import conformance
from tiltyard.systems.registry import stock_names

PLAYTHROUGHS = Path(__file__).parent / "playthroughs"
PLAYED = {
    "bruise": "soldier knight",
    "firepower": "infantry militia",
    "hitpoints": "fighter veteran",
    "pool": "hero veteran",
    "stagger": "conan joe",
    "wargame": "troopers elites",
}


def conan_at_the_table(*answers, foe="joe", **settings):
    return tiltyard.play(
        "stagger", "conan", foe, seed=1, first="a", typed_dice=True, answers=answers, **settings
    )


@pytest.mark.parametrize(("matchups", "runs"), [(1, 15), slow(conformance.MOST_MATCHUPS, 40)])
@pytest.mark.parametrize("system", stock_names())
def test_every_stock_system_conforms(system, matchups, runs, monkeypatch):
    monkeypatch.setattr(conformance, "MOST_MATCHUPS", matchups)
    found = tiltyard.conform(system, runs=runs)
    assert [each for each in found.findings if each.passed is not True] == []


@pytest.mark.parametrize("system", stock_names())
def test_every_stock_system_keeps_its_playthrough(system):
    """If a rule's telling changes on purpose, write the new text to the file and read the difference."""
    a, b = PLAYED[system].split()
    told = repr(tiltyard.play(system, a, b, seed=2, first="a", max_rounds=2, tactics="plain"))
    assert told + "\n" == (PLAYTHROUGHS / f"{system}.txt").read_text(encoding="utf-8")


def test_typed_dice_play_the_designers_example():
    play = conan_at_the_table("5 2 3 1", "6")
    assert play.outcome == "win"
    assert "damage: 11 (damage dice 7, strength +4)" in play.turns[0].lines
    assert play.chances == (pytest.approx(tiltyard.duel("stagger", "conan", "joe", first="a").win), 1)


@pytest.mark.parametrize(
    ("typed", "message"),
    [("5 2 3", "too few"), ("5 2 3 1 1", "too many"), ("5 2 3 7", "7 is not a face"), ("x", "x is not")],
)
def test_mistyped_dice_are_refused(typed, message):
    with pytest.raises(tiltyard.TiltyardError, match=message):
        conan_at_the_table(typed)


def test_cards_and_a_d10s_zero_can_be_typed():
    answers = ["5", "0", "0 0 0 0 0 1 1 1 1 1 1", "killed"]
    play = tiltyard.play("pool", "hero", "hero", first="a", typed_dice=True, answers=answers)
    assert play.outcome == "win"


def test_the_chance_shown_is_that_of_a_duel_from_there():
    play = conan_at_the_table("5 2 3 1", "6", "6", foe="knight", tactics="plain")
    duel = tiltyard.duel(
        "stagger", "conan", "knight,start={wounds=1,staggered=true}", first="b", tactics="plain"
    )
    assert play.chances[1] == pytest.approx(duel.win, abs=1e-12)


def test_hints_for_a_choice_made_after_the_dice():
    play = conan_at_the_table("attack", "5 2 3 1", "4", "6", foe="conan", players="a", tactics="best")
    after = ["wounds=1,staggered=true", "disarmed=true,staggered=true"]
    scores = [
        tiltyard.duel("stagger", "conan", f"conan,start={{{each}}}", first="b", tactics="best").score
        for each in after
    ]
    assert (play.question.label, play.question.options) == ("trade", ("wound", "effect"))
    assert play.question.hints == pytest.approx(scores, abs=1e-12)
    assert play.question.best == play.question.options[scores.index(max(scores))]


@pytest.mark.slow
def test_a_best_playing_opponent_wins_as_often_as_the_solver_says():
    game, tactics = tiltyard.load("stagger"), ("plain", "best")
    wins = sum(
        tiltyard.play(game, "knight", "duelist", seed=seed, tactics=tactics).outcome == "win"
        for seed in range(60)
    )
    chance, plain = (
        tiltyard.duel(game, "knight", "duelist", tactics=each).win for each in (tactics, "plain")
    )
    assert abs(wins / 60 - chance) < 0.17 < (plain - chance) / 2


def test_a_fight_that_cannot_end_stops():
    game = tiltyard.load("stagger").set({"options.range": 5})
    play = tiltyard.play(game, "conan", "joe", seed=0)
    assert (play.outcome, len(play.turns)) == ("draw", 1)


def test_the_conversation_survives_slips_and_undoes(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("undo\n9 9 9 9\n1 1 1 1\nundo\n6 1 1 1\n6\n"))
    assert main(["play", "stagger", "conan", "joe", "--first", "a", "--typed-dice"]) == 0
    said = capsys.readouterr().out
    in_order = [
        "nothing to undo",
        "9 is not a face",
        "hit: no",
        "Undone",
        "hit: yes",
        "conan wins after 1 round.",
    ]
    assert [said.index(each) for each in in_order] == sorted(said.index(each) for each in in_order)


@pytest.mark.parametrize("system", stock_names())
def test_every_fighter_has_a_sheet(system):
    game = tiltyard.load(system)
    for name in game.fighters:
        sheet = tiltyard.sheet(game, name)
        assert len(sheet.entries) >= 3
        assert all(caption in sheet._repr_html_() for caption in sheet.entries)


def prompts(game, a, b, **settings):
    """What a fight asks for, when every roll is left to the computer."""
    answers = []
    while question := tiltyard.play(
        game, a, b, seed=1, typed_dice=True, answers=answers, max_rounds=2, **settings
    ).question:
        yield question.prompt
        answers.append("")


def test_a_prompt_says_whose_roll_it_is():
    assert conan_at_the_table().question.prompt == "conan's skill dice: roll 4d6"
    asked = [each.partition(":")[0] for each in prompts("pool", "hero", "hero,combat=1", first="a")]
    assert asked[:2] == ["hero's attack pull", "hero,combat=1's defense pull"]


@pytest.mark.parametrize(
    ("game", "a", "b", "ours", "theirs"),
    [
        ("wargame", "troopers", "elites", "hit dice", "save dice"),
        ("hitpoints", "veteran,attack=30", "troll,reduction=1d4", "attack roll", "reduction"),
    ],
)
def test_a_defenders_roll_is_called_the_defenders(game, a, b, ours, theirs):
    asked = [each.partition(":")[0] for each in prompts(game, a, b, first="a")]
    assert asked[0].startswith(f"{a}'s ")
    assert ours in asked[0]
    assert next(each for each in asked if theirs in each) == f"{b}'s {theirs}"


def test_the_chance_to_win_moves_with_each_roll_of_a_turn(tmp_path):
    rules = "tracks:\n  hp = 2\nhealth hp\nturn:\n  foe.hp -= 1d2 - 1\n  foe.hp -= 1d2 - 1\n"
    (path := tmp_path / "coins.toml").write_text(
        f"format = 2\nrules = '''\n{rules}'''\n[fighters.a]\n[fighters.b]\n"
    )
    start, miss, hit = (
        tiltyard.play(path, "a", "b", first="a", typed_dice=True, answers=each) for each in ([], ["1"], ["2"])
    )
    assert start.question.chance == pytest.approx(tiltyard.duel(path, "a", "b", first="a").win)
    assert miss.question.chance < start.question.chance < hit.question.chance
    assert (miss.question.chance + hit.question.chance) / 2 == pytest.approx(start.question.chance)
