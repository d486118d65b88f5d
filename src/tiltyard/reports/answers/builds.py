"""The best builds within a budget, and their counters."""

from tiltyard import names
from tiltyard.balance.builds import Build, Builds
from tiltyard.balance.matchups.measures import SCORE
from tiltyard.messages import Say
from tiltyard.reports import measures, numbers, tables
from tiltyard.reports.model import Cell, Chart, Figure, Remarks, Report, Table

MOST_NAMED = 4
MIX = (
    "The mix is how often a clever player brings each build, if both sides pick in secret. "
    "Scores are against that mix."
)


def report(found: Builds, say: Say) -> Report:
    has_costs = any(each.cost for each in found.builds)
    rows: list[list[Cell]] = [
        [
            *(say(each.name), _score(each.score, each.margin), Figure(each.share, f"{each.share:.0%}", True)),
            *[numbers.number(each.cost)] * has_costs,
            *(each.counter and say(each.counter), _score(each.counter_score, each.counter_margin)),
        ]
        for each in found.builds
    ]
    columns = [
        "Build",
        "Score",
        "Best players take it",
        *["Cost"] * has_costs,
        "Worst foe",
        "Score against it",
    ]
    blocks: list[Table | Remarks] = [
        Table("The best builds", columns, rows, MIX, Chart("bars", "Score", [1]))
    ]
    if lines := [_alike(each, say) for each in found.builds if each.alike]:
        blocks.append(Remarks("", lines))
    searched = (
        f"Each build shown has met all {found.tried:,} that the budget allows."
        if found.complete
        else f"The search tried {numbers.counted(found.tried, 'build')}, and there may be better ones."
    )
    basis = f"{measures.basis(found)} {searched} {measures.SCORE}"
    return Report("The best builds", tables.qualified(_headline(found, say), found._game), blocks, basis)


def _score(score: float | None, margin: float | None) -> Figure | None:
    return None if score is None else measures.figure(SCORE, score, bool(margin))


def _alike(build: Build, say: Say) -> str:
    more = [f"{len(build.alike) - MOST_NAMED} more"] * (len(build.alike) > MOST_NAMED)
    return (
        f"{say(build.name)} fights the same as {names.listed([*map(say, build.alike[:MOST_NAMED]), *more])}."
    )


def _headline(found: Builds, say: Say) -> str:
    best = found.builds[0]
    name, counter = say(best.name), say(best.counter or "")
    worst = f"{(_score(best.counter_score, best.counter_margin) or Figure()).text} against {counter}"
    other = "other build" if found.complete else "other build found"
    verdicts = {
        "beats_all": f"{name} beats every {other}, and at worst scores {worst}",
        "unbeaten": f"no {other} beats {name}, though it only scores {worst}",
        "too_close": f"no {other} clearly beats {name}, but its {worst} is too close to call",
        "countered": f"no build beats all the rest: the best is {name}, and it scores only {worst}",
        "alone": f"{name} is the only way to fight",
        "unfinished": f"the search was stopped, and the best so far is {name}",
    }
    budget = "With no budget" if found.points is None else f"For {numbers.counted(found.points, 'point')}"
    return f"{budget}, {verdicts[found.verdict]}."
