"""A duel: who wins, how long it takes, and how hurt the winner is."""

from tiltyard import names
from tiltyard.fights import figures
from tiltyard.fights.duel import Duel
from tiltyard.fights.factored import Standing
from tiltyard.fights.method import margin
from tiltyard.fights.solver.tally import SEED, Tally
from tiltyard.reports import numbers, tables, warnings
from tiltyard.reports.model import Cell, Chart, Figure, Report, Table

UNLISTED = 0.01  # with more of the fights than this beyond the listed rounds, only the summary is shown


def report(duel: Duel) -> Report:
    matchup = duel._matchup
    idle = warnings.about_either([matchup], (not duel.win, not duel.lose)) if not duel._basis.runs else []
    endings = tables.endings("How fights are lost", {duel.a: duel.endings["a"], duel.b: duel.endings["b"]})
    blocks = [_outcomes(duel), *endings, *_standing(duel, duel._standing), *_rounds(duel), *_health(duel)]
    basis = f"{tables.basis(duel._basis, duel.missing_per_roll)}. {tables.settings(matchup)}"
    basis += " Good play can be learned only under written rules." * duel._wanted_best
    unusual = tables.unusual_in([matchup], matchup.orders, duel.a, duel.b)
    headline = tables.qualified(_headline(duel), matchup.game, *tables.how_sure(duel._basis), *unusual)
    headline += tables.skill(duel.a, duel.score, duel.plain_score())
    return Report(f"{duel.a} against {duel.b}", headline, [*idle, *blocks], basis)


def _headline(duel: Duel) -> str:
    if duel._basis.runs:
        return _sampled_headline(duel)
    if duel.rounds.mean is None:
        return f"Neither {duel.a} nor {duel.b} ever goes out: it is a draw."
    shares = {duel.a: duel.win, duel.b: duel.lose}
    wins = f"{duel.a} wins {numbers.percent(duel.win)} of fights and {duel.b} {numbers.percent(duel.lose)}"
    if not duel.draw and (least := min(shares.values())) < numbers.RARE:
        favorite, outsider = sorted(shares, key=shares.__getitem__, reverse=True)
        wins = f"{favorite} nearly always wins, leaving {outsider} a chance of {numbers.percent(least)}"
        wins = wins if least else f"{favorite} always beats {outsider}"
    draw = f", with {numbers.percent(duel.draw)} drawn" if duel.draw else ""
    lasts = "those that end last" if duel.endless else "a fight lasts"
    return f"{wins}{draw}; {lasts} {numbers.counted(duel.rounds.mean, 'round')} on average."


def _sampled_headline(duel: Duel) -> str:
    """A sample cannot show that anything is impossible, or that a fight never ends."""
    if duel.rounds.mean is None:
        return f"No fight between {duel.a} and {duel.b} ended within the limit on rounds."
    wins = f"{duel.a} wins {numbers.sampled(duel.win)} of fights and {duel.b} {numbers.sampled(duel.lose)}"
    both_out = f", with {numbers.sampled(duel.draw - duel.endless)} drawn" * (
        duel.draw - duel.endless > 1e-12
    )
    cut = (
        f"; {numbers.sampled(duel.endless)} were cut off unfinished, and the rest last"
        if duel.endless
        else "; a fight lasts"
    )
    return f"{wins}{both_out}{cut} {numbers.counted(duel.rounds.mean, 'round')} on average."


def _sampled_outcomes(duel: Duel) -> Table:
    from tiltyard.reports import battles  # a solved duel starts sooner without the simulators

    runs, outcomes = duel._basis.runs, {f"{duel.a} wins": duel.win, f"{duel.b} wins": duel.lose}
    draws = {"draw: both out": duel.draw - duel.endless, "draw: cut off unfinished": duel.endless}
    counts = {name: round(share * runs) for name, share in (outcomes | draws).items()}
    rows: list[list[Cell]] = [
        [name, battles.share(count, runs), battles.bounds(count, runs)]
        for name, count in counts.items()
        if count or name in outcomes
    ]
    return Table("", ["Outcome", "Chance", "95% interval"], rows, chart=Chart("bars", "Chance", [1]))


def _outcomes(duel: Duel) -> Table:
    if duel._basis.runs:
        return _sampled_outcomes(duel)
    outcomes = {f"{duel.a} wins": duel.win, f"{duel.b} wins": duel.lose}
    draws = {"draw: both out": duel.draw - duel.endless, "draw: never ends": duel.endless}
    outcomes |= {name: chance for name, chance in draws.items() if chance > 0} or {"draw": 0.0}
    rows: list[list[Cell]] = [
        [name, numbers.chance(chance), _in_full(chance)] for name, chance in outcomes.items()
    ]
    note = f"Score for {duel.a} (wins and half the draws): {_in_full(duel.score).text}." if duel.draw else ""
    return Table("", ["Outcome", "Chance", "To 9 places"], rows, note, Chart("bars", "Chance", [1]))


def _in_full(chance: float) -> Figure:
    if 0 < min(chance, 1 - chance) < 1e-9:
        return Figure(chance, "under 0.000000001" if chance < 0.5 else "over 0.999999999")
    return Figure(chance, f"{chance:.9f}")


def _rounds(duel: Duel) -> list[Table]:
    rounds = duel.rounds
    if rounds.mean is None:
        return []
    marks = {"Mean": Figure(rounds.mean, f"{rounds.mean:,.{2 if duel._basis.runs else 4}f}")}
    sample, note = {} if duel._method.exact else rounds._sample_if_slow(), ""
    if runs := sum(sample.values()):
        rounds, widest = Tally.of(sample), numbers.margin(margin([runs // 2, runs - runs // 2]))
        note = (
            "The mean is exact. To save time, the percentiles and the chance of each round are from "
            f"{runs:,} simulated fights (seed {SEED}, \u00b1{widest} points). Ask for an exact answer "
            "to have them solved too."
        )
    marks |= {
        name: numbers.number(rounds.percentile(at))
        for name, at in (("10th percentile", 10), ("Median", 50), ("90th percentile", 90))
    }
    summary = Table("Length in rounds", list(marks), [list(marks.values())], note)
    if rounds.missing > UNLISTED:
        return [summary]
    if duel._basis.runs or sample:
        title = "The round that it ends in" + " (simulated)" * bool(sample)
        return [summary, tables.side_by_side(title, "Round", {"Chance": rounds.distribution}, sampled=True)]
    beyond = (
        f"Beyond round {max(rounds.distribution):,}: {numbers.percent(rounds.missing)}."
        if rounds.missing
        else ""
    )
    return [
        summary,
        tables.distribution(
            "The round that it ends in", "Round", rounds.distribution, "At most", beyond, rounds.missing
        ),
    ]


def _health(duel: Duel) -> list[Table]:
    health = duel._matchup.game.system.health_name
    series = {
        f"if {name} wins": left
        for name, left in zip((duel.a, duel.b), duel.health_left.values(), strict=True)
        if left
    }
    means = "; ".join(f"{numbers.amount(figures.mean(left))} {name}" for name, left in series.items())
    return (
        [
            tables.side_by_side(
                f"The winner's {health} left", "Left", series, f"On average: {means}.", bool(duel._basis.runs)
            )
        ]
        if series
        else []
    )


def _standing(duel: Duel, standing: Standing | None) -> list[Table]:
    if standing is None:
        return []
    outcomes = {f"{duel.a} has won": standing.win, f"{duel.b} has won": standing.lose}
    outcomes |= {"both are out": standing.draw} if standing.draw else {}
    rows: list[list[Cell]] = [
        [name, numbers.chance(p)] for name, p in {**outcomes, "still fighting": standing.going}.items()
    ]
    after = f"After {numbers.counted(standing.rounds, 'round')}"
    found = [Table(after, ["Outcome", "Chance"], rows, chart=Chart("bars", "Chance"))]
    if standing.health["a"]:
        sides = {duel.a: "a", duel.b: "b"}
        states = {
            name: standing.conditions[side].items()
            for name, side in sides.items()
            if standing.conditions[side]
        }
        note = " ".join(
            f"{name}: {', '.join(f'{names.words(flag)} {numbers.percent(p)}' for flag, p in each)}."
            for name, each in states.items()
        )
        series = {name: standing.health[side] for name, side in sides.items()}
        title = f"{after}: {duel._matchup.game.system.health_name} left, if still fighting"
        found.append(tables.side_by_side(title, "Left", series, note))
    return found
