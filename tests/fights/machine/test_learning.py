"""Learned play against solved play. `pytest -m slow -s` on this file prints each gap, in points."""

import io
from pathlib import Path

import plain_interpreter
import pytest
from machine_games import PARTY, PARTY_ROWS, game
from random_rules import Writer, text_of

import tiltyard
from tiltyard.cli import main
from tiltyard.fights.battlefield import Battlefield
from tiltyard.fights.compiled import kernel
from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine import learner, simulator, training
from tiltyard.fights.machine.assembly import Assembly
from tiltyard.fights.machine.job import Job
from tiltyard.fights.machine.network import learn, new_mind
from tiltyard.fights.machine.simulator import Simulation
from tiltyard.fights.machine.training import learned
from tiltyard.games import starters
from tiltyard.games.game import from_text

MOST_GAP = 0.03
CROWD = "2*guard,life=9+2*medic,life=6,potions=2,bombs=2", "5*rat,life=3+2*bear"


def check(name, ask, *sides):
    """As a best reply to plain tactics, on either side, and against itself."""
    for tactics in ("best", "plain"), ("plain", "best"), ("best", "best"):
        exact = ask(*sides, tactics=tactics, first="a", exact=True).score
        runs = 2_000 if exact == 0.5 else 40_000  # a fight that never ends is slow to simulate
        gap = ask(*sides, tactics=tactics, first="a", simulate=True, runs=runs).score - exact
        print(f"\n{name} {'/'.join(tactics)} {100 * gap:+.1f}", end="")
        assert abs(gap) < MOST_GAP


def test_a_small_party_learns_its_targets_and_its_uses():
    check("party", tiltyard.battle, game(PARTY, PARTY_ROWS), "guard+medic", "2*rat+bear")


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [each for each in starters.names() if tiltyard.load(each).system.has_choices]
)
def test_the_starters(name):
    stock = tiltyard.load(name)
    check(name, tiltyard.duel, stock, *list(stock.fighters)[:2])


@pytest.mark.slow
@pytest.mark.parametrize("seed", [seed for seed in range(100) if "choose" in text_of(Writer(seed).rules())])
def test_random_rules(seed):
    rules = text_of(Writer(seed).rules())
    written = from_text(f"format = 2\nrules = '''{rules}'''\n{plain_interpreter.TABLES}", "random")
    check(f"random {seed}", tiltyard.duel, written, "a", "b")


@pytest.mark.slow
def test_in_a_large_battle_it_beats_plain_tactics_and_every_single_order():
    def score(tactics):
        return tiltyard.battle(game(PARTY, PARTY_ROWS), *CROWD, tactics=(tactics, "plain"), runs=20_000).score

    simple = max(map(score, ["plain", "plain,always=bomb", "plain,always=dose", "plain,always=strike"]))
    assert score("best") > simple


@kernel
def play_against(machine, start, cursor, outcomes, senses, network, mind, fixed, fixed_mind, fixed_side):
    """Self-play, but for one side, whose choices are left to a network that does not learn."""
    while cursor[simulator.DONE_SO_FAR] < len(outcomes):
        simulator._begin(machine, start, cursor)
        stop = k.advance(machine)
        if stop == k.CHOOSE and machine.memory[machine.code[machine.memory[k.PC] + 3]] == fixed_side:
            learner.choose(fixed_mind, fixed, machine, senses)
        elif stop == k.CHOOSE:
            learner.choose(mind, network, machine, senses)
        elif stop == k.END:
            learn(mind, network, learner.reward(mind, machine.memory, senses))
            simulator._end(machine, cursor, outcomes)
        else:
            return stop
    return simulator.DONE


@pytest.mark.slow
def test_a_fresh_learner_gains_little_against_it(monkeypatch):
    job = Job(Battlefield.of(game(PARTY, PARTY_ROWS), *CROWD, tactics="best"))
    play, mind = learned([job.field], seed=1), new_mind()
    usual = Simulation(Assembly(job), 3, play).run_to(20_000).score
    for side, sign in enumerate((1, -1)):
        fixed = play.network, mind, 1 - side
        monkeypatch.setattr(simulator, "_self_play", lambda *own, fixed=fixed: play_against(*own, *fixed))
        gain = sign * (
            Simulation(Assembly(job), 3, learned([job.field], seed=2)).run_to(20_000).score - usual
        )
        print(f"\na fresh learner on side {side} gains {100 * gain:+.1f} from {usual:.3f}", end="")
        assert gain < MOST_GAP


CHASE = Path(__file__).parents[2] / "data/chase.toml"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(5))
def test_a_side_that_always_wins_learns_to_beat_a_foe_who_has_not_given_up(seed):
    field = Battlefield.of(tiltyard.load(CHASE), "4*archer+dog", "8*zombie")
    against_plain = learned([field], seed)._replace(plain=(False, True))
    assert Simulation(Assembly(Job(field)), 3, against_plain).run_to(200).score > 0.97


def written(turn):
    rules = f"fighter:\n    life = 3\n    sly = no\ntracks:\n    hp = life\nhealth hp\nturn:\n{turn}"
    return from_text(f"format = 3\nrules = '''{rules}'''\n[fighters]\na = {{}}\nb = {{}}\n", "game")


def test_a_sure_winner_still_spares_its_health():
    game = written(
        '    if my.sly and choose("rash", "wary") = "rash":\n        my.hp -= 1\n    foe.hp -= 1\n'
    )
    for seed in range(4):
        found = tiltyard.duel(game, "a,sly=true,life=20", "b", first="a", simulate=True, runs=10, seed=seed)
        assert found.health_left["a"] == {18: 1}


def test_nothing_is_learned_where_no_side_meets_a_real_choice():
    game = written("    foe = choose(foes)\n    foe.hp -= 1d2 - 1\n")
    best, plain = (
        tiltyard.battle(game, "2*a,life=1", "3*b,life=1", tactics=x, runs=500) for x in ("best", "plain")
    )
    assert (best.to_json()["learned"], best.counts) == (False, plain.counts)
    assert tiltyard.battle(game, "2*a", "3*b", runs=500).to_json()["learned"]


def test_an_even_fight_shares_its_learning_among_the_counts(monkeypatch):
    efforts = []
    monkeypatch.setattr(training, "learned", lambda *asked: efforts.append(asked[2]) or learned(*asked))
    tiltyard.clear_cache()
    found = tiltyard.even_fight(written("    foe = choose(foes)\n    foe.hp -= 1d3\n"), "3*a", "b", runs=500)
    assert found.count == 3 and efforts.count(1) < len(found.battles) - 1


def test_hints_say_that_they_are_estimates_only_if_play_is_learned(tmp_path, monkeypatch, capsys):
    written('    foe.hp -= 1d2 - (choose("hard", "soft") = "soft")\n').save(path := tmp_path / "game.toml")
    for flags, marks in ([], ["(best)"]), (["--simulate"], ["hard about ", "(seems best)", "are estimates"]):
        monkeypatch.setattr("sys.stdin", io.StringIO("quit\n"))
        assert main(["play", str(path), "a", "b", "--players", "a", "--first", "a", "--hints", *flags]) == 0
        printed = capsys.readouterr().out
        assert all(each in printed for each in marks) and ("estimates" in printed) == bool(flags)
