"""One battle, blow by blow."""

from tiltyard.fights.battle.story import BattleStory
from tiltyard.reports import narration
from tiltyard.reports.model import Remarks, Report


def report(story: BattleStory) -> Report:
    blocks = [*map(narration.turn, story.turns), Remarks("Left standing", story.survivors or ["Nobody."])]
    headline = narration.ending(story.a, story.b, story.outcome, story.rounds)
    return Report(f"{story.a} against {story.b}", headline, blocks, f"One battle, with seed {story.seed}.")
