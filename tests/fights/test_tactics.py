import pytest

import tiltyard


@pytest.fixture(scope="module")
def conans():
    return tiltyard.tactics("stagger", "conan", "conan", first="a")


def test_advice_is_short_and_near_the_best(conans):
    for counsel in conans.sides.values():
        assert 2 <= len(counsel.advice) <= 8
        assert any("chink" in line for line in counsel.advice)
        assert any("ecover" in line for line in counsel.advice)
        assert (
            counsel.plain_score + 0.3
            < counsel.best_score - 0.01
            < counsel.advice_score
            <= counsel.best_score + 1e-12
        )


def test_the_score_of_advice_is_that_of_following_it():
    counsel = tiltyard.tactics("stagger", "joe", "knight,savvy=-2,martial=0,strength=-1").sides["a"]
    words = {"Aim for a chink": "chink", "aim for a chink": "chink", "Recover": "recover"}
    pins = [option for line in counsel.advice for phrase, option in words.items() if phrase in line]
    orders = ",".join(f"always={each}" for each in pins)
    followed = tiltyard.duel(
        "stagger", "joe", "knight,savvy=-2,martial=0,strength=-1", tactics=(orders, "best")
    )
    assert not any(" when " in line for line in counsel.advice)
    assert counsel.advice_score == pytest.approx(followed.score, abs=1e-12)


def test_an_options_worth_is_what_a_ban_costs(conans):
    worth = {each.option: each for each in conans.sides["b"].options}
    banned = tiltyard.duel("stagger", "conan", "conan", first="a", tactics=("best", "best,never=chink"))
    assert worth["chink"].score_lost == pytest.approx(banned.score - conans.score, abs=1e-12)
    assert (worth["head"].score_lost, worth["head"].ever_best) == (0, False)
    assert worth["recover"].ever_best


def test_a_system_without_choices_says_so():
    assert "Neither side has a choice" in repr(tiltyard.tactics("hitpoints", "fighter", "goblin"))


@pytest.mark.parametrize("tactics", ["plain", "best"])
def test_a_gauntlet_chains_duels_through_the_rest_between(tactics):
    # After a rest in `stagger` only wounds remain, so the winner's health says all there is to know.
    settings = {"first": "b", "tactics": tactics}
    first = tiltyard.duel("stagger", "knight", "soldier", **settings)
    second = sum(
        chance * tiltyard.duel("stagger", f"knight,start.wounds={5 - left}", "duelist", **settings).win
        for left, chance in first.health_left["a"].items()
    )
    gauntlet = tiltyard.gauntlet("stagger", "knight", ["soldier", "duelist"], **settings)
    assert [leg.past for leg in gauntlet.legs] == pytest.approx([first.win, first.win * second], abs=1e-12)


def test_a_gauntlet_stops_at_a_foe_that_cannot_be_beaten():
    game = tiltyard.load("stagger").set({"options.range": 30})
    assert [leg.past for leg in tiltyard.gauntlet(game, "conan", "archer+2*joe").legs] == [0, 0, 0]
