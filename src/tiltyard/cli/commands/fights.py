"""Commands that solve or simulate fights."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

import tiltyard
from tiltyard.cli.app import command
from tiltyard.results import Result

if TYPE_CHECKING:
    from tiltyard.games.game import Game

A = Annotated[str, typer.Argument(metavar="A", help="A fighter: NAME, or NAME,field=value,...")]
B = Annotated[str, typer.Argument(metavar="B", help="Its foe, named the same way.")]
First = Annotated[Any, typer.Option(metavar="a|b|toss", parser=str, help="Who acts first.")]
Tactics = Annotated[
    str,
    typer.Option(
        metavar="plain|best",
        help="Both sides' tactics. Add ,always=OPTION or ,never=OPTION to pin or ban one.",
    ),
]
TacticsA = Annotated[str | None, typer.Option(metavar="TACTICS", help="A's tactics, if they differ.")]
TacticsB = Annotated[str | None, typer.Option(metavar="TACTICS", help="B's tactics, if they differ.")]


@command("attack stagger conan joe", "attack stagger joe conan --given hit=true --given location=head")
def attack(
    game: "Game",
    a: A,
    b: B,
    given: Annotated[
        list[str] | None,
        typer.Option(metavar="LABEL=VALUE", help="Force a roll, choice or stage. Repeatable."),
    ] = None,
) -> Result:
    """The exact odds of one attack, stage by stage."""
    from tiltyard.games import phrases

    return tiltyard.attack(game, a, b, given=phrases.assignments(given or []))


@command(
    "duel pool hero hero,weapon=greatsword --first a",
    "duel stagger conan knight --tactics best --tactics-b best,never=chink",
)
def duel(
    game: "Game",
    a: A,
    b: B,
    first: First = "toss",
    tactics: Tactics = "plain",
    tactics_a: TacticsA = None,
    tactics_b: TacticsB = None,
    rounds: Annotated[
        int | None, typer.Option(metavar="N", help="Also show where it stands after N rounds.")
    ] = None,
) -> Result:
    """Who wins, how long it takes and how hurt the winner is."""
    return tiltyard.duel(
        game, a, b, first=first, tactics=(tactics_a or tactics, tactics_b or tactics), rounds=rounds
    )
