"""Commands about dice alone."""

from typing import Annotated, Any

import typer

import tiltyard
from tiltyard.cli.app import command
from tiltyard.cli.flags import (
    Seed,
)
from tiltyard.errors import TiltyardError
from tiltyard.results import Result


# Unknown options are let through because an expression may begin with a minus.
@command("odds 3d6 4d6kh3 --show at-least", 'odds "9d10cs>=6" --exact', ignore_unknown_options=True)
def odds(
    expressions: Annotated[list[str], typer.Argument(metavar="EXPR...", help="Dice, such as 2d6+1.")],
    show: Annotated[
        str | None, typer.Option(metavar="exactly|at-least|at-most", help="Which chance to chart.")
    ] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Give fractions.")] = False,
) -> Result:
    """The exact odds of dice, side by side if several."""
    view: Any = show
    return tiltyard.odds(*map(_not_a_flag, expressions), show=view, exact=exact)


@command("roll 4d6kh3 --times 6 --seed 7", ignore_unknown_options=True)
def roll(
    expression: Annotated[str, typer.Argument(metavar="EXPR", help="Dice, such as 2d6+1.")],
    seed: Seed = None,
    times: Annotated[int, typer.Option(metavar="N", help="Roll it this many times.")] = 1,
) -> Result:
    """Roll dice, showing those dropped and exploded."""
    return tiltyard.roll(_not_a_flag(expression), seed=seed, times=times)


def _not_a_flag(expression: str) -> str:
    if expression.startswith("--") and expression[2:4].isalpha():
        raise TiltyardError(f"there is no option {expression}. See --help.")
    return expression
