"""Whether a system's initiative settles who goes first in one matchup."""

from tiltyard.fights.matchup import Matchup
from tiltyard.fights.running import walks
from tiltyard.fights.running.chain import JUDGED, OUT, ROUND, A, B
from tiltyard.fights.running.enumerator import Enumerator
from tiltyard.rules.faults import blaming_rules

TIE = 0


def possible_leads(matchup: Matchup) -> set[int]:
    """The sides that initiative, if it is settled once, can put first; and TIE if it can leave that open."""
    game = matchup.game
    if game.system.needs_field:
        return {TIE, A, B} if game.system.initiative else {TIE}
    chain = matchup.chain
    if "initiative" not in chain.begins:
        return {TIE}
    start, enumerator = matchup.start(chain.begins["initiative"]), Enumerator(game.system, game.options)
    with blaming_rules():
        ends, _ = walks.forward(chain, enumerator, matchup.entrants, start, JUDGED)
    marks = {chain.links[end.link].mark for end, _ in ends}
    return {TIE if mark & OUT else mark & ROUND for mark in marks}
