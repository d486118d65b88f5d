"""Dice that were rolled."""

from tiltyard.dice.questions import Rolls
from tiltyard.reports.model import Report, Table


def report(rolls: Rolls) -> Report:
    totals = ", ".join(f"{each.total}" for each in rolls.rolls[:20]) + ", ..." * (len(rolls.rolls) > 20)
    dice = [die for each in rolls.rolls for die in each.dice]
    key = {
        "Dice in (brackets) do not count.": any(die.dropped or die.rerolled for die in dice),
        "A die marked ! exploded.": any(die.exploded for die in dice),
    }
    note = " ".join(line for line, applies in key.items() if applies)
    table = Table("", ["Total", "Dice"], [[each.total, each.text] for each in rolls.rolls], note)
    basis = f"Read as: {rolls.dice.words}. Seed {rolls.seed}."
    return Report(
        f"A roll of {rolls.dice}",
        f"{rolls.dice} rolled {totals}.",
        [table],
        basis,
    )
