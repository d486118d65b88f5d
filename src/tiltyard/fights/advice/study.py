"""The question `tactics`, and its answer for a duel that the factored solver can solve."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Unpack

from tiltyard.fights.advice.adviser import Adviser, in_words
from tiltyard.fights.advice.counsel import NOTHING, BestPlay, Counsel, OptionWorth
from tiltyard.fights.advice.decisions import Decisions
from tiltyard.fights.battlefield import Battlefield
from tiltyard.fights.duel import Duel
from tiltyard.fights.evaluation import by_phases
from tiltyard.fights.factored import Factored
from tiltyard.fights.matchup import FighterLike, First, Matchup
from tiltyard.fights.method import Flags, Method
from tiltyard.fights.running.chain import SIDES, A
from tiltyard.fights.running.orders import BEST, PLAIN, Orders
from tiltyard.games.game import GameLike, load
from tiltyard.progress import Progress, report, reporting_to
from tiltyard.rules.faults import blaming_rules


def tactics(
    game: GameLike,
    a: FighterLike,
    b: FighterLike,
    *,
    first: First = "toss",
    progress: Progress | None = None,
    **flags: Unpack[Flags],
) -> BestPlay:
    """Best play as advice that a person can follow, how near that comes, and what each option is worth.

    The arguments are those of `duel`. A side may be a party, such as "knight+priest",
    and play is learned where it cannot be solved. A system in your own Python that is too large raises
    `LimitError`.

    >>> tactics("stagger", "knight", "duelist").sides["b"].advice[0]
    'Aim for a chink.'
    """
    game = load(game)
    method = Method.of(**flags)
    sides = [x if isinstance(x, str) else [(1, x)] for x in (a, b)]
    whole = replace(Battlefield.of(game, *sides, first=first, tactics="plain"), orders=(BEST, BEST))
    matchup = Matchup(game, whole.entrants[0], whole.entrants[-1], whole.first, whole.orders)
    with reporting_to(progress):
        solved = (
            by_phases(whole, method, lambda: Factored(matchup, lump=False), ("duel", "unlumped"))
            if len(whole.fighters) == 2
            else None
        )
        if solved:
            return _study(matchup, solved)
        whole.check_written("advice for a party, or for a duel that is too large to solve,")
        from tiltyard.fights.advice.on_machine import study

        return study(whole, matchup, method)


def _study(matchup: Matchup, solved: Factored) -> BestPlay:
    best, fight = Duel(matchup, method=Method(exact=True)), solved.fight
    with blaming_rules():
        choices = {side: Decisions.of(fight, side) for side in SIDES.values()}
    steps, done = sum(1 + sum(len(each.options) for each in found) for found in choices.values()), 0

    def counsel(side: int) -> Counsel:
        nonlocal done
        options = []
        for worth in _worths(matchup, best, side, choices[side]):
            options.append(worth)
            report(done := done + 1, steps)
        with blaming_rules():
            rules, score = Adviser(fight, side, choices[side]).advise()
        report(done := done + 1, steps)
        lines = tuple(line for decisions in choices[side] for line in in_words(decisions, rules))
        plain = _score(_solve(matchup, side, PLAIN, BEST), side)
        # The two scores were worked out in other ways, so they differ by rounding even when they are one.
        score = next((each for each in (_score(best, side), plain) if abs(each - score) < NOTHING), score)
        return Counsel(matchup.names[side - 1], lines, plain, score, _score(best, side), tuple(options))

    sides = {name: counsel(side) for name, side in SIDES.items()}
    both_plain = _solve(matchup, A, PLAIN, PLAIN).score
    return BestPlay(*matchup.names, best.score, both_plain, sides, best.missing_per_roll, matchup)


def _solve(matchup: Matchup, side: int, own: Orders, foe: Orders) -> Duel:
    return Duel(replace(matchup, orders=(own, foe) if side == A else (foe, own)), method=Method(exact=True))


def _score(duel: Duel, side: int) -> float:
    return duel.score if side == A else duel.lose + duel.draw / 2


def _worths(matchup: Matchup, best: Duel, side: int, choices: list[Decisions]) -> Iterator[OptionWorth]:
    """What each option is worth, by solving the duel again with that option banned to this side."""
    for decisions in choices:
        fight = decisions.fight
        matters = decisions.regret(fight.best_scores()).max(axis=1) > NOTHING
        picked = decisions.edge == fight.graph.pick[decisions.nodes, None]
        for index, option in enumerate(decisions.options):
            banned = Orders(best=True, never=(f"{decisions.label}.{option}",))
            without = _solve(matchup, side, banned, BEST) if picked[:, index].any() else best
            lost = _score(best, side) - _score(without, side)
            win_lost = best.win - without.win if side == A else best.lose - without.lose
            ever_best = bool((picked[:, index] & matters).any()) or lost > NOTHING
            yield OptionWorth(decisions.label, str(option), _rounded(lost), _rounded(win_lost), ever_best)


def _rounded(difference: float) -> float:
    return difference if abs(difference) > NOTHING else 0.0
