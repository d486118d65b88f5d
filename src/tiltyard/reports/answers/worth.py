"""What a change is worth, in steps of another."""

from tiltyard.balance.worth import Rate, Worth
from tiltyard.messages import Say
from tiltyard.reports import measures, numbers
from tiltyard.reports.model import Chart, Figure, Report, Table


def report(worth: Worth, say: Say) -> Report:
    change, unit = say(worth.change), say(worth.unit)
    measure, title = worth._measure, worth._measure.title(worth._game.system.health_name)
    is_sampled = worth.method != "exact"
    rows = [
        [
            measures.label(rate.against) if worth.over else change,
            measures.figure(measure, rate.before, is_sampled),
            measures.figure(measure, rate.after, is_sampled),
            _rate(rate, is_sampled),
        ]
        for rate in worth.rates
    ]
    note = f"Without and with are the {title}. Worth is read in a straight line between whole steps."
    if any(rate.worth is None and not _is_never(rate) for rate in worth.rates):
        note += f" No match: no allowed number of steps, up to {worth._most_steps} either way, does as much."
    steps = f"steps of {unit}"
    columns = [worth.over or "Change", "Without", "With", "Worth"]
    table = Table(f"{change}, in {steps}", columns, rows, note, Chart("bars", f"Worth, in {steps}", [3]))
    headline = f"{change} {_verdict(worth, unit)}. That is measured by {title}."
    headline = measures.qualified(headline, worth, worth._variant, measure, say, [worth._over_path])
    return Report(
        f"What {change} is worth", headline, [table], measures.setting(worth, worth._variant, measure, say)
    )


def _is_never(rate: Rate) -> bool:
    return rate.before is None and rate.after is None


def _rate(rate: Rate, is_sampled: bool) -> Figure:
    if rate.worth is None:
        return Figure(None, "no rate" if _is_never(rate) else "no match")
    if rate.margin:
        return Figure(rate.worth, f"{numbers.amount(rate.worth)} \u00b1{rate.margin:.1g}")
    if not rate.worth and rate.before != rate.after and is_sampled:
        return Figure(0, "too close to call")
    return numbers.number(rate.worth)


def _verdict(worth: Worth, unit: str) -> str:
    def told(rate: Rate) -> str:
        return f"{numbers.amount(rate.worth)} ({measures.placed(str(worth.over), rate.against)})"

    found = sorted((rate for rate in worth.rates if rate.worth is not None), key=lambda rate: rate.worth or 0)
    if all(map(_is_never, worth.rates)):
        return 'has no rate: the answer is "never" both without it and with it'
    if not found:
        return f"is matched by no number of steps of {unit}"
    unmatched = ", where any number matches it" * (len(found) < len(worth.rates))
    if numbers.amount(found[0].worth) == numbers.amount(found[-1].worth):
        amount = numbers.amount(found[0].worth)
        return f"is worth {amount} {'step' if amount in ('1', '-1') else 'steps'} of {unit}{unmatched}"
    return f"is worth from {told(found[0])} to {told(found[-1])} steps of {unit}{unmatched}"
