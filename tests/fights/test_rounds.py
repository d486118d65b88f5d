"""Shared state, initiative, exchanges and named endings, against a plain walk over both fighters at once.

The walk reads the same random tables as the rules do, and shares no code with Tiltyard.
"""

import random
from collections import Counter
from functools import cache
from itertools import product

import pytest
from cases import seeds, slow

import tiltyard
from tiltyard import rules
from tiltyard.fights.matchup import Matchup
from tiltyard.fights.play.playing import Playthrough
from tiltyard.fights.running.players import Players

STANDING, ENDINGS, DISTANCES = (1, 2, 3), {0: "felled", -1: "fled"}, (0, 1, 2)
ROUNDS = 250


class Sided(rules.Fighter):
    side: int = 0


class Random:
    """Each table gives decks, one for each option. Any harm can end the fight, so every fight ends."""

    def __init__(self, seed):
        rng = random.Random(seed)

        def deck(cards, *always):
            return {card: rng.randint(1, 3) for card in [*rng.choices(list(cards), k=2), *always]}

        def decks(cards, *always):
            return [deck(cards, *always) for _ in range(rng.randint(1, 2))]

        self.is_exchange, self.has_opening = seed % 3 == 0, seed % 2 == 0
        self.initiative = [None, "once", "each round", None, "each round"][seed % 5]
        moves = list(product(STANDING, DISTANCES, (None, 1, 2)))
        self.opening = {far: deck(DISTANCES) for far in DISTANCES}
        self.speed = {key: deck(range(3)) for key in product((0, 1), STANDING)}
        self.is_steady = seed % 4 > 1  # initiative does not depend on the condition
        if self.is_steady:
            self.speed = {(side, now): self.speed[side, 3] for side, now in self.speed}
        self.acts = {key: decks(moves, (key[1], 0, 1)) for key in product((0, 1), STANDING, DISTANCES)}
        self.strikes = {key: deck([None, 1, 2], 2) for key in product((0, 1), (1, 2), (0, 1))}
        harms = list(product((None, 1, 2), repeat=2))
        self.exchanges = {key: decks(harms, (1, 2)) for key in product((0, 1), (0, 1), (0, 1), DISTANCES)}
        self.suffers = {
            key: decks([*STANDING, *STANDING, -1], 0) for key in product((0, 1), STANDING, (1, 2))
        }

    def system(self):
        def pick(ref, label, decks, by="attacker"):
            return ref.draw(f"{label}_card", decks[ref.choose(label, range(len(decks)), by)])

        @rules.step
        def move(ref, side, now):
            now, ref.shared, intent = pick(ref, "act", self.acts[side, now, ref.shared])
            return now, intent

        def opening(ref):
            ref.shared = ref.draw("opening", self.opening[ref.shared])

        def speed(ref, fighter, now):
            return ref.draw("speed", self.speed[fighter.side, now])

        def steady_speed(ref, fighter, now):
            return speed(ref, fighter, 3)

        steps = {
            "act": lambda ref, a, t, now: move(ref, a.side, now),
            "strike": lambda ref, a, t, *key: ref.draw("strike", self.strikes[a.side, *key]),
        }
        if self.is_exchange:
            steps = {
                "exchange": lambda ref, a, t, *key: pick(
                    ref, "both", self.exchanges[a.side, *key, ref.shared]
                )
            }
        return rules.System(
            name="random",
            fighter=Sided,
            stock="fighters = { a = { side = 0 }, b = { side = 1 } }",
            start=lambda fighter: 3,
            health=lambda fighter, now: now,
            out=lambda fighter, now: ENDINGS.get(now),
            guard=lambda fighter, now: now % 2,
            suffer=lambda ref, a, t, *key: pick(ref, "suffer", self.suffers[t.side, *key], "target"),
            shared=lambda options: 2,
            each_round=opening if self.has_opening else None,
            initiative=self.initiative and (steady_speed if self.is_steady else speed),
            initiative_each_round=self.initiative == "each round",
            **steps,
        )

    def solve(self, first, best):
        """What the fight is worth, as A's score, the mean rounds, and the chance of each pair of endings."""

        def mean(deck, then):
            total, cards = Counter(), sum(deck.values())
            for card, count in deck.items():
                for key, value in then(card).items():
                    total[key] = total.get(key, 0) + value * count / cards
            return total

        def pick(decks, side, then):
            found = [mean(deck, then) for deck in (decks if best else decks[:1])]
            return max(found, key=lambda each: each["score"] * (1 - 2 * side))

        def suffer(side, pair, harm, then):
            if harm is None:
                return then(pair)
            return pick(self.suffers[side, pair[side], harm], side, lambda now: then(put(pair, side, now)))

        def turn(side, pair, far, then):
            def judged(far):
                return lambda pair: then(pair, far) if min(pair) > 0 else ended(pair)

            def acted(move):
                now, far, intent = move
                if intent is None:
                    return then(put(pair, side, now), far)
                deck = self.strikes[side, intent, pair[1 - side] % 2]
                return mean(deck, lambda harm: suffer(1 - side, put(pair, side, now), harm, judged(far)))

            def exchanged(harms):
                return suffer(
                    1 - side, pair, harms[1], lambda pair: suffer(side, pair, harms[0], judged(far))
                )

            if self.is_exchange:
                return pick(self.exchanges[side, pair[side] % 2, pair[1 - side] % 2, far], side, exchanged)
            return pick(self.acts[side, pair[side], far], side, acted)

        def order(pair, if_tied):
            leads = Counter()
            for (x, p), (y, q) in product(*(self.speed[side, pair[side]].items() for side in (0, 1))):
                for lead, share in (if_tied if x == y else {int(y > x): 1}).items():
                    leads[lead] += p * q * share
            return leads

        tie = {"a": {0: 1}, "b": {1: 1}}.get(first, {0: 0.5, 1: 0.5})
        fixed = {None: 1} if first == "each" or self.initiative == "each round" else tie
        leads = order((3, 3), fixed) if self.initiative == "once" else fixed
        worth = {key: Counter() for key in product(product(STANDING, repeat=2), DISTANCES, leads)}
        for _ in range(ROUNDS):
            before = worth

            def whole_round(pair, far, lead, before=before):
                def led_by(side, far):
                    return turn(side, pair, far, lambda *now: second(1 - side, *now, lead))

                def opened(far):
                    now = tie if lead is None else {lead: 1}
                    return mean(
                        order(pair, now) if self.initiative == "each round" else now,
                        lambda side: led_by(side, far),
                    )

                return mean(self.opening[far] if self.has_opening else {far: 1}, opened) + Counter(rounds=1)

            @cache
            def second(side, pair, far, lead, before=before):
                if self.is_exchange:
                    return before[pair, far, lead]
                return turn(side, pair, far, lambda pair, far: before[pair, far, lead])

            worth = {key: whole_round(*key) for key in before}
            if all(abs(worth[key]["rounds"] - before[key]["rounds"]) < 1e-11 for key in worth):
                return mean(leads, lambda lead, worth=worth: worth[(3, 3), 2, lead])
        raise AssertionError("the walk did not settle")


def put(pair, side, now):
    return (now, pair[1]) if side == 0 else (pair[0], now)


def ended(pair):
    ways = tuple(map(ENDINGS.get, pair))
    return Counter({ways: 1, "score": 0.5 if all(ways) else float(not ways[0])})


@pytest.mark.parametrize("seed", seeds(3, 30))
def test_every_kind_of_round_agrees_with_a_walk(seed):
    game, first = Random(seed), ["a", "b", "toss", "each"][seed % 4 if seed < 20 else seed // 2 % 4]
    system, walked = game.system(), game.solve(first, best=False)
    for duel in (
        tiltyard.duel(system, "a", "b", first=first, tactics="plain"),
        tiltyard.duel(system, "a", "b", first=first, tactics="plain", rounds=2),
    ):
        assert (duel.score, duel.rounds.mean) == pytest.approx((walked["score"], walked["rounds"]), abs=1e-9)
        listed = sum(count * chance for count, chance in duel.rounds.distribution.items())
        assert listed == pytest.approx(walked["rounds"], abs=1e-8)
        for way in ENDINGS.values():
            assert duel.endings["a"].get(way, 0) == pytest.approx(walked[way, None], abs=1e-9)
            assert duel.endings["b"].get(way, 0) == pytest.approx(walked[None, way], abs=1e-9)
    assert 1 - duel.after(2).going == pytest.approx(sum(duel.rounds.distribution.get(n, 0) for n in (1, 2)))
    best = tiltyard.duel(system, "a", "b", first=first, tactics="best")
    assert best.score == pytest.approx(game.solve(first, best=True)["score"], abs=1e-9)


@pytest.mark.parametrize(
    ("seed", "first"), [(1, "each"), (6, "toss"), slow(2, "toss"), slow(9, "b"), slow(10, "each")]
)
def test_narrated_rounds_agree_with_the_solver(seed, first):
    system = Random(seed).system()
    matchup, duel = (
        Matchup.of(system, "a", "b", first, "plain"),
        tiltyard.duel(system, "a", "b", first=first, tactics="plain"),
    )
    fights = [Playthrough(matchup, Players(seed)) for seed in range(1500)]
    wins = sum(each.run(ROUNDS) == "win" for each in fights)
    assert wins / len(fights) == pytest.approx(duel.win, abs=0.05)
    assert sum(each.round for each in fights) / len(fights) == pytest.approx(duel.rounds.mean, rel=0.08)


@pytest.mark.parametrize(
    ("seed", "first"), [(2, "toss"), (9, "each"), slow(4, "a"), slow(10, "each"), slow(12, "b")]
)
def test_a_player_who_takes_the_hints_is_told_what_the_solver_finds(seed, first):
    system = Random(seed).system()
    score, asked = tiltyard.duel(system, "a", "b", first=first, tactics="best").score, 0
    for dice in range(8):
        answers = []
        while (
            play := tiltyard.play(system, "a", "b", first=first, seed=dice, players="both", answers=answers)
        ).question:
            hints = dict(zip(play.question.options, play.question.hints, strict=True))
            assert hints[play.question.best] == pytest.approx(max(hints.values()))
            answers.append(play.question.best)
        assert None not in play.chances
        asked += len(answers)
    assert asked and 0 < score < 1
