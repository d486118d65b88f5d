"""What the brute-force checks share. They read a game's plain data, and use none of the product's rules."""

from collections import Counter, defaultdict
from functools import cache
from itertools import product

import pytest

import tiltyard
from tiltyard.fights.running.enumerator import Enumerator
from tiltyard.games.game import build


def game_of(system, **tables):
    return build({"format": 1, "system": system, **tables}, "test")


def some(rng, **choices):
    """A random value for each field, except for about a third that are left to their defaults."""
    return {name: rng.choice(list(values)) for name, values in choices.items() if rng.random() < 0.7}


@cache
def throws(number, sides):
    """Each sorted throw of like dice, with its chance."""
    found = Counter(tuple(sorted(faces)) for faces in product(range(1, sides + 1), repeat=number))
    return [(faces, ways / sides**number) for faces, ways in found.items()]


def terms(text):
    if "d" not in str(text):
        return 0, 1, int(text)
    number, _, rest = text.partition("d")
    sides, _, plus = rest.replace("-", "+-").partition("+")
    return int(number), int(sides), int(plus or 0)


def totals(text):
    """Each total of NdS+K, with its chance."""
    number, sides, plus = terms(text)
    return merged((sum(faces) + plus, p) for faces, p in throws(number, sides)).items()


def merged(outcomes):
    found = defaultdict(float)
    for outcome, chance in outcomes:
        found[outcome] += chance
    return {outcome: chance for outcome, chance in found.items() if chance}


def then(chances, follow):
    """The chances after a further step, which lists the (outcome, chance) that follow from an outcome."""
    return merged((after, p * q) for before, p in chances.items() for after, q in follow(before))


def repeated(times, follow, first):
    chances = {first: 1.0}
    for _ in range(times):
        chances = then(chances, follow)
    return chances


def assert_close(found, expected):
    outcomes = {*found, *expected}
    assert {each: found.get(each, 0) for each in outcomes} == pytest.approx(
        {each: expected.get(each, 0) for each in outcomes}, abs=1e-11
    )


def assert_attack(system, data, outcomes, given=None):
    """Compare A's attack on B with a list of ((health lost, out, *flags set), chance)."""
    outcomes = list(outcomes)
    attack = tiltyard.attack(game_of(system, **data), "a", "b", given=given)
    assert_close(attack.lost, merged((lost, p) for (lost, *_), p in outcomes))
    assert attack.out == pytest.approx(sum(p for (_, out, *_), p in outcomes if out), abs=1e-11)
    for flag, chance in attack.effects.items():
        assert chance == pytest.approx(
            sum(p for (_, _, *flags), p in outcomes if flag in flags), abs=1e-11
        ), flag


def sheet_of(game, fighter):
    game = tiltyard.load(game)
    return game.system.sheet(game.fighter(fighter))


def rested(game, fighter, **condition):
    game = tiltyard.load(game)
    fighter = game.fighter(fighter)
    before = game.system.start(fighter)._replace(**condition)
    ((after, _),) = Enumerator(game.system, game.options).spread(game.system.rested, fighter, before)
    return after._asdict()
