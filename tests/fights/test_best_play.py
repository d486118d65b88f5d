import pytest
from cases import seeds
from tangles import Tangle

import tiltyard
from tiltyard.fights.duel import Duel
from tiltyard.fights.matchup import Matchup
from tiltyard.fights.solver import passes
from tiltyard.rules import Fighter, System

TACTICS = {False: "plain", True: "best"}


@pytest.mark.parametrize("seed", seeds(20, 40))
def test_every_pairing_of_tactics_agrees_with_an_exact_discounted_solver(seed):
    tangle = Tangle(seed)
    game = tiltyard.load(tangle.system())
    for best in (True, True), (True, False), (False, True), (False, False):
        duel = tiltyard.duel(game, "a", "b", first="a", tactics=(TACTICS[best[0]], TACTICS[best[1]]))
        assert duel.score == pytest.approx(tangle.score(best), abs=1e-12)
        assert duel.win + duel.lose + duel.draw == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("seed", range(40, 100))
def test_each_sides_picks_hold_the_value_against_any_answer(seed):
    fight = Matchup.of(Tangle(seed).system(), "a", "b", "a", "best").fight()
    for answering in 1, 2:
        graph = fight.graph._replace(pick=fight.graph.pick.copy())
        assert fight.play(graph, answering) == pytest.approx(fight.best_scores(), abs=1e-12)


@pytest.mark.parametrize("seed", range(12))
def test_blocks_put_in_a_band_give_the_same_best_play(seed, monkeypatch):
    matchup = Matchup.of(Tangle(seed).system(), "a", "b", "toss", "best")
    usual = Duel(matchup)

    def every_block_is_too_large(graph, blocks, begin, value, *rest):
        loops = (b for b in range(begin, len(blocks.closed)) if blocks.bounds[b + 1] - blocks.bounds[b] > 1)
        block = next(loops, len(blocks.closed))
        compiled(graph, blocks._replace(closed=blocks.closed[:block]), begin, value, *rest)
        return block if block < len(blocks.closed) else -1

    compiled = passes._backward
    monkeypatch.setattr(passes, "_backward", every_block_is_too_large)
    assert Duel(matchup).score == pytest.approx(usual.score, abs=1e-10)


def test_guessing_the_picks_of_a_long_loop_changes_no_figure(monkeypatch):
    game = tiltyard.load("stagger").set({"options.closing": True, "options.range": 60})

    def solved():
        duel = tiltyard.duel(game, "archer", "musketeer", tactics="best")
        return duel.win, duel.lose, duel.rounds.mean

    guessed, skipped = solved(), []
    monkeypatch.setattr(passes, "_guess_picks", lambda *_: skipped.append(True))
    assert solved() == pytest.approx(guessed, abs=1e-11)
    assert skipped


def test_conans_mirror_match():
    duel = tiltyard.duel("stagger", "conan", "conan", first="a", tactics="best")
    assert duel.score == pytest.approx(0.635274238, abs=1e-9)


def standoff(options):
    """Whoever charges loses, unless it is the strong one."""

    class Duelist(Fighter):
        strong: bool = False

    def act(ref, attacker, target, health):
        if ref.choose("move", options) == "wait":
            return health, None
        return (health, True) if attacker.strong else (0, None)

    return System(
        name="standoff",
        fighter=Duelist,
        stock="fighters = { weak = {}, strong = { strong = true } }",
        start=lambda fighter: 1,
        health=lambda fighter, health: health,
        act=act,
        strike=lambda ref, attacker, target, intent, guard: True,
        suffer=lambda ref, attacker, target, health, harm: 0,
    )


def test_a_side_that_would_lose_stalls():
    duel = tiltyard.duel(standoff(["charge", "wait"]), "weak", "weak", tactics="best")
    assert (duel.draw, duel.endless, duel.rounds.mean) == (1, 1, None)


def test_a_winning_side_does_not_mark_time_though_waiting_is_listed_first():
    system = standoff(["wait", "charge"])
    assert tiltyard.duel(system, "strong", "weak", first="a", tactics="best").win == 1
    assert tiltyard.play(system, "strong", "weak", first="a", tactics="best", seed=0).outcome == "win"
    assert tiltyard.tactics(system, "strong", "weak").sides["a"].advice == ("For move, choose charge.",)


def test_pins_and_bans_lie_between_plain_and_best():
    def score(orders):
        return tiltyard.duel("stagger", "conan", "conan", tactics=(orders, "best")).score

    assert score("plain") < score("plain,always=recover") < score("best,never=chink") < score("best")
    banning_all_but_attack = ",".join(
        f"never={each}" for each in ["torso", "legs", "arms", "head", "chink", "recover"]
    )
    assert score(f"best,{banning_all_but_attack},never=trade.effect") == pytest.approx(
        score("plain"), abs=1e-12
    )


def test_an_order_for_no_option_is_refused():
    with pytest.raises(tiltyard.TiltyardError, match=r'no option "chnik"\. Did you mean "chink"'):
        tiltyard.duel("stagger", "conan", "conan", tactics="best,never=chnik")
