"""How often each line of written rules runs, and what it gives on average, tallied from the
events of simulated fights.
"""

from collections import defaultdict
from statistics import fmean

import tiltyard
from tiltyard import progress, rules
from tiltyard.fights.running.narrator import Event
from tiltyard.games.game import Game
from tiltyard.reports.model import Report
from tiltyard.results import Json

TURNS = 1_000  # so that a share is within about 3 points
MOST_ROUNDS = 50


def tallied(game: Game, a: rules.Fighter, b: rules.Fighter) -> tuple[Report, Json]:
    events: dict[int, list[Event]] = defaultdict(list)
    turns = 0
    for seed in range(TURNS):
        for turn in tiltyard.play(game, a, b, seed=seed, max_rounds=MOST_ROUNDS).turns:
            turns += 1
            for event in turn.events:
                events[event.line].append(event)
        progress.checkpoint()
        if turns >= TURNS:
            break
    sentence = (
        "Beside each line: how often it runs in a turn, and what it gives on average, "
        f"over {turns:,} simulated turns of {a.name} against {b.name}."
    )
    lines = {str(line): _tally(each, turns) for line, each in events.items()}
    return Report("Lines", sentence), {"lines": lines, "turns": turns}


def _value(event: Event) -> bool | int | None:
    """A number or a yes or no. For a track of numbers, it is the change."""
    if event.before is None:
        return event.value if isinstance(event.value, int) else None
    return event.value - event.before if type(event.value) is int else None


def _tally(events: list[Event], turns: int) -> Json:
    share, is_change = len(events) / turns, events[0].before is not None
    known = [each for each in map(_value, events) if each is not None]
    often = f"{share:.1f}\u00d7" if share > 1.05 else f"{share:.0%}" if share >= 0.005 else "<1%"
    words = f"Runs {share:.1f} times a turn" if share > 1.05 else f"Runs in {often} of turns"
    mean, gives = fmean(known) if known else None, ""
    if known and isinstance(known[0], bool):
        gives, words = f"{mean:.0%} yes", f"{words}, and then holds {mean:.0%} of the time"
    elif known:
        gives = f"{mean:+.1f}" if is_change else f"{mean:.1f}"
        words += f", and {'changes the track by' if is_change else 'gives'} {gives} on average"
    return {"runs": share, "mean": mean, "often": often, "gives": gives, "in_words": f"{words}."}
