"""One battle, blow by blow."""

from dataclasses import replace

from tiltyard.fights.battle.story import BattleStory
from tiltyard.fights.running.narrator import Told
from tiltyard.reports import narration
from tiltyard.reports.model import Remarks, Report


def report(story: BattleStory) -> Report:
    blocks = [
        *(_turn(story, told) for told in story.turns),
        Remarks("Left standing", story.survivors or ["Nobody."]),
    ]
    headline = narration.ending(story.a, story.b, story.outcome, story.rounds)
    basis = f"One battle, with seed {story.seed}."
    return Report(f"{story.a} against {story.b}", headline, blocks, basis)


def _turn(story: BattleStory, told: Told) -> Remarks:
    if (told.attacker in story.side_a) != (told.target in story.side_a):
        return narration.turn(told)
    helped = f", for {told.target}" * (told.target != told.attacker)
    return replace(narration.turn(told), title=f"Round {told.round}: {told.attacker}{helped}")
