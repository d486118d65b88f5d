"""How often each line of written rules runs, and what it gives on average, tallied from narrated fights."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

import tiltyard
from tiltyard import progress, rules
from tiltyard.games.game import Game
from tiltyard.reports.model import Report
from tiltyard.results import Json

TURNS = 1_000  # so that a share is within about 3 points
MOST_ROUNDS = 50
ROLLED = re.compile(r": [^:]*, from ")
GIVES = re.compile(r": (-?\d+|yes|no)(?:$|, from | \()")
CHANGES = re.compile(r" goes from (-?\d+) to (-?\d+)$| stays at -?\d+$")

Value = bool | int | None


def tallied(game: Game, a: rules.Fighter, b: rules.Fighter) -> tuple[Report, Json]:
    values: dict[int, list[Value]] = defaultdict(list)
    changes: set[int] = set()
    turns = 0
    for seed in range(TURNS):
        for turn in tiltyard.play(game, a, b, seed=seed, max_rounds=MOST_ROUNDS).turns:
            turns += 1
            for line, sentence in _runs(turn.lines):
                values[line].append(_value(sentence))
                changes.update([line] if CHANGES.search(sentence) else [])
        progress.checkpoint()
        if turns >= TURNS:
            break
    sentence = (
        "Beside each line: how often it runs in a turn, and what it gives on average, "
        f"over {turns:,} simulated turns of {a.name} against {b.name}."
    )
    lines = {str(line): _tally(each, turns, line in changes) for line, each in values.items() if line}
    return Report("Lines", sentence), {"lines": lines, "turns": turns}


def _runs(sentences: Sequence[str]) -> Iterator[tuple[int, str]]:
    """For each time that a line ran, its last sentence. Any before that tell of its rolls."""
    lines = [getattr(each, "line", 0) for each in sentences]
    for at, sentence in enumerate(sentences):
        if not ROLLED.search(sentence) or lines[at + 1 : at + 2] != [lines[at]]:
            yield lines[at], sentence


def _value(sentence: str) -> Value:
    if change := CHANGES.search(sentence):
        return int(change[2]) - int(change[1]) if change[1] else 0
    if not (found := GIVES.search(sentence)):
        return None
    return found[1] == "yes" if found[1].isalpha() else int(found[1])


def _tally(values: list[Value], turns: int, is_change: bool) -> Json:
    share, known = len(values) / turns, [each for each in values if each is not None]
    often = f"{share:.1f}\u00d7" if share > 1.05 else f"{share:.0%}" if share >= 0.005 else "<1%"
    words = f"Runs {share:.1f} times a turn" if share > 1.05 else f"Runs in {often} of turns"
    mean, gives = fmean(known) if known else None, ""
    if known and isinstance(known[0], bool):
        gives, words = f"{mean:.0%} yes", f"{words}, and then holds {mean:.0%} of the time"
    elif known:
        gives = f"{mean:+.1f}" if is_change else f"{mean:.1f}"
        words += f", and {'changes the track by' if is_change else 'gives'} {gives} on average"
    return {"runs": share, "mean": mean, "often": often, "gives": gives, "in_words": f"{words}."}
