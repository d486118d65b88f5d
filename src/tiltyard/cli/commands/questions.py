"""Commands for a designer's wider questions: which numbers matter, encounter budgets and the best builds."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

import tiltyard
from tiltyard.cli.app import command
from tiltyard.cli.flags import (
    First,
    GamesTactics,
    Measure,
    Scheduler,
    TacticsA,
    TacticsB,
    Toss,
    sides_tactics,
)
from tiltyard.results import Result

if TYPE_CHECKING:
    from tiltyard.games.game import Game


@command("matters pool hero veteran", "matters hitpoints fighter 3*goblin --measure rounds")
def matters(
    game: "Game",
    method: Any,
    a: Annotated[str | None, typer.Argument(metavar="A", help="A fighter or a group.")] = None,
    b: Annotated[str | None, typer.Argument(metavar="B", help="Its foe, or foes.")] = None,
    measure: Measure = "score",
    tactics: GamesTactics = None,
    tactics_a: TacticsA = None,
    tactics_b: TacticsB = None,
    first: First = "toss",
    scheduler: Scheduler = None,
) -> Result:
    """Every number of a matchup, ranked by what one step of it does."""
    sides = sides_tactics(game, measure, first, tactics_a or tactics, tactics_b or tactics)
    return tiltyard.matters(
        game, a, b, measure=measure, tactics=sides, first=first, scheduler=scheduler, **method
    )


@command("encounters hitpoints 2*fighter+archer", "encounters hitpoints 4*fighter goblin skeleton")
def encounters(
    game: "Game",
    method: Any,
    party: Annotated[str, typer.Argument(metavar="PARTY", help="A side, such as fighter+2*rogue.")],
    foes: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FOE...", help="Fighters or classes. By default, all who are not in the party."
        ),
    ] = None,
    tactics: GamesTactics = None,
    first: First = "toss",
    scheduler: Scheduler = None,
) -> Result:
    """Threat points for each foe against a party, and budgets for easy, hard and deadly fights.

    A hard fight is always 100 points. The points are fitted to groups of one kind and to mixed groups, at
    1,000 battles each, and checked on mixed groups that were kept out of the fit.
    """
    return tiltyard.encounters(
        game, party, foes or (), tactics=tactics, first=first, scheduler=scheduler, **method
    )


@command("builds hitpoints", "builds wargame --fighter troopers --points 3", doing="Searching")
def builds(
    game: "Game",
    method: Any,
    points: Annotated[float | None, typer.Option(metavar="N", help="The most that a build may cost.")] = None,
    fighter: Annotated[
        str | None, typer.Option(metavar="FIGHTER", help="Search this fighter's gear, and not squads.")
    ] = None,
    among: Annotated[
        str, typer.Option(metavar="ROW,ROW", help="The fighters or classes that squads may hold.")
    ] = "",
    top: Annotated[int, typer.Option(metavar="N", help="How many builds to show.")] = 4,
    tactics: GamesTactics = None,
    first: Toss = "toss",
    scheduler: Scheduler = None,
) -> Result:
    """The best squads, or one fighter's best gear, within a budget; and what counters each.

    It mixes squads if two or more fighters have a cost. Ctrl-C stops the search and shows the best so far.
    """
    asked: dict[str, Any] = {"fighter": fighter, "among": among or (), "top": top, "scheduler": scheduler}
    return tiltyard.builds(game, points, tactics=tactics, first=first, **asked, **method)
