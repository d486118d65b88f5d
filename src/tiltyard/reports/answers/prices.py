"""Fair costs beside the present ones, the counters that no price can fix, and a formula."""

from collections.abc import Iterator

from tiltyard import names
from tiltyard.balance.price import COUNTER, Counter, Prices
from tiltyard.balance.pricing.formula import LEAST_ROWS, MOST_ERROR, Formula, Term
from tiltyard.balance.pricing.scales import TOLERANCE, USUAL_COST, Price
from tiltyard.reports import numbers
from tiltyard.reports.model import Cell, Chart, Figure, Remarks, Report, Table
from tiltyard.reports.tables import qualified

MOST_LISTED = 12
NO_FORMULA = (
    f"None of a few stats comes within {MOST_ERROR:.0%} of the fair cost of a row that it was not fitted to."
)


def report(prices: Prices) -> Report:
    blocks: list[Table | Remarks] = [costs(prices, f"Fair costs of {prices.table}"), *counters(prices)]
    if prices.formula:
        blocks.append(Remarks("A formula", list(_formula(prices.formula))))
    elif len(prices.rows) >= LEAST_ROWS:
        blocks.append(Remarks("A formula", [NO_FORMULA]))
    return Report(
        f"The prices of {prices._game.source}",
        qualified(_headline(prices), prices._game),
        blocks,
        basis(prices),
    )


def costs(prices: Prices, title: str) -> Table:
    columns: dict[str, list[Cell]] = {"Row": [each.row for each in prices.rows]}
    if any(each.present for each in prices.rows):
        columns["Present"] = [each.present for each in prices.rows]
    columns["Fair"] = [Figure(None, "none") if each.fair is None else each.fair for each in prices.rows]
    chart = Chart("bars", "Points", list(range(1, len(columns))))
    columns["95% interval"] = [_interval(each) for each in prices.rows]
    if prices.formula:
        columns["By formula"] = [
            numbers.number(prices.formula.costs.get(each.row), 1) for each in prices.rows
        ]
    if any(each.verdict for each in prices.rows):
        columns["Verdict"] = [_verdict(each) for each in prices.rows]
    unpriced = names.listed(each.row for each in prices.rows if each.fair is None)
    note = f" There is no fair cost for {unpriced}: no numbers make an even battle with the rest." * bool(
        unpriced
    )
    return Table(
        title, list(columns), list(zip(*columns.values(), strict=True)), _scale(prices) + note, chart
    )


def counters(prices: Prices) -> list[Remarks]:
    lines = [
        *map(_counter, prices.counters),
        *(f"Neither {a} nor {b} can beat the other." for a, b in prices.stalemates),
    ]
    if len(lines) > MOST_LISTED + 1:
        lines[MOST_LISTED:] = [f"There are {len(lines) - MOST_LISTED} more such pairs."]
    none = f"None: at the fair costs, no side needs {COUNTER - 1:.0%} more points to be even."
    return [Remarks("Counters that no price can fix", lines or [none], "warning" if lines else None)]


def basis(prices: Prices) -> str:
    most, pairs = prices._sampling.max_attackers, numbers.counted(prices.pairs, "pair")
    targeting = (prices._sampling.targeting or "each fighter's own") + f", at most {most} on one" * bool(most)
    tactics = (
        " against ".join(dict.fromkeys(prices.tactics.values()))
        + ", learned by self-play" * prices._is_learned
    )
    return (
        f"Costs are sampled, from seed {prices.seed}: for each of {pairs}, the even battle is read between "
        f"two of {prices.runs:,} runs each. Forces are of one kind of fighter, with about the points of "
        f"{prices.size} of the dearest. The first blow is tossed for; tactics: {tactics}; "
        f"targeting: {targeting}. The intervals cover sampling only. "
        f"A cost is fair within {TOLERANCE:.0%} of the fighter's worth."
    )


def _headline(prices: Prices) -> str:
    priced = sorted((each for each in prices.rows if each.fair is not None), key=lambda each: each.fair or 0)
    ends = " to ".join(f"{each.fair:,.10g} ({each.row})" for each in (priced[0], priced[-1]))
    whose = "Fair costs" if prices.table == "fighters" else f"For {prices.reference}, fair upgrades"
    now = (
        "" if prices.present_miss is None else f", against {_share(prices.present_miss)} at the present costs"
    )
    miss = f"the weaker side typically needs {_share(prices.miss)} more points to be even"
    return f"{whose} run from {ends}. At those, {miss}{now}."


def _share(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"


def _scale(prices: Prices) -> str:
    kept = {
        "total": "The rows that have costs keep their total.",
        "reference": f"The reference fighter, {prices.reference}, keeps its cost.",
        "usual": f"The game has no costs to set the scale, so {prices._anchor} costs {USUAL_COST}.",
    }[prices._basis]
    upgrade = f"Each is the price of giving the row to {prices.reference}; the weakest keeps its cost. "
    return upgrade * (prices.table != "fighters") + kept


def _interval(price: Price) -> str | None:
    return price.interval and " to ".join(
        numbers.amount(round(each, 1 + (each < 10)), 1 + (each < 10)) for each in price.interval
    )


def _verdict(price: Price) -> Figure | None:
    return price.verdict and Figure(
        price.verdict, names.words(price.verdict), tone="good" if price.verdict == "fair" else "warning"
    )


def _counter(counter: Counter) -> str:
    if counter.times is None:
        return f"{counter.winner} beats {counter.loser} at any numbers that were tried."
    needs = f"needs {counter.times:.1f} times the points to be even"
    return f"{counter.winner} beats {counter.loser}, which {needs}."


def _formula(formula: Formula) -> Iterator[str]:
    yield f"cost = {formula.constant:g}{''.join(map(_term, formula.terms))}"
    yield (
        f"On average it misses a row's fair cost by {_share(formula.error)}, "
        f"and by {_share(formula.error_left_out)} for a row that was left out of the fit."
    )
    if formula.error_left_out > MOST_ERROR:
        yield "That is too much to price a new row by. Try more rows, or name the stats that should count."


def _term(term: Term) -> str:
    stat = names.words(term.stat.replace(".", " "))
    if term.how == "times":
        return f" {'-' if term.number < 0 else '+'} {abs(term.number):g} x {stat}"
    stat = f"({stat})" if " " in stat else stat
    return f" x {stat}^{term.number:g}" if term.how == "power" else f" x {term.number:g}^{stat}"
