"""Commands for a designer's wider questions: which numbers matter, encounter budgets and the best builds."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

import tiltyard
from tiltyard.cli.app import command
from tiltyard.cli.flags import (
    MANY,
    METHOD,
    FairTerms,
    Measure,
    SidedTerms,
    for_measure,
)
from tiltyard.results import Result

if TYPE_CHECKING:
    from tiltyard.games.game import Game


@command("matters pool hero veteran", "matters hitpoints fighter 3*goblin --measure rounds")
def matters(
    game: "Game",
    terms: SidedTerms,
    a: Annotated[str | None, typer.Argument(metavar="A", help="A fighter or a group.")] = None,
    b: Annotated[str | None, typer.Argument(metavar="B", help="Its foe, or foes.")] = None,
    measure: Measure = "score",
) -> Result:
    """Every number of a matchup, ranked by what one step of it does."""
    return tiltyard.matters(game, a, b, measure=measure, **for_measure(game, measure, terms))


@command("encounters hitpoints 2*fighter+archer", "encounters hitpoints 4*fighter goblin skeleton")
def encounters(
    game: "Game",
    party: Annotated[str, typer.Argument(metavar="PARTY", help="A side, such as fighter+2*rogue.")],
    terms: Annotated[Any, MANY | METHOD],
    foes: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FOE...", help="Fighters or classes. By default, all who are not in the party."
        ),
    ] = None,
) -> Result:
    """Threat points for each foe against a party, and budgets for easy, hard and deadly fights.

    A hard fight is always 100 points. The points are fitted to groups of one kind and to mixed groups, at
    1,000 battles each, and checked on mixed groups that were kept out of the fit.
    """
    return tiltyard.encounters(game, party, foes or (), **terms)


@command("builds hitpoints", "builds wargame --fighter troopers --points 3", doing="Searching")
def builds(
    game: "Game",
    terms: FairTerms,
    points: Annotated[float | None, typer.Option(metavar="N", help="The most that a build may cost.")] = None,
    fighter: Annotated[
        str | None, typer.Option(metavar="FIGHTER", help="Search this fighter's gear, and not squads.")
    ] = None,
    among: Annotated[
        str, typer.Option(metavar="ROW,ROW", help="The fighters or classes that squads may hold.")
    ] = "",
    top: Annotated[int, typer.Option(metavar="N", help="How many builds to show.")] = 4,
) -> Result:
    """The best squads, or one fighter's best gear, within a budget; and what counters each.

    It mixes squads if two or more fighters have a cost. Ctrl-C stops the search and shows the best so far.
    """
    return tiltyard.builds(game, points, fighter=fighter, among=among or (), top=top, **terms)
