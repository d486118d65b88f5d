"""Trying a would-be duplicate or dominated row against the game's other fighters.

A sword and a mace may fight alike between two guards, and not against a skeleton. So wherever one row seems
no worse than another, the reference fighter takes each of them against the rest of the roster.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from tiltyard.balance.matchups.cache import Measurer, raced
from tiltyard.balance.matchups.loadouts import Loadout, Loadouts
from tiltyard.balance.matchups.measures import MEASURES, SCORE
from tiltyard.balance.matchups.racing import SAME, is_close
from tiltyard.errors import LimitError

MOST_FOES = 12  # that each row duels. Of a longer roster, single attacks pick which others to duel.
UNLIKE_SCORE = replace(SCORE, words="score against another fighter")  # kept apart from the duels of a class

RowPair = tuple[int, int]


def exceptions(
    cache: Measurer, loadouts: Loadouts, holders: Sequence[Loadout], pairs: Sequence[RowPair]
) -> dict[RowPair, list[str]]:
    """For each pair of rows, the fighters against whom the second scores more than the first, if any.

    `holders` are the reference fighter with each row.
    """
    pairs = [(a, b) for a, b in pairs if holders[a].key != holders[b].key]
    fit = [name for name, fighter in loadouts.game.fighters.items() if pairs and not fighter.unfit()]
    foes = {name: loadouts.equipped({}, name) for name in fit}
    found = _duel_exceptions(
        cache, holders, foes, [(pair, name) for pair in pairs for name in fit[:MOST_FOES]]
    )
    rest = {name: foes[name] for name in fit[MOST_FOES:]}
    suspects = _suspects(cache, holders, rest, [pair for pair in pairs if pair not in found])
    return found | _duel_exceptions(cache, holders, foes, list(suspects))


def _duel_exceptions(
    cache: Measurer, holders: Sequence[Loadout], foes: dict[str, Loadout], tries: list[tuple[RowPair, str]]
) -> dict[RowPair, list[str]]:
    """Like `exceptions`, from the duels in `tries`: each is a pair of rows, and a foe's name."""
    duels = list(dict.fromkeys((row, name) for pair, name in tries for row in pair))
    places = {duel: at for at, duel in enumerate(duels)}
    compared = [(places[a, name], places[b, name]) for (a, b), name in tries]

    def close(scores: list[float]) -> list[int]:
        unsure = (pair for pair in compared if is_close(scores[pair[0]], scores[pair[1]]))
        return [at for a, b in unsure if scores[b] > scores[a] for at in (a, b)]

    scores = raced(cache, UNLIKE_SCORE, [(holders[row], foes[name]) for row, name in duels], close)
    found, pairs = dict[RowPair, list[str]](), {pair for pair, _ in tries}
    for (pair, name), (a, b) in zip(tries, compared, strict=True):
        if is_close(scores[a], scores[b]):
            if pair[::-1] in pairs:  # they do not play alike, though neither is known to be the better
                found.setdefault(pair, [])
        elif scores[b] > scores[a] + SAME:
            found.setdefault(pair, []).append(name)
    return found


def _suspects(
    cache: Measurer, holders: Sequence[Loadout], foes: dict[str, Loadout], pairs: Sequence[RowPair]
) -> Iterator[tuple[RowPair, str]]:
    """For each pair, the foes for whom one attack, dealt or taken, most favors the second row."""
    rows, lost = {row for pair in pairs for row in pair}, MEASURES["lost"]
    for way in 1, -1:
        gains: dict[str, dict[int, float]] = {}
        for name, foe in foes.items():
            with suppress(LimitError):
                attacks = [(holders[row], foe) if way > 0 else (foe, holders[row]) for row in rows]
                gains[name] = dict(zip(rows, cache.measure(lost, attacks), strict=True))
        for a, b in pairs:
            lead, name = max(((way * (each[b] - each[a]), n) for n, each in gains.items()), default=(0, ""))
            if lead > SAME:
                yield (a, b), name
